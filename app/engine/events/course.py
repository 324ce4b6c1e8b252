"""The answers for one recording's epochs in their order, and the events that they amount to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from ..data.dataset import Dataset
from ..data.recipe import BACKGROUND, Signals
from ..data.targets import class_numbers, is_no_event
from ..model.model import Model
from ..model.prediction import Prediction
from ..utils.arrays import Array

_SMOOTHED_SHARE, _MOST_SMOOTHED = 0.5, 30  # of an event's usual length, and in seconds
_REACHED = 0.75  # of the risk that the events in training usually got
_LEAST_ODDS = 3  # times those at which the model is undecided, where noise keeps the risk
_LEAST_EPOCHS = 2
UNJUDGED = -1
HELD = 2 / 3  # of the threshold: an event that has reached it lasts while the risk is above this


class FoundEvent(NamedTuple):
    onset: float  # in seconds from its recording's start
    duration: float
    label: str
    probability: float  # the mean over its epochs


@dataclass(frozen=True)
class Course:
    name: str
    rows: Array  # its epochs' places in the data set
    onsets: Array
    length: float  # of an epoch, in seconds
    said: Prediction
    truth: Array | None  # each epoch's class number, or UNJUDGED; None if none is known
    quiet: int | None  # the class that is no event. Stages have none
    width: int  # how many neighbouring epochs vote on each; odd
    moved_threshold: float | None  # the user's

    @cached_property
    def thresholds(self) -> Array:
        """The risk that an event must reach. In validation, each fold has its own."""
        if self.moved_threshold:
            return np.full(len(self.rows), self.moved_threshold)
        return event_thresholds(self.said, self.quiet or 0)

    @property
    def threshold(self) -> float:
        return float(np.median(self.thresholds))

    @cached_property
    def _stretches(self) -> list[Array]:
        """Nothing spans a gap. For an event, one missing epoch, as at a label's edge, is none."""
        longest = 1.5 if self.quiet is None else 2.5
        gaps = np.flatnonzero(np.diff(self.onsets) > longest * self.length)
        return np.split(np.arange(len(self.onsets)), gaps + 1)

    @property
    def gaps(self) -> Array:
        """The start and end of each stretch that no epoch covers, between those that some do."""
        after = np.array([own[0] for own in self._stretches[1:]], int)
        return np.column_stack([self.onsets[after - 1] + self.length, self.onsets[after]])

    def broken_at_gaps(self, times: Array, values: Array) -> tuple[Array, Array]:
        """For a line that must not pass for a measurement where there is none."""
        places = np.searchsorted(times, middles := self.gaps.mean(axis=1))
        return np.insert(times, places, middles), np.insert(1.0 * values, places, np.nan, axis=0)

    @property
    def risks(self) -> Array:
        """Of any event, or for stages that of the one chosen."""
        outputs = self.said.outputs
        return outputs.max(axis=1) if self.quiet is None else 1 - outputs[:, self.quiet]

    @cached_property
    def smoothed_risks(self) -> Array:
        """A running median: it passes a threshold where most of the neighbouring epochs do."""
        risks = np.nan_to_num(self.risks)
        parts = (risks[own] for own in self._stretches)
        return np.concatenate(
            [scipy.ndimage.median_filter(part, self.width, mode="constant") for part in parts]
        )

    @cached_property
    def answers(self) -> Array:
        """Each epoch's class number, without brief flickers and brief lulls."""
        chosen, declined = self.said.chosen, self.said.declined
        if self.quiet is None:
            return np.where(declined, UNJUDGED, chosen)
        heights = self.smoothed_risks / self.thresholds
        active = heights >= HELD
        answers, runs = np.where(declined, UNJUDGED, self.quiet), self._runs(active)
        chances = np.nan_to_num(self.said.outputs)
        chances[:, self.quiet] = -1
        spans: list[list[int]] = []
        for run in (run for run in runs if active[run[0]]):
            lull = self.onsets[run[0]] - self.onsets[spans[-1][1] - 1] if spans else np.inf
            if lull <= (self.width // 2 + 1.5) * self.length:
                spans[-1][1] = run[-1] + 1
            else:
                spans.append([run[0], run[-1] + 1])
        for first, stop in spans:
            if heights[first:stop].max() >= 1 and stop - first > self.width // 2:
                answers[first:stop] = chances[first:stop].sum(axis=0).argmax()
        return answers

    @property
    def events(self) -> list[FoundEvent]:
        return self._events(self.answers)

    @property
    def true_events(self) -> list[FoundEvent]:
        return [] if self.truth is None else self._events(self.truth)

    def _runs(self, values: Array) -> list[Array]:
        cuts = (np.flatnonzero(values[own][1:] != values[own][:-1]) + 1 for own in self._stretches)
        return [r for own, at in zip(self._stretches, cuts, strict=True) for r in np.split(own, at)]

    def _events(self, answers: Array) -> list[FoundEvent]:
        outputs, onsets = np.nan_to_num(self.said.outputs), self.onsets
        return [
            FoundEvent(
                round(float(onsets[run[0]]), 6),
                round(float(onsets[run[-1]] - onsets[run[0]]) + self.length, 6),
                self.said.classes[number],
                round(float(outputs[run, number].mean()), 4),
            )
            for run in self._runs(answers)
            if (number := answers[run[0]]) not in (self.quiet, UNJUDGED)
        ]


def has_timeline(dataset: Dataset) -> bool:
    """Whether its samples cover recordings from end to end."""
    if dataset.recipe is None or dataset.timeline is None or dataset.timeline.onset is None:
        return False
    signals = dataset.recipe.signals
    return len(dataset) >= _LEAST_EPOCHS and (signals.epochs == "fixed" or signals.background)


def threshold_of(model: Model) -> float | None:
    """The user's, as the risk of an event."""
    moved = model.moved_threshold
    return 1 - moved if moved and is_no_event(model.positive_class or "") else moved


def quiet_class(classes: tuple[str, ...], signals: Signals) -> int | None:
    """The place of the class that is no event. Stages have none."""
    if BACKGROUND in classes:
        return classes.index(BACKGROUND)
    calm = [place for place, name in enumerate(classes) if is_no_event(name)]
    return calm[0] if len(calm) == 1 and signals.labels == "annotations" else None


def voting_epochs(signals: Signals, most_seconds: float = _MOST_SMOOTHED) -> int:
    seconds = min(most_seconds, _SMOOTHED_SHARE * signals.event_seconds)
    return int(seconds / signals.length) // 2 * 2 + 1


def event_thresholds(said: Prediction, quiet: int) -> Array:
    usual = np.delete(said.usual_risks, quiet, axis=1).min(axis=1)
    raised = _LEAST_ODDS * (1 - said.bars[:, quiet])
    return np.asarray(np.maximum(_REACHED * usual, raised / (raised + said.bars[:, quiet])))


def courses_of(
    dataset: Dataset, said: Prediction, threshold: float | None = None, rows: Array | None = None
) -> list[Course]:
    """One for each recording; none without a timeline. `rows` are those predicted, if not all."""
    recipe, timeline, classes = dataset.recipe, dataset.timeline, said.classes
    if recipe is None or timeline is None or not (has_timeline(dataset) and classes):
        return []
    rows = np.arange(len(dataset)) if rows is None else rows
    signals, truth = recipe.signals, None
    marked = timeline.marked if dataset.targets is None else dataset.targets
    if marked is not None and set(marked.tolist()) <= {"", *classes}:
        truth = class_numbers(marked[rows], ("", *classes)) + UNJUDGED
    quiet, width = quiet_class(classes, signals), voting_epochs(signals)
    recording, onsets = (np.asarray(each)[rows] for each in (timeline.recording, timeline.onset))
    order, courses = np.lexsort((onsets, recording)), []
    for own in np.split(order, np.flatnonzero(np.diff(recording[order])) + 1):
        name = str(dataset.sample_names[rows[own[0]]]).rpartition(" at ")[0]
        name = name if dataset.files is None else str(dataset.files[rows[own[0]]])
        known = None if truth is None else truth[own]
        epochs = (rows[own], onsets[own], signals.length, said[own], known)
        courses.append(Course(name, *epochs, quiet, width, threshold))
    return courses
