"""Splits the names of files into the parts that differ between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal

import numpy as np

from ..utils.arrays import Array

Hint = Literal["person", "perhaps person", "visit", "counter", ""]

# These only hint. Where they are silent, the labels and the recordings themselves decide.
_HINTS: dict[Hint, str] = {
    "person": "sub|subj|subject|patient|pat|pt|participant|person|mrn|animal|mouse|rat",
    "perhaps person": "s|p|id",
    "visit": "visit|ses|sess|session|run|night|day|week|month|time(point)?|wave|block|r|v|t|task"
    "|baseline|follow(up)?|fu|pre|post|before|after",
    "counter": "rec|recording|sam|sample|trial|epoch|seg|segment|file|part",
}
_DATE = r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?!\d)|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d"
# As in BIDS, all that follows "sub-" is one value. Other words end where their digits begin.
_PART = re.compile(rf"(?<=sub-)[^\W_]+|{_DATE}|\d+|[^\W\d_]+", re.IGNORECASE)


@dataclass(frozen=True)
class NamePart:
    number: int  # from 1, among the parts that differ
    example: str  # in the first name, with the word before it
    codes: Array  # of each name's value
    hint: Hint
    in_folder: bool

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    def among(self, names: Array) -> "NamePart":
        return replace(self, codes=np.unique(self.codes[names], return_inverse=True)[1])


def name_parts(paths: Sequence[Path]) -> list[NamePart]:
    """Folders are lined up from the top."""
    folders = zip_longest(*(path.parent.parts for path in paths), fillvalue="")
    levels = [names for names in folders if len(set(names)) > 1]
    parts: list[NamePart] = []
    for depth, names in enumerate([*levels, [path.stem for path in paths]]):
        before: Sequence[str] = ("",)
        for texts in zip_longest(*map(_PART.findall, names), fillvalue=""):
            values = [str(int(text)) if text.isdecimal() else text.casefold() for text in texts]
            if len(set(values)) > 1:
                word = before[0] if len(set(before)) == 1 and before[0].isalpha() else ""
                first, hint = next(filter(None, texts)), _hint(word, values)
                found = [(f"{word} {first}", values, hint)]
                if hint in ("", "perhaps person") and _end_in_visits(texts):
                    found = [(f"{word} {first[:-1]}", [text[:-1] for text in texts], hint)]
                    found += [(first[-1], [text[-1] for text in texts], "visit")]
                for example, keys, hint in found:
                    codes, number = np.unique(keys, return_inverse=True)[1], len(parts) + 1
                    parts.append(
                        NamePart(number, example.strip(), codes, hint, depth < len(levels))
                    )
            before = [value for value in values if value]
    return parts


def are_one_persons_runs(paths: Sequence[Path], parts: Sequence[NamePart]) -> bool:
    """As in S001R04 and S001R08: every name holds the same person, and only the run differs."""
    named = rf"(?<![a-z])(({_HINTS['person']})[-_ ]?\d|({_HINTS['perhaps person']})0\d)"
    runs = bool(parts) and all(part.hint == "visit" for part in parts)
    return runs and all(re.search(named, path.stem, re.IGNORECASE) for path in paths)


def without_visits(name: str) -> str:
    """EEG_P7 for EEG_2021-03-04_P7_visit2."""
    numbered = rf"(?<![^\W\d_])({_HINTS['visit']}|{_HINTS['counter']})[-_ ]?\d+"
    return re.sub(rf"[-_ ]?({_DATE}|{numbered})", "", name, flags=re.IGNORECASE)


def together(columns: Sequence[Array], count: int) -> Array:
    """One code for each combination of codes."""
    stacked = np.column_stack([np.zeros(count, int), *columns])
    return np.unique(stacked, axis=0, return_inverse=True)[1].ravel()


def _end_in_visits(numbers: Sequence[str]) -> bool:
    """As in 4001, 4002, 4011, 4012: a plain count would use all ten digits before it carried."""
    if len({*map(len, numbers)}) > 1 or len(numbers[0]) < 3 or not "".join(numbers).isdecimal():
        return False
    people = {number[:-1] for number in numbers}
    return 3 <= len(people) < len(set(numbers)) and {n[-1] for n in numbers} <= {*"123"}


def _hint(word: str, values: Sequence[str]) -> Hint:
    distinct = set(values) - {""}
    if all(
        re.fullmatch(_DATE, v) or (len(v) > 1 and re.fullmatch(_HINTS["visit"], v))
        for v in distinct
    ):
        return "visit"
    return next((hint for hint, rule in _HINTS.items() if re.fullmatch(rule, word)), "")
