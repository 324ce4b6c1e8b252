"""Proposes a recipe for recordings, around whatever the user has already decided."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ...data.montage import channel_key
from ...data.recipe import Recipe, RecipeOverrides, Signals
from ...data.targets import natural_order
from ...readers.mne_recording import Recording, longest_stretch
from ...readers.table import RawTable
from ..people.guess import are_classes
from ..recordings.participants import rows_for
from .columns import best_matched
from .person_column import guess_person
from .roles import ColumnRoles, guess_target, missing_marks, sort_facts, start_roles

_LEAST_REPEATS = 3  # a rarer annotation is a remark, not a class


def propose_for_recordings(
    recordings: Sequence[Recording], tables: Sequence[RawTable], overrides: RecipeOverrides
) -> tuple[Recipe, list[ColumnRoles]]:
    paths = [recording.path for recording in recordings]
    all_roles = start_roles(tables, overrides)
    for roles in all_roles:
        if not roles.having("subject") and (key := _file_column(roles, paths)):
            roles.assign("subject", key)
    guess_target([roles for roles in all_roles if roles.having("subject")])
    for roles in all_roles:
        if roles.having("subject"):
            guess_person(roles)
        sort_facts(roles, with_outcome=True)
    counts = annotation_counts(recordings)
    frequent = [name for name, count in counts.items() if count >= _LEAST_REPEATS]
    signals: dict[str, Any] = {
        "channels": _shared_eeg(recordings),
        "annotations": frequent or list(counts),
    }
    if any(roles.having("target") for roles in all_roles):
        signals["labels"] = "table"
    elif are_classes(paths):
        signals["labels"] = "folder"
    elif len(frequent) > 1:
        signals["labels"] = "annotations"
    recipe = Recipe(kind="recordings", tables=tuple(roles.columns for roles in all_roles))
    recipe = recipe.changed({"signals": signals, "reading.missing": missing_marks(all_roles)})
    timing = _timing(recordings, recipe.changed(overrides.changes).signals)
    return recipe.changed({"signals": timing}).changed(overrides.changes), all_roles


def annotation_counts(recordings: Sequence[Recording]) -> dict[str, int]:
    counts = Counter(name for recording in recordings for name in recording.descriptions.tolist())
    return {name: counts[name] for name in sorted(counts, key=natural_order) if name}


def _file_column(roles: ColumnRoles, paths: Sequence[Path]) -> str | None:
    names = {name: roles.table.categories(name).names for name in roles.free}
    keys = {name: found for name, found in names.items() if len(found) > 0.9 * len(roles.table)}
    return best_matched({name: rows_for(paths, keys[name].tolist(), True) for name in keys})


def _shared_eeg(recordings: Sequence[Recording]) -> list[str]:
    first = recordings[0]
    shared = set.intersection(*({channel_key(n) for n in r.channels} for r in recordings))
    kept = first.eeg if first.eeg.any() else np.ones_like(first.eeg)
    return [name for name in compress(first.channels, kept) if channel_key(name) in shared]


def _timing(recordings: Sequence[Recording], signals: Signals) -> dict[str, Any]:
    """Epochs that fit the recordings, and if they can, end before the next annotation."""
    usual = Signals().length
    longest = longest_stretch(recordings, default=usual)
    if signals.labels != "annotations":
        return {"length": max(0.01, min(usual, longest))}
    durations, waits = [], []
    for recording in recordings:
        used = np.isin(recording.descriptions, signals.annotations)
        durations += list(recording.durations[used] / recording.rate)
        waits += list(np.diff(np.unique(recording.onsets[used])) / recording.rate)
    if durations and np.median(durations) >= 5 * usual:
        return {"epochs": "fixed"}  # states that last, such as stages of sleep
    room = np.floor(10 * np.quantile(waits, 0.1)) / 10 if waits else usual
    return {"epochs": "around", "length": min(longest, np.clip(room, usual / 2, usual))}
