"""Wiring with conduction delays: each neuron looks for one shape or rhythm in nearby variables."""

from typing import ClassVar

import numpy as np
import scipy

from ....common.progress import Progress
from ...utils.arrays import Array
from ...utils.parallel import thread_count
from ..encoders.base import Line
from ..plasticity.delayed_stdp import train_delayed
from ..readouts.base import Targets
from ..registry import WIRINGS
from ..simulator.network import BAND, PEAK, RHYTHM, RHYTHMIC, UNREAD, WAVE, Cube
from ..simulator.observer import Observer
from ..spikes import Spikes
from .base import NO_RECURRENCE, NO_STDP, NO_UNMIXING, Wiring
from .placement import Layout
from .rhythm_inputs import rhythm_inputs

CANDIDATES = 24
"""Links from other neurons that each neuron may come to use. They start at weight 0."""

_MOST_VARIABLES, _NEAREST_VARIABLES = 6, 48
_LOCAL_REACH, _WIDE_REACH = 0.04, 0.25
_FARTHEST = 4.5  # reaches beyond a neuron's nearest variable
_LINE_ODDS = np.array([0.5, 0.35, 0.15])
_TAPS = (3, 9, 9)
_ZERO_SUM_SHARE = 0.7  # of neurons, which are then deaf to a steady offset
_SHARES = {WAVE: 0.3, BAND: 0.2, RHYTHM: 0.5}  # of neurons, where there are such lines
_PLACED_SHARES = {WAVE: 0.15, BAND: 0.15, RHYTHM: 0.7}  # real neighbours have sources to unmix
_PEAK_SHARE = 0.03  # more, for each peak
_OTHER_SHARE = 0.25  # of those, which hear another feature of the bands than the first
_BAND_MEMORY = 0.25  # of a sample
_LOWEST_RATE = 0.02
_RHYTHM_RATES = 0.25  # of the others': only its rare crests tell how strong a wave is
_NEIGHBOURS, _DELAYS, _LONGEST_DELAY = 32, 8, 0.15
_RUN_ON = 0.15  # so that delayed spikes from a sample's end still arrive
_NO_DENORMALS = 1e-20  # a leak that keeps a silent neuron out of the processor's slow range


@WIRINGS.add(delayed="With delays")
class DelayedWiring(Wiring):
    controls: ClassVar = {
        NO_STDP: {"learning.rule": "random"},
        NO_RECURRENCE: {"learning.strength": 0},
        NO_UNMIXING: {"learning.unmix": False},
    }

    def describe(self) -> str:
        return "to nearby variables through conduction delays, with calibrated thresholds"

    def describe_learning(self, trained: Cube) -> str:
        learning, said = self.settings.learning, []
        if learning.strength and learning.rule == "random":
            said.append("Links between neurons were drawn at random, and not learned.")
        elif learning.strength:
            guidance = "reward-modulated" if trained.rewarded else "unsupervised"
            said.append(f"Links between neurons were learned by {guidance} spike timing (STDP).")
        if (trained.weight != trained.initial_weight)[trained.is_line[trained.pre]].any():
            said.append("Neurons that hear rhythms learned to unmix their inputs, without labels.")
        return " ".join(said)

    def train(
        self,
        cube: Cube,
        spikes: Spikes,
        targets: Targets | None,
        progress: Progress,
        observer: Observer | None,
    ) -> Cube:
        learning, random = self.settings.learning, self.settings.random("learning")
        return train_delayed(cube, spikes, targets, learning, random, progress, observer)

    def connect(
        self, layout: Layout, spikes: Spikes, lines: tuple[Line, ...], random: np.random.Generator
    ) -> Cube:
        settings, steps = self.settings.cube, float(np.median(spikes.lengths))
        positions, line_neurons = layout.with_twins(len(lines))
        ordinary = np.setdiff1d(np.arange(len(layout.positions)), layout.input_neurons)
        families = np.full(len(positions), UNREAD, np.int8)
        families[ordinary] = _families(lines, len(ordinary), layout.real_places, random)
        shaped, rhythmic = (
            np.flatnonzero(np.isin(families, each)) for each in ((WAVE, BAND), RHYTHMIC)
        )
        in_band, sent = families[shaped] == BAND, np.array([line.family for line in lines])
        bands = len({line.band for line in lines if line.family == BAND})

        taps = np.where(in_band, bands, random.choice(_TAPS, len(shaped)))
        widest = np.maximum(settings.memory * steps / np.maximum(taps - 1, 4), 1)
        gaps = np.where(in_band, 0, (widest ** random.random(len(shaped))).astype(int))
        reach = settings.reach or (_LOCAL_REACH if layout.real_places else _WIDE_REACH)
        receiver, variable = _heard_variables(layout, shaped, reach, random)
        line, sign = _heard_lines(receiver, in_band, sent, bands, random)
        pair, tap = np.nonzero(np.arange(taps.max(initial=0)) < taps[receiver, None])
        neuron = receiver[pair]
        inputs = (
            line_neurons[line[pair] + tap * in_band[neuron], variable[pair]],
            shaped[neuron],
            1 + gaps[neuron] * tap,
            sign[pair] * _shapes(taps, random)[neuron, tap],
        )
        rhythms = rhythm_inputs(layout, line_neurons, sent, rhythmic, families[rhythmic], random)
        links = _candidate_links(positions, shaped, steps, random)
        pre, post, delay, weight = map(np.concatenate, zip(inputs, rhythms, links, strict=True))

        slow = max(_BAND_MEMORY * steps, 1) ** random.random(len(shaped))
        time_constant = np.where(in_band, slow, gaps * random.uniform(0.005, 0.5, len(shaped)))
        decay, rates = np.zeros((2, len(positions)))
        decay[shaped] = np.exp(-1 / time_constant)
        rates[ordinary] = random.uniform(_LOWEST_RATE, settings.activity, len(ordinary))
        rates[rhythmic] *= _RHYTHM_RATES
        weight = weight.astype(np.float32)
        return Cube(
            positions=positions,
            line_neurons=line_neurons,
            pre=pre.astype(np.int32),
            post=post.astype(np.int32),
            delay=delay.astype(np.int32),
            weight=weight,
            initial_weight=weight,
            threshold=np.full(len(positions), np.inf),
            decay=decay,
            leak=_NO_DENORMALS,
            floored=False,
            resets=True,
            refractory=0,
            run_on=_RUN_ON,
            rates=rates,
            families=families,
        )


def _families(
    lines: tuple[Line, ...], count: int, real_places: bool, random: np.random.Generator
) -> Array:
    sent = [line.family for line in lines]
    shares = (_PLACED_SHARES if real_places else _SHARES) | {PEAK: _PEAK_SHARE * sent.count(PEAK)}
    odds = np.array([share * (family in sent) for family, share in shares.items()])
    return random.choice(list(shares), count, p=odds / odds.sum())


def _heard_variables(
    layout: Layout, ordinary: Array, reach: float, random: np.random.Generator
) -> tuple[Array, Array]:
    """Pairs of receiver and variable. A variable's odds fall exponentially with distance."""
    places, side = layout.positions[layout.input_neurons], np.ptp(layout.positions, axis=0).max()
    near = range(1, min(len(places), _NEAREST_VARIABLES) + 1)
    distance, variables = scipy.spatial.KDTree(places).query(layout.positions[ordinary], k=near)
    # Sorting with Gumbel noise draws without replacement, in proportion to the odds.
    order = np.argsort(distance / (reach * side) - random.gumbel(size=distance.shape), axis=1)
    most = min(len(places), _MOST_VARIABLES)
    wanted = np.arange(most) < ((most + 1) ** random.random((len(ordinary), 1))).astype(int)
    farthest = _FARTHEST * reach * side if layout.real_places else np.inf
    further = np.take_along_axis(distance, order[:, :most], axis=1) - distance[:, :1]
    receiver, rank = np.nonzero(wanted & (further <= np.maximum(farthest, further[:, :1])))
    return receiver, variables[receiver, order[receiver, rank]]


def _heard_lines(
    receiver: Array,
    in_band: Array,
    sent: Array,
    bands: int,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """For each pair, the line that it hears (or the first of the bands), and with what sign."""
    waves = int((sent == WAVE).sum())
    odds = _LINE_ODDS if waves == len(_LINE_ODDS) else np.full(waves, 1 / waves)
    own, shared = (
        random.choice(len(odds), count, p=odds) for count in (len(receiver), len(in_band))
    )
    wave = np.where(random.random(len(receiver)) < 0.5, own, shared[receiver])
    others, drawn = (sent == BAND).sum() // max(1, bands) - 1, random.random(len(in_band))
    band = waves + bands * np.ceil(others * np.maximum(0, 1 - drawn / _OTHER_SHARE)).astype(int)
    averaging = in_band & (random.random(len(in_band)) < 0.5)
    sign = np.where(averaging[receiver], 1, random.choice([-1, 1], len(receiver)))
    return np.where(in_band[receiver], band[receiver], wave), sign


def _shapes(taps: Array, random: np.random.Generator) -> Array:
    """Each neuron's weights over its delays, or over the bands."""
    shapes = random.normal(size=(len(taps), taps.max())) * (np.arange(taps.max()) < taps[:, None])
    balanced = (random.random(len(taps)) < _ZERO_SUM_SHARE) & (taps > 1)
    return np.asarray(shapes - (balanced * shapes.sum(axis=1) / taps)[:, None])


def _candidate_links(
    positions: Array, ordinary: Array, steps: float, random: np.random.Generator
) -> tuple[Array, ...]:
    near = range(1, min(_NEIGHBOURS + 1, len(ordinary)) + 1)
    places = positions[ordinary]
    neighbours = scipy.spatial.KDTree(places).query(places, near, workers=thread_count())[1][:, 1:]
    senders = ordinary[random.permuted(neighbours, axis=1)[:, :CANDIDATES]]
    delays = 1 + np.rint(np.linspace(0, _LONGEST_DELAY * steps, _DELAYS)).astype(int)
    receivers = np.repeat(ordinary, senders.shape[1])
    return senders.ravel(), receivers, random.choice(delays, senders.size), np.zeros(senders.size)
