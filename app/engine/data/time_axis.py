"""Time in the data's own unit."""

from dataclasses import dataclass

import numpy as np

from ..utils.stored import stored
from .dataset import Dataset

_UNITS = (("weeks", 604_800), ("days", 86_400), ("hours", 3600), ("minutes", 60))


@stored("time_axis")
@dataclass(frozen=True)
class TimeAxis:
    step: float  # the length of one time point
    unit: str

    def title(self, what: str = "Time") -> str:
        return f"{what} ({self.unit})"

    def span(self, start: float, stop: float, target: float | None = None) -> str:
        """Time points from `start` up to `stop`; counted back from a target's time, if known."""
        if target is None:
            return f"{start * self.step:.3g}–{stop * self.step:.3g} {self.unit}"
        nearest, furthest = (target - stop + 1) * self.step, (target - start) * self.step
        reach = f"{nearest:.3g}" if nearest == furthest else f"{nearest:.3g}–{furthest:.3g}"
        return f"{reach} {self.unit} before"


def time_axis(dataset: Dataset) -> TimeAxis:
    timeline = dataset.timeline
    if dataset.sampling_rate:
        seconds = 1 / dataset.sampling_rate
    elif timeline is not None and timeline.dates is not None and np.ptp(timeline.end):
        seconds = np.ptp(timeline.dates) / np.timedelta64(1, "s") / np.ptp(timeline.end)
    else:
        return TimeAxis(1, "points")
    unit, length = next((pair for pair in _UNITS if seconds >= 0.99 * pair[1]), ("s", 1))
    return TimeAxis(
        float(f"{seconds / length:.6g}" if unit == "s" else f"{seconds / length:.2g}"), unit
    )


def horizon_of(dataset: Dataset) -> float | None:
    """Time points from a sample's last to its target, if the target comes at a known time."""
    timeline = dataset.timeline
    if timeline is None or timeline.kind == "recording":
        return None
    return float(np.median(timeline.target_time - timeline.end))
