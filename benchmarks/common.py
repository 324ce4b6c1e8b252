"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np

_MEASURED = """
import sys
from common import peak_gigabytes
from neucube_gui.cli import main
status = main(sys.argv[1:])
print(peak_gigabytes())
sys.exit(status)
"""


def reference_data():
    if "NEUCUBE_REFERENCE_DATA" not in os.environ:
        raise SystemExit("Set NEUCUBE_REFERENCE_DATA to the folder of reference data.")
    return Path(os.environ["NEUCUBE_REFERENCE_DATA"])


def seconds(work, repeats=1):
    """The median time of `work`. With repeats, a first run that compiles is left out."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[-repeats:])


def peak_gigabytes():
    """Of this process, on Linux. `ru_maxrss` would start from the size of the one that began it."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def run_command(*words):
    """Its seconds and its peak gigabytes, in a process of its own."""
    line, began = [sys.executable, "-c", _MEASURED, *words], time.perf_counter()
    said = subprocess.run(line, check=True, capture_output=True, cwd=Path(__file__).parent)
    return time.perf_counter() - began, float(said.stdout.split()[-1])


@contextmanager
def threads(count):
    with patch.dict(os.environ, NEUCUBE_THREADS=str(count)):
        yield


def peer(script, *arguments):
    """Runs a script of peers/ in an environment of its own, and returns what it reports."""
    command = ["uv", "run", "--quiet", Path(__file__).parent / "peers" / script, *arguments]
    output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(output.stdout.splitlines()[-1])


def peer_on(arrays, script, *arguments):
    """The script's first argument is an .npz file of the arrays."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/job.npz", **arrays)
        return peer(script, f"{folder}/job.npz", *arguments)


def report(what, figure, target="", met=True):
    print(
        f"{what:<58} {figure:>16}  {target and f'target {target}: ' + ('met' if met else 'MISSED')}"
    )
