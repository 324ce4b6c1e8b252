"""What a monitor is given by any kind of source."""

from dataclasses import dataclass
from typing import Protocol

from ..data.dataset import Dataset
from ..utils.arrays import Array

TRACE_CHANNELS, TRACE_SECONDS = 8, 10


@dataclass(frozen=True)
class Batch:
    """Windows that have just become whole, in their order."""

    samples: Dataset
    times: Array  # of the last value that each depends on: seconds, steps or dates
    problems: Array  # why each must not be judged; empty text if it may
    past: int = 0  # how many of the first were over before the watch began


@dataclass(frozen=True)
class Trouble:
    """Why there are no windows now."""

    words: str
    time: float | None = None  # in seconds, if the windows' times are


@dataclass(frozen=True)
class Trace:
    """The newest values of the first few variables."""

    names: tuple[str, ...]
    times: Array  # before now
    values: Array  # variables x time
    unit: str
    site: str = ""


News = Batch | Trouble


class Feed(Protocol):
    finished: bool

    @property
    def remark(self) -> str:
        """What the user should know of the cleaning, if anything."""

    def read(self, patience: float) -> list[News]:
        """Waits no longer than `patience` seconds for data."""

    def trace(self) -> Trace | None: ...

    def close(self) -> None: ...
