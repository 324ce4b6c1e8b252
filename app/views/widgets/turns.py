"""Drawing must happen on the window's thread, so long jobs of it are done a piece at a time."""

import time
from collections.abc import Callable, Generator

from PySide6.QtCore import QObject, QTimer

_REST_MILLISECONDS, _LONGEST_REST = 8, 0.04


class Turn(QTimer):
    """Work that waits for a turn of the event loop to itself, and for a rest after long work."""

    _rested_at = 0.0

    def __init__(self, owner: QObject, work: Callable[[], object]) -> None:
        super().__init__(owner, singleShot=True)
        self._work = work
        self.timeout.connect(self._take)

    def ask(self) -> None:
        """Asking again before the turn has come does the work only once."""
        if not self.isActive():
            self.start(1)

    def _take(self) -> None:
        if (began := time.monotonic()) < Turn._rested_at:
            self.start(_REST_MILLISECONDS)
            return
        self._work()
        if (now := time.monotonic()) - began > _REST_MILLISECONDS / 1000:
            # What was drawn has yet to be painted, which takes about as long again.
            Turn._rested_at = now + min(now - began, _LONGEST_REST)


def awaits_turn(owner: QObject) -> bool:
    """Whether anything within `owner` has yet to be shown."""
    return any(turn.isActive() for turn in owner.findChildren(Turn))


def in_turns[Result](
    owner: QObject, pieces: Generator[None, None, Result], on_done: Callable[[Result], object]
) -> None:
    """One piece to a turn of the event loop."""
    try:
        next(pieces)
    except StopIteration as end:
        on_done(end.value)
    else:
        QTimer.singleShot(5, owner, lambda: in_turns(owner, pieces, on_done))


def at_once[Result](pieces: Generator[None, None, Result]) -> Result:
    while True:
        try:
            next(pieces)
        except StopIteration as end:
            result: Result = end.value
            return result
