"""The alarm's sound."""

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from ...engine.utils.arrays import Array
from ...hardware.devices.loudspeaker import Loudspeaker
from ..widgets.worker import Worker

_RATE, _REPEAT_MILLISECONDS = 44_100, 2000
_ALARM_PITCHES, _TROUBLE_PITCHES = (880, 880, 880, 1175), (587, 440)


class Siren(QObject):
    """Without a loudspeaker, it falls back on the system's beep, and says so."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._loudspeaker: Loudspeaker | None = None
        self._worker = Worker(self)
        self._worker.failed.connect(self._do_without)
        self._timer = QTimer(self, interval=_REPEAT_MILLISECONDS)
        self._timer.timeout.connect(self.sound_once)

    @property
    def sounding(self) -> bool:
        return self._timer.isActive()

    def prepare(self, test: bool = False) -> None:
        """Opening a sound device takes a while, which an alarm must not wait for."""

        def open_it(_: object) -> None:
            self.close()
            self._loudspeaker = Loudspeaker(_RATE)

        self._worker.start(open_it, lambda _: self.sound_once() if test else None)

    def set_sounding(self, sounding: bool) -> None:
        if not sounding:
            self._timer.stop()
        elif not self.sounding:
            self._timer.start()
            self.sound_once()

    def sound_once(self) -> None:
        self._play(_ALARM_PITCHES)

    def sound_trouble(self) -> None:
        self._play(_TROUBLE_PITCHES)

    def close(self) -> None:
        loudspeaker, self._loudspeaker = self._loudspeaker, None
        if loudspeaker is not None:
            loudspeaker.close()

    def _play(self, pitches: tuple[int, ...]) -> None:
        if (loudspeaker := self._loudspeaker) is not None and loudspeaker.works:
            loudspeaker.play(_beeps(pitches))
        else:
            QApplication.beep()

    def _do_without(self, text: str) -> None:
        self.failed.emit(f"{text} Until then, an alarm has only the system's beep.")


def _beeps(pitches: tuple[int, ...]) -> Array:
    time = np.arange(int(0.16 * _RATE)) / _RATE
    tones = np.sin(2 * np.pi * np.outer(pitches, time)) * np.hanning(len(time)) ** 0.3 / 2
    return np.pad(tones, ((0, 0), (0, len(time) // 2))).reshape(-1, 1).repeat(2, axis=1)
