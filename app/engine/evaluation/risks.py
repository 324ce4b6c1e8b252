"""How far held-out risks can be believed, and what each threshold on them would do."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.prevalence import restated
from ..utils.arrays import Array
from .cross_validation import Evaluation
from .intervals import wilson
from .metrics import format_risk

_MOST_BINS, _LEAST_IN_BIN = 10, 15
_OPEN = 1e-9, 1 - 1e-9  # a threshold of 0 or 1 has no odds
LEAST_TO_TELL = 15  # subjects or samples, for a predictive value


class Rates(NamedTuple):
    hits: Array
    false_alarms: Array
    right_alarms: Array  # the positive predictive value
    right_all_clears: Array  # the negative one


@dataclass(frozen=True)
class HeldOutRisks:
    """Of one class against the rest."""

    label: str
    risks: Array
    happened: Array
    prevalence: float
    owners: Array  # each sample's subject, or else its own number

    @classmethod
    def of(
        cls,
        evaluation: Evaluation,
        number: int,
        prevalence: float | None = None,
        threshold: float | None = None,
    ) -> "HeldOutRisks":
        """For a model with that `threshold`, in a population with that `prevalence`.

        Each fold's odds are scaled so that its own threshold falls on the model's.
        """
        label, risks = evaluation.classes[number], evaluation.prediction.outputs[:, number]
        happened = evaluation.truth == label
        if threshold is not None:
            risks = restated(risks, evaluation.prediction.bars[:, number].clip(*_OPEN), threshold)
        owners = np.arange(len(risks)) if evaluation.subjects is None else evaluation.subjects
        return cls(label, risks, happened, prevalence or float(happened.mean()), owners)

    def are_enough(self, thresholds: Array) -> tuple[Array, Array]:
        """Whether enough got an alarm, and an all-clear. A few are often all right by luck."""
        lowest, highest = np.ones(self.owners.max() + 1), np.zeros(self.owners.max() + 1)
        np.minimum.at(lowest, self.owners, self.risks)
        np.maximum.at(highest, self.owners, self.risks)
        alarmed = len(highest) - np.searchsorted(np.sort(highest), thresholds)
        cleared = np.searchsorted(np.sort(lowest), thresholds)
        return alarmed >= LEAST_TO_TELL, cleared >= LEAST_TO_TELL

    def rates(self, thresholds: Array) -> Rates:
        hits, false_alarms = (
            1 - np.searchsorted(np.sort(self.risks[side]), thresholds) / max(1, side.sum())
            for side in (self.happened, ~self.happened)
        )
        found, mistaken = hits * self.prevalence, false_alarms * (1 - self.prevalence)
        missed, cleared = self.prevalence - found, 1 - self.prevalence - mistaken
        with np.errstate(invalid="ignore"):
            return Rates(
                hits, false_alarms, found / (found + mistaken), cleared / (cleared + missed)
            )

    def words(self, threshold: float) -> str:
        hits, false_alarms, right, clear = (
            "n/a" if np.isnan(rate[0]) else f"{rate[0]:.0%}"
            for rate in self.rates(np.array([threshold]))
        )
        few = "" if np.all(self.are_enough(np.array([threshold]))) else ", but these rest on few"
        return (
            f"From a risk of {format_risk(threshold, 1)}, it finds {hits} of “{self.label}”, with "
            f"a false alarm for {false_alarms} of the others. {right} of its alarms are right, and "
            f"{clear} of its all-clears{few}."
        )

    def calibration(self, units: Array | None) -> tuple[Array, ...]:
        """For bins of equal size: the mean risk, the share that happened, and its limits."""
        count = int(np.clip(len(self.risks) // _LEAST_IN_BIN, 2, _MOST_BINS))
        shuffled = np.random.default_rng(0).permutation(len(self.risks))  # ties have no order
        order = shuffled[self.risks[shuffled].argsort(kind="stable")]
        bins = [each for each in np.array_split(order, count) if len(each)]
        said, seen = (
            np.array([a[each].mean() for each in bins]) for a in (self.risks, self.happened)
        )
        sizes = [len(each if units is None else np.unique(units[each])) for each in bins]
        return said, seen, *wilson(seen, np.array(sizes))
