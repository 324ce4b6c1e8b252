"""Failures of the head that the user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class HardwareError(ValueError):
    """A bad file or device. The message names the cause and the next step."""


@contextmanager
def reading(path: Path, kind: str, advice: str) -> Iterator[None]:
    """Turns any failure to read `path` into a message: decoders raise errors of every kind."""
    if not path.is_file():
        raise HardwareError(f"There is no file “{path}”. Check its name, or choose it again.")
    try:
        yield
    except (HardwareError, PermissionError):
        raise
    except Exception as error:
        raise HardwareError(f"“{path.name}” is damaged, or is not {kind}. {advice}") from error
