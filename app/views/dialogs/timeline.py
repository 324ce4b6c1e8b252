"""The timeline of a long recording, with its events or its stages."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout

from ...common.progress import Progress
from ...engine.data.dataset import Dataset
from ...engine.data.targets import is_no_event
from ...engine.events.course import Course, courses_of, has_timeline, threshold_of
from ...engine.events.scoring import EventScore, describe_agreement
from ...engine.events.trace import CourseSignal
from ...engine.model.prevalence import for_the_population
from ...engine.model.steps import Step
from ...engine.reporting.event_tables import describe_events, event_columns, save_events
from ...engine.workflow.workflow import State, Workflow
from ..charts.drawing import Chart
from ..charts.timeline import timeline_chart
from ..panels.page import STALE
from ..viewers.chart_view import ChartView
from ..widgets.basic import STRETCH, Choice, boxed, button, column, label, row, splitter
from ..widgets.deferred import Deferred
from ..widgets.file_dialogs import ask_to_save
from ..widgets.forms import Number
from ..widgets.table import Table
from .base import StudyDialog

_NEW, _VALIDATION = "New samples", "Validation"
_NOTHING = (
    "A timeline needs recordings that were cut from end to end, or with “The rest is background”. "
    "Run all on such recordings, or predict one."
)
_MOVED = " A threshold that was chosen here has seen these events, so this is no fair score."


@dataclass(frozen=True)
class _Shown:
    dataset: Dataset
    courses: list[Course]
    course: Course
    chart: Chart
    words: str


class TimelineDialog(StudyDialog):
    title, help_page = "Timeline", "timeline"
    _dropped = Signal(float)

    def build(self) -> QLayout:
        help = "Recordings that were predicted, or the held-out answers of the validation."
        self.source = Choice(help=help).on_change(self.refresh)
        self.recording = Choice(help="The recording to show.").on_change(self.refresh)
        help = "An event must reach this probability. Lower finds more, and errs more."
        self.threshold = Number(0.1, 99.9, False, "%", help)
        self.threshold.on_change(lambda: self._move(self.threshold.value() / 100))
        self.reset = button("Reset", lambda: self._move(None), "Use what training chose.")
        self._deciding = boxed(row(("Threshold", self.threshold), self.reset))
        help = "Save the events of all these recordings as a table, in the BIDS standard."
        self.export = button("Export events…", self._export, help)
        self.words, self.chart, self.table = label(bold=True), ChartView(), Table("Events")
        self.table.clicked.connect(lambda index: self._zoom_to(index.row()))
        self.chart.drawn.connect(self._follow_line)
        # The line that is being let go must outlive its own signal.
        self._dropped.connect(self._move, Qt.ConnectionType.QueuedConnection)
        self._deferred = Deferred(self, self._show, self.chart.say)
        self._shown: _Shown | None = None
        self._threshold: float | None = None
        self._newest: Dataset | None = None
        self._span: list[float] | None = None  # kept while the same recording is shown
        self.recording.setMinimumWidth(220)
        top = row(("Show", self.source), self.recording, self._deciding, STRETCH, self.export)
        parts = splitter(self.chart, self.table, [440, 120], Qt.Orientation.Vertical)
        return column(top, self.words, parts, grow=parts)

    def refresh(self) -> None:
        flow = self.selection.workflow
        sources = timeline_sources(flow)
        if sources.get(_NEW) is not self._newest:
            self._newest = sources.get(_NEW)
            self.source.offer({})  # what was just predicted comes first
        self.source.offer({name: name for name in sources})
        if flow.model is not None and flow.model.threshold is not None:
            self._threshold = threshold_of(flow.model)
        self.reset.setEnabled(self._threshold is not None)
        source, dataset = self.source.value(), sources.get(self.source.value())
        self.export.setEnabled(False)
        self.stale.say(
            STALE * (source == _NEW and flow.state(Step.TRAIN_CLASSIFIER) == State.STALE)
        )
        if dataset is None:
            self._deferred.cancel()
            self.words.clear()
            self.table.show_columns({})
            self.chart.say(_NOTHING)
            return
        chosen = (source, self.recording.value(), self._threshold)
        self._deferred.request(partial(_worked_out, flow, dataset, *chosen))

    def _show(self, shown: _Shown) -> None:
        before, handle = self._shown, self.chart.handle
        same = (
            before and before.dataset is shown.dataset and before.course.name == shown.course.name
        )
        self._span = handle[0].viewRange()[0] if same and isinstance(handle, tuple) else None
        self._shown = shown
        self.recording.offer({course.name: course.name for course in shown.courses})
        self._deciding.setVisible(shown.course.quiet is not None)
        self.threshold.show_value(round(100 * shown.course.threshold, 1))
        self.words.setText(shown.words)
        self.table.show_columns(event_columns([shown.course]))
        self.chart.show_chart(shown.chart)
        self.export.setEnabled(True)

    def _follow_line(self) -> None:
        if not isinstance(self.chart.handle, tuple):
            return
        plot, line = self.chart.handle
        if self._span is not None:
            plot.setXRange(*self._span, padding=0)
        if line is not None:
            line.sigPositionChangeFinished.connect(lambda: self._dropped.emit(line.value()))

    def _move(self, threshold: float | None) -> None:
        """A model of two classes keeps it."""
        self._threshold, model = threshold and round(threshold, 3), self.session.workflow.model
        if model is None or model.threshold is None:
            self.refresh()
        elif self._threshold and is_no_event(model.positive_class or ""):
            self.session.move_threshold(1 - self._threshold)
        else:
            self.session.move_threshold(self._threshold)

    def _zoom_to(self, place: int) -> None:
        if self._shown is not None:
            event = self._shown.course.events[place]
            self.chart.handle[0].setXRange(event.onset, event.onset + event.duration, padding=0.5)

    def _export(self) -> None:
        path = ask_to_save(self, "Export events", "events.tsv", "BIDS events (*.tsv)")
        if path is not None and (shown := self._shown) is not None:
            self.session.save(path, lambda _: save_events(shown.courses, path))


def timeline_sources(flow: Workflow) -> dict[str, Dataset]:
    found = {}
    if (new := flow.new_samples) is not None and new.prediction.classes:
        found[_NEW] = new.dataset
    if flow.dataset is not None and flow.current_evaluation is not None and flow.dataset.classes:
        found[_VALIDATION] = flow.dataset
    return {name: dataset for name, dataset in found.items() if has_timeline(dataset)}


def _worked_out(
    flow: Workflow, dataset: Dataset, source: str, name: str, threshold: float | None, _: Progress
) -> _Shown:
    if source == _NEW and flow.new_samples is not None:
        courses = courses_of(dataset, flow.new_samples.prediction, threshold)
    else:
        assert flow.evaluation is not None
        # The threshold is the model's, so the risks must be on its scale.
        said = for_the_population(flow.evaluation.prediction, dataset, flow.settings)
        courses = courses_of(dataset, said, threshold, flow.evaluation.tested)
    course = next((each for each in courses if each.name == name), courses[0])
    words = f"{describe_events([course])} {describe_agreement([course])}".strip()
    if (score := EventScore.of(courses)) is not None:
        words += "\n" + "All the recordings together. " * (len(courses) > 1)
        words += f"{score.words}{_MOVED * (threshold is not None)}"
    chart = timeline_chart(CourseSignal.of(dataset, course), course, dataset.variables)
    return _Shown(dataset, courses, course, chart, words)
