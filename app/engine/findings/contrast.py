"""What a feature is compared with, and how chance would have done it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from ..data.dataset import Dataset
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array
from .results import HIGH
from .rhythms import orthonormal

DRAWS = 999

_LEAST_OWNERS, _MOST_BLOCKS = 8, 100
_MOST_SAMPLES, _MOST_UNITS = 8000, 3000
_LEAST_LEFT = 0.1
_WILD = 0.005  # the share of values, at each end, that are drawn in to the rest


@dataclass(frozen=True)
class Contrast:
    """Either each unit has one target, and the targets are shuffled among the units,
    or the target varies within each, and the sign of what each shows is tossed."""

    rows: Array  # the samples that take part
    targets: Array  # rows x labels
    labels: tuple[str, ...]
    units: Array  # numbered from 0
    unit_name: str
    between: bool
    seed: int
    owners: Array  # rows whose common level is set aside
    covariates: Array  # rows x whatever else is set aside
    discount: float = 1.0  # by which what happened is shrunk, where chance would look too tame

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def least_p(self) -> float:
        """How often chance repeats what happened, or its mirror image."""
        if not self.regressors.any():
            return 1.0
        draws = self.draws[0] if self.between else self.draws[0, 1:, :-1]
        real = draws[0] if self.between else np.ones(self.count)
        return float((abs(draws @ real) > 0.9999 * (real @ real)).mean())

    def given(self, columns: Array) -> "Contrast":
        return replace(self, covariates=np.column_stack([self.covariates, columns]))

    def adjusted(self, values: Array) -> Array:
        """Rows x features as they are compared: as units' means, or less what is set aside."""
        if self.between:
            means = _averaging(self.units) @ values
            return np.asarray(means - means.mean(axis=0))
        values, basis = self._centred(values), self._basis.astype(values.dtype)
        return np.asarray(values - basis @ (basis.T @ values) if basis.size else values)

    @cached_property
    def regressors(self) -> Array:
        adjusted = self.adjusted(self.targets)
        return np.asarray(adjusted / (np.linalg.norm(adjusted, axis=0) + 1e-12))

    def scores(self, values: Array) -> Array:
        """(1 or labels) x units x features, which `draws` turn into statistics.

        Where signs are tossed, a further last row holds what happened.
        """
        adjusted = self.adjusted(values)
        return adjusted[None] if self.between else np.stack([s @ adjusted for s in self._sums])

    @cached_property
    def _sums(self) -> list[Any]:
        """What is set aside was fitted to each unit too, and leaves it looking steadier than it is.

        Bell and McCaffrey's correction undoes that.
        """
        restored = self.regressors.copy()
        for unit in range(self.count) if self._basis.size else ():
            own = self.units == unit
            ways, sizes, _ = np.linalg.svd(self._basis[own], full_matrices=False)
            gains = np.maximum(1 - sizes**2, _LEAST_LEFT) ** -0.5 - 1
            restored[own] += ways * gains @ (ways.T @ restored[own])
        pairs = zip(restored.T, self.regressors.T, strict=True)
        return [
            scipy.sparse.vstack([_summing(self.units, own), _summing(0 * self.units, real)], "csr")
            for own, real in pairs
        ]

    @cached_property
    def draws(self) -> Array:
        """(Labels or 1) x draws x units. The first draw is what happened."""
        random = np.random.default_rng(self.seed)
        if self.between:
            orders = random.permuted(np.tile(np.arange(self.count), (DRAWS + 1, 1)), axis=1)
            orders[0] = np.arange(self.count)
            return np.asarray(self.regressors.T[:, orders] * np.sqrt(self.count - 1), np.float32)
        signs = random.choice([-1.0, 1.0], (1, DRAWS + 1, self.count + 1))
        signs[0, 0], signs[0, :, -1] = 0, self.discount * (np.arange(DRAWS + 1) == 0)
        return signs.astype(np.float32)

    def steadiness(self, values: Array, label: int) -> float:
        """Student's t for one feature, uncorrected."""
        scores = self.scores(values[:, None])[0 if self.between else label, :, 0]
        total = self.draws[label if self.between else 0, 0] @ scores
        share = min(0.999, total**2 / ((scores[: self.count] ** 2).sum() + 1e-12) / self.count)
        return float(np.sign(total) * np.sqrt((self.count - 1) * share / (1 - share)))

    def correlations(self, values: Array) -> Array:
        """Labels x features."""
        adjusted = self.adjusted(values)
        return np.asarray(self.regressors.T @ adjusted / (np.linalg.norm(adjusted, axis=0) + 1e-9))

    @cached_property
    def _basis(self) -> Array:
        centred = self._centred(self.covariates)
        sizes = np.linalg.norm(centred, axis=0)
        varying = sizes > 1e-8 * np.linalg.norm(self.covariates, axis=0)
        return orthonormal(centred[:, varying] / sizes[varying])

    def _centred(self, values: Array) -> Array:
        means = _averaging(self.owners).astype(values.dtype) @ values
        return np.asarray(values - means[self.owners])


def targets_of(dataset: Dataset) -> tuple[Array, tuple[str, ...]]:
    """A column for each class against the rest; one is enough for two classes, or a value."""
    y = y_of(dataset)
    if not dataset.classes:
        low, high = np.quantile(y, [_WILD, 1 - _WILD])
        return y.clip(low, high) if low < high else y, (HIGH,)
    kept = [dataset.positive] if len(dataset.classes) == 2 else list(range(y.shape[1]))
    return y[:, kept], tuple(dataset.classes[number] for number in kept)


def contrast_of(dataset: Dataset, random: np.random.Generator) -> Contrast:
    """For samples whose targets do not drift with time."""
    (targets, labels), (units, name) = targets_of(dataset), dataset.independent_units()
    units, time = _numbered(units), np.empty((len(dataset), 0))
    within = targets - (_averaging(units) @ targets)[units]
    between = 2 * (within**2).sum() <= len(dataset) * targets.var(axis=0).sum()
    owners = units
    few = len(np.unique(units[within.any(axis=1)])) < _LEAST_OWNERS
    if name == "centres":
        if units.max() < _LEAST_OWNERS and abs(within).max() > 1e-9:
            # Too few centres to compare, so each one's subjects are compared with one another.
            units, name, between = dataset.subjects, "subjects within their centres", False
    elif dataset.design == "recording" or (few and not between):
        whose = f" within {units.max() + 1} subjects" if name == "subjects" else ""
        units, name, between = _blocks(dataset, random), f"blocks of samples{whose}", False
        owners = units
        time = dataset.times[:, None].astype(float)[:, : int(_in_order(dataset))]
    most = _MOST_UNITS if units.max() >= _MOST_UNITS else _MOST_SAMPLES
    rows = _some(dataset, most, random)
    units, seed = _numbered(units[rows]), int(random.integers(2**31))
    owners = _numbered(owners[rows])
    # Each centre's mean uses up one of its subjects, which the tossing would not know.
    left = 1 if owners.max() == units.max() else 1 - (owners.max() + 1) / (units.max() + 1)
    known = (labels, units, name, between, seed, owners, time[rows], float(np.sqrt(left)))
    return Contrast(rows, targets[rows], *known)


def _in_order(dataset: Dataset) -> bool:
    return dataset.timeline is not None or dataset.design == "recording"


def _blocks(dataset: Dataset, random: np.random.Generator) -> Array:
    """Parts of each subject's samples, with every class in each where that can be."""
    owners = np.zeros(len(dataset), int) if dataset.clusters is None else dataset.clusters
    blocks, kinds = np.zeros(len(dataset), int), max(2, len(dataset.classes))
    most = _MOST_BLOCKS // len(np.unique(owners))
    for owner in np.unique(owners):
        own = np.flatnonzero(owners == owner)
        if _in_order(dataset):  # neighbouring runs, between which there is little drift
            runs = _numbered(dataset.runs[own])
            place = runs // max(kinds, (runs.max() + 1) // most // kinds * kinds)
        else:
            own = own[np.lexsort((random.random(len(own)), dataset.known_targets[own]))]
            place = np.arange(len(own)) % max(1, min(most, len(own) // kinds))
        blocks[own] = blocks.max() + 1 + place
    return _numbered(blocks)


def _some(dataset: Dataset, most: int, random: np.random.Generator) -> Array:
    """The rarer classes stay whole."""
    order = random.permutation(len(dataset))
    if dataset.classes:
        order = order[np.argsort(y_of(dataset)[order].cumsum(0)[y_of(dataset)[order] > 0])]
    return np.sort(order[:most])


def _numbered(keys: Array) -> Array:
    return np.unique(keys, return_inverse=True)[1]


def _averaging(units: Array) -> Any:
    return _summing(units, 1 / np.bincount(units)[units])


def _summing(units: Array, weights: Array) -> Any:
    return scipy.sparse.csr_array((weights.astype(np.float32), (units, np.arange(len(units)))))
