"""What every readout is given, and what it offers."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, Self

import numpy as np

from ....common.progress import SILENT, Progress
from ...data.infer_forecast import Continuation
from ...utils.arrays import Array
from ...utils.parallel import parallel_map
from ..simulator.network import Cube
from ..simulator.run import batches_of, bin_ends, run_lengths, simulate
from ..spikes import Activity, Spikes


@dataclass(frozen=True)
class Bins:
    """How a readout wants spikes counted over time."""

    count: int = 1
    soft: bool = False  # overlapping triangles, in spikes per step of the whole sample


@dataclass(frozen=True)
class Heard:
    """Samples as a readout gets them."""

    activity: Activity
    values: Array
    families: Array | None = None  # of the cube's neurons
    # If the cube has seen the labels: some of the samples, and their rates from before it did.
    unflattered: tuple[Array, Array] | None = None


@dataclass(frozen=True)
class Lesson:
    """The right answers for some samples."""

    answers: Array  # a 1 under each sample's class, or one column of values
    classes: bool
    units: Array  # samples that are not independent share a number
    continuation: Continuation | None = None  # if the target is a later value of a variable


class Readout(Protocol):
    @property
    def bins(self) -> Bins: ...

    def predict(self, heard: Heard) -> Array:
        """Class probabilities, or one column of values."""

    def influence(self, heard: Heard) -> Array:
        """Samples x neurons: how much each neuron counts toward each sample's answer."""

    def extended(self, heard: Heard, lesson: Lesson) -> Self:
        """With more samples learned. New classes have the lesson's last columns."""


def listen(
    cube: Cube, spikes: Spikes, values: Array, bins: Bins, progress: Progress = SILENT
) -> Heard:
    if not bins.soft:
        return Heard(simulate(cube, spikes, bins.count, progress=progress), values, cube.families)
    rates = np.empty((len(spikes), bins.count, cube.size), np.float32)
    first_spikes = np.empty((len(spikes), cube.size), np.int32)

    def soften(samples: list[int]) -> None:
        share = progress.part(len(samples) / len(spikes))
        fine = simulate(cube, spikes[np.array(samples)], 2 * bins.count, progress=share)
        rates[samples] = softened(fine, bins.count)
        first_spikes[samples] = fine.first_spikes

    parallel_map(soften, batches_of(spikes))
    nothing = np.empty((len(spikes), 0, 0))
    activity = Activity(rates, first_spikes, run_lengths(cube, spikes), nothing, nothing)
    return Heard(activity, values, cube.families)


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


def widened(answers: Array, lesson: Lesson) -> Array:
    """Earlier answers with a column of zeros for each new class."""
    return np.pad(answers, ((0, 0), (0, lesson.answers.shape[1] - answers.shape[1])))
