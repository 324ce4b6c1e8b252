"""Reads the visible sheets of an Excel or ODS workbook."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from ...common.errors import InputError
from ...common.progress import Progress
from .cells import as_text
from .table_columns import numbers_and_text, tidied
from .table_header import HEAD_ROWS, Cells, Header, find_header


def read_workbook(
    path: Path, progress: Progress, named: Collection[str] = ()
) -> dict[str, tuple[pd.DataFrame, Cells]]:
    """Each sheet's table, and its first rows as they stand."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    frames: dict[str, tuple[pd.DataFrame, Cells]] = {}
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
                head = [list(map(as_text, row)) for row in rows[:HEAD_ROWS]]
                frames[tab] = _table(rows, find_header(head, named=named), path.name), head
    except CalamineError as error:
        raise InputError(
            f"“{path.name}” is empty, damaged or locked with a password ({error}). "
            "Open it in your spreadsheet program and save it again."
        ) from None
    return frames


def _table(rows: list[list[Any]], header: Header | None, name: str) -> pd.DataFrame:
    if header is None:
        return pd.DataFrame()
    first = header.first_row
    frame = pd.DataFrame(rows[first:], index=range(first + 1, len(rows) + 1), dtype=object)
    return tidied(numbers_and_text(frame), header.names, name, "")
