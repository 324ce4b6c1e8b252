"""Scrolls through the recordings. A drag marks a stretch, and a click drops a channel."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QScrollBar, QWidget

from ...common.progress import Progress
from ...engine.data.recipe import Mark
from ...engine.importing.recordings.excerpts import Excerpt, SignalReader
from ...engine.readers.formats import distinct_endings
from ...engine.readers.recordings.recording import Span
from ..widgets.basic import STRETCH, Choice, button, column, described, label, row
from ..widgets.deferred import Deferred
from ..widgets.forms import Number
from .plan import ImportPlan
from .signal_plot import SignalPlot

_BAD, _MOST_ROWS, _STEPS = "Bad stretch", 24, 10  # the last is the scroll bar's, in a second
_SECONDS = (2, 5, 10, 30, 60, 300)
_VIEWS = {(False, True): "Cleaned", (True, False): "As recorded", (True, True): "Both"}
_HINT = "Drag across a stretch to mark it. Click a channel to drop it, or to take it back."


class SignalViewer(QWidget):
    marked = Signal(object)  # a Mark
    unmarked = Signal()
    channels_chosen = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self._plan: ImportPlan | None = None
        self.shown: tuple[SignalReader, Excerpt, Span] | None = None
        self.recording = Choice(help="The recording to show.", name="Recording")
        self.seconds = Choice({s: f"{s} s" for s in _SECONDS}, "How much to show.", "Seconds")
        self.seconds.show_value(10)
        self.view = Choice(_VIEWS, "Cleaned signals are blue, and recorded ones grey.", "Show")
        self.scale = Number(0, 1e9, False, "µV", "How many microvolts fill a row.")
        self.scale.setSpecialValueText("automatic")
        help = "What a drag marks: a bad stretch, which no epoch uses, or any label that you type."
        self.label = described(QComboBox(editable=True), "Mark as", help)
        self.label.addItem(_BAD)
        self.label.setMinimumContentsLength(12)
        self.undo = button("Undo a mark", self.unmarked.emit, "Takes back the last mark.")
        self.time = described(QScrollBar(Qt.Orientation.Horizontal), "Time")
        self.rows = described(QScrollBar(Qt.Orientation.Vertical), "Channels")
        self.time.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.plot, self._note = SignalPlot(), label(_HINT, size=0.92, muted=True)
        top = row(self.recording, self.seconds, self.view, ("Scale", self.scale), STRETCH)
        top.setStretch(0, 2)
        middle = row(self.plot, self.rows, spacing=0, grow=self.plot)
        below = row(self._note, ("Mark as", self.label), self.undo, grow=self._note)
        self.setLayout(column(top, middle, self.time, below, margin=4, spacing=3, grow=middle))

        self._deferred = Deferred(self, self._show, self._note.setText)
        self.recording.on_change(self._fit)
        self.seconds.on_change(self._fit)
        self.view.on_change(self._draw)
        self.scale.on_change(self._draw)
        self.time.valueChanged.connect(self._request)
        self.rows.valueChanged.connect(self._draw)
        self.plot.outdated.connect(self._draw)
        self.plot.gestures.dragged.connect(self._mark)
        self.plot.gestures.clicked.connect(self._toggle)
        self.plot.gestures.scrolled.connect(self._scroll)

    def show_plan(self, plan: ImportPlan) -> None:
        self._plan = plan
        names = distinct_endings([each.path for each in plan.source.recordings])
        self.recording.offer(dict(enumerate(names)))
        self.undo.setEnabled(bool(plan.source.marks))
        known = {self.label.itemText(place) for place in range(self.label.count())}
        self.label.addItems([n for n in plan.proposal.recipe.signals.annotations if n not in known])
        self._fit()

    @property
    def _reader(self) -> SignalReader | None:
        readers = self._plan.readers if self._plan else ()
        return readers[self.recording.value()] if readers else None

    def _fit(self) -> None:
        if (reader := self._reader) is None:
            return
        page, hidden = _STEPS * self.seconds.value(), len(reader.recording.channels) - _MOST_ROWS
        with QSignalBlocker(self.time), QSignalBlocker(self.rows):
            self.time.setRange(0, max(0, int(np.ceil(_STEPS * reader.recording.seconds)) - page))
            self.time.setPageStep(page)
            self.time.setSingleStep(page // 10)
            self.rows.setRange(0, max(0, hidden))
            self.rows.setPageStep(_MOST_ROWS)
        self.rows.setVisible(hidden > 0)
        self._request()

    def _scroll(self, notches: float) -> None:
        self.time.setValue(self.time.value() + round(notches * self.time.singleStep()))

    def _request(self) -> None:
        if (reader := self._reader) is not None:
            start = self.time.value() / _STEPS
            self._deferred.request(partial(_read, reader, (start, start + self.seconds.value())))

    def _show(self, shown: tuple[SignalReader, Excerpt, Span]) -> None:
        self.shown = shown
        self._note.setText(_HINT)
        self._draw()

    def _draw(self) -> None:
        if self.shown is not None:
            reader, first = self.shown[0], self.rows.value()
            rows = range(len(reader.recording.channels))[first : first + _MOST_ROWS]
            roomy = self.shown[1].usual_size * max(6, 20 / np.sqrt(max(1, len(rows))))
            microvolts = self.scale.value() or float(f"{roomy:.1g}")
            self.plot.show_excerpt(*self.shown, rows or range(1), microvolts, self.view.value())

    def _mark(self, start: float, stop: float) -> None:
        if self.shown is not None:
            recording, text = self.shown[0].recording, self.label.currentText().strip()
            start, stop = np.clip([start, stop], 0, recording.seconds).round(3).tolist()
            if stop > start:
                name = "" if text == _BAD else text
                self.marked.emit(Mark(recording.fingerprint, start, stop - start, name))

    def _toggle(self, height: float) -> None:
        if self.shown is None:
            return
        reader, place = self.shown[0], self.rows.value() + round(height)
        if height > -0.5 and place < len(names := reader.recording.names):
            kept = zip(reader.signals.channels, reader.used, strict=True)
            chosen = {own: name for name, own in kept}
            if chosen.pop(place, None) is None:
                chosen[place] = names[place]
            self.channels_chosen.emit([chosen[own] for own in sorted(chosen)])


def _read(reader: SignalReader, span: Span, _: Progress) -> tuple[SignalReader, Excerpt, Span]:
    return reader, reader.excerpt(*span), span
