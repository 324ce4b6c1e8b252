"""A window at every time step."""

from dataclasses import replace

import numpy as np

from .....common.errors import InputError, listing
from .....common.progress import Progress
from ....data.dataset import Timeline
from ....utils.arrays import Array
from ..align import Panel
from ..features import latest_known
from ..join import is_known
from ..windows import Cuts
from .series import SeriesLayout

MOST_AUTOMATIC_WINDOWS = 10_000
_MOST_AUTOMATIC_VALUES = 50_000_000
_GOLDEN = (np.sqrt(5) - 1) / 2


class SlidingWindows(SeriesLayout):
    joins_sites = True

    @property
    def ahead(self) -> str:
        horizon = self.windows.horizon
        return f"{horizon} {'step' if horizon == 1 else 'steps'} after each window"

    def purpose(self, panel: Panel) -> str:
        if panel.target_is_static:
            return super().purpose(panel)
        return f"The target is “{panel.target_name}”, {self.ahead}."

    def timeline(self, panel: Panel, cuts: Cuts, runs: Array) -> Timeline | None:
        timeline, target = super().timeline(panel, cuts, runs), panel.numeric_target
        if timeline and timeline.kind == "forecast" and target is not None:
            return replace(timeline, last_known=latest_known(target, runs)[cuts.last])
        return timeline

    def cut(self, panel: Panel, runs: Array, progress: Progress) -> Cuts:
        """To predict, windows are also cut where the target is not known yet."""
        windows, predicting, notes = self.windows, self.job.predicting, self.job.notes
        steps, horizon = panel.steps, 0 if panel.target_is_static else windows.horizon
        reach = np.arange(1 - windows.length, len(steps) + 1 - windows.length)
        fits = panel.recorded & (runs <= reach)
        if not fits.any():
            raise _too_short(runs, windows.length)
        bounds = np.searchsorted(steps.series, np.arange(len(panel.names) + 1))
        ends = bounds[1:] - 1
        if panel.target is not None and not predicting:
            count = max(0, len(steps) - horizon)
            fits[count:] = False
            same_series = steps.series[horizon:] == steps.series[:count]
            fits[:count] &= same_series & is_known(panel.target[horizon:])
        last = np.flatnonzero(fits)
        bounds = np.searchsorted(last, bounds)
        if len(last) and len(unused := panel.names[np.diff(bounds) == 0]):
            notes.append(f"Too short for a window, or without a target: {listing(unused)}.")
        size = windows.length * (len(panel.inputs) + 1)
        most = max(1, _MOST_AUTOMATIC_VALUES // size)
        age = np.repeat(bounds[1:], np.diff(bounds)) - 1 - np.arange(len(last))  # 0 is the newest
        if windows.stride > 1 and not predicting:
            last = last[age % windows.stride == 0]
            notes.append(f"One window in every {windows.stride:,} is used.")
        elif not windows.stride or predicting:
            kept = _drawn(len(last), most if predicting else min(most, MOST_AUTOMATIC_WINDOWS))
            kept |= (
                _are_forecasts(panel, last + horizon, steps.series[last])
                if predicting
                else age == 0
            )
            if not kept.all():
                notes.append(f"{kept.sum():,} of {len(last):,} windows are used, evenly spread.")
            last = last[kept]
        ahead = np.minimum(last + horizon, ends[steps.series[last]])
        beyond = last + horizon - ahead
        targets = None if panel.target is None or beyond.any() else panel.target[ahead]
        due = steps.stamps[ahead] + beyond * steps.spacing
        return Cuts(last - windows.length + 1, last, due, targets)


def _drawn(count: int, most: int) -> Array:
    """Steps of the golden ratio spread evenly, yet lock onto no weekday, month or other cycle."""
    return np.asarray(np.arange(count) * _GOLDEN % 1 * count < most)


def _are_forecasts(panel: Panel, due: Array, series: Array) -> Array:
    """Whether each step lies after all that is known of its series."""
    known = panel.recorded if panel.target is None else is_known(panel.target)
    latest = np.full(len(panel.names), -1)
    np.maximum.at(latest, panel.steps.series[known], np.flatnonzero(known))
    return np.asarray(due > latest[series])


def _too_short(runs: Array, length: int) -> InputError:
    longest = (np.arange(len(runs)) - runs).max() + 1
    return InputError(
        f"A window needs {length:,} steps, but the longest unbroken series has {longest:,}. "
        "Choose a shorter window or a longer “Longest gap”, or give more rows."
    )
