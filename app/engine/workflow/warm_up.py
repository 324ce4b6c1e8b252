"""Loads the libraries and compiles the kernels that a first run will need."""

from typing import get_args

import numpy as np

from ...common.progress import Progress
from ..data.make_dataset import make_dataset
from ..evaluation.cross_validation import evaluate
from ..evaluation.fit_and_score import Comparison
from ..findings.links.search import find_links
from ..snn.settings import Preset, Settings


def warm_up(progress: Progress) -> None:
    values = np.random.default_rng(0).normal(size=(6, 48, 3))
    dataset = make_dataset(values, np.arange(6) % 2, sampling_rate=100)
    find_links(dataset, Settings.of())
    for preset in get_args(Preset):
        small = {"cube.grid": (3, 3, 3), "validation.scheme": "folds", "validation.folds": 2}
        evaluate(dataset, Settings.of(preset, small), Comparison.NONE, progress)
