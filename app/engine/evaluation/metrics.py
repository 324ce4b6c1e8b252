"""Scores, with intervals that resample whole subjects or time blocks."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..utils.arrays import Array, ReadOnly

_Z = 1.96
_RESAMPLES = 1000
_LEAST_UNITS = 4  # with fewer, resampling gives a falsely narrow interval

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "subject_accuracy": "Accuracy by subject",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}


@dataclass(frozen=True)
class Scorer(ReadOnly):
    """Scores any outputs for the same tested samples. All share one set of resamples, so that
    differences between models are paired."""

    truth: Array  # class numbers, or values
    class_count: int  # 0 for values
    positive: int  # of two classes, the one whose detection is the sensitivity
    units: Array
    by_subject: bool

    def weights(self, seed: int) -> Array:
        """How often each unit counts: once in the first row, then as resampled."""
        count = self.units.max() + 1
        rows = _RESAMPLES if count >= _LEAST_UNITS else 0
        rows = min(rows, max(100, 20_000_000 // count))
        drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), rows)
        return np.vstack([np.ones(count), drawn])

    def scores(self, outputs: Array, weights: Array) -> dict[str, Array]:
        """Each score under each row of weights; NaN where it is undefined."""
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.class_count:
                return self._class_scores(outputs, weights)
            return self._value_scores(outputs[:, 0], weights)

    def interval(self, name: str, resampled: Array) -> tuple[float, float] | None:
        """Resampling cannot imagine an error where it saw none, so the interval of a share is
        kept at least as wide as Wilson's would be for a perfect or a nil score."""
        span = interval(resampled)
        if span is None or not self.class_count:
            return span
        members = np.ones(len(self.truth), bool)
        if self.class_count == 2 and name in ("sensitivity", "specificity"):
            members = (self.truth == self.positive) == (name == "sensitivity")
        doubt = _Z**2 / (len(np.unique(self.units[members])) + _Z**2)
        return min(span[0], 1 - doubt), max(span[1], doubt)

    def main_score(self, outputs: Array) -> float:
        """Balanced accuracy or RMSE alone, for when there are many outputs to score."""
        if not self.class_count:
            return float(np.sqrt(np.mean((outputs[:, 0] - self.truth) ** 2)))
        counts = self.confusion(outputs)
        sizes = counts.sum(axis=1)
        return float(np.mean(counts.diagonal()[sizes > 0] / sizes[sizes > 0]))

    def confusion(self, outputs: Array) -> Array:
        """True classes down, predicted across."""
        cells = self.truth * self.class_count + outputs.argmax(axis=1)
        return np.bincount(cells, minlength=self.class_count**2).reshape(self.class_count, -1)

    def _total(self, per_sample: Array, weights: Array) -> Array:
        return np.asarray(weights @ self._per_unit(per_sample))

    def _per_unit(self, per_sample: Array) -> Array:
        totals = np.zeros((self.units.max() + 1, *per_sample.shape[1:]))
        np.add.at(totals, self.units, per_sample)
        return totals

    def _class_scores(self, outputs: Array, weights: Array) -> dict[str, Array]:
        classes = np.arange(self.class_count)
        actual, said = self.truth[:, None] == classes, outputs.argmax(axis=1)[:, None] == classes
        sizes, hits = self._total(actual, weights), self._total(actual & said, weights)
        rejections = self._total(~actual & ~said, weights)
        recall, rejection = hits / sizes, rejections / (sizes.sum(axis=1, keepdims=True) - sizes)
        reported = [self.positive] if self.class_count == 2 else list(classes)
        areas = np.column_stack([self._auc(outputs[:, c], actual[:, c], weights) for c in reported])
        present = np.where(sizes > 0, 0, np.nan)[:, reported]
        scores = {
            "accuracy": hits.sum(axis=1) / sizes.sum(axis=1),
            "balanced_accuracy": _mean_of_known(recall),
            "sensitivity": _mean_of_known(recall[:, reported]),
            "specificity": _mean_of_known(rejection[:, reported] + present),
            "auc": _mean_of_known(areas),
        }
        members = self._per_unit(actual)
        if self.by_subject and ((members > 0).sum(axis=1) == 1).all():
            votes = self._per_unit(said)
            leading = votes == votes.max(axis=1, keepdims=True)
            credit = (leading & (members > 0)).sum(axis=1) / leading.sum(axis=1)  # ties share it
            scores["subject_accuracy"] = weights @ credit / weights.sum(axis=1)
        return scores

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

    def _value_scores(self, predicted: Array, weights: Array) -> dict[str, Array]:
        error, centred = predicted - self.truth, self.truth - self.truth.mean()
        parts = np.column_stack([np.ones(len(error)), error**2, abs(error), centred, centred**2])
        count, squares, sizes, level, spread = self._total(parts, weights).T
        variation = spread - level**2 / count
        explained = np.where(variation > 1e-12 * spread, 1 - squares / variation, np.nan)
        return {"rmse": np.sqrt(squares / count), "mae": sizes / count, "r2": explained}


def interval(resampled: Array) -> tuple[float, float] | None:
    """The middle 95 % of a score's resamples."""
    known = resampled[1:][np.isfinite(resampled[1:])]
    if not len(known):
        return None
    low, high = np.percentile(known, [2.5, 97.5])
    return float(low), float(high)


def format_score(name: str, value: float) -> str:
    if not np.isfinite(value):
        return "n/a"
    if name in ("rmse", "mae"):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    return f"{value:.2f}" if name in ("auc", "r2") else f"{value:.1%}"


def _mean_of_known(columns: Array) -> Array:
    return np.asarray(np.nansum(columns, axis=1) / np.isfinite(columns).sum(axis=1))


def main_score_name(has_classes: bool) -> str:
    return "balanced_accuracy" if has_classes else "rmse"
