"""One self-contained HTML file: data, methods, scores, figures, and all needed to repeat them."""

from base64 import b64encode
from collections.abc import Generator
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from PySide6.QtGui import QImage

from ...common.atomic import write_whole
from ...common.formats import APP_VERSION
from ...common.progress import SILENT, Progress
from ...engine.evaluation.score_table import score_table
from ...engine.importing.detect.impossible_values import impossible_values
from ...engine.model.steps import Step
from ...engine.outlook.outlook import Outlook
from ...engine.reporting import summaries
from ...engine.reporting.finding_words import cautions, describe_nothing, statements
from ...engine.reporting.forecast_tables import (
    Text,
    describe_outlook,
    outlook_table,
    score_tables,
)
from ...engine.reporting.methods import (
    describe_preparation,
    findings_paragraph,
    methods_paragraph,
    search_paragraph,
)
from ...engine.workflow import workflow as flow
from ..charts import results
from ..charts.drawing import Chart
from ..charts.encoding import encoding_chart
from ..charts.forecast import forecast_chart
from ..charts.risks import calibration_chart, threshold_chart
from ..charts.studies import earliness_chart
from ..widgets.turns import at_once
from .figures import Figure, figure_image, png_bytes
from .panels import Panels, findings_figure

_SIZE, _PANELS_WIDTH = (1330, 770), 1800
_MOST_TOLD, _MOST_SITES = 40, 12
_SHARES = {Step.ENCODE: 0, Step.TRAIN_CLASSIFIER: 0.2, Step.VALIDATE: 0.65, Step.EXPLAIN: 0.15}
_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")

_WITHHELD = (
    "Forecasts are not given one by one, as their names may be patients'. If they are places, call "
    "their column “site”."
)


@dataclass(frozen=True)
class Plate:
    title: str
    reading: str
    figure: Figure | Panels


def drawn(plates: list[Plate]) -> Generator[None, None, list[QImage]]:
    """Must run on the window's thread, and pauses after each figure."""
    images = []
    for plate in plates:
        if isinstance(plate.figure, Panels):
            images.append((yield from plate.figure.image(_PANELS_WIDTH)))
        else:
            images.append(figure_image(plate.figure, *_SIZE))
        yield
    return images


def prepare_report(
    workflow: flow.Workflow, progress: Progress = SILENT
) -> tuple[flow.Workflow, list[Plate]]:
    """Brings every step up to date, and works out the figures."""
    for step, share in _SHARES.items():
        workflow = workflow.up_to_date(step, progress.part(share))
    evaluation, inspector = workflow.evaluation, workflow.inspector()
    assert evaluation is not None and inspector is not None
    by_site = workflow.has_outlook and not _may_be_people(workflow)
    charts = _forecast_charts(workflow.outlook()) if by_site else []
    charts += [results.agreement_chart(evaluation), results.samples_chart(evaluation)]
    charts += [results.roc_chart(evaluation)] if evaluation.classes else []
    if "brier" in evaluation.model.scores:
        charts.append(calibration_chart(evaluation))
    if (risks := workflow.held_out_risks) and (threshold := workflow.required_model.threshold):
        charts.append(threshold_chart(risks, threshold))
    if (subjects := evaluation.by_subject()) is not None:
        each = [results.agreement_chart(subjects, "Subjects")]
        each += [results.roc_chart(subjects)] if subjects.classes else []
        charts += [replace(chart, title=f"{chart.title}, by subject") for chart in each]
    if (early := workflow.current(workflow.earliness)) is not None:
        charts.append(earliness_chart(early, early.usual_level))
    charts.append(encoding_chart(inspector.samples, 0, 0))
    plates = [Plate(chart.title, chart.reading, chart) for chart in charts]
    panels = findings_figure(workflow)
    return workflow, [Plate("Findings", panels.caption, panels)] * bool(panels.rows) + plates


def _forecast_charts(outlook: Outlook) -> list[Chart]:
    """Of the sites where an outbreak is most likely."""
    sites = dict.fromkeys([*outlook.coming.sites.tolist(), *range(len(outlook.history.names))])
    ahead = int(outlook.held_out.ahead.max())
    return [forecast_chart(outlook, site, ahead) for site in list(sites)[:_MOST_SITES]]


def _may_be_people(workflow: flow.Workflow) -> bool:
    """Whether what is forecast may be patients, whose names stay out of a report."""
    from ...engine.importing.detect.columns import is_called  # pandas is slow to import

    recipe = workflow.required_model.recipe
    keys = [name for table in recipe.tables for name in table.having("subject")] if recipe else []
    return any(
        is_called(name, "person") or not is_called(name, "place", "institution") for name in keys
    )


def _forecast_tables(workflow: flow.Workflow) -> dict[str, Text]:
    scores = score_tables((outlook := workflow.outlook()).held_out)
    tables = {describe_outlook(outlook): outlook_table(outlook.coming)}
    if _may_be_people(workflow):
        tables, scores = {}, {title: rows for title, rows in scores.items() if title != "By site"}
    return tables | {f"Held-out forecasts: {title.lower()}": rows for title, rows in scores.items()}


def write_report(
    workflow: flow.Workflow, plates: list[Plate], images: list[QImage], path: Path
) -> None:
    from jinja2 import Environment, StrictUndefined

    dataset, evaluation, model = workflow.dataset, workflow.evaluation, workflow.model
    assert dataset is not None and evaluation is not None and model is not None
    test, findings = workflow.current(workflow.permutation), workflow.current_findings
    assert findings is not None
    told = statements(findings)
    personalised = workflow.current(workflow.personalised)
    tables = {"Scores": score_table(evaluation)}
    tables |= _forecast_tables(workflow) if workflow.has_outlook else {}
    tables |= {"Personalised models": score_table(personalised)} if personalised else {}
    how = [*summaries.describe_method(evaluation), *([test.description] if test else [])]
    how += [flow.MOVED_THRESHOLD] * bool(model.moved_threshold)
    how += [_WITHHELD] * (workflow.has_outlook and _may_be_people(workflow))
    how += summaries.before_teaching(model)
    if personalised is not None:
        basis = " ".join([personalised.verdict, f"{personalised.split}.", *personalised.notes])
        how.append(f"The personalised models were scored apart from the rest. {basis}")
    tuning = workflow.current(workflow.tuning)
    source = files("neucube_gui.resources").joinpath("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    page = template.render(
        # File names, which notes and titles quote, often hold people's names.
        data=summaries.describe_data(dataset, notes=False),
        doubts=impossible_values(dataset, naming_samples=False),
        simulated=[note for note in dataset.notes if "simulated" in note],
        verdict=evaluation.verdict,
        findings=[(each.text, f"{each.size:.2f}", f"{each.p:.2g}") for each in told[:_MOST_TOLD]],
        untold=max(0, len(told) - _MOST_TOLD),
        nothing=describe_nothing(findings),
        cautions=cautions(findings),
        tables=tables,
        how=how,
        methods=[
            describe_preparation(dataset),
            methods_paragraph(model, evaluation),
            *([search_paragraph(tuning)] if tuning else []),
            findings_paragraph(findings),
        ],
        choices=model.choices,
        figures=[
            (p.title, p.reading, b64encode(png_bytes(i, 150)).decode())
            for p, i in zip(plates, images, strict=True)
        ],
        settings=workflow.settings.model_dump_json(indent=2),
        recipe=dataset.recipe.model_dump_json(indent=2) if dataset.recipe else "",
        seed=workflow.settings.seed,
        version=APP_VERSION,
        libraries=", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    )
    write_whole(path, page.encode())


def report_without_window(workflow: flow.Workflow, path: Path, progress: Progress = SILENT) -> str:
    """Returns the verdict."""
    from PySide6.QtWidgets import QApplication

    workflow, plates = prepare_report(workflow, progress)
    if QApplication.instance() is None:
        QApplication(["neucube-gui", "-platform", "offscreen"])
    write_report(workflow, plates, at_once(drawn(plates)), path)
    return workflow.evaluation.verdict if workflow.evaluation else ""
