"""Finds effects that only repeat another finding: through the average reference, or a link."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..snn.encoders.population import PopulationEncoder
from ..utils.arrays import Array
from .contrast import Contrast
from .heard import Heard, mean_over
from .results import Effect, Link

_MOST_SOURCES = 1 / 3  # of the electrodes
_LEAST_KEPT = 0.5  # of a difference


def echoes_among(
    effects: Sequence[Effect], amounts: Array, heard: Heard, contrast: Contrast
) -> Array:
    """Those that the average reference copied. `amounts` are their sizes in their own units.

    A rhythm at a few electrodes is part of the average, and so is subtracted from all the others,
    where it looks like power and synchrony of their own. They are measured again here, against an
    average of the other electrodes alone.
    """
    encoder, echoes = heard.counter, np.zeros(len(effects), bool)
    if not isinstance(encoder, PopulationEncoder) or not encoder.reference.any():
        return echoes
    strongest = [effects[n] for n in np.argsort(-amounts) if effects[n].feature == "power"]
    sources = list(dict.fromkeys(effect.variable for effect in strongest))
    sources = sources[: int(_MOST_SOURCES * np.count_nonzero(encoder.reference))]
    doubted = [
        n
        for n, effect in enumerate(effects)
        if any(_could_echo(effect, source) for source in strongest if source.variable in sources)
    ]
    if not doubted:
        return echoes
    again = replace(heard, spikes=encoder.encode_without(sources, heard.signals.values[heard.rows]))
    for n in doubted:
        effect, label = effects[n], contrast.labels.index(effects[n].label)
        before, after = (
            mean_over(each.course_of(effect.line, effect.variable), effect.line, *effect.steps)
            for each in (heard, again)
        )
        slopes = contrast.regressors[:, label] @ contrast.adjusted(np.column_stack([before, after]))
        echoes[n] = slopes[1] / slopes[0] < _LEAST_KEPT
    return echoes


def lags_among(effects: Sequence[Effect], differences: Sequence[Link]) -> list[bool]:
    """A delayed link puts its ends in step in some bands, and out of step in others."""
    signs = {(each.variable, each.sign) for each in effects if each.feature == "synchrony"}
    linked = {end for link in differences for end in link.ends}
    both_ways = {variable for variable in linked if {(variable, 1), (variable, -1)} <= signs}
    return [each.feature == "synchrony" and each.variable in both_ways for each in effects]


def _could_echo(effect: Effect, source: Effect) -> bool:
    if not effect.band or not source.band or effect.variable == source.variable:
        return False
    return effect.band[0] <= source.band[1] and source.band[0] <= effect.band[1]
