"""How every kernel is compiled: cached on disk, and without the GIL so the window stays live.

The first start waits for the compiler. It spends a second or two on each whole-array expression
or slice assignment in a kernel, so kernels keep to plain loops and leave those to their callers.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast
from zlib import crc32

from numba import config, njit

_SHARED_SOURCE = b"".join(Path(__file__).with_name(n).read_bytes() for n in ("jit.py", "simd.py"))
_PROGRAM = Path(sys.executable).name if hasattr(sys, "frozen") else ""
_EDITION = crc32(_SHARED_SOURCE + f"{config.CPU_NAME} {_PROGRAM}".encode())
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    # numba names its cache after the function, and would miss edits to the files shared by all.
    # The stand-alone app also keeps kernels apart by processor, and by which of its programs runs.
    function.__qualname__ += f"_{_EDITION:x}"
    compiled = njit(nogil=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # no folder can be written to, so every start compiles
        compiled.enable_caching()
    return cast(Function, compiled)


def filling_kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """A kernel that only fills its caller's arrays. With no memory to track, it compiles faster."""
    return kernel(function, _nrt=False, **options)


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A filling kernel whose sums may be regrouped into vectors.

    Unlike a BLAS product, each row's result does not depend on how many rows there are.
    """
    return filling_kernel(function, fastmath={"reassoc"})


def kernel_part[Function: Callable[..., Any]](function: Function) -> Function:
    """A piece of a kernel in the same file, compiled into its caller. Python cannot call it.

    It may not allocate: without reference counts, passing arrays to it costs nothing.
    """
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, njit(**options)(function))


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel has a cache, with nothing in it yet."""
    folder = compiled.stats.cache_path
    return folder is not None and not any(Path(folder).glob(f"*.{compiled.__qualname__}-*.nbi"))
