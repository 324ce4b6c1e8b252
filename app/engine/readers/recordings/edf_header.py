"""What MNE does not say of an EDF or BDF file: its units, rates and pauses, and if it is whole.

edfio cannot say it either: it keeps the records' start times private, and reads a BDF file whole.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path

import numpy as np

from ....common.errors import InputError
from ...utils.arrays import Array

_BLOCK = 256
_BEFORE_UNITS, _BEFORE_COUNTS = 96, 216  # bytes per signal
_ANNOTATIONS = re.compile("([+-][0-9.]+)(?:\x15([0-9.]*))?\x14([^\0]*)")


@dataclass(frozen=True)
class EdfLayout:
    record_seconds: float
    units: tuple[str, ...]  # of each signal
    rates: tuple[float, ...]
    began: datetime | None
    # Only without signals, or with pauses, after which MNE would drop the last annotations.
    record_starts: Array  # in seconds
    annotations: tuple[tuple[float, float, str], ...]  # onset, duration and text


def read_edf_layout(path: Path) -> EdfLayout:
    """Raises ValueError where the header is not one."""
    with path.open("rb") as file:
        head = file.read(_BLOCK).replace(b"\0", b" ")
        records, seconds, signals = int(head[236:244]), float(head[244:252]), int(head[252:256])
        fields = file.read(_BLOCK * max(0, signals)).replace(b"\0", b" ")
        count_fields = fields[_BEFORE_COUNTS * signals :]
        counts = np.array([int(count_fields[8 * n :][:8]) for n in range(signals)])
        sizes = counts * (3 if head[0] == 255 else 2)
        start, size = _BLOCK * (signals + 1), int(sizes.sum())
        if size <= 0:
            raise ValueError("it has no signals")
        held = (path.stat().st_size - start) // size
        if held < max(1, records):
            raise InputError(
                f"“{path.name}” is cut off: it holds {held * seconds:g} of its "
                f"{max(1, records) * seconds:g} seconds. Copy or export it again."
            )
        notes = np.array([b"DF Annotations" in fields[16 * n :][:16] for n in range(signals)])
        lists = []
        if head[192:197] in (b"EDF+D", b"BDF+D") or notes.all():
            for record, signal in product(range(held), np.flatnonzero(notes)):
                file.seek(start + record * size + int(sizes[:signal].sum()))
                lists.append(file.read(sizes[signal]).decode("latin1"))
    starts = [float(re.split("[\x14\x15]", text)[0]) for text in lists[:: max(1, notes.sum())]]
    annotations = tuple(
        (float(onset), float(duration or 0), text)
        for onset, duration, texts in _ANNOTATIONS.findall("\0".join(lists))
        for text in filter(None, texts.split("\x14"))
    )
    units = tuple(
        fields[_BEFORE_UNITS * signals + 8 * n :][:8].decode("latin1")
        for n in np.flatnonzero(~notes)
    )
    began, rates = None, tuple((counts[~notes] / (seconds or 1)).tolist())
    with suppress(ValueError):
        began = datetime.strptime(head[168:184].decode("latin1"), "%d.%m.%y%H.%M.%S")
    return EdfLayout(seconds, units, rates, began, np.array(starts), annotations)
