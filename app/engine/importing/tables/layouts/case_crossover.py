"""Case-crossover samples: the run-up to each event, beside run-ups to nothing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from .....common.errors import InputError
from .....common.progress import Progress
from ....data.calendar import as_dates
from ....data.dataset import Timeline
from ....data.recipe import Windows
from ....utils.arrays import Array
from ..align import Events, Panel
from ..resample import STEP_DAYS, Steps
from ..windows import Cuts
from .series import SeriesLayout
from .sliding import SlidingWindows

CASE, CONTROL = "case", "control"

_FARTHEST_YEARS = 10
_LEEWAY_WEEKS = (0, 1, -1)


class CaseCrossover(SlidingWindows):
    """To predict, every window is a candidate, so they simply slide."""

    joins_sites, usual_length, usual_quantile = False, 20, 0.95

    def purpose(self, panel: Panel) -> str:
        return f"An event is “{panel.target_name}” above {self.windows.threshold:g}, {self.ahead}."

    def timeline(self, panel: Panel, cuts: Cuts, runs: Array) -> Timeline | None:
        timeline = SeriesLayout.timeline(self, panel, cuts, runs)
        return timeline and replace(timeline, kind="matched" if self._sets(panel) else "recording")

    def groups(self, panel: Panel, cuts: Cuts) -> Array | None:
        return cuts.sets if self._sets(panel) else super().groups(panel, cuts)

    def outcomes(self, targets: Array | None, thresholds: Array | None = None) -> Array | None:
        return targets

    def cut(self, panel: Panel, runs: Array, progress: Progress) -> Cuts:
        if self.job.predicting:
            return replace(super().cut(panel, runs, progress), targets=None)
        return _matched(panel, runs, self.windows, self.job.notes, progress)

    def _sets(self, panel: Panel) -> bool:
        """With several sites, it is the sites that are held out."""
        return len(panel.names) == 1 and not self.job.predicting


def _matched(
    panel: Panel, runs: Array, windows: Windows, notes: list[str], progress: Progress
) -> Cuts:
    """Neither a case's window nor a control's holds an event, so both start from a quiet time."""
    events, steps = _events(panel, windows), panel.steps
    span, stratified = windows.length + windows.horizon - 1, windows.controls == "stratified"
    usable = np.arange(len(steps)) - runs >= span
    if panel.events is None and panel.target is not None:
        usable &= ~np.isnan(panel.target)
    people = np.zeros(len(events.steps)) if events.people is None else events.people
    own_events = {person: np.unique(events.steps[people == person]) for person in set(people)}
    # A listed event leaves no trace in the inputs, so its whole stratum can serve.
    quiet = 0 if stratified and panel.events is not None else span
    cases = {
        (person, case): event
        for event, (person, case) in reversed(
            list(enumerate(zip(people, events.steps, strict=True)))
        )
        if usable[case] and not _count(own_events[person], case - span, case - 1)
    }
    own_cases = {
        person: own[[(person, step) in cases for step in own]] for person, own in own_events.items()
    }
    taken = np.zeros(len(steps), bool)
    chosen: list[tuple[int, int, str]] = []
    for number, event in enumerate(sorted(cases.values(), key=lambda e: (events.steps[e], e))):
        progress.advance(1 / len(cases))
        case, person = events.steps[event], people[event]
        others = own_cases[person][own_cases[person] != case]
        free = (
            step
            for step in _candidates(case, steps, windows, -1 if number % 2 else 1)
            if 0 <= step < len(steps)
            and steps.series[step] == steps.series[case]
            and usable[step]
            and not taken[step]
            and not _count(own_events[person], step - quiet, step)
            and not _count(others, step - span, step + span)  # or their windows would overlap
        )
        apart = free if stratified else islice(_apart(free, windows.length), windows.control_count)
        if controls := list(apart):
            chosen += [(case, event, CASE), *((step, event, CONTROL) for step in controls)]
            taken[controls] = events.people is None
    onsets, matched = len(cases), sum(label == CASE for *_, label in chosen)
    if not chosen:
        raise InputError(
            f"None of the {len(events.steps):,} events has both a quiet run-up and a control "
            "without an event. Raise the threshold, shorten the window, or choose other controls."
        )
    notes.append(
        f"Of {len(events.steps):,} events, {onsets:,} follow a whole window without one, and "
        f"{matched:,} of those have a control."
    )
    if windows.controls == "thesis":
        notes.append(
            "Controls lie weeks before their cases, so the season alone may separate them."
        )
    if stratified and quiet * steps.spacing >= 7:
        notes.append(
            "A control that follows its case so soon that its window would hold the event is left "
            "out, so a trend may favour cases. A window and horizon of a week together avoid that."
        )
    due, source, labels = (np.array(column) for column in zip(*chosen, strict=True))
    sets = np.char.mod("case %d", np.cumsum(labels == CASE))
    static = {name: column[source] for name, column in events.static.items()}
    together = sets if events.people is None else events.people[source]
    # Among many people, the share of one person's days that bring an event is not known.
    rate = len(np.unique(events.steps)) / usable.sum() if events.people is None else 1
    first, last = due - span, due - windows.horizon
    return Cuts(
        first, last, steps.stamps[due], labels, together, static, rate if rate < 1 else None
    )


def _events(panel: Panel, windows: Windows) -> Events:
    if panel.events is not None:
        return panel.events
    if panel.numeric_target is None:
        raise InputError(
            "Case-crossover needs events. Choose a column of numbers as the target, with a "
            "threshold, or add a table that lists the events and mark its “Event date”."
        )
    return Events(np.flatnonzero(panel.numeric_target > windows.threshold), None, {})


def _apart(steps: Iterator[int], distance: int) -> Iterator[int]:
    """Two controls that overlap would be much the same sample."""
    earlier: list[int] = []
    for step in steps:
        if all(abs(step - other) >= distance for other in earlier):
            earlier.append(step)
            yield step


def _count(events: Array, first: int, last: int) -> int:
    return int(np.searchsorted(events, last, "right") - np.searchsorted(events, first))


def _candidates(case: int, steps: Steps, windows: Windows, side: int) -> Iterator[int]:
    """Nearest first. The side that comes first alternates, so that a trend favours neither."""
    if windows.controls == "thesis":
        yield case - windows.length - windows.skipped
        return
    dated = steps.clock == "date"
    week = max(1, round(7 / steps.spacing)) if dated else 1  # whole weeks keep the weekday
    if windows.controls == "stratified":
        if not dated or steps.spacing > 7:
            raise InputError("Time-stratified controls need days or weeks. Choose other controls.")
        nearby = case + week * np.array([-4, -3, -2, -1, 0, 1, 2, 3, 4])
        dates = as_dates(steps.stamps[case] + (nearby - case) * steps.spacing)
        months = dates.astype("datetime64[M]")
        yield from nearby[(months == months[4]) & (nearby != case)].tolist()
        return
    if windows.controls == "near":
        clear = -(-(windows.length + windows.horizon) // week) * week
        offsets = [clear + extra * week for extra in range(4)]
    elif dated:
        year = STEP_DAYS["year"] / steps.spacing
        leeway = _LEEWAY_WEEKS if steps.spacing <= 7 else (0,)
        same_weeks = (round(years * year / week) for years in range(1, _FARTHEST_YEARS + 1))
        offsets = [(weeks + extra) * week for weeks in same_weeks for extra in leeway]
    else:
        raise InputError("Controls from the same season need dates. Choose other controls.")
    for offset in offsets:
        yield case + side * offset
        yield case - side * offset
