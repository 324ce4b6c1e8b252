"""Puts rows on regular time steps. A step holds only what was known by its end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....common.errors import InputError
from ...data.calendar import DAY_SECONDS, Clock, Pace, as_dates, month_ends
from ...data.montage import electrode_positions
from ...data.recipe import Reading
from ...utils.arrays import Array
from ...utils.memory import require_memory
from .datetimes import Times

STEP_DAYS = {
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "month": 30.4375,
    "year": 365.25,
}
EVERY_ROW = slice(None)

_TELLING_ROWS = 50_000
_OWN_STEP = 0.7  # of a step: a row that comes sooner after another may share its step
_SLACK = 1e-6  # of a step, for rounding errors


@dataclass(frozen=True)
class Steps:
    """The steps of every series, one series after another."""

    series: Array
    stamps: Array  # when each step ends
    spacing: float
    clock: Clock
    working_days: bool = False

    @property
    def pace(self) -> Pace:
        return Pace(self.spacing, self.clock, self.working_days)

    def __len__(self) -> int:
        return len(self.series)

    def place(self, series: Array, times: Array) -> Array:
        """The step that ends at, or next after, each time; -1 where there is none."""
        origin = min(self.stamps.min(), times.min())
        span = (max(self.stamps.max(), times.max()) - origin) / self.spacing + 2
        ends = self.series * span + (self.stamps - origin) / self.spacing
        found = np.searchsorted(ends, series * span + (times - origin) / self.spacing - _SLACK)
        found = np.minimum(found, len(self) - 1)
        ahead = (self.stamps[found] - times) / self.spacing
        reach = np.where(np.diff(self.series, prepend=-1)[found] == 0, 1.5, 1 - _SLACK)
        within = (self.series[found] == series) & (ahead > -_SLACK) & (ahead < reach)
        return np.where(within, found, -1)


def in_order(series: Array, times: Array) -> Array | slice:
    turns = np.diff(series)
    if ((turns > 0) | ((turns == 0) & (np.diff(times) >= 0))).all():
        return EVERY_ROW
    order = np.argsort(series.astype(np.min_scalar_type(series.max())), kind="stable")
    rising = (np.diff(times[order]) >= 0) | (np.diff(series[order]) > 0)
    return order if rising.all() else np.lexsort((times, series))


def usual_spacing(series: Array, times: Array) -> tuple[float, bool]:
    """The usual time between rows, and whether most rows keep to it."""
    order = np.lexsort((times[:_TELLING_ROWS], series[:_TELLING_ROWS]))
    gaps = np.diff(times[order])[np.diff(series[order]) == 0]
    if not len(gaps := gaps[gaps > 0]):
        return 1.0, True
    usual = float(np.quantile(gaps, 0.5, method="lower"))
    close = np.abs(gaps / usual - 1) < 0.3
    regular = close.mean() >= 0.5 and (gaps < _OWN_STEP * usual).mean() < 0.05
    return float(gaps[close].mean() if 27 < usual < 32 else usual), bool(regular)


def recorded_steps(
    series: Array,
    times: Times,
    reach: tuple[Array, Array] | None,
    spacing: float,
    working_days: bool = False,
) -> tuple[Steps, Array | slice]:
    """The rows' own times, with empty steps in the gaps and as far as other tables `reach`.

    Also gives the step of each row.
    """
    if reach is None and _is_even(series, times.values, spacing):
        return Steps(series, times.values, spacing, times.clock, working_days), EVERY_ROW
    order = in_order(series, times.values)
    owners, stamps = series[order], times.values[order]
    first = np.diff(owners, prepend=-1) > 0
    last = np.roll(first, -1)
    before = _steps_since_last_row(stamps / spacing, first)
    if working_days and times.clock == "date" and spacing == 1:
        days = stamps.astype(int).astype("datetime64[D]")
        before = np.where(first, 1, np.maximum(np.busday_count(np.roll(days, 1), days), before > 0))
    after = np.zeros_like(before)
    if reach is not None:
        early, late = stamps[first] - reach[0][owners[first]], reach[1][owners[last]] - stamps[last]
        before[first] += np.maximum(0, (early / spacing + 0.5) // 1 - 1).astype(int)
        after[last] = np.maximum(0, late / spacing + _SLACK).astype(int)
    places = np.cumsum(before + after) - after - 1
    count = int(places[-1] + after[-1] + 1)
    _require_steps(count)
    row = np.repeat(np.arange(len(places)), before + after)
    all_stamps = stamps[row] + (np.arange(count) - places[row]) * spacing
    if times.clock == "date" and spacing >= 1 and not (stamps % 1).any():
        all_stamps = all_stamps.round()
    all_stamps[places] = stamps
    of_rows = np.empty_like(places)
    of_rows[order] = places
    return Steps(owners[row], all_stamps, spacing, times.clock, working_days), of_rows


def _steps_since_last_row(times: Array, first: Array) -> Array:
    """Rows in quick succession count from the one that led them, or time would stand still."""
    gaps = np.diff(times, prepend=times[0])
    leads = first | (gaps >= _OWN_STEP)
    leader = np.maximum.accumulate(np.where(leads, np.arange(len(times)), 0))
    since = np.ceil(times - times[leader] - 0.5 - _SLACK)
    return np.select([first, leads], [1, np.rint(gaps)], np.diff(since, prepend=0)).astype(int)


def _is_even(series: Array, times: Array, spacing: float) -> bool:
    """Whether the rows are the steps already: in order, with no gap and no repeat."""
    turns = np.flatnonzero(series[1:] != series[:-1])
    gaps = np.diff(times)
    gaps[turns] = spacing
    even = gaps.min(initial=spacing) >= _OWN_STEP * spacing and gaps.max(initial=0) < 1.5 * spacing
    return bool(even and (series[turns] < series[turns + 1]).all())


def step_numbers(times: Times, reading: Reading) -> Array:
    """Which calendar step each time falls in."""
    clocks = {"unit": ["number"], "month": ["date"], "year": ["date"]}  # that each step can count
    if times.clock not in clocks.get(reading.step, ["date", "elapsed"]):
        kind = {"number": "plain numbers", "date": "dates", "elapsed": "hours and minutes"}
        raise InputError(
            f"The time column holds {kind[times.clock]}, which cannot be counted in this time "
            "step. Choose another time step."
        )
    if reading.step in ("month", "year"):
        unit = "datetime64[M]" if reading.step == "month" else "datetime64[Y]"
        return as_dates(times.values).astype(unit).astype(np.int64)
    days = times.values + (_days_into_week(reading) if times.clock == "date" else 0)
    return np.asarray(np.floor(days / step_length(reading) + _SLACK), np.int64)


def _days_into_week(reading: Reading) -> int:
    """Of day 0, which was a Thursday."""
    return (3 - reading.week_end) % 7 if reading.step == "week" else 0


def step_length(reading: Reading) -> float:
    every = 1 if reading.step in ("week", "month", "year") else reading.every
    return STEP_DAYS.get(reading.step, 1) * every


def calendar_steps(first: Array, last: Array, clock: Clock, reading: Reading) -> Steps:
    """Every step from each series' first to its last."""
    counts = np.maximum(0, last - first + 1)
    _require_steps(int(counts.sum()))
    series = np.repeat(np.arange(len(counts)), counts)
    numbers = np.arange(len(series)) - (counts.cumsum() - counts - first)[series]
    length = step_length(reading)
    if reading.step in ("month", "year"):
        stamps = month_ends(numbers if reading.step == "month" else 12 * numbers + 11)
    elif clock == "date" and length >= 1:
        stamps = (numbers + 1) * length - 1 - _days_into_week(reading)
    else:
        stamps = (numbers + 1) * length
    return Steps(series, stamps.astype(float), length, clock)


def signal_rate(variables: Sequence[str], spacing: float, clock: Clock) -> float | None:
    """The sampling rate of EEG that was saved as a table, with its times in seconds."""
    rate = 1 / (spacing if clock == "number" else spacing * DAY_SECONDS)
    is_eeg = rate >= 20 and variables and np.isfinite(electrode_positions(tuple(variables))).any()
    return round(rate, 2) if is_eeg else None


def spacing_in_words(spacing: float, clock: Clock) -> str:
    if clock == "number":
        return f"{spacing:g}"
    units = {"second": 1 / DAY_SECONDS} | STEP_DAYS
    fitting = (unit for unit, days in units.items() if days <= spacing * 1.05)
    unit = max(fitting, key=units.__getitem__, default="second")
    count = f"{spacing / units[unit]:.2g}"
    return f"1 {unit}" if count == "1" else f"{count} {unit}s"


def _require_steps(count: int) -> None:
    advice = "Choose a longer time step, and check the time column for a mistyped date."
    require_memory(80 * count, f"A series of {count:,} time steps", advice)
