"""The linear readout: ridge regression over time bins, with class probabilities."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ....common.errors import DamageError
from ....common.progress import SILENT, Progress
from ...data.infer_forecast import Continuation
from ...utils.arrays import Array, ReadOnly, read_only
from ...utils.jit import summing_kernel
from ...utils.stored import stored
from ..settings import ReadoutSettings
from ..simulator.network import BAND, WAVE
from .base import Bins, Heard, Lesson, widened
from .ridge import FEATURES, PENALTIES, Ridge, Solution, pyramid

LINEAR_BINS = Bins(8, soft=True)

_FEW, _FEW_PENALTY = 6, 0.01  # with fewer samples in a class, held-out errors mislead
_DICKEY_FULLER = 3.6  # standard errors; their 1 % level
_ANCHORED_TOLERANCE, _LEAST_TRUST = 0.1, 0.1
_REMEMBERED = 200  # samples kept, as rates, so that teaching more does not undo them
_SHARPNESSES = np.geomspace(0.2, 60, 40)


@stored("readout.ridge")
@dataclass(frozen=True)
class Linear(ReadOnly):
    weights: Array  # outputs x FEATURES x neurons
    offsets: Array
    penalty: float
    mix: Array  # how much each family of neurons and time resolution counts
    remembered: Array  # square roots of rates, in 255ths of the highest
    highest: float
    sizes: Array  # training samples in each class; empty for values
    handicap: float = 0.0  # how much of a class's commonness is taken from its output
    sharpness: float = 1.0  # turns outputs into probabilities
    anchor: Continuation | None = None  # the latest value that a forecast starts from
    anchor_share: float = 0.0
    balanced: bool = False
    never_negative: bool = False  # as counts are

    @classmethod
    def fit_each(
        cls,
        heard: Heard,
        lessons: Iterable[Lesson],
        settings: ReadoutSettings,
        progress: Progress = SILENT,
    ) -> Iterator[Self]:
        """The lessons must differ only in their answers."""
        rates, ridge, families = heard.activity.counts, None, _families(heard)
        memory = _packed(rates)
        for lesson in lessons:
            sizes = lesson.answers.sum(axis=0) if lesson.classes else np.empty(0)
            fixed = settings.penalty or _FEW_PENALTY * (lesson.classes and np.median(sizes) < _FEW)
            penalties = (float(fixed),) if fixed else PENALTIES
            ridge = ridge or Ridge(rates, families, lesson.units, penalties, progress)
            anchor, share, start = _anchored(heard, lesson)
            if heard.unflattered is None:
                found = honest = ridge.solve(
                    lesson.answers - start, _ANCHORED_TOLERANCE * (share > 0)
                )
                rows = found.judged
            else:
                # Held-out errors flatter a cube that has seen the labels, so they choose nothing.
                rows, before = heard.unflattered
                judge = Ridge(before, families, lesson.units[rows], penalties, progress)
                honest = judge.solve(lesson.answers[rows])
                found, rows = ridge.solve(lesson.answers, chosen=honest.chosen), rows[honest.judged]
            trust = _trust(found, lesson.answers - start, lesson.units) if share == 1 else 1.0
            weights, offsets = np.float32(trust) * found.weights, trust * found.offsets
            readout = cls(weights, offsets, found.penalty, found.mix, *memory, sizes)
            if lesson.classes:
                yield readout._calibrated(honest, lesson.answers[rows], settings.balance)
            else:
                counts = bool(lesson.answers.min() >= 0)
                yield replace(readout, anchor=anchor, anchor_share=share, never_negative=counts)

    @property
    def bins(self) -> Bins:
        return LINEAR_BINS

    def choices(self, variables: tuple[str, ...]) -> tuple[str, ...]:
        timing = self.mix.sum(axis=0)
        said = [
            f"The readout's penalty is {self.penalty:.2g}. It gives {timing[0]:.0%} of its "
            f"attention to whole samples, and {timing[2:].sum():.0%} to quarters and eighths."
        ]
        if len(self.mix) > 1:
            said.append(f"Frequency bands get {self.mix[1].sum():.0%}, and wave shapes the rest.")
        if self.anchor is not None:
            name = variables[self.anchor.variable]
            said.append(
                f"The target is a later value of {name}, so forecasts start from its latest."
            )
        return tuple(said)

    def predict(self, heard: Heard) -> Array:
        outputs = self._outputs(heard)
        if len(self.sizes):
            return _softmax(self.sharpness * (outputs - self._handicaps()))
        return np.maximum(outputs, 0) if self.never_negative else outputs

    def influence(self, heard: Heard) -> Array:
        """Each neuron's push toward the chosen answer, beyond that of an average sample."""
        everyone = np.arange(self.weights.shape[2])
        usual = pyramid(self._remembered_rates(), everyone).mean(axis=0)
        chosen = self.weights[self.predict(heard).argmax(axis=1)]
        return np.asarray(((pyramid(heard.activity.counts, everyone) - usual) * chosen).sum(axis=1))

    def extended(self, heard: Heard, lesson: Lesson) -> Self:
        """Adds a correction that fits the new samples and is 0 on the remembered ones."""
        old = self._remembered_rates()
        rates = read_only(np.concatenate([old, heard.activity.counts]))
        errors = lesson.answers - widened(self._outputs(heard), lesson)
        units = np.append(-1 - np.arange(len(old)), lesson.units)
        ridge = Ridge(rates, _families(heard), units, (self.penalty,), SILENT)
        found = ridge.solve(np.pad(errors, ((len(old), 0), (0, 0))))
        added = (0, errors.shape[1] - len(self.offsets))
        remembered, highest = _packed(rates)
        return replace(
            self,
            weights=np.pad(self.weights, (added, (0, 0), (0, 0))) + found.weights,
            offsets=np.pad(self.offsets, added) + found.offsets,
            remembered=remembered,
            never_negative=self.never_negative and bool(lesson.answers.min() >= 0),
            highest=highest,
            sizes=np.pad(self.sizes, added) + lesson.answers.sum(axis=0)
            if lesson.classes
            else self.sizes,
        )

    def _outputs(self, heard: Heard) -> Array:
        rates = heard.activity.counts
        if self.weights.shape[1:] != (FEATURES, rates.shape[2]):
            raise DamageError("the readout does not fit this cube")
        features = pyramid(rates, np.arange(rates.shape[2])).reshape(len(rates), -1)
        outputs = _products(features, self.weights.reshape(len(self.weights), -1)) + self.offsets
        return np.asarray(outputs + self.anchor_share * _latest(self.anchor, heard.values))

    def _handicaps(self) -> Array:
        return np.asarray(self.handicap * self.sizes / self.sizes.sum())

    def _remembered_rates(self) -> Array:
        return read_only(
            ((self.remembered * np.float32(self.highest / 255)) ** 2).astype(np.float32)
        )

    def _calibrated(self, found: Solution, answers: Array, balance: bool) -> Self:
        """Held-out outputs lean toward the common classes by as much as they lack skill."""
        sizes, held_out = answers.sum(axis=0), found.held_out
        inside = (held_out * answers).sum(axis=0) / np.maximum(1, sizes)
        outside = (held_out * (1 - answers)).sum(axis=0) / np.maximum(1, len(answers) - sizes)
        skill = float(np.clip((inside - outside)[sizes > 0].mean(), 0, 1))
        readout = replace(self, handicap=(1 - skill) * balance, balanced=balance)
        # Softened answers keep a few lucky samples from making the readout certain.
        own = (answers @ sizes)[:, None]
        targets = (answers * own + 1 / answers.shape[1]) / (own + 1) / (own if balance else 1)
        outputs = held_out - readout._handicaps()
        losses = [
            -(targets * np.log(_softmax(each * outputs) + 1e-300)).sum() for each in _SHARPNESSES
        ]
        return replace(readout, sharpness=float(_SHARPNESSES[np.argmin(losses)]))


def _families(heard: Heard) -> list[Array]:
    if heard.families is None:
        return [np.arange(heard.activity.counts.shape[2])]
    members = (np.flatnonzero(heard.families == family) for family in (WAVE, BAND))
    return [neurons for neurons in members if len(neurons)]


def _anchored(heard: Heard, lesson: Lesson) -> tuple[Continuation | None, float, Array]:
    """A forecast starts from the whole latest value, unless the series clearly returns to a mean.

    Any short stretch of a random walk seems to return, so the bar is Dickey and Fuller's.
    """
    anchor, latest = lesson.continuation, _latest(lesson.continuation, heard.values)
    past, future = latest[:, 0] - latest.mean(), lesson.answers[:, 0] - lesson.answers.mean()
    if anchor is None or not past.any():
        return None, 0.0, 0 * latest
    slope = float(past @ future / (past @ past))
    independent = max(1, len(past) / anchor.horizon - 2)
    error = np.sqrt(((future - slope * past) ** 2).sum() / independent / (past @ past))
    share = max(0.0, slope) if 1 - slope > _DICKEY_FULLER * error else 1.0
    return anchor if share else None, share, share * latest


def _trust(found: Solution, changes: Array, units: Array) -> float:
    """How much of a predicted change to add: little, unless held-out units show it beats none."""
    actual, said = changes[found.judged, 0], found.held_out[:, 0]
    unit = np.unique(units[found.judged], return_inverse=True)[1]
    gains = np.bincount(unit, actual**2 - (actual - said) ** 2)
    surety = max(0.0, gains.mean()) ** 2 * (len(gains) - 1) / (gains.var() + 1e-300)  # t squared
    return float(max(_LEAST_TRUST, surety / (surety + 4)))


def _latest(anchor: Continuation | None, values: Array) -> Array:
    if anchor is None:
        return np.zeros((len(values), 1))
    return np.asarray(np.nan_to_num(anchor.last_values(values), nan=anchor.typical))[:, None]


def _packed(rates: Array) -> tuple[Array, float]:
    kept = rates[np.random.default_rng(0).permutation(len(rates))[:_REMEMBERED]]
    highest = float(np.sqrt(kept.max(initial=0))) or 1.0
    np.sqrt(np.maximum(kept, 0, out=kept), out=kept)
    kept *= 255 / highest
    return np.rint(kept, out=kept).astype(np.uint8), highest


def _softmax(values: Array) -> Array:
    odds = np.exp(values - values.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@summing_kernel
def _products(features: Array, weights: Array) -> Array:
    outputs = np.empty((len(features), len(weights)))
    for output in range(len(weights)):
        for sample in range(len(features)):
            total = 0.0
            for feature in range(features.shape[1]):
                total += np.float64(features[sample, feature]) * weights[output, feature]
            outputs[sample, output] = total
    return outputs
