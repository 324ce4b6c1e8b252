"""Reads CSV files and workbooks into named columns of numbers or text."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...common.errors import InputError
from ...common.progress import Progress
from ..utils.memory import require_memory
from ..utils.parallel import parallel_map
from .cells import MISSING_MARKS, is_number, read_text, spelled_plainly, uses_decimal_commas
from .formats import WORKBOOKS
from .table_header import find_header

_HEAD_ROWS, _HEAD_LETTERS = 120, 1 << 20
_PIECE_LETTERS = 2 << 20
_MEMORY_PER_BYTE = {"text": 8, "workbook": 60}
_CODE = re.compile(r"0\d+|\d{16,}")  # digits that would change if they were read as a number
_MEASURE = re.compile(r"(.*\d)(\s+[^\d\s]{1,8}|[%°]\w?)")
_TOTAL = re.compile(r"((grand|overall) )?(totals?|sum):?", re.IGNORECASE)
_MARKS = sorted({s(m) for m, s in product(MISSING_MARKS, (str.lower, str.upper))} | {"NaN"})


@dataclass(frozen=True)
class Sheet:
    path: Path
    tab: str  # within a workbook that has several
    frame: pd.DataFrame  # indexed by row number, as a spreadsheet shows it
    total_row: int | None = None  # the number of a last row that was left out

    @property
    def title(self) -> str:
        return f"{self.path.name}, sheet {self.tab}" if self.tab else self.path.name


def read_sheets(path: Path, progress: Progress) -> list[Sheet]:
    kind = "workbook" if path.suffix.lower() in WORKBOOKS else "text"
    require_memory(
        path.stat().st_size * _MEMORY_PER_BYTE[kind],
        f"Reading “{path.name}”",
        "Split the file, or remove the columns that you do not need.",
    )
    progress.advance(0)
    frames = _workbook(path, progress) if kind == "workbook" else {"": _text(path, progress)}
    frames = {tab: frame for tab, frame in frames.items() if len(frame)}
    if not frames:
        raise InputError(
            f"“{path.name}” is empty: it has no rows of values. Fill it in or remove it."
        )
    return [
        Sheet(path, tab if len(frames) > 1 else "", *_without_total(frame))
        for tab, frame in frames.items()
    ]


def _without_total(frame: pd.DataFrame) -> tuple[pd.DataFrame, int | None]:
    """A last row that starts with “Total” is no measurement, unless other rows start so too."""
    for name, cell in frame.iloc[-1].dropna().head(1).items():
        is_total = _TOTAL.fullmatch(as_text(cell))
        if is_total and len(frame) > 1 and (frame[name] == cell).sum() == 1:
            return frame.iloc[:-1], int(frame.index[-1])
    return frame, None


def _pieces(text: str, start: int) -> list[slice]:
    """Runs of whole rows, which can be parsed side by side. None ends inside quotation marks."""
    pieces, quoted = [], '"' in text
    while start < len(text):
        end = text.find("\n", start + _PIECE_LETTERS) + 1 or len(text)
        inside = quoted and text.count('"', start, end) % 2
        while inside and end < len(text):
            before, end = end, text.find("\n", end) + 1 or len(text)
            inside = (inside + text.count('"', before, end)) % 2
        pieces.append(slice(start, end))
        start = end
    return pieces


def _text(path: Path, progress: Progress) -> pd.DataFrame:
    text = read_text(path)
    lines = list(islice(io.StringIO(text[:_HEAD_LETTERS], newline=""), _HEAD_ROWS))
    try:
        separator = _separator(lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        head = [(cells, reader.line_num) for cells in reader]
    except csv.Error as error:
        raise InputError(f"“{path.name}” is not a table ({error}). Save it as CSV.") from None
    filled = [number for number, (cells, _) in enumerate(head) if "".join(cells).strip()]
    if len(filled) < 2:
        return pd.DataFrame()
    header = find_header([head[number][0] for number in filled])
    body = [head[number][0] for number in filled[header.first_row :]]
    if not body:
        return pd.DataFrame()
    skipped = filled[header.first_row]
    start = sum(map(len, lines[: head[skipped - 1][1]])) if skipped else 0
    width = len(header.names)
    commas = any("," in cell and is_number(cell) for row in body for cell in row)
    plain = [] if commas else [c for c in range(width) if _is_plain(body, c)]
    try:
        frame = _body(text, start, separator, width, plain, progress)
        if frame is None:  # a word among numbers: as text, it can be traced to its row
            frame = _body(text, start, separator, width, [], progress.part(0))
            assert frame is not None
    except pd.errors.ParserError:
        _check_widths(path, text[start:], separator, width, skipped)
        raise InputError(
            f"“{path.name}” has a quotation mark that is never closed. Correct it, or save the "
            "file again as CSV."
        ) from None
    # pandas pads a short row in silence, and takes a long first row to start with an index.
    if frame[width - 1].hasnans or not isinstance(frame.index, pd.RangeIndex):
        _check_widths(path, text[start:], separator, width, skipped)
    frame.index = pd.RangeIndex(skipped + 1, skipped + 1 + len(frame))
    return _tidied(frame, header.names, path.name, separator)


def _body(
    text: str, start: int, separator: str, width: int, plain: list[int], progress: Progress
) -> pd.DataFrame | None:
    """None if a plain column turns out to hold more than numbers."""
    marks: Any = {c: _MARKS if c in plain else [""] for c in range(width)}

    def parsed(piece: slice) -> pd.DataFrame:
        progress.advance((piece.stop - piece.start) / len(text))
        return pd.read_csv(
            io.BytesIO(text[piece].encode()),
            sep=separator,
            header=None,
            names=range(width),
            dtype={c: float if c in plain else object for c in range(width)},
            keep_default_na=False,
            na_values=marks,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )

    try:
        frames = parallel_map(parsed, _pieces(text, start))
        numbered = all(isinstance(frame.index, pd.RangeIndex) for frame in frames)
        return pd.concat(frames, ignore_index=numbered)
    except ValueError as error:
        if isinstance(error, pd.errors.ParserError) or not plain:
            raise
        return None


def _separator(lines: list[str]) -> str:
    """The first candidate that splits most rows alike. Commas come late: they may mark decimals."""
    filled = [line for line in lines if line.strip()]
    later = filled[len(filled) // 2 :]
    if (
        all(map(is_number, later))
        and all("," not in line or is_number(line) for line in filled)
        and not all(map(is_number, filled))
    ):
        return ";"  # one named column, whose commas mark decimals
    for candidate in ";\t|, ":
        rows = csv.reader(later, delimiter=candidate, skipinitialspace=True)
        for width, count in Counter(map(len, rows)).most_common(1):
            if width > 1 and 2 * count >= len(later):
                return candidate
    return ";"


def _is_plain(rows: list[list[str]], column: int) -> bool:
    """Whether a column starts with numbers that pandas reads as they are meant."""
    cells = [row[column].strip() for row in rows if column < len(row)]
    cells = [cell for cell in cells if cell.casefold() not in MISSING_MARKS]
    return bool(cells) and all(is_number(cell) and not _CODE.fullmatch(cell) for cell in cells)


def _check_widths(path: Path, body: str, separator: str, width: int, skipped: int) -> None:
    ends = body.count("\n") + (not body.endswith("\n"))
    if body.count(separator) == ends * (width - 1) and '"' not in body:
        return
    rows = csv.reader(io.StringIO(body, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(rows, skipped + 1):
            if len(cells) != width and "".join(cells).strip():
                raise InputError(
                    f"Row {number} of “{path.name}” has {len(cells)} columns, but the table has "
                    f"{width}. Complete or remove that row; if it is the last, the file may have "
                    "been cut off."
                )
    except csv.Error as error:
        raise InputError(f"“{path.name}” is not a table ({error}). Save it as CSV.") from None


def _workbook(path: Path, progress: Progress) -> dict[str, pd.DataFrame]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    frames = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            tabs = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            for tab in tabs:
                merges = path.suffix.lower() != ".ods"  # calamine cannot tell those of ODS
                sheet = book.get_sheet_by_name(tab, load_merged_cells=merges)
                rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
                for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
                    for row in rows[top + 1 : bottom + 1]:  # such as a site, merged down its rows
                        row[left : left + 1] = rows[top][left : left + 1]
                progress.advance(1 / len(tabs))
                frames[tab] = _cells(rows, path.name)
    except CalamineError as error:
        raise InputError(
            f"“{path.name}” is empty, damaged or locked with a password ({error}). "
            "Open it in your spreadsheet program and save it again."
        ) from None
    return frames


def _cells(rows: list[list[Any]], name: str) -> pd.DataFrame:
    head = [[as_text(cell) for cell in row] for row in rows[:_HEAD_ROWS]]
    filled = [number for number, cells in enumerate(head) if any(cells)]
    if len(filled) < 2:
        return pd.DataFrame()
    header = find_header([head[number] for number in filled])
    if header.first_row == len(filled):
        return pd.DataFrame()
    first = filled[header.first_row]
    frame = pd.DataFrame(rows[first:], index=range(first + 1, len(rows) + 1), dtype=object)
    frame = frame.mask(frame == "")
    for column in frame:
        if pd.api.types.infer_dtype(frame[column]) in (
            "floating",
            "integer",
            "mixed-integer-float",
        ):
            frame[column] = frame[column].astype(float)
        else:
            frame[column] = frame[column].map(as_text, na_action="ignore").astype(object)
    return _tidied(frame, header.names, name, "")


def as_text(cell: object) -> str:
    """A cell as its owner would write it: 12, not 12.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _tidied(frame: pd.DataFrame, names: list[str], file: str, separator: str) -> pd.DataFrame:
    """Without blank rows and unnamed blank columns, and with numbers spelled as Python does."""
    if all(frame[name].hasnans for name in sorted(frame, key=lambda n: frame[n].dtype.kind != "f")):
        frame = frame.dropna(how="all")
    frame = frame.set_axis(names, axis=1)
    blank = [n for n in names if re.fullmatch(r"column \d+", n) and frame[n].isna().all()]
    frame = frame.drop(columns=blank)
    for name in frame.select_dtypes(object):
        if unit := _shared_unit(frame[name]):
            frame[name] = (
                frame[name]
                .map(lambda cell, u=unit: cell.strip().removesuffix(u).strip(), na_action="ignore")
                .astype(object)
            )
    spelled = {
        name: pd.factorize(frame[name].to_numpy())
        for name in frame
        if frame[name].dtype.kind == "O" and holds_numbers(frame[name])
    }
    cells = [str(cell) for _, distinct in spelled.values() for cell in distinct]
    commas = uses_decimal_commas(cells, separator, file)
    for name, (codes, distinct) in spelled.items():
        texts = [spelled_plainly(str(cell), commas) for cell in distinct]
        frame[name] = pd.Series(np.array([*texts, np.nan], object)[codes], frame.index, object)
    return frame


def _shared_unit(column: "pd.Series[Any]") -> str:
    """The unit that follows every number, as in 12 mm or 40%."""
    found = [_MEASURE.fullmatch(text) for text in set(_some_cells(column))]
    units = {match[2] if match and is_number(match[1]) else "" for match in found}
    return units.pop() if len(units) == 1 and len(found) > 2 else ""


def _some_cells(column: "pd.Series[Any]") -> list[str]:
    some = column.to_numpy()[:: max(1, len(column) // 60)]
    return [text for text in map(as_text, some.tolist()) if text.casefold() not in MISSING_MARKS]


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Whether most cells are numbers. One slip of the pen does not make a column text."""
    if column.dtype.kind in "fiu":
        return True
    cells = _some_cells(column)
    return 2 * sum(map(is_number, cells)) >= len(cells)
