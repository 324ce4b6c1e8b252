"""How well held-out forecasts did: by site, by horizon, and at the start of outbreaks."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..utils.arrays import Array
from ..utils.spread import at_levels, interval
from .forecasts import Forecasts

ONSET, CONTINUATION = "New outbreaks", "Continuing outbreaks"


@dataclass(frozen=True)
class ForecastScores:
    """A score is NaN where there is nothing to measure it on."""

    forecasts: int
    rmse: float
    mae: float
    last_value_mae: float
    coverage: float
    outbreaks: int  # times above the threshold
    caught: int
    false_alarms: int
    auc: float
    last_value_auc: float


@dataclass(frozen=True)
class _Outcomes:
    forecasts: Forecasts
    observed: Array
    latest: Array

    @classmethod
    def of(cls, forecasts: Forecasts) -> "_Outcomes":
        known = forecasts[~np.isnan(forecasts.observed)]
        return cls(known, known.observed, known.latest)

    def scores(self, rows: Array) -> ForecastScores:
        some, observed, latest = self.forecasts[rows], self.observed[rows], self.latest[rows]
        rmse = mae = coverage = np.nan
        if some.means is not None:
            medians = some.means if some.spread is None else at_levels(some.spread, 0.5)
            rmse, mae = np.sqrt(_mean((some.means - observed) ** 2)), _mean(abs(medians - observed))
        if some.spread is not None:
            low, high = interval(some.spread)
            coverage = _mean((low <= observed) & (observed <= high))
        judged = ~np.isnan(some.thresholds + some.chances)
        passed, warned = (observed > some.thresholds)[judged], some.warned[judged]
        nearness = np.nan_to_num(np.arcsinh(latest) - np.arcsinh(some.thresholds), nan=-np.inf)
        return ForecastScores(
            len(some),
            float(rmse),
            mae,
            _mean(abs(latest - observed)),
            coverage,
            int(passed.sum()),
            int((passed & warned).sum()),
            int((~passed & warned).sum()),
            _auc(some.chances[judged], passed, some.sites[judged]),
            _auc(nearness[judged], passed, some.sites[judged]),
        )

    def by(self, keys: Array) -> dict[int, ForecastScores]:
        order = keys.argsort(kind="stable")
        distinct, firsts = np.unique(keys[order], return_index=True)
        groups = zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False)
        return {key: self.scores(rows) for key, rows in groups}


def by_horizon(forecasts: Forecasts) -> dict[int, ForecastScores]:
    outcomes = _Outcomes.of(forecasts)
    return outcomes.by(outcomes.forecasts.ahead)


def by_site(forecasts: Forecasts) -> dict[str, ForecastScores]:
    outcomes, names = _Outcomes.of(forecasts), forecasts.history.names
    return {str(names[site]): each for site, each in outcomes.by(outcomes.forecasts.sites).items()}


def by_stage(forecasts: Forecasts) -> dict[str, ForecastScores]:
    """That an outbreak goes on is easy to say. It is its start that a warning is for."""
    outcomes = _Outcomes.of(forecasts)
    under_way = outcomes.latest > outcomes.forecasts.thresholds
    stages = ((ONSET, ~under_way), (CONTINUATION, under_way))
    return {stage: outcomes.scores(np.flatnonzero(rows)) for stage, rows in stages}


def _mean(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _auc(belief: Array, passed: Array, sites: Array) -> float:
    """Times are compared within each site, or knowing which sites are large would be skill."""
    if not len(belief):
        return np.nan
    sizes, counts = np.bincount(sites), np.bincount(sites, passed)
    ranks = scipy.stats.rankdata(sites * len(belief) + scipy.stats.rankdata(belief, "dense"))
    within = ranks - (sizes.cumsum() - sizes)[sites]
    beaten, pairs = within[passed].sum() - counts @ (counts + 1) / 2, counts @ (sizes - counts)
    return float(beaten / pairs) if pairs else np.nan
