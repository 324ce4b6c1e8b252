"""A figure of several lettered panels, which shows the findings as a paper would."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from string import ascii_uppercase
from textwrap import shorten

from PySide6.QtCore import QBuffer, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from ...engine.findings.results import Findings
from ...engine.reporting.finding_words import Statement, cautions, statements
from ...engine.workflow.workflow import Workflow
from ..charts.evidence import evidence_charts
from ..cube.camera import VIEWPOINTS
from ..cube.display_modes import Look
from ..cube.finding_scene import Focus, finding_scene
from ..cube.legend import Legend
from ..cube.painting import Picture
from ..cube.scene import Key
from ..widgets.theme import LIGHT
from .figures import Figure, figure_image, paint_figure, vector_painter

_WIDTH = 900  # at a page's 178 mm, text is then about 7 points
_CUBES, _KEYS, _HEADING, _CHARTS = 290, 44, 24, 200  # heights
_MOST_ROWS = 3
_SHARES = {1: (1,), 2: (0.5, 0.5), 3: (0.32, 0.42, 0.26)}


@dataclass(frozen=True)
class Panels:
    cubes: tuple[Picture, ...]
    keys: tuple[Key, ...]
    rows: tuple[tuple[str, tuple[Figure, ...]], ...]  # each finding, with its evidence
    caption: str

    @property
    def size(self) -> QSize:
        return QSize(_WIDTH, _HEADING + _CUBES + _KEYS + len(self.rows) * (_HEADING + _CHARTS))

    def image(self, width: int) -> Generator[None, None, QImage]:
        image = QImage(self.size * (width / _WIDTH), QImage.Format.Format_RGB32)
        image.fill(LIGHT.paper)
        with QPainter(image) as painter:
            yield from self.paint(painter, width / _WIDTH)
        return image

    def drawing(self, kind: str) -> Generator[None, None, bytes]:
        buffer = QBuffer()
        with vector_painter(buffer, kind, self.size) as painter:
            yield from self.paint(painter)
        return bytes(buffer.data().data())

    def paint(self, painter: QPainter, scale: float | None = None) -> Generator[None]:
        """Pauses after each panel. With a `scale` they are drawn as pixels."""
        painter.scale(scale or 1, scale or 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRect(0, 0, *self.size.toTuple()), QColor(LIGHT.paper))
        top = 0
        for letter, (heading, figures) in zip(
            ascii_uppercase, (("Where the findings lie", self.cubes), *self.rows), strict=False
        ):
            _paint_heading(painter, QRect(4, top, _WIDTH - 8, _HEADING), letter, heading)
            left, top, height = 0, top + _HEADING, _CHARTS if top else _CUBES
            shares = _SHARES[len(figures)] if letter != "A" else (1 / len(figures),) * len(figures)
            for figure, share in zip(figures, shares, strict=True):
                area = QRect(left, top, round(share * _WIDTH), height)
                if scale is None:
                    paint_figure(figure, area, painter)
                else:
                    pixels = (area.size() * scale).toTuple()
                    painter.drawImage(area, figure_image(figure, *pixels, area.width()))
                left += area.width()
                yield
            top += height
            if letter == "A":
                Legend(self.keys, "", _WIDTH, _WIDTH).paint_at(painter, LIGHT, top)
                top += _KEYS


def findings_figure(workflow: Workflow) -> Panels:
    findings, cube, dataset = workflow.current_findings, workflow.cube, workflow.dataset
    assert findings is not None and cube is not None
    witness = workflow.witness()
    look = Look(on_a_map=dataset is not None and dataset.on_a_map)
    headlines, builder = _headlines(findings), look.builder(cube, findings.variables)
    scene = finding_scene(
        builder, findings, Focus(), also=headlines[-1].link if headlines else None
    )
    views = ("Top", "Left", "Back") if scene.shell.head else ("Top", "Angled")
    bare = replace(scene, legend=(), note="")
    cubes = tuple(Picture(bare, VIEWPOINTS[view], LIGHT, _CUBES, _CUBES) for view in views)
    rows = [(each, evidence_charts(findings, each, witness)) for each in headlines]
    caption = [f"(A) The cube, seen from: {', '.join(views).lower()}. {scene.note}".strip()]
    explained: set[str] = set()
    for letter, (told, charts) in zip(ascii_uppercase[1:], rows, strict=False):
        caption.append(f"({letter}) Size {told.size:.2f}, corrected p = {told.p:.2g}.")
        for chart in charts:
            caption += [f"{chart.title}.", *[chart.reading] * (chart.reading not in explained)]
            explained.add(chart.reading)
    panels = tuple((told.text, tuple(charts)) for told, charts in rows)
    return Panels(cubes, scene.legend, panels, " ".join([*caption, *cautions(findings)]))


def _headlines(findings: Findings) -> list[Statement]:
    """The strongest of each kind, so that the panels do not all say the same."""
    best: dict[object, Statement] = {}
    for told in statements(findings):
        effect = findings.effects[told.effects[0]] if told.effects else None
        kind = effect and (
            effect.feature,
            effect.sign,
            effect.label,
            effect.response and effect.variable,
        )
        best.setdefault(kind or "link", told)
    link = [best.pop("link")] if "link" in best else []
    return [*list(best.values())[: _MOST_ROWS - len(link)], *link]


def _paint_heading(painter: QPainter, area: QRect, letter: str, text: str) -> None:
    plain, bold = painter.font(), painter.font()
    bold.setBold(True)
    painter.setPen(QColor(LIGHT.ink))
    painter.setFont(bold)
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, letter)
    painter.setFont(plain)
    painter.drawText(area.adjusted(18, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, shorten(text, 135))
