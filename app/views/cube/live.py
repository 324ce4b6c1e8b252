"""Paces learning for a viewer, and hands the window the newest frame."""

import time
from collections.abc import Callable
from enum import Enum
from threading import Event

from PySide6.QtCore import QObject, Signal

from ...engine.snn.simulator.observer import Frame

_FRAME_SECONDS = 1 / 25
# Small cubes learn in a hundredth of a second, so the first steps are shown one by one.
_LEAD_IN_SECONDS = 1.0


class Pace(Enum):
    CONTINUOUS = "Continuous"
    SLOW = "Slow motion"
    STEPWISE = "Step by step"
    OFF = "Off"


class LiveFeed(QObject):
    """`watching` and `show` are called on the worker's thread; the rest on the window's."""

    arrived = Signal(object)  # what `dress` made of a frame

    def __init__(self, parent: QObject, dress: Callable[[Frame], object]) -> None:
        super().__init__(parent)
        self.dress = dress
        self.frame: Frame | None = None
        self.delay = 0.12  # seconds after each step in slow motion
        self._pace = Pace.CONTINUOUS
        self._released = False
        self._began: float | None = None
        self._next_at = 0.0
        self._go, self._taken = Event(), Event()

    def reset(self) -> None:
        self.frame, self._began, self._released = None, None, False
        self._go.clear()
        self._taken.set()

    def set_pace(self, pace: Pace) -> None:
        self._pace = pace
        if self.frame is not None:
            self._go.set()

    def next_step(self) -> None:
        self._go.set()

    def release(self) -> None:
        """Lets learning run on unwatched, as it must to notice that it was cancelled."""
        self._released = True
        self._go.set()

    def mark_taken(self) -> None:
        self._taken.set()

    def watching(self) -> bool:
        if self._released or self._pace == Pace.OFF:
            return False
        due = self._taken.is_set() and time.monotonic() >= self._next_at
        return self._pace != Pace.CONTINUOUS or self._leading_in() or due

    def show(self, frame: Callable[[], Frame]) -> None:
        start = time.monotonic()
        self._began = self._began or start
        if self._taken.is_set() or self._pace == Pace.STEPWISE:
            self._taken.clear()
            self.frame = frame()
            self.arrived.emit(self.dress(self.frame))
        # A large cube's frames take long to make, and must not crowd out the learning.
        now = time.monotonic()
        self._next_at = now + max(_FRAME_SECONDS, 4 * (now - start))
        if self._released:
            return
        if self._pace == Pace.STEPWISE:
            self._go.wait()
        elif self._pace == Pace.SLOW or self._leading_in():
            self._go.wait(self.delay if self._pace == Pace.SLOW else _FRAME_SECONDS)
        self._go.clear()

    def _leading_in(self) -> bool:
        return self._began is None or time.monotonic() - self._began < _LEAD_IN_SECONDS
