"""Tidies the columns of a table that has been read."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .cells import (
    MISSING_MARKS,
    as_text,
    groups_thousands,
    is_number,
    qualified,
    spelled_plainly,
    uses_decimal_commas,
)
from .table_header import unnamed_place

_GRADE = re.compile(r"[0-5][a-dA-D+]?")
_NUMERIC = ("floating", "integer", "mixed-integer-float")
_PRESSURES = re.compile(r"^\s*(\d{2,3}) ?/ ?(\d{2,3})\b")
_MEASURE = re.compile(r"(.*\d)(\s+[^\d\s]{1,8}|[%°]\w?)")


def tidied(frame: pd.DataFrame, names: list[str], file: str, separator: str) -> pd.DataFrame:
    """Without blank rows and unnamed blank columns, and with numbers spelled as Python does."""
    frame = frame.set_axis(names, axis=1)
    if (frame.dtypes == "float64").all() and frame.notna().all(axis=None):
        return frame
    if all(frame[name].hasnans for name in sorted(frame, key=lambda n: frame[n].dtype.kind != "f")):
        frame = frame.dropna(how="all")
    blank = [n for n in names if unnamed_place(n) is not None and frame[n].isna().all()]
    frame = frame.drop(columns=blank)
    for name in frame.select_dtypes(object):
        if unit := _shared_unit(frame[name]):
            measures = frame[name].str.strip().str.removesuffix(unit)
            frame[name] = measures.str.strip().astype(object)
        elif re.search("bp|pressure", str(name), re.IGNORECASE):
            frame = _with_pressures(frame, str(name))
    spelled = {
        name: pd.factorize(frame[name].to_numpy())
        for name in frame
        if frame[name].dtype.kind == "O" and holds_numbers(frame[name])
    }
    cells = [str(cell) for _, distinct in spelled.values() for cell in distinct]
    commas = uses_decimal_commas(cells, separator, file) or (
        any(groups_thousands(map(str, distinct)) for _, distinct in spelled.values())
        and groups_thousands(cells)
    )
    for name, (codes, distinct) in spelled.items():
        texts = [spelled_plainly(str(cell), commas) for cell in distinct]
        frame[name] = pd.Series(np.array([*texts, np.nan], object)[codes], frame.index, object)
    return frame


def numbers_and_text(frame: pd.DataFrame) -> pd.DataFrame:
    """From cells that have types of their own, such as dates."""
    frame = frame.mask(frame == "")
    for column in frame:
        if pd.api.types.infer_dtype(frame[column]) in _NUMERIC:
            frame[column] = frame[column].astype(float)
        else:
            frame[column] = frame[column].map(as_text, na_action="ignore").astype(object)
    return frame


def _shared_unit(column: "pd.Series[Any]") -> str:
    """The unit that follows every number, as in 12 mm or 40%."""
    found = [_MEASURE.fullmatch(text) for text in set(_some_cells(column))]
    units = {match[2] if match and is_number(match[1]) else "" for match in found}
    return units.pop() if len(units) == 1 and len(found) > 2 else ""


def _with_pressures(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """A column for each number of 120/80."""
    pairs = frame[name].str.extract(_PRESSURES).astype(float)
    if 2 * pairs[0].count() <= frame[name].count():
        return frame
    both = {f"{name}, systolic": pairs[0], f"{name}, diastolic": pairs[1]}
    return frame.drop(columns=name).assign(**both)


def _some_cells(column: "pd.Series[Any]") -> list[str]:
    """Of a column that is mostly empty, the few that it has."""
    cells = column.to_numpy()
    if pd.isna(cells[:: max(1, len(cells) // 60)]).mean() > 0.5:
        cells = column.dropna().to_numpy()
    some = cells[:: max(1, len(cells) // 60)]
    return [text for text in map(as_text, some.tolist()) if text.casefold() not in MISSING_MARKS]


def _has_lettered_grades(column: "pd.Series[Any]") -> bool:
    """As a tumour's stages have: 1, 2, 3a, 3b. A single such cell is a slip of the pen."""
    uses = {as_text(cell): count for cell, count in column.value_counts().items()}
    return sum(n for text, n in uses.items() if _GRADE.fullmatch(text) and len(text) > 1) > 1


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Whether most cells are numbers. One slip of the pen does not make a column text."""
    if column.dtype.kind in "fiu":
        return True
    cells = _some_cells(column)
    others = [cell for cell in cells if not _GRADE.fullmatch(cell)]
    if (
        2 * len(others) < len(cells)
        and not any(map(is_number, others))
        and _has_lettered_grades(column)
    ):
        return False
    if 2 * (plain := sum(map(is_number, cells))) >= len(cells):
        return True
    # Limits or letters with no plain number among them are names, such as the bands <5 and >=5.
    parts = [qualified(cell) for cell in cells]
    kept = [number for sign, number, flag in parts if plain or not (sign or flag.strip(" *#†‡^"))]
    return 2 * sum(map(is_number, kept)) >= len(cells)
