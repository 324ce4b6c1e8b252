"""The scale on which a target is forecast. Counts vary more as they grow; their roots do not."""

from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array
from ..utils.stored import stored

_NAMES = {1: "its own scale", 2: "the scale of its square root"}
_LEAST_GROWTH = 0.25  # halfway from changes that stay the same to those of a Poisson count
_DOUBT = 2  # between two and three standard errors
_LEAST_PAIRS, _GROUPS = 12, 4


@stored("scale")
@dataclass(frozen=True)
class Scale:
    root: int
    offset: float  # added first, so that 0 is not far from all other values
    lowest: float | None  # 0 for a target that was never negative

    @classmethod
    def of(cls, values: Array, next_values: Array) -> "Scale":
        """By how much faster the larger values change (Taylor's law)."""
        known = np.append(values, next_values)
        known = known[~np.isnan(known)]
        if known.min() < 0 or not known.any():
            return cls(1, 0, None if known.any() else 0)
        offset, both = float(known[known > 0].min()), ~np.isnan(values + next_values)
        levels, changes = (values + next_values)[both] / 2 + offset, abs(next_values - values)[both]
        growth = 0.5 * (whole := not (known % 1).any())
        if len(levels) >= _LEAST_PAIRS and changes.any() and np.ptp(levels):
            groups = np.array_split(levels.argsort(kind="stable"), _GROUPS)
            x, y = (
                np.log([each[g].mean() + 1e-3 * each.mean() for g in groups])
                for each in (levels, changes)
            )
            growth = np.cov(x, y)[0, 1] / (x.var(ddof=1) + 1e-12)
            # A count is known to vary more as it grows. Anything else must show it clearly.
            growth -= 0 if whole else _DOUBT / np.sqrt(len(levels) * x.var() + 1e-12)
        return cls(1 + int(growth >= _LEAST_GROWTH), offset, 0)

    @property
    def name(self) -> str:
        return _NAMES[self.root]

    def applied(self, values: Array) -> Array:
        shifted = values + self.offset
        return np.asarray(np.sign(shifted) * abs(shifted) ** (1 / self.root))

    def undone(self, scaled: Array) -> Array:
        return np.asarray(np.sign(scaled) * abs(scaled) ** self.root - self.offset)
