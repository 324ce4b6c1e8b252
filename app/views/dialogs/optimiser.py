"""The optimiser: what to vary, the search as it goes, and an honest score for it."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QLineEdit, QScrollArea

from ...common.errors import InputError
from ...common.progress import Progress
from ...common.settings import declared_settings
from ...engine.data.dataset import Dataset
from ...engine.evaluation.executors import workers_at
from ...engine.evaluation.score_table import score_table
from ...engine.reporting import summaries
from ...engine.snn.settings import Settings
from ...engine.tuning.optimiser import Optimisation, Optimiser, Trial
from ...engine.tuning.search_space import Range, Search, proposed_ranges, tunable
from ..charts.studies import search_chart
from ..viewers.chart_view import ChartView
from ..widgets.basic import boxed, button, column, label, row, side_by_side, tick_box, tip
from ..widgets.deferred import Deferred
from ..widgets.forms import Form, Number
from ..widgets.table import Table
from .base import StudyDialog

_POINTS_HELP = "How many values a grid search tries."


class RangeEditor(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.rows: dict[str, tuple[QCheckBox, Number, Number, Number]] = {}

    def show_settings(self, settings: Settings, grid_search: bool) -> None:
        if list(tunable(settings)) != list(self.rows):
            self._rebuild(settings)
        for *_, points in self.rows.values():
            points.setEnabled(grid_search)

    def _rebuild(self, settings: Settings) -> None:
        grid = QGridLayout()
        ticked = {each.path for each in proposed_ranges(settings)}
        self.rows = {}
        for place, title in enumerate(("Vary", "From", "To", "Points")):
            grid.addWidget(label(title, bold=True), 0, place)
            grid.setColumnStretch(place, int(place > 0))
        for line, each in enumerate(proposed_ranges(settings, everything=True), 1):
            declared = tunable(settings)[each.path]
            whole = isinstance(settings.value(each.path), int)
            tick = tick_box(declared.title, self.edited.emit, declared.help)
            limits = (declared.low or 0, declared.high or 0)
            low = Number(*limits, whole, help=declared.help, value=each.low)
            high = Number(*limits, whole, help=declared.help, value=each.high)
            points = Number(1, 1000, True, help=_POINTS_HELP, value=each.points)
            tick.setChecked(each.path in ticked)
            grid.addWidget(tick, line, 0)
            for place, box in enumerate((low, high, points), 1):
                grid.addWidget(box.on_change(self.edited.emit), line, place)
            self.rows[each.path] = (tick, low, high, points)
        grid.setRowStretch(len(self.rows) + 1, 1)
        self.setWidget(boxed(grid))

    def ranges(self) -> tuple[Range, ...]:
        return tuple(
            Range(path=path, low=low.value(), high=high.value(), points=round(points.value()))
            for path, (tick, low, high, points) in self.rows.items()
            if tick.isChecked()
        )


class OptimiserDialog(StudyDialog):
    title, help_page = "Optimiser", "optimiser"
    _tried = Signal(object)  # from the worker: the trials so far

    def build(self) -> QLayout:
        self._search = Search()
        self._paused: Optimiser | None = None
        self.form = Form(self._search, [path for path, _ in declared_settings(Search)])
        self.form.edited.connect(self._edit)
        self.ranges, self.cluster = RangeEditor(), QLineEdit(placeholderText="this computer")
        self.ranges.edited.connect(self._follow_choices)
        self.cluster.setToolTip(
            tip("The address of a Dask scheduler that you trust. Your samples are sent to it.")
        )
        self.start = button("Start", self._start, main=True)
        self.size_note = label(size=0.92, muted=True)
        starting = (row(("Run on", self.cluster)), self.size_note, self.start)
        side = boxed(column(self.form, self.ranges, *starting, grow=self.ranges))
        side.setFixedWidth(380)
        self.starters.append(side)

        self.chart, self.table = ChartView(), Table("Trials")
        self.verdict, self.scores = label(bold=True), Table("Nested scores", bold_first_row=True)
        self.scores.setMaximumHeight(140)
        self.use = button(
            "Use these settings", self._use, "Take the best trial's settings to the main window."
        )
        self.best = label()
        self._lister = Deferred(self.table, self.table.show_columns, self.banner.say)
        self._tried.connect(self._show_trials)
        search = side_by_side(self.chart, self.table, 0.55)
        footer = row(self.best, self.use, grow=self.best)
        return row(side, column(search, self.verdict, self.scores, footer, grow=search))

    def _edit(self, path: str, value: Any) -> None:
        self._search = self._search.changed({path: value})
        self.form.show_settings(self._search)
        self.ranges.show_settings(self.session.workflow.settings, self._search.method == "grid")
        self._follow_choices()

    def choices(self) -> str:
        return repr(self._chosen())

    def _follow_choices(self) -> None:
        self._describe_work()
        self.kept(self.selection.workflow.search)

    def _chosen(self) -> Search:
        return self._search.model_copy(update={"ranges": self.ranges.ranges()})

    def _resumable(self) -> Optimiser | None:
        paused, workflow = self._paused, self.session.workflow
        if paused is None or paused.dataset is not workflow.dataset:
            return None
        same = paused.settings == workflow.settings and paused.search == self._chosen()
        return paused if same else None

    def _describe_work(self) -> None:
        self.start.setText("Resume" if self._resumable() else "Start")
        self.size_note.setText(
            f"{self._chosen().budget:,} trials. The whole search is then repeated inside each "
            "validation fold, to score it fairly. Cancel pauses it."
        )

    def _start(self) -> None:
        workflow, address = self.session.workflow, self.cluster.text()
        if workflow.dataset is None:
            return
        try:
            search = self._chosen().checked(workflow.settings)
        except InputError as error:
            self.banner.say(str(error))
            return
        self._paused = optimiser = self._resumable() or Optimiser(
            workflow.dataset, workflow.settings, search, self._tried.emit
        )
        self._show_result(None)

        def run(dataset: Dataset, settings: Settings, progress: Progress) -> Optimisation:
            with workers_at(address) as workers:
                result = optimiser.run(workers, progress)
            self._paused = None
            return result

        self.find_out(run, lambda flow, found: replace(flow, search=found))

    def _use(self) -> None:
        workflow = self.session.workflow
        if not self.session.busy and (result := workflow.current(workflow.search)) is not None:
            self.session.keep(workflow.tuned(result))
            self.session.noted.emit(
                "The tuned settings are in use. Press Run all to train with them."
            )

    def refresh(self) -> None:
        workflow = self.session.workflow
        self.ranges.show_settings(workflow.settings, self._search.method == "grid")
        self._describe_work()
        if self._resumable():
            self._show_result(None)
            return
        result = self.kept(workflow.search) or workflow.current(workflow.tuning)
        self._show_result(result)
        self._show_trials(result.trials if result else ())

    def _show_result(self, result: Optimisation | None) -> None:
        self.verdict.setText(result.evaluation.verdict if result else "")
        self.scores.show_rows(score_table(result.evaluation) if result else [])
        self.best.setText(summaries.describe_best(result) if result else "")
        self.use.setEnabled(result is not None and result.best != self.session.workflow.settings)

    def _show_trials(self, trials: tuple[Trial, ...]) -> None:
        workflow, titles = self.session.workflow, dict(declared_settings(Settings))
        if not trials:
            self.chart.say(self.missing(workflow.search, "Tick what to vary, then press Start."))
            self._lister.request(lambda _: {})
            return

        def columns(_: Progress) -> dict[str, Any]:
            order = np.argsort([-trial.objective for trial in trials], kind="stable")
            ranked = [trials[number] for number in order]
            found = {"Trial": order, "Score": [trial.score for trial in ranked]}
            for path in trials[0].values:
                found[titles[path].title] = [trial.values[path] for trial in ranked]
            return found

        has_classes = bool(workflow.dataset and workflow.dataset.classes)
        self.chart.compute(lambda _: search_chart(trials, has_classes))
        self._lister.request(columns)
