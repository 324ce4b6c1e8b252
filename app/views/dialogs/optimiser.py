"""The optimiser: what to vary, the search as it goes, and an honest score for it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QLineEdit

from ...common.errors import InputError
from ...common.progress import Progress
from ...common.settings import declared_settings
from ...engine.data.dataset import Dataset
from ...engine.evaluation.executors import workers_at
from ...engine.evaluation.metrics import format_score, main_score_name
from ...engine.evaluation.score_table import score_table
from ...engine.reporting import summaries
from ...engine.snn.settings import Settings
from ...engine.tuning.cost import SearchCost
from ...engine.tuning.optimiser import Optimisation, Optimiser, PausedSearch, Trial
from ...engine.tuning.search_space import Search, proposed_ranges
from ...engine.workflow.workflow import Workflow
from ..charts.studies import search_chart
from ..viewers.chart_view import ChartView
from ..widgets.basic import (
    STRETCH,
    Choice,
    boxed,
    button,
    column,
    label,
    row,
    side_by_side,
    tip,
)
from ..widgets.deferred import Deferred
from ..widgets.forms import Form, Number
from ..widgets.table import Table
from .base import StudyDialog
from .range_editor import RangeEditor

_EARLIER_SCORES = (
    "The trials are those of a paused search. The scores and the best settings below them are "
    "from the last search that finished."
)


class OptimiserDialog(StudyDialog):
    title, help_page = "Optimiser", "optimiser"
    _tried = Signal(object)  # from the worker: the trials so far

    def build(self) -> QLayout:
        self._search = Search()
        self._running: tuple[Workflow, Optimiser] | None = None
        self._restored: PausedSearch | None = None
        self._timed: tuple[object, object] = (None, None)  # the samples and settings of the cost
        self._cost: SearchCost | None = None
        self._trials: tuple[Trial, ...] = ()
        self._generation = 0
        self.minutes = Number(0.1, 10_000, False, "min", "The search is cut to fit this time.", 5)
        help = "Vary the settings that usually matter, within sensible ranges."
        self.automatic = button("Search for me", self._search_for_me, help, main=True)
        self.form = Form(self._search, [path for path, _ in declared_settings(Search)])
        self.form.edited.connect(self._edit)
        self.ranges, self.cluster = RangeEditor(), QLineEdit(placeholderText="this computer")
        self.ranges.edited.connect(self._follow_choices)
        self.cluster.setToolTip(
            tip(
                "Leave empty to use this computer. Or type the address of a Dask cluster that "
                "you trust: your samples are sent to it."
            )
        )
        self.start = button("Start", self._start, "Search as is set here. Cancel pauses it.")
        self.size_note = label(size=0.92, muted=True)
        starting = (row(("Run on", self.cluster)), self.size_note, self.start)
        simple = row(self.automatic, ("within", self.minutes), STRETCH)
        own = label("Or choose for yourself", bold=True)
        side = boxed(column(simple, own, self.form, self.ranges, *starting, grow=self.ranges))
        self._timer = Deferred(self, self._take_cost, self.size_note.setText)
        for stopped in (self.session.worker.cancelled, self.session.worker.failed):
            stopped.connect(self._keep_paused)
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
        self.by = Choice({True: "By generation", False: "By trial"}, name="Progress")
        self.by.on_change(lambda: self._show_trials(self._trials))
        search = side_by_side(column(self.by, self.chart, grow=self.chart), self.table, 0.55)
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
        self._finished()

    def _finished(self) -> Optimisation | None:
        """The last search that ran to its end. A paused one does not take its place."""
        workflow = self.session.workflow
        result = self.kept(workflow.search) or workflow.current(workflow.tuning)
        if workflow.current(workflow.paused) is not None:
            self.stale.say(_EARLIER_SCORES * (result is not None))
        return result

    def _chosen(self) -> Search:
        return self._search.model_copy(update={"ranges": self.ranges.ranges()})

    def _resumable(self) -> PausedSearch | None:
        paused = self.session.workflow.current(self.session.workflow.paused)
        return paused if paused is not None and paused.search == self._chosen() else None

    def _show_search(self, search: Search) -> None:
        self._search = search
        self.form.show_settings(search)
        self.ranges.show_settings(self.session.workflow.settings, search.method == "grid")
        self.ranges.show_ranges(search.ranges)
        self._describe_work()

    def _time_a_trial(self, workflow: Workflow) -> None:
        dataset, settings = workflow.dataset, workflow.settings
        if dataset is not None and (dataset is not self._timed[0] or settings != self._timed[1]):
            self._timed, self._cost = (dataset, settings), None
            self._describe_work()
            self._timer.cancel()
            self._timer.request(partial(SearchCost.of, dataset, settings))

    def _take_cost(self, cost: SearchCost) -> None:
        self._cost = cost
        self._describe_work()

    def _describe_work(self) -> None:
        """Nothing starts before it is known how long it will take."""
        self.start.setText("Resume" if self._resumable() else "Start")
        for each in (self.start, self.automatic):
            each.setEnabled(self._cost is not None)
        self.size_note.setText(
            self._cost.describe(self._chosen()) if self._cost else "Timing a trial…"
        )

    def _search_for_me(self) -> None:
        assert self._cost is not None
        seconds, settings = 60 * self.minutes.value(), self.session.workflow.settings
        try:
            self._show_search(self._cost.fitted(Search(ranges=proposed_ranges(settings)), seconds))
        except InputError as error:
            self.banner.say(str(error))
            return
        self._start(seconds)

    def _keep_paused(self) -> None:
        running, self._running, now = self._running, None, self.session.workflow
        if running is not None and running[0].dataset is now.dataset:
            self._restored = paused = running[1].paused
            if paused.tried[0]:
                self.session.keep(replace(now, paused=running[0].computed(paused)))
        if running is not None:
            self._refresh_if_shown()

    def _start(self, seconds: float | None = None) -> None:
        workflow, address = self.session.workflow, self.cluster.text()
        if workflow.dataset is None:
            return
        try:
            search = self._chosen().checked(workflow.settings)
        except InputError as error:
            self.banner.say(str(error))
            return
        optimiser = Optimiser(
            workflow.dataset, workflow.settings, search, self._tried.emit, seconds
        )
        if paused := self._resumable():
            optimiser.resume(paused)
        self._running, self._generation = (workflow, optimiser), search.generation
        self._show_result(None)
        self.stale.hide()

        def run(dataset: Dataset, settings: Settings, progress: Progress) -> Optimisation:
            with workers_at(address) as workers:
                result = optimiser.run(workers, progress)
            self._running = None
            return result

        self.find_out(run, lambda flow, found: replace(flow, search=found, paused=None))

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
        self._time_a_trial(workflow)
        if self._running is not None:
            return
        self._show_result(result := self._finished())
        if (paused := workflow.current(workflow.paused)) is not None:
            if paused is not self._restored:
                self._restored = paused
                self._show_search(paused.search)
            self._generation = paused.search.generation
            self._show_trials(paused.tried[0])
            return
        self._generation = result.search.generation if result else 0
        self._show_trials(result.trials if result else ())

    def _show_result(self, result: Optimisation | None) -> None:
        self.verdict.setText(result.evaluation.verdict if result else "")
        self.scores.show_rows(score_table(result.evaluation) if result else [])
        self.best.setText(summaries.describe_best(result) if result else "")
        self.use.setEnabled(result is not None and result.best != self.session.workflow.settings)

    def _show_trials(self, trials: tuple[Trial, ...]) -> None:
        workflow, titles = self.session.workflow, dict(declared_settings(Settings))
        self._trials, generation = trials, self._generation * self.by.value()
        self.by.setVisible(bool(self._generation and trials))
        if not trials:
            self.chart.say(self.missing(workflow.search, "Press “Search for me”."))
            self._lister.request(lambda _: {})
            return

        has_classes = bool(workflow.dataset and workflow.dataset.classes)
        name = main_score_name(has_classes)

        def columns(_: Progress) -> dict[str, Any]:
            order = np.argsort([-trial.objective for trial in trials], kind="stable")
            ranked = [trials[number] for number in order]
            found = {"Trial": order, "Score": [format_score(name, trial.score) for trial in ranked]}
            for path in trials[0].values:
                values, zero = [trial.values[path] for trial in ranked], titles[path].zero
                found[titles[path].title] = [value or zero or value for value in values]
            return found

        self.chart.compute(lambda _: search_chart(trials, has_classes, generation))
        self._lister.request(columns)
