"""Which features of which variables, and when, differ between the classes or go with a value."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.levels import level_columns
from ..snn.encoders.base import Line
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array
from .contrast import Contrast
from .echoes import echoes_among
from .heard import Heard, is_tapered, mean_over
from .results import LEVEL, LOW, Effect, band_runs
from .scan import Family, Hit, scan

_HALVINGS = {"level": 5, "change": 5, "restlessness": 3}
_BAND_HALVINGS = 2  # a band's power is too slow to be timed more finely
_TIMED = 2.7  # standard errors by which a stretch of time must stand out from the rest
_LEAK = 0.55  # of the largest difference in a run of bands
_LEAST_GAPS, _UNEVEN = 0.05, 2  # between classes, as a share of the measurements; standard errors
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
    dataset: Dataset,
    heard: Heard,
    contrast: Contrast,
    share: float,
    uneven: Collection[int],
    progress: Progress = SILENT,
) -> list[Measured]:
    """`heard` holds the contrast's rows. `share` is the effects' part of the error rate."""
    lines = list(heard.lines)
    families = [
        Family(
            partial(heard.departures_of, line),
            len(dataset.variables),
            heard.steps,
            _HALVINGS.get(line.feature, _BAND_HALVINGS),
            tapered=is_tapered(line),
        )
        for line in lines
    ]
    found = []
    # Of two categories, more of one is less of the other.
    paired = {
        n for own in level_columns(dataset.variables, dataset.recipe) if len(own) == 2 for n in own
    }
    for hit in scan(contrast, families, share * LEVEL, progress):
        line = lines[hit.family]
        counts = heard.course_of(line, hit.member)
        windows = _distinct(hit, 1 if line.band else _MOST_WAVES)
        sure = heard.first_sure_step(line)
        if not is_tapered(line) and (
            _starts_anywhere(dataset) or not _is_timed(contrast, counts, hit, windows[0], sure)
        ):
            whole = replace(hit, starts=0 * hit.starts, stops=0 * hit.stops + heard.steps)
            hit, windows = whole, windows[:1]
        found += [measured(dataset, heard, contrast, line, hit, w, counts, share) for w in windows]
    found = [
        each
        for each in found
        if each.effect.variable not in uneven or _is_measured_so(dataset, contrast, each.effect)
    ]
    found = [each for each in found if each.effect.variable not in paired or each.effect.sign > 0]
    effects = [each.effect for each in found]
    # A band also hears a little of a strong rhythm outside it.
    amounts = np.array([_amount(heard, contrast, each) for each in found])
    own = {n for run in band_runs(effects) for n in run if amounts[n] > _LEAK * amounts[run].max()}
    kept = [n for n in sorted(own) if not any(_implies(e, effects[n]) for e in effects)]
    echoes = echoes_among([effects[n] for n in kept], amounts[kept], heard, contrast)
    found = [found[n] for n, is_echo in zip(kept, echoes, strict=True) if not is_echo]
    return sorted(found, key=lambda each: -each.effect.size)


def unevenly_measured(dataset: Dataset, contrast: Contrast) -> list[int]:
    """The variables whose gaps go with the target. A gap repeats a value, and so looks calm."""
    if not dataset.missing:
        return []
    known, lengths = ~np.isnan(dataset.values), dataset.lengths[:, None]
    early = (known & (np.arange(known.shape[1]) < lengths / 2)[:, :, None]).sum(axis=1)
    # How much of each sample was measured, and how much more of that lies in its first half.
    counts = np.hstack([known.sum(axis=1), 2 * early - known.sum(axis=1)])
    shares, labels = (counts / lengths)[contrast.rows], range(len(contrast.labels))
    apart = 2 * shares.std(axis=0) * abs(contrast.correlations(shares)).max(axis=0)
    usual = np.tile(shares.mean(axis=0)[: len(dataset.variables)], 2)
    uneven = {
        column % len(dataset.variables)
        for column in np.flatnonzero(apart > _LEAST_GAPS * usual).tolist()
        if any(abs(contrast.steadiness(shares[:, column], n)) > _UNEVEN for n in labels)
    }
    return sorted(uneven)


def _is_measured_so(dataset: Dataset, contrast: Contrast, effect: Effect) -> bool:
    """Whether values taken at the same times differ so. A repeated one lags behind any trend."""
    if effect.feature != "level":
        return False
    values = dataset.values[contrast.rows, effect.start : effect.stop, effect.variable]
    known = ~np.isnan(values)
    usual = np.nansum(values, axis=0) / np.maximum(1, known.sum(axis=0))
    own = np.nansum(values - usual, axis=1) / np.maximum(1, known.sum(axis=1))
    return effect.sign * contrast.steadiness(own, contrast.labels.index(effect.label)) > _UNEVEN


def measured(
    dataset: Dataset,
    heard: Heard,
    contrast: Contrast,
    line: Line,
    hit: Hit,
    window: int,
    counts: Array,
    share: float,
) -> Measured:
    steps = int(hit.starts[window]), int(hit.stops[window])
    (start, stop), values = heard.points_of(line, *steps), mean_over(counts, line, *steps)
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


def _amount(heard: Heard, contrast: Contrast, found: Measured) -> float:
    """How large the difference is, in the feature's own unit.

    Power is measured again in a sharp spectrum, and counts only if it shows there too.
    """
    effect, label = found.effect, contrast.labels.index(found.effect.label)
    values = found.values / heard.counter.spikes_per_unit(heard.lines[effect.line], effect.variable)
    if effect.band and effect.feature == "power":
        hertz, power = heard.spectra(effect.variable, effect.start, effect.stop)
        inside = (hertz >= effect.band[0]) & (hertz <= effect.band[1])
        if inside.any():
            values = np.log(power[:, inside].mean(axis=1) + 1e-6 * power.mean() + 1e-300)
            if effect.sign * contrast.steadiness(values, label) < 2:
                return 0
    return float(abs(contrast.regressors[:, label] @ contrast.adjusted(values[:, None]))[0])


def _starts_anywhere(dataset: Dataset) -> bool:
    """In epochs that are cut end to end, a time within the epoch means nothing."""
    recipe = dataset.recipe
    return recipe is not None and recipe.kind == "recordings" and recipe.signals.epochs == "fixed"


def _is_timed(contrast: Contrast, counts: Array, hit: Hit, window: int, sure: int) -> bool:
    """Some stretch of a steady difference always passes best. That alone is no finding of time."""
    inside = np.s_[hit.starts[window] : hit.stops[window]]
    if not (outside := np.hstack([counts[:, sure : inside.start], counts[:, inside.stop :]])).size:
        return False
    excess = contrast.steadiness(counts[:, inside].mean(1) - outside.mean(1), hit.labels[window])
    return bool(excess * np.sign(hit.slopes[window]) > _TIMED)


def _implies(one: Effect, other: Effect) -> bool:
    reach = max(one.stop - one.start, other.stop - other.start) // 2 + 1
    return (
        one.variable == other.variable
        and one.feature in _IMPLIED_BY.get(other.feature, ())
        and one.start < other.stop + reach
        and other.start < one.stop + reach
    )
