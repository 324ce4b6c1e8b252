"""Whose recording each file is, and which row of a participants table describes it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ....common.errors import InputError, listing
from ...data.recipe import Columns, Recipe
from ...readers.formats import distinct_endings, top_folders
from ...readers.recordings.recording import Recording
from ...readers.table import FILE, RawTable
from ...utils.arrays import Array
from ..file_names import without_visits
from ..job import ImportJob
from ..tables.join import FACTS, neutral_codes, one_per_subject, parts_of
from ..tables.near_names import matched

_LEAST_COMPARED = 4  # files, below which a visit's number cannot be told by how the names vary


def file_codes(paths: Sequence[Path], recipe: Recipe) -> Array:
    """What results call each recording."""
    names = np.array(distinct_endings(paths))
    return names if recipe.file_names else neutral_codes(names)


def sheet_codes(table: RawTable, columns: Columns, recipe: Recipe) -> Array:
    """What results call each of a table's files; nothing, unless each is a subject."""
    if columns.roles.get(FILE) != "subject" or recipe.file_names:
        return np.full(len(table.sheets), "")
    return neutral_codes(np.array(table.origins(FILE)))


def rows_for(paths: Sequence[Path], keys: Sequence[str], near: bool) -> Array:
    """Each file's place among the keys, by its name, its name's start or its folder; else -1."""
    options = []
    for path in paths:
        cuts = [gap.start() for gap in re.finditer(r"[_ .-]", path.stem)]
        options.append([path.stem, *(path.stem[:cut] for cut in reversed(cuts)), path.parent.name])
    distinct = sorted({name for names in options for name in names})
    place = dict(zip(distinct, matched(distinct, keys, near), strict=True))
    return np.array([next((place[n] for n in names if place[n] >= 0), -1) for names in options])


def rows_within(paths: Sequence[Path], keys: Sequence[str]) -> Array:
    """The same, by one part of every name: P001 in EEG_P001_2021, or 1 in P001.

    None is found if several parts could be meant.
    """
    found = set()
    for pattern in (r"[^\W_]+", r"\d+"):
        parts = [list(re.finditer(pattern, path.stem)) for path in paths]
        for column in zip(*parts, strict=False):
            rows = matched([part[0] for part in column], keys, True).tolist()
            # A visit's number, or one that each group starts anew, follows differing starts.
            starts = {(row, p.string[: p.start()]) for row, p in zip(rows, column, strict=True)}
            owners = [row for row, _ in starts if row >= 0]
            if 2 * rows.count(-1) < len(paths) and len(owners) == len(set(owners)):
                found.add(tuple(rows))
    return np.array(found.pop()) if len(found) == 1 else np.full(len(paths), -1)


def file_facts(
    recordings: Sequence[Recording], tables: Sequence[RawTable], job: ImportJob
) -> tuple[Array | None, dict[str, Array], Array]:
    """For each file: its label, its static variables, and a number for its participant.

    A file that no table lists has a number of its own.
    """
    recipe, predicting = job.recipe, job.predicting
    paths, source = [recording.path for recording in recordings], recipe.signals.labels
    labels, static, rows = None, {}, np.full(len(paths), -1)
    if source == "folder" and not predicting:
        labels = np.array(top_folders(paths))
    for part in parts_of(tables, job):
        if part.subjects is None:
            raise InputError(
                f"No column of “{part.table.title}” names the recordings. Choose the one that does "
                "as “Subject or site”."
            )
        keys = part.subjects
        rows = _participant_rows(paths, keys.names.tolist(), job)
        for name in part.having(*FACTS, "target"):
            column = one_per_subject(part, name, keys.codes, len(keys.names) + 1)[rows]
            if part.columns.roles[name] in FACTS:
                static[name] = column
            elif source == "table":
                labels = column
    if source == "table" and labels is None and not predicting:
        raise InputError(
            "Add a participants table and choose its target, or take labels from elsewhere."
        )
    if labels is not None and labels.dtype.kind == "U":
        labels = np.array(list(map(recipe.signals.class_of, labels.tolist())))
    return labels, static, np.where(rows >= 0, rows, -1 - np.arange(len(rows)))


def _participant_rows(paths: Sequence[Path], keys: Sequence[str], job: ImportJob) -> Array:
    """A new file is matched by its own name, if that leaves no doubt. A study's are compared."""
    rows, many = rows_for(paths, keys, job.recipe.reading.near_keys), len(paths) >= _LEAST_COMPARED
    unsure = np.flatnonzero(rows < 0).tolist()
    if job.predicting or not many:
        rows[unsure] = [_row_named_in(paths[number].stem, keys) for number in unsure]
    if many and (rows < 0).all():
        rows = rows_within(paths, keys)
    if job.predicting and (found := [number for number in unsure if rows[number] >= 0]):
        pairs = (f"{paths[n].name} = {keys[rows[n]]}" for n in found)
        job.notes.append(f"Matched with the table by a part of the name: {listing(pairs, 12)}.")
    return rows


def _row_named_in(name: str, keys: Sequence[str]) -> int:
    """By one word, such as P001, or else by the only number that is no date or visit."""
    name = without_visits(name)
    words = [word for word in re.findall(r"[^\W_]+", name) if not word.isdecimal()]
    numbers = re.findall(r"\d+", name)
    for parts in (words, numbers * (len(numbers) == 1)):
        if rows := set(matched(parts, keys, True).tolist()) - {-1}:
            return int(rows.pop()) if len(rows) == 1 else -1
    return -1
