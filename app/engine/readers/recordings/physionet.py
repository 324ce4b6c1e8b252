"""WFDB, PhysioNet's format: a header, a file of signals, and files of annotations."""

from pathlib import Path

from .channels import Channel, kind_of, scale_of
from .recording import Event, Recording, from_array

_ANNOTATORS = (".atr", ".apn", ".st", ".ann", ".qrs", ".ecg")  # the reviewed ones first
_CHANGE = "+"  # of rhythm, which its note names


def read_wfdb(path: Path) -> Recording:
    import wfdb

    record = wfdb.read_record(path.resolve(), layout="uniform")
    rate, channels, events = record.metadata.fs, [], []
    for number, signal in enumerate(record.metadata.signals, 1):
        name = signal.name or f"channel {number}"
        channels.append(Channel(name, kind_of(name), scale_of(signal.units or "")))
    if found := next(
        (p for ending in _ANNOTATORS if (p := path.with_suffix(ending)).exists()), None
    ):
        notes = wfdb.read_annotations(found.resolve())
        onsets = (notes.sample / (notes.fs or rate)).tolist()
        for onset, symbol, note in zip(onsets, notes.symbol, notes.aux_note, strict=True):
            text = (note or "").strip("\0") if symbol in (_CHANGE, '"') else symbol
            events.append(Event(onset, 0, text or str(symbol)))
    return from_array(path, record.signals.values.T, channels, rate).with_events(events)
