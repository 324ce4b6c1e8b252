"""Static variables, such as age, in which the classes differ as much as they may in the signals."""

from collections.abc import Mapping

import numpy as np
import scipy

from ....common.errors import listing
from ...data.dataset import CONFOUNDED, Dataset
from ...utils.arrays import Array
from ..tables.features import MOST_LEVELS
from ..tables.join import is_known

_LEAST_SHARE, _LUCK = 0.2, 0.01  # of the variation; over all the variables together


def confounders(dataset: Dataset) -> list[str]:
    """Only those that the model is not given: it could find them again in the signals."""
    if len(dataset.classes) < 2 or dataset.design != "subjects" or not dataset.static:
        return []
    if dataset.recipe is not None and dataset.recipe.inputs.static:
        return []
    _, first, subject = np.unique(dataset.subjects, return_index=True, return_inverse=True)
    labels = dataset.known_targets[first]
    if (labels[subject] != dataset.known_targets).any():
        return []
    others = {n: c[first] for n, c in dataset.static.items() if c is not dataset.centres}
    return confounder_notes({name: (own, labels) for name, own in others.items()})


def confounder_notes(traits: Mapping[str, tuple[Array, Array]]) -> list[str]:
    """Each trait comes with its subjects' classes."""
    names = [name for name, pair in traits.items() if _differs(*pair, _LUCK / len(traits))]
    return [
        f"{CONFOUNDED} in part by {listing(names)}. The score and the findings may show that, and "
        "not the condition. Compare groups that are matched in it."
    ] * bool(names)


def _differs(values: Array, labels: Array, luck: float) -> bool:
    """By Kruskal and Wallis's test of a number, or of each category against the rest."""
    values, labels = values[known := is_known(values) & is_known(labels)], labels[known]
    kinds, classes = np.unique(values), np.unique(labels)
    is_text = values.dtype.kind == "U"
    if min(len(kinds), len(classes)) < 2 or (is_text and len(kinds) > MOST_LEVELS):
        return False
    columns = [1.0 * (values == kind) for kind in kinds] if is_text else [values]
    tests = (scipy.stats.kruskal(*(each[labels == c] for c in classes)) for each in columns)
    return any(t.pvalue < luck and t.statistic > _LEAST_SHARE * len(labels) for t in tests)
