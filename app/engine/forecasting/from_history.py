"""A forecast from a site's history alone, and its spread, for one horizon."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..data.history import History
from ..utils.arrays import Array, ReadOnly
from ..utils.spread import error_quantiles
from ..utils.stored import stored
from .memory import GUESSES, LAST_GUESS, MEAN_GUESS, USUAL_GUESS, Habits, Memory, steps_a_year

_MOST_STEPS, _BLOCKS = 20_000, 6
_PENALTIES = (10, 50, 300)  # errors' worth of trust in the starting weights, for each step ahead
_PLAIN_ODDS = 0.1  # of starting from the last value, as suits a price, or the mean, as suits noise
_UNSEASONED = 0.1  # the weight of a site's first year, which is unlike all later ones
_ERRORS_HALF_LIFE = 0.2  # of the training period: late errors are most like those to come
_TEMPERED = 4  # twice what a likelihood would give, as neighbouring errors are alike
_HEIGHTS = (0.2, 0.6, 0.92)  # quantiles of the forecasts, at which the errors' shape is measured
_SKEW_TRUSTED = 10  # independent errors. With fewer, a long tail is mostly ignorance
_MOST_TRUST, _TRUSTED = 0.6, 60  # independent errors, at which the spread's own fit counts half


@stored("horizon_fit")
@dataclass(frozen=True)
class HorizonFit(ReadOnly):
    ahead: int
    weights: Array  # of the memory's guesses
    spread_weights: Array
    floor: float  # the lowest scaled value, from which the spread may grow
    heights: Array  # a low, a middling and a high forecast
    errors: Array  # at each of those, their quantiles, in spreads
    growth: float = 1.0  # the usual error so far ahead, in typical changes of one step
    lean: float = 1.0  # of the forecast, from the median toward the quantiles' mean

    @classmethod
    def of(cls, known: History, habits: Habits, memory: Memory, ahead: int) -> "HorizonFit":
        """Every step with a known outcome teaches, whether or not a window ends there."""
        steps = np.arange(len(known.values))
        outcomes = habits.scale.applied(known.at(steps, ahead))
        usable = ~np.isnan(outcomes)
        if (recent := usable & ~np.isnan(known.values)).any():
            usable = recent
        steps = np.flatnonzero(usable)
        steps = steps[np.sort(np.random.default_rng(0).permutation(len(steps))[:_MOST_STEPS])]
        last, guesses, seasoned = memory.guesses(steps, ahead)
        worth = np.where(seasoned | (not steps_a_year(known.pace)), 1, _UNSEASONED)
        times = (known.stamps[steps], known.stamps_at(steps, ahead))
        # On its scale all errors are alike, but in the user's unit the restless times count most.
        changes = outcomes[steps] - last
        stakes = memory.unrest(steps, ahead)[:, 1] + 1e-300
        weights, errors = _fitted(guesses, changes, worth * (stakes / stakes.mean()), times, ahead)
        growth = float(abs(errors).mean() / (habits.typical_change or 1))
        floor, trust = float(np.nanmin(habits.scale.applied(known.values))), worth.sum() / ahead
        signs = _signs(memory.unrest(steps, ahead, growth), outcomes[steps] - errors, floor)
        age = (times[0].max() - times[0]) / (np.ptp(times[0]) or 1)
        fading = 0.5 ** (age / _ERRORS_HALF_LIFE)
        # Leaning on the late errors leaves fewer that count (Kish's effective sample size).
        worth, trust = worth * fading, trust * fading.mean() ** 2 / (fading**2).mean()
        spread = _spread_weights(signs, abs(errors), worth, trust)
        sizes = errors / np.maximum(signs @ spread, 1e-300)
        centres = outcomes[steps] - errors
        heights, everywhere = np.quantile(centres, _HEIGHTS), error_quantiles(sizes, worth, trust)
        shapes = []
        for near in _nearness(centres, heights).T:
            own = error_quantiles(sizes, worth * near + 1e-12, independent := trust * near.mean())
            shapes.append(everywhere + (own - everywhere) * independent / (independent + _TRUSTED))
        lean = float(trust / (trust + _SKEW_TRUSTED))
        return cls(ahead, weights, spread, floor, heights, np.array(shapes), growth, lean)

    def errors_at(self, centres: Array) -> Array:
        """A high forecast is more often too high than a low one is, and rarely far too low."""
        return np.asarray((_nearness(centres, self.heights)[:, :, None] * self.errors).sum(axis=1))

    def centres(self, memory: Memory, steps: Array) -> Array:
        last, guesses, _ = memory.guesses(steps, self.ahead)
        return np.asarray(last + (guesses * self.weights).sum(axis=1))

    def spreads(self, memory: Memory, steps: Array, centres: Array) -> Array:
        signs = _signs(memory.unrest(steps, self.ahead, self.growth), centres, self.floor)
        return np.asarray((signs * self.spread_weights).sum(axis=1))


def _fitted(
    guesses: Array, changes: Array, worth: Array, times: tuple[Array, Array], ahead: int
) -> tuple[Array, Array]:
    """The weights, and each step's error under weights that only earlier steps had taught.

    Ridge regressions from three starting points, and the last value as it is, are averaged
    by how well they forecast.
    """
    starts = (USUAL_GUESS, LAST_GUESS, MEAN_GUESS)

    def solved(rows: Array) -> Array:
        x, found = guesses[rows] * worth[rows, None], []
        products = x.T @ guesses[rows]
        tiny = 1e-9 * products.trace() + 1e-300
        for start in starts:
            left = changes[rows] - guesses[rows] @ start
            noise = ahead * (worth[rows] @ left**2 / (worth[rows].sum() + 1e-9))
            for penalty in _PENALTIES:
                system = products + (penalty * noise + tiny) * np.eye(GUESSES)
                found.append(start + np.linalg.solve(system, x.T @ left))
        return np.array([*found, LAST_GUESS])

    origins, due = times
    errors = np.empty((len(starts) * len(_PENALTIES) + 1, len(changes)))
    for block in np.array_split(np.unique(origins), _BLOCKS):
        if len(block):
            rows = (origins >= block[0]) & (origins <= block[-1])
            errors[:, rows] = changes[rows] - solved(due <= block[0]) @ guesses[rows].T
    sizes = (errors**2).sum(axis=1) + 1e-300
    independent = len(np.unique(origins)) / ahead
    odds = np.append(np.repeat([1, _PLAIN_ODDS, _PLAIN_ODDS], len(_PENALTIES)), _PLAIN_ODDS * 3) * (
        sizes.min() / sizes
    ) ** (independent / _TEMPERED)
    shares = odds / odds.sum()
    return shares @ solved(np.ones(len(changes), bool)), shares @ errors


def _nearness(centres: Array, heights: Array) -> Array:
    return np.column_stack([np.interp(centres, heights, one) for one in np.eye(len(heights))])


def _signs(unrest: Array, centres: Array, floor: float) -> Array:
    """What the size of an error may go with."""
    height = np.maximum(centres - floor, 0)
    return np.column_stack([unrest, np.ones(len(unrest)), height, np.sqrt(height)])


def _spread_weights(signs: Array, sizes: Array, worth: Array, independent: float) -> Array:
    roots = np.sqrt(worth)
    wanted, recent = (
        np.average(each, weights=worth) for each in (sizes, signs[:, :2].mean(axis=1))
    )
    # Errors that were not yet due will raise the unrest themselves, and must not count twice.
    factor = min(wanted / (recent + 1e-300), 1)
    plain = np.array([factor / 2, factor / 2, wanted - factor * recent, 0, 0])
    scale = np.abs(signs).max(axis=0) + 1e-300
    fitted = scipy.optimize.nnls(signs / scale * roots[:, None], sizes * roots)[0] / scale
    trust = _MOST_TRUST * independent / (independent + _TRUSTED)
    return np.asarray(trust * fitted + (1 - trust) * plain)
