"""Short runs of time points, from which a count is predicted forward or backward in time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...utils.arrays import Array
from .traces import Traces

_MOST_CELLS = 9_000_000
_LEAST_ROWS, _ROWS_A_COLUMN = 24, 3


@dataclass(frozen=True)
class Fit:
    """A least-squares fit, on the rows that have all its values."""

    rows: Array
    unique: Array  # parents x rows: what the other parents do not say of each
    slopes: Array
    errors: Array

    def left_to(self, parent: int) -> Array:
        """What the other parents do not say of the target."""
        return np.asarray(self.errors + self.slopes[parent] * self.unique[parent])

    def influence(self, parent: int, residual: Array) -> Array:
        """Each row's part in the slope, or with `errors`, in its error."""
        own = self.unique[parent]
        return np.asarray(own * residual / (own @ own + 1e-12))


@dataclass(frozen=True)
class Lagged:
    cells: Array  # lags from 0 x (signed count, size) x variables x rows; NaN in gaps
    stretch: Array  # of each row
    moment: Array
    freedom: float

    @classmethod
    def of(cls, traces: Traces, longest: int) -> "Lagged":
        values = traces.values
        watched = np.asarray(~np.isnan(values[:, :, 0]).all(axis=2))
        stretch, time = np.nonzero(watched[:, longest:] & watched[:, :-longest])
        most = _MOST_CELLS // ((longest + 1) * values[0, 0].size)
        if len(time) > most:
            kept = np.sort(np.random.default_rng(0).permutation(len(time))[:most])
            stretch, time = stretch[kept], time[kept]
        flat = np.moveaxis(values, (0, 1), (2, 3)).reshape(*values.shape[2:], -1)
        places = stretch * values.shape[1] + time + longest
        cells = np.stack([flat[:, :, places - lag] for lag in range(longest + 1)])
        return cls(cells, stretch, traces.stretches.starts[stretch] + time, traces.freedom)

    def __len__(self) -> int:
        return len(self.moment)

    def __getitem__(self, rows: Array) -> "Lagged":
        cells = self.cells.compress(rows, axis=3)
        return replace(self, cells=cells, stretch=self.stretch[rows], moment=self.moment[rows])

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the columns."""
        return self.cells.shape[:3]

    @cached_property
    def gram(self) -> Array:
        """With each gap at the mean, which is good enough to choose by."""
        flat = self.cells.reshape(-1, len(self))
        flat = np.nan_to_num(flat) if np.isnan(flat.sum()) else flat
        return np.asarray(flat @ flat.T)

    @property
    def memory(self) -> Array:
        """Each variable's correlation from one point to the next."""
        now, earlier = np.arange(self.shape[2]), 2 * self.shape[2] + np.arange(self.shape[2])
        return np.asarray(self.gram[now, earlier] / (self.gram[now, now] + 1e-12))

    @property
    def independent_rows(self) -> float:
        """Fewer than all, if several sites were watched at once and moved together."""
        moments, place = np.unique(self.moment, return_inverse=True)
        if len(moments) == len(self):
            return len(self)
        changes = np.nan_to_num(self.cells[0, 0] - self.cells[1, 0])
        together = sum((np.bincount(place, each) ** 2).sum() for each in changes)
        return float(len(self) / max(1, together / ((changes**2).sum() + 1e-12)))

    def fit(self, target: int, parents: Array, backward: bool = False) -> Fit | None:
        """None if gaps leave too few rows."""
        cells = self.cells[::-1] if backward else self.cells
        lag, curved, variable = np.unravel_index(parents, self.shape)
        x, y = cells[lag, curved, variable], cells[0, 0, target]
        # What a V leaves of a parabola would otherwise be put down to some other variable.
        x = np.vstack([x, x[curved == 1] ** 2])
        if not (rows := ~np.isnan(y + x.sum(axis=0))).all():
            x, y = x[:, rows], y[rows]
        if len(y) < max(_LEAST_ROWS, _ROWS_A_COLUMN * len(x)):
            return None
        x, y, count = x - x.mean(axis=1, keepdims=True), y - y.mean(), len(parents)
        for square, size in enumerate(np.flatnonzero(curved), count):
            x[square] -= x[size] * (x[size] @ x[square]) / (x[size] @ x[size] + 1e-9)
        inverse = np.linalg.inv(x @ x.T + 1e-7 * len(y) * np.eye(len(x)))
        slopes = inverse @ (x @ y)
        unique = (inverse[:count] / np.diag(inverse)[:count, None]) @ x
        return Fit(np.flatnonzero(rows), unique, slopes, y - slopes @ x)
