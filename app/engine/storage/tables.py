"""Results as CSV tables with headers."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..data.dataset import Dataset
from ..data.text_grid import is_number
from ..snn.model import Prediction
from .atomic import atomic_write

Rows = Iterable[Iterable[object]]


def prediction_rows(dataset: Dataset, prediction: Prediction) -> Iterator[list[object]]:
    columns = {"sample": dataset.sample_names, "prediction": prediction.answers}
    for label, column in zip(prediction.classes, prediction.outputs.T, strict=False):
        columns[f"probability of {label}"] = column
    if dataset.targets is not None:
        columns["true"] = dataset.targets
    yield list(columns)
    yield from map(list, zip(*(column.tolist() for column in columns.values()), strict=True))


def csv_text(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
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
