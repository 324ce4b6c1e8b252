"""Whose recording each file is, and which row of a participants table describes it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...data.recipe import Columns, Recipe
from ...readers.table import FILE, RawTable
from ...utils.arrays import Array
from ..tables.join import matched, neutral_codes

_BIDS = re.compile(r"sub-[^\W_]+")
_FEW_CLASSES = 5


def subjects_of(paths: Sequence[Path], rule: str) -> Array:
    def subject(path: Path) -> str:
        if rule == "prefix":
            return re.split(r"[_ ]", path.stem)[0].casefold()
        return {"file": str(path), "folder": str(path.parent)}.get(rule, "")

    whole = [subject(path) for path in paths]
    if rule in ("prefix", "one"):
        return np.array(whole)
    # The shortest ending of each path that still tells them all apart.
    parts = [Path(name).parts for name in whole]
    depth = next(n for n in range(1, 256) if len({p[-n:] for p in parts}) == len(set(whole)))
    return np.array(["/".join(each[-depth:]) for each in parts])


def file_codes(paths: Sequence[Path], recipe: Recipe) -> Array:
    """What results call each recording."""
    names = subjects_of(paths, "file")
    return names if recipe.file_names else neutral_codes(names)


def sheet_codes(table: RawTable, columns: Columns, recipe: Recipe) -> Array:
    """What results call each of a table's files; nothing, unless each is a subject."""
    if columns.roles.get(FILE) != "subject" or recipe.file_names:
        return np.full(len(table.sheets), "")
    return neutral_codes(np.array(table.origins(FILE)))


def are_named_by_subject(paths: Sequence[Path]) -> bool:
    return all(_BIDS.match(path.stem) for path in paths)


def are_classes(folders: Array, subjects: Array) -> bool:
    """Whether folders hold classes. A folder per person would make their name a class."""
    sizes = pd.Series(subjects).groupby(folders).nunique().to_numpy()
    many_and_small = len(sizes) > max(_FEW_CLASSES, 2 * np.median(sizes))  # a few visits each
    return bool(len(sizes) > 1 and np.median(sizes) > 1 and not many_and_small)


def rows_for(paths: Sequence[Path], keys: Sequence[str], near: bool) -> Array:
    """Each file's place among the keys, by its name, its name's start or its folder; else -1."""
    options = []
    for path in paths:
        cuts = [gap.start() for gap in re.finditer(r"[_ .-]", path.stem)]
        options.append([path.stem, *(path.stem[:cut] for cut in reversed(cuts)), path.parent.name])
    distinct = sorted({name for names in options for name in names})
    place = dict(zip(distinct, matched(distinct, keys, near), strict=True))
    return np.array([next((place[n] for n in names if place[n] >= 0), -1) for names in options])
