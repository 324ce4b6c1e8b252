"""What the layouts that cut stretches out of time series share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from .....common.errors import InputError, listing
from .....common.progress import Progress
from ....data.calendar import as_dates
from ....data.dataset import Dataset, Forecast, Timeline
from ....data.time_axis import TimeAxis, unit_named_by
from ....readers.table import ORIGINS
from ....utils.arrays import Array
from ....utils.memory import require_memory
from ...job import ImportJob
from ..align import NO_INPUTS, Panel, build_panel, main_part
from ..features import finished_samples, with_derived
from ..join import Part, is_known, neutral_codes
from ..resample import signal_rate, spacing_in_words
from ..sites import side_by_side
from ..windows import Cuts, count_breaks, unbroken_runs
from .base import SampleLayout

_LATEST_START = 1500  # beyond which it is a year, or a clock that began long before


class SeriesLayout(SampleLayout):
    joins_sites: ClassVar[bool] = False  # sites may be set side by side

    def horizon(self, timeline: Timeline) -> int:
        """The steps from a sample's last to its target."""
        if timeline.history is not None:
            return self.windows.horizon
        return int(np.median(timeline.target_time - timeline.end))

    @abstractmethod
    def cut(self, panel: Panel, runs: Array, progress: Progress) -> Cuts: ...

    def purpose(self, panel: Panel) -> str:
        return f"The target is “{panel.target_name}”."

    def timeline(self, panel: Panel, cuts: Cuts, runs: Array) -> Timeline | None:
        steps = panel.steps
        start, end, due = (
            np.rint((stamps - steps.stamps.min()) / steps.spacing).astype(np.int64)
            for stamps in (steps.stamps[cuts.first], steps.stamps[cuts.last], cuts.due)
        )
        dates = as_dates(steps.stamps[cuts.last]) if steps.clock == "date" else None
        now = panel.target_is_static or (due == end).all()
        return Timeline(start, end, due, "recording" if now else "forecast", dates)

    def coming(self, panel: Panel, runs: Array) -> Cuts | None:
        """Samples for the steps that follow all that is known."""
        return None

    def moments(self, panel: Panel, cuts: Cuts) -> Array:
        """What tells apart the samples of one series: the time that each answer is for."""
        return panel.steps.pace.in_words(cuts.due)

    def groups(self, panel: Panel, cuts: Cuts) -> Array | None:
        owners = panel.names if panel.subjects is None else panel.subjects
        known = panel.subjects is not None or len(owners) > 1
        return owners[panel.steps.series[cuts.last]] if known else None

    def samples(self, parts: Sequence[Part], progress: Progress) -> Dataset:
        job, main = self.job, main_part(parts)
        panel = build_panel(parts, job, self.looks_ahead, progress.part(0.5))
        files = panel.names if job.predicting else panel.subjects
        files = files if main.names_files(job) else None
        if main.named_by_files and not job.recipe.file_names:
            subjects = None if panel.subjects is None else neutral_codes(panel.subjects)
            panel = replace(panel, names=neutral_codes(panel.names), subjects=subjects)
        panel, runs, positions = self._with_all_inputs(panel)
        if job.predicting and panel.target_name in ORIGINS:
            panel = replace(panel, target=None)  # where new files lie says nothing of their class
        cuts = self.cut(panel, runs, progress.part(0.2))
        if breaks := count_breaks(panel, runs):
            job.notes.append(f"No window spans any of the {breaks:,} breaks in time.")
        progress.advance(0.2)
        dataset = self._finished(panel, cuts, runs, files, positions, main.times is not None)
        if (
            job.predicting
            or dataset.design != "forecast"
            or not (coming := self.coming(panel, runs))
        ):
            return dataset
        assert dataset.recipe is not None
        ahead = type(self)(ImportJob(dataset.recipe, predicting=True))
        upcoming = ahead._finished(panel, coming, runs, None, positions, main.times is not None)
        return replace(dataset, upcoming=upcoming)

    def _finished(
        self,
        panel: Panel,
        cuts: Cuts,
        runs: Array,
        files: Array | None,
        positions: Array | None,
        timed: bool,
    ) -> Dataset:
        job, values = self.job, _gathered(panel, cuts)
        kept = self.usable(values, cuts.targets)
        values, cuts = values if kept.all() else values[kept], cuts[kept]
        series, steps, recipe = panel.steps.series[cuts.last], panel.steps, job.recipe
        timeline, task = self.timeline(panel, cuts, runs), job.task
        targets = self.outcomes(cuts.targets, cuts.thresholds)
        if timeline is not None and timeline.kind == "forecast":
            if job.predicting:
                due = steps.pace.in_words(cuts.due)
                timeline = replace(timeline, due=due, pending=_pending(panel, cuts))
            if targets is not None and targets.dtype.kind == "f":
                task = task or (None if np.isin(targets, (0, 1)).all() else "regression")
        notes = [self.purpose(panel)] if panel.target_name and not job.predicting else []
        axis = self._time_axis(panel, cuts)
        if timed and not job.predicting:
            named = steps.clock == "number" and axis.unit != TimeAxis.unit
            step = axis.length(1) if named else spacing_in_words(steps.spacing, steps.clock)
            notes.append(f"One step is {step}.")
            notes += _coverage(panel, cuts, values, timeline)
        if timed and recipe.reading.step == "recorded":
            recipe = recipe.changed({"reading.spacing": steps.spacing})
        if panel.target_is_static:
            recipe = recipe.changed({"windows.horizon": 0})
        rate = signal_rate(list(panel.inputs), steps.spacing, steps.clock)
        names = np.char.strip(panel.names[series] + " " + self.moments(panel, cuts))
        return finished_samples(
            values,
            list(panel.inputs),
            {name: column[series] for name, column in panel.static.items()} | cuts.static,
            replace(job, recipe=recipe, task=task, notes=notes + job.notes),
            targets=targets,
            sample_names=np.where(names == "", "1", names),
            groups=self.groups(panel, cuts),
            files=files[series] if files is not None and len(files) == len(panel.names) else None,
            timeline=timeline,
            prevalence=cuts.prevalence,
            forecast=timeline and _forecast(panel, timeline, self.horizon(timeline)),
            time_axis=TimeAxis.of_seconds(1 / rate) if rate else axis,
            input_coordinates=positions,
            sampling_rate=rate,
        )

    def _time_axis(self, panel: Panel, cuts: Cuts) -> TimeAxis:
        """Plain numbers take their unit from the column's name, and a start that all share."""
        steps, recipe = panel.steps, self.job.recipe
        names = [name for table in recipe.tables for name in table.having("time")]
        if steps.clock != "number" or not names or not (unit := unit_named_by(names[0])):
            return steps.pace.time_axis
        # A step that was resampled is stamped with its end.
        starts = steps.stamps[cuts.first] - steps.spacing * (recipe.reading.step != "recorded")
        start = float(np.median(starts))
        shared = (
            not self.looks_ahead and (starts == start).mean() > 0.9 and abs(start) < _LATEST_START
        )
        return TimeAxis.of_unit(steps.spacing, unit, start * shared)

    def _with_all_inputs(self, panel: Panel) -> tuple[Panel, Array, Array | None]:
        recipe, inputs, target = self.job.recipe, dict(panel.inputs), panel.numeric_target
        earlier = self.looks_ahead and self.windows.horizon > 0 and not panel.target_is_static
        if recipe.inputs.past_target and earlier and target is not None:
            inputs[panel.target_name] = target
        if not inputs:
            raise InputError(NO_INPUTS)
        longest_gap = recipe.reading.longest_gap if self.looks_ahead else len(panel.steps)
        runs = unbroken_runs(panel, longest_gap)
        inputs = with_derived(inputs, runs, recipe.inputs)
        if recipe.inputs.sites_together and self.joins_sites:
            panel, positions = side_by_side(panel, inputs, self.job)
            return panel, unbroken_runs(panel, longest_gap), positions
        return replace(panel, inputs=inputs), runs, None


def _coverage(panel: Panel, cuts: Cuts, values: Array, timeline: Timeline | None) -> list[str]:
    """What was really used, so that a lost year, site or table can be seen."""
    notes = []
    if timeline is not None and timeline.kind == "forecast" and panel.target_name:
        first, last = panel.steps.pace.in_words(np.array([cuts.due.min(), cuts.due.max()]))
        sites = f", at {listing(panel.names)}" * (len(panel.names) > 1)
        notes.append(f"The targets run from {first} to {last}{sites}.")
    if (counts := panel.numeric_target) is not None and not panel.target_is_static:
        blank, known = np.isnan(counts[panel.recorded]), counts[~np.isnan(counts)]
        if blank.mean() > 0.02 and len(known) and known.min() == 1 and not (known % 1).any():
            notes.append(
                f"“{panel.target_name}” is never 0, and its empty cells are read as not measured. "
                "If they mean none, tick “An empty target is 0” under Reading."
            )
    unseen = np.flatnonzero(np.isnan(values[0]).all(axis=0))
    unseen = unseen[np.isnan(values[:, :, unseen]).all(axis=(0, 1))]
    if names := np.array(list(panel.inputs))[unseen].tolist():
        advice = "Check that the tables cover the same times."
        notes.append(f"No sample holds a value of {listing(names)}. {advice}")
    return notes


def _forecast(panel: Panel, timeline: Timeline, horizon: int) -> Forecast | None:
    if not horizon:
        return None
    continued = timeline.last_known is not None and panel.target_name in panel.inputs
    return Forecast(horizon, list(panel.inputs).index(panel.target_name) if continued else None)


def _gathered(panel: Panel, cuts: Cuts) -> Array:
    if not len(cuts.last):
        raise InputError(
            f"No window is followed by a known value of “{panel.target_name}”. Shorten the window "
            "or the horizon, or check that the tables cover the same times."
        )
    length = cuts.length or int((cuts.last - cuts.first).max()) + 1
    require_memory(
        10 * len(cuts.last) * length * len(panel.inputs),
        f"{len(cuts.last):,} samples of {length:,} steps",
        "Choose fewer or shorter windows, or a longer time step.",
    )
    places = (cuts.last - length + 1 if cuts.length else cuts.first)[:, None] + np.arange(length)
    values = np.empty((*places.shape, len(panel.inputs)))
    for variable, column in enumerate(panel.inputs.values()):
        values[:, :, variable] = column.take(places, mode="clip")
    values[(places < cuts.first[:, None]) | (places > cuts.last[:, None])] = np.nan
    return values


def _pending(panel: Panel, cuts: Cuts) -> Array:
    """Which answers are for a time after the last known target of their series."""
    steps = panel.steps
    known = panel.recorded if panel.target is None else is_known(panel.target)
    latest = np.full(len(panel.names), -np.inf)
    np.maximum.at(latest, steps.series[known], steps.stamps[known])
    ends = np.searchsorted(steps.series, np.arange(len(panel.names)), "right") - 1
    latest = np.where(np.isfinite(latest), latest, steps.stamps[ends])
    later = cuts.due > latest[steps.series[cuts.last]]
    return np.asarray(later if cuts.targets is None else later & ~is_known(cuts.targets))
