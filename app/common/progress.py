"""How long work reports its progress and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Lock


class Cancelled(Exception):
    """Raised by a progress listener to abandon the work."""


@dataclass(frozen=True)
class Progress:
    """A share of a job. The listener hears each gain (the job totals 1) and may raise Cancelled.

    Gains add up in any order, so parts can run on several threads.
    """

    listener: Callable[[float, str], None] | None = None
    share: float = 1.0
    label: str = ""

    def part(self, share: float, label: str = "") -> "Progress":
        """A share of this share. The outermost label is the one that the user sees."""
        return replace(self, share=self.share * share, label=self.label or label)

    def advance(self, gain: float = 1.0) -> None:
        if self.listener is not None:
            self.listener(gain * self.share, self.label)


class Total:
    """Sums the gains of a job."""

    def __init__(self) -> None:
        self._done = 0.0
        self._lock = Lock()

    def add(self, gain: float) -> float:
        with self._lock:
            self._done = min(1.0, self._done + gain)
            return self._done


SILENT = Progress()
