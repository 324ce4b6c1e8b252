"""Sets the events that were found against those that were marked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array
from ..utils.stored import stored
from .course import UNJUDGED, Course, FoundEvent

_LEAST_MARKED = 0.25  # of a found event's time, beyond what would be marked by luck


@stored("event_score")
@dataclass(frozen=True)
class EventScore:
    events: int
    caught: int  # those that a found event overlaps, unless that is a false alarm
    false_alarms: int  # found events that lie mostly outside the marked ones
    hours: float  # that were judged
    delay: float | None  # the median, in seconds, from an event's onset to the found one's
    flagged: float  # the share of the time between events that was taken for one

    @classmethod
    def of(cls, courses: Sequence[Course]) -> "EventScore | None":
        """None for stages, and where the truth is not known."""
        if not courses or courses[0].quiet is None or courses[0].truth is None:
            return None
        events = false_alarms = 0
        delays: list[float] = []
        by_luck = np.concatenate([np.asarray(c.truth) != c.quiet for c in courses]).mean()
        least = by_luck + _LEAST_MARKED * (1 - by_luck)
        for course in courses:
            marked, found = _spans(course.true_events), _spans(course.events)
            # Otherwise an alarm that never stops would catch every event and never be false.
            true = _shared(found, marked) >= least * np.ptp(found, axis=1) - 1e-6
            false_alarms, found = false_alarms + int((~true).sum()), found[true]
            first = _first_overlapping(marked, found)
            delays += np.maximum(0, found[first[first >= 0], 0] - marked[first >= 0, 0]).tolist()
            events += len(marked)
        hours = sum(int((~course.said.declined).sum()) * course.length for course in courses) / 3600
        delay = float(np.median(delays)) if delays else None
        between = np.concatenate([each.answers[each.truth == each.quiet] for each in courses])
        flagged = float(np.isin(between, (courses[0].quiet, UNJUDGED), invert=True).sum())
        return cls(events, len(delays), false_alarms, hours, delay, flagged / max(1, len(between)))

    @property
    def false_alarms_per_hour(self) -> float:
        return self.false_alarms / (self.hours or 1)

    @property
    def words(self) -> str:
        late = "" if self.delay is None else f", with a median delay of {self.delay:.3g} s"
        return (
            f"Events caught: {self.caught:,} of {self.events:,}{late}. False alarms: "
            f"{self.false_alarms:,} in {self.hours:.2f} h, "
            f"or {self.false_alarms_per_hour:.1f} an hour. "
            f"Of the time between events, {self.flagged:.0%} was taken for one."
        )


def describe_agreement(courses: Sequence[Course]) -> str:
    """Of stages with those that were marked; empty text for events, or without marks."""
    known = [each for each in courses if each.quiet is None and each.truth is not None]
    if not known:
        return ""
    truth = np.concatenate([np.asarray(each.truth) for each in known])
    said = np.concatenate([each.answers for each in known])[truth != UNJUDGED]
    if not len(truth := truth[truth != UNJUDGED]):
        return ""
    agreeing = float((truth == said).mean())
    by_luck = sum(float((truth == n).mean() * (said == n).mean()) for n in np.unique(truth))
    kappa = f" (Cohen's kappa {(agreeing - by_luck) / (1 - by_luck):.2f})" if by_luck < 1 else ""
    return f"{agreeing:.0%} of {len(truth):,} epochs agree with the marked stages{kappa}."


def _spans(events: Sequence[FoundEvent]) -> Array:
    return np.array([(each.onset, each.onset + each.duration) for each in events]).reshape(-1, 2)


def _shared(spans: Array, others: Array) -> Array:
    """The seconds of each span that lie within any of the others, which are in order."""
    if not len(others):
        return np.zeros(len(spans))
    ends = np.ptp(others, axis=1).cumsum()
    so_far = np.column_stack([ends - np.ptp(others, axis=1), ends])
    return np.asarray(np.ptp(np.interp(spans, others.ravel(), so_far.ravel()), axis=1))


def _first_overlapping(spans: Array, others: Array) -> Array:
    """For each span, the place of the first other that overlaps it, or -1. Both are in order."""
    first = np.searchsorted(others[:, 1], spans[:, 0], "right")
    return np.where(np.append(others[:, 0], np.inf)[first] < spans[:, 1], first, -1)
