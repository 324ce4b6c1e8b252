"""Why a model gave one patient, or one forecast, its answer.

Some of the input spikes are turned to the other side of what is usual, and half of the change in
the answer is put down to them. Silencing them instead would be unlike any real sample. Of a rhythm,
it is the size of its source that is turned, and each variable has its share of that source: to turn
the rhythm at one electrode alone would set it against the others, as in no real sample.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.levels import level_columns
from ..data.time_axis import TimeAxis
from ..model.model import Model
from ..model.norms import PARTS, Norms, part_means, source_sizes
from ..model.prediction import Prediction
from ..model.stages import Encoded, encoded_for
from ..snn.encoders.base import Line
from ..snn.simulator.network import RHYTHMIC
from ..snn.simulator.run import bin_ends
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import parallel_map
from ..utils.simd import CHUNK
from ..utils.spread import interval

_MOST_VARIABLES, _MOST_DETAILS = 128, 3
_SUREST = 1e-4
_MOST_TURNED = 2  # times its usual size, up to which a source is turned in full
_LEAST_DOUBLINGS, _LEAST_SPREADS = 0.2, 0.05  # a smaller move is not worth a word


@dataclass(frozen=True)
class Detail(ReadOnly):
    """The line and time through which one variable moved the answer most."""

    variable: int
    line: Line
    span: tuple[int, int] | None  # in time points; None for the whole sample
    move: float
    count: float  # the case's own mean
    among: Array  # groups x quantiles of the training samples or subjects


@dataclass(frozen=True)
class Reasons(ReadOnly):
    """Moves are in doublings of the odds of `label`, or in the unit of a value."""

    variables: tuple[str, ...]
    label: str  # empty for a value
    answer: float  # that class's risk, or the value
    by_variable: Array
    bands: tuple[tuple[float, float], ...]
    by_band: Array
    edges: Array  # of the stretches of time, in time points
    by_time: Array
    details: tuple[Detail, ...]
    groups: tuple[str, ...]
    categories: frozenset[int]  # the variables that only say whether the case is of one kind
    least: float  # the smallest move that counts
    time_axis: TimeAxis
    target_point: int | None


def explain_answer(model: Model, case: Dataset, progress: Progress = SILENT) -> Reasons:
    """`case` is one sample, or the samples of one person."""
    if (norms := model.norms) is None:
        raise InputError(
            "This model does not know what usual samples are like, as it comes from NeuCube M1 or "
            "from version 0.1. Train it again."
        )
    said = model.predict(case)
    if said.declined.all():
        raise InputError(f"There is no answer to explain. {model.problems(case)[0]}")
    judged = np.flatnonzero(~said.declined)
    mean = said.by_owner(np.zeros(len(case), int))
    label = model.positive_class or (model.classes[mean.chosen[0]] if model.classes else "")
    column = model.classes.index(label) if label else 0
    encoded = encoded_for(model, case[judged[:: -(-len(judged) // (2 * CHUNK))]])
    probe = _Probe(model, norms, encoded, column)
    lines, every = model.encoder.lines, slice(None)
    speakers = np.array([_speaker(line, lines) for line in lines])
    bands = tuple(dict.fromkeys(band for n in speakers if (band := lines[n].band)))
    edges = np.unique(np.append(0, bin_ends(encoded.spikes.lengths.max(keepdims=True), PARTS)))
    times = [slice(*pair) for pair in pairwise(edges)]
    counts, progress = part_means(encoded.spikes).mean(axis=0), progress.part(1, "Explaining")
    unusual = abs(counts[-1] - norms.course.mean(axis=0)).sum(axis=0)
    tried = np.sort(np.argsort(-unusual, kind="stable")[:_MOST_VARIABLES])
    by_variable = np.zeros(len(model.variables))
    by_variable[tried] = probe.moves([(every, every, v) for v in tried], progress.part(0.3))
    # A category is turned as a whole, and the move is put down to the one that the case has.
    categories = level_columns(model.variables, model.recipe)
    for places in categories:
        by_variable[places] = 0
        if (own := np.nan_to_num(encoded.dataset.values[0, 0, places])).any():
            [by_variable[places[own.argmax()]]] = probe.moves([(every, every, places)], SILENT)
    in_band = [np.array([lines[n].band == band for n in speakers]) for band in bands]
    by_band = probe.moves([(every, chosen, every) for chosen in in_band], progress.part(0.1))
    by_time = probe.moves([(time, every, every) for time in times], progress.part(0.1))
    least = _LEAST_DOUBLINGS if label else _LEAST_SPREADS * _spread(norms, said[judged])
    points = np.minimum(edges * model.encoder.points_per_step, encoded.dataset.lengths.max())
    among = norms.of_subjects if len(judged) > 1 and norms.of_subjects is not None else None
    among, details = norms.of_samples if among is None else among, []
    for variable in np.argsort(-abs(by_variable), kind="stable")[:_MOST_DETAILS].tolist():
        if abs(move := by_variable[variable]) < least:
            break
        share, way = progress.part(0.25 / _MOST_DETAILS), np.sign(move)
        spoken = [speakers == line for line in range(speakers.max() + 1)]
        by_line = way * probe.moves([(every, each, variable) for each in spoken], share)
        line = int(by_line.argmax())
        when = way * probe.moves([(time, spoken[line], variable) for time in times], share)
        brief = when.max() > by_line[line] / 2 and len(times) > 2
        first = int(when.argmax())
        part = int(edges[first] * PARTS // edges[-1]) if brief else -1
        span = (int(points[first]), int(points[first + 1])) if brief else None
        place = np.s_[..., part, line, variable]
        details.append(
            Detail(variable, lines[line], span, move, float(counts[place]), among[place])
        )
    windows = model.recipe.windows if model.recipe and case.timeline else None
    horizon = case.forecast.horizon if case.forecast else windows.horizon if windows else 0
    if case.timeline is not None and case.timeline.ahead is not None:
        horizon = int(case.timeline.ahead[0])  # a coming step may be nearer
    lagged = case.design == "forecast" or (windows is not None and windows.layout == "crossover")
    return Reasons(
        model.variables,
        label,
        float(said.outputs[judged, column].mean()),
        by_variable,
        bands,
        by_band,
        points,
        by_time,
        tuple(details),
        norms.groups,
        frozenset(place for places in categories for place in places),
        least,
        case.time_axis,
        model.time_points - 1 + horizon if lagged else None,
    )


def _spread(norms: Norms, said: Prediction) -> float:
    """That of all targets, or less for a small site, whose own interval is then the measure."""
    widths = np.inf if said.spread is None else np.ptp(interval(said.spread), axis=0).mean()
    return float(min(norms.target_spread, widths))


def _speaker(line: Line, lines: tuple[Line, ...]) -> int:
    """The line under whose name this one is reported: for a rhythm, the power of its band."""
    if line.band is None or line.family not in RHYTHMIC:
        return lines.index(line)
    middle = sum(line.band) / 2
    return next(n for n, each in enumerate(lines) if each.band and middle <= each.band[1] + 1e-9)


class _Probe:
    """Asks the model again, with some of a case's spikes turned to the other side."""

    def __init__(self, model: Model, norms: Norms, case: Encoded, column: int) -> None:
        self._model, self._case, self._column = model, case, column
        counts, lengths, most = case.spikes.counts, case.spikes.lengths, model.encoder.population
        course = norms.course[np.minimum(np.arange(counts.shape[1]), len(norms.course) - 1)]
        # A line that is only on or off has no other side, so it is silenced.
        self._shifts = np.rint(2 * course - counts).clip(-most, most).astype(np.float32) - counts
        self._shifts[np.arange(counts.shape[1]) >= lengths[:, None]] = 0
        self._rhythms = []
        for line, mixing in enumerate(norms.mixing, -len(norms.mixing)):
            sources = counts[:, :, line] @ np.linalg.inv(mixing)
            sizes = source_sizes(sources, lengths).clip(1 / _MOST_TURNED, _MOST_TURNED)
            shares = mixing**2 / (mixing**2).sum(axis=1, keepdims=True)
            self._rhythms.append((line, mixing, sources, sizes[:, None], shares))

    def moves(self, parts: list[tuple[object, ...]], progress: Progress) -> Array:
        """Each part names some steps, lines and variables."""
        counts, most = self._case.spikes.counts, self._model.encoder.population

        def answer(part: tuple[object, ...]) -> float:
            turned = np.zeros(counts.shape[1:], np.float32)
            if part:
                turned[part] = 1  # type: ignore[index]
            moved = self._shifts * turned
            for line, mixing, sources, sizes, shares in self._rhythms:
                growth = sizes ** (-2 * turned[:, line] @ shares.T) - 1
                moved[:, :, line] = (sources * growth) @ mixing
            changed = np.rint(counts + moved).clip(-max(1, most), max(1, most)).astype(np.int8)
            said = self._model.answer_to(
                replace(self._case.spikes, counts=changed), self._case.dataset
            )
            progress.advance(1 / (len(parts) + 1))
            if not said.classes:
                return float(said.outputs.mean())
            risks = said.outputs[:, self._column].clip(_SUREST, 1 - _SUREST)
            return float(np.log2(risks / (1 - risks)).mean())

        real, *others = parallel_map(answer, [(), *parts])
        return np.asarray((real - np.array(others)) / (2 if most else 1))
