"""Events that lie outside their recording: in a table, in a file of their own, or in marks."""

import re
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from ....common.errors import InputError, listing
from ...data.calendar import DAY_SECONDS
from ...data.recipe import Mark
from ...data.targets import letters_of
from ...readers.recordings.recording import Event, EventFile, Recording
from ...readers.table import RawTable, one_table, without_unit
from ...utils.arrays import Array
from .participants import rows_for
from .stages import PAGES, lists_stages, stages_among, stages_in

_UNIT = r"(time)?(in)?(s|secs?|seconds?|ms|min|minutes?)?"
_COLUMNS = {
    "onset": rf"(event|seizure)?(onset|start|begin){_UNIT}",
    "duration": rf"(duration|dur|length){_UNIT}",
    "stop": rf"(event|seizure)?(stop|end|offset){_UNIT}",
}
_LABELS = (
    "trialtype|label|class|stage|sleepstage|description|annotation|event|eventtype|type"
    "|condition|value"
)
_SECONDS = {"ms": 0.001, "min": 60, "minute": 60, "minutes": 60}


def lists_events(table: RawTable) -> bool:
    """A participants table may have an age of onset, but no duration, and no kind of event."""
    onset = _column(table, "onset")
    plain = _label_column(table) and (onset == table.frame.columns[0] or _has_stages(table))
    timed = onset and (_column(table, "duration") or _column(table, "stop") or plain)
    return bool(timed) or lists_stages(table)


def events_in(table: RawTable) -> list[Event | None]:
    """One for each row that has an onset."""
    onsets, durations = _seconds(table, "onset"), _seconds(table, "duration")
    if not _column(table, "duration"):
        durations = _seconds(table, "stop") - onsets
        if _is_clock(table, "stop"):
            durations = np.where(durations < -DAY_SECONDS / 2, durations + DAY_SECONDS, durations)
    if (wrong := (durations < 0) | np.isinf(onsets)).any():
        name = _column(table, "duration") or _column(table, "stop")
        raise table.error_at(wrong, name, "so the event ends before it starts. Correct it.")
    label = _label_column(table)
    texts = table.categories(label, "n/a").texts if label else np.full(len(table), "event")
    rows = zip(onsets.tolist(), np.nan_to_num(durations).tolist(), texts.tolist(), strict=True)
    return [None if np.isnan(row[0]) else Event(*row) for row in rows]


def with_table(recordings: list[Recording], table: RawTable, notes: list[str]) -> list[Recording]:
    if not _column(table, "onset"):
        return _with_hypnograms(recordings, table)
    paths, events = [recording.path for recording in recordings], events_in(table)
    if (timeless := np.array([event is None for event in events])).any():
        problem = "so the event has no time. Give its onset, or remove the row."
        raise table.error_at(timeless, _column(table, "onset"), problem)
    owners = _owners_by_column(table, paths)
    if owners is None:
        by_sheet = np.array([_namesake(sheet.path, recordings) for sheet in table.sheets])
        owners = by_sheet[table.origin][:, None] == np.arange(len(paths))
    if len(unused := table.frame.index[~owners.any(axis=1)]):
        notes.append(
            f"Events that name none of these recordings are not used (row {listing(unused)})."
        )
    return [
        recording.with_events(_timed(table, own, events, recording))
        for recording, own in zip(recordings, owners.T, strict=True)
    ]


def _with_hypnograms(recordings: list[Recording], table: RawTable) -> list[Recording]:
    recordings = list(recordings)
    for sheet in table.sheets:
        place = _namesake(sheet.path, recordings)
        stages = stages_in(one_table([sheet]), recordings[place])
        recordings[place] = recordings[place].with_events(stages)
    return recordings


def _timed(
    table: RawTable, own: Array, events: list[Event | None], recording: Recording
) -> list[Event]:
    """One recording's events, counted from its start, and with each stage's end."""
    found = list(filter(None, (events[row] for row in np.flatnonzero(own))))
    onsets, began = np.array([each.onset for each in found]), recording.raw.info["meas_date"]
    if found and began and _is_clock(table, "onset"):
        start = 3600 * began.hour + 60 * began.minute + began.second
        if onsets.max() > recording.seconds + 1 or abs(onsets[0] - start) < PAGES[0]:
            onsets = (onsets - start + PAGES[0]) % DAY_SECONDS - PAGES[0]
    if (onsets > recording.seconds + 1).any():
        late = own.copy()
        late[own] = onsets > recording.seconds + 1
        problem = "which is after its recording's end. Give onsets in seconds from the start."
        raise table.error_at(late, _column(table, "onset"), problem)
    found = sorted(each._replace(onset=at) for each, at in zip(found, onsets.tolist(), strict=True))
    if any(each.duration for each in found) or not stages_among({each.text for each in found}):
        return found
    last = found[-1].onset + (recording.seconds - found[-1].onset) // PAGES[0] * PAGES[0]
    every_page = np.ptp(np.diff(onsets)) == 0 and onsets[1] - onsets[0] in PAGES
    ends = [
        *(each.onset for each in found[1:]),
        2 * onsets[-1] - onsets[-2] if every_page else last,
    ]
    return [each._replace(duration=end - each.onset) for each, end in zip(found, ends, strict=True)]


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
    letters = {str(name): letters_of(without_unit(str(name))) for name in table.frame}
    names = [name for name in letters if re.fullmatch(_COLUMNS[role], letters[name])]
    if not names and role == "onset" and _has_stages(table):  # elsewhere, a time may be a visit's
        names = [name for name in letters if letters[name] in ("time", "clocktime")]
    return next(iter(names), "")


def _has_stages(table: RawTable) -> bool:
    label = _label_column(table)
    return bool(label and stages_among(table.categories(label).names.tolist()))


def _label_column(table: RawTable) -> str:
    named = {letters_of(name): name for name in table.frame.columns}
    return next((named[word] for word in _LABELS.split("|") if word in named), "")


def _is_clock(table: RawTable, role: str) -> bool:
    if not (name := _column(table, role)) or table.is_numeric(name):
        return False
    return all(":" in text for text in table.categories(name).names)


def _seconds(table: RawTable, role: str) -> Array:
    if not (name := _column(table, role)):
        return np.full(len(table), np.nan)
    if _is_clock(table, role):
        spans = pd.to_timedelta(table.categories(name).texts, errors="coerce")
        if spans.hasnans:
            raise table.error_at(np.asarray(spans.isna()), name, "which is not seconds or h:mm:ss.")
        return np.asarray(spans.total_seconds())
    unit = re.findall(r"[a-z]+", name.casefold())[-1]
    return table.numbers(name) * _SECONDS.get(unit, 1)


def _owners_by_column(table: RawTable, paths: Sequence[Path]) -> Array | None:
    """Rows x recordings, if some column names the files."""
    column = ""
    best, timing = None, {_column(table, role) for role in _COLUMNS} | {_label_column(table)}
    for name in (name for name in table.frame.columns if name not in timing):
        cells = table.categories(name)
        bare = [re.sub(r".*[/\\]|\.[A-Za-z]\w{1,4}$", "", text) for text in cells.names.tolist()]
        rows = rows_for(paths, bare, True)
        owners = (cells.codes[:, None] == rows) & (rows >= 0)
        if owners.sum() > (0 if best is None else best.sum()) or (
            best is None and "file" in name.casefold()
        ):
            best, column = owners, name
    if best is not None:
        _refuse_misspelled(table, column, best, paths)
    return best


def _refuse_misspelled(table: RawTable, column: str, owners: Array, paths: Sequence[Path]) -> None:
    """Its events would be lost, and its recording would pass for one in which nothing happened."""
    texts = table.categories(column).texts
    for row in np.flatnonzero(~owners.any(axis=1)):
        for path in compress(paths, ~owners.any(axis=0)):
            if _numbers(Path(texts[row]).stem) == _numbers(path.stem) != []:
                problem = f"but no recording is called so. If it is “{path.name}”, write that."
                raise table.error_at(texts == texts[row], column, problem)


def _numbers(name: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", name)))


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
    nearest = recordings[likeness.index(best)].path.name
    # The names must not part within a number, as night11 and night12 do.
    ends = [name[best[0] :][:1].isdecimal() for name in (path.name, nearest)]
    if all(ends) or (any(ends) and nearest[: best[0]][-1:].isdecimal()):
        raise InputError(
            f"“{path.name}” holds events but no signals, and its recording is not among these "
            f"files: the nearest name is “{nearest}”. Add its recording, or leave it out."
        )
    return likeness.index(best)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one.casefold(), other.casefold(), strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
