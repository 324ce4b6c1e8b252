"""How every kernel is compiled: cached on disk, and without the GIL so the window stays live."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be regrouped into vectors.

    Unlike a BLAS product, each row's result does not depend on how many rows there are.
    """
    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc"}}
    return cast(Function, njit(**options)(function))


def kernel_part(function: Function) -> Function:
    """A piece of a kernel in the same file, compiled into its caller.

    It may not allocate: without reference counts, passing arrays to it costs nothing.
    """
    return cast(Function, njit(error_model="numpy", forceinline=True, _nrt=False)(function))
