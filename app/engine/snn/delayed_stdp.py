"""STDP for the wiring with delays.

A link's weight is the correlation between a spike's arrival and the receiver's own spike: it rises
when the receiver fires as the spike arrives, and falls when it fails to. Each neuron then keeps
only its strongest links, and the thresholds are set again.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ..arrays import Array
from ..compiled import kernel
from ..progress import Progress
from .calibration import CALIBRATION_SAMPLES, calibrated, drawn, probed
from .cube import Cube
from .kernel import CHUNK
from .live import Frame, Watcher
from .packs import bit_count
from .settings import Learning
from .simulation import batches_of
from .spikes import Activity, Spikes


def train_delayed(
    cube: Cube,
    spikes: Spikes,
    settings: Learning,
    random: np.random.Generator,
    progress: Progress,
    watcher: Watcher | None = None,
) -> Cube:
    links = np.flatnonzero(~cube.is_line[cube.pre])
    if not settings.strength or not len(links):
        progress.advance()
        return cube
    spikes = drawn(spikes, settings.samples, random)
    activity, potentials = probed(cube, spikes, random, progress.part(0.3), trains=True)
    sway = settings.strength * potentials.std(axis=1)
    chance = random.normal(size=len(links))

    @lru_cache(maxsize=1)
    def weights_after(samples: int) -> Array:
        found = (
            chance
            if settings.rule == "random"
            else _correlations(cube, links, spikes, activity, samples)
        )
        weight = cube.weight.copy()
        weight[links] = _strongest(found, cube.post[links], settings.links, sway)
        return weight

    if watcher is not None:
        _replay(cube, spikes, activity, weights_after, watcher, progress)
    weight = weights_after(len(spikes))
    expected = np.bincount(
        cube.post[links], weight[links] * np.asarray(cube.rates)[cube.pre[links]], cube.size
    )
    linked = replace(cube, weight=weight, threshold=cube.threshold + expected)
    return calibrated(
        linked, drawn(spikes, CALIBRATION_SAMPLES, random), random, progress.part(0.7)
    )


def _correlations(
    cube: Cube, links: Array, spikes: Spikes, activity: Activity, samples: int
) -> Array:
    """Over the first `samples` in the order in which they ran."""
    pre, post, delay = cube.pre[links], cube.post[links], cube.delay[links]
    sums, spikes_of, steps = np.zeros((4, len(links))), np.zeros(cube.size), 0
    for number, (batch, trains) in enumerate(zip(batches_of(spikes), activity.trains, strict=True)):
        if seen := batch[: max(0, samples - number * CHUNK)]:
            within = np.arange(trains.shape[1])[:, None] < activity.lengths[seen]
            live = (within << np.arange(len(seen))).sum(axis=1).astype(np.uint16)
            sums += _pairings(trains & live, live, pre, post, delay)
            spikes_of += activity.counts[seen].sum(axis=(0, 1))
            steps += int(activity.lengths[seen].sum())
    both, arrivals, firings, chances = sums
    rate = np.clip(spikes_of / steps, 0, 1)
    covariance = (
        both - rate[pre] * firings - rate[post] * arrivals + rate[pre] * rate[post] * chances
    )
    spread = np.sqrt(steps * rate * (1 - rate)) + 1e-6
    return np.asarray(covariance / spread[pre] / spread[post])


@kernel
def _pairings(trains: Array, live: Array, pre: Array, post: Array, delay: Array) -> Array:
    """Per link, the steps with an arrival and a firing, an arrival, a firing, and in all."""
    sums = np.zeros((4, len(pre)))
    steps = trains.shape[1]
    for link in range(len(pre)):
        lag = min(delay[link], steps)
        sent, fired, running = (
            trains[pre[link], : steps - lag],
            trains[post[link], lag:],
            live[lag:],
        )
        both = arrivals = firings = chances = np.int32(0)
        for step in range(len(sent)):
            both = np.int32(both + bit_count(np.uint16(sent[step] & fired[step])))
            arrivals = np.int32(arrivals + bit_count(np.uint16(sent[step] & running[step])))
            firings = np.int32(firings + bit_count(fired[step]))
            chances = np.int32(chances + bit_count(running[step]))
        sums[0, link], sums[1, link], sums[2, link], sums[3, link] = (
            both,
            arrivals,
            firings,
            chances,
        )
    return sums


def _strongest(found: Array, receivers: Array, kept: int, sway: Array) -> Array:
    """Links lie together by receiver, equally many each."""
    rows = found.reshape(-1, int((receivers == receivers[0]).sum())).copy()
    np.put_along_axis(rows, np.argsort(-abs(rows), axis=1)[:, kept:], 0, axis=1)
    return np.asarray(
        rows.ravel() * sway[receivers] / (np.sqrt((rows**2).sum() / len(rows)) + 1e-12)
    )


def _replay(
    cube: Cube,
    spikes: Spikes,
    activity: Activity,
    weights_after: Callable[[int], Array],
    watcher: Watcher,
    progress: Progress,
) -> None:
    """Shows the pass step by step, with the weights that the samples so far would give."""

    def frame(place: int, sample: int, step: int) -> Frame:
        firing = (activity.trains[place // CHUNK][:, step] >> place % CHUNK & 1).astype(np.int8)
        firing[cube.line_neurons.ravel()] = spikes.lines[sample, step]
        return Frame(cube, weights_after(place + 1), firing, 0, place, step)

    for place, sample in enumerate(sample for batch in batches_of(spikes) for sample in batch):
        for step in range(spikes.lengths[sample]):
            if watcher.watching():
                watcher.show(partial(frame, place, sample, step))
                progress.advance(0)
