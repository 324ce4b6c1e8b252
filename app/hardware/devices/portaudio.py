"""PortAudio, which the microphones and the loudspeaker share."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any
from weakref import WeakSet

from ...common.errors import InputError

_lock = RLock()
_streams: WeakSet[Any] = WeakSet()


@contextmanager
def portaudio() -> Iterator[Any]:
    """It notices new devices only by restarting, which would end every stream that is open."""
    with _lock:
        try:
            import sounddevice

            if all(stream.closed for stream in _streams):
                sounddevice._terminate()
                sounddevice._initialize()
        except Exception as error:  # OSError without the library; its own if it cannot start
            raise InputError(
                f"Sound cannot be used, because PortAudio is missing or did not start ({error}). "
                "Install it (libportaudio2 on Debian and Ubuntu), or use a WAV file."
            ) from error
        yield sounddevice


def started(stream: Any) -> Any:
    """Within `portaudio()`."""
    _streams.add(stream)
    try:
        stream.start()
    except BaseException:
        stream.close()
        raise
    return stream


def close_stream(stream: Any) -> None:
    with _lock:
        stream.close(ignore_errors=True)
