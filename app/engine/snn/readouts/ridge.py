"""Ridge regression from spike rates, choosing its own penalty and time resolution.

The features are the square roots of each neuron's rate in 1, 2, 4 and 8 time bins. Several mixes
of those resolutions are fitted, and weighted by their exact error on held-out units.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....common.progress import Progress
from ...utils.arrays import Array
from ...utils.jit import kernel
from ...utils.parallel import parallel_map

LEVELS = (slice(0, 1), slice(1, 3), slice(3, 7), slice(7, 15))
FEATURES = 15  # of each neuron

PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 300)
_MIXES = np.array([(1, 0, 0, 0), (1, 0.4, 0.2, 0.1), (1, 1, 1, 1), (0, 0.2, 1, 1)])
# Waves, then bands: steady rhythms, something of everything, and responses locked in time.
_MIXES_WITH_BANDS = np.array(
    [(0 * _MIXES[0], _MIXES[0]), (_MIXES[1], _MIXES[1]), (_MIXES[3], 0 * _MIXES[0])]
)
_SHARPNESS = 30  # a mix counts as (the best error / its own) to this power
INTERCEPT = 100.0  # a constant feature so large that it is not penalised
_MOST_JUDGED = 700  # samples on which the mixes are compared
_MOST_SOLVED = 3000  # samples in one system; more are split, and their solutions averaged


@kernel
def pyramid(rates: Array, neurons: Array) -> Array:
    """Samples x 8 bins x all neurons, to samples x FEATURES x the given neurons."""
    features = np.empty((len(rates), FEATURES, len(neurons)), np.float32)
    for sample in range(len(rates)):
        own = features[sample]
        for row in range(8):
            for place in range(len(neurons)):
                own[7 + row, place] = max(0, rates[sample, row, np.uint32(neurons[place])])
        for row in range(6, -1, -1):
            for place in range(len(neurons)):
                own[row, place] = own[2 * row + 1, place] + own[2 * row + 2, place]
        np.sqrt(own, own)
    return features


@kernel
def standardise(features: Array) -> tuple[Array, Array]:
    """In place. Returns the centre and scale, after which each level has a mean square of 1."""
    count = len(features)
    flat = features.reshape(count, -1)
    centre, squares = np.zeros(flat.shape[1]), np.zeros(flat.shape[1])
    for row in flat:
        for place in range(len(row)):
            centre[place] += row[place]
            squares[place] += np.float64(row[place]) ** 2
    centre /= count
    spread = np.sqrt(np.maximum(0, squares / count - centre**2)).reshape(FEATURES, -1)
    scale = np.zeros_like(spread)
    for first in (0, 1, 3, 7):
        level = spread[first : 2 * first + 1]
        if level.max() > 1e-6:
            # Adding the mean spread keeps a nearly silent neuron from being blown up.
            damped = 1 / (level + level.mean())
            scale[first : 2 * first + 1] = damped / np.sqrt(((level * damped) ** 2).sum())
    middle, gain = centre.astype(np.float32), scale.ravel().astype(np.float32)
    for row in flat:
        for place in range(len(row)):
            row[place] = (row[place] - middle[place]) * gain[place]
    return centre.reshape(FEATURES, -1), scale


@dataclass(frozen=True)
class Solution:
    weights: Array  # outputs x FEATURES x neurons, on the features as `pyramid` gives them
    offsets: Array
    judged: Array  # the samples of `held_out`
    held_out: Array
    penalty: float
    mix: Array  # families x levels
    chosen: Array  # which penalty each mix took


class _Part:
    """Some samples' standardised features, and their inner products by family and level."""

    def __init__(self, rates: Array, families: list[Array], progress: Progress) -> None:
        self.families, self.size = families, rates.shape[2]
        self.features = [pyramid(rates, neurons) for neurons in families]
        self.moments = [standardise(features) for features in self.features]
        self.products = np.empty((len(families), len(LEVELS), len(rates), len(rates)), np.float32)

        def multiply(item: tuple[int, int, Array]) -> None:
            family, level, block = item
            np.matmul(block, block.T, out=self.products[family, level])
            progress.advance(0)

        parallel_map(multiply, list(self._blocks())[::-1])

    def _blocks(self) -> Iterator[tuple[int, int, Array]]:
        for family, features in enumerate(self.features):
            for level, rows in enumerate(LEVELS):
                yield family, level, features[:, rows].reshape(len(features), -1)

    def kernel(self, mix: Array) -> Array:
        total = np.full(self.products.shape[2:], INTERCEPT)
        for place in zip(*np.nonzero(mix), strict=True):
            total += np.float32(mix[place]) * self.products[place]
        return total

    def linear(self, duals: Array, constant: Array) -> tuple[Array, Array]:
        """From families x levels x samples x outputs to weights and offsets."""
        weights = np.zeros((duals.shape[3], FEATURES, self.size), np.float32)
        offsets = constant.copy()
        for family, level, block in self._blocks():
            centre, scale = (moment[LEVELS[level]] for moment in self.moments[family])
            found = (duals[family, level].T.astype(np.float32) @ block).reshape(
                -1, *scale.shape
            ) * scale
            weights[:, LEVELS[level], self.families[family]] = found
            offsets -= (found * centre).sum(axis=(1, 2))
        return weights, offsets


class _Candidate:
    """One mix, decomposed once so that any penalty and any answers are quick."""

    def __init__(self, kernel: Array, units: list[Array], penalties: Array) -> None:
        values, self._vectors = np.linalg.eigh(kernel)
        self._inverse, self._units = 1 / (np.maximum(values, 0) + penalties[:, None]), units
        self._undo = []
        for members in units:
            rows = self._vectors[members]
            if members.shape[1] == 1:
                self._undo.append(1 / (self._inverse @ rows[:, 0].T ** 2)[:, :, None, None])
            else:
                blocks = [(rows * inverse) @ rows.transpose(0, 2, 1) for inverse in self._inverse]
                self._undo.append(np.linalg.inv(np.array(blocks)))

    def fit(self, y: Array) -> tuple[Array, Array]:
        """For each penalty, the dual weights, and each sample's error when its unit is held out."""
        turned = self._inverse.T[:, :, None] * (self._vectors.T @ y)[:, None]
        duals = (
            (self._vectors @ turned.reshape(len(turned), -1))
            .reshape(turned.shape)
            .transpose(1, 0, 2)
        )
        errors = np.empty(duals.shape)
        for members, undo in zip(self._units, self._undo, strict=True):
            errors[:, members] = undo @ duals[:, members]
        return duals, errors


class RidgeEnsemble:
    def __init__(
        self,
        rates: Array,
        families: list[Array],
        units: Array,
        penalties: tuple[float, ...],
        progress: Progress,
    ) -> None:
        self._rates, self._families, self._progress = rates, families, progress
        self._penalties = np.array(penalties)
        self.judged = _judged(units)
        everything = len(self.judged) == len(rates)
        self._part = _Part(rates if everything else rates[self.judged], families, progress)
        self._mixes = _MIXES[:, None] if len(families) == 1 else _MIXES_WITH_BANDS
        self._mixes = self._mixes / self._mixes.sum(axis=(1, 2), keepdims=True)
        by_size = _by_size(units[self.judged])

        def candidate(mix: Array) -> _Candidate:
            progress.advance(0)
            return _Candidate(self._part.kernel(mix), by_size, self._penalties)

        self._candidates = parallel_map(candidate, list(self._mixes))

    def solve(self, y: Array, tolerance: float = 0, chosen: Array | None = None) -> Solution:
        """Takes the highest penalty whose error is within `tolerance` of the least, or `chosen`."""
        mean = y.mean(axis=0)
        judged, fits = y[self.judged] - mean, []
        for number, candidate in enumerate(self._candidates):
            duals, errors = candidate.fit(judged)
            error = (errors**2).mean(axis=(1, 2)) + 1e-300
            best = np.flatnonzero(error <= (1 + tolerance) * error.min())[-1]
            best = best if chosen is None else chosen[number]
            fits.append((error[best], best, duals[best], errors[best]))
        error, taken, duals, errors = map(np.array, zip(*fits, strict=True))
        shares = (error.min() / error) ** _SHARPNESS
        shares /= shares.sum()
        mix = np.tensordot(shares, self._mixes, 1)
        penalty = float(np.exp(shares @ np.log(self._penalties[taken])))
        if len(self.judged) == len(y):
            by_block = np.tensordot(shares[:, None, None] * self._mixes, duals, (0, 0))
            weights, offsets = self._part.linear(by_block, INTERCEPT * shares @ duals.sum(axis=1))
        else:
            weights, offsets = self._solve_in_parts(y - mean, mix, penalty)
        held_out = y[self.judged] - np.tensordot(shares, errors, 1)
        return Solution(weights, offsets + mean, self.judged, held_out, penalty, mix, taken)

    def _solve_in_parts(self, y: Array, mix: Array, penalty: float) -> tuple[Array, Array]:
        """Time and memory then grow in step with the number of samples."""
        order = np.random.default_rng(0).permutation(len(y))
        parts = np.array_split(order, -(-len(y) // _MOST_SOLVED))
        weights = np.zeros((y.shape[1], FEATURES, self._rates.shape[2]), np.float32)
        offsets = 0 * y[0]
        for samples in parts:
            part = _Part(self._rates[samples], self._families, self._progress)
            system = part.kernel(mix)
            # Averaging removes variance, so each part needs less of a penalty.
            system[np.diag_indices(len(samples))] += penalty / np.sqrt(len(parts))
            duals = np.linalg.solve(system, y[samples]) / len(parts)
            found = part.linear(mix[:, :, None, None] * duals, INTERCEPT * duals.sum(axis=0))
            weights, offsets = weights + found[0], offsets + found[1]
        return weights, offsets


def _judged(units: Array) -> Array:
    if len(units) <= _MOST_JUDGED:
        return np.arange(len(units))
    return np.sort(np.random.default_rng(0).permutation(len(units))[:_MOST_JUDGED])


def _by_size(units: Array) -> list[Array]:
    """For each size of unit, the members of every such unit: units x size."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return [np.arange(len(units))[:, None]]
    order = np.argsort(unit, kind="stable")
    return [order[sizes[unit[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
