"""The data behind an effect, for a person to judge."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.targets import comparison_groups
from ..model.stages import Encoded
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from .contrast import Contrast
from .curves import mean_curve
from .explain import contrast_for
from .heard import Heard, mean_over
from .results import Curve, Effect

_MOST_VALUES, _LEAST_SUBJECTS, _MOST_DOTS = 8_000_000, 3, 400


@dataclass(frozen=True)
class Evidence(ReadOnly):
    groups: tuple[str, ...]  # the classes, or thirds of the values
    across: str  # what the curves' axes show
    up: str
    marked: tuple[float, float]  # the effect's place along them
    curves: tuple[Curve, ...]  # by group
    dot_name: str
    dots: Array  # the feature's mean count
    dot_groups: Array
    by_variable: Array  # the same feature's correlation with the target, in every variable


@dataclass(frozen=True)
class Witness:
    """Keeps what all the effects of one run have in common."""

    encoded: Encoded
    settings: Settings

    @cached_property
    def _contrast(self) -> Contrast:
        return contrast_for(self.encoded.dataset, self.settings)

    @cached_property
    def _heard(self) -> Heard:
        return Heard.of(self.encoded)[self._contrast.rows]

    def evidence(self, effect: Effect) -> Evidence:
        dataset, contrast, heard = self.encoded.dataset, self._contrast, self._heard
        rows = contrast.rows
        names, group = comparison_groups(dataset.known_targets[rows], dataset.classes)
        counts = mean_over(heard.departures_of(effect.line), effect.line, *effect.steps)
        units, plural = dataset.owners(_LEAST_SUBJECTS)
        name = plural.removesuffix("s")
        cells, cell = np.unique(units[rows] * len(names) + group, return_inverse=True)
        dots = np.bincount(cell, counts[:, effect.variable]) / np.bincount(cell)
        some = np.random.default_rng(0).permutation(len(rows))
        some = np.sort(some[: max(50, _MOST_VALUES // dataset.values[0].size)])
        x, courses, across, up, marked = self._courses(effect, some)
        curves = tuple(
            mean_curve(x, courses[own], cell[some][own])
            for own in (group[some] == number for number in range(len(names)))
        )
        shown = np.random.default_rng(0).permutation(len(dots))[:_MOST_DOTS]
        sizes = contrast.correlations(counts)[contrast.labels.index(effect.label)]
        dot_groups = cells[shown] % len(names)
        return Evidence(names, across, up, marked, curves, name, dots[shown], dot_groups, sizes)

    def _courses(
        self, effect: Effect, some: Array
    ) -> tuple[Array, Array, str, str, tuple[float, float]]:
        """For some of the rows: a spectrum, a wave, or else the spike counts themselves."""
        dataset, heard, axis = self.encoded.dataset, self._heard, self.encoded.dataset.time_axis
        one, span = slice(effect.variable, effect.variable + 1), (effect.start, effect.stop)
        if effect.band and effect.feature != "power":
            lines = [line for line in heard.lines if line.feature == effect.feature]
            means = [heard.counts(n, one)[some, slice(*effect.steps), 0].mean(1) for n in lines]
            middles = np.array([np.mean(line.band or 0) for line in lines])
            up = f"{effect.feature.capitalize()} (spikes)"
            return middles, np.array(means).T, "Frequency (Hz)", up, effect.band
        if effect.feature == "restlessness":
            counts = heard.counts(effect.line, one)[some, :, 0]
            times = axis.at(np.arange(heard.steps) * heard.counter.points_per_step)
            return times, counts, axis.title(), "Restlessness (spikes)", axis.at(np.array(span))
        if not effect.band:
            waves = heard.levels(effect.variable)[some]
            times, name = axis.at(np.arange(waves.shape[1])), dataset.variables[effect.variable]
            up = name if heard.direct else f"Spikes of {name}"
            return times, waves, axis.title(), up, axis.at(np.array(span) - 0.5)
        seconds = max(1, 4 / max(effect.band[0], effect.band[1] / 4))  # four of its cycles
        longest = round(seconds * (dataset.sampling_rate or 1))
        hertz, power = heard.spectra(effect.variable, *span, longest)
        highest = max(line.band[1] for line in heard.lines if line.band)
        kept = (hertz >= hertz[2]) & (hertz <= highest)
        decibels = 10 * np.log10(np.where(power > 0, power, np.nan)[some][:, kept])
        return hertz[kept], decibels, "Frequency (Hz)", "Power (dB)", effect.band
