"""Recognises a table that is really a recording, as EEG headsets save them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...data.montage import are_electrodes
from ...readers.cells import MISSING_MARKS, as_text
from ...readers.recordings.channels import Channel, kind_of, scale_of
from ...readers.recordings.recording import Event, Recording, from_array
from ...readers.table import RawTable, stacked, without_unit
from ...readers.table_columns import holds_numbers
from ...readers.table_file import Sheet
from ...utils.arrays import Array
from .columns import is_called, target_rank

_CLOCK = re.compile(r"time|^t$|^(seconds?|secs?|ms)$", re.IGNORECASE)
_MARKER = re.compile(r"(?<!re)mark|trig|stim|event|annot", re.IGNORECASE)
_STATED_RATE = re.compile(rb"sampl\w*[ _]?(?:rate|freq\w*)\D{0,12}(\d+\.?\d*)", re.IGNORECASE)
_LEAST_RATE, _HEAD_BYTES = 20, 2000
_EPOCH_SECONDS = 1e8  # a larger time is counted from 1970
_PAUSE = 1  # seconds without a row


def is_headset_text(table: RawTable) -> bool:
    """One with subjects or labels in its columns, or an even clock of its own, stays a table."""
    names = [str(name) for name in table.frame.columns if not _MARKER.search(str(name))]
    if any(target_rank(name) is not None or is_called(name, "person") for name in names):
        return False
    sheet, channels = table.sheets[0], [Channel(name, kind_of(name)) for name in names]
    named = tuple(without_unit(each.name) for each in channels if each.kind == "eeg")
    bodily = any(each.kind in ("signal", "eye") for each in channels)
    if not (bodily or (named and _has_electrodes(named)) or _stated_rate(sheet)):
        return False
    seconds, wall_clock = _clock(_with_numbers(sheet, filter(_CLOCK.search, sheet.frame.columns)))
    if _rate(sheet, seconds) < _LEAST_RATE:
        return False
    uneven = seconds is not None and np.ptp(steps := np.diff(seconds)) > 0.1 * np.median(steps)
    marked = len(names) < len(table.frame.columns)
    return bool(wall_clock or uneven or marked or _stated_rate(sheet))


def headset_recording(sheet: Sheet, rate: float = 0) -> Recording:
    """`rate` is the user's, if they gave one."""
    markers = [name for name in sheet.frame.columns if _MARKER.search(name)]
    frame = _with_numbers(sheet, sheet.frame.columns.difference(markers))
    signals = [n for n in frame.columns if frame[n].dtype.kind in "fiu" and n not in markers]
    channels = [
        Channel(
            without_unit(name).strip(), kind_of(name), scale_of(name[len(without_unit(name)) :])
        )
        for name in signals
    ]
    channels = [c if not _CLOCK.search(c.name) else Channel(c.name, "other", 1) for c in channels]
    measured = [name for name, each in zip(signals, channels, strict=True) if each.kind != "other"]
    _require_numbers(sheet, frame[measured])
    # Some programs give each marker a row of its own.
    kept = frame[measured or signals].notna().any(axis=1).to_numpy()
    seconds, _ = _clock(frame[kept])
    rate, row = rate or _rate(sheet, seconds) or 1, np.maximum(0, kept.cumsum() - 1)
    waits = np.zeros(0) if seconds is None else abs(np.diff(seconds))
    pauses = (np.flatnonzero(waits > max(_PAUSE, 10 / rate)) + 1).tolist()
    breaks = tuple((pause / rate, pause / rate) for pause in pauses)
    values = frame.loc[kept, signals].to_numpy(float).T.copy()
    recording = from_array(sheet.path, values, channels, rate, breaks=breaks)
    found = [_marker_events(frame[name], row, rate) for name in markers]
    # Of several, one says what happened, and the others number or time it.
    telling = [
        events for events in found if events and 2 * len({e.text for e in events}) <= len(events)
    ]
    best = max(telling or found, key=lambda events: len({e.text for e in events}), default=[])
    return recording.with_events(best)


def _with_numbers(sheet: Sheet, names: Iterable[str]) -> pd.DataFrame:
    """One odd cell, or a blank row, has a column of numbers read as text."""
    frame = sheet.frame
    spelled = (
        name for name in names if frame[name].dtype.kind == "O" and holds_numbers(frame[name])
    )
    return frame.assign(**{name: pd.to_numeric(frame[name], errors="coerce") for name in spelled})


def _require_numbers(sheet: Sheet, numbers: pd.DataFrame) -> None:
    for name in numbers.columns[~np.isfinite(numbers.to_numpy(float)).all(axis=0)]:
        empty = sheet.frame[name].isna() | sheet.frame[name].astype(str).str.lower().isin(
            MISSING_MARKS
        )
        if (wrong := ~np.isfinite(numbers[name].to_numpy()) & ~empty.to_numpy()).any():
            raise stacked([sheet])[0].error_at(wrong, name, "which is not a number. Correct it.")


def _has_electrodes(names: tuple[str, ...]) -> bool:
    return sum(are_electrodes((name,))[0] for name in names) >= min(2, len(names))


def _marker_events(column: "pd.Series[float]", row: Array, rate: float) -> list[Event]:
    """Each run of one value other than 0. One row is a moment."""
    codes, values = pd.factorize(column.where(column != 0))
    starts = np.flatnonzero(np.diff(codes, prepend=-2))
    texts = [v if isinstance(v, str) else f"marker {as_text(float(v))}" for v in values.tolist()]
    runs = zip(starts.tolist(), np.diff(starts, append=len(codes)).tolist(), strict=True)
    return [
        Event(row[start] / rate, length / rate * (length > 1), texts[codes[start]])
        for start, length in runs
        if codes[start] >= 0
    ]


def _clock(frame: pd.DataFrame) -> tuple[Array | None, bool]:
    """Each row's time in seconds, and whether that is the time of day."""
    for name in filter(_CLOCK.search, frame.columns):
        column = frame[name]
        if column.dtype.kind in "fiu" and column.notna().all() and column.iloc[-1] > column.iloc[0]:
            times = column.to_numpy(float)
            if times[0] > _EPOCH_SECONDS:
                return times / 1000 ** int(np.log10(times[0] / _EPOCH_SECONDS) // 3), True
            return times / (1000 if re.search(r"(\b|_)ms\b", name) else 1), False
        if column.dtype.kind not in "fiu":
            dates = pd.to_datetime(column, errors="coerce", format="ISO8601", utc=True)
            if dates.notna().all():
                return (dates - dates.iloc[0]).dt.total_seconds().to_numpy(), True
    return None, False


def _stated_rate(sheet: Sheet) -> float:
    with sheet.path.open("rb") as file:
        above = b"".join(
            file.read(_HEAD_BYTES).splitlines(True)[: max(0, sheet.frame.index[0] - 2)]
        )
    return float(found[1]) if (found := _STATED_RATE.search(above)) else 0


def _rate(sheet: Sheet, seconds: Array | None) -> float:
    """Stamps are rounded and come in bursts, so it is the rows over all the time that they span."""
    if (stated := _stated_rate(sheet)) or seconds is None or len(seconds) < 2:
        return stated
    steps = np.diff(seconds)
    if (steps := steps[abs(steps) <= _PAUSE]).sum() <= 0:
        return 0
    rate = len(steps) / steps.sum()
    # A headset's clock runs a little off, but its files must all get one rate.
    usual = [
        2.0 ** round(np.log2(rate)),
        10.0 * round(rate / 10),
        25.0 * round(rate / 25),
        round(rate),
    ]
    return float(next((each for each in usual if abs(each / rate - 1) < 0.003), round(rate, 2)))
