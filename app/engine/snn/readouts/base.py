"""What every readout is given, and what it offers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, Literal, Protocol, Self

import numpy as np

from ....common.progress import SILENT, Progress
from ...data.dataset import Forecast, Timeline
from ...utils.arrays import Array
from ...utils.parallel import parallel_map
from ..registry import READOUTS
from ..settings import ReadoutSettings, Settings
from ..simulator.network import Cube
from ..simulator.run import batches_of, bin_ends, run_lengths, simulate
from ..spikes import Activity, Spikes, signed

Origin = Literal["trained cube", "untrained cube", "values"]

COURSE_BINS = 32

_INNER_FOLDS, _MOST_HELD_OUT = 3, 400


@dataclass(frozen=True)
class Bins:
    """How a readout wants spikes counted over time."""

    count: int = 1
    soft: bool = False  # overlapping triangles, in spikes per step of the whole sample


@dataclass(frozen=True)
class Features:
    """Samples as a readout gets them."""

    activity: Activity
    values: Array
    cube: Cube | None = None
    course: Array | None = None  # of the inputs' signed spikes: samples x COURSE_BINS x variables
    timeline: Timeline | None = None
    # If the cube has seen the labels: some of the samples, and their rates from before it did.
    pre_training_features: tuple[Array, Array] | None = None

    @property
    def families(self) -> Array | None:
        return None if self.cube is None else self.cube.families

    def __getitem__(self, samples: Array) -> "Features":
        whole = self.activity
        parts = (whole.counts[samples], whole.first_spikes[samples], whole.lengths[samples])
        activity = Activity(*parts, whole.raster[:0], whole.potentials[:0])
        course = None if self.course is None else self.course[samples]
        return Features(
            activity,
            self.values[samples],
            self.cube,
            course,
            self.timeline and self.timeline[samples],
        )


@dataclass(frozen=True)
class Targets:
    """The right answers for some samples."""

    y: Array  # a 1 under each sample's class, or one column of values
    classes: bool
    units: Array  # samples that are not independent share a number
    forecast: Forecast | None = None

    def __getitem__(self, samples: Array) -> "Targets":
        return replace(self, y=self.y[samples], units=self.units[samples])


class Readout(Protocol):
    bins: ClassVar[Bins] = Bins()
    reads: ClassVar[Origin] = "trained cube"
    classes_only: ClassVar[bool] = False
    keeps_length: ClassVar[bool] = False  # learns from the training length, whatever is tested

    @classmethod
    def fit(cls, features: Features, targets: Targets, settings: ReadoutSettings) -> Self: ...

    @classmethod
    def fit_each(
        cls,
        features: Features,
        many_targets: Iterable[Targets],
        settings: ReadoutSettings,
        progress: Progress = SILENT,
    ) -> Iterator[Self]:
        """For targets that differ only in `y`, where work can be shared between them."""
        return (cls.fit(features, targets, settings) for targets in many_targets)

    @classmethod
    def fit_and_hold_out(
        cls,
        features: Features,
        targets: Targets,
        settings: ReadoutSettings,
        progress: Progress = SILENT,
    ) -> tuple[Self, Array, Array]:
        """With some of the samples, and the outputs for them of readouts that never saw them."""
        rows = np.sort(np.random.default_rng(0).permutation(len(targets.y))[:_MOST_HELD_OUT])
        fold = np.unique(targets.units[rows], return_inverse=True)[1] % _INNER_FOLDS
        usual = 1 / targets.y.shape[1] if targets.classes else targets.y.mean()
        held_out = np.full(targets.y[rows].shape, usual)
        for number in np.unique(fold):
            progress.advance(0)
            if len(rest := rows[fold != number]) > 1:
                readout = cls.fit(features[rest], targets[rest], settings)
                held_out[fold == number] = readout.predict(features[rows[fold == number]])
        return cls.fit(features, targets, settings), rows, held_out

    @classmethod
    def bytes_per_neuron(cls, samples: int) -> int:
        """At the peak of fitting."""
        return samples * max(32, 16 * cls.bins.count)

    def choices(self, variables: tuple[str, ...]) -> tuple[str, ...]:
        """What was decided from the data."""
        return ()

    def describe(self) -> str:
        """Ends the sentence "The targets were learned by ..."."""

    def predict(self, features: Features) -> Array:
        """Votes for the classes that sum to 1, or one column of values."""

    def influence(self, features: Features) -> Array:
        """Samples x neurons: how much each neuron counts toward each sample's answer."""

    def partial_fit(self, features: Features, targets: Targets) -> Self:
        """With more samples learned. New classes have the last columns of `y`."""


def readout_of(settings: Settings) -> type[Readout]:
    return READOUTS.kind(settings.readout.method)


def transform(
    cube: Cube, spikes: Spikes, values: Array, bins: Bins, progress: Progress = SILENT
) -> Features:
    if not bins.soft:
        return Features(simulate(cube, spikes, bins.count, progress=progress), values, cube)
    rates = np.empty((len(spikes), bins.count, cube.size), np.float32)
    course = np.empty((len(spikes), COURSE_BINS, spikes.counts.shape[3]), np.float32)

    def soften(samples: list[int]) -> None:
        share = progress.part(len(samples) / len(spikes))
        some = spikes[np.array(samples)]
        fine = simulate(cube, some, 2 * bins.count, first_spikes=False, progress=share)
        for sample, train, steps in zip(samples, signed(some.counts), some.lengths, strict=True):
            course[sample] = _windows(int(steps)) @ train[:steps]
        rates[samples] = softened(fine, bins.count)

    parallel_map(soften, batches_of(spikes))
    nothing = np.empty((len(spikes), 0, 0))
    activity = Activity(
        rates, np.empty((len(spikes), 0)), run_lengths(cube, spikes), nothing, nothing
    )
    return Features(activity, values, cube, None if cube.families is None else course)


def softened(fine: Activity, bins: int) -> Array:
    """Rates in soft bins, from counts in twice as many sharp ones."""
    shares = np.array([triangles(steps, bins) for steps in fine.lengths.tolist()])
    return np.asarray(shares @ fine.counts)


@lru_cache(maxsize=1024)
def triangles(steps: int, bins: int) -> Array:
    """Shares each of twice as many sharp bins between the two nearest soft ones.

    Then a spike that comes a little earlier or later changes the counts only a little.
    """
    ends = bin_ends(np.array([steps]), 2 * bins)[0]
    middles = (ends + np.append(0, ends[:-1])) / 2 / steps
    place = np.clip(middles * bins - 0.5, 0, bins - 1)
    return np.asarray(np.maximum(0, 1 - abs(place - np.arange(bins)[:, None])) / steps, np.float32)


@lru_cache(maxsize=1024)
def _windows(steps: int) -> Array:
    """COURSE_BINS x steps: overlapping means, none narrower than a step."""
    middles = (np.arange(COURSE_BINS)[:, None] + 0.5) / COURSE_BINS
    weights = np.maximum(
        0, 1 - abs((np.arange(steps) + 0.5) / steps - middles) * min(steps, COURSE_BINS)
    )
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def widened(y: Array, targets: Targets) -> Array:
    """Earlier answers with a column of zeros for each new class."""
    return np.pad(y, ((0, 0), (0, targets.y.shape[1] - y.shape[1])))
