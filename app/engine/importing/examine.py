"""The last look at imported samples: who is who, and what could mislead."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..data.recipe import Signals
from .detect.impossible_values import impossible_values
from .people.confounders import confounders
from .people.grouping import grouped_across_visits, grouped_by_files


def examined(
    dataset: Dataset, signals: Signals, paths: Mapping[str, Path], predicting: bool = False
) -> Dataset:
    """`paths` are those of the data's `files`."""
    files, cut = dataset.files, dataset.recipe is None
    if cut and dataset.groups is None and dataset.design in ("samples", "subjects"):
        names = dataset.sample_names
        files = names if len(np.unique(names)) == len(names) else None
    if predicting and signals.subjects == "parts":  # new files need not be named alike
        signals = signals.changed({"subjects": "auto"})
    if files is not None and dataset.design != "matched":
        dataset = grouped_by_files(dataset, files, paths, signals, sure=not predicting)
    elif dataset.design == "subjects" and signals.subjects == "auto" and not predicting:
        dataset = grouped_across_visits(dataset)
    if predicting:
        return dataset
    return replace(
        dataset, notes=(*dataset.notes, *confounders(dataset), *impossible_values(dataset))
    )
