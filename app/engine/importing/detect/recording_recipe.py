"""Proposes a recipe for recordings, around whatever the user has already decided."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ....common.errors import InputError
from ...data.montage import channel_key
from ...data.recipe import BACKGROUND, Reading, Recipe, RecipeOverrides, Signals
from ...data.targets import FEW_CLASSES, is_no_event
from ...readers.recordings.channels import main_channels
from ...readers.recordings.recording import Recording, longest_stretch
from ...readers.table import RawTable, is_remark
from ..job import ImportJob
from ..people.guess import are_classes
from ..recordings.cleaning import LEAST_INTERPOLATED
from ..recordings.notes import annotation_counts
from ..recordings.participants import file_facts, rows_for, rows_within
from ..recordings.quality import noisy_in_one_class, to_mend
from ..recordings.stages import one_spelling, stages_among
from ..tables.date_parts import calendar_part
from ..tables.datetimes import clock_of
from .annotation_kinds import page_of_stages, stage_seconds, without_remarks
from .centre_column import guess_centre
from .columns import best_matched, is_called
from .person_column import guess_person
from .roles import ColumnRoles, guess_target, missing_marks, sort_facts, start_roles, target_of

_MOSTLY = 0.8  # of the recordings
_LEAST_REPEATS = 3  # a rarer annotation is a remark, unless it lasts
_NO_CLASS = re.compile(r".*\?|movement time|unscored|unknown", re.IGNORECASE)
_NO_STAGE = re.compile("u|ns|mt", re.IGNORECASE)  # the same, as scorers abbreviate it
_BRIEF_WAIT, _LEAST_STIMULI = 1.5, 40
_EVOKED = {"offset": -0.1, "length": 0.9, "baseline": True}
_EVOKED_BAND = {"high_pass": 0.5, "low_pass": 30}
_MOST_VALUES, _ENCODED_RATE = 25_000_000, 100  # the encoder hears nothing above 45 Hz


def propose_for_recordings(
    recordings: Sequence[Recording], tables: Sequence[RawTable], overrides: RecipeOverrides
) -> tuple[Recipe, list[ColumnRoles]]:
    paths = [recording.path for recording in recordings]
    all_roles = start_roles(tables, overrides)
    for roles in all_roles:
        if not roles.having("subject") and (key := _file_column(roles, paths)):
            roles.assign("subject", key)
    guess_target([roles for roles in all_roles if roles.having("subject")])
    labels = _labels(recordings)
    if len(all_roles) == 1 and not target_of(all_roles) and labels["labels"] == "none":
        _guess_only_label(all_roles[0])
    guess_centre([roles for roles in all_roles if roles.having("subject")], Reading())
    for roles in all_roles:
        if roles.having("subject"):
            guess_person(roles)
        sort_facts(roles, with_outcome=True)
    recipe = Recipe(kind="recordings", tables=tuple(roles.columns for roles in all_roles))
    recipe = recipe.changed({**missing_marks(all_roles)})
    if any(roles.having("target") for roles in all_roles):
        labels["labels"] = "table"
    # Each guess builds on those before it, as the user has left them.
    recipe = recipe.changed({"signals": labels})
    if _would_mend_a_class(recordings, tables, recipe.changed(overrides.changes)):
        recipe = recipe.changed({"signals.noisy_channels": False})
    for guess in (_channels, _background, _timing, _rate):
        guessed = guess(recordings, recipe.changed(overrides.changes).signals)
        recipe = recipe.changed({"signals": guessed})
    return recipe.changed(overrides.changes), all_roles


def _file_column(roles: ColumnRoles, paths: Sequence[Path]) -> str | None:
    names = {name: roles.table.categories(name).names for name in roles.free}
    rows = len(roles.table.frame.drop_duplicates())
    keys = {name: found.tolist() for name, found in names.items() if len(found) > 0.9 * rows}
    named = [name for name in keys if is_called(name, "subject", "identifier")]
    return best_matched({name: rows_for(paths, keys[name], True) for name in keys}) or best_matched(
        {name: rows_within(paths, keys[name]) for name in named}
    )


def _guess_only_label(roles: ColumnRoles) -> None:
    """A column such as “Epilepsy” or “MMSE”, if the table has no other that could be meant."""
    free = [
        name
        for name in roles.free
        if not is_called(name, "demographic", "subject", "centre", "calendar", "time")
        and not (is_remark(name) or calendar_part(name) or clock_of(roles.table, name))
    ]
    if len(free) == 1 and roles.having("subject"):
        kinds = len(roles.table.categories(free[0]).names)
        if kinds > 1 and (kinds <= FEW_CLASSES or roles.table.is_numeric(free[0])):
            roles.assign("target", free[0])


def _would_mend_a_class(
    recordings: Sequence[Recording], tables: Sequence[RawTable], recipe: Recipe
) -> bool:
    """Interpolating such a channel would erase the disease, and leave a trace that tells it."""
    signals = recipe.signals.changed({"bad_channels": False})
    with suppress(InputError):  # following the recipe meets the same fault
        labels, _, rows = file_facts(recordings, tables, ImportJob(recipe))
        signals = signals.changed(_channels(recordings, signals))
        return bool(noisy_in_one_class(recordings, signals, labels, rows))
    return False


def _channels(recordings: Sequence[Recording], signals: Signals) -> dict[str, Any]:
    """Those that the recordings share, and that are not bad in most of them.

    A few odd files do not cost all the others their channels: what they lack is interpolated, or
    else the import names them.
    """
    uses = Counter(key for each in recordings for key in set(map(channel_key, each.names)))
    offered = (main_channels(recording.channels) for recording in recordings)
    typical = max(offered, key=lambda own: sum(uses[channel_key(c.name)] for c in own))
    names = [c.name for c in typical if uses[channel_key(c.name)] >= _MOSTLY * len(recordings)]
    if len(names) < LEAST_INTERPOLATED or not signals.bad_channels:
        names = [name for name in names if uses[channel_key(name)] == len(recordings)] or names
    bad: Counter[str] = Counter()
    for recording in recordings if names and signals.bad_channels else ():
        lacking = recording.lacking(names)
        own = [name for name in names if name not in lacking]
        places = recording.places(own)
        found = to_mend(recording, places, signals) if own else {}
        bad.update(own[places.index(n)] for n in found)
    return {"channels": [name for name in names if 2 * bad[name] <= len(recordings)] or names}


def _labels(recordings: Sequence[Recording]) -> dict[str, Any]:
    counts, usual = annotation_counts(recordings), Signals().length
    lasting = {e.text for recording in recordings for e in recording.events if e.duration >= usual}
    cut = any(recording.trial for recording in recordings)
    kinds = [
        name
        for name, count in counts.items()
        if (count >= _LEAST_REPEATS or name in lasting or cut) and not _NO_CLASS.fullmatch(name)
    ]
    kinds = [name for name in kinds if not (_NO_STAGE.fullmatch(name) and stages_among(kinds))]
    kinds = kinds if cut else without_remarks(recordings, kinds, counts)
    labels = "annotations" if len(kinds) > cut else "none"
    if are_classes([recording.path for recording in recordings]):
        labels = "folder"
    return {
        "labels": labels,
        "annotations": kinds or list(counts),
        "classes": one_spelling(kinds) if page_of_stages(recordings, kinds) else {},
    }


def _background(recordings: Sequence[Recording], signals: Signals) -> dict[str, Any]:
    """With one kind of event, all the rest is what it should be told from."""
    quiet = [name for name in signals.annotations if is_no_event(name)]
    kinds = {signals.class_of(name) for name in signals.annotations if name not in quiet}
    if signals.labels != "annotations" or len(kinds) != 1 or any(r.trial for r in recordings):
        return {}
    # Beside as many "nontarget" trials, or a stage called "normal", the rest is just unscored.
    if quiet and all(any(e.text in quiet for e in each.events) for each in recordings):
        return {}
    return {"background": True, "classes": dict.fromkeys(quiet, BACKGROUND)}


def _timing(recordings: Sequence[Recording], signals: Signals) -> dict[str, Any]:
    """Epochs that fit the recordings, and if they can, end before the next annotation."""
    usual = Signals().length
    if trials := [recording.trial for recording in recordings if recording.trial]:
        return {"epochs": "around", "offset": trials[0][0], "length": min(t[1] for t in trials)}
    longest = longest_stretch(recordings, default=usual)
    if signals.labels != "annotations":
        return {"length": max(0.01, min(usual, longest))}
    used = [[e for e in each.events if e.text in signals.annotations] for each in recordings]
    events = [event for own in used for event in own]
    waits = np.concatenate([np.diff(np.unique([event.onset for event in own])) for own in used])
    lasts = np.median([event.duration for event in events]) if events else 0
    if stage := stage_seconds(events):
        return {"epochs": "fixed", "length": stage}
    if lasts >= (usual if signals.background else 5 * usual):
        return {"epochs": "fixed"}
    if len(waits) >= _LEAST_STIMULI and np.median(waits) < _BRIEF_WAIT and not signals.background:
        filtered = _are_eeg(recordings[0], signals) and min(r.rate for r in recordings) > 80
        return {"epochs": "around"} | _EVOKED | (_EVOKED_BAND if filtered else {})
    room = np.floor(10 * np.quantile(waits, 0.1)) / 10 if len(waits) else usual
    return {"epochs": "around", "length": min(longest, np.clip(room, usual / 2, usual))}


def _rate(recordings: Sequence[Recording], signals: Signals) -> dict[str, Any]:
    """A large study of EEG is brought down to what the encoder uses."""
    values = len(signals.channels) * sum(each.raw.n_times for each in recordings)
    if values <= _MOST_VALUES or not _are_eeg(recordings[0], signals):
        return {}
    whole = [each for each in recordings if not each.lacking(signals.channels)]
    slowest = min((each.rate_of(each.places(signals.channels)) for each in whole), default=0)
    return {"rate": _ENCODED_RATE} if slowest > _ENCODED_RATE else {}


def _are_eeg(recording: Recording, signals: Signals) -> bool:
    return any(each.kind == "eeg" and each.name in signals.channels for each in recording.channels)
