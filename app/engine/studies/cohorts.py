"""Compares cohorts or seasons with Welch's test."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from ...common.errors import InputError, listing
from ..data.dataset import Dataset
from ..evaluation.cross_validation import Evaluation
from ..utils.arrays import Array
from .personalised import mean_course
from .similarity import is_numeric, people_of, traits_of

OUTCOME, PERFORMANCE = "outcome", "performance"
_MOST_COHORTS = 12


@dataclass(frozen=True)
class Difference:
    cohorts: tuple[str, str]
    sizes: tuple[int, int]
    means: tuple[float, float]
    t: float
    degrees_of_freedom: float
    p_value: float
    corrected: float  # by Holm's method, for the number of pairs


def measure_of(dataset: Dataset, what: str, evaluation: Evaluation | None) -> tuple[str, Array]:
    """A title, and a number for each sample: its outcome, how well it was predicted, or a mean."""
    targets = dataset.known_targets
    if what == OUTCOME:
        if not dataset.classes:
            return "Target value", targets
        label = dataset.classes[dataset.positive]
        return f"Share that is {label}", (targets == label).astype(float)
    if what == PERFORMANCE:
        if evaluation is None:
            raise InputError("Comparing scores needs a result that is up to date. Press Run all.")
        said, values = evaluation.prediction.answers, np.full(len(dataset), np.nan)
        right = said == evaluation.truth if dataset.classes else abs(said - evaluation.truth)
        values[evaluation.tested] = right
        return "Accuracy" if dataset.classes else "Absolute error", values
    if what not in dataset.variables:
        known = listing((OUTCOME, PERFORMANCE, *dataset.variables))
        raise InputError(f"“{what}” cannot be compared. Choose from {known}.")
    return f"Mean {what}", mean_course(dataset.values[:, :, dataset.variables.index(what)].T)


def compare_cohorts(dataset: Dataset, trait: str, measure: Array) -> list[Difference]:
    """Welch's test of `measure` between the cohorts of a static variable; a person counts once."""
    cohorts, people = _cohorts(dataset, trait), people_of(dataset)
    if dataset.group_count == 1:
        people = np.arange(len(dataset))
    values = {}
    for name in np.unique(cohorts[cohorts != ""]):
        members = (cohorts == name) & np.isfinite(measure)
        person = np.unique(people[members], return_inverse=True)[1]
        if len(means := np.bincount(person, measure[members]) / np.bincount(person)) > 1:
            values[str(name)] = means
    if not 2 <= len(values) <= _MOST_COHORTS:
        raise InputError(
            f"{trait} gives {len(values)} cohorts of two or more people, and between 2 and "
            f"{_MOST_COHORTS} are needed. Choose another variable."
        )
    pairs = list(combinations(values, 2))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        tests = [scipy.stats.ttest_ind(values[a], values[b], equal_var=False) for a, b in pairs]
    chances = np.nan_to_num([test.pvalue for test in tests], nan=1)
    order, corrected = np.argsort(chances), np.empty(len(pairs))
    corrected[order] = np.minimum(
        1, np.maximum.accumulate(chances[order] * np.arange(len(pairs), 0, -1))
    )
    return [
        Difference(
            (a, b),
            (len(values[a]), len(values[b])),
            (float(values[a].mean()), float(values[b].mean())),
            *map(float, (test.statistic, test.df, chance, holm)),
        )
        for (a, b), test, chance, holm in zip(pairs, tests, chances, corrected, strict=True)
    ]


def _cohorts(dataset: Dataset, trait: str) -> Array:
    """A number with many values is cut at its median. Empty text marks the unknown."""
    traits = traits_of(dataset)
    if trait not in traits:
        raise InputError(f"There is no static variable “{trait}”. Use one of: {listing(traits)}.")
    column = traits[trait]
    if not is_numeric(column):
        return column
    known = np.isfinite(column)
    if len(np.unique(column[known])) <= 4:
        return np.where(known, np.char.mod("%g", column), "")
    middle = np.median(column[known])
    return np.where(known, np.where(column > middle, f"above {middle:g}", f"up to {middle:g}"), "")
