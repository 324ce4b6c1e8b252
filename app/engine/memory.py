"""Refuses work that cannot fit in memory, before it starts."""

import psutil

from .errors import InputError

_ALWAYS_FITS = 100e6


def require_memory(size: float, what: str, advice: str) -> None:
    if size > _ALWAYS_FITS and size > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory, "
            f"but {free / 1e9:,.1f} GB is free. {advice}"
        )
