"""The whole course of a forecast's target at each site, beyond what any window holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .calendar import Pace

_MOST_HORIZONS, _WHOLE = 64, 0.9
_STRAIGHT, _JUMP = 0.1, 10  # changes of slope, in usual slopes
_LEAST_SLOPING, _LEAST_CORNERS = 0.4, 8
_LEAST_VARIED = 0.3  # of the usual slope


def horizons_up_to(horizon: int) -> list[int]:
    """Every one, or as many as can be afforded, evenly spread."""
    return sorted({round(each) for each in np.linspace(horizon, 1, min(horizon, _MOST_HORIZONS))})


@stored("history")
@dataclass(frozen=True)
class History(ReadOnly):
    """The steps of every site, one site after another. A sample may look only behind its own."""

    values: Array  # NaN where nothing was measured
    site: Array
    stamps: Array
    names: Array  # of the sites
    pace: Pace
    thresholds: Array | None = None  # at each step, if a column gives them
    heard: bool = True  # whether a forecast may use the values

    @classmethod
    def of_windows(cls, values: Array, variable: int | None) -> "History":
        """Each window as a site of its own."""
        count, length = values.shape[:2]
        own = (
            np.full(count * length, np.nan) if variable is None else values[:, :, variable].ravel()
        )
        site, stamps = np.divmod(np.arange(count * length), length)
        return cls(own, site, stamps.astype(float), np.arange(count).astype(str), Pace(1, "number"))

    @cached_property
    def worked_out(self) -> dict[str, Any]:
        return {}

    def ending_in(self, steps: Array, windows: Array, most: int) -> "History":
        """A site for each step: up to `most` steps of its past, the last ones from its window."""
        lengths = np.minimum(most, steps + 1 - self.bounds[self.site[steps]])
        site, ends = np.arange(len(steps)).repeat(lengths), lengths.cumsum()
        rows = np.arange(len(site)) + (steps + 1 - ends)[site]
        values = self.values[rows]
        values[ends[:, None] + np.arange(-windows.shape[1], 0)] = windows
        names = self.names[self.site[steps]]
        return History(values, site, self.stamps[rows], names, self.pace, heard=self.heard)

    def up_to(self, steps: Array) -> "History":
        """Without all that follows the last of these steps at each site."""
        last = np.full(len(self.names), -1)
        np.maximum.at(last, self.site[steps], steps)
        known = np.arange(len(self.site)) <= last[self.site]
        return replace(self, values=np.where(known, self.values, np.nan))

    @cached_property
    def bounds(self) -> Array:
        """Where each site's steps start, and where the last one's end."""
        return np.searchsorted(self.site, np.arange(len(self.names) + 1))

    @cached_property
    def are_counts(self) -> Array:
        """For each site. A few may be fractions, as the means of rows that share a step are."""
        whole, known = (
            np.bincount(self.site, which, len(self.names))
            for which in (self.values % 1 == 0, ~np.isnan(self.values))
        )
        return np.asarray(whole > _WHOLE * known)

    @cached_property
    def is_interpolated(self) -> bool:
        """Whether it runs in straight lines that turn only at corners."""
        slopes = np.where(np.diff(self.site), np.nan, np.diff(self.values))
        if not (steep := abs(slopes[abs(slopes) > 0])).size:
            return False
        bends = abs(np.diff(slopes)) / np.median(steep)
        straight, corners = bends < _STRAIGHT, (bends >= _STRAIGHT) & (bends < _JUMP)
        # A tank that is refilled turns twice in a row, and always drains at one pace.
        corners &= np.roll(straight, 1) & np.roll(straight, -1)
        varied = np.ptp(np.quantile(steep, (0.25, 0.75))) > _LEAST_VARIED * np.median(steep)
        sloping = (straight & (slopes[1:] != 0)).sum() > _LEAST_SLOPING * np.isfinite(bends).sum()
        sharp = 100 * (bends[straight] ** 2).sum() < (bends[corners] ** 2).sum()
        return bool(varied and sloping and sharp and corners.sum() >= _LEAST_CORNERS)

    def at(self, steps: Array, ahead: Array | int) -> Array:
        """The values so many steps later, or earlier; NaN beyond a site's own."""
        wanted, site = steps + ahead, self.site[steps]
        within = (wanted >= self.bounds[site]) & (wanted < self.bounds[site + 1])
        return np.where(within, self.values[np.where(within, wanted, 0)], np.nan)

    def stamps_at(self, steps: Array, ahead: Array | int) -> Array:
        reached = np.minimum(steps + ahead, self.bounds[self.site[steps] + 1] - 1)
        return self.pace.after(self.stamps[reached], steps + ahead - reached)
