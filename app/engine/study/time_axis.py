"""Time in the data's own unit."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import Dataset

_UNITS = (("weeks", 604_800), ("days", 86_400), ("hours", 3600), ("minutes", 60))


@dataclass(frozen=True)
class TimeAxis:
    step: float  # the length of one time point
    unit: str

    def title(self, what: str = "Time") -> str:
        return f"{what} ({self.unit})"

    def span(self, start: float, stop: float) -> str:
        return f"{start * self.step:.3g}–{stop * self.step:.3g} {self.unit}"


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
