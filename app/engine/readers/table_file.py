"""Reads CSV files, workbooks and statistics files into named columns of numbers or text."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...common.errors import InputError
from ...common.progress import Progress
from ..utils.memory import require_memory
from .csv_file import read_csv
from .formats import STATISTICS_FILES, WORKBOOKS
from .statistics_file import read_statistics_file
from .summary_rows import without_summaries
from .table_header import Cells
from .workbook import read_workbook

_MEMORY_PER_BYTE = {"text": 8, "workbook": 60}


@dataclass(frozen=True)
class Sheet:
    path: Path
    tab: str  # within a workbook that has several
    frame: pd.DataFrame  # indexed by row number, as a spreadsheet shows it
    left_out: tuple[int, ...] = ()  # the numbers of rows of totals and notes
    head: Cells = ()  # the first rows as they stand in the file
    filled_down: tuple[str, ...] = ()  # columns whose empty cells were given the value above

    @property
    def title(self) -> str:
        return f"{self.path.name}, sheet {self.tab}" if self.tab else self.path.name


def read_sheets(path: Path, progress: Progress, named: Collection[str] = ()) -> list[Sheet]:
    """A row with a cell that is `named` is the header."""
    kind = "workbook" if path.suffix.lower() in WORKBOOKS else "text"
    advice = "Split the file, or remove the columns that you do not need."
    require_memory(path.stat().st_size * _MEMORY_PER_BYTE[kind], f"Reading “{path.name}”", advice)
    progress.advance(0)
    if kind == "workbook":
        frames = read_workbook(path, progress, named)
    elif path.suffix.lower() in STATISTICS_FILES:
        frames = {"": (read_statistics_file(path), ())}
    else:
        frames = {"": read_csv(path, progress, named=named)}
    frames = {tab: (frame, head) for tab, (frame, head) in frames.items() if len(frame)}
    if not frames:
        raise InputError(
            f"“{path.name}” is empty: it has no rows of values. Fill it in or remove it."
        )
    return [
        Sheet(path, tab if len(frames) > 1 else "", *without_summaries(frame), head)
        for tab, (frame, head) in frames.items()
    ]
