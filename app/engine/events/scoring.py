"""Sets the events that were found against those that were marked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array
from ..utils.stored import stored
from .course import Course, FoundEvent


@stored("event_score")
@dataclass(frozen=True)
class EventScore:
    events: int
    caught: int  # those that a found event overlaps
    false_alarms: int  # found events that overlap none
    hours: float  # that were tested
    delay: float | None  # the median, in seconds, from an event's onset to the found one's

    @classmethod
    def of(cls, courses: Sequence[Course]) -> "EventScore | None":
        """None for stages, and where the truth is not known."""
        if not courses or courses[0].quiet is None or courses[0].truth is None:
            return None
        events = false_alarms = 0
        delays: list[float] = []
        for course in courses:
            marked, found = _spans(course.true_events), _spans(course.events)
            first = _first_overlapping(marked, found)
            delays += np.maximum(0, found[first[first >= 0], 0] - marked[first >= 0, 0]).tolist()
            false_alarms += int((_first_overlapping(found, marked) < 0).sum())
            events += len(marked)
        hours = sum(len(course.rows) * course.length for course in courses) / 3600
        delay = float(np.median(delays)) if delays else None
        return cls(events, len(delays), false_alarms, hours, delay)

    @property
    def false_alarms_per_hour(self) -> float:
        return self.false_alarms / self.hours

    @property
    def words(self) -> str:
        late = "" if self.delay is None else f", with a median delay of {self.delay:.3g} s"
        return (
            f"Events caught: {self.caught:,} of {self.events:,}{late}. False alarms: "
            f"{self.false_alarms:,} in {self.hours:.2f} h, "
            f"or {self.false_alarms_per_hour:.1f} an hour."
        )


def _spans(events: Sequence[FoundEvent]) -> Array:
    return np.array([(each.onset, each.onset + each.duration) for each in events]).reshape(-1, 2)


def _first_overlapping(spans: Array, others: Array) -> Array:
    """For each span, the place of the first other that overlaps it, or -1. Both are in order."""
    first = np.searchsorted(others[:, 1], spans[:, 0], "right")
    return np.where(np.append(others[:, 0], np.inf)[first] < spans[:, 1], first, -1)
