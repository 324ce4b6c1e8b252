"""The tables that lie beside a recording in a BIDS folder."""

from dataclasses import replace
from pathlib import Path

from ....common.progress import SILENT
from ...readers.recordings.channels import kind_of, scale_of
from ...readers.recordings.recording import Recording
from ...readers.table import RawTable, stacked
from ...readers.table_file import read_sheets
from .event_tables import events_in, lists_events

_LEVELS = 4  # the data type's folder, the session's, the subject's, and the root


def with_sidecars(recording: Recording) -> Recording:
    """What they say replaces what the file itself does."""
    if (table := _sidecar(recording.path, "channels")) is not None and "name" in table.frame:
        rows = {str(row["name"]): row for row in table.frame.fillna("").to_dict("records")}
        channels = []
        for each in recording.channels:
            row = rows.get(each.name, {})
            kind = kind_of(each.name, str(row["type"])) if row.get("type") else each.kind
            bad = each.bad or str(row.get("status", "")).casefold() == "bad"
            scale = each.scale or scale_of(str(row.get("units", "")))
            channels.append(replace(each, kind=kind, bad=bad, scale=scale))
        recording = replace(recording, channels=tuple(channels))
    if (table := _sidecar(recording.path, "events")) is not None and lists_events(table):
        recording = replace(recording, events=()).with_events(filter(None, events_in(table)))
    return recording


def _sidecar(path: Path, suffix: str) -> RawTable | None:
    """The nearest whose name says nothing that the recording's does not, as BIDS prescribes."""
    own = set(path.stem.split("_"))
    for folder in list(path.resolve().parents)[: _LEVELS if path.name.startswith("sub-") else 1]:
        found = sorted(folder.glob(f"*_{suffix}.tsv"), key=lambda each: -len(each.name))
        for each in found:
            if set(each.stem.split("_")[:-1]) <= own:
                has_rows = len(each.read_bytes().split(b"\n", 1)[-1].strip()) > 0
                return stacked(read_sheets(each, SILENT))[0] if has_rows else None
    return None
