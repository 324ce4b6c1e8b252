"""The monitor's log: a table to which each row is added at once, so that a kill loses none."""

import os
from datetime import datetime
from pathlib import Path
from threading import Lock

from ...common.errors import InputError, explain
from ..reporting.prediction_tables import csv_text

_HEADER = csv_text([["logged", "time", "site", "event", "alarm", "answer", "risk", "note"]])


class Log:
    """An earlier log is continued. A failed write is kept as `fault`, and stops no watch."""

    def __init__(self, path: Path) -> None:
        self.path, self.fault, self._lock = path, "", Lock()
        start = _HEADER.encode("utf-8-sig")  # Excel needs the mark to read beyond ASCII
        with path.open("a+b") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            if size and file.read(len(start)) != start:
                raise InputError(
                    f"“{path.name}” exists, and is no monitor's log. Choose a new name."
                )
            file.seek(max(0, size - 1))
            file.write(b"\n" * (file.read(1) != b"\n") if size else start)

    def write(self, rows: list[list[object]], lasting: bool = False) -> None:
        """Rows that must be `lasting` outlive a power cut too."""
        now = datetime.now().astimezone().isoformat(" ", "milliseconds")
        try:
            with self._lock, self.path.open("ab") as file:
                file.write(csv_text([now, *row] for row in rows).encode())
                if lasting:
                    file.flush()
                    os.fsync(file.fileno())
            self.fault = ""
        except OSError as error:
            self.fault = f"The log is not being written. {explain(error)}"
