"""Brings models and studies of earlier versions up to the next. Each step stays as it is."""

from collections.abc import Callable
from typing import Any

from ...common.formats import Document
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


def from_version_1(document: Document) -> Document:
    def change(entry: Entry) -> None:
        entry.tag = _TAGS.get(entry.tag, entry.tag.lower())

    _visit(document, change)
    return document


def _visit(item: Any, change: Callable[[Entry], None]) -> None:
    """Innermost entries first."""
    if isinstance(item, Entry):
        _visit(item.parts, change)
        change(item)
    elif isinstance(item, tuple | dict):
        for part in item.values() if isinstance(item, dict) else item:
            _visit(part, change)
