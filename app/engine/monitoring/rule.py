"""What counts as a risk, and how high it must be for an alarm."""

from dataclasses import dataclass, replace

import numpy as np

from ...common.errors import InputError, listing
from ..data.dataset import Dataset
from ..data.recipe import Signals
from ..events.course import HELD, event_thresholds, quiet_class, threshold_of, voting_epochs
from ..model.model import Model
from ..model.prediction import Prediction
from ..outlook.forecasts import Forecasts, has_forecasts
from ..utils.arrays import Array
from ..utils.spread import chance_above

# An alarm waits for half of this, so it is shorter than on the timeline, which can look ahead.
_MOST_VOTING_SECONDS = 15


@dataclass(frozen=True)
class AlarmRule:
    title: str = ""  # what the risk is of; empty if nothing raises an alarm
    threshold: float = 0.5
    classes: tuple[str, ...] = ()  # any of which
    otherwise: str | None = None  # the class of a false alarm, if only one is left
    level: float | None = None  # that a value must pass, in place of the recipe's
    votes: int = 1  # windows whose median risk counts
    held: float = 1  # of the threshold: an alarm lasts while the risk is above this

    @classmethod
    def of(
        cls,
        model: Model,
        label: str | None = None,
        level: float | None = None,
        threshold: float | None = None,
    ) -> "AlarmRule":
        """The model's own, unless a class, a level of its value or a threshold is given."""
        if threshold is not None and not 0 < threshold < 1:
            raise InputError(
                f"A risk of {threshold:g} cannot be a threshold. Give one between 0 and 1."
            )
        if model.classes and level is not None:
            raise InputError("This model answers with classes, not values. Leave out --threshold.")
        if label is not None and label not in model.classes:
            known = listing(model.classes) or "none, as it predicts values"
            raise InputError(f"“{label}” is not one of the model's classes. They are: {known}.")
        rule = _for_classes(model, label) if model.classes else _for_values(model, level)
        return replace(rule, threshold=threshold or rule.threshold)

    @property
    def words(self) -> str:
        aim = f"An alarm is for {self.title}, from a risk of {self.threshold:.3g}."
        return aim if self.title else "Nothing raises an alarm."

    def risks(self, samples: Dataset, said: Prediction) -> Array:
        """NaN where there is none."""
        if self.classes:
            return np.asarray(said.outputs[:, np.isin(said.classes, self.classes)].sum(axis=1))
        if not said.classes and has_forecasts(samples):
            return Forecasts.of(self.applied_to(samples), said).chances
        if self.level is None or said.spread is None:
            return np.full(len(samples), np.nan)
        return chance_above(said.spread, np.full(len(samples), self.level))

    def applied_to(self, samples: Dataset) -> Dataset:
        if self.level is None or samples.recipe is None:
            return samples
        changes = {"windows.threshold": self.level, "windows.threshold_of": "all"}
        return replace(samples, recipe=samples.recipe.changed(changes))


def _for_classes(model: Model, label: str | None) -> AlarmRule:
    classes, signals = model.classes, model.recipe.signals if model.recipe else Signals()
    quiet = quiet_class(classes, signals)
    if quiet is not None and label != classes[quiet]:
        sought = (label,) if label else classes[:quiet] + classes[quiet + 1 :]
        undecided = Prediction(np.full((1, len(classes)), 1 / len(classes)), classes)
        own = threshold_of(model) or float(event_thresholds(model.calibrated(undecided), quiet)[0])
        votes = voting_epochs(signals, _MOST_VOTING_SECONDS)
        return AlarmRule(" or ".join(sought), own, sought, classes[quiet], None, votes, HELD)
    if (label := label or model.positive_class) is None:
        return AlarmRule()
    own = model.threshold or 0.5
    others = [name for name in classes if name != label]
    otherwise = others[0] if len(others) == 1 else None
    return AlarmRule(label, own if label == model.positive_class else 1 - own, (label,), otherwise)


def _for_values(model: Model, level: float | None) -> AlarmRule:
    windows = model.recipe.windows if model.recipe and model.forecasts_every_horizon else None
    threshold = 0.5 if windows is None else windows.warn_from / 100
    if level is not None:
        return AlarmRule(f"a value above {level:g}", threshold, level=level)
    return AlarmRule() if windows is None else AlarmRule(f"a value {windows.above}", threshold)
