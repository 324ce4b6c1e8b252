"""Follows a recipe from tables to samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....common.errors import InputError, listing
from ....common.progress import Progress
from ...data.dataset import Dataset, Timeline
from ...data.make_dataset import make_dataset
from ...data.recipe import Recipe
from ...data.targets import Task
from ...readers.table import ORIGINS, RawTable
from ...utils.arrays import Array
from ...utils.memory import require_memory
from .align import Panel, build_panel, main_part
from .case_crossover import crossover
from .datetimes import as_dates
from .features import latest_known, with_derived, with_static_inputs
from .join import Part, is_known, neutral_codes, parts_of
from .resample import signal_rate, spacing_in_words, stamps_in_words
from .sites import side_by_side
from .wide_rows import values_by_row
from .windows import Cuts, count_breaks, seasons, sliding, unbroken_runs, whole_series


def table_samples(
    tables: Sequence[RawTable],
    recipe: Recipe,
    task: Task | None,
    predicting: bool,
    progress: Progress,
) -> Dataset:
    if len(targets := [n for columns in recipe.tables for n in columns.having("target")]) > 1:
        raise InputError(f"{listing(targets)} are all set as the target. Choose one.")
    parts = parts_of(tables, recipe, predicting)
    main, windows = main_part(parts), recipe.windows
    if windows.layout == "rows":
        return _by_row(main, recipe, task, predicting)
    notes: list[str] = []
    panel = build_panel(parts, recipe, predicting, notes, progress.part(0.5))
    files = panel.names if predicting and main.named_by_files else None
    if main.named_by_files and not recipe.file_names:
        subjects = None if panel.subjects is None else neutral_codes(panel.subjects)
        panel = replace(panel, names=neutral_codes(panel.names), subjects=subjects)
    panel, runs, positions = _with_all_inputs(panel, recipe)
    if predicting and panel.target_name in ORIGINS:
        panel = replace(panel, target=None)  # where new files lie says nothing of their class
    if windows.layout == "whole":
        cuts = whole_series(panel)
    elif windows.layout == "season":
        cuts = seasons(panel, runs, windows)
    elif windows.layout == "crossover" and not predicting:
        cuts = crossover(panel, runs, windows, notes, progress.part(0.2))
    else:
        cuts = sliding(panel, runs, windows, predicting, notes)
        cuts = replace(cuts, targets=None) if windows.layout == "crossover" else cuts
    if breaks := count_breaks(panel, runs):
        notes.append(f"No window spans any of the {breaks:,} breaks in time.")
    progress.advance(0.2)
    values = _gathered(panel, cuts)
    kept = _usable(values, cuts.targets, predicting, notes)
    values, cuts = values if kept.all() else values[kept], cuts[kept]
    series = panel.steps.series[cuts.last]
    groups = None if panel.subjects is None else panel.subjects[series]
    if cuts.sets is not None and len(panel.names) == 1:
        groups = cuts.sets
    elif groups is None and len(panel.names) > 1 and windows.layout != "whole":
        groups = panel.names[series]
    timeline = _timeline(panel, cuts, runs, recipe)
    forecast = timeline is not None and timeline.kind == "forecast"
    if timeline is not None and forecast and predicting:
        due = stamps_in_words(cuts.due, panel.steps)
        timeline = replace(timeline, due=due, pending=_pending(panel, cuts))
    if forecast and task is None and windows.outcome == "value":
        task = "regression" if cuts.targets is not None and cuts.targets.dtype.kind == "f" else None
    if main.times is not None:
        notes.insert(0, f"One step is {spacing_in_words(panel.steps.spacing, panel.steps.clock)}.")
    if panel.target_is_static:
        recipe = recipe.changed({"windows.horizon": 0})
    if recipe.reading.step == "recorded" and main.times is not None:
        recipe = recipe.changed({"reading.spacing": panel.steps.spacing})
    return _dataset(
        values,
        list(panel.inputs),
        cuts.targets,
        {name: column[series] for name, column in panel.static.items()} | cuts.static,
        recipe,
        predicting,
        task=task,
        sample_names=_names(panel, cuts, recipe),
        groups=groups,
        files=files[series] if files is not None and len(files) == len(panel.names) else None,
        timeline=timeline,
        input_coordinates=positions,
        sampling_rate=signal_rate(list(panel.inputs), panel.steps.spacing, panel.steps.clock),
        notes=(*_purpose(panel, recipe), *notes),
    )


def _with_all_inputs(panel: Panel, recipe: Recipe) -> tuple[Panel, Array, Array | None]:
    windows, inputs = recipe.windows, dict(panel.inputs)
    whole = windows.layout == "whole"
    earlier = not whole and windows.horizon > 0 and not panel.target_is_static
    if (
        recipe.inputs.past_target
        and earlier
        and panel.target is not None
        and panel.target.dtype.kind == "f"
    ):
        inputs[panel.target_name] = panel.target
    if not inputs:
        raise InputError(
            "No column is an input. Choose the columns that the model should learn from."
        )
    longest_gap = len(panel.steps) if whole else recipe.reading.longest_gap
    runs = unbroken_runs(panel, longest_gap)
    inputs = with_derived(inputs, runs, recipe.inputs)
    if recipe.inputs.sites_together and windows.layout in ("sliding", "season"):
        panel, positions = side_by_side(panel, inputs, windows.summary)
        return panel, unbroken_runs(panel, longest_gap), positions
    return replace(panel, inputs=inputs), runs, None


def _gathered(panel: Panel, cuts: Cuts) -> Array:
    if not len(cuts.last):
        raise InputError(
            f"No window is followed by a known value of “{panel.target_name}”. Shorten the window "
            "or the horizon, or check that the tables cover the same times."
        )
    length = int((cuts.last - cuts.first).max()) + 1
    require_memory(
        10 * len(cuts.last) * length * len(panel.inputs),
        f"{len(cuts.last):,} samples of {length:,} steps",
        "Choose fewer or shorter windows, or a longer time step.",
    )
    places = cuts.first[:, None] + np.arange(length)
    values = np.empty((*places.shape, len(panel.inputs)))
    for variable, column in enumerate(panel.inputs.values()):
        values[:, :, variable] = column.take(places, mode="clip")
    values[places > cuts.last[:, None]] = np.nan
    return values


def _usable(values: Array, targets: Array | None, predicting: bool, notes: list[str]) -> Array:
    reasons = {"no values": np.asarray(np.isnan(values).all(axis=(1, 2)))}
    if targets is not None and not predicting:
        reasons["no target"] = ~is_known(targets)
    for reason, dropped in reasons.items():
        if dropped.all():
            raise InputError(f"Every sample has {reason}. Check the columns' roles and the window.")
        if dropped.any():
            notes.append(f"{dropped.sum():,} samples with {reason} were left out.")
    return np.asarray(~np.any(list(reasons.values()), axis=0))


def _timeline(panel: Panel, cuts: Cuts, runs: Array, recipe: Recipe) -> Timeline | None:
    steps, windows = panel.steps, recipe.windows
    if windows.layout == "whole":
        return None
    start, end, due = (
        np.rint((stamps - steps.stamps.min()) / steps.spacing).astype(np.int64)
        for stamps in (steps.stamps[cuts.first], steps.stamps[cuts.last], cuts.due)
    )
    dates = as_dates(steps.stamps[cuts.last]) if steps.clock == "date" else None
    if windows.layout == "crossover":
        return Timeline(start, end, due, "recording" if len(panel.names) > 1 else "matched", dates)
    if panel.target_is_static or (due == end).all():
        return Timeline(start, end, due, "recording", dates)
    last_known = None
    if windows.layout == "sliding" and panel.target is not None and panel.target.dtype.kind == "f":
        last_known = latest_known(panel.target, runs)[cuts.last]
    return Timeline(start, end, due, "forecast", dates, last_known)


def _pending(panel: Panel, cuts: Cuts) -> Array:
    """Which answers are for a time after the last known target of their series."""
    steps = panel.steps
    known = panel.recorded if panel.target is None else is_known(panel.target)
    latest = np.full(len(panel.names), -np.inf)
    np.maximum.at(latest, steps.series[known], steps.stamps[known])
    latest = np.where(np.isfinite(latest), latest, steps.stamps[_series_ends(panel)])
    later = cuts.due > latest[steps.series[cuts.last]]
    return np.asarray(later if cuts.targets is None else later & ~is_known(cuts.targets))


def _series_ends(panel: Panel) -> Array:
    return np.searchsorted(panel.steps.series, np.arange(len(panel.names)), "right") - 1


def _names(panel: Panel, cuts: Cuts, recipe: Recipe) -> Array:
    """The series, and the time that the answer is for."""
    steps, layout = panel.steps, recipe.windows.layout
    series = panel.names[steps.series[cuts.last]]
    if layout == "whole":
        return np.where(series == "", "1", series)
    when = stamps_in_words(steps.stamps[cuts.first] if layout == "season" else cuts.due, steps)
    return np.char.strip(series + " " + (when.astype("U4") if layout == "season" else when))


def _purpose(panel: Panel, recipe: Recipe) -> list[str]:
    windows, name = recipe.windows, panel.target_name
    if not name:
        return []
    ahead = f"{windows.horizon} step{'s' * (windows.horizon != 1)} after each window"
    if windows.layout == "crossover":
        return [f"An event is “{name}” above {windows.threshold:g}, {ahead}."]
    if windows.layout == "season":
        return [f"The target is the {windows.summary} of “{name}” over the rest of the season."]
    later = windows.layout == "sliding" and not panel.target_is_static
    return [f"The target is “{name}”" + f", {ahead}" * later + "."]


def _by_row(part: Part, recipe: Recipe, task: Task | None, predicting: bool) -> Dataset:
    values, variables = values_by_row(part)
    name = part.columns.one("target")
    targets = part.values(name) if name and part.table.find(name) else None
    notes: list[str] = []
    kept = _usable(values, targets, predicting, notes)
    groups = None if part.subjects is None else part.subjects.texts[kept]
    files = groups if predicting and part.named_by_files else None
    if groups is not None and part.named_by_files and not recipe.file_names:
        groups = neutral_codes(groups)
    rows = np.char.mod("row %d", part.table.frame.index.to_numpy()[kept])
    return _dataset(
        values[kept],
        variables,
        None if targets is None else targets[kept],
        {name: part.values(name)[kept] for name in part.columns.having("static")},
        recipe,
        predicting,
        task=task,
        sample_names=rows if groups is None else groups + " " + rows,
        groups=groups,
        files=files,
        notes=tuple(notes),
    )


def _dataset(
    values: Array,
    variables: list[str],
    targets: Array | None,
    static: dict[str, Array],
    recipe: Recipe,
    predicting: bool,
    **description: Any,
) -> Dataset:
    windows = recipe.windows
    if targets is not None and not is_known(targets).all():
        targets = None
    if targets is not None and windows.outcome == "above" and windows.layout != "crossover":
        if targets.dtype.kind != "f":
            raise InputError(
                "The target is text, so it has no threshold. Predict the target itself."
            )
        targets = windows.labels(targets)
    values, variables, recipe = with_static_inputs(values, variables, static, recipe, predicting)
    return make_dataset(
        values, targets, variables=variables, static=static, recipe=recipe, **description
    )
