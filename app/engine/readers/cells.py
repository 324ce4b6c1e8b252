"""Reads small text tables as people save them: any separator, decimal mark, title or header."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from ...common.errors import InputError
from ..utils.arrays import Array

MISSING_MARKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."})

_NUMBER = re.compile(
    r"[-+−]?((\d+|\d{1,3}([.,'’ \xa0\u202f]\d{3})+)([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
)
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_THOUSANDS_POINT = re.compile(r"[-+−]?[1-9]\d{0,2}(\.\d{3})+")
_SPACING = str.maketrans("−", "-", "'’ \xa0\u202f")
_COMMA_TO_POINT = str.maketrans(",", ".", ".")
_WITHOUT_COMMAS = str.maketrans("", "", ",")
_SAMPLED_LINES = 60


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    """The rows of a file that hold anything."""

    name: str
    separator: str
    rows: list[Row]

    def split_header(self) -> tuple[list[str] | None, list[Row]]:
        """Column names, if any, and the rows from the first one that is mostly numbers."""
        width = Counter(len(row.cells) for row in self.rows).most_common(1)[0][0]
        first = next((i for i, row in enumerate(self.rows) if _holds_data(row, width)), None)
        if first is None:
            raise InputError(f"“{self.name}” holds no rows of numbers. Check or remove the file.")
        above = self.rows[first - 1].cells if first else []
        # A title fills only its first cell; a header may leave that one empty, over an index.
        is_header = len(above) == width and all(cell.strip() for cell in above[1:])
        return [cell.strip() for cell in above] if is_header else None, self.rows[first:]

    def numbers(self, rows: list[Row], columns: list[int] | None = None) -> Array:
        """The cells as numbers, NaN where one is marked as missing."""
        width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        if odd := next((row for row in rows if len(row.cells) != width), None):
            raise InputError(
                f"Line {odd.line} of “{self.name}” has {len(odd.cells)} values, but the other "
                f"lines have {width}. Complete or remove that line."
            )
        kept = list(range(width)) if columns is None else columns
        cells = [row.cells if columns is None else [row.cells[c] for c in kept] for row in rows]
        try:
            return np.array(cells, float)
        except ValueError:
            flat = [cell for row in cells for cell in row]
        commas = uses_decimal_commas(flat, self.separator, self.name)
        return np.array([[self._number(row, c, commas) for c in kept] for row in rows])

    def _number(self, row: Row, column: int, commas: bool) -> float:
        cell = row.cells[column].strip()
        if cell.casefold() in MISSING_MARKS:
            return np.nan
        try:
            return float(spelled_plainly(cell, commas))
        except ValueError:
            raise InputError(
                f"Line {row.line}, column {column + 1} of “{self.name}” holds "
                f"“{row.cells[column].strip()[:40]}”, which is not a number. "
                "Correct it, or leave the cell empty."
            ) from None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def uses_decimal_commas(cells: list[str], separator: str, file: str) -> bool:
    """Decided for a whole file, since one cell such as 1,234 may be read either way."""
    commas = [c.strip().translate(_SPACING) for c in cells if "," in c and is_number(c)]
    if not commas:
        return False
    points = [c.strip() for c in cells if "." in c and "," not in c and is_number(c)]
    decimal = all(map(_DECIMAL_COMMA.fullmatch, commas))
    thousands = all(map(_THOUSANDS_COMMA.fullmatch, commas))
    if thousands and (points or not decimal):
        return False
    grouped = all(map(_THOUSANDS_POINT.fullmatch, points))
    if decimal and grouped and (not thousands or separator == ";"):
        return True
    raise InputError(
        f"In “{file}” it is unclear whether the comma in “{commas[0]}” marks decimals or "
        "thousands. Save the file with decimal points and no thousands separators."
    )


def spelled_plainly(cell: str, decimal_commas: bool) -> str:
    """A number as Python spells it. Any other text stays as it is."""
    if not is_number(cell):
        return cell.strip()
    marks = _COMMA_TO_POINT if decimal_commas else _WITHOUT_COMMAS
    return cell.strip().translate(_SPACING).translate(marks)


def read_text(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(f"“{path.name}” is not a text file. Save it as CSV in UTF-8.")
    return str(match)


def read_grid(path: Path, separators: str = ";\t,| ") -> Grid:
    lines = read_text(path).splitlines()
    separator = _separator(lines, separators)
    try:
        rows = _rows(lines, separator)
    except csv.Error as error:
        raise InputError(f"“{path.name}” is not a table ({error}). Save it as CSV.") from None
    if not rows:
        raise InputError(f"“{path.name}” is empty. Fill it in or remove it.")
    return Grid(path.name, separator, rows)


def read_points(path: Path) -> Array:
    """Rows of x, y and z. A first column of names is ignored."""
    grid = read_grid(path)
    _, rows = grid.split_header()
    labelled = len(rows[0].cells) == 4 and not is_number(rows[0].cells[0])
    points = grid.numbers(rows, [1, 2, 3] if labelled else None)
    if points.shape[1] != 3 or not np.isfinite(points).all():
        raise InputError(f"“{path.name}” must hold three numbers on every line: x, y and z.")
    return points


def _separator(lines: list[str], candidates: str) -> str:
    """The first candidate that splits most lines. Commas come late: they may mark decimals."""
    sample = [line for line in lines[-_SAMPLED_LINES:] if line.strip() and line[0] != "#"]
    for candidate in candidates:
        if 2 * sum(candidate in line.strip(" ") for line in sample) > len(sample):
            return candidate
    return "\x1f"


def _rows(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(
        (line.strip(" ") for line in lines), delimiter=separator, skipinitialspace=True
    )
    rows = (Row(reader.line_num, cells) for cells in reader if "".join(cells).strip())
    return [row for row in rows if not row.cells[0].startswith("# ")]


def _holds_data(row: Row, width: int) -> bool:
    filled = [cell for cell in row.cells if cell.strip().casefold() not in MISSING_MARKS]
    numbers = sum(map(is_number, filled))
    return numbers == len(filled) or (len(row.cells) == width and 2 * numbers >= len(filled))
