"""One sample for each subject or trial."""

import numpy as np

from .....common.errors import InputError
from .....common.progress import Progress
from ....utils.arrays import Array
from ..align import Panel
from ..windows import Cuts
from .series import SeriesLayout


class WholeSeries(SeriesLayout):
    looks_ahead = False

    def timeline(self, panel: Panel, cuts: Cuts, runs: Array) -> None:
        return None

    def moments(self, panel: Panel, cuts: Cuts) -> Array:
        return np.full(len(cuts.last), "")

    def groups(self, panel: Panel, cuts: Cuts) -> Array | None:
        return None if panel.subjects is None else super().groups(panel, cuts)

    def cut(self, panel: Panel, runs: Array, progress: Progress) -> Cuts:
        first = np.flatnonzero(np.diff(panel.steps.series, prepend=-1))
        last = np.append(first[1:], len(panel.steps)) - 1
        if panel.target is not None and not panel.target_is_static and len(first) > 1:
            raise InputError(
                f"“{panel.target_name}” changes over time, so it cannot label a whole series. "
                "Choose sliding windows, or another target."
            )
        targets = None if panel.target is None else panel.target[last]
        return Cuts(first, last, panel.steps.stamps[last], targets)
