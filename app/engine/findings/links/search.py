"""Finds the links in all samples, in each class, and those that differ between the classes."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy

from ....common.progress import SILENT, Progress
from ...data.dataset import OWNERS, Dataset
from ...snn.settings import Settings
from ...utils.arrays import Array
from ...utils.parallel import parallel_map
from ..curves import binned
from ..results import LEVEL, THESE_ONLY, Link, Shape
from .lagged import Fit, Lagged
from .traces import traces_of
from .weighing import Candidate, weigh

MOST_VARIABLES, MOST_CLASSES = 256, 6

_USUAL_LAG, _POINTS_A_LAG, _MOST_COLUMNS = 12, 25, 1600
_LEAST_POINTS = 40
_LEAST_UNITS = {"subjects": 10, "centres": 10, "samples": 30}
_MOST_BLOCKS, _MOST_DOTS = 400, 200
_CLASS_SHARE = 0.2  # of the links' error rate: for the classes' own, and again for differences
_SHAPES: tuple[tuple[Shape, Shape], ...] = (("falling", "rising"), ("arched", "U-shaped"))


@dataclass(frozen=True)
class Links:
    method: str
    pooled: tuple[Link, ...] = ()
    by_class: tuple[Link, ...] = ()
    differences: tuple[Link, ...] = ()
    evidence: Array = field(default_factory=lambda: np.empty((0, 0)))  # p by source and target


def find_links(
    dataset: Dataset, settings: Settings, share: float = 1, progress: Progress = SILENT
) -> Links:
    """`share` is the links' part of the error rate."""
    width = len(dataset.variables)
    if not 1 < width <= MOST_VARIABLES:
        return Links(f"Links were not sought: they need 2 to {MOST_VARIABLES} variables.")
    traces = traces_of(dataset, settings.encoding)
    progress.advance(0.3)
    points = traces.values.shape[1]
    watched = int((~np.isnan(traces.values[:, :, 0])).any(axis=2).sum())
    usual = min(_USUAL_LAG, max(3, watched // _POINTS_A_LAG), _MOST_COLUMNS // (2 * width))
    longest = min(settings.findings.longest_lag or usual, points // 2, 2 * _MOST_COLUMNS // width)
    if not longest or len(lagged := Lagged.of(traces, longest)) < _LEAST_POINTS:
        return Links("Links were not sought: the samples hold too few time points.")
    owners, kind = dataset.independent_units()
    owners, classes = owners[traces.stretches.samples], traces.classes
    many = kind in _LEAST_UNITS and len(np.unique(owners)) >= _LEAST_UNITS[kind]
    search = _Search(lagged, owners[lagged.stretch], classes[lagged.stretch], many)
    labels = dataset.classes if classes.min() >= 0 and len(dataset.classes) <= MOST_CLASSES else ()
    labels = labels if len(labels) > 1 else ()
    shares = [1 - 2 * _CLASS_SHARE * bool(labels), *(_CLASS_SHARE / len(labels) for _ in labels)]

    def among(number: int) -> list[tuple[Candidate, Link | None]]:
        part = search.of_class(number - 1) if number else search
        found = part.weighed(share * shares[number], labels[number - 1] if number else "")
        progress.advance(0.7 / len(shares))
        return found

    pooled, *by_class = parallel_map(among, range(len(shares)))
    evidence = np.full((width, width), np.inf)
    for candidate, _ in pooled:
        evidence[candidate.column % width, candidate.target] = candidate.p
    passed = {
        link.ends: candidate
        for found in (*by_class, pooled)
        for candidate, link in found
        if link is not None
    }
    compared = {
        n: name for n, name in enumerate(labels) if len(labels) > 2 or n == dataset.positive
    }
    differences = search.differences(list(passed.values()), compared, share * _CLASS_SHARE)
    reach = f"lags of up to {dataset.time_axis.length(longest)}"
    units = f"{len(np.unique(owners)):,} {kind}" if many else "successive moments"
    return Links(
        f"Links were sought at {reach}, and tested across {units}."
        + f" {THESE_ONLY}" * (kind in OWNERS and not many),
        _strongest_first([link for _, link in pooled]),
        _strongest_first([link for found in by_class for _, link in found]),
        _strongest_first(differences),
        evidence,
    )


@dataclass(frozen=True)
class _Search:
    lagged: Lagged
    owners: Array  # of each row
    classes: Array
    by_owner: bool  # or else by moment, as there are too few owners

    def of_class(self, number: int) -> "_Search":
        rows = self.classes == number
        return _Search(self.lagged[rows], self.owners[rows], self.classes[rows], self.by_owner)

    @property
    def units(self) -> Array:
        keys = np.unique(self.owners if self.by_owner else self.lagged.moment, return_inverse=True)
        count = len(keys[0])
        return keys[1] if self.by_owner else keys[1] * min(count, _MOST_BLOCKS) // count

    def weighed(self, share: float, label: str) -> list[tuple[Candidate, Link | None]]:
        if len(self.lagged) < _LEAST_POINTS:
            return []
        units, fits = self.units, {}
        found: list[tuple[Candidate, Link | None]] = []
        for each in weigh(self.lagged, units, share * LEVEL):
            if (passes := each.p <= share * LEVEL) and each.target not in fits:
                fits = {each.target: self.lagged.fit(each.target, each.parents)}
            link = self._link(each, fits[each.target], units) if passes else None
            found.append((each, link and replace(link, p=each.p / share, label=label)))
        return found

    def differences(
        self, candidates: list[Candidate], labels: dict[int, str], share: float
    ) -> list[Link | None]:
        """Each class against the rest. A link was chosen for showing in some class, which would
        flatter its difference, so the correction is for all pairs."""
        width, units = self.lagged.shape[2], self.units
        tests = width * (width - 1) * len(labels) / share
        found: dict[tuple[int, int], Link | None] = {}
        for number in labels if candidates else ():
            sides = [
                (self.lagged[rows], self.owners[rows])
                for rows in (self.classes == number, self.classes != number)
            ]
            for each in candidates:
                p, change = _difference(each, sides, self.owners.max() + 1)
                earlier = found.get((each.column, each.target))
                if tests * p <= (earlier.p if earlier else LEVEL):
                    link = self._link(each, self.lagged.fit(each.target, each.parents), units)
                    found[each.column, each.target] = link and replace(
                        link, p=tests * p, label=labels[number], change=change
                    )
        return list(found.values())

    def _link(self, candidate: Candidate, fit: Fit | None, units: Array) -> Link | None:
        if fit is None:
            return None
        lag, curved, source = map(int, np.unravel_index(candidate.column, self.lagged.shape))
        place = int(np.searchsorted(candidate.parents, candidate.column))
        x, y = fit.unique[place], fit.left_to(place)
        # A dot for each subject or sample, and for each of a subject's classes.
        cells = np.column_stack([self.owners, self.classes])[fit.rows] @ [MOST_CLASSES + 99, 1]
        _, first, cell = np.unique(cells, return_index=True, return_inverse=True)
        xy, xx, yy = (np.bincount(cell, product) for product in (x * y, x * x, y * y))
        dots = slice(None, _MOST_DOTS * self.by_owner)
        strength = xy.sum() / np.sqrt(xx.sum() * yy.sum() + 1e-12)
        signal = self.lagged.cells[lag, 0, source, fit.rows]
        return Link(
            source=source,
            target=candidate.target,
            lag=lag,
            shape=_SHAPES[curved][int(candidate.partial[candidate.column] > 0)],
            strength=float(abs(strength)),
            p=candidate.p,
            profile=candidate.partial.reshape(self.lagged.shape)[1:, curved, source],
            response=binned(signal if curved else x, y, units[fit.rows]),
            by_unit=(xy / np.sqrt(xx * yy + 1e-12))[dots],
            unit_classes=self.classes[fit.rows][first][dots],
        )


def _difference(
    candidate: Candidate, sides: list[tuple[Lagged, Array]], owners: int
) -> tuple[float, int]:
    """The p of the difference in slope, and 1 if the first side's is the steeper."""
    place = int(np.searchsorted(candidate.parents, candidate.column))
    slopes, errors, counts = np.zeros(2), np.zeros((2, owners)), []
    for side, (lagged, owner) in enumerate(sides):
        counts.append(count := len(np.unique(owner)))
        # Mixing differs between classes whose rhythms do, so it is taken out again.
        for sign in (1, -1)[: 1 + candidate.mixed]:
            if count < 3 or not (fit := lagged.fit(candidate.target, candidate.parents, sign < 0)):
                return 1.0, 0
            slopes[side] += sign * fit.slopes[place]
            parts = np.bincount(owner[fit.rows], fit.influence(place, fit.errors), owners)
            errors[side] += sign * parts * count / (count - 1) / np.sqrt(lagged.freedom)
    t = abs(slopes[0] - slopes[1]) / (np.linalg.norm(errors[0] - errors[1]) + 1e-300)
    return 2 * scipy.special.stdtr(min(counts) - 1, -t), 1 if np.diff(abs(slopes)) < 0 else -1


def _strongest_first(links: list[Link | None]) -> tuple[Link, ...]:
    return tuple(sorted(filter(None, links), key=lambda link: -link.strength))
