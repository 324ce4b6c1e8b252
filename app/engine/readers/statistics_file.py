"""Reads the data files of SPSS and Stata."""

from pathlib import Path
from typing import Any

import pandas as pd

from ...common.errors import reading
from .table_columns import numbers_and_text, tidied


def read_statistics_file(path: Path) -> pd.DataFrame:
    """Codes that all have labels become those labels. The file's missing values are missing."""
    import pyreadstat

    readers: dict[str, Any] = {".dta": pyreadstat.read_dta, ".por": pyreadstat.read_por}
    with reading(path, "saved by SPSS or Stata", "Save it again, or export it as CSV."):
        frame, facts = readers.get(path.suffix.lower(), pyreadstat.read_sav)(str(path))
    for name, labels in facts.variable_value_labels.items():
        # A scale of which only the ends are labelled is still numbers.
        if name in frame and frame[name].dropna().isin(list(labels)).all():
            frame[name] = frame[name].map(labels)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return tidied(numbers_and_text(frame.astype(object)), list(frame), path.name, "")
