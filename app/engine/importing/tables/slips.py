"""Names a mistyped cell that would otherwise change the whole study."""

import numpy as np

from ...utils.arrays import Array
from .join import Part, stray_cells

_STRAY_DAYS = 300


def refuse_stray_dates(part: Part, series: Array) -> None:
    """A mistyped year lies far outside all other dates, but between two of them in the file."""
    if part.times is None or part.times.clock != "date" or len(days := part.times.values) < 20:
        return
    for row in (int(days.argmin()), int(days.argmax())):
        own = np.flatnonzero(series == series[row])
        others = np.append(own[own < row][-1:], own[own > row][:1])
        if len(others) == 2 and abs(days[others] - days[row]).min() > _STRAY_DAYS:
            stray = abs(days - days[row]) < _STRAY_DAYS
            if stray.sum() == 1 and np.ptp(days[others]) < _STRAY_DAYS:
                problem = "which is far from every other date. Correct it, or remove the row."
                raise part.table.error_at(stray, part.having("time")[0], problem)


def refuse_stray_labels(part: Part, target: str, series: Array) -> None:
    if (strays := stray_cells(part.values(target), series)).any():
        raise part.table.error_at(
            strays,
            target,
            "but the subject's other rows hold something else. Correct it. If the label really "
            "changes over time, choose sliding windows (--window on the command line).",
        )
