"""Follows a text file that another program keeps adding to."""

import re
import tempfile
import time
from collections import deque
from itertools import pairwise
from pathlib import Path

from ...common.progress import SILENT
from ..readers.table_file import Sheet, read_sheets

_LINE = re.compile(rb"[^\n]*\n\x00?")  # UTF-16 has a zero after its line feed
_BLOCK_BYTES, _CHECKED_BYTES = 1 << 20, 256
_STALL_FACTOR, _LEAST_STALL = 3, 10


class Tail:
    """Hands out whole lines only, as a logger may be halfway through the last."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.in_backlog = True  # the latest lines were there before anyone looked
        self._backlog, self._offset, self._last = path.stat().st_size, 0, b""
        self._arrivals = deque([time.monotonic()], maxlen=8)
        self._folder = tempfile.TemporaryDirectory(prefix="neucube-")

    @property
    def is_behind(self) -> bool:
        return self._backlog - self._offset > _BLOCK_BYTES // 2

    def lines(self) -> tuple[list[bytes], bool]:
        """New ones, and whether they start the file, as they do again after it was replaced."""
        with self.path.open("rb") as file:
            file.seek(self._offset - len(self._last))
            if file.read(len(self._last)) != self._last:
                self._backlog, self._offset, self._last = 0, file.seek(0), b""
            block = file.read(_BLOCK_BYTES)
        lines, anew = _LINE.findall(block[: block.rfind(b"\n") + 2]), not self._offset
        if lines:
            self.in_backlog = self._offset + len(lines[0]) <= self._backlog
            self._offset += sum(map(len, lines))
            self._last = (self._last + b"".join(lines))[-_CHECKED_BYTES:]
            if not self.in_backlog:
                self.note_arrival()
        return lines, anew

    def note_arrival(self) -> None:
        self._arrivals.append(time.monotonic())

    def has_stalled(self, step_seconds: float) -> bool:
        """By the pace at which rows have come, or until that is known, by the table's own."""
        times = list(self._arrivals)
        waits = [later - earlier for earlier, later in pairwise(times[1:])]
        usual = max(waits, default=step_seconds)
        return time.monotonic() - times[-1] > max(_LEAST_STALL, _STALL_FACTOR * usual)

    def copy_of(self, lines: list[bytes]) -> Path:
        """The readers take files, and tell their kind by their names."""
        copy = Path(self._folder.name, self.path.name)
        copy.write_bytes(b"".join(lines))
        return copy

    def sheet_of(self, lines: list[bytes], headers: tuple[str, ...]) -> Sheet:
        return read_sheets(self.copy_of(lines), SILENT, headers)[0]

    def close(self) -> None:
        self._folder.cleanup()
