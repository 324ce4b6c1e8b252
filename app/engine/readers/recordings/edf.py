"""EDF and BDF files: what MNE reads of them, mended where it takes too much on trust."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import mne
import numpy as np
from charset_normalizer import from_bytes

from .channels import channels_of, scale_of
from .edf_header import EdfLayout, read_edf_layout
from .mne_formats import annotations_of, triggers_of
from .recording import Event, EventFile, Recording, Span

# Every byte is valid Latin-1, so no annotation keeps a file from opening, and none merge.
_BYTES = "latin1"


def read_edf(path: Path) -> Recording | EventFile:
    layout = read_edf_layout(path)
    if not layout.units:
        return EventFile(path, _decoded(_annotations(layout)), layout.began)
    raw = _open(path)
    # MNE takes any unit that it does not know for volts, and keeps its factors to itself.
    factors, channels = raw._raw_extras[0]["units"], []
    for each, unit, factor, rate in zip(
        channels_of(raw.info), layout.units, factors, layout.rates, strict=True
    ):
        scale = scale_of(unit)
        scale = scale and scale / factor
        channels.append(replace(each, scale=scale, rate=rate if rate < max(layout.rates) else 0))
    events, pauses = annotations_of(raw), tuple[Span, ...]()
    if len(layout.record_starts):
        events, pauses = _without_pauses(layout, raw.info["sfreq"])
    breaks = tuple((start, start) for start, _ in pauses)
    reopen = partial(_open_some, path, raw.ch_names)
    recording = Recording(path, raw, tuple(channels), breaks=breaks, pauses=pauses, reopen=reopen)
    return recording.with_events([*_decoded(events), *triggers_of(raw, events)])


def _open(path: Path, **options: Any) -> Any:
    raw = mne.io.read_raw(path, encoding=_BYTES, **options)
    raw.rename_channels({name: name.strip("\0 ") for name in raw.ch_names if name.strip("\0 ")})
    return raw


def _open_some(path: Path, names: list[str], kept: list[str]) -> Any:
    others = [name for name in names if name not in kept]
    return _open(path, exclude=others, exclude_after_unique=True)


def _annotations(layout: EdfLayout) -> list[Event]:
    return [Event(*each) for each in layout.annotations]


def _decoded(events: list[Event]) -> tuple[Event, ...]:
    """EDF+ prescribes UTF-8, but machines write their own country's letters."""
    texts = sorted({event.text for event in events})
    known = ["utf_8", "cp1252", "gb18030", "cp932"]
    match = from_bytes("\n".join(texts).encode(_BYTES), cp_isolation=known).best()
    spelled = {
        text: text.encode(_BYTES).decode(match.encoding if match else _BYTES) for text in texts
    }
    return tuple(event._replace(text=spelled[event.text]) for event in events)


def _without_pauses(layout: EdfLayout, rate: float) -> tuple[list[Event], tuple[Span, ...]]:
    """MNE joins the records end to end, while annotations keep the time on the clock."""
    starts, length = layout.record_starts, layout.record_seconds

    def joined(seconds: float) -> float:
        record = max(0, int(np.searchsorted(starts, seconds, "right")) - 1)
        return float(record * length + min(seconds - starts[record], length))

    events = [
        Event(joined(t), joined(t + d) - joined(t), text) for t, d, text in layout.annotations
    ]
    lost = np.diff(starts) - length
    paused = np.flatnonzero(abs(lost) > 0.5 / rate).tolist()
    return events, tuple((length * (record + 1), max(0, lost[record])) for record in paused)
