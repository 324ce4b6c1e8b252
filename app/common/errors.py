"""Failures that the user can mend."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Bad data, settings, files or devices. The message names the cause and the next step."""


class TooShortError(InputError):
    """Nothing is wrong with the data, except that there is not yet enough of it."""


class OpenQuestion(InputError):
    """The files leave one choice of the recipe open, and a wrong guess would change the result."""

    path: str  # of that choice


class UnclearDates(OpenQuestion):
    path = "reading.date_order"


class UnknownRate(OpenQuestion):
    path = "signals.recorded_rate"


class DamageError(InputError):
    """The parts of a stored value contradict each other, so that no kernel may be given it."""


@contextmanager
def reading(path: Path, kind: str, advice: str) -> Iterator[None]:
    """For a library's decoder, which meets a damaged file with almost any kind of error."""
    if not path.exists():  # some formats are folders
        raise InputError(f"There is no file “{path}”. Check its name, or choose it again.")
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        cause = str(error)[:160] or type(error).__name__
        raise InputError(
            f"“{path.name}” is not {kind}, or is damaged ({cause}). {advice}"
        ) from None


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    items = [str(name) for name in names]
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def counted(count: float, noun: str) -> str:
    """As in “1 row” and “2,000 rows”."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def without_options(message: str) -> str:
    """For the window, whose users have no use for an aside on the command line."""
    return re.sub(r" \([^()]* on the command line\)", "", message)


def explain(error: Exception) -> str:
    """What to tell the user about any failure."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Use fewer samples, shorter ones or a smaller cube."
    if isinstance(error, OSError):
        subject = f"“{error.filename}”" if error.filename else "A file"
        advice = "Check its name, your permissions and the free space, then try again."
        if isinstance(error, PermissionError):  # which is also how Windows reports a file in use
            advice = f"If another program has it open, such as Excel, close it there. {advice}"
        return f"{subject} could not be used: {error.strerror or error}. {advice}"
    return (
        "NeuCube GUI met a fault of its own; your data and earlier results are unchanged. "
        f"Please report it with this text: {type(error).__name__}: {error}"
    )
