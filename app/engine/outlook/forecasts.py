"""Forecasts as rows: each for one site and one date, made some steps before."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from ..data.dataset import Dataset
from ..data.history import History, horizons_up_to
from ..data.recipe import Windows
from ..data.thresholds import thresholds_at
from ..model.prediction import Prediction
from ..utils.arrays import Array
from ..utils.spread import chance_above


def has_forecasts(dataset: Dataset | None) -> bool:
    """Whether its samples forecast a table's target, or whether that passes a threshold."""
    if dataset is None or dataset.recipe is None:
        return False
    return dataset.history is not None and len(dataset.classes) <= 2


@dataclass(frozen=True)
class Forecasts:
    history: History
    windows: Windows
    step: Array  # of the history, at which each was made
    ahead: Array
    means: Array | None  # None for a model of classes; NaN where one was declined
    spread: Array | None
    thresholds: Array
    chances: Array  # of passing them
    warned: Array
    problems: Array

    @classmethod
    def of(cls, dataset: Dataset, said: Prediction, rows: Array | slice = slice(None)) -> Self:
        """Each sample's own. `rows` are those that were predicted."""
        timeline = dataset.timeline
        assert dataset.recipe is not None and timeline is not None and timeline.history is not None
        step, ahead = np.asarray(timeline.step)[rows], np.asarray(timeline.ahead)[rows]
        return cls._made(timeline.history, dataset.recipe.windows, step, ahead, said)

    @classmethod
    def by_horizon(cls, dataset: Dataset, said: Prediction, rows: Array) -> Self:
        """The same windows' forecasts for every horizon that the model has."""
        own = cls.of(dataset, said, rows)
        if said.by_horizon is None or said.horizon_means is None:
            return own
        horizons = horizons_up_to(own.windows.horizon)
        spread = said.by_horizon.reshape(-1, said.by_horizon.shape[2]).astype(float)
        step, ahead = own.step.repeat(len(horizons)), np.tile(horizons, len(own))
        every = Prediction(said.horizon_means.reshape(-1, 1), (), spread=spread)
        return cls._made(own.history, own.windows, step, ahead, every)

    @classmethod
    def _made(
        cls, history: History, windows: Windows, step: Array, ahead: Array, said: Prediction
    ) -> Self:
        if said.classes and windows.outcome == "value":  # the target is one of two numbers
            windows = windows.changed({"threshold": float(said.classes[0]), "threshold_of": "all"})
        thresholds = thresholds_at(history, windows, step, ahead)
        problems = np.full(len(step), "") if said.problems is None else said.problems
        if said.classes:
            label = windows.above if windows.above in said.classes else said.classes[-1]
            chances, warned = said.outputs[:, said.classes.index(label)], said.answers == label
            return cls(
                history, windows, step, ahead, None, None, thresholds, chances, warned, problems
            )
        chances = np.full(len(step), np.nan)
        if said.spread is not None:
            # A count passes 20 only by reaching 21.
            counted = history.are_counts[history.site[step]]
            chances = chance_above(
                said.spread, np.where(counted, np.floor(thresholds) + 0.5, thresholds)
            )
        warned = chances >= windows.warn_from / 100
        return cls(
            history,
            windows,
            step,
            ahead,
            said.answers,
            said.spread,
            thresholds,
            chances,
            warned,
            problems,
        )

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, rows: Array) -> Self:
        arrays = {part.name: getattr(self, part.name) for part in fields(self)}
        return replace(self, **{k: v[rows] for k, v in arrays.items() if np.ndim(v)})

    @property
    def sites(self) -> Array:
        return np.asarray(self.history.site[self.step])

    @property
    def stamps(self) -> Array:
        """The time that each is for."""
        return self.history.stamps_at(self.step, self.ahead)

    @property
    def observed(self) -> Array:
        return self.history.at(self.step, self.ahead)

    @property
    def latest(self) -> Array:
        """The last value known when each was made."""
        history = self.history
        known = np.where(np.isnan(history.values), -1, np.arange(len(history.values)))
        last = np.maximum.accumulate(known)[self.step]
        return np.where(last >= history.bounds[self.sites], history.values[last], np.nan)

    @property
    def are_past(self) -> Array:
        """Whether other sites have reported for that time already."""
        known = self.history.stamps[~np.isnan(self.history.values)]
        return np.asarray(self.stamps <= known.max(initial=-np.inf))

    def most_likely_first(self) -> Self:
        """Sites that have stopped reporting come last."""
        return self[
            np.lexsort((self.ahead, -np.nan_to_num(self.chances, nan=-1).round(4), self.are_past))
        ]
