"""Times importing against the bare library read of the same file, turn and turn about."""

import tempfile
import time
from pathlib import Path
from statistics import median

import edfio
import mne
import numpy as np
import pandas as pd
from common import report, seconds

from neucube_gui.common.errors import InputError
from neucube_gui.common.progress import Progress
from neucube_gui.engine.importing.load import read_dataset

ROWS, SITES, CHANNELS, RATE, ROUNDS = 1_000_000, 100, 64, 256, 9


def write_table(path, sites):
    random = np.random.default_rng(0)
    times = pd.date_range("1990-01-01", periods=ROWS // sites, freq="D" if sites > 1 else "min")
    table = (
        {"site": np.repeat([f"site {n}" for n in range(sites)], len(times))} if sites > 1 else {}
    )
    table["date"] = np.tile(times.astype(str), sites)
    table |= {
        name: random.normal(20, 5, ROWS).round(2)
        for name in ("heat", "rain", "wind", "sun", "ozone")
    }
    pd.DataFrame(table | {"cases": random.poisson(30, ROWS)}).to_csv(path, index=False)


def write_edf(path):
    random = np.random.default_rng(0)
    signals = [
        edfio.EdfSignal(
            random.normal(0, 20, 3600 * RATE), RATE, label=f"E{n}", physical_dimension="uV"
        )
        for n in range(CHANNELS)
    ]
    edfio.Edf(signals).write(path)


def compare(what, path, bare):
    beats = []
    progress = Progress(lambda *_: beats.append(time.perf_counter()))
    bare(), read_dataset(path)
    times, waits = [], []
    for _ in range(ROUNDS):
        theirs = seconds(bare)
        beats[:] = [time.perf_counter()]
        times.append((seconds(lambda: read_dataset(path, progress=progress)), theirs))
        waits.append(np.diff([*beats, time.perf_counter()]).max())
    ratio = median(ours / theirs for ours, theirs in times)
    report(what, "{:.2f} s, bare {:.2f} s".format(*np.median(times, axis=0)))
    report("  ratio", f"{ratio:.2f}x", "2x", ratio <= 2)
    report("  longest wait for Cancel", f"{median(waits):.2f} s")


def refuse(what, path):
    start = time.perf_counter()
    try:
        read_dataset(path)
    except InputError:
        report(f"Refusing {what}", f"{time.perf_counter() - start:.3f} s")
    else:
        raise SystemExit(f"Not refused: {what}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        table, edf = Path(folder, "table.csv"), Path(folder, "hour.edf")
        for what, sites in ((f"{SITES} sites by day", SITES), ("one series by minute", 1)):
            write_table(table, sites)
            compare(f"A million rows, {what}", table, lambda: pd.read_csv(table))
        write_edf(edf)
        compare(
            "An hour of 64-channel EDF",
            edf,
            lambda: mne.io.read_raw_edf(edf, preload=True, verbose="error"),
        )
        for what, path, size in (
            ("a cut-off EDF", edf, 10**7),
            ("an empty table", table, 0),
            ("a 200 GB table", table, 2 * 10**11),
        ):
            with path.open("r+b") as file:
                file.truncate(size)
            refuse(what, path)


if __name__ == "__main__":
    main()
