"""What MNE does not say of an EDF or BDF file: whether it is whole, and where it pauses."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..errors import InputError

_BLOCK = 256
_BEFORE_COUNTS = 216  # bytes per signal


@dataclass(frozen=True)
class EdfLayout:
    record_seconds: float
    mixed_rates: bool
    record_starts: Array | None  # in seconds, if the recording may have pauses


def read_edf_layout(path: Path) -> EdfLayout:
    """Raises ValueError where the header is not one."""
    with path.open("rb") as file:
        head = file.read(_BLOCK)
        records, seconds, signals = int(head[236:244]), float(head[244:252]), int(head[252:256])
        fields = file.read(_BLOCK * max(0, signals))
        counts = np.array(
            [int(fields[_BEFORE_COUNTS * signals + 8 * n :][:8]) for n in range(signals)]
        )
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
        starts = None
        if head[192:197] in (b"EDF+D", b"BDF+D") and notes.any():
            starts = np.empty(held)
            for record in range(held):
                file.seek(start + record * size + int(sizes[: notes.argmax()].sum()))
                starts[record] = float(re.split(b"[\x14\x15]", file.read(32))[0])
    return EdfLayout(seconds, len(set(counts[~notes])) > 1, starts)
