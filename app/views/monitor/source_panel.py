"""Chooses what to watch."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...engine.model.model import Model
from ...engine.monitoring.feed import Feed
from ...engine.monitoring.lsl_relay import StreamFacts
from ...engine.monitoring.sources import open_file
from ...engine.monitoring.stream import Stream, find_streams
from ..widgets.basic import Choice, boxed, button, column, label, row, tick_box
from ..widgets.file_dialogs import RAW_FILES, ask_to_open
from ..widgets.forms import Number
from ..widgets.worker import Worker

_KINDS = {
    "replay": "A recording, replayed",
    "table": "A table that keeps growing",
    "stream": "A live stream (LSL)",
}
_FASTEST = 1000


class SourcePanel(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._path: Path | None = None
        help = "Lab Streaming Layer (LSL) is how most EEG amplifiers and headsets share a signal."
        self.kind = Choice(_KINDS, help, "What to watch").on_change(self._switch)
        self.file = label("No file is chosen.", muted=True)
        choose = button("Choose a file…", self._choose, "The recording or the table to watch.")
        help = "1 is real time. It can be changed during the replay."
        self.speed_box = Number(0, _FASTEST, False, "×", help, 1)
        self.speed_box.setSpecialValueText("no waiting")
        self.speed_box.on_change(self.changed.emit)
        self.streams = Choice({}, "The streams that were found.", "Stream")
        self.streams.on_change(self.changed.emit)
        help = "Without this, nothing is sent beyond this computer."
        self.network = tick_box("Look on the network too", self._search, help)
        self._found = label(muted=True)
        self._again = button("Look for streams", self._search, "List the streams that are running.")
        self._worker = Worker(self)
        self._worker.failed.connect(self.failed)
        self._worker.failed.connect(self._found.clear)
        self._file_part = boxed(column(choose, self.file))
        self._speed_part = boxed(row(("Speed", self.speed_box)))
        self._stream_part = boxed(column(self.streams, self._found, self.network, self._again))
        self._locked = (self.kind, self._file_part, self._stream_part)
        self.setLayout(column(label("Watch", bold=True), *self._locked, self._speed_part))
        self._show()

    @property
    def speed(self) -> float:
        return self.speed_box.value() or math.inf

    @property
    def opener(self) -> Callable[[Model], Feed] | None:
        """None until a source is chosen."""
        if self.kind.value() != "stream":
            speed = self.speed if self.kind.value() == "replay" else None
            return partial(open_file, path=self._path, speed=speed) if self._path else None
        found: StreamFacts | None = self.streams.value()
        network = self.network.isChecked()
        return partial(Stream, name=found.name, network=network, host=found.host) if found else None

    def show_model(self, model: Model) -> None:
        """The rows of a forecast's table are days apart, and are replayed all at once."""
        self._speed_part.setEnabled(model.recipe is None or model.recipe.kind == "recordings")

    def lock(self, locked: bool) -> None:
        for part in self._locked:
            part.setEnabled(not locked)

    def _switch(self) -> None:
        self._show()
        if self.kind.value() == "stream":
            self._search()

    def _show(self) -> None:
        kind = self.kind.value()
        self._file_part.setVisible(kind != "stream")
        self._speed_part.setVisible(kind == "replay")
        self._stream_part.setVisible(kind == "stream")
        self.changed.emit()

    def _choose(self) -> None:
        if path := ask_to_open(self, "Choose what to watch", RAW_FILES):
            self._path = path
            self.file.setText(path.name)
            self.changed.emit()

    def _search(self) -> None:
        network = self.network.isChecked()
        self._offer(())
        self._found.setText("Looking…")
        self._worker.start(lambda _: find_streams(network), self._offer)

    def _offer(self, found: tuple[StreamFacts, ...]) -> None:
        afar = self.network.isChecked()
        names = {
            each: f"{each.name}{f' on {each.host}' * afar}: {each.width} channels, {each.rate:g} Hz"
            for each in sorted(found, key=lambda each: each.name)
        }
        self.streams.offer(names)
        self._found.setText("" if found else "None was found. Start the device's own program.")
        self.changed.emit()
