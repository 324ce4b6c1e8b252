"""The one reader of text tables, as people save them: any separator, title, header or units."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice, product
from pathlib import Path
from typing import Any

import pandas as pd

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..data.make_dataset import MOST_VARIABLES
from .cells import MISSING_MARKS, groups_thousands, is_number, read_text
from .summary_rows import is_footnote
from .table_columns import tidied
from .table_header import HEAD_ROWS, Cells, find_header, without_remark

SEPARATORS = ";\t|, "  # commas come late: they may mark decimals

_HEAD_LETTERS = 1 << 20
_LONGEST_ROW = 500_000
_CHUNK_ROWS = 200_000
_CODE = re.compile(r"0\d+|\d{16,}")  # digits that would change if they were read as a number
_SUBNUMBER = re.compile(r"\d{1,3}\.[1-9]\d?")
_MARKS = sorted({s(m) for m, s in product(MISSING_MARKS, (str.lower, str.upper))} | {"NaN"})


class UnclearLayout(InputError):
    """The rows do not fit the header that was found. The user may know a better one."""

    def __init__(self, message: str, title: str = "", head: Cells = ()) -> None:
        super().__init__(message)
        self.title, self.head = title, head


def read_csv(
    path: Path, progress: Progress = SILENT, counted_names: bool = True, named: Collection[str] = ()
) -> tuple[pd.DataFrame, Cells]:
    """The table, indexed by row number, and the file's first rows as they stand.

    With `counted_names`, a first row such as 1, 2, 3, 4 is a header.
    """
    text = read_text(path)
    lines = list(islice(io.StringIO(text[:_HEAD_LETTERS], newline=""), HEAD_ROWS))
    if max(map(len, lines), default=0) > _LONGEST_ROW:
        raise InputError(
            f"A row of “{path.name}” has more than {_LONGEST_ROW:,} letters. Keep to "
            f"{MOST_VARIABLES:,} variables, and let time run down the rows."
        )
    try:
        separator = find_separator(lines)
        reader = split_rows(lines, separator)
        head = [(cells, reader.line_num) for cells in reader]
        rows = [cells for cells, _ in head]
        if (header := find_header(rows, counted_names, named, separator == " ")) is None:
            return pd.DataFrame(), rows
        skipped, width = header.first_row, len(header.names)
        body = text[sum(map(len, lines[: head[skipped - 1][1]])) :] if skipped else text
        if separator == " " and '"' not in body:
            spaced = (without_remark(line.split(), header.names) for line in body.splitlines())
            body = "\n".join(map(" ".join, spaced))
        plain = _plain_columns(rows[skipped:], width)
        frame = _parsed(body, separator, width, plain, progress)
        if frame is None:  # a spreadsheet gives its empty rows the width of its widest
            body = re.sub(rf"(?m)^{re.escape(separator)}+(?=\r?$)", "", body)
        # A word among numbers can be traced as text, and a row of marks told from a blank one.
        if frame is None or (len(plain) == width and frame.isna().all(axis=1).any()):
            frame = _parsed(body, separator, width, [], progress.part(0))
        # pandas pads a short row in silence, and takes a long first row to start with an index.
        if frame is None or frame[width - 1].hasnans or not isinstance(frame.index, pd.RangeIndex):
            _check_widths(path, body, separator, width, skipped, rows)
        if frame is None:
            raise csv.Error("a quotation mark is never closed")
    except csv.Error as error:
        raise InputError(f"“{path.name}” is not a table ({error}). Save it as CSV.") from None
    frame.index = pd.RangeIndex(skipped + 1, skipped + 1 + len(frame))
    return tidied(frame, header.names, path.name, separator), rows


def split_rows(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(lines: list[str], candidates: str = SEPARATORS) -> str:
    """The first that splits most rows alike. csv.Sniffer takes a quoted note's spaces for it."""
    filled = [line for line in lines if line.strip()]
    later = filled[len(filled) // 2 :]
    named_column = all(map(is_number, later)) and not all(map(is_number, filled))
    if named_column and all("," not in line or is_number(line) for line in filled):
        return ";"  # its commas mark decimals
    for candidate in candidates:
        for width, count in Counter(map(len, split_rows(later, candidate))).most_common(1):
            if width > 1 and 2 * count >= len(later):
                return candidate
    return ";"


def _parsed(
    body: str, separator: str, width: int, plain: list[int], progress: Progress
) -> pd.DataFrame | None:
    """None if a row is too long, or a plain column holds more than numbers."""
    marks: Any = {c: _MARKS if c in plain else [""] for c in range(width)}
    chunks, rows = [], body.count("\n") + 1
    try:
        for chunk in pd.read_csv(
            io.BytesIO(body.encode()),
            sep=separator,
            header=None,
            names=range(width),
            dtype={c: float if c in plain else object for c in range(width)},
            keep_default_na=False,
            na_values=marks,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=_CHUNK_ROWS,
        ):
            progress.advance(min(1, len(chunk) / rows))
            chunks.append(chunk)
    except ValueError:
        return None
    return pd.concat(chunks)


def _plain_columns(rows: list[list[str]], width: int) -> list[int]:
    """Those that start with numbers that pandas reads as they are meant."""
    cells = [{row[c].strip() for row in rows if c < len(row)} for c in range(width)]
    cells = [{cell for cell in each if cell.casefold() not in MISSING_MARKS} for each in cells]
    if any("," in cell and is_number(cell) for each in cells for cell in each):
        return []
    if any(map(groups_thousands, cells)):
        return []
    return [
        column
        for column, each in enumerate(cells)
        if each and all(map(is_number, each)) and not _may_be_codes(each, len(rows))
    ]


def _may_be_codes(cells: set[str], rows: int) -> bool:
    """Plot 1.1 is not plot 1.10, which may come only after many rows of the first plots."""
    numbered = all(map(_SUBNUMBER.fullmatch, cells)) and 2 * len(cells) <= rows
    return numbered or any(map(_CODE.fullmatch, cells))


def _check_widths(
    path: Path, body: str, separator: str, width: int, skipped: int, head: Cells
) -> None:
    ends = body.count("\n") + (not body.endswith("\n"))
    if body.count(separator) == ends * (width - 1) and '"' not in body:
        return
    rows = split_rows(io.StringIO(body, newline=""), separator)
    for number, cells in enumerate(rows, skipped + 1):
        if len(cells) != width and "".join(cells).strip() and not is_footnote(cells, width):
            raise UnclearLayout(
                f"Row {number} of “{path.name}” has {len(cells)} columns, but the table has "
                f"{width}. Complete or remove that row; if it is the last, the file may have "
                "been cut off. If the columns' names were not found, choose their row (--header on "
                "the command line).",
                path.name,
                head,
            )
