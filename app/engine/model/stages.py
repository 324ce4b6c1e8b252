"""The steps from samples to a model. Each takes the last one's result and changes nothing in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.make_dataset import with_task
from ..forecasting.forecaster import Forecaster, readout_for
from ..snn.encoders.base import Encoder
from ..snn.plasticity.reward import MOST_SAMPLES
from ..snn.plasticity.thresholds import CALIBRATION_SAMPLES, calibrated, drawn
from ..snn.readouts.base import Bins, Features, Readout, Targets, readout_of, transform
from ..snn.readouts.linear import RidgeReadout
from ..snn.readouts.targets import targets_of
from ..snn.registry import ENCODERS
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.simulator.observer import Observer
from ..snn.spikes import Spikes
from ..snn.wiring.base import wiring_of
from ..snn.wiring.no_cube import input_neurons_only
from ..snn.wiring.placement import lay_out
from ..utils.arrays import Array
from ..utils.memory import require_memory
from ..utils.parallel import parallel_map, plain_blas
from ..utils.simd import CHUNK
from ..utils.spread import error_quantiles
from ..utils.stored import stored
from .calibration import Calibration, are_uneven
from .familiarity import Familiarity
from .memory_estimate import require_room
from .model import Model, shortened
from .norms import Norms
from .prevalence import FOR_A_POPULATION, describe_prevalence, real_prevalence
from .training_samples import training_samples

_REWARDED = "STDP was guided by a reward: how much each spike helped to tell the classes apart."


@stored("encoded")
@dataclass(frozen=True)
class Encoded:
    dataset: Dataset  # shortened to the training length
    time_points: int  # before shortening
    encoder: Encoder
    spikes: Spikes

    def of(self, samples: Array) -> "Encoded":
        return replace(self, dataset=self.dataset[samples], spikes=self.spikes[samples])

    def first(self, share: float) -> "Encoded":
        """The start of each sample, encoded afresh, since BSA scales by all that it sees."""
        visible = shortened(self.dataset, share, self.time_points)
        if visible is self.dataset:
            return self
        return replace(self, dataset=visible, spikes=self.encoder.encode(visible.values))

    @cached_property
    def spike_rate(self) -> float:
        """The share of steps at which a variable sends any spike."""
        some = self.spikes[:: max(1, self.spikes.counts.size // 5_000_000)]
        return float(some.counts.any(axis=2).sum() / some.lengths.sum() / some.counts.shape[3])


@stored("cube_state")
@dataclass(frozen=True)
class CubeState:
    encoded: Encoded
    cube: Cube
    untrained: Cube
    choices: tuple[str, ...]
    advice: str = ""  # if it is silent or saturated

    def first(self, share: float) -> "CubeState":
        return replace(self, encoded=self.encoded.first(share))


@plain_blas()
def encode(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Encoded:
    require_room(dataset, settings)
    progress = progress.part(1, "Encoding")
    progress.advance(0)
    dataset = training_samples(dataset, settings)
    time_points = int(dataset.lengths.max())
    encoder = ENCODERS.kind(settings.encoding.method).fit(dataset, settings.encoding)
    progress.advance(0.5)
    visible = shortened(dataset, settings.encoding.training_length, time_points)
    spikes = encoder.encode(visible.values)
    progress.advance(0.5)
    return Encoded(visible, time_points, encoder, spikes)


@plain_blas()
def encoding_preview(dataset: Dataset, settings: Settings, sample: int) -> Encoded:
    """One sample, as encoding them all would give it."""
    known = training_samples(dataset, settings)
    time_points = int(known.lengths.max())
    encoder = ENCODERS.kind(settings.encoding.method).fit(known, settings.encoding)
    one = shortened(dataset[np.array([sample])], settings.encoding.training_length, time_points)
    return Encoded(one, time_points, encoder, encoder.encode(one.values))


@plain_blas()
def initialise(encoded: Encoded, settings: Settings, progress: Progress = SILENT) -> CubeState:
    progress = progress.part(1, "Building the cube")
    progress.advance(0)
    layout = lay_out(encoded.dataset, encoded.spikes, settings.cube, settings.random("layout"))
    progress.advance(0.5)
    spikes, random = encoded.spikes, settings.random("wiring")
    cube = wiring_of(settings).connect(layout, spikes, encoded.encoder.lines, random)
    if (chosen := settings.cube).neuron == "probabilistic":
        cube = replace(
            cube,
            transmission=chosen.connection_chance * chosen.synapse_chance,
            firing=chosen.firing_chance,
            noise_seed=settings.seed,
        )
    if cube.rates is not None:
        cube = calibrated(
            cube, drawn(spikes, CALIBRATION_SAMPLES, random), random, progress.part(0)
        )
    progress.advance(0.5)
    return CubeState(encoded, cube, cube, (*encoded.encoder.choices, *layout.choices))


def train_cube(
    wired: CubeState,
    settings: Settings,
    progress: Progress = SILENT,
    observer: Observer | None = None,
) -> CubeState:
    dataset, share = wired.encoded.dataset, progress.part(1, "Training the cube")
    targets = None if dataset.targets is None else targets_of(dataset)
    cube = wiring_of(settings).train(wired.cube, wired.encoded.spikes, targets, share, observer)
    return replace(wired, cube=cube)


def without_cube(wired: CubeState) -> CubeState:
    bare = input_neurons_only(wired.cube, wired.encoded.encoder)
    return replace(wired, cube=bare, untrained=bare)


def observed_cube(trained: CubeState, settings: Settings) -> Cube:
    return trained.untrained if readout_of(settings).reads == "untrained cube" else trained.cube


def features_of(cube: Cube, encoded: Encoded, bins: Bins, progress: Progress = SILENT) -> Features:
    numbers = bins.count + 1 if bins.soft else 4 * bins.count + 4  # of each neuron and sample
    require_memory(
        4 * len(encoded.spikes) * cube.size * numbers,
        f"The cube's activity for {len(encoded.spikes):,} samples",
        "Use fewer samples or a smaller cube.",
    )
    features = transform(cube, encoded.spikes, encoded.dataset.values, bins, progress)
    return replace(features, timeline=encoded.dataset.timeline)


def training_features(
    trained: CubeState, settings: Settings, progress: Progress = SILENT
) -> tuple[Features, Targets]:
    cube, encoded, readout = observed_cube(trained, settings), trained.encoded, readout_of(settings)
    if readout.classes_only and not encoded.dataset.classes:
        raise InputError(
            "This readout chooses among classes, but the targets are values. "
            "Under Train classifier, choose the linear readout or one of the deSNNs readouts."
        )
    features = features_of(cube, encoded, readout.bins, progress)
    if cube.rewarded and readout.bins.soft:
        rows = np.sort(
            settings.random("unflattered").permutation(len(encoded.spikes))[:MOST_SAMPLES]
        )
        before = features_of(trained.untrained, encoded.of(rows), readout.bins, progress.part(0))
        features = replace(features, pre_training_features=(rows, before.activity.counts))
    return features, targets_of(encoded.dataset)


@plain_blas()
def fit_readout(
    features: Features, targets: Targets, settings: Settings, progress: Progress = SILENT
) -> Readout:
    kind = readout_for(settings, features, targets)
    return next(kind.fit_each(features, [targets], settings.readout, progress))


@plain_blas()
def _fit_calibrated(
    features: Features, targets: Targets, settings: Settings, progress: Progress
) -> tuple[Readout, Calibration | None, Array | None]:
    """With what makes risks of its outputs, or else the quantiles of its errors."""
    if readout_for(settings, features, targets) is Forecaster:
        return fit_readout(features, targets, settings, progress), None, None
    fit = readout_of(settings).fit_and_hold_out
    readout, rows, held_out = fit(features, targets, settings.readout, progress)
    y, units = targets.y, len(np.unique(targets.units[rows]))
    if not targets.classes:
        return readout, None, error_quantiles((y[rows] - held_out)[:, 0], np.ones(len(rows)), units)
    calibration = Calibration.fit(held_out, y[rows], targets.units[rows], y.sum(axis=0))
    if len(rows) < len(y) and are_uneven(calibration.sizes):
        # Those outputs came from a readout of fewer samples, which is less sure than this one.
        parts = np.array_split(np.arange(len(y)), -(-len(y) // CHUNK))
        outputs = parallel_map(lambda part: readout.predict(features[part]), parts)
        calibration = calibration.anchored(np.concatenate(outputs))
    return readout, calibration, None


def train_readout(trained: CubeState, settings: Settings, progress: Progress = SILENT) -> Model:
    progress = progress.part(1, "Training the classifier")
    encoded, dataset = trained.encoded, trained.encoded.dataset
    features, targets = training_features(trained, settings, progress.part(0.7))
    readout, calibration, errors = _fit_calibrated(features, targets, settings, progress.part(0))
    progress.advance(0.3)
    cube, choices = observed_cube(trained, settings), trained.choices
    if cube.rewarded:
        choices += (_REWARDED,)
    if (some := dataset.drawn) is not None:
        choices += (f"It learned from {len(dataset):,} of {some.total:,} samples.",)
        sizes = np.array([some.sizes[label] for label in dataset.classes], float)
        calibration = calibration and replace(calibration, sizes=sizes)
    if isinstance(readout, RidgeReadout) and not settings.readout.balance:
        calibration = calibration and calibration.for_the_likeliest()
    choices = () if readout.reads == "values" else tuple(dict.fromkeys(choices))
    return Model(
        settings=settings,
        variables=dataset.variables,
        named=dataset.named,
        sampling_rate=dataset.sampling_rate,
        time_points=encoded.time_points,
        classes=dataset.classes,
        encoder=encoded.encoder,
        cube=cube,
        readout=readout,
        choices=(*choices, *readout.choices(dataset.variables)),
        recipe=dataset.recipe,
        calibration=calibration,
        errors=errors,
        lowest=0.0 if errors is not None and targets.y.min() >= 0 else None,
        # A fold may lack the only cases of a rare class.
        positive_class=dataset.positive_class if len(dataset.classes) == 2 else None,
    )


def reference_for(encoded: Encoded) -> tuple[Familiarity, Norms]:
    """What new samples are compared with."""
    dataset = encoded.dataset
    return Familiarity.of(dataset), Norms.of(dataset, encoded.spikes, encoded.encoder.lines)


def for_new_samples(model: Model, dataset: Dataset, reference: tuple[Familiarity, Norms]) -> Model:
    """What a model needs outside validation: its limits, and the real rate of the outcome."""
    calibration = model.calibration
    prevalence = real_prevalence(dataset, model.settings)
    if calibration is not None and prevalence and model.positive_class is not None:
        calibration = calibration.at_prevalence(dataset.positive, prevalence)
        note = describe_prevalence(dataset, model.settings)
        model = replace(model, calibration=calibration, choices=(*model.choices, note))
    return replace(model, familiarity=reference[0], norms=reference[1])


def encoded_for(model: Model, dataset: Dataset) -> Encoded:
    visible = model.visible(dataset)
    return Encoded(visible, model.time_points, model.encoder, model.encoder.encode(visible.values))


def partial_fit(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Model:
    """Adds samples, and any new classes among them, to the readout. The cube stays as it is."""
    progress, digest = progress.part(1, "Learning the new samples"), dataset.digest
    dataset = with_task(dataset, "classification" if model.classes else "regression")
    added = tuple(label for label in dataset.classes if label not in model.classes)
    targets = targets_of(dataset, model.classes + added)
    encoded = encoded_for(model, dataset)
    features = features_of(model.cube, encoded, model.readout.bins, progress)
    note = f"{len(dataset):,} more samples were taught later"
    note += f", adding the classes {listing(added)}." if added else "."
    stated = [each for each in model.choices if each.startswith(FOR_A_POPULATION)]
    choices = (each for each in model.choices if not (added and each in stated))
    calibration = model.calibration
    # Cases that were picked to be taught say nothing of a real prevalence.
    if calibration and (added or not stated):
        calibration = calibration.with_more(targets.y.sum(axis=0))
    return replace(
        model,
        classes=model.classes + added,
        readout=model.readout.partial_fit(features, targets),
        choices=(*choices, note),
        added_samples=model.added_samples + len(dataset),
        score=None,
        lessons=(*model.lessons, digest),
        calibration=calibration,
        familiarity=model.familiarity
        and model.familiarity.including(Familiarity.of(encoded.dataset)),
        positive_class=None if added else model.positive_class,
        moved_threshold=None if added else model.moved_threshold,
    )
