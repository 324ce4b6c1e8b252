"""The input mapping: which neuron each variable takes over."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from ...common.progress import Progress
from ...common.settings import declared_settings
from ...engine.analysis.input_mapping import Mapping
from ...engine.data.dataset import Dataset
from ...engine.readers.m1_mat import read_mapping
from ...engine.reporting.prediction_tables import save_csv
from ...engine.snn.settings import Settings
from ...engine.snn.simulator.network import Cube
from ..charts.network import ring_chart
from ..cube.scene import Scene
from ..cube.scene_builder import SceneBuilder
from ..cube.view import CubeView
from ..viewers.chart_view import ChartView
from ..viewers.cube_frame import FramedCube
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    boxed,
    button,
    column,
    dialog_buttons,
    label,
    row,
    side_by_side,
)
from ..widgets.deferred import Deferred
from ..widgets.file_dialogs import CSV_FILES, MAPPINGS, ask_to_open, ask_to_save
from ..widgets.progress_bar import ProgressBar
from ..widgets.theme import current_colours
from ..widgets.worker import Worker

_HEADERS = ("Neuron", "x", "y", "z", "Threshold")
_ALIKE = ("Similarity of variables", "Variables: thicker lines join those that behave more alike.")
_NEAR = (
    "Nearness of input neurons",
    "Input neurons: thicker lines join nearer ones. Ideally both graphs look alike.",
)
_DECLARED = dict(declared_settings(Settings))


class MappingDialog(QDialog):
    help_page = "looking-inside"

    def __init__(self, parent: QWidget, dataset: Dataset, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Input mapping")
        self.mapping: Mapping | None = None
        self._names = dataset.variables
        self.worker, self.banner = Worker(self), Banner()
        self.worker.failed.connect(self._fail)
        self.sites, self.variables, self.cube = ChartView(), ChartView(), CubeView()
        self.cube.picked.connect(self._pick)
        self.table = self._make_table(settings)
        declared = _DECLARED["cube.similarity"]
        self.similarity = Choice(declared.choices, declared.help).on_change(self._choose_similarity)
        self.similarity.show_value(settings.cube.similarity)
        self.save_button = button("Save…", self._save, "Keep these positions in a CSV file.")
        random = settings.random("mapping")

        def changer(text: str, change: Callable[[Mapping], Mapping], help: str) -> QWidget:
            return button(text, partial(self._change, change), help)

        tools = row(
            ("Similarity", self.similarity),
            changer("Match", Mapping.matched, "Give similar variables nearby sites."),
            changer("Shuffle", lambda old: old.shuffled(random), "Deal the same sites out again."),
            changer("Redraw", lambda old: old.redrawn(random), "Draw new sites at random."),
            STRETCH,
            button("Load…", self._load, "A CSV file with one row of x, y and z per variable."),
            self.save_button,
        )
        hint = label(
            "Choose a row, then type a position or click a neuron in the cube.", muted=True
        )
        editors = side_by_side(column(self.table, hint), FramedCube(self.cube))
        self.match = label(bold=True)
        self._matcher = Deferred(self.match, self.match.setText, self.match.setText)
        graphs = side_by_side(self.variables, self.sites)
        content = boxed(parts := column(tools, graphs, self.match, editors))
        for part in (graphs, editors):
            parts.setStretchFactor(part, 1)
        buttons = dialog_buttons(self)
        self.worker.started.connect(lambda: buttons.buttons()[0].setEnabled(False))
        self.worker.stopped.connect(lambda: buttons.buttons()[0].setEnabled(True))
        footer = row(ProgressBar(self.worker), buttons)
        self.setLayout(column(self.banner, content, footer, margin=8, grow=content))
        self.resize(1040, 690)
        self.finished.connect(self.worker.cancel)
        self.worker.start(lambda _: Mapping.of(dataset, settings), self._take)

    def _make_table(self, settings: Settings) -> QTableWidget:
        has_thresholds = _DECLARED["encoding.variable_thresholds"].applies(settings)
        table = QTableWidget(len(self._names), len(_HEADERS) - (not has_thresholds))
        table.setAccessibleName("Input positions")
        table.setHorizontalHeaderLabels(list(_HEADERS[: table.columnCount()]))
        table.setVerticalHeaderLabels(list(self._names))
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.setTabKeyNavigation(False)
        table.itemChanged.connect(self._edit)
        table.currentCellChanged.connect(self._draw)
        return table

    def _row(self) -> int:
        return max(0, self.table.currentRow())

    def _change(self, change: Callable[[Mapping], Mapping]) -> None:
        if (mapping := self.mapping) is not None and not self.worker.busy:
            self.banner.hide()
            self.worker.start(lambda _: change(mapping), self._take)

    def _pick(self, neuron: int) -> None:
        variable = self._row()
        self._change(lambda mapping: mapping.moved(variable, neuron))

    def _choose_similarity(self) -> None:
        changes = {"cube.similarity": self.similarity.value()}
        self._change(lambda mapping: mapping.with_settings(changes))

    def _edit(self, item: QTableWidgetItem) -> None:
        variable, place = item.row(), item.column()
        try:
            number = float(np.asarray_chkfinite(float(item.text().replace(",", "."))))
        except ValueError:
            self._fail(f"“{item.text()}” is not a number. Type one, such as 20.")
            return

        def change(mapping: Mapping) -> Mapping:
            if place == 0:
                return mapping.moved(variable, round(number) - 1)
            if place <= 3:
                point = np.where(np.arange(3) == place - 1, number, mapping.points[variable])
                return mapping.moved_near(variable, point)
            own = mapping.settings.encoding.variable_thresholds | {self._names[variable]: number}
            return mapping.with_settings({"encoding.variable_thresholds": own})

        self._change(change)

    def _load(self) -> None:
        if path := ask_to_open(self, "Load a mapping", MAPPINGS):
            self._change(lambda mapping: mapping.at(read_mapping(path, len(self._names)).inputs))

    def _save(self) -> None:
        if not (path := ask_to_save(self, "Save the mapping", "mapping.csv", CSV_FILES)):
            return

        def save(mapping: Mapping) -> Mapping:
            named = zip(self._names, mapping.points.tolist(), strict=True)
            save_csv([["variable", "x", "y", "z"], *([name, *xyz] for name, xyz in named)], path)
            return mapping

        self._change(save)

    def _fail(self, message: str) -> None:
        self.banner.say(message)
        if self.mapping is not None:
            self._take(self.mapping)

    def _take(self, mapping: Mapping) -> None:
        self.mapping, encoding = mapping, mapping.settings.encoding
        self.similarity.show_value(mapping.settings.cube.similarity)
        thresholds = [
            encoding.variable_thresholds.get(name, encoding.spike_threshold) for name in self._names
        ]
        cells = np.column_stack([mapping.inputs + 1, mapping.points, thresholds])
        with QSignalBlocker(self.table):
            for (variable, place), value in np.ndenumerate(cells[:, : self.table.columnCount()]):
                if (item := self.table.item(variable, place)) is None:
                    self.table.setItem(variable, place, item := QTableWidgetItem())
                item.setText(f"{value:.7g}")
        self._matcher.request(lambda _: mapping.describe_match())
        self._draw()

    def _draw(self) -> None:
        if (mapping := self.mapping) is None:
            return
        names, chosen, colours = self._names, self._row(), current_colours()
        self.variables.compute(lambda _: ring_chart(*_ALIKE, names, mapping.variable_graph, chosen))
        self.sites.compute(lambda _: ring_chart(*_NEAR, names, mapping.site_graph, chosen))

        def scene(_: Progress) -> Scene:
            cube = Cube.unwired(mapping.positions, mapping.inputs[None])
            return SceneBuilder(cube, names, colours, chosen).bare()

        self.cube.compute(scene)
