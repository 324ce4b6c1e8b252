"""A headset's text file, read as it is written."""

import time
from pathlib import Path

import numpy as np

from ...common.errors import InputError, explain
from ..data.recipe import Recipe
from ..importing.detect.headset_text import headset_recording
from ..model.model import Model
from ..readers.recordings.matlab import UNKNOWN_RATE
from ..readers.recordings.recording import Recording
from .feed import News, Trace, Trouble
from .live_signal import LiveSignal
from .tail import Tail

_LEAST_LINES, _RATE_TOLERANCE = 100, 0.03


class GrowingSignal:
    finished = False

    def __init__(self, model: Model, recipe: Recipe, path: Path) -> None:
        self._model, self._recipe, self._tail = model, recipe, Tail(path)
        self._signal: LiveSignal | None = None
        self._lines: list[bytes] = []  # the header and the last row read, or else all so far
        self._header, self._rate, self._time = 0, 0.0, 0.0

    @property
    def remark(self) -> str:
        return self._signal.remark if self._signal else ""

    def read(self, patience: float) -> list[News]:
        time.sleep(0 if self._tail.is_behind else patience)
        try:
            lines, anew = self._tail.lines()
        except OSError as error:
            return [Trouble(explain(error), self._time)]
        if anew and self._signal is not None:
            self._signal, self._lines = None, lines
            return [Trouble(f"“{self._tail.path.name}” was begun again.", self._time)]
        self._lines += lines
        if not lines or (self._signal is None and len(self._lines) < _LEAST_LINES):
            stalled = f"Nothing has been added to “{self._tail.path.name}”. Check the logger."
            return [Trouble(stalled, self._time)] * self._tail.has_stalled(0)
        if self._signal is None:
            return self._begin()
        try:
            return self._add(self._signal, self._recording(), known=1)
        except InputError as error:
            return [*self._signal.break_off(0), Trouble(str(error), self._time)]
        finally:
            del self._lines[self._header : -1]

    def trace(self) -> Trace | None:
        return self._signal.trace() if self._signal else None

    def close(self) -> None:
        self._tail.close()

    def _recording(self) -> Recording:
        sheet = self._tail.sheet_of(self._lines, self._recipe.reading.headers)
        self._header = self._header if self._signal else int(sheet.frame.index[0]) - 1
        return headset_recording(sheet, self._rate)

    def _begin(self) -> list[News]:
        signals, name = self._recipe.signals, self._tail.path.name
        self._rate = signals.recorded_rate
        recording = self._recording()
        # So few time stamps tell the rate only roughly.
        near = abs(recording.rate / signals.rate - 1) < _RATE_TOLERANCE
        self._rate = signals.rate if near or recording.rate == UNKNOWN_RATE else recording.rate
        self._signal = LiveSignal(self._model, name, recording.channels, self._rate, self._time)
        del self._lines[self._header : -1]
        return self._add(self._signal, recording, known=0)

    def _add(self, signal: LiveSignal, recording: Recording, known: int) -> list[News]:
        """The first `known` rows were added before. They show whether a pause follows them."""
        values = recording.read(list(range(len(recording.channels))), 0, recording.raw.n_times).T
        pauses = [round(start * recording.rate) for start, _ in recording.breaks]
        first, *rest = np.split(values, pauses)
        news = signal.add(first[known:], self._tail.in_backlog)
        for part in rest:
            news += signal.break_off(0) + signal.add(part, self._tail.in_backlog)
        self._time = signal.time
        return news
