"""What a model says of some samples: risks or values, and the answers that follow from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..utils.arrays import Array, ReadOnly
from ..utils.spread import at_levels
from ..utils.stored import stored

_BY_CLASS = ("outputs", "thresholds", "ranking", "usual")
_OF_VALUES = ("spread", "by_horizon", "horizon_means")


@stored("prediction")
@dataclass(frozen=True)
class Prediction(ReadOnly):
    """What a model says of some samples."""

    outputs: Array  # samples x classes of probabilities, or one column of values; NaN if declined
    classes: tuple[str, ...]
    # Like `outputs`. The class whose probability is the largest multiple of its own is chosen.
    thresholds: Array | None = None
    # Like `outputs`, for ROC curves. Each fold's risks lean to its own mix of classes; these don't.
    ranking: Array | None = None
    problems: Array | None = None  # why each sample was declined; empty text if it was not
    # Like `outputs`: the risk of each class that its own members usually got in training.
    usual: Array | None = None
    spread: Array | None = None  # of a value: samples x its quantiles at `spread.LEVELS`
    by_horizon: Array | None = None  # of a forecast: the same for each horizon up to the chosen one
    horizon_means: Array | None = None  # samples x those horizons

    @classmethod
    def joined(cls, parts: Sequence["Prediction"]) -> "Prediction":
        """Those of several folds, one after another."""
        arrays = zip(*((p.outputs, p.bars, p.ranks, p.usual_risks) for p in parts), strict=True)
        outputs, thresholds, ranking, usual = map(np.concatenate, arrays)
        of_values = (
            None if any(each is None for each in arrays) else np.concatenate(arrays)
            for arrays in ([getattr(part, name) for part in parts] for name in _OF_VALUES)
        )
        return cls(outputs, parts[0].classes, thresholds, ranking, None, usual, *of_values)

    def __getitem__(self, samples: Array) -> "Prediction":
        return self._changed((*_BY_CLASS, *_OF_VALUES, "problems"), lambda array: array[samples])

    @property
    def of_values(self) -> dict[str, Array | None]:
        """What only a predicted value has."""
        return {name: getattr(self, name) for name in _OF_VALUES}

    @property
    def bars(self) -> Array:
        """The thresholds; equal for all classes if none were set."""
        even = np.full(self.outputs.shape, 1 / self.outputs.shape[1])
        return even if self.thresholds is None else self.thresholds

    @property
    def ranks(self) -> Array:
        """The ranking; the probabilities themselves if there is no other."""
        return self.outputs if self.ranking is None else self.ranking

    @property
    def usual_risks(self) -> Array:
        """What members of each class usually get; certainty if that is not known."""
        return np.ones(self.outputs.shape) if self.usual is None else self.usual

    @property
    def declined(self) -> Array:
        """Whether each sample went without an answer."""
        return np.zeros(len(self.outputs), bool) if self.problems is None else self.problems != ""

    @property
    def chosen(self) -> Array:
        """The number of each sample's class. Rounding keeps a tied vote tied."""
        return np.asarray((self.outputs / self.bars).round(9).argmax(axis=1))

    @property
    def answers(self) -> Array:
        """Labels or values. A sample that was declined has empty text, or NaN."""
        if self.classes:
            return np.where(self.declined, "", np.array(self.classes)[self.chosen])
        return self.outputs[:, 0]

    @property
    def medians(self) -> Array:
        """Of values: as likely to be too high as too low. The answers are the means."""
        return self.outputs[:, 0] if self.spread is None else at_levels(self.spread, 0.5)

    def declining(self, problems: Array) -> "Prediction":
        """Without the numbers of any sample that has a problem."""
        blank, names = problems != "", ("outputs", "ranking", *_OF_VALUES)
        said = self._changed(names, lambda array: np.where(blank, np.nan, array.T).T)
        return replace(said, problems=problems)

    def in_classes(self, classes: tuple[str, ...]) -> "Prediction":
        """With a column for every class, even one that the model never saw."""
        if classes == self.classes:
            return self
        spread = np.eye(len(classes))[[classes.index(label) for label in self.classes]]
        bars = self.bars @ spread + ~spread.any(axis=0)
        usual = self.usual_risks @ spread + ~spread.any(axis=0)
        outputs, ranks = self.outputs @ spread, self.ranks @ spread
        return Prediction(outputs, classes, bars, ranks, self.problems, usual)

    def by_owner(self, owners: Array) -> "Prediction":
        """The mean for each subject, numbered from 0. It needs answers for half their samples."""
        kept = ~self.declined
        counts = np.bincount(owners, kept)

        def mean(array: Array) -> Array:
            totals = [np.bincount(owners[kept], column[kept], len(counts)) for column in array.T]
            return np.where(counts > 0, totals / np.maximum(1, counts), 1).T

        said = replace(
            self._changed(_BY_CLASS, mean), spread=None, by_horizon=None, horizon_means=None
        )
        if self.problems is None:
            return said
        problems = np.full(len(counts), "", self.problems.dtype)
        problems[owners[~kept][::-1]] = self.problems[~kept][::-1]
        return said.declining(np.where(2 * counts < np.bincount(owners), problems, ""))

    def _changed(self, names: Sequence[str], change: Callable[[Array], Array]) -> "Prediction":
        present = {name: array for name in names if (array := getattr(self, name)) is not None}
        return replace(self, **{name: change(array) for name, array in present.items()})  # type: ignore[arg-type]
