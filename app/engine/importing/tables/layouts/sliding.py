"""A window at every time step."""

from dataclasses import replace
from itertools import pairwise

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
        most = max(1, min(MOST_AUTOMATIC_WINDOWS, _MOST_AUTOMATIC_VALUES // size))
        automatic = max(1, -(-len(last) // most))
        stride = windows.stride or automatic
        if predicting:
            stride = min(stride, automatic)
        if stride > 1:
            # Counting back from the newest window of each series keeps that one.
            last = np.concatenate([last[a:b][::-stride][::-1] for a, b in pairwise(bounds)])
            notes.append(f"One window in every {stride:,} is used.")
        ahead = np.minimum(last + horizon, ends[steps.series[last]])
        beyond = last + horizon - ahead
        targets = None if panel.target is None or beyond.any() else panel.target[ahead]
        due = steps.stamps[ahead] + beyond * steps.spacing
        return Cuts(last - windows.length + 1, last, due, targets)


def _too_short(runs: Array, length: int) -> InputError:
    longest = (np.arange(len(runs)) - runs).max() + 1
    return InputError(
        f"A window needs {length:,} steps, but the longest unbroken series has {longest:,}. "
        "Choose a shorter window or a longer “Longest gap”, or give more rows."
    )
