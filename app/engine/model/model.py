"""A trained model: all that is needed to predict new samples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...common.errors import DamageError, InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset, Timeline, require_dataset
from ..data.levels import unknown_levels
from ..data.recipe import Recipe
from ..forecasting.forecaster import Forecaster
from ..snn.encoders.base import Encoder
from ..snn.readouts.base import Readout, transform
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.spikes import Spikes
from ..utils.arrays import Array, slices
from ..utils.parallel import parallel_map
from ..utils.simd import CHUNK
from ..utils.spread import at_levels
from ..utils.stored import stored
from .calibration import Calibration
from .familiarity import Familiarity
from .norms import Norms
from .prediction import Prediction

BEATS_CHANCE = "beats chance"


@stored("score_card")
@dataclass(frozen=True)
class ScoreCard:
    """How a model's settings scored in validation, and on what."""

    verdict: str
    method: str
    table: tuple[tuple[str, ...], ...] = ()  # the scores beside the baselines', as text

    @property
    def beats_chance(self) -> bool:
        return BEATS_CHANCE in self.verdict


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
    calibration: Calibration | None = None
    familiarity: Familiarity | None = None
    positive_class: str | None = None
    moved_threshold: float | None = None  # the user's, in place of the one chosen in training
    norms: Norms | None = None
    errors: Array | None = None  # the quantiles of a value's held-out errors
    lowest: float | None = None  # that its interval may reach
    lessons: tuple[str, ...] = ()  # the digests of the data sets that were taught later

    def __post_init__(self) -> None:
        if (len(self.encoder.lines), len(self.variables)) != self.cube.line_neurons.shape:
            raise DamageError("the model's parts do not agree")

    @property
    def threshold(self) -> float | None:
        """The risk from which the answer is the positive class. None unless there are two."""
        if self.calibration is None or self.positive_class is None:
            return None
        chosen = self.calibration.thresholds[self.classes.index(self.positive_class)]
        return self.moved_threshold or float(chosen)

    @property
    def forecasts_every_horizon(self) -> bool:
        return isinstance(self.readout, Forecaster)

    def with_threshold(self, risk: float | None) -> "Model":
        """The same model, answering with the positive class from `risk`. None undoes this."""
        if len(self.classes) != 2:
            raise InputError("Only a model of two classes has a threshold. Leave it out.")
        if self.threshold is None:
            raise InputError(
                "This model has no threshold, as it comes from NeuCube M1 or from version 0.1. "
                "Train it again, or leave the threshold out."
            )
        if risk is not None and not 0 < risk < 1:
            raise InputError(f"A risk of {risk:g} cannot be a threshold. Give one between 0 and 1.")
        return replace(self, moved_threshold=risk)

    def reading_with(self, changes: Mapping[str, object]) -> "Model":
        """The same model, with changes to its recipe that new files need, such as a date order."""
        return replace(self, recipe=self.recipe and self.recipe.changed(changes))

    def predict(
        self, dataset: Dataset, length: float = 0, progress: Progress = SILENT
    ) -> Prediction:
        """Declines samples that are unlike all it learned from, and gives the `problems`.

        `length` is the share of the training samples' length to use; 0 is as in training.
        """
        said = self.predict_all(dataset, length, progress)
        return said.declining(self.problems(dataset, length))

    def problems(self, dataset: Dataset, length: float = 0) -> Array:
        """For each sample, why it cannot be judged; empty text if it can."""
        problems = np.full(len(dataset), "")
        for found in self._checks(dataset, length):
            problems = np.where(problems == "", found, problems)
        return problems

    def _checks(self, dataset: Dataset, length: float) -> Iterator[Array | str]:
        """Each gives words for the samples that it fails. The plainest cause comes first."""
        recipe = self.recipe
        if recipe is not None and recipe.signals.reject:
            yield recipe.signals.swings(dataset.values)
        if self.familiarity is None:
            return
        if recipe is not None and recipe.inputs.levels:
            yield unknown_levels(dataset.static, recipe.inputs.levels, len(dataset))
        share = min(1, length / self.settings.encoding.training_length) or 1
        visible = self.visible(dataset, length)
        named = replace(visible, variables=self.variables) if self.named else visible
        yield self.familiarity.problems(named, share)
        if isinstance(self.readout, Forecaster):
            yield self.readout.problems(visible.timeline)

    def predict_all(
        self, dataset: Dataset, length: float = 0, progress: Progress = SILENT
    ) -> Prediction:
        """Answers whatever it is given, as validation needs."""
        visible = self.visible(dataset, length)
        values, timeline = visible.values, visible.timeline

        def predict_batch(part: slice) -> Prediction:
            rows = np.arange(part.start, part.stop)
            share = progress.part(len(rows) / len(values), "Predicting")
            batch, times = values[part], timeline and timeline[rows]
            return self._outputs(self.encoder.encode(batch), batch, times, share)

        return self.calibrated(
            Prediction.joined(parallel_map(predict_batch, slices(len(values), CHUNK)))
        )

    def answer_to(self, spikes: Spikes, samples: Dataset) -> Prediction:
        """For samples that are encoded already."""
        return self.calibrated(self._outputs(spikes, samples.values, samples.timeline, SILENT))

    def _outputs(
        self, spikes: Spikes, values: Array, timeline: Timeline | None, progress: Progress
    ) -> Prediction:
        readout = self.readout
        features = replace(
            transform(self.cube, spikes, values, readout.bins, progress), timeline=timeline
        )
        if not isinstance(readout, Forecaster):
            return Prediction(readout.predict(features), self.classes)
        quantiles = readout.quantiles(features)
        own = np.arange(len(values)), readout.own_horizons(features)
        means = readout.means(quantiles)
        return Prediction(
            means[own][:, None],
            (),
            spread=quantiles[own],
            by_horizon=quantiles.astype(np.float32),
            horizon_means=means,
        )

    def calibrated(self, said: Prediction) -> Prediction:
        if self.calibration is not None:
            return self.decided(self.calibration.applied(said.outputs, self.classes))
        if self.errors is None:
            return Prediction(said.outputs, self.classes, **said.of_values)
        lowest = -np.inf if self.lowest is None else np.minimum(self.lowest, said.outputs)
        # The errors' own median is mostly luck, and the answer stays the middle of its interval.
        spread = np.maximum(said.outputs + self.errors - at_levels(self.errors, 0.5), lowest)
        return Prediction(said.outputs, (), spread=spread)

    def decided(self, said: Prediction) -> Prediction:
        """The same risks, under this model's threshold."""
        if (risk := self.threshold) is None:
            return said
        bars = np.where(np.array(self.classes) == self.positive_class, risk, 1 - risk)
        return replace(said, thresholds=np.tile(bars, (len(said.outputs), 1)))

    def _is_other_length(self, points: int) -> bool:
        """Whether all training samples had one length, and this is clearly not it."""
        alike = self.familiarity is not None and self.familiarity.shortest == self.time_points
        return alike and not 3 / 4 < points / self.time_points < 4 / 3

    def visible(self, dataset: Dataset, length: float = 0) -> Dataset:
        """The variables and time points that the model gets to see."""
        require_dataset(dataset)
        rates = (self.sampling_rate, dataset.sampling_rate)
        if rates[0] and rates[1] and not np.isclose(rates[0], rates[1], rtol=0.01):
            raise InputError(
                f"The model learned from {rates[0]:g} values a second, but these samples have "
                f"{rates[1]:g}. Resample them to {rates[0]:g} Hz."
            )
        if rates[0] and not rates[1] and self._is_other_length(points := dataset.values.shape[1]):
            raise InputError(
                f"The model learned from {self.time_points:,} time points at {rates[0]:g} Hz, but "
                f"these samples have {points:,} and do not say their rate. Give it, as sfreq in an "
                ".npz file or as sampling_rate in Python."
            )
        dataset = dataset.with_variables(self.variables, self.named)
        return shortened(
            dataset, length or self.settings.encoding.training_length, self.time_points
        )


def shortened(dataset: Dataset, share: float, time_points: int) -> Dataset:
    if share >= 1:
        return dataset
    require_forward_only(dataset)
    return dataset.first_points(points_in(share, time_points))


def require_forward_only(dataset: Dataset) -> None:
    if dataset.recipe is not None and dataset.recipe.signals.looks_ahead:
        raise InputError(
            "As these recordings were cleaned, the start of an epoch knows something of its end, "
            "so it cannot be used alone. Under File > Change the import > Cleaning, tick “Filter "
            "forward only”, and subtract no baseline unless it lies before the event."
        )


def points_in(share: float, time_points: int) -> int:
    # The small allowance keeps 0.29 x 100 at 29.
    return max(1, int(share * time_points + 1e-9))
