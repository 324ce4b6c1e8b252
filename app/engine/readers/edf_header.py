"""What MNE does not say of an EDF or BDF file: whether it is whole, and where it pauses.

edfio cannot say it either: it keeps the records' start times private, and reads a BDF file whole.
"""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ..utils.arrays import Array

_BLOCK = 256
_BEFORE_COUNTS = 216  # bytes per signal
_ANNOTATIONS = re.compile("([+-][0-9.]+)(?:\x15([0-9.]*))?\x14([^\0]*)")


@dataclass(frozen=True)
class EdfLayout:
    record_seconds: float
    mixed_rates: bool
    # Only for a recording that may have pauses. MNE would drop its last annotations.
    record_starts: Array  # in seconds
    annotations: tuple[tuple[float, float, str], ...]  # onset, duration and text


def read_edf_layout(path: Path) -> EdfLayout:
    """Raises ValueError where the header is not one."""
    with path.open("rb") as file:
        head = file.read(_BLOCK)
        records, seconds, signals = int(head[236:244]), float(head[244:252]), int(head[252:256])
        fields = file.read(_BLOCK * max(0, signals))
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
        if head[192:197] in (b"EDF+D", b"BDF+D"):
            for record, signal in product(range(held), np.flatnonzero(notes)):
                file.seek(start + record * size + int(sizes[:signal].sum()))
                lists.append(file.read(sizes[signal]).decode("utf-8", "replace"))
    starts = [float(re.split("[\x14\x15]", text)[0]) for text in lists[:: max(1, notes.sum())]]
    annotations = tuple(
        (float(onset), float(duration or 0), text)
        for onset, duration, texts in _ANNOTATIONS.findall("\0".join(lists))
        for text in filter(None, texts.split("\x14"))
    )
    return EdfLayout(seconds, len(set(counts[~notes])) > 1, np.array(starts), annotations)
