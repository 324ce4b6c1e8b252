"""Drawing must happen on the window's thread, so long jobs of it are done a piece at a time."""

from collections.abc import Callable, Generator
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer

Result = TypeVar("Result")


def in_turns(
    owner: QObject, pieces: Generator[None, None, Result], on_done: Callable[[Result], object]
) -> None:
    """One piece to a turn of the event loop."""
    try:
        next(pieces)
    except StopIteration as end:
        on_done(end.value)
    else:
        QTimer.singleShot(5, owner, lambda: in_turns(owner, pieces, on_done))


def at_once(pieces: Generator[None, None, Result]) -> Result:
    while True:
        try:
            next(pieces)
        except StopIteration as end:
            result: Result = end.value
            return result
