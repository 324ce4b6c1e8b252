"""Results as CSV tables with headers."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ...common.atomic import write_whole
from ..data.dataset import Dataset
from ..model.model import Prediction
from ..readers.cells import is_number
from ..utils.arrays import Array

Columns = dict[str, Array]
Rows = Iterable[Iterable[object]]


def prediction_columns(
    dataset: Dataset, prediction: Prediction, samples: Array | None = None
) -> Columns:
    """`samples` are those that were predicted, if not all."""
    rows = slice(None) if samples is None else samples
    columns = {"sample": dataset.sample_names[rows], "prediction": prediction.answers}
    if dataset.files is not None:
        columns["file"] = dataset.files[rows]
    timeline = dataset.timeline
    if timeline is not None and timeline.due is not None and timeline.pending is not None:
        columns["for"] = timeline.due[rows]
        columns["kind"] = np.where(timeline.pending[rows], "forecast", "past")
    if dataset.targets is not None:
        columns["true"] = dataset.targets[rows]
    return columns | _probabilities(prediction)


def forecasts_first(dataset: Dataset, prediction: Prediction) -> tuple[Columns, int]:
    """The predictions, led by those whose answers are not known yet, and the number of those."""
    columns = prediction_columns(dataset, prediction)
    if dataset.timeline is None or (pending := dataset.timeline.pending) is None:
        return columns, 0
    order = np.argsort(~pending, kind="stable")
    return {name: column[order] for name, column in columns.items()}, int(pending.sum())


def overall_columns(dataset: Dataset, prediction: Prediction) -> Columns:
    """One answer for each recording or subject; nothing where that would mean nothing."""
    recipe, timeline = dataset.recipe, dataset.timeline
    recordings = recipe is not None and recipe.kind == "recordings"
    # By file, since new recordings that share a folder need not share a patient.
    owners = dataset.groups if dataset.files is None else dataset.files
    of_moments = (timeline is not None and timeline.kind == "forecast") or (
        recipe is not None
        and (recipe.signals.labels == "annotations" or recipe.windows.layout == "crossover")
    )
    if owners is None or of_moments:
        return {}
    names, owner, counts = np.unique(owners, return_inverse=True, return_counts=True)
    totals = np.column_stack([np.bincount(owner, column) for column in prediction.outputs.T])
    mean = Prediction(totals / counts[:, None], prediction.classes)
    columns = {"subject" if dataset.files is None else "file": names, "prediction": mean.answers}
    of_all = np.char.mod("%d epochs" if recordings else "%d samples", counts)
    if not prediction.classes:
        return columns | {"mean of": of_all}
    agreeing = np.bincount(owner, prediction.answers == mean.answers[owner])
    return columns | {"agreement": np.char.mod("%d of ", agreeing) + of_all} | _probabilities(mean)


def _probabilities(prediction: Prediction) -> Columns:
    pairs = zip(prediction.classes, prediction.outputs.T, strict=False)
    return {f"probability of {label}": column for label, column in pairs}


def rows_of(columns: Columns) -> Iterator[Iterable[object]]:
    yield list(columns)
    yield from zip(*(column.tolist() for column in columns.values()), strict=True)


def csv_text(rows: Rows, separator: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def save_csv(rows: Rows, path: Path) -> None:
    text = csv_text(rows)
    # Excel needs the byte-order mark to read anything beyond ASCII.
    write_whole(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not is_number(cell):
        return f"'{cell}"
    return cell
