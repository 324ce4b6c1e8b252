"""What every encoder offers."""

from dataclasses import dataclass
from typing import Protocol, Self

from ...data.dataset import Dataset
from ...utils.arrays import Array
from ..settings import Encoding
from ..simulator.network import BAND, PEAK, RHYTHM, WAVE
from ..spikes import Spikes, signed


@dataclass(frozen=True)
class Line:
    """One of the spike trains that each variable sends."""

    feature: str
    band: tuple[float, float] | None = None  # in hertz

    @property
    def family(self) -> int:
        """Of the neurons that hear it."""
        return {"rhythm": RHYTHM, "peak": PEAK}.get(self.feature, BAND if self.band else WAVE)

    @property
    def name(self) -> str:
        return f"{self.feature} {band_name(self.band)}" if self.band else self.feature


def band_name(band: tuple[float, float]) -> str:
    return "{:.3g}–{:.3g} Hz".format(*band)


class Encoder(Protocol):
    """A spike may depend only on its own sample, and on what `fit` learned."""

    points_per_step: int = 1
    level_referenced: bool = False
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
        """Those without a band come first. The rest lie together by feature."""

    @property
    def choices(self) -> tuple[str, ...]:
        """What was decided from the data."""
        return ()

    def describe(self) -> str:
        """Ends the sentence "The variables were encoded as spikes by ..."."""

    def encode(self, values: Array) -> Spikes: ...

    def traces(self, spikes: Spikes) -> Array:
        """Samples x steps x variables: one signed count for each variable, which `follows` it."""
        return signed(spikes.counts)

    @property
    def follows(self) -> str:
        """The feature that the traces stand for."""
        return "level" if self.population else "change"

    def referenced(self, sample: Array) -> Array:
        """One sample (time x variables) in its own units, as the encoder's bands hear it."""
        return sample

    def spikes_per_unit(self, line: int, variable: int) -> float:
        """So that the lines of one feature can be compared."""
        return 1

    def delay(self, line: Line) -> float:
        """The time points by which a line lags behind the signal."""
        return 0

    def reconstruct(self, sample: Array) -> Array:
        """What the spikes alone say of one sample (time x variables)."""
