"""Tests many features in many stretches of time at once, by the largest statistic of each draw.

This is Westfall and Young's step-down test, which holds the chance of any false finding.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...common.progress import SILENT, Progress
from ..utils.arrays import Array, slices
from ..utils.parallel import parallel_map
from .contrast import DRAWS, Contrast

_BORROWED = 10  # units' worth of variance, taken from the features like it
_MOST_PRODUCTS = 4e10
_AT_ONCE = 1024, 8_000_000  # statistics, and counts
_TIE = 1e-3


def averaging(starts: Array, stops: Array, steps: int, tapered: bool) -> Array:
    """Windows x steps. A tapered window counts its middle most."""
    inward = np.minimum(np.arange(steps) - starts[:, None] + 1, stops[:, None] - np.arange(steps))
    weights = inward.clip(0, None if tapered else 1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@dataclass(frozen=True)
class Windows:
    """The whole, halves, quarters and so on, each overlapping the next by half."""

    starts: Array
    stops: Array
    scales: Array  # 0 for the whole

    @classmethod
    def over(cls, steps: int, halvings: int) -> "Windows":
        spans: dict[tuple[int, int], int] = {}
        for scale in range(halvings + 1):
            length = -(-steps // 2**scale)
            count = min(2 ** (scale + 1) - 1, steps - length + 1)
            for start in np.linspace(0, steps - length, count).round().astype(int).tolist():
                spans.setdefault((start, start + length), scale)
        starts, stops = np.array(list(spans)).T
        return cls(starts, stops, np.array(list(spans.values())))

    @property
    def handicaps(self) -> Array:
        """There are many more brief windows than long ones, so each needs more evidence."""
        return np.asarray(np.log(np.bincount(self.scales))[self.scales], np.float32)


@dataclass(frozen=True)
class Family:
    """One feature of each of several variables or neurons."""

    values: Callable[[slice], Array]  # rows x steps x some members
    members: int
    steps: int
    halvings: int
    handicap: float = 0  # in squared standard errors
    tapered: bool = False


@dataclass(frozen=True)
class Hit:
    """One member of a family that passes, with each of the windows in which it does."""

    family: int
    member: int
    starts: Array
    stops: Array
    labels: Array  # columns of the contrast. A window comes once for each, the surest first
    slopes: Array
    merits: Array
    p: Array


def scan(
    contrast: Contrast, families: Sequence[Family], level: float, progress: Progress = SILENT
) -> list[Hit]:
    draws, labels = contrast.draws, len(contrast.labels)
    room = _MOST_PRODUCTS / (DRAWS * contrast.count * labels * sum(f.members for f in families))
    finest = max(0, int(np.log2(max(1, room))) - 2)
    windows = [Windows.over(f.steps, min(f.halvings, finest)) for f in families]

    def test(number: int) -> tuple[Array, Array, Array, Array]:
        family, spans = families[number], windows[number]
        scores = _scores(contrast, family, spans)
        squares = _moderated((scores[:, : contrast.count] ** 2).sum(axis=1), spans, contrast.count)
        slopes = (draws[:, :1] @ scores.reshape(*scores.shape[:2], -1)).reshape(
            -1, *squares.shape[1:]
        )
        scores /= np.sqrt(squares)[:, None]
        handicaps, highest = spans.handicaps[:, None] + np.float32(family.handicap), []
        for some in slices(family.members, _AT_ONCE[0] // len(handicaps) // labels):
            part = scores[..., some]
            merits = (draws @ part.reshape(*part.shape[:2], -1)) ** 2
            highest.append((merits.max(axis=0).reshape(-1, *part.shape[2:]) - handicaps).max(1))
            progress.advance(part.shape[3] / family.members / len(families))
        merits = slopes**2 / squares - handicaps
        ranked = np.argsort(-merits, axis=0, kind="stable")
        slopes, merits = (np.take_along_axis(each, ranked, 0) for each in (slopes, merits))
        return np.hstack(highest), ranked, slopes, merits

    tested = parallel_map(test, range(len(families)))
    highest = np.hstack([each[0] for each in tested])
    members = [(number, m) for number, f in enumerate(families) for m in range(f.members)]
    order = np.argsort(highest[0], kind="stable")
    # Once a member has passed, the weaker ones no longer compete with it.
    rivals, hits, least = np.maximum.accumulate(highest[1:, order], axis=1), [], 0.0
    for rank in reversed(range(len(order))):
        number, member = members[order[rank]]
        label, slopes, merits = (part[:, :, member].ravel() for part in tested[number][1:])
        beaten = (rivals[:, rank, None] >= merits - _TIE).sum(axis=0)
        p = np.maximum(least, (1 + beaten) / (1 + DRAWS))
        if not (kept := p <= level).any():
            break
        least, spans = p.min(), windows[number]
        parts = (
            np.tile(spans.starts, labels),
            np.tile(spans.stops, labels),
            label,
            slopes,
            merits,
            p,
        )
        hits.append(Hit(number, member, *(part[kept] for part in parts)))
    return hits


def _scores(contrast: Contrast, family: Family, windows: Windows) -> Array:
    """(1 or labels) x units x windows x members."""
    parts, rows = [], len(contrast.rows)
    means = averaging(windows.starts, windows.stops, family.steps, family.tapered)
    for some in slices(family.members, _AT_ONCE[1] // (rows * family.steps)):
        scores = contrast.scores(family.values(some).reshape(rows, -1))
        parts.append(means @ scores.reshape(*scores.shape[:2], family.steps, -1))
    return np.concatenate(parts, axis=3, dtype=np.float32)


def _moderated(squares: Array, windows: Windows, units: int) -> Array:
    """A few units measure a variance poorly, so each borrows from the windows of its length.

    The sums of squares are the same in every draw, so the test stays exact.
    """
    usual = np.empty_like(squares)
    for scale in np.unique(windows.scales):
        alike = windows.scales == scale
        usual[:, alike] = np.median(squares[:, alike], axis=(1, 2), keepdims=True)
    return np.asarray((units * squares + _BORROWED * usual) / (units + _BORROWED) + 1e-9)
