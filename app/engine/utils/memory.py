"""Refuses work that cannot fit in memory, before it starts."""

from contextlib import suppress
from pathlib import Path

import psutil

from ...common.errors import InputError

_ALWAYS_FITS = 100e6
_GROUPS = Path("/sys/fs/cgroup")


def free_memory() -> float:
    """What the computer has free, or less under a cap on this process or its container."""
    process = psutil.Process()
    free, used = [psutil.virtual_memory().available], process.memory_info()
    if hasattr(process, "rlimit"):
        for kind, size in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(cap - size)
    return max(0, min(free + [cap - used.rss for cap in _group_caps()]))


def fits(size: float) -> bool:
    return size <= _ALWAYS_FITS or size <= free_memory()


def require_memory(size: float, what: str, advice: str) -> None:
    if not fits(size):
        raise InputError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory, "
            f"but {free_memory() / 1e9:,.1f} GB is free. {advice}"
        )


def _group_caps() -> list[int]:
    """Linux's control groups, of either version. A parent's cap holds too."""
    files, caps = [_GROUPS / "memory/memory.limit_in_bytes"], []
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().strip().rpartition("::/")[2])
        files += [_GROUPS / folder / "memory.max" for folder in (own, *own.parents)]
    for file in files:
        with suppress(OSError, ValueError):  # absent, or "max"
            caps.append(int(file.read_text()))
    return caps
