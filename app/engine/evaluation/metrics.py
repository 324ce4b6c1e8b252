"""Scores, with intervals that resample whole subjects or time blocks."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..model.prediction import Prediction
from ..utils.arrays import Array, ReadOnly
from ..utils.spread import interval
from .intervals import Interval, share_interval, widened_interval

_RESAMPLES = 1000
_LEAST_UNITS = 4  # with fewer, resampling gives a falsely narrow interval

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "brier": "Brier score",
    "subject_accuracy": "Accuracy by subject",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "coverage": "In the 80% interval",
}


@dataclass(frozen=True)
class Estimate:
    resampled: Array  # the score under each row of weights; NaN where it is undefined
    interval: Interval | None

    @property
    def value(self) -> float:
        return float(self.resampled[0])


@dataclass(frozen=True)
class Scorer(ReadOnly):
    """Scores any outputs for the same tested samples. All share one set of resamples, so that
    differences between models are paired."""

    truth: Array  # class numbers, or values
    class_count: int  # 0 for values
    positive: int  # of two classes, the one whose detection is the sensitivity
    units: Array
    subjects: Array | None  # each within one unit, if they have several samples of one class
    inflation: float = 1  # of the variance, by folds that share samples

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    def weights(self, seed: int) -> Array:
        """How often each unit counts: once in the first row, then as resampled."""
        count = self.unit_count
        rows = _RESAMPLES if count >= _LEAST_UNITS else 0
        rows = min(rows, max(100, 20_000_000 // count))
        drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), rows)
        return np.vstack([np.ones(count), drawn])

    def scores(self, said: Prediction, weights: Array) -> dict[str, Estimate]:
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.class_count:
                return self._class_scores(said, weights)
            return self._value_scores(said, weights)

    def main_score(self, said: Prediction) -> float:
        """Balanced accuracy or RMSE alone, for when there are many outputs to score."""
        if not self.class_count:
            return float(np.sqrt(np.mean((said.answers - self.truth) ** 2)))
        counts = self.confusion(said)
        sizes = counts.sum(axis=1)
        return float(np.mean(counts.diagonal()[sizes > 0] / sizes[sizes > 0]))

    def confusion(self, said: Prediction) -> Array:
        return confusion_of(self.truth, said.chosen, self.class_count)

    def _total(self, per_sample: Array, weights: Array) -> Array:
        return np.asarray(weights @ self._per_unit(per_sample))

    def _per_unit(self, per_sample: Array) -> Array:
        totals = np.zeros((self.unit_count, *per_sample.shape[1:]))
        np.add.at(totals, self.units, per_sample)
        return totals

    def _class_scores(self, said: Prediction, weights: Array) -> dict[str, Estimate]:
        classes = np.arange(self.class_count)
        actual, chosen = self.truth[:, None] == classes, said.chosen[:, None] == classes
        reported = [self.positive] if self.class_count == 2 else classes[actual.any(axis=0)]
        right, members = actual & chosen, actual[:, reported]
        areas = np.column_stack(
            [self._auc(said.ranks[:, c], actual[:, c], weights) for c in reported]
        )
        fewest = np.minimum(*(self._effective_units(side) for side in (members, ~members)))
        errors = ((said.outputs - actual) ** 2).sum(axis=1) / (2 if self.class_count == 2 else 1)
        brier = self._total(errors, weights) / self._total(np.ones(len(errors)), weights)
        everyone = np.ones((len(actual), 1), bool)
        scores = {
            "accuracy": self._share(right.any(axis=1, keepdims=True), everyone, weights),
            "balanced_accuracy": self._share(right, actual, weights),
            "sensitivity": self._share(right[:, reported], members, weights),
            "specificity": self._share(~(actual | chosen)[:, reported], ~members, weights),
            "auc": self._mean_share(areas, fewest, fewest + np.inf),
            "brier": self._error(brier),
        }
        if (subject := self.subjects) is not None:
            first = np.zeros_like(everyone)
            first[np.unique(subject, return_index=True)[1]] = True
            correct = said.by_owner(subject).chosen[subject] == self.truth
            scores["subject_accuracy"] = self._share(correct[:, None] & first, first, weights)
        return scores

    def _share(self, hits: Array, among: Array, weights: Array) -> Estimate:
        """The mean, over columns, of the share of samples `among` some that are `hits`."""
        shares = self._total(hits, weights) / self._total(among, weights)
        return self._mean_share(shares, self._effective_units(among), among.sum(axis=0))

    def _mean_share(self, shares: Array, units: Array, most: Array) -> Estimate:
        return Estimate(_mean_of_known(shares), share_interval(shares, units, most, self.inflation))

    def _effective_units(self, among: Array) -> Array:
        """Kish's count, in which one large unit among small ones is little more than one."""
        sizes = self._per_unit(among)
        return np.asarray(sizes.sum(axis=0) ** 2 / (sizes**2).sum(axis=0))

    def _auc(self, belief: Array, actual: Array, weights: Array) -> Array:
        """The chance that a member outranks a non-member, ties counting half."""
        levels, rank = np.unique(belief, return_inverse=True)
        shape = (len(levels), weights.shape[1])
        inside, outside = (
            scipy.sparse.csr_array((np.ones(side.sum()), (rank[side], self.units[side])), shape)
            for side in (actual, ~actual)
        )
        areas = []
        for rows in np.array_split(weights, 1 + len(weights) * len(levels) // 2_000_000):
            members, others = inside @ rows.T, outside @ rows.T
            beaten = (members * (others.cumsum(axis=0) - others / 2)).sum(axis=0)
            areas.append(beaten / (members.sum(axis=0) * others.sum(axis=0)))
        return np.concatenate(areas)

    def _value_scores(self, said: Prediction, weights: Array) -> dict[str, Estimate]:
        error, centred = said.answers - self.truth, self.truth - self.truth.mean()
        missed = abs(said.medians - self.truth)
        parts = np.column_stack([np.ones(len(error)), error**2, missed, centred, centred**2])
        count, squares, sizes, level, spread = self._total(parts, weights).T
        variation = spread - level**2 / count
        unexplained = np.where(variation > 1e-12 * spread, squares / variation, np.nan)
        span = self._error(unexplained).interval
        return {
            "rmse": self._error(np.sqrt(squares / count)),
            "mae": self._error(sizes / count),
            "r2": Estimate(1 - unexplained, span and (1 - span[1], 1 - span[0])),
            "coverage": self._coverage(said, weights),
        }

    def _coverage(self, said: Prediction, weights: Array) -> Estimate:
        if said.spread is None:
            return Estimate(np.full(len(weights), np.nan), None)
        low, high = interval(said.spread)
        inside = ((low <= self.truth) & (self.truth <= high))[:, None]
        return self._share(inside, np.ones(inside.shape, bool), weights)

    def _error(self, resampled: Array) -> Estimate:
        """Widened as a ratio, since an error cannot fall below 0."""
        span = widened_interval(np.log(resampled + 1e-300), self.unit_count, self.inflation)
        return Estimate(
            resampled, span and (float(np.exp(span[0])), float(np.exp(min(700, span[1]))))
        )


def format_risk(risk: float, decimals: int = 0) -> str:
    """A rare outcome's must not read as none."""
    rarer = min(risk, 1 - risk)
    needed = 3 if 5e-6 < rarer < 0.001 else int(rarer <= 0.02)
    return f"{risk:.{max(decimals, needed)}%}"


def format_score(name: str, value: float) -> str:
    if not np.isfinite(value):
        return "n/a"
    if name in ("rmse", "mae"):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    if name == "brier":
        return f"{value:.3f}"
    return f"{value:.2f}" if name in ("auc", "r2") else f"{value:.1%}"


def _mean_of_known(columns: Array) -> Array:
    return np.asarray(np.nansum(columns, axis=1) / np.isfinite(columns).sum(axis=1))


def main_score_name(has_classes: bool) -> str:
    return "balanced_accuracy" if has_classes else "rmse"


def confusion_of(truth: Array, chosen: Array, class_count: int) -> Array:
    """True classes down, predicted across."""
    cells = truth * class_count + chosen
    return np.bincount(cells, minlength=class_count**2).reshape(class_count, -1)
