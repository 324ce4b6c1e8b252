"""How every kernel is compiled: cached on disk, and without the GIL so the window stays live."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED_SOURCE = crc32(
    b"".join(Path(__file__).with_name(n).read_bytes() for n in ("jit.py", "simd.py"))
)


def kernel(function: Function, **options: Any) -> Function:
    # numba names its cache after the function, and would miss edits to the files shared by all.
    function.__qualname__ += f"_{_SHARED_SOURCE:x}"
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy", **options)(function))


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be regrouped into vectors.

    Unlike a BLAS product, each row's result does not depend on how many rows there are.
    """
    return kernel(function, fastmath={"reassoc"})


def kernel_part(function: Function) -> Function:
    """A piece of a kernel in the same file, compiled into its caller.

    It may not allocate: without reference counts, passing arrays to it costs nothing.
    """
    return cast(Function, njit(error_model="numpy", forceinline=True, _nrt=False)(function))
