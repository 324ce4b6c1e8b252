"""What a site's own past says of its future: its levels, its season and its cycles."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..data.calendar import Pace
from ..data.history import History
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .fading import STALE, cycle_of, faded, fading_levels, fading_mean, same_phase
from .scale import Scale

YEAR, SEASON_BINS = 365.2425, 52

_HALF_LIVES = (0.25, 1, 3, 9, 27, 81, 1e6)  # steps
_UNREST_HALF_LIVES, _UNREST_DOUBT = (6, 50), 2  # steps; errors' worth of belief in the usual size
_SEASON_WIDTH = 0.08  # of a year, to each side
_YEAR_KEPT = 0.75  # of a year's weight, a year later
_FADED, _STALE_STEPS = 0.05, 4  # the weight, and the gap, at which recent values count as unknown
_TREND = 3  # a trend is a small difference of two levels, and may count this many times more
_LEAST_A_YEAR = 4  # steps

_LEVELS = len(_HALF_LIVES)
_BESIDE_SEASON = 4  # the level that the season alone stands in for
_SLOW = np.r_[3:_LEVELS, _LEVELS + 3 : 2 * _LEVELS]  # of the guesses
_SEASON_DOUBT, _SEASON_MEMORY = 2, 1000  # errors' worth of belief that it helps; steps

GUESSES = 2 * _LEVELS + 3
"""Each level, the season's part beside each, two trends, and the cycles."""

USUAL_GUESS, LAST_GUESS, MEAN_GUESS = np.zeros((3, GUESSES))
# Equal parts of the last value, a brief and a lasting level with their seasons, and the season.
USUAL_GUESS[[1, 3, _BESIDE_SEASON, _LEVELS + 1, _LEVELS + 3, 2 * _LEVELS - 1]] = 0.25
LAST_GUESS[_LEVELS] = 1  # moved on by the season, where that has been helping
MEAN_GUESS[_LEVELS - 1] = 1  # of all of a site's values so far


@stored("habits")
@dataclass(frozen=True)
class Habits(ReadOnly):
    """What training showed of all the sites together."""

    scale: Scale
    typical: float  # on that scale, for a site with no past
    typical_change: float
    wanders: bool  # it has not been seen to return to a level, so no old level is any guide
    cycles: tuple[int, ...]  # the steps in a day or a week, where these matter
    season: Array  # departures from a site's level round the year; NaN where none was seen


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


class Memory:
    def __init__(self, history: History, habits: Habits, shared: Array | None = None) -> None:
        """`shared` is the season of all sites, with a row for each year, if it is still growing."""
        self.history, self.habits, self._shared = history, habits, shared
        site, everywhere = history.site, np.arange(len(history.site))
        values = habits.scale.applied(history.values) if history.heard else history.values * np.nan
        self._scaled, self._cycles = values, []
        for length in habits.cycles:
            self._cycles.append((length, usual := cycle_of(values, history, length)[1]))
            values = values - same_phase(history, usual, everywhere, 0, length)
        self.values, self.known = values, faded(values, site, 1, 1)[1]
        self.went_negative = faded(np.minimum(history.values, 0), site, 1, 1)[0] * history.heard < 0
        self._levels = fading_levels(values, site, _HALF_LIVES, habits.typical)
        self._year = steps_a_year(history.pace)
        self.lasting = fading_mean(values, site, 2 * self._year or 1, self._levels[-1], STALE)
        # Where counts are low, so is the season's swing.
        self.sizes = abs(self.lasting) if habits.scale.root > 1 else np.ones(len(site))
        self._reach = int(_SEASON_WIDTH * self._year / 2)
        around = (self._around(each) for each in (np.nan_to_num(values), ~np.isnan(values)))
        self._seasons = [faded(each, site, _YEAR_KEPT, self._year or 1)[0] for each in around]
        departures = values - self._season(everywhere, 0)
        self._departures = fading_levels(departures, site, _HALF_LIVES[:-1], 0)
        self._seasoned = faded(departures, site, 0.5, 1)[1] > _FADED
        self._records: dict[int, Array] = {}

    def guesses(self, steps: Array, ahead: int) -> tuple[Array, Array, Array]:
        """The last value, what each of GUESSES would add to it, and whether the season is known."""
        last, differences, seasoned = self._guesses(steps, ahead)
        differences[:, _LEVELS : 2 * _LEVELS + 1] *= self._record(ahead)[steps, :1]
        return last, differences, seasoned

    def unrest(self, steps: Array, ahead: int, growth: float = 1) -> Array:
        """The size of the usual guess's latest errors, over a brief span and a long one.

        Until the first are due, they are taken to be `growth` times a typical step's change.
        """
        record, usual = self._record(ahead)[steps], growth * self.habits.typical_change
        return np.asarray(
            (record[:, 1::2] + _UNREST_DOUBT * usual) / (record[:, 2::2] + _UNREST_DOUBT)
        )

    def _guesses(self, steps: Array, ahead: int) -> tuple[Array, Array, Array]:
        levels = np.column_stack([each[steps] for each in self._levels])
        season, seasoned = self._season(steps, ahead), self._seasoned[steps]
        departed = [season + each[steps] for each in self._departures]
        seasonal = (
            np.column_stack([*departed, season]) - levels[:, [*range(_LEVELS - 1), _BESIDE_SEASON]]
        )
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
        """At each step, from the errors so far: how far the season has helped, and their sums."""
        ahead = 2 ** int(np.log2(ahead))  # near horizons err alike, and this takes a while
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
        agreed, claimed = lasting(said * change)[0], lasting(said**2 + 0 * change)[0]
        helped = np.clip((agreed + belief) / (claimed + belief), 0, 1)
        errors = abs(self._scaled - due(plain + helped * seasonal))
        sizes = chain(*(faded(errors, site, 0.5 ** (1 / each), 1) for each in _UNREST_HALF_LIVES))
        self._records[ahead] = record = np.column_stack([helped, *sizes])
        return record

    def _is_stale(self, steps: Array) -> Array:
        first = self.history.bounds[self.history.site[steps]]
        before = np.where(
            steps - _STALE_STEPS >= first, self.known[np.maximum(steps - _STALE_STEPS, 0)], 0
        )
        return np.asarray(self.known[steps] == before)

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
        sums += np.nan_to_num(shared * self.sizes[steps] + self.lasting[steps])
        years += ~np.isnan(shared)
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
