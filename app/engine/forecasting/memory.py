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
_YEAR_KEPT, _CYCLE_KEPT, _CYCLE_DOUBT = 0.75, 0.97, 3
_STALE, _FADED = 1e-3, 0.05  # weights below which a mean gives way, and counts as unknown
_TREND = 3  # a trend is a small difference of two levels, and may count this many times more
_LEAST_A_YEAR = 4  # steps

_LEVELS = len(_HALF_LIVES)
_SLOW = np.r_[3:_LEVELS, _LEVELS + 3 : 2 * _LEVELS]
_SEASON_DOUBT, _SEASON_MEMORY = 2, 1000  # errors' worth of belief that it helps; steps

GUESSES = 2 * _LEVELS + 3
"""Each level, the season's part beside each, two trends, and the cycles."""

USUAL_GUESS, LAST_GUESS = np.zeros((2, GUESSES))
USUAL_GUESS[[1, 3, 4, _LEVELS + 1, _LEVELS + 3, 2 * _LEVELS - 1]] = 0.25
LAST_GUESS[_LEVELS] = 1  # moved on by the season, where that has been helping


@stored("habits")
@dataclass(frozen=True)
class Habits(ReadOnly):
    """What training showed of all the sites together."""

    scale: Scale
    typical: float  # on that scale, for a site with no past
    typical_change: float
    wanders: bool  # it has not been seen to return to a level, so no old level is any guide
    cycles: tuple[int, ...]  # the steps in a day or a week, where these matter
    season: (
        Array  # departures from a site's level round the year, in `sizes`; NaN where none was seen
    )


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


def _levels(values: Array, site: Array, half_lives: tuple[float, ...], usual: float) -> list[Array]:
    """After a gap each gives way to the next slower, and the slowest to `usual`."""
    levels = [np.full(len(site), float(usual))]
    for half_life in reversed(half_lives):
        levels.insert(0, fading_mean(values, site, half_life, levels[0], _STALE))
    return levels[:-1]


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
        self.went_negative = faded(np.minimum(history.values, 0), site, 1, 1)[0] * history.heard < 0
        self._levels = _levels(values, site, _HALF_LIVES, habits.typical)
        self._year = steps_a_year(history.pace)
        self.lasting = fading_mean(values, site, 2 * self._year or 1, self._levels[-1], _STALE)
        # Where counts are low, so is the season's swing.
        self.sizes = abs(self.lasting) if habits.scale.root > 1 else np.ones(len(site))
        self._reach = int(_SEASON_WIDTH * self._year / 2)
        around = (self._around(each) for each in (np.nan_to_num(values), ~np.isnan(values)))
        self._seasons = [faded(each, site, _YEAR_KEPT, self._year or 1)[0] for each in around]
        departures = values - self._season(everywhere, 0)
        self._departures = _levels(departures, site, _HALF_LIVES[:-1], 0)
        self._seasoned = faded(departures, site, 0.5, 1)[1] > _FADED
        self._records: dict[int, Array] = {}

    def guesses(self, steps: Array, ahead: int) -> tuple[Array, Array, Array]:
        """The last value, what each of GUESSES would add to it, and whether the season is known."""
        last, differences, seasoned = self._guesses(steps, ahead)
        differences[:, _LEVELS : 2 * _LEVELS + 1] *= self._record(ahead)[steps, :1]
        return last, differences, seasoned

    def unrest(self, steps: Array, ahead: int) -> Array:
        """The size of the usual guess's latest errors, over a brief span and a long one."""
        return np.asarray(self._record(ahead)[steps, 1:])

    def _guesses(self, steps: Array, ahead: int) -> tuple[Array, Array, Array]:
        levels = np.column_stack([each[steps] for each in self._levels])
        season, seasoned = self._season(steps, ahead), self._seasoned[steps]
        departed = [season + each[steps] for each in self._departures]
        seasonal = np.column_stack([*departed, season]) - levels[:, [*range(_LEVELS - 1), 4]]
        # A departure needs a season behind it, unless there is nothing recent to depart.
        seasonal[~seasoned & ~self._is_stale(steps), :-1] = 0
        seasonal = np.nan_to_num(seasonal)
        cycle = np.zeros(len(steps))
        for length, usual in self._cycles:
            cycle += same_phase(self.history, usual, steps, ahead, length)
        trends = (_TREND * (each[:, 0] - each[:, 1]) for each in (seasonal, levels))
        differences = np.column_stack([levels - levels[:, :1], seasonal, *trends, cycle])
        if self.habits.wanders:
            differences[:, _SLOW] = 0
        return levels[:, 0] + cycle, differences, seasoned & ~np.isnan(season)

    def _record(self, ahead: int) -> Array:
        """At each step, from the errors so far: how far the season has helped, and their size."""
        ahead = 1 << ahead.bit_length() - 1  # near horizons err alike, and this takes a while
        if ahead in self._records:
            return self._records[ahead]
        site, everywhere = self.history.site, np.arange(len(self.values))
        made = (everywhere - self.history.bounds[site] >= ahead) & (np.roll(self.known, ahead) > 0)

        def due(said: Array) -> Array:
            return np.where(made, np.roll(said, ahead), np.nan)

        def lasting(values: Array) -> tuple[Array, Array]:
            return faded(values, site, 0.5 ** (1 / _SEASON_MEMORY), 1)

        last, differences, _ = self._guesses(everywhere, ahead)
        parts = differences * USUAL_GUESS
        plain, seasonal = last + parts[:, :_LEVELS].sum(axis=1), parts[:, _LEVELS:].sum(axis=1)
        # The season is judged on top of the last value, or a drift would pass for it.
        change, said = self._scaled - due(last), due(plain + seasonal - last)
        said[due(seasonal) == 0] = np.nan
        squares, count = lasting(change**2)
        belief = _SEASON_DOUBT * ahead * squares / (count + 1e-9) + 1e-300
        helped = (
            (lasting(said * change)[0] + belief) / (lasting(said**2 + 0 * change)[0] + belief)
        ).clip(0, 1)
        errors, usual = (
            abs(self._scaled - due(plain + helped * seasonal)),
            self.habits.typical_change,
        )
        sizes = (fading_mean(errors, site, each, usual, 2) for each in _UNREST_HALF_LIVES)
        self._records[ahead] = record = np.column_stack([helped, *sizes])
        return record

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
            sums + np.nan_to_num(shared * self.sizes[steps] + self.lasting[steps]),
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
