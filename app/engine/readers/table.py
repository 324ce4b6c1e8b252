"""The rows of one or many files that have the same columns, and where each row came from."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from ...common.errors import InputError, listing
from ..data.dataset import plain_name
from ..data.levels import meaning
from ..data.targets import letters_of
from ..utils.arrays import Array
from .cells import MISSING_MARKS, as_text, is_number, qualified
from .formats import distinct_endings, top_folders
from .table_columns import holds_numbers
from .table_file import Sheet

FILE, FOLDER, TAB = "(file name)", "(folder name)", "(sheet name)"
TOP_FOLDER = "(top folder name)"
HEADING, CELL = "(column name)", "(value)"  # of a table whose time ran across the columns
ORIGINS = (FILE, FOLDER, TOP_FOLDER, TAB)
TRUTHS = dict.fromkeys(("true", "yes", "y"), "1") | dict.fromkeys(("false", "no", "n"), "0")


def remembered[Question: Callable[..., Any]](question: Question) -> Question:
    """Keeps the answers with the table: each change in the import dialog asks them again."""

    @wraps(question)
    def answer(table: "RawTable", *arguments: Hashable) -> Any:
        if (key := (question, *arguments)) not in table._memo:
            table._memo[key] = question(table, *arguments)
        return table._memo[key]

    return cast(Question, answer)


@dataclass(frozen=True)
class Categories:
    codes: Array  # -1 where a cell is empty
    names: Array

    @property
    def texts(self) -> Array:
        return np.asarray(np.append(self.names, "")[self.codes])


@dataclass(frozen=True)
class RawTable:
    frame: pd.DataFrame  # indexed by each row's number in its own sheet
    sheets: tuple[Sheet, ...]
    origin: Array  # the sheet of each row
    _memo: dict[Hashable, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def title(self) -> str:
        count, first = len(self.sheets), self.sheets[0].title
        return f"{count:,} tables like {first}" if count > 1 else first

    @property
    def columns(self) -> list[str]:
        """With the names of the files, folders or sheets, where those differ."""
        origins = [name for name in ORIGINS if len(set(self.origins(name))) > 1]
        if TOP_FOLDER in origins and self.origins(TOP_FOLDER) == self.origins(FOLDER):
            origins.remove(TOP_FOLDER)
        return [*self.frame.columns, *origins]

    def part_of(self, rows: Array | slice) -> "RawTable":
        return RawTable(self.frame.iloc[rows], self.sheets, self.origin[rows])

    def find(self, name: str) -> str | None:
        if name in ORIGINS or name in self.frame:
            return name
        return find_name(name, self.frame.columns)

    def spelling(self, name: str) -> str:
        """A column's name as this table has it."""
        return self.find(name) or name

    @remembered
    def is_numeric(self, name: str) -> bool:
        return name not in ORIGINS and holds_numbers(self.frame[name])

    def error_at(
        self, wrong: Array, name: str, problem: str, kind: type[InputError] = InputError
    ) -> InputError:
        """About the first of the rows that are `wrong`."""
        row, name = int(wrong.argmax()), self.spelling(name)
        cell = "" if name in ORIGINS else self.frame[name].iloc[row]
        holds = "is empty" if pd.isna(cell) else f"holds “{as_text(cell)[:40]}”"
        sheet = self.sheets[self.origin[row]].title
        return kind(f"Row {self.frame.index[row]}, column “{name}” of “{sheet}” {holds}, {problem}")

    def numbers(self, name: str, marks: str = "") -> Array:
        """NaN where a cell is empty or holds one of the marks."""
        if name in ORIGINS or self.frame[name].dtype.kind not in "fiu":
            cells = self.categories(name, marks)
            spelled = [TRUTHS.get(text.casefold(), text) for text in cells.names]
            distinct = pd.to_numeric(np.array([*spelled, np.nan], object), errors="coerce")
            distinct = np.array(distinct, float)
            for place in np.flatnonzero(np.isnan(distinct[:-1])):
                distinct[place] = _qualified_value(spelled[place])
            values = distinct[cells.codes]
            empty = np.isin(np.char.lower(cells.names), list(MISSING_MARKS))
            wrong = ~np.isfinite(values) & ~np.append(empty, True)[cells.codes]
        else:
            values = self.frame[name].to_numpy(float)
            wrong = np.isinf(values)
        if wrong.any():
            problem = "which is not a number. Correct it, or name it as a mark for missing values."
            raise self.error_at(wrong, name, problem)
        if not marks:
            return values
        named = pd.to_numeric(np.array(marks.replace(",", ".").split(), object), errors="coerce")
        return np.where(np.isin(values, named), np.nan, values)

    @remembered
    def categories(self, name: str, marks: str = "") -> Categories:
        """Cells as text. “Yes” and “yes ” are one category, named as it was first written."""
        if name in ORIGINS:
            codes, distinct = self.origin.astype(int), self.origins(name)
        else:
            codes, found = pd.factorize(self.frame[name].to_numpy())
            distinct = [as_text(cell) for cell in found.tolist()]
        absent = {"", *_phrases(marks.casefold().split())}
        keys = [None if (key := plain_name(text)) in absent else key for text in distinct]
        merged, _ = pd.factorize(np.array(keys, object))
        first = np.unique(merged, return_index=True)[1][int((merged < 0).any()) :]
        names = np.array(distinct, str)[first]
        if len(names) < len(distinct):
            codes = np.append(merged, -1)[codes]
        return Categories(codes, names)

    @remembered
    def qualifiers(self, name: str, marks: str = "") -> dict[str, str]:
        """A cell with a limit and one with a flag, if a column of numbers has such."""
        if not self.is_numeric(name) or self.frame[name].dtype.kind != "O":
            return {}
        cells = [
            cell for cell in self.categories(name, marks).names.tolist() if not is_number(cell)
        ]
        kinds = ((cell, *qualified(cell)) for cell in reversed(cells))
        return {"limit" if sign else "flag": cell for cell, sign, _, flag in kinds if sign or flag}

    def values(self, name: str, marks: str = "") -> Array:
        """Numbers, or else text that is empty where it is missing."""
        if self.is_numeric(name):
            return self.numbers(name, marks)
        cells = self.categories(name, " ; ".join([marks, *MISSING_MARKS - {"none"}]))
        first = {meaning(text): text for text in reversed(cells.names.tolist())}
        names = [first[meaning(text)] for text in cells.names.tolist()]
        return Categories(cells.codes, np.array(names, str)).texts

    @remembered
    def widened(self, names: str, values: str) -> "RawTable":
        """A long table with a column for each variable, and a row for each of its other cells."""
        variables, keys = self.categories(names), self.frame.drop(columns=[names, values])
        cells = self.frame[values].to_numpy()
        used = np.flatnonzero((variables.codes >= 0) & pd.notna(cells))
        # A column that follows the variable, such as its unit, would split up the rows.
        own = keys.groupby(variables.codes).nunique().max() <= 1
        keys = keys.loc[:, ~own | (keys.nunique() <= 1)]
        # So would a flag or a remark, which each measurement has for itself.
        remarks = [name for name in keys.columns if is_remark(name) or keys[name].hasnans]
        if remarks:
            named = keys.assign(**{names: variables.codes, FILE: self.origin})
            repeats = named.duplicated().sum()
            remarks = [n for n in remarks if named.drop(columns=n).duplicated().sum() == repeats]
        by = [
            self.origin[used],
            *(keys[name].to_numpy()[used] for name in keys if name not in remarks),
        ]
        row = pd.Series(used).groupby(by, sort=False, dropna=False).ngroup().to_numpy()
        repeat = pd.Series(used).groupby([row, variables.codes[used]]).cumcount().to_numpy()
        row = row * (repeat.max(initial=0) + 1) + repeat
        _, first, row = np.unique(row, return_index=True, return_inverse=True)
        wide = np.full((len(first), len(variables.names)), np.nan, np.result_type(cells, float))
        wide[row, variables.codes[used]] = cells[used]
        kept = keys.iloc[used[first]].copy()
        for name in remarks:
            kept[name] = keys[name].iloc[used].groupby(row).first().to_numpy()
        added = pd.DataFrame(wide, kept.index, variables.names.tolist(), dtype=wide.dtype)
        frame = pd.concat([kept, added.drop(columns=list(kept), errors="ignore")], axis=1)
        return RawTable(frame, self.sheets, self.origin[used[first]])

    @remembered
    def lengthened(self, headings: tuple[tuple[str, object], ...]) -> "RawTable":
        """A wide table with a row for each cell under the given columns, and the time of each."""
        names, times = zip(*headings, strict=True)
        rows = np.arange(len(self)).repeat(len(names))
        frame = self.frame.drop(columns=list(names)).iloc[rows].copy()
        cells = self.frame[list(names)].to_numpy().ravel()
        for name, column in ((HEADING, np.tile(np.array(times), len(self))), (CELL, cells)):
            frame[name] = pd.Series(
                column, frame.index, object if column.dtype.kind in "UO" else float
            )
        return RawTable(frame, self.sheets, self.origin[rows])

    @remembered
    def origins(self, name: str) -> list[str]:
        if name == TAB:
            return [sheet.tab for sheet in self.sheets]
        paths = [sheet.path for sheet in self.sheets]
        if name == TOP_FOLDER:
            return top_folders(paths)
        if name == FOLDER:
            return [path.parent.name for path in paths]
        endings = distinct_endings([Path(str(path.with_suffix("")).casefold()) for path in paths])
        depth = endings[0].count("/") + 1
        return ["/".join(path.with_suffix("").parts[-depth:]) for path in paths]


def _phrases(words: list[str]) -> list[str]:
    """Spaces part the marks, but a mark such as “trap lost” has some too."""
    ends = range(len(words) + 1)
    return ["".join(words[start:end]) for end in ends for start in range(max(0, end - 4), end)]


def _qualified_value(cell: str) -> float:
    """What lies below a limit counts as half of it, as is usual for laboratory values."""
    sign, number, flag = qualified(cell)
    value = float(pd.to_numeric(number, errors="coerce")) if sign or flag else np.nan
    return value / 2 if sign[:1] in ("<", "≤") and value > 0 else value


def stacked(sheets: Iterable[Sheet]) -> list[RawTable]:
    """One table for each set of column names."""
    alike: dict[frozenset[str], list[Sheet]] = {}
    for sheet in sheets:
        alike.setdefault(frozenset(map(plain_name, sheet.frame)), []).append(sheet)  # type: ignore[arg-type]
    return list(map(one_table, alike.values()))


def one_table(sheets: Sequence[Sheet]) -> RawTable:
    """Each column is spelled as it first was, and is empty for the sheets that lack it."""
    frames = [sheet.frame for sheet in sheets]
    names = {plain_name(name): name for frame in reversed(frames) for name in frame.columns}
    frames = [f.set_axis([names[plain_name(n)] for n in f.columns], axis=1) for f in frames]
    origin = np.repeat(np.arange(len(frames), dtype=np.int32), list(map(len, frames)))
    return RawTable(pd.concat(frames), tuple(sheets), origin)


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """Whatever its case or spacing; failing that, whatever its punctuation or its unit."""
    for key in (plain_name, letters_of, lambda name: letters_of(without_unit(name))):
        spellings = {key(wanted), letters_of(wanted)} - {""}
        found = [name for name in names if key(name) in spellings]
        if len(found) == 1 and (key in (plain_name, letters_of) or "(" not in wanted):
            return found[0]
    return None


def is_remark(name: str) -> bool:
    words = "flags?|qc|quality|qualifier|status|source|comments?|notes?|remarks?"
    return re.search(rf"(^|[\W_]|^[mqs])({words})($|[\W_])", name, re.IGNORECASE) is not None


def without_unit(name: str) -> str:
    return re.sub(r"(?<=.)[(\[].*", "", name)


def no_such_column(wanted: Iterable[str], tables: Iterable[RawTable]) -> InputError:
    have = "; ".join(f"“{table.title}” has {listing(table.columns, 30)}" for table in tables)
    if not have:
        return InputError(
            f"These recordings need their participants table, with {listing(wanted)}. Select the "
            "table too, together with the recordings, or choose a folder that holds both."
        )
    return InputError(
        f"There is no column called {listing(wanted)}: {have}. Check the name, or add the file "
        "that holds it."
    )
