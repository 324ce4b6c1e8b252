"""Weighs the evidence on which parts of the files' names name a person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ....common.errors import InputError, listing
from ...readers.formats import top_folders
from ...utils.arrays import Array
from ..file_names import NamePart, name_parts, together
from .likeness import Likeness

_LEAST_PEOPLE = 4
_FEW_CLASSES = 5


@dataclass(frozen=True)
class Evidence:
    parts: list[NamePart]
    labels: Array | None  # a code for each file, if each has one label
    likeness: Callable[[], Likeness]  # slow, and often not needed

    def person(self) -> tuple[list[NamePart], bool]:
        """The parts that name the person, or none for each file; and whether that is known."""
        classes = [part for part in self.parts if is_the_class(part, self.labels)]
        own = [part for part in self.parts if not is_the_class(part, self.labels)]
        named = [part for part in own if part.hint == "person"][:1]
        key = named or self._keeping_labels(own) or self._alike(own) or self._by_form(own)
        if not key:
            return [], False
        codes = self._codes(key)
        # patient1 among the cases and among the controls are two people, unless they look alike.
        bids = key[0].example.startswith("sub ")
        restarts = classes and not _keeps(self.labels, codes) and not bids
        if restarts and not self.likeness().supports(codes, across=True):
            return [classes[0], *key], False
        return key, bool(named or codes.max() + 1 < len(codes))

    def _codes(self, parts: Sequence[NamePart]) -> Array:
        return together([part.codes for part in parts], len(self.parts[0].codes))

    def _keeping_labels(self, parts: list[NamePart]) -> list[NamePart]:
        """A part whose values repeat, and never with another label."""
        if (labels := self.labels) is None:
            return []
        fitting = [
            part
            for part in parts
            if max(_LEAST_PEOPLE, labels.max() + 2) <= part.count < len(labels)
            and part.hint not in ("visit", "counter")
            and _keeps(labels, part.codes)
            and (is_no_accident(labels, part.codes, 0.05) or not _any_unique(parts))
        ]
        return sorted(fitting, key=lambda part: part.count)[:1]

    def _alike(self, parts: list[NamePart]) -> list[NamePart]:
        surety = [
            (max(self.likeness().supports(part.codes, across) for across in (False, True)), part)
            for part in parts
            if _LEAST_PEOPLE <= part.count < len(part.codes)
        ]
        best = max(surety, key=lambda pair: pair[0], default=None)
        return [best[1]] if best and best[0] else []

    def _by_form(self, parts: list[NamePart]) -> list[NamePart]:
        """What is left of a name without its visits and counters."""
        if _any_unique([part for part in parts if part.hint != "visit"]):
            return []
        rest = [part for part in parts if part.hint not in ("visit", "counter")]
        if len(lettered := [part for part in rest if part.hint == "perhaps person"]) == 1:
            return lettered
        crossed = [part for part in rest if 2 * part.count <= len(part.codes)]
        # A first name and a surname go together. Two numberings of which any pair occurs do not.
        if len(crossed) > 1 and self._codes(crossed).max() + 1 > 1.5 * max(
            p.count for p in crossed
        ):
            raise InputError(
                "The files' names leave it open which recordings are of one person: they differ "
                f"in {listing(f'part {p.number} (as in “{p.example}”)' for p in crossed)}. Click "
                "the part that names the person under “Who is who” "
                f"(--people {crossed[0].number} for that part, or --people file if each file is "
                "of another person, on the command line)."
            )
        return rest


def is_the_class(part: NamePart, labels: Array | None) -> bool:
    return labels is not None and part.hint != "person" and _keeps(part.codes, labels)


def is_no_accident(labels: Array, codes: Array, bar: float) -> bool:
    """Whether so many repeats would seldom all keep their label by chance."""
    agreement = ((np.bincount(labels) / len(labels)) ** 2).sum()
    return bool(agreement ** (len(codes) - len(np.unique(codes))) < bar)


def are_classes(paths: Sequence[Path]) -> bool:
    """Whether the top folders clearly hold classes, and not one person each."""
    names, folder = np.unique(top_folders(paths), return_inverse=True)
    parts = [part for part in name_parts([p.resolve() for p in paths]) if part.hint != "visit"]
    outer = [part for part in parts if _keeps(part.codes, folder)]
    inner = [part for part in parts if not _keeps(part.codes, folder)]
    if len(names) < 2 or any(part.hint for part in outer if part.in_folder):
        return False
    named = [part for part in inner if part.hint in ("person", "perhaps person")]
    people = together([folder, *(part.codes for part in named[:1] or inner)], len(paths))
    usual = np.median(np.bincount(folder[np.unique(people, return_index=True)[1]]))
    if named or usual == 1:
        return bool(usual > 1)
    if all(map(_is_full_name, names.tolist())):
        return False
    # A few numbered files may as well be one person's visits, unless they bear names of their own.
    words = [p for p in inner if p.example.isalpha() and 1.5 * p.count > people.max()]
    words += [p for p in parts if len(names) == 2 and _is_other_name(p.example, names)]
    fewest = 2 if words else 4 if len(names) == 2 else 6
    return bool(usual >= fewest and len(names) <= max(_FEW_CLASSES, 2 * usual))


def _is_other_name(word: str, folders: Array) -> bool:
    return word.isalpha() and len(word) > 3 and word.casefold() not in " ".join(folders).casefold()


def _is_full_name(name: str) -> bool:
    words = name.replace(",", " ").replace("_", " ").split()
    return len(words) > 1 and all(word[0].isupper() and len(word) > 1 for word in words)


def _keeps(labels: Array | None, codes: Array) -> bool:
    """Whether each code has one label."""
    count = len(np.unique(codes))
    return labels is not None and together([codes, labels], len(codes)).max() + 1 == count


def _any_unique(parts: Sequence[NamePart]) -> bool:
    return any(part.count == len(part.codes) for part in parts)
