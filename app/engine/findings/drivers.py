"""What a target that moves in time follows, beyond the season, the trend and its own past."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..snn.encoders.base import Line
from ..snn.readouts.targets import y_of
from ..snn.wiring.graph_matching import correlations
from ..utils.arrays import Array
from .contrast import Contrast, targets_of
from .curves import bins_of, margins
from .effects import Measured, measured
from .heard import Heard, is_tapered
from .results import LEVEL, Curve, Effect
from .rhythms import discount, find_cycles, rhythm_basis
from .scan import Family, scan

# The level counted only where it is high or low, for a response that bends.
TAILS = {Line("high level"): 1, Line("low level"): -1}

_TAIL, _TAIL_HANDICAP = 0.12, 2  # a share of the values; squared standard errors
_ALIKE = 0.6  # the correlation from which one variable can stand in for another
_MOST_EFFECTS, _MOST_COMPARED = 12, 60
_OWN_PAST = 12  # time points
_LEAST_BLOCKS = 14
_MOST_ROWS, _MOST_COLUMNS, _ROWS_A_COLUMN, _LONGEST_GRID = 12_000, 600, 8, 100_000


def moves_in_time(dataset: Dataset) -> bool:
    if dataset.design == "recording":
        return not dataset.classes
    return dataset.design in ("forecast", "matched", "sites")


def seasonal_contrast(dataset: Dataset, random: np.random.Generator) -> Contrast:
    """It sets aside each site's level, season and trend."""
    rows = np.sort(random.permutation(len(dataset))[:_MOST_ROWS])
    (targets, labels), (units, name) = targets_of(dataset), _units(dataset)
    one = dataset.groups is None or dataset.design == "matched"
    owners = np.zeros(len(rows)) if one else np.asarray(dataset.groups)[rows]
    owners, units = (np.unique(keys, return_inverse=True)[1] for keys in (owners, units[rows]))
    times, sizes = dataset.times[rows], np.bincount(owners)
    latest = dataset.values[rows, dataset.lengths[rows] - 1]
    cycles = _cycles(times, np.column_stack([targets[rows], latest[:, :20]]))
    columns = rhythms = rhythm_basis(times, dataset.time_axis, cycles)
    large = np.flatnonzero(sizes >= _ROWS_A_COLUMN * rhythms.shape[1])
    if len(sizes) > 1 and len(large) * rhythms.shape[1] <= _MOST_COLUMNS:
        columns = np.hstack([rhythms, *(rhythms * (owners == site)[:, None] for site in large)])
    seed = int(random.integers(2**31))
    contrast = Contrast(rows, targets[rows], labels, units, name, False, seed, owners, columns)
    kept = discount(_shared_memory(dataset, contrast), len(np.unique(times)), rhythms.shape[1])
    return replace(contrast, discount=float(np.sqrt(kept)))


def _shared_memory(dataset: Dataset, contrast: Contrast) -> Array:
    """The target's correlation from point to point, times that of the slowest other variable."""
    if dataset.forecast is None or (own := dataset.forecast.variable) is None:
        return np.zeros(())
    rows = contrast.rows
    now, then = (dataset.values[rows, np.maximum(0, dataset.lengths[rows] - n)] for n in (1, 2))
    now, then = (contrast.adjusted(np.nan_to_num(each - _means(each.T))) for each in (now, then))
    memories = (now * then).sum(axis=0) / ((now**2).sum(axis=0) + 1e-12)
    return np.asarray(memories[own] * np.delete(memories, own).max(initial=0))


def own_past(dataset: Dataset, rows: Array) -> Array:
    """Rows x the target's latest values, and their mean; no columns if they are not known."""
    forecast, timeline = dataset.forecast, dataset.timeline
    if forecast is not None and forecast.variable is not None:
        past = dataset.values[rows, ::-1, forecast.variable]
    elif timeline is not None and timeline.last_known is not None:
        past = timeline.last_known[rows, None]
    else:
        return np.empty((len(rows), 0))
    past = np.where(np.isnan(past), _means(past)[:, None], past)
    past = np.column_stack([past[:, : min(_OWN_PAST, 1 + len(rows) // 30)], _means(past)])
    return np.where(np.isnan(past), np.nan_to_num(_means(past.T)), past)


def find_drivers(
    dataset: Dataset, heard: Heard, seasonal: Contrast, share: float, progress: Progress = SILENT
) -> list[Measured]:
    """The strongest is taken first, and each later one must add to those before it.

    Otherwise one cold week would show again at every lag nearby, and in every related variable.
    """
    main, *others = heard.lines
    lines = [main, *(TAILS if main.feature == "level" else ()), *(x for x in others if x.band)]
    own = dataset.forecast and dataset.forecast.variable
    heeded = np.arange(len(dataset.variables)) != own
    departures = partial(_departures, heard, main, heeded)
    families = [
        Family(
            partial(departures, line),
            len(heeded),
            heard.steps,
            2 if line.band else 6,
            _TAIL_HANDICAP * (line in TAILS),
            is_tapered(line),
        )
        for line in lines
    ]
    found: list[Measured] = []
    plain, beyond = seasonal, seasonal.given(own_past(dataset, seasonal.rows))
    contrast = beyond
    for _ in range(_MOST_EFFECTS):
        hits = scan(contrast, families, share * LEVEL, progress.part(1 / _MOST_EFFECTS))
        ranked = [(hit, window) for hit in hits for window in range(len(hit.p))]
        ranked.sort(key=lambda pair: -pair[0].merits[pair[1]])
        rivals = []
        for hit, window in ranked[:_MOST_COMPARED]:
            counts = families[hit.family].values(slice(hit.member, hit.member + 1))[:, :, 0]
            line = lines[hit.family]
            rivals.append(measured(dataset, heard, contrast, line, hit, window, counts, share))
        if not rivals:
            break
        rows = len(seasonal.rows)
        best = max(rivals, key=lambda r: rows * r.effect.size**2 - 4 * (r.effect.line in TAILS))
        # The target's past holds an effect too, and setting it aside leaves an echo upside down.
        # And a straight line that is set aside turns a flat floor into a rise.
        holds = _holds(plain, best) and _holds(_given_others(seasonal, best, found), best)
        if holds and not any(_trims(best.effect, each.effect) for each in found):
            found.append(_with_stand_ins(contrast, best, rivals))
            plain = plain.given(best.values)
        contrast = contrast.given(best.values)
    return sorted(
        (_with_response(dataset, beyond, each, found) for each in found),
        key=lambda each: -each.effect.size,
    )


def window_means(dataset: Dataset, effect: Effect, rows: Array | slice = slice(None)) -> Array:
    """Each sample's mean of the variable, in its own unit, over an effect's time."""
    return _means(dataset.values[rows, effect.start : effect.stop, effect.variable])


def _departures(heard: Heard, main: Line, heeded: Array, line: Line, variables: slice) -> Array:
    counts = heard.counts(main if line in TAILS else line, variables) * heeded[variables]
    if side := TAILS.get(line):
        counts = side * np.maximum(0, side * counts - _tail_start(side * counts))
    return heard.departures(counts)


def _tail_start(counts: Array) -> Array:
    rows = counts.reshape(-1, counts.shape[2])
    return np.quantile(rows[:: 1 + len(rows) // 5000], 1 - _TAIL, axis=0, method="lower")


def _with_stand_ins(contrast: Contrast, best: Measured, rivals: list[Measured]) -> Measured:
    adjusted = contrast.adjusted(np.column_stack([each.values for each in (best, *rivals)]))
    alike = abs(correlations(adjusted)[0, 1:]) >= _ALIKE
    variables = {each.effect.variable for each in compress(rivals, alike)} - {best.effect.variable}
    return replace(best, effect=replace(best.effect, stand_ins=tuple(sorted(variables))))


def _trims(later: Effect, earlier: Effect) -> bool:
    """An opposite effect within another's time only says that the other's was drawn too long."""
    same = (later.variable, later.line) == (earlier.variable, earlier.line)
    inside = earlier.start <= later.start and later.stop <= earlier.stop
    return same and inside and later.sign != earlier.sign


def _holds(contrast: Contrast, found: Measured) -> bool:
    label = contrast.labels.index(found.effect.label)
    return found.effect.sign * contrast.steadiness(found.values, label) > 2


def _given_others(contrast: Contrast, found: Measured, everything: list[Measured]) -> Contrast:
    """Sets aside all effects but those of the same variable at the same time."""
    effect = found.effect
    for other in everything:
        if not (other.effect.variable == effect.variable and other.effect.overlaps(effect)):
            contrast = contrast.given(other.values)
    return contrast


def _with_response(
    dataset: Dataset, beyond: Contrast, found: Measured, everything: list[Measured]
) -> Measured:
    """How far the target lies from its usual value, by the variable's own."""
    effect, beyond = found.effect, _given_others(beyond, found, everything)
    x = window_means(dataset, effect, beyond.rows)
    if effect.feature != "level" and effect.line not in TAILS:
        x = found.values / (found.values.std() + 1e-9)
    known = np.isfinite(x)
    place = np.full(len(x), -1)
    place[known] = bins_of(x[known])
    members = (place[:, None] == np.unique(place)).astype(float)
    column = dataset.classes.index(effect.label) if dataset.classes else 0
    y, adjusted = beyond.adjusted(y_of(dataset)[beyond.rows])[:, column], beyond.adjusted(members)
    weights = np.linalg.pinv(adjusted, 1e-6)
    weights -= members.mean(axis=0) @ weights
    errors = np.zeros((beyond.count, len(weights)))
    np.add.at(errors, beyond.units, (weights * (y - adjusted @ (weights @ y))).T)
    real = np.unique(place) >= 0
    centres = np.nan_to_num(x) @ members / members.sum(axis=0)
    curve = Curve(centres[real], (weights @ y)[real], margins(errors)[real])
    return replace(found, effect=replace(effect, response=curve))


def _units(dataset: Dataset) -> tuple[Array, str]:
    if dataset.forecast is None or dataset.design != "forecast":
        return dataset.independent_units(_LEAST_BLOCKS)
    distinct, place = np.unique(dataset.times, return_inverse=True)
    count = max(_LEAST_BLOCKS, round(2 * np.sqrt(len(distinct))))
    count = min(count, len(distinct), 1 + np.ptp(distinct) // dataset.forecast.horizon)
    return place * count // len(distinct), "time blocks"


def _cycles(times: Array, values: Array) -> Array:
    step = max(1, np.gcd.reduce(times - times.min()))
    if (places := (times - times.min()) // step).max() > _LONGEST_GRID:
        return np.empty(0)
    grid = np.full((places.max() + 1, values.shape[1]), np.nan)
    grid[places] = values
    return np.asarray(find_cycles(grid[None]) / step)


def _means(rows: Array) -> Array:
    known = (~np.isnan(rows)).sum(axis=1)
    return np.asarray(np.nansum(rows, axis=1) / np.where(known, known, np.nan))
