"""STDP for the wiring with delays.

A link gains weight when its receiver fires just as a spike arrives over it. Without labels that is
the correlation of the two; with a reward, each such meeting counts by what the receiver's spike
was worth. Each neuron then keeps only its strongest links, and the thresholds are set again.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ....common.progress import Progress
from ...utils.arrays import Array
from ...utils.jit import filling_kernel
from ...utils.parallel import parallel_map
from ...utils.simd import CHUNK, bit_count
from ..readouts.base import Targets
from ..settings import Learning
from ..simulator.network import BAND, Cube
from ..simulator.observer import Frame, Observer
from ..simulator.run import batches_of
from ..spikes import Activity, Spikes
from .reward import FINE_BINS, MOST_SAMPLES, may_reward, rewarded_sums, rewards
from .thresholds import CALIBRATION_SAMPLES, calibrated, probed, thresholds_for
from .unmixing import UNMIXED_SAMPLES, unmixed

_SLOW_CALIBRATION_SAMPLES = 96  # a band's strength hardly changes within one sample
_REWARDED_STRENGTH = 4 / 3  # of the usual
_MOST_REWARDED_RATES = 3_000_000  # samples x neurons, which bounds the memory


def train_delayed(
    cube: Cube,
    spikes: Spikes,
    targets: Targets | None,
    settings: Learning,
    random: np.random.Generator,
    progress: Progress,
    observer: Observer | None = None,
) -> Cube:
    """Neurons that hear rhythms have no links, so the two kinds of learning run side by side."""
    order, share = random.permutation(len(spikes)), progress.part(0.3)
    jobs: list[Callable[[], Cube]] = [
        lambda: _linked(cube, spikes, order, targets, settings, random, share, observer),
        lambda: unmixed(cube, spikes[order[:UNMIXED_SAMPLES]]) if settings.unmix else cube,
    ]
    linked, hearing = parallel_map(lambda job: job(), jobs)
    both = replace(linked, weight=np.where(cube.is_line[cube.pre], hearing.weight, linked.weight))
    slow = (np.asarray(cube.families) == BAND).any()
    seen = spikes[order[: _SLOW_CALIBRATION_SAMPLES if slow else CALIBRATION_SAMPLES]]
    return calibrated(both, seen, random, progress.part(0.7))


def _linked(
    cube: Cube,
    spikes: Spikes,
    order: Array,
    targets: Targets | None,
    settings: Learning,
    random: np.random.Generator,
    progress: Progress,
    observer: Observer | None,
) -> Cube:
    links, worth = np.flatnonzero(~cube.is_line[cube.pre]), None
    if not settings.strength or not len(links):
        progress.advance()
        return cube
    if settings.rule == "auto" and targets is not None and may_reward(targets):
        taught = order[: min(MOST_SAMPLES, max(CHUNK, _MOST_REWARDED_RATES // cube.size))]
        seen = spikes[taught]
        activity, potentials = probed(cube, seen, random, progress.part(0), FINE_BINS, trains=True)
        worth = rewards(activity, np.flatnonzero(~cube.is_line), targets.y[taught])
    if worth is None:
        seen = spikes[taught := order[: settings.samples]]
        activity, potentials = probed(cube, seen, random, progress.part(0), trains=True)
    progress.advance()
    sway = settings.strength * potentials.std(axis=1) * (1 if worth is None else _REWARDED_STRENGTH)
    chance = random.normal(size=len(links))

    @lru_cache(maxsize=1)
    def weights_after(samples: int) -> Array:
        if settings.rule == "random":
            found = chance
        elif worth is None:
            found = _correlations(cube, links, seen, activity, samples)
        else:
            found = _earnings(cube, links, seen, activity, worth, samples)
        weight = cube.weight.copy()
        weight[links] = _strongest(found, cube.post[links], settings.links, sway, worth is not None)
        return weight

    if observer is not None:
        _replay(cube, seen, taught, activity, weights_after, observer, progress)
    weight = weights_after(len(seen))
    expected = np.bincount(
        cube.post[links], weight[links] * np.asarray(cube.rates)[cube.pre[links]], cube.size
    )
    threshold = thresholds_for(cube, potentials) + expected
    return replace(cube, weight=weight, threshold=threshold, rewarded=worth is not None)


def _batches_within(
    spikes: Spikes, activity: Activity, samples: int
) -> list[tuple[list[int], Array]]:
    """The first `samples`, in the order in which they ran, with their batches' spike trains."""
    batches = zip(batches_of(spikes), activity.trains, strict=True)
    firsts = (
        (batch[: max(0, samples - n * CHUNK)], trains) for n, (batch, trains) in enumerate(batches)
    )
    return [(batch, trains) for batch, trains in firsts if batch]


def _earnings(
    cube: Cube, links: Array, spikes: Spikes, activity: Activity, worth: Array, samples: int
) -> Array:
    ends = (cube.pre[links], cube.post[links], cube.delay[links])

    def earned(item: tuple[list[int], Array]) -> Array:
        batch, trains = item
        return rewarded_sums(trains, activity.lengths[batch], worth[batch], *ends)

    return np.asarray(
        np.sum(parallel_map(earned, _batches_within(spikes, activity, samples)), axis=0)
    )


def _correlations(
    cube: Cube, links: Array, spikes: Spikes, activity: Activity, samples: int
) -> Array:
    pre, post, delay = cube.pre[links], cube.post[links], cube.delay[links]
    batches = _batches_within(spikes, activity, samples)

    def paired(item: tuple[list[int], Array]) -> Array:
        batch, trains = item
        within = np.arange(trains.shape[1])[:, None] < activity.lengths[batch]
        live = (within << np.arange(len(batch))).sum(axis=1).astype(np.uint16)
        sums = np.empty((4, len(pre)))
        _count_pairings(trains & live, live, pre, post, delay, sums)
        return sums

    both, arrivals, firings, chances = np.sum(parallel_map(paired, batches), axis=0)
    seen = [sample for batch, _ in batches for sample in batch]
    steps = int(activity.lengths[seen].sum())
    rate = np.clip(activity.counts[seen].sum(axis=(0, 1), dtype=float) / steps, 0, 1)
    covariance = (
        both - rate[pre] * firings - rate[post] * arrivals + rate[pre] * rate[post] * chances
    )
    spread = np.sqrt(steps * rate * (1 - rate)) + 1e-6
    return np.asarray(covariance / spread[pre] / spread[post])


@filling_kernel
def _count_pairings(
    trains: Array, live: Array, pre: Array, post: Array, delay: Array, sums: Array
) -> None:
    """Per link, the steps with an arrival and a firing, an arrival, a firing, and in all."""
    steps = trains.shape[1]
    for link in range(len(pre)):
        lag = min(delay[link], steps)
        sent = trains[pre[link], : steps - lag]
        fired = trains[post[link], lag:]
        running = live[lag:]
        both = arrivals = firings = chances = np.int32(0)
        for step in range(len(sent)):
            both = np.int32(both + bit_count(np.uint16(sent[step] & fired[step])))
            arrivals = np.int32(arrivals + bit_count(np.uint16(sent[step] & running[step])))
            firings = np.int32(firings + bit_count(fired[step]))
            chances = np.int32(chances + bit_count(running[step]))
        sums[0, link] = both
        sums[1, link] = arrivals
        sums[2, link] = firings
        sums[3, link] = chances


def _strongest(found: Array, receivers: Array, kept: int, sway: Array, each: bool) -> Array:
    """Links lie together by receiver, equally many each. `each` gives all receivers equal sway."""
    rows = found.reshape(-1, int((receivers == receivers[0]).sum())).copy()
    np.put_along_axis(rows, np.argsort(-abs(rows), axis=1)[:, kept:], 0, axis=1)
    squares = (rows**2).sum(axis=1, keepdims=True)
    return np.asarray(
        (rows / (np.sqrt(squares if each else squares.mean()) + 1e-30)).ravel() * sway[receivers]
    )


def _replay(
    cube: Cube,
    spikes: Spikes,
    numbers: Array,  # of these samples, among all
    activity: Activity,
    weights_after: Callable[[int], Array],
    observer: Observer,
    progress: Progress,
) -> None:
    """Shows the pass step by step, with the weights that the samples so far would give."""

    def frame(place: int, sample: int, step: int) -> Frame:
        firing = (activity.trains[place // CHUNK][:, step] >> place % CHUNK & 1).astype(np.int8)
        firing[cube.line_neurons.ravel()] = spikes.lines[sample, step]
        return Frame(cube, weights_after(place + 1), firing, 0, int(numbers[sample]), step)

    for place, sample in enumerate(sample for batch in batches_of(spikes) for sample in batch):
        for step in range(spikes.lengths[sample]):
            if observer.watching():
                observer.show(partial(frame, place, sample, step))
                progress.advance(0)
