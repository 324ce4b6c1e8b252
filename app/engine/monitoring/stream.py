"""A Lab Streaming Layer stream as a monitor's source."""

import time
from contextlib import closing
from typing import Any

import numpy as np

from ...common.errors import InputError, listing
from ..model.model import Model
from ..readers.recordings.channels import Channel, kind_of, scale_of
from ..utils.arrays import Array
from .feed import News, Trace, Trouble
from .live_signal import LiveSignal
from .lsl_relay import Missing, Relay, StreamFacts, send_list, send_samples

_STALLED_SECONDS, _GAP_SECONDS = 2, 0.25  # or ten values, if that is longer


def find_streams(network: bool) -> tuple[StreamFacts, ...]:
    with closing(Relay(send_list, network)) as relay:
        return tuple(_received(relay))


def _received(relay: Relay) -> Any:
    try:
        message = relay.pipe.recv()
    except EOFError:
        message = "Lab Streaming Layer's library stopped working. Try again."
    if isinstance(message, str):
        raise InputError(message)
    return message


class Stream:
    """Its time counts from the first value that was received."""

    finished = False

    def __init__(self, model: Model, name: str, network: bool, host: str = "") -> None:
        self._model, self._name, self._network = model, name, network
        self._relay = Relay(send_samples, network, name, host)
        self._facts: StreamFacts | None = None  # while it is connected
        self._signal: LiveSignal | None = None  # once values have come
        self._time, self._heard, self._stamp = 0.0, time.monotonic(), 0.0
        self._ever = False

    @property
    def remark(self) -> str:
        return self._signal.remark if self._signal else ""

    def read(self, patience: float) -> list[News]:
        if self._relay.pipe.poll(patience):
            match message := _received(self._relay):
                case StreamFacts():
                    self._facts, self._signal = message, None
                    self._time, self._heard = self._now, time.monotonic()
                case Missing(others):
                    self._facts = self._signal = None
                    return [Trouble(self._why_missing(others), self._now)]
                case values, stamps:
                    return self._add(values, stamps)
        silent = time.monotonic() - self._heard
        if self._facts and silent > max(_STALLED_SECONDS, 10 / self._facts.rate):
            return [Trouble(f"“{self._name}” has stalled. Check the device.", self._now)]
        return []

    def trace(self) -> Trace | None:
        return self._signal.trace() if self._signal else None

    def close(self) -> None:
        self._relay.close()

    @property
    def _now(self) -> float:
        return round(self._time + self._ever * (time.monotonic() - self._heard), 3)

    def _add(self, values: Array, stamps: Array) -> list[News]:
        facts = self._facts
        assert facts is not None
        if self._signal is None:
            origin = max(self._time, self._now - len(values) / facts.rate)
            channels = [
                Channel(label or f"channel {number}", kind_of(label, kind or "eeg"), scale_of(unit))
                for number, (label, kind, unit) in enumerate(facts.channels, 1)
            ]
            self._signal = LiveSignal(self._model, self._name, channels, facts.rate, origin)
            self._stamp = stamps[0]
        waits = np.diff(stamps, prepend=self._stamp) - 1 / facts.rate
        gaps = np.flatnonzero(waits > max(_GAP_SECONDS, 10 / facts.rate))
        first, *rest = np.split(values, gaps)
        news = self._signal.add(first)
        for lost, part in zip(waits[gaps].tolist(), rest, strict=True):
            news += self._signal.break_off(lost) + self._signal.add(part)
        self._time, self._heard, self._stamp = self._signal.time, time.monotonic(), stamps[-1]
        self._ever = True
        return news

    def _why_missing(self, others: tuple[StreamFacts, ...]) -> str:
        names = [each.name for each in others]
        if names.count(self._name) > 1:
            return f"Several streams are called “{self._name}”. Rename or stop the others."
        if self._ever:
            return f"“{self._name}” was lost. It is taken up again as soon as it is back."
        place = "on the network" if self._network else "on this computer"
        there = f" There are: {listing(sorted(names))}." * bool(names)
        return (
            f"No stream {place} is called “{self._name}” yet.{there} Start it, or check its name."
        )
