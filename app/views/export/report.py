"""One self-contained HTML file: data, methods, scores, figures, and all needed to repeat them."""

from base64 import b64encode
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from PySide6.QtGui import QImage

from ...common.atomic import write_whole
from ...common.formats import APP_VERSION
from ...common.progress import SILENT, Progress
from ...engine.analysis.anatomy import CAUTION
from ...engine.analysis.stability import TIMES, VARIABLES
from ...engine.evaluation.score_table import score_table
from ...engine.model.steps import Step
from ...engine.reporting import summaries
from ...engine.reporting.methods import methods_paragraph
from ...engine.workflow import workflow as flow
from ..charts import network, results
from ..charts.drawing import Chart
from ..charts.encoding import encoding_chart
from ..charts.risks import calibration_chart, threshold_chart
from ..charts.studies import earliness_chart
from ..cube.camera import Viewpoint
from ..cube.display_modes import Look, scene_of
from ..cube.painting import Picture
from ..widgets.theme import LIGHT
from .figures import Figure, figure_image, png_bytes

_SIZE = (1330, 770)
_CUBE_PLATES = {"connections": "The cube's connections", "changes": "What STDP changed"}
_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")


@dataclass(frozen=True)
class Plate:
    title: str
    reading: str
    figure: Figure

    def image(self) -> QImage:
        """Must be called on the window's thread."""
        return figure_image(self.figure, *_SIZE)


def prepare_report(
    workflow: flow.Workflow, progress: Progress = SILENT
) -> tuple[flow.Workflow, list[Plate]]:
    """Brings every step up to date, and works out the figures."""
    for step, share in ((Step.TRAIN_CLASSIFIER, 0.2), (Step.VALIDATE, 0.7)):
        if workflow.state(step) != flow.State.DONE:
            workflow = workflow.run(step, progress.part(share))
    evaluation, inspector = workflow.evaluation, workflow.inspector()
    assert evaluation is not None and inspector is not None
    charts: list[Chart] = [results.agreement_chart(evaluation), results.samples_chart(evaluation)]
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
    for finding in workflow.current(workflow.stability) or ():
        if finding.key in (VARIABLES, TIMES):
            charts.append(network.finding_chart(finding, in_order=finding.key == TIMES))
    charts.append(encoding_chart(inspector.samples, 0, 0))
    plates = [Plate(chart.title, chart.reading, chart) for chart in charts]

    stdp = summaries.describe_stdp(workflow, advice=False)
    caution = f"{stdp} {CAUTION if inspector.anatomy else ''}"
    for content, title in _CUBE_PLATES.items():
        picture = Picture(scene_of(inspector, Look(content)), Viewpoint(), LIGHT, *_SIZE)
        plates.append(Plate(title, caution, picture))
    clusters = inspector.clusters("weight", progress.part(0.1, "Drawing figures"))
    ring = network.interaction_charts(inspector.variables, clusters, False, None)[0]
    return workflow, [*plates, Plate(ring.title, f"{ring.reading} {caution}", ring)]


def write_report(
    workflow: flow.Workflow, plates: list[Plate], images: list[QImage], path: Path
) -> None:
    from jinja2 import Environment, StrictUndefined

    dataset, evaluation, model = workflow.dataset, workflow.evaluation, workflow.model
    assert dataset is not None and evaluation is not None and model is not None
    test, stability = workflow.current(workflow.permutation), workflow.current(workflow.stability)
    personalised = workflow.current(workflow.personalised)
    tables = {"Scores": score_table(evaluation)}
    tables |= {"Personalised models": score_table(personalised)} if personalised else {}
    tables |= {"Stability over seeds": summaries.stability_table(stability)} if stability else {}
    source = files("neucube_gui.resources").joinpath("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    page = template.render(
        # File names, which notes and titles quote, often hold people's names.
        data=summaries.describe_data(dataset, notes=False),
        simulated=[note for note in dataset.notes if "simulated" in note],
        verdict=evaluation.verdict,
        tables=tables,
        how=[*summaries.describe_method(evaluation), *([test.description] if test else [])],
        methods=methods_paragraph(model, evaluation),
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
    write_report(workflow, plates, [plate.image() for plate in plates], path)
    return workflow.evaluation.verdict if workflow.evaluation else ""
