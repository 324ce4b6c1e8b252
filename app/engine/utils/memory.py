"""Refuses work that cannot fit in memory, before it starts."""

import psutil

from ...common.errors import InputError

_ALWAYS_FITS = 100e6


def fits(size: float) -> bool:
    return size <= _ALWAYS_FITS or size <= psutil.virtual_memory().available


def require_memory(size: float, what: str, advice: str) -> None:
    if not fits(size):
        free = psutil.virtual_memory().available
        raise InputError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory, "
            f"but {free / 1e9:,.1f} GB is free. {advice}"
        )
