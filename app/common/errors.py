"""Failures that the user can mend."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad data, settings or files. The message names the cause and the next step."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    items = [str(name) for name in names]
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def explain(error: Exception) -> str:
    """What to tell the user about any failure."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Use fewer samples, shorter ones or a smaller cube."
    if isinstance(error, OSError):
        subject = f"“{error.filename}”" if error.filename else "A file"
        return (
            f"{subject} could not be used: {error.strerror or error}. "
            "Check its name, your permissions and the free space, then try again."
        )
    return (
        "NeuCube GUI met a fault of its own; your data and earlier results are unchanged. "
        f"Please report it with this text: {type(error).__name__}: {error}"
    )
