"""Shows what a worker is doing, how long it has left, and a Cancel button."""

import time

from PySide6.QtWidgets import QProgressBar, QWidget

from .basic import STRETCH, button, label, row
from .worker import Worker

_STEPS = 1000


class ProgressBar(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._began = worker, 0.0
        self.text = label()
        self.text.setWordWrap(False)
        self._bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self._bar.setFixedSize(200, 12)
        self.cancel_button = button("Cancel", self.cancel, "Stop, and keep earlier results (Esc).")
        self.setLayout(row(STRETCH, self.text, self._bar, self.cancel_button))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.hide()
        worker.started.connect(self._begin)
        worker.progressed.connect(self._advance)
        worker.stopped.connect(self.hide)

    def cancel(self) -> None:
        if not self._worker.busy:
            return
        self._worker.cancel()
        self.cancel_button.setEnabled(False)
        self.text.setText("Stopping…")

    def _begin(self) -> None:
        self._began = time.monotonic()
        self._bar.setValue(0)
        self.text.setText("Starting…")
        self.cancel_button.setEnabled(True)
        self.show()

    def _advance(self, done: float, task: str) -> None:
        if not self.cancel_button.isEnabled():
            return
        self._bar.setValue(round(done * _STEPS))
        elapsed = time.monotonic() - self._began
        left = "…"
        if elapsed > 1 and done:
            left = f", about {duration(elapsed * (1 - done) / done)} left"
        self.text.setText(f"{task or 'Working'}{left}")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
