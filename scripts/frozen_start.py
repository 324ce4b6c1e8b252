"""Runs first in the stand-alone app, so that it can use the kernels that were compiled with it."""

import os
import platform

from llvmlite.binding import get_host_cpu_features

LEVEL, ITS_FEATURES = "x86-64-v3", ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe")

if platform.machine().lower() in ("x86_64", "amd64"):
    features = get_host_cpu_features()
    # With AVX-512 a processor is better served by kernels of its own, so only the build skips it.
    plain = not features.get("avx512f") or "NEUCUBE_BUILDING" in os.environ
    if plain and all(map(features.get, ITS_FEATURES)):
        os.environ.update(NUMBA_CPU_NAME=LEVEL, NUMBA_CPU_FEATURES="")
