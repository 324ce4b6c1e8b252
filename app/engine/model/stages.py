"""The steps from samples to a model. Each takes the last one's result and changes nothing in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...common.errors import listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.make_dataset import with_task
from ..snn.encoders.m1 import M1Encoder
from ..snn.encoders.population import PopulationEncoder
from ..snn.plasticity.delayed_stdp import train_delayed
from ..snn.plasticity.m1_stdp import train_m1
from ..snn.plasticity.reward import MOST_SAMPLES
from ..snn.plasticity.thresholds import CALIBRATION_SAMPLES, calibrated, drawn
from ..snn.readouts.base import Bins, Features, transform
from ..snn.readouts.choose import bins_for, fit_readout
from ..snn.readouts.linear import RidgeReadout
from ..snn.readouts.targets import require_learnable, targets_of
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.simulator.observer import Observer
from ..snn.spikes import Spikes
from ..snn.wiring.delayed import population_members, wire_delayed
from ..snn.wiring.placement import lay_out
from ..snn.wiring.small_world import wire_m1
from ..utils.arrays import Array
from ..utils.memory import require_memory
from ..utils.parallel import plain_blas
from ..utils.stored import stored
from .memory_estimate import require_room
from .model import Encoder, Model, shortened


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


@plain_blas()
def encode(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Encoded:
    require_room(dataset, settings)
    progress = progress.part(1, "Encoding")
    progress.advance(0)
    time_points = int(dataset.lengths.max())
    encoder: Encoder
    if settings.encoding.method == "population":
        encoder = PopulationEncoder.fit(dataset, settings.encoding)
    else:
        encoder = M1Encoder.fit(dataset.values, settings.encoding, dataset.variables)
    progress.advance(0.5)
    visible = shortened(dataset, settings.encoding.training_length, time_points)
    spikes = encoder.encode(visible.values)
    progress.advance(0.5)
    return Encoded(visible, time_points, encoder, spikes)


@plain_blas()
def initialise(encoded: Encoded, settings: Settings, progress: Progress = SILENT) -> CubeState:
    progress = progress.part(1, "Building the cube")
    progress.advance(0)
    layout = lay_out(encoded.dataset, encoded.spikes, settings.cube, settings.random("layout"))
    progress.advance(0.5)
    spikes, random = encoded.spikes, settings.random("wiring")
    if settings.cube.wiring == "m1":
        cube = wire_m1(layout, spikes.counts.shape[2], settings.cube, random)
    else:
        cube = wire_delayed(layout, spikes, settings.cube, random)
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
    learning = settings.learning
    if settings.cube.wiring != "m1":
        share, random = progress.part(1, "Training the cube"), settings.random("learning")
        dataset = wired.encoded.dataset
        targets = targets_of(dataset) if dataset.classes else None
        cube = train_delayed(
            wired.cube, wired.encoded.spikes, targets, learning, random, share, observer
        )
        guided = (
            "STDP was guided by a reward: how much each spike helped to tell the classes apart.",
        )
        return replace(wired, cube=cube, choices=wired.choices + guided * cube.rewarded)
    cube = train_m1(
        wired.cube,
        wired.encoded.spikes,
        learning.stdp_rate,
        learning.rounds,
        learning.long_distance,
        settings.random("learning"),
        progress.part(1, "Training the cube"),
        observer,
    )
    return replace(wired, cube=cube)


def without_cube(wired: CubeState) -> CubeState:
    """The control in which the readout hears the input spikes and nothing else."""
    cube = wired.cube
    if isinstance(wired.encoded.encoder, PopulationEncoder):
        members = population_members(cube, wired.encoded.encoder.population)
        return replace(wired, cube=members, untrained=members)
    neurons = np.sort(cube.line_neurons.ravel())
    bare = Cube.unwired(cube.positions[neurons], np.searchsorted(neurons, cube.line_neurons))
    return replace(wired, cube=bare, untrained=bare)


def observed_cube(trained: CubeState, settings: Settings) -> Cube:
    return trained.untrained if settings.readout.method == "resnn" else trained.cube


def features_of(cube: Cube, encoded: Encoded, bins: Bins, progress: Progress = SILENT) -> Features:
    require_memory(
        4
        * len(encoded.spikes)
        * cube.size
        * (bins.count + (1 if bins.soft else 3 * bins.count + 4)),
        f"The cube's activity for {len(encoded.spikes):,} samples",
        "Use fewer samples or a smaller cube.",
    )
    return transform(cube, encoded.spikes, encoded.dataset.values, bins, progress)


def training_features(
    trained: CubeState, bins: Bins, settings: Settings, progress: Progress = SILENT
) -> Features:
    cube, encoded = observed_cube(trained, settings), trained.encoded
    features = features_of(cube, encoded, bins, progress)
    if not (cube.rewarded and bins.soft):
        return features
    rows = np.sort(settings.random("unflattered").permutation(len(encoded.spikes))[:MOST_SAMPLES])
    before = features_of(trained.untrained, encoded.of(rows), bins, progress.part(0))
    return replace(features, pre_training_features=(rows, before.activity.counts))


def train_readout(trained: CubeState, settings: Settings, progress: Progress = SILENT) -> Model:
    progress = progress.part(1, "Training the classifier")
    encoded, dataset = trained.encoded, trained.encoded.dataset
    cube, targets = observed_cube(trained, settings), targets_of(dataset)
    features = training_features(
        trained, bins_for(settings.readout, targets), settings, progress.part(0.7)
    )
    readout = fit_readout(features, targets, settings.readout, progress.part(0))
    progress.advance(0.3)
    choices = readout.choices(dataset.variables) if isinstance(readout, RidgeReadout) else ()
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
        choices=(*trained.choices, *choices),
        recipe=dataset.recipe,
    )


def encoded_for(model: Model, dataset: Dataset) -> Encoded:
    visible = model.visible(dataset)
    return Encoded(visible, model.time_points, model.encoder, model.encoder.encode(visible.values))


def partial_fit(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Model:
    """Adds samples, and any new classes among them, to the readout. The cube stays as it is."""
    progress = progress.part(1, "Learning the new samples")
    dataset = with_task(dataset, "classification" if model.classes else "regression")
    added = tuple(label for label in dataset.classes if label not in model.classes)
    targets = targets_of(dataset, model.classes + added)
    features = features_of(model.cube, encoded_for(model, dataset), model.readout.bins, progress)
    note = f"{len(dataset):,} more samples were taught later"
    note += f", adding the classes {listing(added)}." if added else "."
    return replace(
        model,
        classes=model.classes + added,
        readout=model.readout.partial_fit(features, targets),
        choices=(*model.choices, note),
    )


def fit_model(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Model:
    require_learnable(dataset)
    encoded = encode(dataset, settings, progress.part(0.05))
    wired = initialise(encoded, settings, progress.part(0.1))
    trained = train_cube(wired, settings, progress.part(0.5))
    return train_readout(trained, settings, progress.part(0.35))
