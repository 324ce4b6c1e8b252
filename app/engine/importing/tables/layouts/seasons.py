"""One sample for each year of each series."""

import numpy as np

from .....common.errors import InputError
from .....common.progress import Progress
from ....data.calendar import as_dates, month_ends
from ....data.dataset import Timeline
from ....utils.arrays import Array
from ..align import Panel, gathered
from ..join import blanks, is_known
from ..windows import Cuts
from .series import SeriesLayout

_LEAST_SUMMED, _LEAST_SEEN = 0.8, 0.5  # of the values that a season usually has


class Seasons(SeriesLayout):
    joins_sites = True

    def purpose(self, panel: Panel) -> str:
        how = self.windows.summary
        return f"The target is the {how} of “{panel.target_name}” over the rest of the season."

    def horizon(self, timeline: Timeline) -> int:
        """To the first of the steps that the target is combined over."""
        return max(1, self.windows.horizon)

    def moments(self, panel: Panel, cuts: Cuts) -> Array:
        return panel.steps.pace.in_words(panel.steps.stamps[cuts.first]).astype("U4")

    def cut(self, panel: Panel, runs: Array, progress: Progress) -> Cuts:
        """Each year's first steps; the target is combined over the rest of that year."""
        steps, windows = panel.steps, self.windows
        if steps.clock != "date":
            raise InputError(
                "Seasons need dates. Choose a date column, or year and week, as the time."
            )
        months = as_dates(steps.stamps).astype("datetime64[M]").astype(int)
        year = (months - windows.first_month + 1) // 12
        begins = (np.diff(year, prepend=year[0] - 1) != 0) | (np.diff(steps.series, prepend=-1) > 0)
        season, first = begins.cumsum() - 1, np.flatnonzero(begins)
        final, last = np.append(first[1:], len(steps)) - 1, first + windows.length - 1
        opening = month_ends(12 * year[first] + windows.first_month - 2) + 1
        whole = (steps.stamps[first] - opening < 1.5 * steps.spacing) & (last <= final)
        whole &= runs[np.minimum(last, final)] <= first
        if not whole.any():
            raise InputError(
                f"No season has {windows.length} unbroken steps from the start of month "
                f"{windows.first_month}. Choose a later first month or a shorter window."
            )
        targets = None
        if panel.target is not None:
            after = np.arange(len(steps)) >= (last + windows.horizon)[season]
            counted = after & is_known(panel.target)
            counted_for = np.where(counted, season, -1)
            targets = gathered(panel.target, counted_for, len(first), windows.summary)
            seen = gathered(steps.stamps, counted_for, len(first), "max") - opening
            if counted.any():
                # Where the data end before the counts usually do, the season is not over yet.
                running = np.diff(steps.series[first], append=-1) != 0
                running &= steps.stamps[final] - opening < np.nanmedian(seen) - 1.5 * steps.spacing
                counts = np.bincount(season, counted)
                least = (_LEAST_SUMMED if windows.summary == "sum" else _LEAST_SEEN) * np.median(
                    counts[counts > 0]
                )
                patchy = whole & ~running & (counts > 0) & (counts < least)
                if patchy.any() and not self.job.predicting:
                    self.job.notes.append(
                        f"{patchy.sum():,} seasons have no target, as too much of each was not "
                        "measured."
                    )
                targets = np.where(running | patchy, blanks(1, targets), targets)
        closing = month_ends(12 * year[first] + windows.first_month + 10)
        return Cuts(first, last, closing, targets)[whole]
