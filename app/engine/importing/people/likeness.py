"""How alike recordings are. A person's levels and spectra are as telling as a signature."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

from ...data.dataset import Dataset
from ...utils.arrays import Array, turns_of

MOST_COMPARED = 3000  # recordings

_SAMPLES_EACH, _MOST_SAMPLES, _MOST_POINTS, _MOST_VARIABLES, _BANDS = 16, 3000, 512, 32, 6
_LEAST_POINTS = 16
_SURE = 4.5  # standard deviations above chance
_SHUFFLES, _IMITATIONS = 100, 12
_LEAST_PEOPLE, _LEAST_GAP = 6, 0.08


@dataclass(frozen=True)
class Likeness:
    signatures: Array  # recordings x features
    classes: Array  # a code for each recording

    @classmethod
    def of(cls, dataset: Dataset, recording: Array, classes: Array) -> "Likeness":
        """Features count by how well the two halves of each sample agree on them."""
        count, points = len(classes), min(_MOST_POINTS, int(dataset.lengths.min()))
        if count > MOST_COMPARED or points < _LEAST_POINTS:
            return cls(np.zeros((count, 0)), classes)
        order = np.random.default_rng(0).permutation(len(dataset))
        order = order[recording[order].argsort(kind="stable")]
        some = order[turns_of(recording[order]) < min(_SAMPLES_EACH, _MOST_SAMPLES // count)]
        step = -(-len(dataset.variables) // _MOST_VARIABLES)
        halves = np.split(dataset.values[some, : points // 2 * 2, ::step], 2, axis=1)
        first, second = (
            _standardised(_means(_features(half), recording[some]), classes) for half in halves
        )
        agreement = np.maximum(0, (first * second).mean(axis=0))
        return cls(((first + second) * agreement)[:, agreement > 0.2], classes)

    def supports(self, people: Array, across: bool = False) -> float:
        """How surely the people's recordings are alike, within or `across` classes; 0 if not."""
        same_class = self.classes[:, None] == self.classes
        left, right = np.nonzero(np.triu((people[:, None] == people) & (same_class != across), 1))
        if not len(left) or not self.signatures.size:
            return 0
        random, by_class = np.random.default_rng(0), self.classes.argsort(kind="stable")
        apart = scipy.spatial.distance.squareform(scipy.spatial.distance.pdist(self.signatures))
        chance, order = [], np.empty(len(people), int)
        for _ in range(_SHUFFLES):
            order[by_class] = np.lexsort((random.random(len(people)), self.classes))
            chance.append(apart[order[left], order[right]].mean())
        surety = (np.mean(chance) - apart[left, right].mean()) / (np.std(chance) + 1e-12)
        return float(surety) if surety > _SURE else 0

    def look_alikes(self, labels: Array) -> Array | None:
        """Many small, tight sets with one label each, which no smooth cloud would form."""
        signatures, classes = self.signatures, self.classes
        if len(classes) < 2 * _LEAST_PEOPLE or signatures.shape[1] < 2:
            return None
        tightness, sets = _tightest(signatures)
        sizes = np.bincount(sets)
        pairs = np.unique(sets * len(labels) + labels, return_counts=True)[1]
        pure = (pairs * (pairs - 1)).sum() / max(1, (sizes * (sizes - 1)).sum())
        if tightness < _LEAST_GAP or pure < 0.75 or (sizes[sets] > 1).mean() < 0.5:
            return None
        random, imitations = np.random.default_rng(0), []
        for _ in range(_IMITATIONS):  # each class's spread and shape, without any lumps
            cloud = np.empty_like(signatures)
            for own in (classes == code for code in np.unique(classes)):
                mixing = random.normal(size=(own.sum(), min(own.sum(), 200)))
                cloud[own] = mixing @ signatures[own][:200] / np.sqrt(mixing.shape[1])
            imitations.append(_tightest(cloud)[0])
            if tightness - np.mean(imitations) < _LEAST_GAP:
                return None
        return sets if tightness - np.mean(imitations) > _SURE * np.std(imitations) else None


def _tightest(points: Array) -> tuple[float, Array]:
    """The best silhouette of any cut of a tree of likeness into small sets, and those sets."""
    distances = scipy.spatial.distance.pdist(points)
    tree = scipy.cluster.hierarchy.linkage(distances, "average")
    apart, rows, cuts = scipy.spatial.distance.squareform(distances), np.arange(len(points)), []
    for count in np.unique(np.geomspace(_LEAST_PEOPLE, 0.6 * len(points), 12).astype(int)):
        sets = scipy.cluster.hierarchy.fcluster(tree, count, "maxclust") - 1
        sizes, totals = np.bincount(sets), _means(apart, sets).T
        own = totals[rows, sets] * sizes[sets] / np.maximum(1, sizes[sets] - 1)
        totals[rows, sets] = np.inf
        nearest = np.minimum(totals.min(axis=1), apart.max())
        widths = (sizes[sets] > 1) * (nearest - own) / (np.maximum(nearest, own) + 1e-12)
        cuts.append((float(widths.mean()) * (sizes.max() <= len(sets) / 4), sets))
    return max(cuts, key=lambda cut: cut[0])


def _features(values: Array) -> Array:
    """Each variable's level, and its power in a few bands."""
    known = ~np.isnan(values)
    level = np.nansum(values, axis=1) / np.maximum(1, known.sum(axis=1))
    power = abs(np.fft.rfft(np.where(known, values - level[:, None], 0), axis=1)) ** 2
    edges = np.unique(np.geomspace(1, power.shape[1], _BANDS + 1).round().astype(int))
    bands = [power[:, low:high].mean(axis=1) for low, high in pairwise(edges)]
    logs = [np.log(band + 1e-3 * band.mean(axis=0) + 1e-300) for band in bands]
    return np.concatenate([level, *logs], axis=1)


def _means(rows: Array, owners: Array) -> Array:
    shares = 1 / np.bincount(owners)[owners]
    return np.asarray(scipy.sparse.csr_array((shares, (owners, np.arange(len(owners))))) @ rows)


def _standardised(features: Array, classes: Array) -> Array:
    """What a whole class shares says nothing of who is who."""
    own = features - _means(features, classes)[classes]
    spread = own.std(axis=0)
    return np.asarray(own / np.where(spread > 1e-9 * abs(features).max(axis=0), spread, np.inf))
