"""Reads small text tables as people save them: any separator, decimal mark, title or header."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from ..arrays import Array
from ..errors import InputError

MISSING_MARKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."})

_NUMBER = re.compile(r"[-+−]?(\d[\d.,'’ \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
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
            tidy = [[cell.strip().translate(_SPACING) for cell in row] for row in cells]
        marks = _COMMA_TO_POINT if self._has_decimal_commas(tidy) else _WITHOUT_COMMAS
        return np.array(
            [
                [self._number(cell, marks, row, c) for cell, c in zip(texts, kept, strict=True)]
                for texts, row in zip(tidy, rows, strict=True)
            ]
        )

    def _has_decimal_commas(self, cells: list[list[str]]) -> bool:
        commas = [cell for row in cells for cell in row if "," in cell and is_number(cell)]
        points = any("." in c and "," not in c and is_number(c) for row in cells for c in row)
        decimal = all(map(_DECIMAL_COMMA.fullmatch, commas))
        thousands = all(map(_THOUSANDS_COMMA.fullmatch, commas))
        if not commas or (thousands and (points or not decimal)):
            return False
        if decimal and not points and (not thousands or self.separator == ";"):
            return True
        raise InputError(
            f"In “{self.name}” it is unclear whether the comma in “{commas[0]}” marks decimals or "
            "thousands. Save the file with decimal points and no thousands separators."
        )

    def _number(self, cell: str, marks: dict[int, int | None], row: Row, column: int) -> float:
        if cell.casefold() in MISSING_MARKS:
            return np.nan
        try:
            return float(cell.translate(marks))
        except ValueError:
            raise InputError(
                f"Line {row.line}, column {column + 1} of “{self.name}” holds "
                f"“{row.cells[column].strip()[:40]}”, which is not a number. "
                "Correct it, or leave the cell empty."
            ) from None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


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
