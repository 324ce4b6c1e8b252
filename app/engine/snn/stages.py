"""The steps from samples to a model. Each takes the last one's result and changes nothing in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.targets import class_numbers
from ..errors import InputError
from ..memory import require_memory
from ..progress import SILENT, Progress
from .cube import Cube
from .desnn import Desnn
from .live import Watcher
from .m1_encoders import M1Encoder
from .m1_stdp import train_m1
from .m1_wiring import wire_m1
from .model import Encoder, Model, shortened
from .placement import lay_out
from .settings import Settings
from .simulation import simulate
from .spikes import Spikes


@dataclass(frozen=True)
class Encoded:
    dataset: Dataset  # shortened to the training length
    time_points: int  # before shortening
    encoder: Encoder
    spikes: Spikes

    @cached_property
    def spike_rate(self) -> float:
        """The share of steps at which a variable sends any spike."""
        some = self.spikes[:: max(1, self.spikes.counts.size // 5_000_000)]
        return float(some.counts.any(axis=2).sum() / some.lengths.sum() / some.counts.shape[3])


@dataclass(frozen=True)
class Wired:
    encoded: Encoded
    cube: Cube
    choices: tuple[str, ...]


def encode(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Encoded:
    progress = progress.part(1, "Encoding")
    progress.advance(0)
    time_points = int(dataset.lengths.max())
    encoder = M1Encoder.fit(dataset.values, settings.encoding)
    progress.advance(0.5)
    visible = shortened(dataset, settings.encoding.training_length, time_points)
    spikes = encoder.encode(visible.values)
    progress.advance(0.5)
    return Encoded(visible, time_points, encoder, spikes)


def initialise(encoded: Encoded, settings: Settings, progress: Progress = SILENT) -> Wired:
    progress = progress.part(1, "Building the cube")
    progress.advance(0)
    layout = lay_out(encoded.dataset, encoded.spikes, settings.cube, settings.random("layout"))
    progress.advance(0.5)
    lines = encoded.spikes.counts.shape[2]
    cube = wire_m1(layout, lines, settings.cube, settings.random("wiring"))
    progress.advance(0.5)
    return Wired(encoded, cube, layout.choices)


def train_cube(
    wired: Wired, settings: Settings, progress: Progress = SILENT, watcher: Watcher | None = None
) -> Wired:
    learning = settings.learning
    cube, _ = train_m1(
        wired.cube,
        wired.encoded.spikes,
        learning.stdp_rate,
        learning.rounds,
        learning.long_distance,
        settings.random("learning"),
        progress.part(1, "Training the cube"),
        watcher,
    )
    return replace(wired, cube=cube)


def without_cube(wired: Wired) -> Wired:
    """The control in which the readout hears the input spikes and nothing else."""
    cube = wired.cube.keeping(np.empty(0, np.int64))
    neurons = np.sort(cube.line_neurons.ravel())
    bare = replace(
        cube,
        positions=cube.positions[neurons],
        line_neurons=np.searchsorted(neurons, cube.line_neurons),
        threshold=cube.threshold[neurons],
        decay=cube.decay[neurons],
    )
    return replace(wired, cube=bare)


def train_readout(trained: Wired, settings: Settings, progress: Progress = SILENT) -> Model:
    progress = progress.part(1, "Training the classifier")
    encoded, dataset = trained.encoded, trained.encoded.dataset
    answers = answers_of(dataset)
    require_memory(
        20 * len(dataset) * trained.cube.size,
        f"The output layer for {len(dataset):,} samples",
        "Use fewer samples or a smaller cube.",
    )
    activity = simulate(trained.cube, encoded.spikes, progress=progress)
    return Model(
        settings=settings,
        variables=dataset.variables,
        named=dataset.named,
        sampling_rate=dataset.sampling_rate,
        time_points=encoded.time_points,
        classes=dataset.classes,
        encoder=encoded.encoder,
        cube=trained.cube,
        readout=Desnn.fit(activity, answers, settings.readout),
        choices=trained.choices,
        recipe=dataset.recipe,
    )


def fit_model(dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> Model:
    require_learnable(dataset)
    encoded = encode(dataset, settings, progress.part(0.05))
    wired = initialise(encoded, settings, progress.part(0.1))
    trained = train_cube(wired, settings, progress.part(0.5))
    return train_readout(trained, settings, progress.part(0.35))


def answers_of(dataset: Dataset) -> Array:
    """What a perfect readout would give: a 1 under each sample's class, or its value."""
    if not dataset.classes:
        return dataset.known_targets[:, None]
    return np.eye(len(dataset.classes))[class_numbers(dataset.known_targets, dataset.classes)]


def require_learnable(dataset: Dataset) -> None:
    targets = dataset.known_targets
    if len(np.unique(targets)) < 2:
        raise InputError(
            f"Every sample has the same target, {targets[0]}, so there is nothing to tell apart. "
            "Add samples with another label or value."
        )
