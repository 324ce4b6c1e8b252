"""The rows that people add to a table, and that are no measurements: totals, means and notes."""

import re

import numpy as np
import pandas as pd

from ..utils.arrays import Array
from .cells import as_text

_TOTAL = re.compile(r"((grand|overall) )?(totals?|sum):?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(.+ )?((sub)?totals?|sum|mean|average|median|min(imum)?|max(imum)?|sd):?|total .+",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"[*#†©]+ ?[^\W\d].* .+|[^\W\d][^:]+: .+|[^\W\d]\S*( \S+){4,}")
_MOST_FOOTNOTES = 30


def is_footnote(cells: list[str], width: int) -> bool:
    """Whether a row is a sentence, such as “Source: the survey”, in a table so wide."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    few = 0 < 2 * len(filled) <= width and sum(cell[0].isdecimal() for cell in filled) < 2
    return few and _FOOTNOTE.fullmatch(filled[0]) is not None


def without_summaries(frame: pd.DataFrame) -> tuple[pd.DataFrame, tuple[int, ...]]:
    """Also gives the numbers of the rows that were left out."""
    dropped, end = np.zeros(len(frame), bool), len(frame)
    while end > max(1, len(frame) - _MOST_FOOTNOTES) and is_footnote(
        [as_text(cell) for cell in frame.iloc[end - 1].dropna()], frame.shape[1]
    ):
        end -= 1
    dropped[end:] = True
    dropped[:end] = _are_summaries(frame.iloc[:end])
    if dropped.all() or not dropped.any():
        return frame, ()
    return frame[~dropped], tuple(frame.index[dropped].tolist())


def _are_summaries(frame: pd.DataFrame) -> Array:
    """A site may be called “Total” too. Its rows are then as complete as any, and are several."""
    found = np.zeros(len(frame), bool)
    for name in frame.iloc[-1].dropna().index[:1]:
        if frame[name].dtype.kind != "O":
            continue
        labels = [text for text in _names_in(frame[name]) if _SUMMARY.fullmatch(text.strip())]
        if not labels:
            continue
        # “Total protein” on many rows is a variable.
        uses = frame[name].value_counts()
        labels = [each for each in labels if uses[each] == 1 or " " not in each.strip()]
        labelled = frame[name].isin(labels).to_numpy()
        always = frame.columns[frame[~labelled].notna().all()]
        found = labelled & frame[always].isna().any(axis=1).to_numpy()
        if frame[name][~labelled].map(as_text).str.match(r"\d").all():  # among dates or numbers
            found = labelled.copy()
        found[-1] |= labelled.sum() == 1 and bool(_TOTAL.fullmatch(as_text(frame[name].iloc[-1])))
    return found


def _names_in(column: "pd.Series[str]") -> list[str]:
    """Whoever sums up parts of a table ends it with such a row too, so long ones need no search."""
    if not _SUMMARY.fullmatch(as_text(column.iloc[-1])):
        return []
    return [cell for cell in column.dropna().unique() if isinstance(cell, str)]
