"""Population coding: the further a signal is from its usual value, the more neurons fire.

Each variable has a population for its level, its change and its restlessness and, when the
sampling rate is known, for the power, synchrony and wave in each frequency band. The members of a
population share their synapses, so a line carries just their signed count.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from ....common.errors import DamageError, listing
from ...data.dataset import Dataset, lengths_of
from ...data.montage import are_electrodes
from ...utils.arrays import Array, ReadOnly, slices
from ...utils.jit import filling_kernel, summing_kernel
from ...utils.parallel import parallel_map
from ...utils.simd import CHUNK
from ...utils.stored import stored
from ..registry import ENCODERS
from ..settings import Encoding
from ..spikes import Spikes
from ..wiring.graph_matching import correlations
from .bands import EEG_BANDS, choose_bands, poles_of, warm_up_gains
from .base import Encoder, Line
from .following import MOST_BANDS, WAVE_LINES, Bands, Rhythms, Waves, filters_of, follow
from .rhythms import MOST_PEAKS, MOST_VARIABLES, carriers, find_peaks, rhythm_poles

_DEVIATIONS = 3  # that a population spans, to each side
_LEAST_REFERENCED = 8  # EEG channels
_LEAST_SHARED = 0.1  # correlation
_PARTNERS = 3
_LEAST_STEPS, _MOST_STEPS = 48, 128
_STEPS_PER_BEAT = 4  # a band's wave swells and fades no faster than the band is wide
_BATCH_VALUES, _SORTED_VALUES = 500_000, 100_000  # which stay in the processor's caches
_UNKNOWN, _SATURATED = 1e6, 200.0  # variances, as multiples of that of rounding
_FITTED_ROWS, _FITTED_SAMPLES, _FITTED_STEPS = 20_000, 96, 2400


@ENCODERS.add(population="Population")
@stored("encoder.population")
@dataclass(frozen=True, kw_only=True)
class PopulationEncoder(ReadOnly, Encoder):
    typical: Array  # per variable
    scale: Array  # 0 for a variable that never changed in training
    reference: Array  # each variable's share of what all have in common
    points_per_step: int
    bands: Array  # rows of lowest and highest frequency
    poles: Array
    smoothing: float
    partners: Array  # for each variable, those that its synchrony is measured with
    line_centre: Array  # lines x variables
    line_scale: Array
    population: int  # members on each side
    peaks: Array = field(default_factory=lambda: np.empty((0, 2)))  # narrow bands
    rhythm_poles: Array = field(default_factory=lambda: np.empty((3, 0), complex))
    level_referenced: bool = True  # as well as the bands

    @classmethod
    def fit(cls, dataset: Dataset, settings: Encoding) -> Self:
        values, width = dataset.values, len(dataset.variables)
        random, points = np.random.default_rng(0), float(np.median(dataset.lengths))
        rows = values.reshape(-1, width)
        typical, scale = _moments(rows[_some(len(rows), _FITTED_ROWS, random)])
        some = values[_some(len(values), _FITTED_SAMPLES, random)]
        electrodes = are_electrodes(dataset.variables)
        rate = dataset.sampling_rate if settings.bands else None
        bands, smoothed = choose_bands(rate, points, bool(electrodes.any()))
        reference, partners = np.zeros(width), np.zeros((width, 0), np.int64)
        peaks, sent = bands[:0], bands[: len(bands) * (width <= MOST_VARIABLES)]
        if len(bands):
            standard = np.nan_to_num((some - typical) * scale)
            partners = _partners(standard[:32])
            if electrodes.sum() >= _LEAST_REFERENCED:
                reference = _reference(standard[:32], electrodes)
            if rate and len(sent):
                peaks = find_peaks(standard[:, : int(points)], rate, (bands[0, 0], bands[-1, 1]))
        shape = (len(WAVE_LINES) + 2 * len(bands) + len(sent) + len(peaks), width)
        encoder = cls(
            typical=typical,
            scale=scale,
            reference=reference,
            points_per_step=_points_per_step(points, rate or 1, bands, settings.steps),
            bands=bands,
            poles=poles_of(bands, rate or 1),
            smoothing=float(1 - np.exp(-1 / smoothed)),
            partners=partners,
            line_centre=np.zeros(shape, np.float32),
            line_scale=np.zeros(shape, np.float32),
            population=int(np.ceil(_DEVIATIONS * settings.gain)),
            peaks=peaks,
            level_referenced=False,  # or a wave that reaches every electrode would be lost
            rhythm_poles=rhythm_poles(sent, peaks, rate or 1),
        )
        some = some[:: 1 + (len(some) > 48 and len(bands) > 0)]  # bands are slow to follow
        each, lengths = _FITTED_STEPS // len(some), lengths_of(some)
        taken = [_some(count, each, random) for count in -(-lengths // encoder.points_per_step)]
        found = encoder._followed(
            some,
            lengths,
            lambda rows, lines: [one[at] for one, at in zip(lines, taken[rows], strict=True)],
        )
        centre, spread = _moments(np.concatenate(list(chain.from_iterable(found))))
        spread = (settings.gain * spread).astype(np.float32)
        return replace(encoder, line_centre=centre.astype(np.float32), line_scale=spread)

    def __post_init__(self) -> None:
        super().__post_init__()
        width, partners = len(self.typical), self.partners
        if not (
            self.typical.shape == self.scale.shape == self.reference.shape == partners.shape[:1]
            and self.line_centre.shape == self.line_scale.shape == (len(self.lines), width)
            and ((partners >= 0) & (partners < width)).all()
            and len(self.bands) == len(self.poles) <= MOST_BANDS
            and self.rhythm_poles.shape in ((3, 0), (3, len(self.bands) + len(self.peaks)))
            and self.points_per_step >= 1
        ):
            raise DamageError("the encoder's parts do not agree")

    @classmethod
    def most_counts(cls, dataset: Dataset, settings: Encoding) -> tuple[int, int]:
        bands = len(EEG_BANDS) if dataset.sampling_rate and settings.bands else 0
        lines = len(WAVE_LINES) + 3 * bands + MOST_PEAKS * bool(bands)
        return min(dataset.values.shape[1], settings.steps or _MOST_STEPS), lines

    @property
    def lines(self) -> tuple[Line, ...]:
        banded = (Line(each, tuple(band)) for each in ("power", "synchrony") for band in self.bands)
        rhythms = (Line("rhythm", tuple(band)) for band in self.bands if self.rhythm_poles.size)
        peaks = (Line("peak", tuple(band)) for band in self.peaks)
        return *map(Line, WAVE_LINES), *banded, *rhythms, *peaks

    def describe(self) -> str:
        bands = f", and of rhythms in {len(self.bands)} bands" if len(self.bands) else ""
        return f"population coding of level, change and restlessness{bands}"

    @property
    def choices(self) -> tuple[str, ...]:
        said = []
        if self.points_per_step > 1:
            said.append(f"Each step of the cube averages {self.points_per_step} time points.")
        if len(self.bands):
            span = f"{self.bands[0, 0]:.3g} to {self.bands[-1, 1]:.3g} Hz"
            said.append(
                f"Power, synchrony and waves are encoded in {len(self.bands)} bands, {span}."
            )
        if len(self.peaks):
            pitches = listing([f"{band.mean():.3g}" for band in self.peaks], MOST_PEAKS)
            said.append(f"Narrow bands listen at {pitches} Hz, where the spectrum stands out.")
        if self.reference.any():
            said.append("Power and synchrony are measured against the average reference.")
        if constant := int((self.scale == 0).sum()):
            said.append(f"{constant} of the variables never changed, and send no spikes.")
        return tuple(said)

    def encode(self, values: Array) -> Spikes:
        if values.shape[2] != len(self.typical):
            raise DamageError("the encoder does not fit these variables")
        lengths = lengths_of(values)
        steps = -(-lengths // self.points_per_step)
        counts = np.empty((len(values), steps.max(), *self.line_centre.shape), np.int8)
        centre, scale = self.line_centre.ravel(), self.line_scale.ravel()

        def count(rows: slice, lines: Array) -> None:
            flat = (-1, len(centre))
            _count(lines.reshape(flat), counts[rows].reshape(flat), centre, scale, self.population)

        self._followed(values[:, : steps.max() * self.points_per_step], lengths, count)
        return Spikes(counts, steps)

    def traces(self, spikes: Spikes) -> Array:
        """The level, read more finely with the help of the change's spikes."""
        level, change = self.line_scale[:2].astype(float)
        gain = level / np.where(change, change, np.inf)
        levels = np.empty((*spikes.counts.shape[:2], len(gain)))
        _refine(spikes.counts, gain, level * self.line_centre[1], self.population, levels)
        return levels

    def referenced(self, sample: Array) -> Array:
        if not self.reference.any():
            return sample
        waves = Waves(self.typical, self.scale, self.reference, True)
        none = self._filters(self.poles[:0], self.rhythm_poles[:, :0], 1)
        level = follow(sample[None], np.array([len(sample)]), 1, waves, *none)[0, :, 0]
        return np.asarray(level / np.where(self.scale, self.scale, np.inf) + 0 * sample)

    def encode_without(self, sources: Sequence[int], values: Array) -> Spikes:
        """Against an average reference that leaves out these variables."""
        others = (self.reference != 0) & ~np.isin(np.arange(len(self.reference)), sources)
        # The other electrodes' mean holds more or less of what is common than the mean of all.
        weights = others * self.scale * self.reference.sum() / self.reference[others].sum()
        common = np.nan_to_num(values - self.typical) @ weights / np.count_nonzero(self.reference)
        shares = self.reference / np.where(self.scale, self.scale, np.inf)
        plain = replace(self, reference=0 * self.reference)
        return plain.encode(values - common[:, :, None] * shares)

    def spikes_per_unit(self, line: int, variable: int) -> float:
        return float(self.line_scale[line, variable]) or 1

    def delay(self, line: Line) -> float:
        if line.band is None:
            return 0
        pole = abs(self.poles[self.bands[:, 0].tolist().index(line.band[0])])
        return float(3 * pole / (1 - pole) + np.log(2) / self.smoothing)

    def reconstruct(self, sample: Array) -> Array:
        """From the level's spikes."""
        counts = self.encode(sample[None]).counts[0, :, 0]
        level = counts / np.where(self.line_scale[0], self.line_scale[0], 1) + self.line_centre[0]
        level = np.repeat(level, self.points_per_step, axis=0)[: len(sample)]
        return np.asarray(level / np.where(self.scale, self.scale, np.inf) + self.typical)

    def _filters(self, bands: Array, rhythms: Array, points: int) -> tuple[Bands, Rhythms]:
        """From the poles of each."""
        gains = warm_up_gains(bands, self.smoothing, points)
        return (
            Bands(filters_of(np.tile(bands, (3, 1))), gains, self.smoothing, self.partners),
            Rhythms(filters_of(rhythms), carriers(rhythms, points, self.points_per_step)),
        )

    def _followed[Result](
        self, values: Array, lengths: Array, use: Callable[[slice, Array], Result]
    ) -> list[Result]:
        """Hands over each batch's samples x steps x lines x variables, not yet in spikes."""
        points, pool = values.shape[1], self.points_per_step
        waves = Waves(self.typical, self.scale, self.reference, self.level_referenced)
        filters = self._filters(self.poles, self.rhythm_poles, points)
        numbers = 2 * values[0].size + -(-points // pool) * self.line_centre.size
        size = int(np.clip(_BATCH_VALUES // numbers, 1, CHUNK))

        def batch(rows: slice) -> Result:
            return use(rows, follow(values[rows], lengths[rows], pool, waves, *filters))

        return parallel_map(batch, slices(len(values), size))


def _points_per_step(points: float, rate: float, bands: Array, steps: int) -> int:
    """The bands carry what is fast, so finer steps than they need would only cost time."""
    least = int(np.ceil(points / (steps or _MOST_STEPS)))
    if steps or not len(bands):
        return least
    enough = rate / (_STEPS_PER_BEAT * np.ptp(bands, axis=1).max())
    return max(least, int(min(enough, points / _LEAST_STEPS)))


def _some(count: int, most: int, random: np.random.Generator) -> Array:
    return np.sort(random.choice(count, min(count, most), replace=False))


def _moments(rows: Array) -> tuple[Array, Array]:
    """Mean and 1 / SD down the first axis; 0 where constant. A few wild values do not set them."""
    flat = rows.reshape(len(rows), -1)
    centre, scale = np.zeros((2, flat.shape[1]))

    def measure(own: slice) -> None:
        columns = flat[:, own].T.copy()
        columns.sort(axis=1)
        _trimmed_moments(columns.astype(float, copy=False), centre[own], scale[own])

    parallel_map(measure, slices(len(centre), -(-_SORTED_VALUES // len(flat))))
    return centre.reshape(rows.shape[1:]), scale.reshape(rows.shape[1:])


@summing_kernel
def _trimmed_moments(columns: Array, centre: Array, scale: Array) -> None:
    """Each row is sorted, with NaN last."""
    for row in range(len(columns)):
        known = columns.shape[1]
        while known and np.isnan(columns[row, known - 1]):
            known -= 1
        if not known:
            continue
        low, high = columns[row, known // 500], columns[row, known - 1 - known // 500]
        if high <= low:
            low, high = columns[row, 0], columns[row, known - 1]
        total = squares = 0.0
        for place in range(known):
            total += min(high, max(low, columns[row, place]))
        mean = centre[row] = total / known
        for place in range(known):
            squares += (min(high, max(low, columns[row, place])) - mean) ** 2
        spread = np.sqrt(squares / known)
        if high > low and spread > 1e-12 * abs(low):
            scale[row] = 1 / spread


def _partners(standard: Array) -> Array:
    """The variables whose changes are most like each one's own; in EEG, its neighbours."""
    alike = correlations(np.diff(standard, axis=1).reshape(-1, standard.shape[2]))
    np.fill_diagonal(alike, -np.inf)
    return np.argsort(-alike.round(9), axis=1, kind="stable")[:, : min(_PARTNERS, len(alike) - 1)]


def _reference(standard: Array, electrodes: Array) -> Array:
    """The average reference as a regression, so that no channel's unit matters.

    Unless most channels really share something, it would only mix local rhythms into all of them.
    """
    rows = (standard - standard.mean(axis=1, keepdims=True)).reshape(-1, standard.shape[2])
    pairs = correlations(rows[:, electrodes])[np.triu_indices(electrodes.sum(), 1)]
    if np.quantile(pairs, 0.25) < _LEAST_SHARED:
        return np.zeros(len(electrodes))
    common = rows[:, electrodes].mean(axis=1)
    return np.asarray(electrodes * (common @ rows) / (common @ common + 1e-3 * len(rows)))


@filling_kernel
def _count(lines: Array, counts: Array, centre: Array, scale: Array, most: int) -> None:
    limit = np.float32(most)
    for step in range(len(lines)):
        for line in range(len(centre)):
            spikes = np.rint((lines[step, line] - centre[line]) * scale[line])
            counts[step, line] = np.int32(
                0 if np.isnan(spikes) else min(limit, max(-limit, spikes))
            )


@filling_kernel
def _refine(counts: Array, gain: Array, drift: Array, most: int, levels: Array) -> None:
    """A Kalman filter: the changes are summed, and each level's count corrects the sum."""
    for sample in range(len(counts)):
        for v in range(len(gain)):
            level, doubt = 0.0, _UNKNOWN
            for step in range(counts.shape[1]):
                count, change = counts[sample, step, 0, v], counts[sample, step, 1, v]
                level += change * gain[v] + drift[v]
                doubt += gain[v] ** 2 * (_SATURATED if abs(change) >= most else 1)
                # A full population says only that the level lies somewhere beyond it.
                beyond = abs(count) >= most and level * np.sign(count) > most
                trust = 0 if beyond else doubt / (doubt + 1)
                level, doubt = level + trust * (count - level), doubt * (1 - trust)
                levels[sample, step, v] = level
