"""Estimates the memory of training one model, so that a hopeless job is refused at once."""

from math import prod

from ..data.dataset import Dataset
from ..snn.readouts.base import readout_of
from ..snn.registry import ENCODERS
from ..snn.settings import Settings
from ..snn.wiring.placement import grid_for
from ..utils.memory import require_memory
from .training_samples import bytes_per_sample, most_samples

_BRAIN_NEURONS = 1500
_BYTES_PER_NEURON = 8000


def memory_needed(dataset: Dataset, settings: Settings) -> float:
    samples, width = min(len(dataset), most_samples(dataset, settings)), len(dataset.variables)
    _, lines = ENCODERS.kind(settings.encoding.method).most_counts(dataset, settings.encoding)
    neurons = _placed(dataset, settings) + width * (lines - 1)
    per_neuron = _BYTES_PER_NEURON + readout_of(settings).bytes_per_neuron(samples)
    return float(samples * bytes_per_sample(dataset, settings) + neurons * per_neuron)


def require_room(dataset: Dataset, settings: Settings) -> None:
    require_memory(
        memory_needed(dataset, settings),
        f"Training {_placed(dataset, settings):,} neurons on {len(dataset):,} samples",
        "Lower “Most samples” under Encode, or choose a smaller grid under Initialise.",
    )


def _placed(dataset: Dataset, settings: Settings) -> int:
    cube = settings.cube
    if cube.shape == "file":
        return len(cube.coordinates)
    if cube.shape == "auto" and dataset.coordinates is not None:
        return len(dataset.coordinates)
    return _BRAIN_NEURONS if cube.shape == "brain" else prod(grid_for(len(dataset.variables), cube))
