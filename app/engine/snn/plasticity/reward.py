"""The third factor of reward-modulated STDP: how much each spike helps to tell the classes apart.

A reward from a weak or easily flattered readout teaches noise, so it is given only for three or
more classes of independent samples that the unlinked cube already separates well.
"""

import numpy as np

from ...utils.arrays import Array
from ...utils.jit import kernel
from ...utils.simd import CHUNK, WHOLE_CHUNK, filled, load, store, where
from ..readouts.base import Targets, softened, triangles
from ..readouts.views import FEATURES, INTERCEPT, LEVELS, pyramid, standardise
from ..simulator.run import bin_ends
from ..spikes import Activity

FINE_BINS = 16
MOST_SAMPLES = 128

_LEAST_CLASSES = 3
_LEAST_SKILL = 0.7  # held-out accuracy, from 0 at chance to 1
_PENALTY = 0.1
_SHARES = np.array([1, 0.4, 0.2, 0.1]) / 1.7  # of the four time resolutions


def may_reward(targets: Targets) -> bool:
    independent = len(np.unique(targets.units)) == len(targets.units)
    return targets.classes and targets.y.shape[1] >= _LEAST_CLASSES and independent


def rewards(activity: Activity, neurons: Array, y: Array) -> Array | None:
    """Samples x fine bins x all neurons: the worth of one more spike. None for too little skill.

    It is the slope of a ridge readout's marginal likelihood.
    """
    rates = softened(activity, FINE_BINS // 2)
    roots = pyramid(rates, neurons)
    features, count = roots.copy(), len(roots)
    blocks = [features[:, rows].reshape(count, -1) for rows in LEVELS]
    moments = zip(*map(standardise, blocks), strict=True)
    centre, scale = (np.concatenate(each).reshape(FEATURES, -1) for each in moments)
    products = np.tensordot(_SHARES, [block @ block.T for block in blocks], 1)
    inverse = np.linalg.inv(products + INTERCEPT + _PENALTY * np.eye(count))
    duals = inverse @ (y - y.mean(axis=0))
    held_out = y - duals / inverse.diagonal()[:, None]
    chance = y.mean(axis=0).max()
    if (held_out.argmax(axis=1) == y.argmax(axis=1)).mean() <= chance + _LEAST_SKILL * (1 - chance):
        return None

    pull = (
        duals @ duals.T / (duals * (products @ duals)).sum() - inverse / (inverse * products).sum()
    )
    pull = (pull - pull.mean(axis=0)).astype(np.float32)
    slopes = (pull @ features.reshape(count, -1)).reshape(count, FEATURES, -1)
    squares = np.einsum("sfn,sfn->fn", features, features)
    spread = np.sqrt(squares) / np.where(scale > 0, scale, 1)
    worth = np.zeros((count, FINE_BINS // 2, len(neurons)), np.float32)
    for share, rows in zip(_SHARES, LEVELS, strict=True):
        own, slope = features[:, rows], slopes[:, rows]
        # Standardising undoes part of any change that merely stretches a feature.
        undone = (
            spread[rows] / (spread[rows] + spread[rows].mean() + 1e-30) / (squares[rows] + 1e-12)
        )
        slope -= own * (undone * np.einsum("sfn,sfn->fn", slope, own)).astype(np.float32)
        slope *= (share * scale[rows]).astype(np.float32)
        slope /= roots[:, rows] + (0.3 * centre[rows] + 0.01).astype(np.float32)
        covered = worth.reshape(count, slope.shape[1], -1, len(neurons))
        covered += slope[:, :, None]
    features = roots[:, LEVELS[-1]] ** 2
    worth -= (worth * features).sum(axis=(0, 1)) / (
        features.sum(axis=(0, 1)) + 1e-9
    )  # a usual spike earns 0
    fine = np.zeros(activity.counts.shape, np.float32)
    for sample, steps in enumerate(activity.lengths.tolist()):
        fine[sample][:, neurons] = triangles(steps, FINE_BINS // 2).T @ worth[sample]
    return fine


def rewarded_sums(
    trains: Array, lengths: Array, worth: Array, pre: Array, post: Array, delay: Array
) -> Array:
    """For one batch: per link, the worth of the receiver's spikes that meet an arriving one."""
    steps = np.arange(trains.shape[1])[:, None, None]
    bins = np.minimum((steps >= bin_ends(lengths, FINE_BINS)).sum(axis=2), FINE_BINS - 1)
    return _rewarded_sums(
        trains, bins, np.ascontiguousarray(worth.transpose(2, 0, 1)), pre, post, delay
    )


@kernel
def _rewarded_sums(
    trains: Array, bins: Array, worth: Array, pre: Array, post: Array, delay: Array
) -> Array:
    steps, lanes = bins.shape
    sums = np.zeros(len(pre))
    tagged = np.zeros(steps * CHUNK, np.float32)
    total = np.zeros(CHUNK, np.float32)
    zero = filled(0, load(total, 0, WHOLE_CHUNK))
    for link in range(len(pre)):
        receiver = post[link]
        if link == 0 or receiver != post[link - 1]:
            for step in range(steps):
                for lane in range(lanes):
                    fired = (trains[receiver, step] >> lane) & 1
                    tagged[step * CHUNK + lane] = (
                        fired * worth[receiver, lane, np.uint64(bins[step, lane])]
                    )
        met, sent = zero, trains[pre[link]]
        for step in range(max(0, steps - delay[link])):
            met = met + where(
                sent[step], load(tagged, (step + delay[link]) * CHUNK, WHOLE_CHUNK), zero
            )
        store(total, 0, met)
        sums[link] = total.sum()
    return sums
