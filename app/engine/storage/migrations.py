"""Brings models and studies of earlier versions up to the next. Each step stays as it is."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.formats import Document
from ...common.settings import merged
from ..data.dataset import Dataset, Forecast, Timeline
from ..data.infer_groups import with_structure
from ..data.make_dataset import with_positive_class
from ..data.time_axis import TimeAxis
from ..evaluation.tuned import tuned
from ..snn.settings import Settings
from .archive import Entry

# Version 1 wrote the names that the classes then had.
_TAGS = {
    "M1Encoder": "encoder.m1",
    "PopulationEncoder": "encoder.population",
    "Linear": "readout.ridge",
    "Continuation": "forecast",
    "Desnn": "readout.desnn",
    "Desnnm": "readout.desnnm",
    "Esnn": "readout.eesnn",
    "Span": "readout.span",
    "Outcome": "computed",
    "Recall": "new_samples",
    "TimeAxis": "time_axis",
    "Wired": "cube_state",
    "Result": "scores",
    "PermutationTest": "permutation_test",
    "Finding": "stability",
    "Earliness": "early_prediction",
}
_RESULTS = {
    "ENCODE": "encoding",
    "INITIALISE": "wiring",
    "TRAIN_CUBE": "learning",
    "TRAIN_CLASSIFIER": "readout",
    "VALIDATE": "validation",
}
_FINDINGS = {
    "Importance of variables": "variables",
    "Importance of times": "times",
    "Cluster sizes by weight": "clusters.weight",
    "Cluster sizes by spikes": "clusters.spike",
    "Interactions by weight": "interactions.weight",
    "Interactions by spikes": "interactions.spike",
    "Difference": "contrast",
}


def from_version_1(document: Document) -> Document:
    def change(entry: Entry) -> None:
        if step := _STEPS.get(entry.tag):
            step(entry.parts)
        entry.tag = _TAGS.get(entry.tag, entry.tag.lower())

    _visit(document, change)
    return document


def _ridge(parts: Document) -> None:
    parts["floor"] = "zero" if parts.pop("never_negative") else "none"
    parts["typical_target"] = parts["anchor"].parts.pop("typical") if parts["anchor"] else 0.0


def _dataset(parts: Document) -> None:
    """Version 1 did not state its meaning, so it is settled now, as an import would."""
    timeline = parts["timeline"] and Timeline(**parts["timeline"].parts)
    given = {
        key: parts[key] for key in ("values", "variables", "sample_names", "targets", "groups")
    }
    found = with_positive_class(with_structure(Dataset(**given, timeline=timeline)))
    rate, forecast = parts["sampling_rate"], found.forecast
    axis = TimeAxis.of_seconds(1 / rate) if rate else TimeAxis()
    if (recipe := parts["recipe"] and parts["recipe"].parts) and timeline:
        if recipe["signals"]["epochs"] == "around":
            axis = replace(axis, origin=recipe["signals"]["offset"])
        if timeline.dates is not None and np.ptp(timeline.end):
            seconds = np.ptp(timeline.dates) / np.timedelta64(1, "s")
            axis = TimeAxis.of_seconds(seconds / np.ptp(timeline.end))
        if timeline.kind != "recording":
            roles = {n: r for table in recipe["tables"] for n, r in table["roles"].items()}
            own = (n for n, name in enumerate(found.variables) if roles.get(name) == "target")
            horizon = int(np.median(timeline.target_time - timeline.end))
            forecast = Forecast(horizon, None if timeline.last_known is None else next(own, None))
    parts |= {name: getattr(found, name) for name in ("clusters", "inferred", "positive_class")}
    for key, value in (("timeline", found.timeline), ("time_axis", axis), ("forecast", forecast)):
        parts[key] = value and Entry(key, dict(vars(value)))


def _model(parts: Document) -> None:
    readout, method = parts["readout"], parts["settings"].parts["readout"]["method"]
    readout.tag = {"desnn": "readout.m1", "resnn": "readout.resnn"}.get(method, readout.tag)
    readout.parts.pop("hears_cube", None)
    taught = (re.match(r"([\d,]+) more samples", note) for note in parts["choices"])
    parts["added_samples"] = sum(int(match[1].replace(",", "")) for match in taught if match)


def _workflow(parts: Document) -> None:
    parts |= {_RESULTS[step]: made for step, made in parts.pop("outcomes").items()}
    parts |= parts.pop("findings")
    _remember_tuning(parts)


def _evaluation(parts: Document) -> None:
    for result in (parts["model"], *parts["baselines"]):
        said = {"outputs": result.parts.pop("outputs"), "classes": parts["classes"]}
        result.parts["prediction"] = Entry("prediction", said)


def _optimisation(parts: Document) -> None:
    parts["best"] = Entry("settings", merged(Settings, parts["untuned"].parts, _best_of(parts)))


def _best_of(search: Document) -> Any:
    return max(search["trials"], key=lambda trial: trial.parts["merit"]).parts["values"]


def _remember_tuning(parts: Document) -> None:
    """Version 1 knew of tuning only within the study. Now the settings carry it."""
    if not parts["dataset"]:
        return
    values = parts["dataset"].parts["values"]
    dataset = Dataset(values, (), np.arange(len(values)))
    for name in ("search", "tuning"):
        if made := parts.get(name):
            search = made.parts["value"].parts
            before = Settings.model_validate(search["untuned"].parts)
            settings = tuned(before, _best_of(search), dataset)
            tunings = settings.model_dump(mode="json")["tunings"]
            search["best"].parts["tunings"] = tunings
            if name == "tuning":
                parts["settings"].parts["tunings"] = tunings


def _recipe(parts: Document) -> None:
    parts |= recipe_from_version_1(parts)


def recipe_from_version_1(document: Document) -> Document:
    if not isinstance(signals := document.get("signals"), dict):
        return document
    if signals.get("subjects") == "file":  # the fallback then, even for repeat visits
        signals = signals | {"subjects": "auto"}
    # New recordings must be cleaned as those were that a model learned from.
    return document | {"signals": {"forward_only": True, "bad_channels": False} | signals}


def _stability(parts: Document) -> None:
    parts["key"] = next(key for start, key in _FINDINGS.items() if parts["title"].startswith(start))


def _study(parts: Document) -> None:
    if "tab" in parts["views"]:
        parts["views"]["tab"] = parts["views"]["tab"].lower().replace(" ", "_")


_STEPS = {
    "Linear": _ridge,
    "Dataset": _dataset,
    "Model": _model,
    "Workflow": _workflow,
    "Evaluation": _evaluation,
    "Optimisation": _optimisation,
    "Recipe": _recipe,
    "Finding": _stability,
    "Study": _study,
}


def _visit(item: Any, change: Callable[[Entry], None]) -> None:
    """Innermost entries first."""
    if isinstance(item, Entry):
        _visit(item.parts, change)
        change(item)
    elif isinstance(item, tuple | dict):
        for part in item.values() if isinstance(item, dict) else item:
            _visit(part, change)
