"""Estimates the memory of training one model, so that a hopeless job is refused at once."""

from math import prod

from ..data.dataset import Dataset
from ..snn.readouts.timing import TIME_BINS
from ..snn.settings import Settings
from ..utils.memory import require_memory

_BRAIN_NEURONS = 1500
_BYTES_PER_NEURON = 8000
_BYTES_PER_RATE = {
    "linear": 36,
    "desnnm": 16 * TIME_BINS,
    "span": 16 * TIME_BINS,
    "resnn": 16 * TIME_BINS,
}
_SOLVED_AT_ONCE, _BYTES_PER_FEATURES = 3700, 100


def memory_needed(dataset: Dataset, settings: Settings) -> float:
    samples, points, width = dataset.values.shape
    lines, steps = 2, points
    if settings.encoding.method == "population":
        lines = 19 if dataset.sampling_rate and settings.encoding.bands else 3
        steps = min(points, settings.encoding.steps)
    neurons = _placed(dataset, settings) + width * (lines - 1)
    method = settings.readout.method
    solving = min(samples, _SOLVED_AT_ONCE) * _BYTES_PER_FEATURES if method == "linear" else 0
    per_neuron = _BYTES_PER_NEURON + samples * _BYTES_PER_RATE.get(method, 32) + solving
    return float(dataset.values.nbytes + samples * steps * width * lines + neurons * per_neuron)


def require_room(dataset: Dataset, settings: Settings) -> None:
    require_memory(
        memory_needed(dataset, settings),
        f"Training {_placed(dataset, settings):,} neurons on {len(dataset):,} samples",
        "Use fewer samples, or choose a smaller grid under Initialise.",
    )


def _placed(dataset: Dataset, settings: Settings) -> int:
    cube = settings.cube
    if cube.shape == "file":
        return len(cube.coordinates)
    if cube.shape == "auto" and dataset.coordinates is not None:
        return len(dataset.coordinates)
    return _BRAIN_NEURONS if cube.shape == "brain" else prod(cube.grid)
