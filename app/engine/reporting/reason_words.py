"""The reasons for one answer, as sentences and as numbers."""

from itertools import pairwise
from typing import Any

import numpy as np

from ..evaluation.metrics import format_risk
from ..findings.reasons import Detail, Reasons
from ..model.model import Model
from ..snn.encoders.base import band_name

_PLACES = (
    "lower than nearly all of",
    "low for",
    "usual for",
    "usual for",
    "high for",
    "higher than nearly all of",
)
_MOST_GROUPS = 4
_FROM_HISTORY = (
    "The forecast starts from the site's own level and season. Those are not shown here."
)


def reason_lines(reasons: Reasons, model: Model) -> list[str]:
    lines = [
        f"The risk of “{reasons.label}” is {format_risk(reasons.answer)}."
        if reasons.label
        else f"The answer is {reasons.answer:.4g}."
    ]
    lines += [_sentence(reasons, detail) for detail in reasons.details]
    lines += ["No single variable moved it much."] * (not reasons.details)
    lines += [choice for choice in model.choices if "latest value" in choice]
    lines += [_FROM_HISTORY] * model.forecasts_every_horizon
    lack = "has not been shown to beat chance" if model.score else "has no up-to-date score"
    doubt = f"It {lack}, so they may mean nothing."
    trusted = model.score is not None and model.score.beats_chance
    return [*lines, f"These are the model's reasons, not causes. {doubt * (not trusted)}".strip()]


def time_names(reasons: Reasons) -> list[str]:
    axis, target = reasons.time_axis, reasons.target_point
    return [axis.span(start, stop, target) for start, stop in pairwise(reasons.edges)]


def band_names(reasons: Reasons) -> list[str]:
    return list(map(band_name, reasons.bands))


def detail_name(reasons: Reasons, detail: Detail) -> str:
    when = detail.span and reasons.time_axis.span(*detail.span, reasons.target_point)
    return detail.line.name + f", {when}" * bool(when)


def reason_facts(reasons: Reasons, model: Model) -> dict[str, Any]:
    named = {
        "variables": (reasons.variables, reasons.by_variable),
        "bands": (band_names(reasons), reasons.by_band),
        "times": (time_names(reasons), reasons.by_time),
    }
    facts: dict[str, Any] = {"class": reasons.label or None, "answer": reasons.answer}
    facts |= {key: dict(zip(n, moves.tolist(), strict=True)) for key, (n, moves) in named.items()}
    return facts | {"sentences": reason_lines(reasons, model)}


def _sentence(reasons: Reasons, detail: Detail) -> str:
    way = "raised" if detail.move > 0 else "lowered"
    amount = f"it by {abs(detail.move):.3g}"
    if reasons.label:
        amount = f"the odds {float(f'{2 ** abs(detail.move):.2g}'):,g}-fold"
    if detail.variable in reasons.categories:
        return f"{reasons.variables[detail.variable]} {way} {amount}."
    groups = list(zip(reasons.groups, detail.among, strict=True))
    if not reasons.label:  # the lowest and the highest third say enough
        groups = groups[:: max(1, len(groups) - 1)]
    elif len(groups) > _MOST_GROUPS:
        groups = [group for group in groups if group[0] == reasons.label]
    called = "“{}”" if reasons.label else "the samples with a target of {}"
    standing = " and ".join(f"{_place(detail.count, own)} {called.format(n)}" for n, own in groups)
    return (
        f"{reasons.variables[detail.variable]} {way} {amount}, most through its "
        f"{detail_name(reasons, detail)}" + f", which is {standing}" * bool(groups) + "."
    )


def _place(count: float, quantiles: Any) -> str:
    below, through = (np.searchsorted(quantiles, count, side) for side in ("left", "right"))
    return _PLACES[(below + through) // 2]
