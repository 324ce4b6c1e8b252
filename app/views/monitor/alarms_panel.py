"""The alarms so far: what became of each, and teaching that to the model."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from ...common.errors import counted
from ...engine.monitoring.alarms import Alarm, Outcome, cases_of
from ...engine.workflow.workflow import Workflow
from ..state.session import Session
from ..widgets.basic import STRETCH, button, column, label, row
from ..widgets.table import Table
from .state import MonitorLink
from .status import moment_words

_TAUGHT = "The model has learned from {}. To keep that, choose File › Save the model."
_OTHER_MODEL = (
    "This watch goes on with the model that it began with, which can no longer be taught or saved. "
    "Stop it to use the one in the Model tab. These alarms then stay only in the log."
)


class AlarmsPanel(QWidget):
    def __init__(self, link: MonitorLink, session: Session) -> None:
        super().__init__()
        self._link, self._session = link, session
        self._shown: list[Alarm] = []
        self.table, self.note = Table("Alarms"), label(muted=True)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self._confirm = button("Confirm", partial(self._decide, "confirmed"), "It really happened.")
        self._reject = button("Reject", partial(self._decide, "rejected"), "It was a false alarm.")
        help = "The model learns from the windows of the alarms that you confirmed or rejected."
        self._teach = button("Teach the model", self._teach_cases, help)
        help = "Every risk and alarm is written to a table at once, and outlives a crash."
        self._log = button("Show the log", self._show_log, help)
        buttons = row(self._confirm, self._reject, self._teach, STRETCH, self._log)
        self.setLayout(column(self.table, buttons, self.note, spacing=3, grow=self.table))
        link.changed.connect(self._show)
        session.changed.connect(self._enable)
        self._show()

    @property
    def _chosen(self) -> Alarm | None:
        rows = self.table.selectionModel().selectedRows()
        return self._shown[rows[0].row()] if rows else None

    def _show(self) -> None:
        """The newest comes first. It is chosen, unless the user is busy with another."""
        chosen, alarms = self._chosen, self._link.alarms[::-1]
        if (
            alarms[:1] != self._shown[:1]
            and chosen
            and (chosen.outcome or chosen is self._shown[0])
        ):
            chosen = None
        self._shown = alarms
        columns: dict[str, list[object]] = {"Alarm": [alarm.number for alarm in alarms]}
        columns["State"] = list(map(_state, alarms))
        if any(alarm.site for alarm in alarms):
            columns["Site"] = [alarm.site for alarm in alarms]
        columns["Raised"] = [moment_words(alarm.raised) for alarm in alarms]
        columns["Ended"] = ["" if a.ended is None else moment_words(a.ended) for a in alarms]
        columns["Peak risk"] = [f"{min(alarm.peak, 0.99):.0%}" for alarm in alarms]
        self.table.show_columns(columns)
        if alarms:
            self.table.selectRow(alarms.index(chosen) if chosen in alarms else 0)
        else:
            self.note.clear()
        self._enable()

    def _enable(self) -> None:
        watch, model = self._link.watch, self._session.workflow.model
        for each in (self._confirm, self._reject):
            each.setEnabled(bool(self._shown))
        self._log.setEnabled(watch is not None)
        same = watch is not None and model is not None and model.encoder is watch.model.encoder
        if watch is not None and not same:
            self.note.setText(_OTHER_MODEL)
        cases = watch is not None and bool(watch.alarms.untaught())
        self._teach.setEnabled(same and cases and not self._session.busy)

    def _decide(self, outcome: Outcome) -> None:
        if (watch := self._link.watch) is None or (alarm := self._chosen) is None:
            return
        if alarm.taught:
            self.note.setText("The model has learned from this alarm, so its outcome stays.")
            return
        watch.decide(alarm, outcome)
        self._link.changed.emit()

    def _teach_cases(self) -> None:
        watch, flow = self._link.watch, self._session.workflow
        assert watch is not None
        judged = watch.alarms.untaught()

        def taught(workflow: Workflow) -> None:
            watch.mark_taught([alarm for alarm, _ in judged])
            self._session.keep(workflow)
            self._link.changed.emit()
            self.note.setText(_TAUGHT.format(counted(len(judged), "alarm")))

        cases = partial(cases_of, watch.model, judged)
        self._session.study(lambda progress: flow.with_more_samples(cases(), progress), taught)

    def _show_log(self) -> None:
        if (watch := self._link.watch) is not None and watch.log is not None:
            self.note.setText(f"The log is {watch.log.path}")
            # Its folder, as a spreadsheet program would lock the file itself.
            QDesktopServices.openUrl(QUrl.fromLocalFile(watch.log.path.parent))


def _state(alarm: Alarm) -> str:
    if alarm.outcome:
        return alarm.outcome + ", taught" * alarm.taught
    return "acknowledged" if alarm.acknowledged else "NOT ACKNOWLEDGED"
