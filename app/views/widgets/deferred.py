"""Works out what a widget shows on a worker, and only once the widget can be seen."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from .worker import Job, Worker


class Deferred(QObject):
    """Of requests that pile up, only the newest is kept. The one under way still finishes,
    so a stream of them, as from a slider, keeps the picture moving."""

    def __init__(
        self, widget: QWidget, deliver: Callable[[Any], object], show_error: Callable[[str], object]
    ) -> None:
        super().__init__(widget)
        self._widget, self._deliver = widget, deliver
        self._waiting: Job | None = None
        self._worker = Worker(self)
        self._worker.failed.connect(lambda text: self._waiting or show_error(text))
        self._worker.settled.connect(self._start)
        widget.installEventFilter(self)

    def request(self, job: Job) -> None:
        self._waiting = job
        self._start()

    def cancel(self) -> None:
        self._waiting = None
        self._worker.cancel()

    def _start(self) -> None:
        if self._waiting is not None and self._widget.isVisible() and not self._worker.busy:
            job, self._waiting = self._waiting, None
            self._worker.start(job, self._deliver)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == _SHOW:
            self._start()
        return False


_SHOW = QEvent.Type.Show
