"""What the training samples' input spikes were like, so that a new one can be placed among them."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..data.dataset import Dataset
from ..data.targets import comparison_groups
from ..snn.encoders.base import Line
from ..snn.simulator.network import RHYTHMIC
from ..snn.simulator.run import bin_ends
from ..snn.spikes import Spikes
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from ..utils.whitening import whitening

PARTS = 8
"""Of a sample's time. A further last one is the whole."""

SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])

_MOST_COUNTS, _LEAST_SAMPLES, _LEAST_SUBJECTS = 20_000_000, 100, 5
_MIXED_SAMPLES = 192


@stored("norms")
@dataclass(frozen=True)
class Norms(ReadOnly):
    course: Array  # the mean count: steps x lines x variables
    groups: tuple[str, ...]  # the classes, or thirds of the values
    of_samples: Array  # mean counts: groups x SHARES x parts x lines x variables
    of_subjects: Array | None  # the same of subjects' means, if each belongs to one group
    target_spread: float  # the standard deviation of a value; 0 for classes
    # For each of the last lines, which carry rhythms: from sources of size 1 to variables.
    mixing: Array = field(default_factory=lambda: np.empty((0, 0, 0), np.float32))

    @classmethod
    def of(cls, dataset: Dataset, spikes: Spikes, lines: tuple[Line, ...]) -> "Norms":
        names, group = comparison_groups(dataset.known_targets, dataset.classes)
        most = max(_LEAST_SAMPLES, _MOST_COUNTS // spikes.counts[0].size) // len(names) + 1
        order = np.random.default_rng(0).permutation(len(dataset))
        rows = [np.sort(order[group[order] == number][:most]) for number in range(len(names))]
        some = spikes[np.concatenate(rows)]
        present = (np.arange(some.counts.shape[1]) < some.lengths[:, None]).sum(axis=0)
        course = some.counts.sum(axis=0, dtype=np.float32) / np.maximum(1, present)[:, None, None]
        rhythms = np.isin([line.family for line in lines], RHYTHMIC)
        measures = replace(some, counts=some.counts[:, :, : np.count_nonzero(~rhythms)])
        means = np.split(part_means(measures), np.cumsum(list(map(len, rows)))[:-1])
        subjects = None
        if dataset.design == "subjects":
            owners = [dataset.subjects[each] for each in rows]
            counts = [len(np.unique(each)) for each in owners]
            if sum(counts) <= dataset.subjects.max() + 1 and min(counts) >= _LEAST_SUBJECTS:
                subjects = [
                    np.array([own[owner == one].mean(axis=0) for one in np.unique(owner)])
                    for own, owner in zip(means, owners, strict=True)
                ]
        spread = 0.0 if dataset.classes else float(dataset.known_targets.std())
        by_subject = _quantiles(subjects) if subjects else None
        few = [spikes[each[:: -(-len(each) * len(rows) // _MIXED_SAMPLES)]] for each in rows]
        mixing = np.array(
            [_mixing(few, line) for line in np.flatnonzero(rhythms).tolist()], np.float32
        )
        return cls(course.astype(np.float16), names, _quantiles(means), by_subject, spread, mixing)


def source_sizes(sources: Array, lengths: Array) -> Array:
    """The root mean square of samples x steps x variables."""
    return np.asarray(np.sqrt((sources**2).sum(axis=1) / lengths[:, None]))


def _mixing(groups: list[Spikes], line: int) -> Array:
    """Its sources are those whose power differs most between the groups, and then the rest."""
    shared = np.array([_shared_by_variables(each.counts[:, :, line]) for each in groups])
    white = whitening(shared.mean(axis=0))
    apart = white @ (shared - shared.mean(axis=0)) @ white
    unmixing = (white @ np.linalg.eigh((apart @ apart).sum(axis=0))[1]).astype(np.float32)
    fewer = (each[:: 1 + len(each) // 32] for each in groups)
    sizes = [source_sizes(each.counts[:, :, line] @ unmixing, each.lengths) for each in fewer]
    usual = np.mean([np.median(each, axis=0) for each in sizes], axis=0)
    return np.asarray(np.where(usual > 0, usual, 1)[:, None] * np.linalg.inv(unmixing))


def part_means(spikes: Spikes) -> Array:
    """Samples x parts of each one's own length x lines x variables."""
    ends = bin_ends(spikes.lengths, PARTS)
    starts = np.minimum(ends - 1, np.column_stack([0 * spikes.lengths, ends[:, :-1]]))
    starts, ends = np.pad(starts, ((0, 0), (0, 1))), np.column_stack([ends, spikes.lengths])
    steps = np.arange(spikes.counts.shape[1])
    inside = (steps >= starts[:, :, None]) & (steps < ends[:, :, None])
    shares = (inside / inside.sum(axis=2, keepdims=True)).astype(np.float32)
    means = np.array([share @ lines for share, lines in zip(shares, spikes.lines, strict=True)])
    return means.reshape(*ends.shape, *spikes.counts.shape[2:])


def _quantiles(groups: list[Array]) -> Array:
    ranks = [np.rint(SHARES * (len(each) - 1)).astype(int) for each in groups]
    pairs = zip(groups, ranks, strict=True)
    return np.array([np.sort(each, axis=0)[rank] for each, rank in pairs], np.float16)


def _shared_by_variables(waves: Array) -> Array:
    """The covariance of samples x steps x variables. A sample with artefacts counts no more."""
    waves = waves.astype(np.float32)
    waves *= 1 / np.sqrt(np.einsum("stv,stv->s", waves, waves) + 1)[:, None, None]
    rows = waves.reshape(-1, waves.shape[2])
    return np.asarray(rows.T @ rows / len(waves))
