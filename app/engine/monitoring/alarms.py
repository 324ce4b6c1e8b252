"""Alarms, from the risks of successive windows, and the cases that they leave to learn from."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from statistics import median
from typing import Literal

import numpy as np

from ..data.dataset import Dataset
from ..data.make_dataset import make_dataset
from ..model.model import Model
from ..utils.arrays import Array
from .rule import AlarmRule

Outcome = Literal["confirmed", "rejected"]
Moment = float | str  # seconds or steps, or a date

_MOST_ALARMS, _MOST_WINDOWS, _MOST_BYTES = 1000, 60, 100_000_000


@dataclass(eq=False)
class Alarm:
    number: int
    site: str
    raised: Moment
    label: str  # the likeliest class among those sought; empty for a value
    rule: AlarmRule  # that it was raised under, whatever the rule has since become
    peak: float = 0
    ended: Moment | None = None
    acknowledged: bool = False
    outcome: Outcome | None = None
    taught: bool = False
    windows: list[Array] = field(default_factory=list)  # those that raised it and kept it up

    @property
    def title(self) -> str:
        return self.label or self.rule.title


@dataclass(frozen=True)
class Vote:
    time: Moment
    risk: float
    label: str
    values: Array


class Alarms:
    """Each site has its own."""

    def __init__(self) -> None:
        self.raised: list[Alarm] = []
        self.sounding: dict[str, Alarm] = {}
        self._votes: dict[str, deque[Vote]] = defaultdict(deque)
        self._sought: dict[str, str] = {}
        self._count = 0

    def aim(self, site: str, time: Moment, rule: AlarmRule) -> None:
        """Risks of one thing neither raise an alarm for another, nor keep one up."""
        if self._sought.setdefault(site, rule.title) != rule.title:
            self._sought[site] = rule.title
            self._votes[site].clear()
            if site in self.sounding:
                self.sounding.pop(site).ended = time

    def hear(self, site: str, vote: Vote, rule: AlarmRule, past: bool) -> tuple[float, bool]:
        """The risk that counts, and whether it is high. What is `past` calls no one."""
        votes = self._votes[site]
        votes.append(vote)
        while len(votes) > rule.votes:
            votes.popleft()
        alarm, low = self.sounding.get(site), rule.held * rule.threshold
        # Windows that are missing, as after a gap, neither raise an alarm nor end one.
        missing = [low if alarm else 0.0] * (rule.votes - len(votes))
        risk = median([each.risk for each in votes] + missing)
        high = risk >= (rule.threshold if alarm is None else low)
        if alarm is not None and not high:
            self.sounding.pop(site).ended = vote.time
        elif high and not past:
            kept = [each for each in ([vote] if alarm else votes) if each.risk >= low]
            if alarm is None:
                label = max(kept, key=lambda each: each.risk).label
                alarm = self._raise(site, vote.time, label, rule)
            alarm.peak = max([alarm.peak, *(each.risk for each in kept)])
            room = (_MOST_WINDOWS - len(alarm.windows)) * bool(alarm.label)
            alarm.windows += [each.values.astype(np.float32) for each in kept[:room]]
        return risk, high

    def interrupt(self) -> None:
        """Windows from before a gap have no say after it. An alarm stays on: all is not well."""
        self._votes.clear()

    def untaught(self) -> list[tuple[Alarm, str]]:
        """Those with an outcome that the model could learn, each with its true class."""
        labels = (
            (alarm, alarm.label if alarm.outcome == "confirmed" else alarm.rule.otherwise)
            for alarm in self.raised
            if alarm.outcome and alarm.windows and not alarm.taught
        )
        return [(alarm, label) for alarm, label in labels if label]

    def _raise(self, site: str, time: Moment, label: str, rule: AlarmRule) -> Alarm:
        self._count += 1
        self.sounding[site] = alarm = Alarm(self._count, site, time, label, rule)
        self.raised = [*self.raised[1 - _MOST_ALARMS :], alarm]
        held = 0
        for each in reversed(self.raised):
            held += sum(window.nbytes for window in each.windows)
            if each.taught or (held > _MOST_BYTES and not each.outcome):
                each.windows = []
        return alarm


def cases_of(model: Model, judged: list[tuple[Alarm, str]]) -> Dataset:
    windows = [(a.number, label, values) for a, label in judged for values in list(a.windows)]
    numbers, labels, values = zip(*windows, strict=True)
    longest = max(map(len, values))
    return make_dataset(
        [np.pad(v, ((0, longest - len(v)), (0, 0)), constant_values=np.nan) for v in values],
        labels,
        task="classification",
        variables=model.variables,
        groups=numbers,
        sampling_rate=model.sampling_rate,
    )
