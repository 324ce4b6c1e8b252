"""Plays a recording as if it were arriving now."""

import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

from ...common.errors import InputError
from ..data.recipe import Recipe
from ..importing.job import ImportJob
from ..importing.load import way_of_reading
from ..importing.recordings.build import settled_signals
from ..importing.recordings.cleaning import Cleaned
from ..importing.source import open_source
from ..model.model import Model
from .cutter import Cutter, require_continuous
from .feed import News, Trace, Trouble

_MOST_VALUES = 500_000  # at one go, so that a fast replay can be stopped
_TICK = 0.02


class Replay:
    """Bad channels and blinks are found in the whole file, as for a prediction."""

    def __init__(self, model: Model, path: Path, speed: float) -> None:
        """`speed` is 1 for real time, and may be infinite."""
        how = way_of_reading(model)
        with redirect_stdout(sys.stderr):
            source = open_source([path]).read_as(how)
        if len(source.recordings) != 1:
            raise InputError(
                f"“{path.name}” holds {len(source.recordings)} recordings. Choose one to replay."
            )
        recipe = how if isinstance(how, Recipe) else source.propose(how, strict=False).recipe
        if recipe.kind != "recordings":
            raise InputError("This model learned from tables, not recordings. Choose a table.")
        signals = settled_signals(source.recordings, ImportJob(recipe, predicting=True))
        require_continuous(signals)
        self._cleaned = Cleaned.of(source.recordings[0], signals)
        self._stretches = list(self._cleaned.recording.stretches)
        if not any(
            self._cleaned.length_of(s) >= signals.length * signals.rate - 1 for s in self._stretches
        ):
            raise InputError(
                f"“{path.name}” has no unbroken {signals.length:g} s, which one window needs. "
                "Choose a longer recording."
            )
        self.speed, self.finished = speed, False
        self._clock: float | None = None
        self._played: float = 0  # time points
        self._begin_stretch()

    @property
    def remark(self) -> str:
        return self._cutter.remark(self._cleaned)

    def read(self, patience: float) -> list[News]:
        rate, end = self._cleaned.recording.rate, self._stretches[0][1]
        most, before = _MOST_VALUES / len(self._cleaned.places), self._clock or time.monotonic()
        time.sleep(
            max(0, before + min(patience, _TICK, most / rate / self.speed) - time.monotonic())
        )
        self._clock = time.monotonic()
        passed = max(1e-6, self._clock - before)
        self._played = min(end, self._played + min(most, passed * self.speed * rate))
        news: list[News] = [
            *self._cutter.cut(self._cleaned, int(self._played), self._played == end)
        ]
        if self._played == end and len(self._stretches) > 1:
            news.append(Trouble("The recording has a gap here.", end / rate))
            del self._stretches[0]
            self._begin_stretch()
        else:
            self.finished = self._played == end
        return news

    def trace(self) -> Trace:
        return self._cutter.trace(self._cleaned, int(self._played))

    def close(self) -> None:
        """The file is open only while it is read."""

    def _begin_stretch(self) -> None:
        start, rate = self._stretches[0][0], self._cleaned.recording.rate
        self._cutter = Cutter(self._cleaned.signals, rate, start, start / rate)
        self._played = float(start)
