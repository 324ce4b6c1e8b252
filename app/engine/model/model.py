"""A trained model: all that is needed to predict new samples."""

from dataclasses import dataclass

import numpy as np

from ...common.errors import DamageError, InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.recipe import Recipe
from ..snn.encoders.base import Encoder
from ..snn.readouts.base import Readout, transform
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import parallel_map
from ..utils.simd import CHUNK
from ..utils.stored import stored


@stored("prediction")
@dataclass(frozen=True)
class Prediction(ReadOnly):
    """What a model says of some samples."""

    outputs: Array  # samples x classes of probabilities, or one column of values
    classes: tuple[str, ...]

    @property
    def answers(self) -> Array:
        """Labels or values."""
        if self.classes:
            return np.asarray(np.array(self.classes)[self.outputs.argmax(axis=1)])
        return self.outputs[:, 0]


@stored("score_card")
@dataclass(frozen=True)
class ScoreCard:
    """How a model's settings scored in validation, and on what."""

    verdict: str
    method: str


@stored("model")
@dataclass(frozen=True)
class Model:
    """A trained encoder, cube and readout. It holds no recordings."""

    settings: Settings
    variables: tuple[str, ...]
    named: bool
    sampling_rate: float | None
    time_points: int  # of the training samples, before any shortening
    classes: tuple[str, ...]  # none for values
    encoder: Encoder
    cube: Cube
    readout: Readout
    choices: tuple[str, ...]  # what was decided from the data, in words
    recipe: Recipe | None = None
    added_samples: int = 0  # learned by the readout later, and so in no validation
    score: ScoreCard | None = None

    def __post_init__(self) -> None:
        if (len(self.encoder.lines), len(self.variables)) != self.cube.line_neurons.shape:
            raise DamageError("the model's parts do not agree")

    def predict(
        self, dataset: Dataset, length: float = 0, progress: Progress = SILENT
    ) -> Prediction:
        """`length` is the share of the training samples' length to use; 0 is as in training."""
        values = self.visible(dataset, length).values

        def predict_batch(start: int) -> Array:
            batch = values[start : start + CHUNK]
            share = progress.part(len(batch) / len(values), "Predicting")
            spikes = self.encoder.encode(batch)
            return self.readout.predict(
                transform(self.cube, spikes, batch, self.readout.bins, share)
            )

        outputs = parallel_map(predict_batch, range(0, len(values), CHUNK))
        return Prediction(np.concatenate(outputs), self.classes)

    def visible(self, dataset: Dataset, length: float = 0) -> Dataset:
        """The variables and time points that the model gets to see."""
        rates = (self.sampling_rate, dataset.sampling_rate)
        if rates[0] and rates[1] and not np.isclose(rates[0], rates[1], rtol=0.01):
            raise InputError(
                f"The model learned from {rates[0]:g} values a second, but these samples have "
                f"{rates[1]:g}. Resample them to {rates[0]:g} Hz."
            )
        dataset = dataset.with_variables(self.variables, self.named)
        return shortened(
            dataset, length or self.settings.encoding.training_length, self.time_points
        )


def shortened(dataset: Dataset, share: float, time_points: int) -> Dataset:
    if share >= 1:
        return dataset
    return dataset.first_points(points_in(share, time_points))


def points_in(share: float, time_points: int) -> int:
    # The small allowance keeps 0.29 x 100 at 29.
    return max(1, int(share * time_points + 1e-9))
