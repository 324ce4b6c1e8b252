"""A window at every time step."""

from dataclasses import replace

import numpy as np

from .....common.errors import InputError, TooShortError, listing
from .....common.progress import Progress
from ....data.dataset import Timeline
from ....data.history import History, horizons_up_to
from ....data.thresholds import thresholds_at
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
        if timeline is None or timeline.kind != "forecast":
            return timeline
        if target is not None:
            timeline = replace(timeline, last_known=latest_known(target, runs)[cuts.last])
        elif panel.target is not None or not panel.target_name:
            return timeline
        return replace(timeline, history=self._history(panel), step=cuts.last, ahead=cuts.ahead)

    def coming(self, panel: Panel, runs: Array) -> Cuts | None:
        if panel.numeric_target is None:
            return None
        last, ahead = self._newest(panel, runs)
        return self._cuts(panel, runs, last, ahead) if len(last) else None

    def _history(self, panel: Panel) -> History:
        steps, target = panel.steps, panel.numeric_target
        values = np.full(len(steps), np.nan) if target is None else target
        known = (panel.thresholds, self.job.recipe.inputs.past_target)
        return History(values, steps.series, steps.stamps, panel.names, steps.pace, *known)

    def _fitting(self, panel: Panel, runs: Array) -> Array:
        length = self.windows.length
        return np.asarray(panel.recorded & (runs <= np.arange(1 - length, len(runs) + 1 - length)))

    def _newest(self, panel: Panel, runs: Array) -> tuple[Array, Array]:
        """The window that ends at each site's last known target, with every horizon.

        A model of classes has only the one horizon, so there the windows before it are taken.
        After a break, or at a new site, such a window starts empty.
        """
        known = panel.recorded if panel.target is None else is_known(panel.target)
        newest = np.full(len(panel.names), -1)
        np.maximum.at(newest, panel.steps.series[known], np.flatnonzero(known))
        newest, horizon = newest[newest >= 0, None], self.windows.horizon
        ahead = np.tile(horizons_up_to(horizon), (len(newest), 1))
        last = newest + 0 * ahead
        if self.windows.outcome == "above":
            last, ahead = newest + ahead - horizon, 0 * ahead + horizon
        kept = (runs[newest] <= last) & panel.recorded[last.clip(0)]
        return last[kept], ahead[kept]

    def _cuts(self, panel: Panel, runs: Array, last: Array, ahead: Array) -> Cuts:
        history, windows = self._history(panel), self.windows
        within = last + ahead < history.bounds[history.site[last] + 1]
        targets = panel.target[last + ahead] if panel.target is not None and within.all() else None
        first, due = (
            np.maximum(last - windows.length + 1, runs[last]),
            history.stamps_at(last, ahead),
        )
        cuts = Cuts(first, last, due, targets, ahead=ahead, length=windows.length)
        if windows.outcome != "above" or windows.threshold_of == "all" or targets is None:
            return cuts
        levels = thresholds_at(history, windows, last, ahead)
        return replace(cuts, targets=np.where(np.isnan(levels), np.nan, targets), thresholds=levels)

    def cut(self, panel: Panel, runs: Array, progress: Progress) -> Cuts:
        """To predict, windows are also cut where the target is not known yet."""
        windows, predicting, notes = self.windows, self.job.predicting, self.job.notes
        steps, horizon = panel.steps, 0 if panel.target_is_static else windows.horizon
        if not (fits := self._fitting(panel, runs)).any():
            raise _too_short(runs, windows.length, predicting)
        bounds = np.searchsorted(steps.series, np.arange(len(panel.names) + 1))
        if panel.target is not None and not predicting:
            count = max(0, len(steps) - horizon)
            fits[count:] = False
            same_series = steps.series[horizon:] == steps.series[:count]
            fits[:count] &= same_series & is_known(panel.target[horizon:])
        last = np.flatnonzero(fits)
        bounds = np.searchsorted(last, bounds)
        if (
            len(last)
            and not self.job.every_horizon
            and len(unused := panel.names[np.diff(bounds) == 0])
        ):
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
        ahead = np.full(len(last), horizon)
        if self.job.every_horizon and horizon:
            # A coming step is best forecast from the newest window, however near it lies.
            newest, nearer = self._newest(panel, runs)
            older = ~np.isin(last, newest + nearer - horizon)
            last, ahead = np.append(last[older], newest), np.append(ahead[older], nearer)
            order = np.lexsort((last + ahead, steps.series[last]))
            last, ahead = last[order], ahead[order]
        return self._cuts(panel, runs, last, ahead)


def _drawn(count: int, most: int) -> Array:
    """Steps of the golden ratio spread evenly, yet lock onto no weekday, month or other cycle."""
    return np.asarray(np.arange(count) * _GOLDEN % 1 * count < most)


def _are_forecasts(panel: Panel, due: Array, series: Array) -> Array:
    """Whether each step lies after all that is known of its series."""
    known = panel.recorded if panel.target is None else is_known(panel.target)
    latest = np.full(len(panel.names), -1)
    np.maximum.at(latest, panel.steps.series[known], np.flatnonzero(known))
    return np.asarray(due > latest[series])


def _too_short(runs: Array, length: int, predicting: bool) -> InputError:
    longest = (np.arange(len(runs)) - runs).max() + 1
    choices = "Choose a shorter window or a longer “Longest gap”, or give more rows."
    return TooShortError(
        f"A window needs {length:,} steps, but the longest unbroken series has {longest:,}. "
        + ("Give a file that also holds the earlier rows." if predicting else choices)
    )
