"""One model watching one source."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..model.model import Model
from ..model.prediction import Prediction
from ..reporting.prediction_tables import prediction_columns, rows_of
from ..utils.arrays import Array
from .alarms import Alarm, Alarms, Moment, Outcome, Vote
from .feed import Batch, Feed, Trouble
from .log import Log
from .rule import AlarmRule

_FLAT = "The signal is flat. Check that the sensors are connected."


@dataclass(frozen=True)
class Reading:
    """One window's answer, or why there is none."""

    time: Moment
    problem: str = ""
    risk: float | None = None
    counted: float | None = None  # the median of the latest risks, which the alarm goes by
    alarm: bool = False
    site: str = ""
    cells: dict[str, Any] = field(default_factory=dict)  # as a prediction's row has them
    sought: str = ""  # what the risk is of, whatever the rule has since become

    @property
    def facts(self) -> dict[str, Any]:
        known = {"time": self.time, "sample": None, "prediction": None} | self.cells
        return known | {"problem": self.problem or None, "risk": self.risk, "alarm": self.alarm}


class Watch:
    """`step` is for one thread. Another may change the model and the rule, and answer alarms."""

    def __init__(self, model: Model, feed: Feed, rule: AlarmRule, log: Log | None = None) -> None:
        self.model, self.feed, self.rule, self.log = model, feed, rule, log
        self.alarms = Alarms()
        self.newest: Dataset | None = None  # the last window that was judged
        self._latest = Reading(0.0)
        self._windows, self._declined, self._cause = 0, 0, ""
        blank = np.zeros((1, model.time_points, len(model.variables)))
        # Loads the kernels now, so that the first window need not wait for them.
        model.problems(samples := Dataset(blank, model.variables, np.array([""])))
        if not model.forecasts_every_horizon:
            model.predict_all(samples)
        self._note("started", rule.words)

    @property
    def unjudged(self) -> str:
        """How many windows got no risk, and why the last of them did not."""
        words = f"{self._declined:,} of {self._windows:,} windows could not be judged."
        return f"{words} {self._cause}" * bool(self._declined)

    def use(self, rule: AlarmRule) -> None:
        self.rule = rule
        self._note("changed", rule.words)

    def step(self, patience: float = 0.1) -> list[Reading]:
        readings: list[Reading] = []
        for news in self.feed.read(patience):
            readings += self._judged(news) if isinstance(news, Batch) else self._troubled(news)
            self._latest = readings[-1] if readings else self._latest
        return readings

    def acknowledge(self, seen: list[Alarm]) -> None:
        for alarm in seen:
            alarm.acknowledged = True
            self._note("acknowledged", alarm=alarm)

    def decide(self, alarm: Alarm, outcome: Outcome) -> None:
        alarm.acknowledged, alarm.outcome = True, outcome
        self._note(outcome, alarm=alarm)

    def mark_taught(self, alarms: list[Alarm]) -> None:
        for alarm in alarms:
            alarm.taught = True
            self._note("taught", alarm=alarm)

    def close(self) -> None:
        """The feed is closed by whoever opened it."""
        self._note("stopped")

    def _troubled(self, trouble: Trouble) -> list[Reading]:
        """Each is told once."""
        if trouble.words == self._latest.problem:
            return []
        self.alarms.interrupt()
        time = self._latest.time if trouble.time is None else trouble.time
        self._write([[time, "", "problem", None, None, None, trouble.words]])
        return [Reading(time, trouble.words, alarm=bool(self.alarms.sounding))]

    def _judged(self, batch: Batch) -> list[Reading]:
        model, rule, samples = self.model, self.rule, batch.samples
        said, values = model.predict(samples), model.visible(samples).values
        said = said.declining(problems := _problems(model, batch, said))
        risks, labels = rule.risks(samples, said), _likeliest(said, rule)
        header, *rows = rows_of(prediction_columns(rule.applied_to(samples), said))
        sites = np.full(len(samples), "") if samples.groups is None else samples.groups
        readings, entries, before = [], [], len(self.alarms.raised)
        for row, (time, site) in enumerate(zip(_moments(batch.times), sites.tolist(), strict=True)):
            cells = dict(zip(map(str, header), rows[row], strict=True))
            alarm = self.alarms.sounding.get(site)
            self.alarms.aim(site, time, rule)
            problem, high = str(problems[row]), site in self.alarms.sounding
            reading = Reading(time, problem, None, None, high, site, cells, rule.title)
            if np.isfinite(risk := float(risks[row])):
                vote = Vote(time, risk, labels[row], values[row])
                counted, high = self.alarms.hear(site, vote, rule, row < batch.past)
                reading = replace(reading, risk=risk, counted=counted, alarm=high)
            readings.append(reading)
            entries += _entries(reading, alarm, self.alarms.sounding.get(site))
        self._write(entries, lasting=len(self.alarms.raised) != before)
        self._windows += len(problems)
        for problem in filter(None, problems.tolist()):
            self._declined, self._cause = self._declined + 1, problem
        self.newest = None if problems[-1] else samples[np.array([-1])]
        return readings

    def _note(self, event: str, words: str = "", alarm: Alarm | None = None) -> None:
        time, site = (alarm.raised, alarm.site) if alarm else (None, "")
        self._write([[time, site, event, alarm and alarm.number, None, None, words]], lasting=True)

    def _write(self, rows: list[list[object]], lasting: bool = False) -> None:
        if self.log is not None:
            self.log.write(rows, lasting)


def _problems(model: Model, batch: Batch, said: Prediction) -> Array:
    problems = np.where(batch.problems != "", batch.problems, np.asarray(said.problems))
    if model.familiarity is not None:
        return problems
    # A model from version 0.1 declines nothing by itself.
    moving = np.nan_to_num(np.diff(batch.samples.values, axis=1)).any(axis=(1, 2))
    return np.where(moving, problems, _FLAT)


def _likeliest(said: Prediction, rule: AlarmRule) -> list[str]:
    if not rule.classes:
        return [""] * len(said.outputs)
    sought = np.nan_to_num(said.outputs[:, [said.classes.index(name) for name in rule.classes]])
    return [rule.classes[place] for place in sought.argmax(axis=1)]


def _moments(times: Array) -> list[Moment]:
    return list(
        (np.datetime_as_string(times, "auto") if times.dtype.kind == "M" else times).tolist()
    )


def _entries(reading: Reading, before: Alarm | None, after: Alarm | None) -> list[list[object]]:
    events = [("problem" if reading.problem else "risk", after)]
    if before is not after:
        events += [each for each in (("alarm ended", before), ("alarm", after)) if each[1]]
    risk = None if reading.risk is None else round(reading.risk, 6)
    said = [reading.cells["prediction"], risk, reading.problem]
    return [[reading.time, reading.site, name, one and one.number, *said] for name, one in events]
