"""Runs work off the window's thread."""

import logging
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, QThread, Signal

from ...common.errors import InputError, explain
from ...common.progress import Cancelled, Progress, Total
from .turns import Turn

Job = Callable[[Progress], Any]

_REPORT_SECONDS = 0.05


class _Run(QThread):
    progressed = Signal(float, str)

    def __init__(self, job: Job, on_done: Callable[[Any], object]) -> None:
        super().__init__()
        self.job, self.on_done = job, on_done
        self.result: Any = None
        self.error_message = ""
        self.cancelled = False
        self._total, self._reported, self._label = Total(), 0.0, ""

    def run(self) -> None:
        try:
            # SciPy's parts can deadlock when two threads first load them from different ends.
            import_module("scipy.special")
            self.result = self.job(Progress(self._hear))
        except Cancelled:
            self.cancelled = True
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                logging.exception("Unexpected failure")
            self.error_message = explain(error)

    def abandon(self) -> None:
        self.cancelled = True

    def _hear(self, gain: float, label: str) -> None:
        if self.cancelled:
            raise Cancelled
        done, now = self._total.add(gain), time.monotonic()
        if label != self._label or now - self._reported > _REPORT_SECONDS:
            self._reported, self._label = now, label
            self.progressed.emit(done, label)


class Worker(QObject):
    """One job at a time. A new job cancels the one before, whose result is never delivered."""

    started = Signal()
    progressed = Signal(float, str)
    failed = Signal(str)
    cancelling = Signal()
    cancelled = Signal()
    stopped = Signal()  # on success, failure or cancelling, before the outcome is told
    settled = Signal()  # after it

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: _Run | None = None
        self._next: _Run | None = None
        self._running = False
        self._finishing = Turn(self, self._finish)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start(self, job: Job, on_done: Callable[[Any], object] = lambda _: None) -> None:
        self.cancel()
        self._next = _Run(job, on_done)
        if self._current is None:
            self._start_next()

    def cancel(self) -> None:
        self._next = None
        if self._current is not None:
            self._current.cancelled = True
            self.cancelling.emit()

    def shut_down(self) -> None:
        self.cancel()
        if self._current is not None and self._running:
            self._current.wait()

    def _start_next(self) -> None:
        self._current, self._next = self._next, None
        if self._current is not None:
            self._current.progressed.connect(self.progressed)
            self._current.finished.connect(self._await_turn)
            # Qt aborts if a running thread is destroyed, so it must outlive a closed dialog.
            self._current.setParent(QCoreApplication.instance())
            self._current.finished.connect(self._current.deleteLater)
            self.destroyed.connect(self._current.abandon)
            self._running = True
            self._current.start()
            self.started.emit()

    def _await_turn(self) -> None:
        if self._current is not None:
            self._current.wait()
        self._running = False
        self._finishing.ask()

    def _finish(self) -> None:
        run, self._current = self._current, None
        if run is None:
            return
        if self._next is not None:
            self._start_next()
            return
        self.stopped.emit()
        if run.cancelled:
            self.cancelled.emit()
        elif run.error_message:
            self.failed.emit(run.error_message)
        else:
            run.on_done(run.result)
        self.settled.emit()


def stop_all_work() -> None:
    """Qt aborts the process if it ends while a thread still runs."""
    application = QCoreApplication.instance()
    for run in application.findChildren(_Run) if application else ():
        run.abandon()
        run.wait()
