"""Compares cohorts or seasons with t-tests."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import scipy

from ...common.errors import InputError, listing
from ..data.dataset import Dataset, spelled_as
from ..evaluation.cross_validation import Evaluation
from ..utils.arrays import Array
from .profiles import mean_course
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
    if what not in (OUTCOME, PERFORMANCE):
        what = spelled_as(what, (*dataset.variables, *dataset.classes))
    if what == OUTCOME and not dataset.classes:
        return "Target value", targets
    if what == OUTCOME or (what in dataset.classes and what not in dataset.variables):
        label = dataset.classes[dataset.positive] if what == OUTCOME else what
        return f"Share that is {label}", (targets == label).astype(float)
    if what == PERFORMANCE:
        if evaluation is None:
            raise InputError("Comparing scores needs a result that is up to date. Press Run all.")
        said, values = evaluation.prediction.answers, np.full(len(dataset), np.nan)
        right = said == evaluation.truth if dataset.classes else abs(said - evaluation.truth)
        values[evaluation.tested] = right
        return "Accuracy" if dataset.classes else "Absolute error", values
    if what not in dataset.variables:
        known = listing((OUTCOME, PERFORMANCE, *dataset.classes, *dataset.variables))
        raise InputError(f"“{what}” cannot be compared. Choose from {known}.")
    return f"Mean {what}", mean_course(dataset.values[:, :, dataset.variables.index(what)].T)


def compare_cohorts(
    dataset: Dataset, trait: str, measure: Array, bands: Sequence[float] = ()
) -> list[Difference]:
    """A t-test of `measure` between the cohorts of a static variable; a person counts once.

    A number is cut where each of the `bands` starts, or else at its median.
    """
    (cohorts, names), people = _cohorts(dataset, trait, bands), people_of(dataset)
    if dataset.group_count < 2:
        people = dataset.independent_units()[0]
    values, whose = {}, {}
    for name in names:
        members = (cohorts == name) & np.isfinite(measure)
        whose[str(name)], person = np.unique(people[members], return_inverse=True)
        if len(means := np.bincount(person, measure[members]) / np.bincount(person)) > 1:
            values[str(name)] = means
    if not 2 <= len(values) <= _MOST_COHORTS:
        raise InputError(
            f"{trait} gives {len(values)} cohorts of two or more people, and between 2 and "
            f"{_MOST_COHORTS} are needed. Choose another variable, or other bands."
        )
    pairs = list(combinations(values, 2))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        tests = [_test(values[a], values[b], whose[a], whose[b]) for a, b in pairs]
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


def _test(first: Array, second: Array, first_people: Array, second_people: Array) -> Any:
    """Where the same people are in both, as over the seasons, each is compared with themselves."""
    _, ours, theirs = np.intersect1d(first_people, second_people, return_indices=True)
    if len(ours) > 1 and 2 * len(ours) > max(len(first), len(second)):
        return scipy.stats.ttest_rel(first[ours], second[theirs])
    # Welch's test trusts a small cohort that happens to have no cases. Student's trusts that both
    # vary alike. The more cautious of the two does neither.
    both = (scipy.stats.ttest_ind(first, second, equal_var=alike) for alike in (False, True))
    return max(both, key=lambda test: test.pvalue)


def bands_in(text: str) -> list[float]:
    """As people type them: 50, 65, 80."""
    try:
        parts = re.split(r"[\s;]+|,(?=\s|\d\d)|,$", text.strip())
        return list(np.asarray_chkfinite([float(each.replace(",", ".")) for each in parts if each]))
    except ValueError:
        raise InputError(
            f"“{text}” is not a list of numbers. Type them as in 50, 65, 80."
        ) from None


def _cohorts(dataset: Dataset, trait: str, bands: Sequence[float]) -> tuple[Array, list[str]]:
    """Each sample's cohort, and the cohorts in order. Empty text marks the unknown."""
    traits = traits_of(dataset)
    if (trait := spelled_as(trait, traits)) not in traits:
        raise InputError(f"There is no static variable “{trait}”. Use one of: {listing(traits)}.")
    if not is_numeric(column := traits[trait]):
        if bands:
            raise InputError(f"{trait} is not a number, so it has no bands. Leave them out.")
        return column, np.unique(column[column != ""]).tolist()
    known = np.isfinite(column)
    if bands:
        cuts = np.unique(bands)
        between = (f"{low:g} to under {high:g}" for low, high in pairwise(cuts))
        names = [f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} and over"]
        places = np.digitize(column, cuts)
    elif len(distinct := np.unique(column[known])) <= 4:
        names, places = [f"{each:g}" for each in distinct], np.searchsorted(distinct, column)
    else:
        middle = np.median(column[known])
        names, places = [f"above {middle:g}", f"up to {middle:g}"], (column <= middle).astype(int)
    return np.array([*names, ""])[np.where(known, places, -1)], names
