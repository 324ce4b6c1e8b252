"""What a site's own past says of its future: its level over many spans, its season and its cycles.

Each is a mean in which older values fade, so a step's figure rests on no later step and no other
site.
"""

from dataclasses import dataclass

import numpy as np

from ..data.calendar import Pace
from ..data.history import History
from ..utils.arrays import Array, ReadOnly
from ..utils.jit import kernel
from ..utils.stored import stored
from .scale import Scale

YEAR, SEASON_BINS = 365.2425, 52

_HALF_LIVES = (0.25, 1, 3, 9, 27, 81, 1e6)  # steps
_UNREST_HALF_LIVES = (6, 50)
_SEASON_WIDTH = 0.08  # of a year, to each side
_YEAR_KEPT, _CYCLE_KEPT, _CYCLE_DOUBT = 0.85, 0.97, 3
_STALE, _FADED = 1e-3, 0.05  # weights below which a level, and a departure, give way
_TREND = 3  # a trend is a small difference of two levels, and may count this many times more
_LEAST_A_YEAR = 4  # steps

GUESSES = 2 * len(_HALF_LIVES) + 3
USUAL_GUESSES = (0, len(_HALF_LIVES) + 1, len(_HALF_LIVES) + 3, 2 * len(_HALF_LIVES) - 1)
"""The last value, the season with a brief and a lasting departure, and the season alone."""


@stored("habits")
@dataclass(frozen=True)
class Habits(ReadOnly):
    """What training showed of all the sites together."""

    scale: Scale
    typical: float  # on that scale, for a site with no past
    typical_change: float
    cycles: tuple[int, ...]  # the steps in a day or a week, where these matter
    season: Array  # departures from a site's level, round the year; NaN where none was seen


def steps_a_year(pace: Pace) -> int:
    """0 where there are no seasons."""
    steps = round(YEAR / pace.spacing * (5 / 7 if pace.working_days else 1))
    return steps if pace.clock == "date" and steps >= _LEAST_A_YEAR else 0


def possible_cycles(pace: Pace) -> list[int]:
    days = {"date": (1, 5 if pace.working_days else 7), "elapsed": (1,), "number": ()}[pace.clock]
    lengths = (each / pace.spacing for each in days)
    return [round(steps) for steps in lengths if steps > 1.5 and abs(steps - round(steps)) < 0.01]


def season_bins(stamps: Array) -> Array:
    return np.asarray(stamps / YEAR % 1 * SEASON_BINS, int)


@kernel
def faded(values: Array, site: Array, kept: float, lag: int) -> tuple[Array, Array]:
    """Running sums of the known values `lag` steps apart, and of their weights."""
    sums, weights = np.zeros(len(values)), np.zeros(len(values))
    for step in range(len(values)):
        if step >= lag and site[step - lag] == site[step]:
            sums[step], weights[step] = kept * sums[step - lag], kept * weights[step - lag]
        if not np.isnan(values[step]):
            sums[step] += values[step]
            weights[step] += 1
    return sums, weights


def fading_mean(
    values: Array, site: Array, half_life: float, usual: Array | float, doubt: float
) -> Array:
    """`usual` counts as `doubt` values."""
    sums, weights = faded(values, site, 0.5 ** (1 / half_life), 1)
    return np.asarray((sums + doubt * usual) / (weights + doubt))


def cycle_of(values: Array, history: History, length: int) -> tuple[Array, Array]:
    """Each step's departure from the cycle's mean, and the usual one at its phase up to then."""
    departures = values - fading_mean(values, history.site, length, 0, 1e-9)
    sums, weights = faded(departures, history.site, _CYCLE_KEPT, length)
    return departures, sums / (weights + _CYCLE_DOUBT)


def same_phase(
    history: History, usual: Array, steps: Array, ahead: Array | int, length: int, reach: int = 0
) -> Array:
    """Whole cycles before the step `ahead`: as few as leave it and its `reach` in the past."""
    earlier = steps + ahead - length * np.maximum(1, -(-(ahead + reach) // length))
    within = earlier >= history.bounds[history.site[steps]]
    return np.where(within, usual[np.where(within, earlier, 0)], 0)


class Memory:
    def __init__(self, history: History, habits: Habits, shared: Array | None = None) -> None:
        """`shared` is the season that all sites have: by year from 1970 in rows, if it changes."""
        self.history, self.habits, self._shared = history, habits, shared
        site, everywhere = history.site, np.arange(len(history.site))
        values = habits.scale.applied(history.values) if history.heard else history.values * np.nan
        self._scaled, self._cycles = values, []
        for length in habits.cycles:
            self._cycles.append((length, usual := cycle_of(values, history, length)[1]))
            values = values - same_phase(history, usual, everywhere, 0, length)
        self.values, self.known = values, faded(values, site, 1, 1)[1]
        self._levels = [np.full(len(site), habits.typical)]
        for half_life in reversed(_HALF_LIVES):
            self._levels.insert(0, fading_mean(values, site, half_life, self._levels[0], _STALE))
        self._year = steps_a_year(history.pace)
        self.lasting = fading_mean(values, site, 2 * self._year or 1, self._levels[-2], _STALE)
        self._reach = int(_SEASON_WIDTH * self._year / 2)
        around = (self._around(each) for each in (np.nan_to_num(values), ~np.isnan(values)))
        self._seasons = [faded(each, site, _YEAR_KEPT, self._year or 1)[0] for each in around]
        departures = values - self._season(everywhere, 0)
        self._departures = [fading_mean(departures, site, h, 0, _FADED) for h in _HALF_LIVES[:-1]]
        self._seasoned = faded(departures, site, 0.5, 1)[1] > _FADED
        self._unrest: dict[int, list[Array]] = {}

    def guesses(self, steps: Array, ahead: int) -> tuple[Array, Array, Array]:
        """The last value, how each of GUESSES differs from it, and whether the season is known."""
        levels, season = [each[steps] for each in self._levels[:-1]], self._season(steps, ahead)
        known = ~np.isnan(season)
        departed = [
            np.where(
                known & self._seasoned[steps] | known & (self._is_stale(steps)),
                season + each[steps],
                level,
            )
            for each, level in zip(self._departures, levels, strict=False)
        ]
        cycle = 0 * levels[0] + sum(
            same_phase(self.history, u, steps, ahead, n) for n, u in self._cycles
        )
        means = np.column_stack([*levels, *departed, np.where(known, season, levels[4])])
        trends = (_TREND * (each[0] - each[1]) for each in (levels, departed))
        differences = np.column_stack([means - means[:, :1], *trends, cycle])
        return levels[0] + cycle, differences, known & self._seasoned[steps]

    def unrest(self, steps: Array, ahead: int) -> Array:
        """The size of the usual guesses' latest errors, over a brief span and a long one."""
        ahead = 1 << ahead.bit_length() - 1  # near horizons err alike, and this takes a while
        if ahead not in self._unrest:
            history, everywhere = self.history, np.arange(len(self.values))
            last, guesses, _ = self.guesses(everywhere, ahead)
            said = last + guesses[:, USUAL_GUESSES].mean(axis=1)
            errors = abs(self._scaled - np.roll(said, ahead))
            errors[
                (everywhere - history.bounds[history.site] < ahead)
                | (np.roll(self.known, ahead) < 1)
            ] = np.nan
            usual = self.habits.typical_change
            self._unrest[ahead] = [
                fading_mean(errors, history.site, h, usual, 2) for h in _UNREST_HALF_LIVES
            ]
        return np.column_stack([each[steps] for each in self._unrest[ahead]])

    def _is_stale(self, steps: Array) -> Array:
        return np.asarray(self.known[steps] == self.known[np.maximum(steps - 4, 0)])

    def _season(self, steps: Array, ahead: int) -> Array:
        """The site's own values at that time of earlier years, with all sites' as one more year."""
        history = self.history
        if not self._year:
            return np.full(len(steps), np.nan)
        sums, years = (
            same_phase(history, each, steps, ahead, self._year, 2 * self._reach)
            for each in self._seasons
        )
        stamps = history.stamps[steps] + ahead * history.pace.spacing
        if self._shared is None:
            shared = self.habits.season[season_bins(stamps)]
        else:
            first = history.stamps.min() // YEAR
            year = np.minimum(stamps // YEAR - first, len(self._shared) - 1).astype(int)
            shared = self._shared[year, season_bins(stamps)]
        sums, years = (
            sums + np.nan_to_num(shared + self.lasting[steps]),
            years + ~np.isnan(shared),
        )
        return np.asarray(sums / np.where(years > 1e-6, years, np.nan))

    def _around(self, values: Array) -> Array:
        """Triangular means over the steps nearby, within each site."""
        history, steps = self.history, np.arange(len(values))
        first = np.maximum(steps - self._reach, history.bounds[history.site])
        last = np.minimum(steps + self._reach + 1, history.bounds[history.site + 1])
        for _ in range(2):
            totals = np.append(0, np.cumsum(values))
            values = (totals[last] - totals[first]) / (2 * self._reach + 1)
        return values
