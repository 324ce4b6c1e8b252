"""Joins tables into one grid of time steps x variables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
import pandas as pd

from ....common.errors import InputError, listing
from ....common.progress import Progress
from ...data.calendar import as_dates, month_ends
from ...data.recipe import Reading, Role
from ...readers.table import Categories
from ...utils.arrays import Array
from ...utils.memory import require_memory
from ..job import ImportJob
from .datetimes import Times
from .join import (
    FACTS,
    INPUTS,
    Part,
    blanks,
    is_constant_within,
    is_known,
    joined_subjects,
    one_per_subject,
    paired,
)
from .near_names import matched
from .resample import (
    EVERY_ROW,
    Steps,
    calendar_steps,
    recorded_steps,
    spacing_in_words,
    step_length,
    step_numbers,
    usual_spacing,
)
from .slips import refuse_stray_dates, refuse_stray_labels

NO_INPUTS = "No column is an input. Choose the columns that the model should learn from."

_MOST_REPEATED = 0.2


@dataclass(frozen=True)
class Events:
    steps: Array
    people: Array | None  # whose event each is, when all share one series
    static: dict[str, Array]


@dataclass(frozen=True)
class Panel:
    """A series is one subject, site or trial."""

    steps: Steps
    inputs: dict[str, Array]  # per step
    recorded: Array  # whether any table has a row in each step
    names: Array  # per series
    subjects: Array | None  # per series
    static: dict[str, Array]  # per series
    target_name: str = ""
    target: Array | None = None  # per step
    target_is_static: bool = False
    events: Events | None = None
    places: Array | None = None  # latitude and longitude, per series
    thresholds: Array | None = None  # per step, if a column gives them

    @property
    def numeric_target(self) -> Array | None:
        return self.target if self.target is not None and self.target.dtype.kind == "f" else None


def main_part(parts: Sequence[Part]) -> Part:
    """The table whose rows set the time steps: the target's, if it has times."""
    inputs = [part for part in parts if part.having(*INPUTS)]
    targets = [part for part in parts if part.having("target")]
    timed = [part for part in targets + inputs if part.having("time")]
    if not (candidates := timed or inputs or targets):
        raise InputError(NO_INPUTS)
    return candidates[0]


def series_of(part: Part) -> Categories:
    subjects, trials = part.subjects, part.keys("trial")
    if subjects is not None and trials is not None:
        return paired(subjects, trials)
    return subjects or trials or Categories(np.zeros(len(part.table), int), np.array([""]))


def times_of(part: Part, series: Array) -> Times:
    """Without a time column, rows are taken to be in order and evenly spaced."""
    if part.times is not None:
        return part.times
    return Times(pd.Series(series).groupby(series).cumcount().to_numpy(float) + 1, "number")


def build_panel(parts: Sequence[Part], job: ImportJob, windowed: bool, progress: Progress) -> Panel:
    """`windowed` samples are stretches of a series, and not all of it."""
    main, recipe, notes = main_part(parts), job.recipe, job.notes
    series = series_of(main)
    count, private = len(series.names), main.named_by_files and not recipe.file_names
    subject_of = np.arange(count) if series is main.subjects else np.zeros(count, int)
    if main.subjects is not None and series is not main.subjects:
        subject_of[series.codes] = main.subjects.codes
    links = [_Link(main, EVERY_ROW, series.codes, times_of(main, series.codes))]
    links += [_link(part, main, subject_of, notes, private) for part in parts if part is not main]
    refuse_stray_dates(main, series.codes)
    progress.advance(0.3)
    fixed = [link for link in links if not link.having("event")]
    timed = [link for link in fixed if link.times is not None]
    steps, places = _steps(timed, count, recipe.reading, windowed, notes)
    width = sum(len(link.having(*INPUTS)) for link in timed)
    require_memory(8 * len(steps) * width, "These time series", "Choose a longer time step.")
    recorded = np.zeros(len(steps) + 1, bool)
    inputs: dict[str, Array] = {}
    for link, place in zip(timed, places, strict=True):
        recorded[place] = True
        for name in link.having(*INPUTS):
            how = "sum" if link.part.columns.roles[name] == "total" else "mean"
            column = gathered(link.part.numbers(name)[link.rows], place, len(steps), how)
            if name in inputs:
                column = np.where(np.isnan(column), inputs[name], column)
            inputs[name] = column
            progress.advance(0.7 / width)
    static = {n: link.constant(n, count, notes) for link in fixed for n in link.having(*FACTS)}
    degrees = {
        role: link.constant(name, count)
        for link in fixed
        for role in ("latitude", "longitude")
        for name in link.having(role)
    }
    subjects = None if main.subjects is None else main.subjects.names[subject_of]
    sites = np.column_stack(list(degrees.values())) if len(degrees) == 2 else None
    static |= degrees
    panel = Panel(steps, inputs, recorded[:-1], series.names, subjects, static, places=sites)
    for link in links:
        own = places[timed.index(link)] if link in timed else None
        for name in filter(link.part.table.find, link.having("threshold")):
            levels = (
                link.constant(name, count)[steps.series]
                if own is None
                else gathered(link.part.numbers(name)[link.rows], own, len(steps), "mean")
            )
            panel = replace(panel, thresholds=levels)
        if link.having("event"):
            panel = replace(panel, events=_events(link, main, steps))
        elif (target := link.part.columns.one("target")) and link.part.table.find(target):
            # A few quiet weeks of new data do not turn a forecast's target into a label.
            forecast = job.predicting and windowed and recipe.windows.horizon > 0
            if own is not None and not windowed and not job.predicting:
                refuse_stray_labels(link.part, target, series_of(link.part).codes)
            panel = _with_target(panel, link, target, own, recipe.windows.summary, forecast)
            if job.predicting and not windowed and not panel.target_is_static and count > 1:
                panel = replace(panel, target=None)
                notes.append(f"“{target}” changes within a series, so no true answers are given.")
    return panel


def gathered(values: Array, places: Array | slice, count: int, how: str) -> Array:
    """One value for each place, NaN where none is known. Of several texts, the last."""
    if isinstance(places, slice):
        return values
    known = is_known(values) & (places >= 0)
    values, places = values[known], places[known]
    result = blanks(count, values)
    if values.dtype.kind == "U":
        result[places] = values
    elif how == "max":
        np.fmax.at(result, places, values)
    else:
        rows = np.bincount(places, minlength=count)
        sums = np.bincount(places, values, count)
        np.divide(sums, rows if how == "mean" else 1, result, where=rows > 0)
    return result


@dataclass(frozen=True, eq=False)
class _Link:
    """Which rows of a table belong to which series. A row may serve several."""

    part: Part
    rows: Array | slice
    series: Array
    times: Times | None

    def having(self, *roles: Role) -> list[str]:
        return self.part.having(*roles)

    def constant(self, name: str, count: int, notes: list[str] | None = None) -> Array:
        """A column's one value for each series."""
        owners = series_of(self.part).codes
        owner_of = np.full(count, owners.max() + 1)
        owner_of[self.series] = owners[self.rows]
        values = one_per_subject(self.part, name, owners, owners.max() + 2, notes)
        return np.asarray(values[owner_of])


def _link(part: Part, main: Part, subject_of: Array, notes: list[str], private: bool) -> _Link:
    if part.times is None and (part.subjects is None or main.subjects is None):
        raise InputError(
            f"“{part.table.title}” shares neither a time nor a subject with “{main.table.title}”. "
            "Choose the column to join them on, or set its columns to “Not used”."
        )
    if part.times is not None and (main.times is None or part.times.clock != main.times.clock):
        raise InputError(
            f"“{part.table.title}” and “{main.table.title}” count time differently, so they cannot "
            "be joined. Choose dates, or year and week, as the time of both."
        )
    if _is_one_station(part, main):
        notes.append(f"“{part.table.title}” is of one place, and is used for every site.")
        owners, wanted = np.zeros(len(part.table), int), np.zeros_like(subject_of)
    elif part.subjects is not None and main.subjects is not None:
        owners, wanted = joined_subjects(part, main.subjects.names, notes, private), subject_of
    elif part.subjects is not None and len(part.subjects.names) > 1 and part.having(*INPUTS):
        raise InputError(
            f"“{part.table.title}” holds several sites, but “{main.table.title}” does not say "
            "which it is from. Choose its “Subject or site” column, or set the sites' column to "
            "“Not used” to average over them."
        )
    else:
        owners, wanted = np.zeros(len(part.table), int), np.zeros_like(subject_of)
    pairs = pd.merge(
        pd.DataFrame({"key": owners, "row": np.arange(len(owners))}),
        pd.DataFrame({"key": wanted, "series": np.arange(len(wanted))}),
    )
    rows = pairs["row"].to_numpy()
    times = part.times and replace(part.times, values=part.times.values[rows])
    if times and main.times and times.latest is not None and not (main.times.values % 1).any():
        times = replace(times, values=times.latest[rows])
        notes.append(
            f"The days of “{part.table.title}” may be stamped in another time zone, so each row "
            "counts from the next day. If they are local, give plain dates."
        )
    elif times and main.times and times.offset is not None and main.times.offset is not None:
        times = replace(times, values=times.values + main.times.offset - times.offset)
    return _Link(part, rows, pairs["series"].to_numpy(), times)


def _is_one_station(part: Part, main: Part) -> bool:
    """Whether a table, such as the weather's, names one place that is none of several sites."""
    if part.subjects is None or main.subjects is None or not (part.times and part.having(*INPUTS)):
        return False
    ours, sites = part.subjects.names.tolist(), main.subjects.names.tolist()
    is_place = re.search("station|site|location|city", part.having("subject")[0], re.IGNORECASE)
    return bool(is_place and len(ours) == 1 < len(sites) and matched(ours, sites, True)[0] < 0)


def _when_known(link: _Link, times: Times, step: float) -> Times:
    """A week or month that is dated by its first day is not known until its last."""
    names, (spacing, _) = link.having("time"), usual_spacing(link.series, times.values)
    if times.clock != "date" or spacing < 1.5 * step:
        return times
    if 27 < spacing < 32:
        months = as_dates(times.values).astype("datetime64[M]").astype(int)
        return replace(times, values=month_ends(months))
    if re.search("start|begin|commenc", names[0], re.IGNORECASE):
        return replace(times, values=times.values + spacing - 1)
    return times


def extent_of(values: Sequence[Array], series: Sequence[Array], count: int) -> tuple[Array, Array]:
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    for each, owners in zip(values, series, strict=True):
        np.minimum.at(low, owners, each.astype(float))
        np.maximum.at(high, owners, each.astype(float))
    return low, high


def _steps(
    links: list[_Link], count: int, reading: Reading, windowed: bool, notes: list[str]
) -> tuple[Steps, Sequence[Array | slice]]:
    """The steps, and the step of each link's rows."""
    times, series = [link.times for link in links if link.times], [link.series for link in links]
    spacing, regular = usual_spacing(series[0], times[0].values)
    step = spacing if reading.step == "recorded" else step_length(reading)
    times[1:] = map(_when_known, links[1:], times[1:], repeat(step))
    if reading.step != "recorded":
        return _resampled(series, times, count, reading, spacing if regular and windowed else 0)
    learned, clock = reading.spacing, times[0].clock
    if learned and abs(spacing / learned - 1) > 0.3 and len(series[0]) > count:
        raise InputError(
            f"The recipe is for rows {spacing_in_words(learned, clock)} apart, but those of "
            f"“{links[0].part.table.title}” are {spacing_in_words(spacing, clock)} apart. "
            "Give data with the same time step."
        )
    values = [_to_precision_of(times[0], each) for each in times[1:]]
    reach = extent_of([times[0].values, *values], series, count) if values else None
    spacing = learned or spacing
    steps, own = recorded_steps(series[0], times[0], reach, spacing, reading.working_days)
    if not isinstance(own, slice) and (repeats := len(own) - np.count_nonzero(np.bincount(own))):
        part = links[0].part
        if repeats > _MOST_REPEATED * len(own):
            raise part.table.error_at(
                pd.Series(own).duplicated().to_numpy(),
                part.having("time")[0],
                f"as an earlier row does; {repeats:,} rows repeat a time. Choose the column that "
                "tells them apart as “Subject or site”, or a time step to combine them.",
            )
        notes.append(f"{repeats:,} rows share a time step with another, and were combined with it.")
    return steps, [own, *map(steps.place, series[1:], values)]


def _to_precision_of(main: Times, other: Times) -> Array:
    """A row that is dated by its day alone stands for all of that day."""
    whole_days = main.clock == "date" and not (main.values[:1000] % 1).any()
    return np.floor(other.values) if whole_days else other.values


def _resampled(
    series: list[Array], times: list[Times], count: int, reading: Reading, spacing: float
) -> tuple[Steps, list[Array]]:
    main = times[0]
    numbers = [step_numbers(each, reading) for each in times]
    first, last = (end.astype(np.int64) for end in extent_of(numbers, series, count))
    if spacing:
        # The sum over part of a week would pass for a quiet week.
        low, high = extent_of([main.values], series[:1], count)
        first += step_numbers(replace(main, values=low - spacing), reading) == first
        last -= step_numbers(replace(main, values=high + spacing), reading) == last
    steps = calendar_steps(first, last, main.clock, reading)
    if not len(steps):
        raise InputError("The data do not fill one time step. Choose a shorter step.")
    starts = np.searchsorted(steps.series, np.arange(count))
    return steps, [
        np.where((n >= first[s]) & (n <= last[s]), starts[s] + n - first[s], -1)
        for n, s in zip(numbers, series, strict=True)
    ]


def _with_target(
    panel: Panel, link: _Link, name: str, place: Array | slice | None, how: str, forecast: bool
) -> Panel:
    values, count = link.part.values(name)[link.rows], len(panel.names)
    panel = replace(panel, target_name=name)
    if place is None:
        fixed = link.constant(name, count)
    elif count > 1 and not forecast and is_constant_within(values, link.series):
        fixed = gathered(values, link.series, count, "max")
    else:
        return replace(panel, target=gathered(values, place, len(panel.steps), how))
    return replace(panel, target=fixed[panel.steps.series], target_is_static=True)


def _events(link: _Link, main: Part, steps: Steps) -> Events:
    assert link.times is not None and main.times is not None
    places = steps.place(link.series, _to_precision_of(main.times, link.times))
    if not (places >= 0).any():
        raise InputError(
            f"No date in {listing(link.having('event'))} falls within the time "
            "series. Check the dates of the events."
        )
    rows, part = np.arange(len(link.part.table))[link.rows][places >= 0], link.part
    people = part.subjects.texts[rows] if part.subjects and main.subjects is None else None
    static = {name: part.values(name)[rows] for name in part.having("static")}
    return Events(places[places >= 0], people, static)
