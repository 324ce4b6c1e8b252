"""Small simulated data sets."""

import numpy as np

from neucube_gui.engine.data.make_dataset import make_dataset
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


def opposite_cohorts(people=60):
    """Two samples a person. A fast wave means illness in smokers, and health in everyone else."""
    values, kind = waves(count=2 * people)
    person = np.arange(2 * people) // 2
    smokes, age = person % 2 == 1, np.random.default_rng(0).integers(20, 80, people)[person]
    static = {"smoker": np.where(smokes, "yes", "no"), "age": age.astype(float)}
    labels = np.where((kind == "fast") == smokes, "ill", "well")
    return make_dataset(values, labels, groups=[f"P{n}" for n in person], static=static)


def reversing_cohort(people=200, seed=0, by="smoker"):
    """Simulated: a faint rise means illness in some people, and health in the others."""
    random = np.random.default_rng(seed)
    static = {
        "smoker": random.choice(["yes", "no"], people),
        "age": random.uniform(20, 80, people).round(),
        "height": random.normal(170, 10, people).round(),
        "ward": random.choice(list("ABC"), people),
    }
    rise = random.normal(size=people)
    values = random.normal(size=(people, 40, 4))
    values[:, :, 0] += np.outer(rise, np.linspace(0, 2, 40))
    turned = {"smoker": static["smoker"] == "yes", "age": static["age"] > 50}.get(by, False)
    ill = np.where(turned, -rise, rise) + random.normal(0, 0.4, people) > 0
    return make_dataset(values, np.where(ill, "ill", "well"), static=static)
