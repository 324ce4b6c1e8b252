"""Events that lie outside their recording: in a table, in a file of their own, or in marks."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ....common.errors import InputError
from ...data.recipe import Mark
from ...data.targets import letters_of
from ...readers.recordings.recording import Event, EventFile, Recording
from ...readers.table import RawTable, without_unit
from ...utils.arrays import Array
from .participants import rows_for

_UNIT = r"(time)?(in)?(s|secs?|seconds?|ms|min|minutes?)?"
_COLUMNS = {
    "onset": rf"(event|seizure)?(onset|start|begin){_UNIT}",
    "duration": rf"(duration|dur|length){_UNIT}",
    "stop": rf"(event|seizure)?(stop|end|offset){_UNIT}",
}
_LABELS = "trialtype|label|class|stage|description|annotation|event|eventtype|type|condition|value"
_SECONDS = {"ms": 0.001, "min": 60, "minute": 60, "minutes": 60}


def lists_events(table: RawTable) -> bool:
    """A participants table may have an age of onset, but no duration, and no kind of event."""
    plain = _column(table, "onset") == table.frame.columns[0] and bool(_label_column(table))
    return bool(
        _column(table, "onset") and (_column(table, "duration") or _column(table, "stop") or plain)
    )


def events_in(table: RawTable) -> list[Event | None]:
    """One for each row that has an onset."""
    onsets, durations = _seconds(table, "onset"), _seconds(table, "duration")
    if not _column(table, "duration"):
        durations = _seconds(table, "stop") - onsets
    if (wrong := (durations < 0) | np.isinf(onsets)).any():
        name = _column(table, "duration") or _column(table, "stop")
        raise table.error_at(wrong, name, "so the event ends before it starts. Correct it.")
    label = _label_column(table)
    texts = table.categories(label, "n/a").texts if label else np.full(len(table), "event")
    rows = zip(onsets.tolist(), np.nan_to_num(durations).tolist(), texts.tolist(), strict=True)
    return [None if np.isnan(row[0]) else Event(*row) for row in rows]


def with_table(recordings: list[Recording], table: RawTable) -> list[Recording]:
    paths, events = [recording.path for recording in recordings], events_in(table)
    if (timeless := np.array([event is None for event in events])).any():
        problem = "so the event has no time. Give its onset, or remove the row."
        raise table.error_at(timeless, _column(table, "onset"), problem)
    owners = _owners_by_column(table, paths)
    if owners is None:
        by_sheet = np.array([_namesake(sheet.path, recordings) for sheet in table.sheets])
        owners = by_sheet[table.origin][:, None] == np.arange(len(paths))
    ends = np.array([recording.seconds for recording in recordings])
    onsets = _seconds(table, "onset")
    if (late := (owners & (onsets[:, None] > ends + 1)).any(axis=1)).any():
        problem = "which is after its recording's end. Give onsets in seconds from the start."
        raise table.error_at(late, _column(table, "onset"), problem)
    return [
        recording.with_events(filter(None, (events[row] for row in np.flatnonzero(own))))
        for recording, own in zip(recordings, owners.T, strict=True)
    ]


def with_file(recordings: list[Recording], file: EventFile) -> list[Recording]:
    place = _namesake(file.path, recordings)
    recording, shift = recordings[place], 0.0
    if file.began and (began := recording.raw.info["meas_date"]):
        shift = (file.began - began.replace(tzinfo=None)).total_seconds()
    shift = shift if abs(shift) < recording.seconds else 0  # one of the dates was made anonymous
    events = (event._replace(onset=event.onset + shift) for event in file.events)
    return [*recordings[:place], recording.with_events(events), *recordings[place + 1 :]]


def with_marks(recording: Recording, marks: Sequence[Mark]) -> Recording:
    own = [mark for mark in marks if mark.recording == recording.fingerprint]
    if not own:
        return recording
    return recording.with_events(Event(m.onset, m.duration, m.label or "BAD") for m in own)


def _column(table: RawTable, role: str) -> str:
    names = (
        n for n in table.frame if re.fullmatch(_COLUMNS[role], letters_of(without_unit(str(n))))
    )
    return str(next(names, ""))


def _label_column(table: RawTable) -> str:
    named = {letters_of(name): name for name in table.frame.columns}
    return next((named[word] for word in _LABELS.split("|") if word in named), "")


def _seconds(table: RawTable, role: str) -> Array:
    if not (name := _column(table, role)):
        return np.full(len(table), np.nan)
    if not table.is_numeric(name) and all(":" in text for text in table.categories(name).names):
        spans = pd.to_timedelta(table.categories(name).texts, errors="coerce")
        if spans.hasnans:
            raise table.error_at(np.asarray(spans.isna()), name, "which is not seconds or h:mm:ss.")
        return np.asarray(spans.total_seconds())
    unit = re.findall(r"[a-z]+", name.casefold())[-1]
    return table.numbers(name) * _SECONDS.get(unit, 1)


def _owners_by_column(table: RawTable, paths: Sequence[Path]) -> Array | None:
    """Rows x recordings, if some column names the files."""
    best, timing = None, {_column(table, role) for role in _COLUMNS} | {_label_column(table)}
    for name in (name for name in table.frame.columns if name not in timing):
        cells = table.categories(name)
        bare = [re.sub(r".*[/\\]|\.[A-Za-z]\w{1,4}$", "", text) for text in cells.names.tolist()]
        rows = rows_for(paths, bare, True)
        owners = (cells.codes[:, None] == rows) & (rows >= 0)
        if owners.sum() > (0 if best is None else best.sum()) or (
            best is None and "file" in name.casefold()
        ):
            best = owners
    return best


def _namesake(path: Path, recordings: Sequence[Recording]) -> int:
    """The recording whose path begins most like this one."""
    likeness = [
        (
            _shared_start(path.name, r.path.name),
            _shared_start(str(path.resolve()), str(r.path.resolve())),
        )
        for r in recordings
    ]
    if likeness.count(best := max(likeness, default=(0, 0))) != 1 or (
        len(likeness) > 1 and not best[0]
    ):
        raise InputError(
            f"“{path.name}” holds events but no signals, and it is not clear which recording they "
            "are of. Open it together with that recording, and let their names begin alike. In a "
            "table, a column called “file” can name each event's recording."
        )
    return likeness.index(best)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one.casefold(), other.casefold(), strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
