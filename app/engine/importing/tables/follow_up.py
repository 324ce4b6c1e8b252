"""Keeps the length of follow-up from giving away the outcome.

Visits end at death or discharge, so a model could read the answer from where a series stops. As
epidemiologists do against immortal time bias, all are then cut at one landmark, and those that end
before it are left out.
"""

from dataclasses import replace

import numpy as np
import scipy

from ...data.dataset import Dataset
from ...utils.arrays import Array

_TELLING = 0.01  # p-value
_LEAST_JUMP = 4  # usual steps
_RESTLESS, _LEAST_FILLED = 0.7, 4  # the share of steps at which a reading changes; steps


def up_to_landmark(dataset: Dataset, is_follow_up: bool, predicting: bool) -> Dataset:
    """How long a gesture or a word lasts is part of it, so only follow-up is cut unasked."""
    assert dataset.recipe is not None
    chosen = dataset.recipe.windows.first_steps
    lengths = _measured_lengths(dataset) if is_follow_up else dataset.lengths
    if predicting or chosen > lengths.max() or _chance_of_lengths(dataset, lengths) >= _TELLING:
        return dataset.first_points(chosen) if chosen else dataset
    steps, told = chosen or _landmark(dataset, lengths), "How long a series lasts tells its target"
    if not (is_follow_up or chosen):
        note = f"{told}. If that would not be known in practice, set “Use the first” to {steps:,}."
        return replace(dataset, notes=(*dataset.notes, note))
    kept, note = lengths >= steps, f"{told}, so only the first {steps:,} steps of each are used."
    left_out = dict(dataset.left_out or {})
    if shorter := int((~kept).sum()):
        note += f" Series that end sooner are left out: {shorter:,}."
        left_out["series that end before the landmark"] = shorter
    return replace(
        dataset[np.flatnonzero(kept)].first_points(steps),
        recipe=dataset.recipe.changed({"windows.first_steps": steps}),
        notes=(*dataset.notes, note),
        left_out=left_out,
    )


def _measured_lengths(dataset: Dataset) -> Array:
    """Without an end that was filled with zeros or the last values, where readings never rest."""
    values, lengths = dataset.values, dataset.lengths
    moves = abs(np.diff(values, axis=1)) > 0
    last = np.where(moves.any(axis=2), np.arange(1, values.shape[1]), 0).max(axis=1, initial=0)
    restless = moves.sum(axis=(0, 1)) > _RESTLESS * last.sum()
    frozen = (lengths - last >= _LEAST_FILLED) & (last > 0) & (restless.sum() > 1)
    if not frozen.any():
        return lengths
    # Pain that has eased to 0, or a score that has reached its top, is at rest and not filled in.
    rows, signs = np.flatnonzero(frozen), values[:, :, restless]
    held, before = signs[rows, last[rows]], signs[rows, last[rows] - 1]
    ends = (held == np.nanmin(signs, axis=(0, 1))) | (held == np.nanmax(signs, axis=(0, 1)))
    step = np.nansum(abs(np.diff(signs, axis=1)), axis=(0, 1)) / moves.sum(axis=(0, 1))[restless]
    eased = (ends & (abs(held - before) <= _LEAST_JUMP * step)).all(axis=1)
    return lengths if eased.mean() > 0.5 else np.where(frozen, last, lengths)


def _landmark(dataset: Dataset, lengths: Array) -> int:
    """It keeps the most of the class that loses most. A person counts for more than a step."""
    targets = dataset.known_targets
    groups = [lengths[targets == each] for each in dataset.classes] or [lengths]
    steps = np.unique(lengths)
    kept = np.min([(own[:, None] >= steps).mean(axis=0) for own in groups], axis=0)
    return int(steps[(steps * kept**2).argmax()])


def _chance_of_lengths(dataset: Dataset, lengths: Array) -> float:
    """That they would follow the target so closely by luck."""
    targets = dataset.targets
    if targets is None or np.ptp(lengths) == 0 or len(np.unique(targets)) < 2 or len(lengths) < 4:
        return 1.0
    if not dataset.classes:
        return float(scipy.stats.spearmanr(lengths, targets).pvalue)
    return float(
        scipy.stats.kruskal(*(lengths[targets == each] for each in dataset.classes)).pvalue
    )
