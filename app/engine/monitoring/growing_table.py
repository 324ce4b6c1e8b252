"""A table that a logger keeps adding to. Its newest rows are read as for a prediction."""

import time
from pathlib import Path
from zlib import crc32

import numpy as np

from ...common.errors import InputError, TooShortError, explain
from ..data.calendar import DAY_SECONDS
from ..data.dataset import Dataset
from ..importing.load import read_files, way_of_reading
from ..model.model import Model
from ..readers.formats import STATISTICS_FILES, WORKBOOKS
from ..utils.arrays import Array
from .feed import TRACE_CHANNELS, Batch, News, Trace, Trouble
from .tail import Tail

KEPT_ROWS = 20_000
_TELLING_ROWS = 12  # with fewer, any complaint may only mean that rows are lacking
_REST_FACTOR = 5  # times as long as reading took
_USUAL_STEP_SECONDS = 60


class GrowingTable:
    remark = ""

    def __init__(self, model: Model, path: Path, follow: bool = True) -> None:
        """Unless it is to `follow` the file, it reads what is there and is finished."""
        self._how, self._path, self._follow = way_of_reading(model), path, follow
        self._headers = model.recipe.reading.headers if model.recipe else ()
        self._tail, self.finished = Tail(path), False
        self._lines: list[bytes] = []
        self._dropped, self._changed, self._rested = 0, 0, 0.0
        self._seen: set[tuple[str, int]] = set()
        self._latest: Dataset | None = None

    def read(self, patience: float) -> list[News]:
        if not self._follow:
            self.finished = True
            return self._news(self._samples(self._path), past=False)
        time.sleep(0 if self._tail.is_behind else patience)
        if (start := time.monotonic()) < self._rested:
            return []
        try:
            news = self._update()
        except (InputError, OSError) as error:
            telling = len(self._lines) >= _TELLING_ROWS or not self._is_text
            if self._latest is None and telling and not isinstance(error, TooShortError):
                raise
            waiting = self._latest is None and isinstance(error, InputError)
            news = [Trouble("Too few rows for a window so far." if waiting else explain(error))]
        self._rested = start + _REST_FACTOR * (time.monotonic() - start)
        return news

    def trace(self) -> Trace | None:
        if (samples := self._latest) is None:
            return None
        values = samples.values[-1, : samples.lengths[-1], :TRACE_CHANNELS].T
        steps = np.arange(1 - values.shape[1], 1)
        site = "" if samples.groups is None else str(samples.groups[-1])
        return Trace(samples.variables[:TRACE_CHANNELS], steps, values, "steps", site)

    def close(self) -> None:
        self._tail.close()

    @property
    def _is_text(self) -> bool:
        return self._path.suffix.lower() not in WORKBOOKS + STATISTICS_FILES

    def _update(self) -> list[News]:
        if not self._is_text:  # such a file is written whole each time
            before, self._changed = self._changed, self._path.stat().st_mtime_ns
            if before != self._changed:
                self._tail.note_arrival()
                return self._news(self._samples(self._path), past=not before)
            return self._stall()
        lines, anew = self._tail.lines()
        if not lines:
            return self._stall()
        if anew:
            self._lines, self._dropped = [], 0
        self._lines += lines
        if self._tail.is_behind:
            self._trim()
            return []
        news = self._news(self._samples(self._tail.copy_of(self._lines)), self._tail.in_backlog)
        if self._trim():  # the rows that are left may be numbered anew
            self._news(self._samples(self._tail.copy_of(self._lines)), past=True)
        return news

    def _trim(self) -> bool:
        if len(self._lines) < 2 * KEPT_ROWS:
            return False
        header = int(self._tail.sheet_of(self._lines[:200], self._headers).frame.index[0]) - 1
        self._dropped += len(self._lines) - header - KEPT_ROWS
        del self._lines[header:-KEPT_ROWS]
        return True

    def _samples(self, path: Path) -> Dataset:
        return read_files([path], self._how, predicting=True)

    def _news(self, samples: Dataset, past: bool) -> list[News]:
        """A window whose values have changed is new too, as when an hour's mean gains a row."""
        keys = list(zip(samples.sample_names.tolist(), map(crc32, samples.values), strict=True))
        rows = np.flatnonzero([key not in self._seen for key in keys])
        self._seen = set(keys)
        if not len(rows):
            return [Trouble("The new rows make no whole window. There may be a gap before them.")]
        times = self._times(samples)
        rows = rows[times[rows].argsort(kind="stable")]
        self._latest = samples[rows[-1:]]
        over = past * int((times[rows] < times[rows[-1]]).sum())  # the newest speak of the present
        return [Batch(samples[rows], times[rows], np.full(len(rows), ""), over)]

    def _times(self, samples: Dataset) -> Array:
        if (timeline := samples.timeline) is None:
            return np.asarray(samples.lengths + np.arange(len(samples)) * (samples.groups is None))
        return timeline.end + 1 + self._dropped if timeline.dates is None else timeline.dates

    def _stall(self) -> list[News]:
        step, latest = float(_USUAL_STEP_SECONDS), self._latest
        if latest and latest.recipe and latest.timeline and latest.timeline.dates is not None:
            step = DAY_SECONDS * latest.recipe.reading.spacing or step
        stalled = f"Nothing has been added to “{self._path.name}”. Check the logger."
        return [Trouble(stalled)] * self._tail.has_stalled(step)
