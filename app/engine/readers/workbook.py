"""Reads the visible sheets of an Excel or ODS workbook."""

from pathlib import Path
from typing import Any

import pandas as pd

from ...common.errors import InputError
from ...common.progress import Progress
from .cells import as_text
from .table_columns import tidied
from .table_header import HEAD_ROWS, find_header

_NUMERIC = ("floating", "integer", "mixed-integer-float")


def read_workbook(path: Path, progress: Progress) -> dict[str, pd.DataFrame]:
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
    header = find_header([list(map(as_text, row)) for row in rows[:HEAD_ROWS]])
    if header is None:
        return pd.DataFrame()
    first = header.first_row
    frame = pd.DataFrame(rows[first:], index=range(first + 1, len(rows) + 1), dtype=object)
    frame = frame.mask(frame == "")
    for column in frame:
        if pd.api.types.infer_dtype(frame[column]) in _NUMERIC:
            frame[column] = frame[column].astype(float)
        else:
            frame[column] = frame[column].map(as_text, na_action="ignore").astype(object)
    return tidied(frame, header.names, name, "")
