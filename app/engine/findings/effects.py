"""Which features of which variables, and when, differ between the classes or go with a value."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..snn.encoders.base import Line
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array
from .contrast import Contrast
from .heard import Heard
from .results import LEVEL, LOW, Effect
from .scan import Family, Hit, scan

_HALVINGS = {"level": 5, "change": 5, "restlessness": 3}
_BAND_HALVINGS = 2  # a band's power is too slow to be timed more finely
_MOST_WAVES = 3  # of one line

# A wave's flanks are changes, and any wave or rhythm is restless.
_IMPLIED_BY = {"change": ("level",), "restlessness": ("level", "change", "power")}


@dataclass(frozen=True)
class Measured:
    """An effect, with its feature's value in each of the contrast's rows."""

    effect: Effect
    values: Array
    sent_on: int  # the line that takes its spikes into the cube


def find_effects(
    dataset: Dataset, heard: Heard, contrast: Contrast, share: float, progress: Progress = SILENT
) -> list[Measured]:
    """`heard` holds the contrast's rows. `share` is the effects' part of the error rate."""
    lines = list(heard.lines)

    def departures(line: Line, variables: slice) -> Array:
        return heard.departures(heard.counts(line, variables))

    families = [
        Family(
            partial(departures, line),
            len(dataset.variables),
            heard.steps,
            _HALVINGS.get(line.feature, _BAND_HALVINGS),
        )
        for line in lines
    ]
    found = []
    for hit in scan(contrast, families, share * LEVEL, progress):
        line = lines[hit.family]
        counts = departures(line, slice(hit.member, hit.member + 1))[:, :, 0]
        for window in _distinct(hit, 1 if line.band else _MOST_WAVES):
            values = counts[:, hit.starts[window] : hit.stops[window]].mean(axis=1)
            found.append(measured(dataset, heard, contrast, line, hit, window, values, share))
    effects = [each.effect for each in found]
    found = [each for each in found if not any(_implies(e, each.effect) for e in effects)]
    return sorted(found, key=lambda each: -each.effect.size)


def measured(
    dataset: Dataset,
    heard: Heard,
    contrast: Contrast,
    line: Line,
    hit: Hit,
    window: int,
    values: Array,
    share: float,
) -> Measured:
    steps = int(hit.starts[window]), int(hit.stops[window])
    start, stop = heard.points_of(line, *steps)
    label, sign = contrast.labels[hit.labels[window]], 1 if hit.slopes[window] > 0 else -1
    effect = Effect(
        variable=hit.member,
        feature=line.feature,
        band=line.band and (float(line.band[0]), float(line.band[1])),
        start=start,
        stop=stop,
        steps=steps,
        label=label,
        sign=sign,
        higher_in=higher_in(dataset, contrast, label, sign, values),
        size=float(abs(contrast.correlations(values[:, None])[hit.labels[window], 0])),
        p=float(hit.p[window] / share),
    )
    return Measured(effect, values, heard.lines.get(line, 0) * heard.direct)


def higher_in(dataset: Dataset, contrast: Contrast, label: str, sign: int, values: Array) -> str:
    if sign > 0 or not dataset.classes:
        return label if sign > 0 else LOW
    members = y_of(dataset)[contrast.rows]
    means = values @ members / np.maximum(1, members.sum(axis=0))
    means[dataset.classes.index(label)] = -np.inf
    return dataset.classes[int(means.argmax())]


def _distinct(hit: Hit, most: int) -> list[int]:
    """The windows that fit the difference best, and are not the slopes of an earlier one."""
    lengths, signs = hit.stops - hit.starts, np.sign(hit.slopes)
    fit, chosen = abs(hit.slopes) * np.sqrt(lengths), list[int]()
    while fit.max() > 0 and len(chosen) < most:
        chosen.append(best := int(fit.argmax()))
        margin = np.where(signs == signs[best], lengths[best] // 2 + 1, 0)
        fit[(hit.starts < hit.stops[best] + margin) & (hit.stops > hit.starts[best] - margin)] = 0
    return chosen


def _implies(one: Effect, other: Effect) -> bool:
    reach = max(one.stop - one.start, other.stop - other.start) // 2 + 1
    return (
        one.variable == other.variable
        and one.feature in _IMPLIED_BY.get(other.feature, ())
        and one.start < other.stop + reach
        and other.start < one.stop + reach
    )
