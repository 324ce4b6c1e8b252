"""How early, how accurate."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLayout

from ...engine.studies.early_prediction import EarlyPredictionResult, study_earliness
from ..charts.studies import earliness_chart, risk_chart
from ..viewers.chart_view import ChartView
from ..viewers.pickers import SamplePicker
from ..widgets.basic import STRETCH, Choice, button, column, label, row, side_by_side
from ..widgets.forms import Number
from .base import StudyDialog

_HUGE = 1e12


class EarlyDialog(StudyDialog):
    title, help_page = "How early, how accurate", "early-and-personal"

    def build(self) -> QLayout:
        self._early: EarlyPredictionResult | None = None
        help = "Predict held-out samples from their first tenth, their first two tenths, and so on."
        self.start = button("Predict early", self._start, help, main=True)
        self.starters.append(self.start)
        self.level = Number(0, 1, False, help="The score that would be good enough for you.")
        self.threshold = Number(0, 1, False, help="The alarm sounds when this is reached.")
        self.sample = SamplePicker(self.selection)
        self.outcome = Choice(help="The class that the risk is of.").on_change(self._draw)
        for box in (self.level, self.threshold, self.sample):
            box.setFixedWidth(80)
        self.level.on_change(self._draw)
        self.threshold.on_change(self._draw)
        self.summary, self.truth = label(bold=True), label(muted=True)
        self.scores, self.risk = ChartView(), ChartView()
        left = column(row(("Level to reach", self.level), STRETCH), self.scores, grow=self.scores)
        alarm = (("Watch", self.outcome), ("Alarm at", self.threshold))
        above = row(("Sample", self.sample), *alarm, STRETCH)
        charts = side_by_side(left, column(above, self.risk, self.truth, grow=self.risk))
        top = row(self.start, self.summary, grow=self.summary)
        return column(top, charts, grow=charts)

    def _start(self) -> None:
        self.find_out(study_earliness, lambda flow, found: replace(flow, earliness=found))

    def refresh(self) -> None:
        workflow = self.selection.workflow
        early = workflow.current(workflow.earliness)
        if early is not None and early is not self._early:
            self._early = None
            self.outcome.offer(dict(enumerate(early.classes or ("the value",))))
            self.outcome.show_value(early.positive)
            self.level.setMaximum(100 if early.classes else _HUGE)
            self.threshold.setRange(*((0, 100) if early.classes else (-_HUGE, _HUGE)))
            for box in (self.level, self.threshold):
                box.setSuffix(" %" * bool(early.classes))
            self.level.setValue(early.shown_scale * early.usual_level)
            # Twice the usual odds are worth an alarm, however rare the class.
            said = early.outputs[..., early.positive]
            usual = said.mean()
            level = 200 * usual / (1 + usual) if early.classes else np.quantile(said, 0.75)
            self.threshold.setValue(float(f"{level:.2g}" if early.classes else f"{level:.3g}"))
        fresh, self._early = early is not self._early, early
        if fresh and early is not None and self.selection.current.sample not in early.tested:
            self.selection.select(sample=int(early.tested[0]), label=None)
        self._draw()

    def _draw(self) -> None:
        early = self._early
        dataset = self.selection.workflow.dataset
        sample = self.selection.current.sample
        scale = early.shown_scale if early else 1
        level, threshold = self.level.value() / scale, self.threshold.value() / scale
        self.summary.setText(early.words(level) if early else "")
        self.truth.clear()
        if early is None:
            for view in (self.scores, self.risk):
                view.say(self.missing(self.session.workflow.earliness, "Press “Predict early”."))
            return
        self.scores.show_chart(earliness_chart(early, level))
        if dataset is None or sample not in early.tested:
            first = early.tested[0] + 1
            self.risk.say(f"This sample was never held out. The first that was is {first}.")
            return
        place, name = int(np.searchsorted(early.tested, sample)), dataset.sample_names[sample]
        chart = risk_chart(early, place, self.outcome.value(), threshold, name)
        self.risk.show_chart(chart)
        truth = dataset.known_targets[sample]
        self.truth.setText(
            f"Sample {name} turned out to be {truth:{'' if early.classes else '.4g'}}."
        )
