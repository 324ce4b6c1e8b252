"""Text tables that hold only numbers, such as one sample or a list of positions."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ..utils.arrays import Array
from .csv_file import read_csv
from .table import RawTable
from .table_file import Sheet
from .table_header import unnamed_place


def read_numbers(
    path: Path, is_label: Callable[[RawTable, str], bool]
) -> tuple[Array, list[str] | None]:
    """The rows, and the columns' names if they have any. A first column may be a mere label."""
    frame, _ = read_csv(path, counted_names=False)
    if frame.empty:
        raise InputError(f"“{path.name}” is empty. Fill it in or remove it.")
    table = RawTable(frame, (Sheet(path, "", frame),), np.zeros(len(frame), int))
    first, *rest = columns = list(frame.columns)
    columns = rest if rest and is_label(table, first) else columns
    values = frame.to_numpy()
    if values.dtype.kind != "f" or columns is rest:
        values = np.column_stack([table.numbers(name) for name in columns])
    places = [place for place in map(unnamed_place, columns) if place is not None]
    if len(places) < len(columns):
        return values, [name.removeprefix("# ") for name in columns]
    # Columns that are blank from top to bottom were left out, but still hold a place.
    whole = np.full((len(values), max(places) + 1), np.nan)
    whole[:, places] = values
    return whole[:, int(first not in columns) :], None


def read_points(path: Path) -> Array:
    """Rows of x, y and z. A first column of names is ignored."""
    points, _ = read_numbers(path, lambda table, name: not table.is_numeric(name))
    if points.shape[1] != 3 or not np.isfinite(points).all():
        raise InputError(f"“{path.name}” must hold three numbers on every line: x, y and z.")
    return points
