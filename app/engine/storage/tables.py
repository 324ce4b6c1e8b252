"""Results as CSV tables with headers."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.text_grid import is_number
from ..snn.model import Prediction
from .atomic import atomic_write

Columns = dict[str, Array]
Rows = Iterable[Iterable[object]]


def prediction_columns(
    dataset: Dataset, prediction: Prediction, samples: Array | None = None
) -> Columns:
    """`samples` are those that were predicted, if not all."""
    rows = slice(None) if samples is None else samples
    columns = {"sample": dataset.sample_names[rows], "prediction": prediction.answers}
    if dataset.targets is not None:
        columns["true"] = dataset.targets[rows]
    for label, column in zip(prediction.classes, prediction.outputs.T, strict=False):
        columns[f"probability of {label}"] = column
    return columns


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
    with atomic_write(path) as file:
        # Excel needs the byte-order mark to read anything beyond ASCII.
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not is_number(cell):
        return f"'{cell}"
    return cell
