"""Small simulated data sets."""

import numpy as np

from neucube_gui.engine.data.checks import make_dataset
from neucube_gui.engine.snn.settings import Settings


def waves(count=24, steps=40, variables=3, seed=0, labels=("slow", "fast")):
    """Noisy sine waves whose pace gives the class."""
    random = np.random.default_rng(seed)
    kind = np.arange(count) % len(labels)
    phase = random.random((count, 1, variables))
    pace = (0.03 + 0.13 * kind)[:, None, None]
    values = np.sin(2 * np.pi * (pace * np.arange(steps)[:, None] + phase))
    return values + random.normal(0, 0.1, values.shape), np.array(labels)[kind]


def wave_dataset(**options):
    return make_dataset(*waves(**options))


def small(preset, **changes):
    """A preset with a small cube. In names, __ stands for a dot."""
    named = {name.replace("__", "."): value for name, value in changes.items()}
    return Settings.of(preset, {"cube.shape": "grid", "cube.grid": (5, 5, 5)} | named)


def write_folder(folder, values, targets=None, names=None):
    """As NeuCube M1 keeps its data."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(values, 1):
        np.savetxt(folder / f"sam{number}.csv", sample, delimiter=",")
    if targets is not None:
        (folder / "tar.csv").write_text("\n".join(map(str, targets)), encoding="utf-8")
    if names is not None:
        (folder / "names.txt").write_text("\n".join(names), encoding="utf-8")
    return folder
