"""Small raw tables and recordings, written as real files."""

import edfio
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.importing.load import read_files
from support.planted import ELECTRODES


def weather(days=60, sites=("Malmö", "Lund"), seed=0, start="2023-12-01"):
    random = np.random.default_rng(seed)
    dates = pd.date_range(start, periods=days)
    rows = days * len(sites)
    return pd.DataFrame(
        {
            "site": np.repeat(sites, days),
            "date": np.tile(dates, len(sites)),
            "temp": random.normal(2, 6, rows).round(1),
            "rain": random.exponential(700, rows).round(2),
            "cases": random.integers(0, 3000, rows),
        }
    )


def saved(frame, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=False, **options)
    return path


def imported(*paths, roles=None, **changes):
    """In the names of changes, __ stands for a dot."""
    named = {name.replace("__", "."): value for name, value in changes.items()}
    return read_files(paths, RecipeOverrides(roles or {}, named))


def write_edf(path, signals=None, labels=("Fp1", "C3", "O2"), rate=100, notes=(), hertz=10):
    """`signals` are channels x time, in microvolts; by default, 10 s of a noisy rhythm."""
    if signals is None:
        random = np.random.default_rng(list(path.name.encode()))
        rhythm = 20 * np.sin(2 * np.pi * hertz * np.arange(10 * rate) / rate)
        signals = rhythm + random.normal(0, 4, (len(labels), len(rhythm)))
    channels = [
        edfio.EdfSignal(
            np.asarray(signal, float),
            rate,
            label=label,
            physical_dimension="uV",
            physical_range=(-2000, 2000),
        )
        for signal, label in zip(signals, labels, strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    annotations = [edfio.EdfAnnotation(*note) for note in notes] or None
    edfio.Edf(channels, patient=edfio.Patient(name="Jane_Doe"), annotations=annotations).write(path)
    return path


def write_attacks(path, onsets, seconds=300, marked=True):
    """Simulated: noise, with 20 s of a strong slow rhythm from each onset."""
    times = np.arange(100 * seconds) / 100
    during = sum((times >= onset) & (times < onset + 20) for onset in onsets)
    noise = np.random.default_rng(list(path.name.encode())).normal(0, 15, (2, len(times)))
    values = noise + [[40], [10]] * np.sin(6 * np.pi * times) * during
    notes = [(onset, 20, "attack") for onset in onsets] * marked
    return write_edf(path, values, ("C3", "O2"), notes=notes)


def write_clinic(folder, people=3):
    """A folder per class, with files named after people."""
    for label, hertz in (("slow", 4), ("fast", 20)):
        for person in range(people):
            write_edf(folder / label / f"Smith{label[0]}{person}.edf", hertz=hertz)
    return folder


def write_ward(folder, people=8):
    """Recordings named after patients, beside their participants table."""
    rows = [
        (f"Jones{n}", 30 + 5 * n, "FM"[n // 2 % 2], ("slow", "fast")[n % 2]) for n in range(people)
    ]
    for name, *_, label in rows:
        write_edf(folder / f"{name}.edf", hertz=4 if label == "slow" else 20)
    saved(pd.DataFrame(rows, columns=["Patient", "Age", "Sex", "Diagnosis"]), folder / "people.csv")
    return folder


def write_scalp(path, without=(), rate=100):
    """One source that all electrodes share, so that any can be rebuilt from the others."""
    random = np.random.default_rng(list(path.name.encode()))
    labels = [name for name in ELECTRODES if name not in without]
    signals = random.normal(0, 20, 10 * rate) + random.normal(0, 2, (len(labels), 10 * rate))
    return write_edf(path, signals, labels, rate)


def stays(count):
    """A day of hourly charts for each patient, from 1 March on. Those who die run faster pulses."""
    random, (person, hour) = np.random.default_rng(count), np.divmod(np.arange(24 * count), 24)
    return pd.DataFrame(
        {
            "patient": np.char.mod("P%02d", person),
            "time": pd.Timestamp("2024-03-01 06:00") + pd.to_timedelta(24 * person + hour, "h"),
            "sex": np.where(person % 3, "M", "F"),
            "pulse": (random.normal(80, 7, len(hour)) + person % 2 * hour / 2).round(),
            "temp": random.normal(37, 0.4, len(hour)).round(1),
            "oxygen": random.choice(["yes", "no"], len(hour)),
            "outcome": np.where(person % 2, "died", "survived"),
        }
    )


def wandering_cases(weeks=260):
    """Each week's cases are the last week's and a little chance. The wind has no part in it."""
    random = np.random.default_rng(0)
    cases = 100 + 10 * lfilter([1], [1, -0.95], random.normal(size=weeks))
    dates = pd.date_range("2015-01-04", periods=weeks, freq="W")
    wind = random.normal(10, 2, weeks).round(1)
    return pd.DataFrame({"date": dates, "wind": wind, "cases": cases.round()})
