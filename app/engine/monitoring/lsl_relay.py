"""All use of Lab Streaming Layer's library, in a process of its own.

The library reads where it may look for streams only once. A new process is the only way to let a
user widen the search to the network, or narrow it again.
"""

import multiprocessing
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

# A query to the shared port reaches only one outlet, so each outlet's own port is asked too.
_THIS_COMPUTER = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
MachineAddresses = {127.0.0.1}
[lab]
KnownPeers = {127.0.0.1}
[tuning]
MulticastMinRTT = 0.1
[log]
level = -3
"""
_SEARCH_SECONDS, _GATHER_SECONDS, _BUFFER_SECONDS, _GIVE_UP_SECONDS = 0.6, 0.01, 30, 10


@dataclass(frozen=True)
class StreamFacts:
    name: str
    host: str
    rate: float
    width: int
    channels: tuple[tuple[str, str, str], ...] = ()  # label, type and unit; once connected


@dataclass(frozen=True)
class Missing:
    """The stream was lost, or was not found."""

    others: tuple[StreamFacts, ...]  # the signals that were


class Relay:
    """Receives what `work` sends from the other process."""

    def __init__(self, work: Callable[..., None], network: bool, *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe(duplex=False)
        job = (work, network, far_end, *arguments)
        self._process = context.Process(target=_run, args=job, daemon=True)
        self._process.start()
        far_end.close()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _run(work: Callable[..., None], network: bool, pipe: Any, *arguments: object) -> None:
    with redirect_stdout(sys.stderr), suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            import pylsl
        except (RuntimeError, OSError) as error:
            pipe.send(
                f"Lab Streaming Layer's library did not load ({error}). Install the app again."
            )
            return
        if not network:
            pylsl.set_config_content(_THIS_COMPUTER)
        work(pylsl, pipe.send, *arguments)


def send_list(pylsl: Any, send: Callable[[object], None]) -> None:
    send(tuple(map(_facts, _signals(pylsl, 2 * _SEARCH_SECONDS))))


def send_samples(pylsl: Any, send: Callable[[object], None], name: str, host: str) -> None:
    """Finds the stream again whenever it is lost, but never on another computer."""
    while True:
        found = _signals(pylsl, _SEARCH_SECONDS)
        named = [each for each in found if each.name() == name and host in ("", each.hostname())]
        if len(named) == 1:
            host = named[0].hostname()
            with suppress(pylsl.util.LostError, pylsl.util.TimeoutError):
                _follow(pylsl.StreamInlet(named[0], _BUFFER_SECONDS, recover=False), send)
            found = []
        send(Missing(tuple(map(_facts, found))))


def _follow(inlet: Any, send: Callable[[object], None]) -> None:
    info = inlet.info(_GIVE_UP_SECONDS)
    described, channel = [], info.desc().child("channels").child("channel")
    while not channel.empty():
        described.append(tuple(map(channel.child_value, ("label", "type", "unit"))))
        channel = channel.next_sibling("channel")
    if len(described) != info.channel_count():
        described = [("", "", "")] * info.channel_count()
    send(_facts(info, tuple((label, kind or info.type(), unit) for label, kind, unit in described)))
    inlet.open_stream(_GIVE_UP_SECONDS)
    heard, patience = time.monotonic(), max(_GIVE_UP_SECONDS, 10 / info.nominal_srate())
    while time.monotonic() - heard < patience:  # a pulled cable raises nothing
        values, stamps = inlet.pull_chunk(0.5, 4096, min_samples=1, as_numpy=True)
        if len(stamps):
            send((values, stamps))
            heard = time.monotonic()
            time.sleep(_GATHER_SECONDS)


def _signals(pylsl: Any, seconds: float) -> list[Any]:
    """Markers and other streams without a steady rate are passed over."""
    found = pylsl.resolve_streams(seconds)
    return [s for s in found if s.nominal_srate() > 0 and s.channel_format() != pylsl.cf_string]


def _facts(info: Any, channels: tuple[tuple[str, str, str], ...] = ()) -> StreamFacts:
    return StreamFacts(
        info.name(), info.hostname(), info.nominal_srate(), info.channel_count(), channels
    )
