"""Forecasts and their scores as tables: in full for files, and in brief for people."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from ...common.errors import listing
from ..evaluation.metrics import format_score
from ..outlook.forecasts import Forecasts
from ..outlook.outlook import Outlook
from ..outlook.scores import ForecastScores, by_horizon, by_site, by_stage
from ..utils.arrays import Array
from ..utils.spread import INTERVALS, USUAL_INTERVAL, at_levels, interval

Text = list[list[str]]


def spread_columns(spread: Array | None) -> dict[str, Array]:
    """`low` and `high` bound the usual interval."""
    if spread is None:
        return {}
    columns = {"median": at_levels(spread, 0.5)}
    for per_cent in sorted(INTERVALS, key=lambda each: each != USUAL_INTERVAL):
        name = "" if per_cent == USUAL_INTERVAL else f" {per_cent}%"
        columns[f"low{name}"], columns[f"high{name}"] = interval(spread, per_cent)
    return {name: blanked(column) for name, column in columns.items()}


def place_columns(forecasts: Forecasts) -> dict[str, Array]:
    history = forecasts.history
    sites, dates = history.names[forecasts.sites], history.pace.in_words(forecasts.stamps)
    return {"site": sites, "date": dates, "horizon": forecasts.ahead}


def warning_columns(forecasts: Forecasts) -> dict[str, Array]:
    return {"threshold": blanked(forecasts.thresholds), "chance": blanked(forecasts.chances)}


def forecast_columns(held_out: Forecasts | None, coming: Forecasts) -> dict[str, Array]:
    """The coming steps, most likely outbreaks first, and then what validation held out."""
    parts = []
    for kind, each in (("forecast", coming.most_likely_first()), ("held out", held_out)):
        if each is not None:
            columns = place_columns(each) | {"kind": np.full(len(each), kind)}
            columns["true"] = blanked(each.observed)
            columns |= {} if each.means is None else {"prediction": blanked(each.means)}
            columns |= spread_columns(each.spread) | warning_columns(each)
            parts.append(columns | {"problem": each.problems})
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def blanked(column: Array) -> Array:
    """None leaves a cell empty, and is null in JSON."""
    return (
        np.where(np.isnan(column), np.array(None), column.astype(object))
        if np.isnan(column).any()
        else column
    )


def outlook_table(coming: Forecasts) -> Text:
    """In the order given."""
    places, amount = place_columns(coming), partial(_amount, whole=all(coming.history.are_counts))
    columns = {"Site": places["site"].tolist()} if len(coming.history.names) > 1 else {}
    columns["Date"] = places["date"].tolist()
    columns["Chance"] = [_chance(each) for each in coming.chances.tolist()]
    if coming.spread is not None:
        columns["Likely"] = list(map(amount, at_levels(coming.spread, 0.5).tolist()))
        ends = zip(*(map(amount, end.tolist()) for end in interval(coming.spread)), strict=True)
        columns[f"{USUAL_INTERVAL}% interval"] = [low and f"{low} to {high}" for low, high in ends]
    if coming.windows.threshold_of != "all":
        columns["Threshold"] = list(map(amount, coming.thresholds.tolist()))
    remarks = np.where(coming.are_past, "No recent data", "")
    if (remarks := np.where(coming.problems == "", remarks, coming.problems)).any():
        columns["Note"] = remarks.tolist()
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def describe_outlook(outlook: Outlook) -> str:
    source = f" from “{outlook.newer}”" * bool(outlook.newer)
    above = describe_threshold_of(outlook.coming)
    lacking = listing(filter(None, outlook.sites_without))
    return f"Outlook{source}, by the chance of passing {above}" + (
        f". Too few recent rows for one: {lacking}" * bool(lacking)
    )


def describe_threshold_of(forecasts: Forecasts) -> str:
    windows = forecasts.windows
    return {
        "all": f"{windows.threshold:g}",
        "own": f"the level that {windows.own_level:g}% of the site's earlier values stayed within",
        "column": "the site's threshold",
    }[windows.threshold_of]


def score_tables(held_out: Forecasts) -> dict[str, Text]:
    """The last two are for the chosen horizon."""
    farthest = held_out[held_out.ahead == held_out.ahead.max()]
    axis, values = held_out.history.pace.time_axis, held_out.means is not None
    horizons = {axis.length(ahead): each for ahead, each in by_horizon(held_out).items()}
    return {
        "By horizon": _table("Ahead", horizons, values),
        "Outbreaks": _table("", by_stage(farthest), False),
        "By site": _table("Site", by_site(farthest), values),
    }


def score_facts(held_out: Forecasts) -> dict[str, Any]:
    farthest = held_out[held_out.ahead == held_out.ahead.max()]
    onset, continuation = map(_facts, by_stage(farthest).values())
    return {
        "by_horizon": [{"horizon": n} | _facts(each) for n, each in by_horizon(held_out).items()],
        "by_site": [{"site": name} | _facts(each) for name, each in by_site(farthest).items()],
        "onset": onset,
        "continuation": continuation,
    }


def _facts(scores: ForecastScores) -> dict[str, Any]:
    return {name: None if np.isnan(value) else value for name, value in asdict(scores).items()}


def _table(what: str, scores: Mapping[str, ForecastScores], values: bool) -> Text:
    header = [
        what,
        "Forecasts",
        *["RMSE", "MAE", "Last value's MAE", "In the 80% interval"] * values,
    ]
    rows = [[*header, "Outbreaks", "Warned of", "False alarms", "AUC", "Last value's AUC"]]
    for name, each in scores.items():
        errors = [format_score("mae", e) for e in (each.rmse, each.mae, each.last_value_mae)]
        errors.append(format_score("coverage", each.coverage))
        counts = (f"{count:,}" for count in (each.outbreaks, each.caught, each.false_alarms))
        areas = (format_score("auc", area) for area in (each.auc, each.last_value_auc))
        rows.append([name or "All", f"{each.forecasts:,}", *errors * values, *counts, *areas])
    return rows


def _chance(share: float) -> str:
    if np.isnan(share):
        return ""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _amount(value: float, whole: bool) -> str:
    if np.isnan(value):
        return ""
    return f"{value:,.0f}" if whole or abs(value) >= 100 else f"{value:.3g}"
