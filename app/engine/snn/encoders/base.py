"""What every encoder offers."""

from dataclasses import dataclass
from typing import Protocol, Self

from ...data.dataset import Dataset
from ...utils.arrays import Array
from ..settings import Encoding
from ..spikes import Spikes


@dataclass(frozen=True)
class Line:
    """One of the spike trains that each variable sends."""

    feature: str
    band: tuple[float, float] | None = None  # in hertz

    @property
    def name(self) -> str:
        return "{} {:.3g}–{:.3g} Hz".format(self.feature, *self.band) if self.band else self.feature


class Encoder(Protocol):
    """A spike may depend only on its own sample, and on what `fit` learned."""

    points_per_step: int = 1
    population: int = (
        0  # the most spikes, of either sign, in a step; 0 for a line that is on or off
    )

    @classmethod
    def fit(cls, dataset: Dataset, settings: Encoding) -> Self: ...

    @classmethod
    def most_counts(cls, dataset: Dataset, settings: Encoding) -> tuple[int, int]:
        """Steps of a sample and lines of a variable, to refuse a hopeless job before fitting."""
        return dataset.values.shape[1], 2

    @property
    def lines(self) -> tuple[Line, ...]:
        """Those without a band come first. The rest lie together by feature, equally many each."""

    @property
    def choices(self) -> tuple[str, ...]:
        """What was decided from the data."""
        return ()

    def describe(self) -> str:
        """Ends the sentence "The variables were encoded as spikes by ..."."""

    def encode(self, values: Array) -> Spikes: ...

    def reconstruct(self, sample: Array) -> Array:
        """What the spikes alone say of one sample (time x variables)."""
