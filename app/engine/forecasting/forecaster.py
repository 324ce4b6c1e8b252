"""The linear readout of a forecast: the site's history gives a start, and the cube corrects it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Forecast, Timeline
from ..data.history import History, horizons_up_to
from ..snn.readouts.base import Features, Readout, Targets, readout_of
from ..snn.readouts.linear import RidgeReadout, surely_gained
from ..snn.settings import ReadoutSettings, Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import parallel_map
from ..utils.spread import at_levels, mean_of
from ..utils.stored import stored
from .from_history import HorizonFit
from .habits import learn_habits
from .memory import Habits, Memory

NO_HISTORY = "Nothing is known of this site's target up to then. Give its earlier values too."

_CHECKED_SHARE, _MOST_CHECKED = 0.3, 3000  # of the training period, and samples before it
_HALF_TRUSTED = 500  # samples
_LEAST_GAIN = 0.02  # of the held-out error, below which the cube narrows no interval


@stored("readout.forecast")
@dataclass(frozen=True)
class Forecaster(ReadOnly, Readout):
    bins = RidgeReadout.bins

    habits: Habits
    fits: tuple[HorizonFit, ...]  # the chosen horizon is the last
    correction: RidgeReadout  # with an output for each
    shares: Array  # of each correction, by how surely it helped
    narrowing: Array  # of each spread, by the cube
    forecast: Forecast

    @classmethod
    def fit_each(
        cls,
        features: Features,
        many_targets: Iterable[Targets],
        settings: ReadoutSettings,
        progress: Progress = SILENT,
    ) -> Iterator[Self]:
        timeline = features.timeline
        assert timeline is not None and timeline.history is not None
        steps, horizon = np.asarray(timeline.step), int(np.max(np.asarray(timeline.ahead)))
        known = timeline.history.up_to(steps + horizon)
        habits, memory = learn_habits(known)
        fits = parallel_map(
            lambda n: HorizonFit.of(known, habits, memory, n), horizons_up_to(horizon)
        )
        centres, spreads = _starts(fits, memory, steps)
        nearer, wanted = (
            known.at(steps[:, None], np.array([fit.ahead for fit in fits[:-1]], int)),
            [],
        )

        def residuals() -> Iterator[Targets]:
            for targets in many_targets:
                left = (habits.scale.applied(np.hstack([nearer, targets.y])) - centres) / spreads
                # The errors' quantiles hold their mean already.
                left = np.nan_to_num(left - np.nanmean(left, axis=0))
                wanted.append((targets.forecast, Targets(left, False, targets.units)))
                yield wanted[-1][1]

        for correction, rows, held_out in RidgeReadout.fits(
            features, residuals(), settings, progress, rough=True
        ):
            forecast, targets = wanted.pop()
            shares = _shares(targets[rows], held_out)
            gain = 1 - _left(targets.y[rows], shares * held_out)
            narrowing = np.ones(len(fits))
            if gain.max() > _LEAST_GAIN:
                narrowing = _checked_forward(features, targets, shares, settings, progress)
            correction = replace(correction, floor="none")
            yield cls(
                habits, tuple(fits), correction, shares, narrowing, forecast or Forecast(horizon)
            )

    @classmethod
    def fit(cls, features: Features, targets: Targets, settings: ReadoutSettings) -> Self:
        return next(cls.fit_each(features, [targets], settings))

    @property
    def horizons(self) -> Array:
        return np.array([fit.ahead for fit in self.fits])

    def describe(self) -> str:
        return (
            "ridge regression on each site's own earlier levels and seasons, corrected by "
            f"{self.correction.describe()}, with intervals from errors forward in time"
        )

    def choices(self, variables: tuple[str, ...]) -> tuple[str, ...]:
        habits = self.habits
        parts = ["level", *["season"] * (not np.isnan(habits.season).all())]
        parts += [f"cycle of {steps} steps" for steps in habits.cycles]
        sources = " and ".join(parts)
        return (
            f"The target is forecast on {habits.scale.name}, from each site's {sources}.",
            f"The cube's correction counts {self.shares[-1]:.0%}, by how much it had to learn "
            "from and how surely it helped on held-out samples.",
        )

    def quantiles(self, features: Features) -> Array:
        """Samples x horizons x levels."""
        memory, steps, scale = *self._memory(features), self.habits.scale
        corrections, found = self.shares * self.correction.predict(features), []
        for fit, correction, narrowing in zip(
            self.fits, corrections.T, self.narrowing, strict=True
        ):
            centres = fit.centres(memory, steps)
            centres = centres + correction * fit.spreads(memory, steps, centres)
            spreads = narrowing * fit.spreads(memory, steps, centres)
            found.append(scale.undone(centres[:, None] + spreads[:, None] * fit.errors_at(centres)))
        if scale.lowest is None:
            return np.stack(found, axis=1)
        # A series that has now gone below 0 is no count after all.
        lowest = np.where(memory.went_negative[steps], -np.inf, scale.lowest)
        return np.asarray(np.maximum(np.stack(found, axis=1), lowest[:, None, None]))

    def own_horizons(self, features: Features) -> Array:
        """The place of each sample's among the horizons."""
        timeline = features.timeline
        if timeline is None or timeline.ahead is None:
            return np.full(len(features.values), len(self.fits) - 1)
        return np.asarray(abs(timeline.ahead[:, None] - self.horizons).argmin(axis=1))

    def means(self, quantiles: Array) -> Array:
        """Samples x horizons."""
        medians, leans = at_levels(quantiles, 0.5), np.array([fit.lean for fit in self.fits])
        return np.asarray(medians + leans * (mean_of(quantiles) - medians))

    def predict(self, features: Features) -> Array:
        means = self.means(self.quantiles(features))
        return np.take_along_axis(means, self.own_horizons(features)[:, None], axis=1)

    def problems(self, timeline: Timeline | None) -> Array | str:
        if timeline is None or timeline.history is None or not timeline.history.heard:
            return ""
        memory = self._remembered(timeline.history)
        return np.where(memory.known[timeline.step] > 0, "", NO_HISTORY)

    def influence(self, features: Features) -> Array:
        own = self.own_horizons(features)
        return np.asarray(self.correction.pushes(features, own) * self.shares[own, None])

    def partial_fit(self, features: Features, targets: Targets) -> Self:
        memory, steps = self._memory(features)
        outcomes = memory.history.at(steps[:, None], self.horizons)
        outcomes[:, -1] = targets.y[:, 0]
        centres, spreads = _starts(self.fits, memory, steps)
        left = np.nan_to_num(self.habits.scale.applied(outcomes) - centres) / spreads / self.shares
        taught = self.correction.partial_fit(features, Targets(left, False, targets.units))
        return replace(self, correction=taught)

    def _memory(self, features: Features) -> tuple[Memory, Array]:
        """Samples that come without a history have only their own windows."""
        if (timeline := features.timeline) is not None and timeline.history is not None:
            return self._remembered(timeline.history), np.asarray(timeline.step)
        history = History.of_windows(features.values, self.forecast.variable)
        return Memory(history, replace(self.habits, cycles=())), history.bounds[1:] - 1

    def _remembered(self, history: History) -> Memory:
        """Samples are predicted a few at a time, and all share one history."""
        memory: Memory | None = history.worked_out.get("memory")
        if memory is None or memory.habits is not self.habits:
            history.worked_out["memory"] = memory = Memory(history, self.habits)
        return memory


def readout_for(settings: Settings, features: Features, targets: Targets) -> type[Readout]:
    chosen, timeline = readout_of(settings), features.timeline
    has_history = timeline is not None and timeline.history is not None
    return Forecaster if has_history and chosen is RidgeReadout and not targets.classes else chosen


def _starts(fits: Sequence[HorizonFit], memory: Memory, steps: Array) -> tuple[Array, Array]:
    """Samples x horizons. The cube corrects in spreads, so that it moves a quiet site little."""
    centres = [fit.centres(memory, steps) for fit in fits]
    spreads = [fit.spreads(memory, steps, each) for fit, each in zip(fits, centres, strict=True)]
    return np.column_stack(centres), np.maximum(
        np.column_stack(spreads), 1e-9 * abs(centres[-1]).max() + 1e-30
    )


def _left(wanted: Array, said: Array) -> Array:
    """By horizon, the share of the error that remains."""
    return np.asarray(np.sqrt(((wanted - said) ** 2).sum(0) / ((wanted**2).sum(axis=0) + 1e-300)))


def _shares(targets: Targets, held_out: Array) -> Array:
    """The readout's own choices are sound once it has many samples, and with few they are luck."""
    pairs, count = zip(targets.y.T, held_out.T, strict=True), len(held_out)
    sure = [surely_gained(wanted, said, targets.units) for wanted, said in pairs]
    return np.maximum(sure, (_left(targets.y, held_out) < 1) * count / (count + _HALF_TRUSTED))


def _checked_forward(
    features: Features,
    targets: Targets,
    shares: Array,
    settings: ReadoutSettings,
    progress: Progress,
) -> Array:
    """What the cube leaves of the errors late in the training period, having learned before it."""
    timeline = features.timeline
    assert timeline is not None
    start = np.quantile(timeline.end, 1 - _CHECKED_SHARE)
    before, after = (
        np.flatnonzero(timeline.target_time <= start),
        np.flatnonzero(timeline.end > start),
    )
    if min(len(before), len(after)) < 8:
        return np.ones(len(shares))
    before, after = (each[:: -(-len(each) // _MOST_CHECKED)] for each in (before, after))
    readout = next(
        RidgeReadout.fits(features[before], [targets[before]], settings, progress, rough=True)
    )[0]
    said = replace(readout, floor="none").predict(features[after])
    return np.minimum(1, _left(targets.y[after], shares * said))
