"""`monitor` on a real LSL stream of simulated EEG, 64 channels at 500 Hz, killed halfway.

The argument is the minutes to run; by default, 20. It runs in a network of its own (Linux only).
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from common import reference_data, report

from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.storage.model_file import save_model

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.raw_files import write_edf
from support.streams import OWN_NETWORK, Monitor, is_isolated, start_outlet

RATE = 500
NAMES = (
    "Fp1 Fpz Fp2 AF7 AF3 AFz AF4 AF8 F7 F5 F3 F1 Fz F2 F4 F6 F8 FT7 FC5 FC3 FC1 FCz FC2 FC4 FC6 "
    "FT8 T7 C5 C3 C1 Cz C2 C4 C6 T8 TP7 CP5 CP3 CP1 CPz CP2 CP4 CP6 TP8 P9 P7 P5 P3 P1 Pz P2 P4 "
    "P6 P8 P10 PO7 PO3 POz PO4 PO8 O1 Oz O2 Iz"
)


def train(folder):
    names, times, onsets = NAMES.split(), np.arange(300 * RATE) / RATE, (30, 100, 170, 240)
    values = np.random.default_rng(1).normal(0, 15, (len(names), len(times)))
    during = sum((times >= onset) & (times < onset + 20) for onset in onsets)
    values[names.index("C3")] += 40 * np.sin(6 * np.pi * times) * during
    path = write_edf(
        folder / "known.edf", values, names, RATE, [(at, 20, "attack") for at in onsets]
    )
    save_model(fit_model(read_dataset(path), Settings.of()), model := folder / "model.neucube")
    return model


def follow(monitor, minutes):
    """Each risk's delay, and at each the wall clock, the CPU seconds and the memory."""
    outlet = start_outlet("cap", RATE, ",".join(NAMES.split()))
    began, rows = float(outlet.stdout.readline()), []
    whole = psutil.Process(monitor.process.pid)
    parts, origin = [whole, *whole.children()], None
    while time.monotonic() - began < 60 * minutes:
        line = monitor.until(lambda line: line["risk"] is not None)
        delay = time.monotonic() - began
        origin = line["time"] - 2 if origin is None else origin  # the first window ends at 2 s
        used = sum(sum(each.cpu_times()[:2]) for each in parts)
        memory = sum(each.memory_info().rss for each in parts) / 1e6
        rows.append((delay - (line["time"] - origin), time.monotonic(), used, memory))
    outlet.kill()
    outlet.communicate()
    return np.array(rows)


def stream(folder, minutes):
    with Monitor(train(folder), "lsl:cap", "--log", folder / "log.csv") as monitor:
        first = follow(monitor, minutes / 2)
        monitor.until(lambda line: "lost" in (line["problem"] or ""))
        second = follow(monitor, minutes / 2)
    delays, clock, used, memory = np.vstack([first, second]).T
    figure = " / ".join(f"{1000 * each:.0f}" for each in np.quantile(delays, (0.5, 0.99, 1)))
    what = f"Last sample to risk, {len(delays)} windows: median / 99% / most"
    report(what, f"{figure} ms", "50 ms", delays.max() < 0.05)
    late = np.flatnonzero(delays >= 0.05)
    report("  windows that took 50 ms or more", f"{len(late)}")
    for number in late:
        report(f"    window {number + 1}", f"{1000 * delays[number]:.0f} ms")
    share = np.ptp(used) / np.ptp(clock)
    report("Share of one core, both processes", f"{share:.1%}", "20%", share <= 0.2)
    report(
        "Memory after two minutes, and at the end", f"{memory[:60][-1]:.0f}, {memory[-1]:.0f} MB"
    )
    report("From the kill to the next risk", f"{second[0, 1] - first[-1, 1]:.1f} s")
    report("False alarms", f"{sum(line['alarm'] for line in monitor.lines)}")


def seizure(folder):
    data, model = reference_data() / "recordings/seizure", folder / "seizure.neucube"
    save_model(fit_model(read_dataset(data / "train"), Settings.of()), model)
    with Monitor(model, data / "new", "--fast") as monitor:
        monitor.until(lambda line: line["time"] >= 1500)
    alarms = np.array([line["alarm"] for line in monitor.lines], int)
    raised = np.array([line["time"] for line in monitor.lines])[np.diff(alarms, prepend=0) > 0]
    delay = raised[raised > 1100].min() - 1100
    report("The replayed seizure alarms after", f"{delay:.0f} s", "15 s", delay <= 15)
    report("  false alarms in 25 minutes", f"{len(raised) - 1}")


if __name__ == "__main__":
    if not is_isolated():
        os.execvp(OWN_NETWORK[0], [*OWN_NETWORK, sys.executable, *sys.argv])
    with tempfile.TemporaryDirectory() as name:
        seizure(Path(name))
        stream(Path(name), float(sys.argv[1]) if sys.argv[1:] else 20)
