"""The tab's state, and its line to the watch, which runs on another thread."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ...common.errors import InputError, explain
from ...engine.model.model import Model
from ...engine.monitoring.alarms import Alarm
from ...engine.monitoring.feed import Feed, Trace
from ...engine.monitoring.log import Log
from ...engine.monitoring.rule import AlarmRule
from ...engine.monitoring.watch import Reading, Watch
from ..widgets.file_dialogs import own_folder

_KEPT_READINGS, _POLL_SECONDS = 3000, 0.1


class MonitorLink(QObject):
    changed = Signal()  # it began or ended, or an alarm did
    heard = Signal()  # new readings
    polled = Signal()
    failed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.watch: Watch | None = None  # kept after it ends, with its alarms
        self.readings: deque[Reading] = deque(maxlen=_KEPT_READINGS)
        self.trace: Trace | None = None
        # As they stood at the last poll, so that every part of the tab tells of the same ones.
        self.alarms: list[Alarm] = []
        self._raised: list[Alarm] = []  # by the end of the watch's last step
        self.running, self.fault = False, ""
        self._fresh: deque[Reading] = deque(maxlen=_KEPT_READINGS)
        self._stopping, self._thread = threading.Event(), threading.Thread()
        self._known: object = None
        self._timer = QTimer(self, interval=round(1000 * _POLL_SECONDS))
        self._timer.timeout.connect(self._poll)

    @property
    def unacknowledged(self) -> list[Alarm]:
        return [alarm for alarm in self.alarms if not alarm.acknowledged]

    def forget(self) -> None:
        """What the last watch showed. Its log stays."""
        self.watch, self.trace, self.fault = None, None, ""
        self.alarms, self._raised = [], []
        self.readings.clear()
        self.changed.emit()

    def start(self, model: Model, rule: AlarmRule, open_feed: Callable[[Model], Feed]) -> None:
        log = own_folder("monitor logs") / f"{time.strftime('%Y-%m-%d %H.%M.%S')}.csv"
        self.running = True
        self.forget()
        self._stopping.clear()
        job = (model, rule, open_feed, log)
        self._thread = threading.Thread(target=self._run, args=job, name="monitor", daemon=True)
        self._thread.start()
        self._timer.start()
        self.changed.emit()
        self.heard.emit()

    def stop(self) -> None:
        self._stopping.set()

    def shut_down(self) -> None:
        self._timer.stop()
        self.stop()
        if self._thread.is_alive():
            self._thread.join(10)

    def _run(
        self, model: Model, rule: AlarmRule, open_feed: Callable[[Model], Feed], log: Path
    ) -> None:
        try:
            with closing(open_feed(model)) as feed:
                log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.watch = Watch(model, feed, rule, Log(log))
                with closing(self.watch):
                    self._follow(self.watch)
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                logging.exception("Unexpected failure")
            self.fault = explain(error)

    def _follow(self, watch: Watch) -> None:
        traced = 0.0
        while not (watch.feed.finished or self._stopping.is_set()):
            self._fresh.extend(replace(each, cells=_answer(each)) for each in watch.step())
            self._raised = watch.alarms.raised
            if time.monotonic() - traced > _POLL_SECONDS or watch.feed.finished:
                self.trace, traced = watch.feed.trace(), time.monotonic()

    def _poll(self) -> None:
        self.running = self._thread.is_alive()
        self.alarms = self._raised
        if self._fresh:
            self.readings.extend(self._fresh.popleft() for _ in range(len(self._fresh)))
            self.heard.emit()
        latest = [(alarm.number, alarm.peak, alarm.ended) for alarm in self.alarms[-50:]]
        if (known := (self.watch, self.running, latest)) != self._known:
            self._known = known
            self.changed.emit()
        self.polled.emit()
        if not self.running:
            self._timer.stop()
            if self.fault:
                self.failed.emit()


def _answer(reading: Reading) -> dict[str, object]:
    return {"prediction": reading.cells.get("prediction")}
