"""Keeps the length of follow-up from giving away the outcome.

Visits end at death or discharge, so a model could read the answer from where a series stops. All
are then cut at one landmark, as epidemiologists do against immortal time bias.
"""

from dataclasses import replace

import numpy as np
import scipy

from ...data.dataset import Dataset
from ...utils.arrays import Array

_TELLING, _HARMLESS = 0.01, 0.2  # p-values


def up_to_landmark(dataset: Dataset, is_follow_up: bool, predicting: bool) -> Dataset:
    """How long a gesture or a word lasts is part of it, so only follow-up is cut unasked."""
    assert dataset.recipe is not None
    steps, recipe = dataset.recipe.windows.first_steps, dataset.recipe
    if steps or predicting or dataset.targets is None:
        return dataset.first_points(steps) if steps else dataset
    if _chance_of_lengths(dataset, dataset.lengths) >= _TELLING:
        return dataset
    shorter = np.unique(dataset.lengths)[::-1].tolist()
    steps = next(
        n
        for n in shorter
        if _chance_of_lengths(dataset, np.minimum(dataset.lengths, n)) > _HARMLESS
    )
    told = "How long a series lasts tells its target"
    if not is_follow_up:
        note = f"{told}. If that would not be known in practice, set “Use the first” to {steps:,}."
        return replace(dataset, notes=(*dataset.notes, note))
    notes = (*dataset.notes, f"{told}, so only the first {steps:,} steps of each are used.")
    recipe = recipe.changed({"windows.first_steps": steps})
    return replace(dataset.first_points(steps), recipe=recipe, notes=notes)


def _chance_of_lengths(dataset: Dataset, lengths: Array) -> float:
    """That they would follow the target so closely by luck."""
    targets = dataset.known_targets
    if np.ptp(lengths) == 0 or len(np.unique(targets)) < 2 or len(lengths) < 4:
        return 1.0
    if not dataset.classes:
        return float(scipy.stats.spearmanr(lengths, targets).pvalue)
    return float(
        scipy.stats.kruskal(*(lengths[targets == each] for each in dataset.classes)).pvalue
    )
