"""Opens a recording with MNE. Only signals and annotations are taken; patient details are not."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import numpy as np

from ...common.errors import reading
from ..utils.arrays import Array
from .edf_header import EdfLayout, read_edf_layout

Mark = tuple[float, float, str]  # onset and duration in time points, and text

_NOT_EEG = re.compile(
    r"e[ockmx]g|^(pol|dc)\b|^dc\d|resp|status|trig|stim|event|mark|ergo|photic|spo2|sao2|pulse|pleth"
    r"|temp|gsr|flow|snore|thor|abd|chin|acc|gyro|^(loc|roc|hr|ibi)\b",
    re.IGNORECASE,
)
_BREAK = re.compile(r"bad|edge|boundary|new segment", re.IGNORECASE)
_TIME_STAMP = re.compile(r"[+-]\d+\.\d+")
_MICROVOLTS = 1e6
_BLOCK_VALUES = 2_000_000


@dataclass(frozen=True)
class Recording:
    path: Path
    raw: Any
    eeg: Array  # whether each channel is EEG
    stretches: tuple[tuple[int, int], ...]  # unbroken runs of time points, as start and stop
    onsets: Array  # of the annotations, in time points
    durations: Array
    descriptions: Array
    in_one_piece: bool  # MNE evens out unequal rates per read, which would leave seams

    @property
    def rate(self) -> float:
        return float(self.raw.info["sfreq"])

    @property
    def seconds(self) -> float:
        return float(self.raw.n_times / self.rate)

    @property
    def channels(self) -> list[str]:
        return list(self.raw.ch_names)

    def blocks(self, picks: list[int], start: int, stop: int) -> Iterator[Array]:
        """Channels x time, with voltages in microvolts."""
        volts = mne.io.constants.FIFF.FIFF_UNIT_V
        scale = [[_MICROVOLTS if self.raw.info["chs"][p]["unit"] == volts else 1] for p in picks]
        size = stop - start if self.in_one_piece else max(1, _BLOCK_VALUES // len(picks))
        for first in range(start, stop, size):
            with _reading(self.path):
                block = self.raw.get_data(picks, first, min(stop, first + size))
            block *= scale
            yield block


def longest_stretch(recordings: Sequence[Recording], default: float) -> float:
    """In seconds."""
    return max(((b - a) / r.rate for r in recordings for a, b in r.stretches), default=default)


def open_recording(path: Path) -> Recording:
    with _reading(path):
        if not path.stat().st_size:
            raise ValueError("it is empty")
        layout = read_edf_layout(path) if path.suffix.lower() in (".edf", ".bdf") else None
        # Every byte is valid Latin-1, so no annotation keeps a file from opening.
        raw = mne.io.read_raw(path, **({"encoding": "latin1"} if layout else {}))
        raw.get_data([0], raw.n_times - 1)  # a file that was cut off fails here, and not later
        rate, notes = raw.info["sfreq"], raw.annotations
        if path.suffix == ".vhdr" and (markers := path.with_suffix(".vmrk")).exists():
            # BrainVision's header seldom gives the length, but the markers tell of a longer one.
            last = mne.read_annotations(markers, rate).onset.max(initial=0)
            if last > raw.n_times / rate + 1:
                raise ValueError(f"it is cut off before its marker at {last:.0f} s")
        texts = [_unmangled(text) if layout else text for text in notes.description.tolist()]
        onsets, pauses = (notes.onset - raw.first_time) * rate, np.empty(0)
        marks = list(zip(onsets, notes.duration * rate, texts, strict=True))
        if layout is not None and len(layout.record_starts):
            marks, pauses = _without_pauses(layout, rate)
        if not marks and "stim" in raw.get_channel_types():
            marks = _triggers(raw)
    # An EEGLAB boundary's duration is that of the data which were removed.
    breaks = [(t, t + d * (text != "boundary")) for t, d, text in marks if _BREAK.match(text)]
    marks = [m for m in marks if not _BREAK.match(m[2]) and not _TIME_STAMP.fullmatch(m[2])]
    kinds = zip(raw.ch_names, raw.get_channel_types(), strict=True)
    return Recording(
        path,
        raw,
        np.array([kind == "eeg" and not _NOT_EEG.search(name) for name, kind in kinds]),
        _stretches([*breaks, *zip(pauses, pauses, strict=True)], raw.n_times),
        np.rint([mark[0] for mark in marks]).astype(int),
        np.rint([mark[1] for mark in marks]).astype(int),
        np.array([mark[2].strip() for mark in marks], str),
        layout is not None and layout.mixed_rates,
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    advice = (
        "Check that it is whole and that the files which belong to it lie beside it, or export it "
        "again."
    )
    with reading(path, "a continuous recording", advice), mne.use_log_level("error"):
        yield


def _unmangled(text: str) -> str:
    """EDF+ prescribes UTF-8."""
    return text.encode("latin1").decode("utf-8", "replace")


def _without_pauses(layout: EdfLayout, rate: float) -> tuple[list[Mark], Array]:
    """MNE joins the records end to end, while annotations keep the time on the clock."""
    starts, length = layout.record_starts, layout.record_seconds

    def point(seconds: float) -> float:
        record = max(0, int(np.searchsorted(starts, seconds, "right")) - 1)
        return float(rate * (record * length + min(seconds - starts[record], length)))

    marks = [(point(t), point(t + d) - point(t), text) for t, d, text in layout.annotations]
    pauses = np.flatnonzero(np.abs(np.diff(starts) - length) > 0.5 / rate) + 1
    return marks, np.rint(pauses * length * rate)


def _triggers(raw: Any) -> list[Mark]:
    # BioSemi keeps its own status in the bits above the lowest 16.
    channel = raw.ch_names[raw.get_channel_types().index("stim")]
    events = mne.find_events(raw, channel, shortest_event=1, mask=2**16 - 1, consecutive=True)
    return [(point - raw.first_samp, 0, f"trigger {code}") for point, _, code in events]


def _stretches(breaks: list[tuple[float, float]], points: int) -> tuple[tuple[int, int], ...]:
    stretches, start = [], 0
    for begin, end in [*sorted(breaks), (points, points)]:
        if (stop := min(points, round(begin))) > start:
            stretches.append((start, stop))
        start = max(start, round(end))
    return tuple(stretches)
