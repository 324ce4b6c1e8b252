"""What every readout is given, and what it offers."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from ..arrays import Array
from ..progress import SILENT, Progress
from .cube import Cube
from .simulation import simulate
from .spikes import Activity, Spikes


@dataclass(frozen=True)
class Heard:
    """Samples as a readout gets them."""

    activity: Activity
    values: Array


@dataclass(frozen=True)
class Lesson:
    """The right answers for some samples."""

    answers: Array  # a 1 under each sample's class, or one column of values
    classes: bool
    units: Array  # samples that are not independent share a number


class Readout(Protocol):
    @property
    def bins(self) -> int:
        """How many time bins of spike counts it wants."""

    def predict(self, heard: Heard) -> Array:
        """Class probabilities, or one column of values."""

    def influence(self, heard: Heard) -> Array:
        """Samples x neurons: how much each neuron counts toward each sample's answer."""

    def extended(self, heard: Heard, lesson: Lesson) -> Self:
        """With more samples learned. New classes have the lesson's last columns."""


def listen(
    cube: Cube, spikes: Spikes, values: Array, bins: int, progress: Progress = SILENT
) -> Heard:
    return Heard(simulate(cube, spikes, bins, progress=progress), values)


def widened(answers: Array, lesson: Lesson) -> Array:
    """Earlier answers with a column of zeros for each new class."""
    return np.pad(answers, ((0, 0), (0, lesson.answers.shape[1] - answers.shape[1])))
