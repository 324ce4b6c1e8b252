"""The Monitor tab: it holds the parts together, and calls for attention."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.data.dataset import Dataset
from ...engine.model.model import Model
from ...engine.monitoring.replay import Replay
from ...engine.monitoring.watch import Reading
from ..state.session import Session
from ..viewers.firing_cube import FiringCube
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    agrees,
    boxed,
    button,
    column,
    label,
    row,
    scrolling,
)
from ..widgets.turns import Turn
from .alarms_panel import AlarmsPanel
from .charts import RiskChart, SignalChart
from .rule_panel import RulePanel
from .siren import Siren
from .sites import most_urgent, newest_by_site
from .source_panel import SourcePanel
from .state import MonitorLink
from .status import IDLE, Status

_RESEARCH = "For research only, not for monitoring patients. It can miss events, and can stop."
_SIDE_WIDTH, _LONGEST_PLAY = 270, 4


class MonitorTab(QWidget):
    alarmed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.link, self.siren = session, MonitorLink(self), Siren(self)
        self.banner, self.status = Banner(), Status()
        self.source, self.rule = SourcePanel(), RulePanel()
        self._start = button("Start", self._begin, "Watch the source with the model.", main=True)
        self._stop = button("Stop", self.link.stop, "Stop watching.")
        help = "Silence the alarm, and note in the log that you have seen it."
        self._acknowledge = button("Acknowledge", self._silence, help, main=True)
        self.site = Choice({}, "The site whose risk is shown.", "Site").on_change(self._show_risks)
        self.signal, self.risks = SignalChart(), RiskChart()
        self._tracing = Turn(self, lambda: self.signal.show_trace(self.link.trace))
        self.cube = FiringCube("The model's cube is shown here.")
        self.alarms = AlarmsPanel(self.link, session)
        self._model: Model | None = None
        self._played: Dataset | None = None
        self._latest: Reading | None = None
        self._unknown: list[str] = []  # the other sites that have no risk now
        self._called = 0  # the number of the last alarm for which the window was brought up
        self._lay_out()
        for fault in (self.source.failed, self.siren.failed):
            fault.connect(self.banner.say)
        for change in (session.changed, self.source.changed, self.link.changed):
            change.connect(self._show)
        self.rule.changed.connect(self._apply_rule)
        self.link.heard.connect(self._show_risks)
        self.link.polled.connect(self._follow)
        self.link.failed.connect(self.siren.sound_trouble)
        self._show()

    def may_quit(self) -> bool:
        if self.link.running:
            return agrees(self, "The monitor is watching. Quit, and stop it?")
        return self._may_drop_alarms("Quit anyway?")

    def shut_down(self) -> None:
        self.link.shut_down()
        self.siren.set_sounding(False)
        self.siren.close()

    def _lay_out(self) -> None:
        test = button("Test the sound", lambda: self.siren.prepare(test=True), "Play the alarm.")
        controls = self.source, row(self._start, self._stop), self.rule, test, self.site
        side = scrolling(
            column(*controls, STRETCH, label(_RESEARCH, bold=True), spacing=12, margin=6)
        )
        side.setFixedWidth(_SIDE_WIDTH)
        plots, beside = column(self.signal, self.risks), column(self.cube, self.alarms)
        body = row(boxed(plots), boxed(beside))
        for layout, shares in ((plots, (1, 1)), (beside, (3, 2)), (body, (1, 1))):
            for place, share in enumerate(shares):
                layout.setStretch(place, share)
        top = row(self.status, self._acknowledge, grow=self.status)
        main = column(top, body, grow=body)
        both = row(side, main, grow=main)
        self.setLayout(column(self.banner, both, margin=6, grow=both))

    def _begin(self) -> None:
        model, opener = self._model, self.source.opener
        if model is not None and opener is not None and self._may_drop_alarms("Start anyway?"):
            self.banner.hide()
            self._called, self._latest = 0, None
            self.siren.prepare()
            self.link.start(model, self.rule.rule, opener)

    def _may_drop_alarms(self, question: str) -> bool:
        untaught = self.link.watch is not None and self.link.watch.alarms.untaught()
        loss = "The model has not been taught the alarms that you judged."
        return not untaught or agrees(self, f"{loss} {question}")

    def _silence(self) -> None:
        if self.link.watch is not None:
            self.link.watch.acknowledge(self.link.unacknowledged)
        self.link.changed.emit()

    def _take_model(self) -> None:
        """A watch keeps to the model that it began with, and to what that is taught."""
        model, watch = self._session.workflow.model, self.link.watch
        other = (model and model.encoder) is not (self._model and self._model.encoder)
        if other and (self.link.running or self.link.unacknowledged):
            return
        if model is not self._model:
            self._model = model
            if other and watch is not None:
                self.link.forget()
            self.cube.rest(model)
            if model is None:
                return
            self.rule.show_model(model)
            self.source.show_model(model)
            if watch is not None and watch.model.encoder is model.encoder:
                watch.model = model

    def _apply_rule(self) -> None:
        if self.link.running and self.link.watch is not None:
            self.link.watch.use(self.rule.rule)
        self._show_risks()

    def _show(self) -> None:
        self._take_model()
        link, waiting = self.link, self.link.unacknowledged
        ready = self._model is not None and self.source.opener is not None
        self._start.setEnabled(ready and not link.running and not waiting)
        self._stop.setEnabled(link.running)
        self._acknowledge.setVisible(bool(waiting))
        self.source.lock(link.running)
        self.rule.setVisible(self._model is not None)
        if link.watch is not None and isinstance(link.watch.feed, Replay):
            link.watch.feed.speed = self.source.speed
        self.siren.set_sounding(bool(waiting))
        if waiting and waiting[-1].number > self._called:
            self._called = waiting[-1].number
            QApplication.alert(self.window())
            self.alarmed.emit()
        self._tracing.ask()
        self._show_risks()

    def _show_risks(self) -> None:
        link, readings = self.link, list(self.link.readings)
        newest = newest_by_site(readings)
        if len(newest) + 1 != self.site.count() and not self.site.view().isVisible():
            self.site.offer({None: "The most urgent site"} | {name: name for name in newest})
        self.site.setVisible(len(newest) > 1)
        site = self.site.value() or most_urgent(newest)
        self._unknown = [name for name, each in newest.items() if each.problem and name != site]
        own = [reading for reading in readings if reading.site == site or not reading.cells]
        before, self._latest = self._latest, own[-1] if own else None
        if self._latest and self._latest.cells:
            self._latest = newest[site]
        if before and before.cells and self._latest and not self._latest.cells:
            self.siren.sound_trouble()
        if link.watch is not None:
            self.risks.show_readings(own, link.watch.rule)
        elif self._model is not None:
            self.risks.show_readings([], self.rule.rule)
        self._show_status()

    def _show_status(self) -> None:
        if self.link.running or self.link.watch or self.link.fault:
            self.status.show_link(self.link, self._latest, self._unknown)
        elif self._model is None:
            advice = "Train one in the Model tab, or choose File › Open a model."
            self.status.say(IDLE, "There is no model yet", advice)
        else:
            self.status.say(IDLE, "Not watching", "Choose what to watch, and click Start.")

    def _follow(self) -> None:
        if (watch := self.link.watch) is None:
            return
        self._tracing.ask()
        self._show_status()
        if watch.log is not None and watch.log.fault:
            self.banner.say(watch.log.fault)
        if (newest := watch.newest) is not self._played:
            self._played = newest
            if newest is not None:
                seconds = newest.values.shape[1] / (newest.sampling_rate or 10)
                self.cube.play(watch.model, newest, min(_LONGEST_PLAY, seconds))
