"""Simulated data with a known truth, and data that merely seem to have one."""

import numpy as np
import scipy

from neucube_gui.engine.data.dataset import Forecast, Timeline
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.data.time_axis import TimeAxis

ELECTRODES = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2".split()  # noqa: SIM905
RATE = 128
LONGEST_LAG = 6

_BENDS = {
    "straight": lambda x: x,
    "parabola": lambda x: (np.minimum(x * x, 9) - 1) / 1.4,
    "valley": lambda x: (abs(x) - 0.8) / 0.6,
    "saturating": lambda x: np.tanh(1.5 * x) / 0.73,
}


def noise(random, shape, memory):
    """Of unit variance along the second axis. `memory` may differ between the variables."""
    values = random.normal(size=shape)
    for step in range(1, shape[1]):
        values[:, step] = memory * values[:, step - 1] + np.sqrt(1 - memory**2) * values[:, step]
    return values


def linked(seed, points=1800, width=8, count=7, bend="straight", memory=(0.2, 0.7), tails=0):
    """Time x variables, and the lag of each link by its source and target."""
    random, lags = np.random.default_rng(seed), {}
    order, pairs = random.permutation(width), np.column_stack(np.triu_indices(width, 1))
    for source, target in order[random.permutation(pairs)[:count]].tolist():
        lags[source, target] = int(random.integers(1, LONGEST_LAG + 1))
    size = (points + 100, width)
    values = random.standard_t(tails, size) if tails else random.normal(size=size)
    for target in order:
        for (source, to), lag in lags.items():
            if to == target:
                weight = random.choice([-1, 1]) * random.uniform(0.25, 0.5)
                values[lag:, target] += weight * _BENDS[bend](values[:-lag, source])
        kept = scipy.signal.lfilter([1], [1, -random.uniform(*memory)], values[:, target])
        values[:, target] = (kept - kept.mean()) / kept.std()
    return values[100:], lags


def one_series(values):
    return make_dataset(values[None])


def people(seed, count=24, epochs=8, points=256):
    """Resting EEG whose level and alpha rhythm differ from person to person, and their numbers."""
    random, person = np.random.default_rng(seed), np.repeat(np.arange(count), epochs)
    width = len(ELECTRODES)
    values = noise(random, (len(person), points, width), 0.8)
    pitch, phase = random.uniform(8, 12, count)[person], random.random((len(person), 1, width))
    turns = pitch[:, None, None] * np.arange(points)[:, None] / RATE + phase
    values += random.uniform(0, 0.5, (count, 1, width))[person] * np.sin(2 * np.pi * turns)
    return 10 * values * random.lognormal(0, 0.15, (count, 1, width))[person], person


def eeg(values, labels, person, **more):
    return make_dataset(
        values, labels, variables=ELECTRODES, groups=person, sampling_rate=RATE, **more
    )


def sham_groups(seed):
    values, person = people(seed)
    return eeg(values, np.where(person % 2, "patient", "control"), person)


def rhythm(seed, electrode, hertz):
    """Patients have a rhythm at one electrode."""
    values, person = people(seed)
    phase = np.random.default_rng(seed).random((len(person), 1))
    wave = 9 * np.sin(2 * np.pi * (hertz * np.arange(values.shape[1]) / RATE + phase))
    values[:, :, ELECTRODES.index(electrode)] += wave * (person % 2)[:, None]
    return eeg(values, np.where(person % 2, "patient", "control"), person)


def brief_wave(seed, electrode, peak, height):
    """Everyone answers a target with a wave of about 0.1 s, around the time point `peak`."""
    values, person = people(seed, count=12, epochs=30, points=128)
    targets = np.random.default_rng(seed).random(len(person)) < 0.4
    wave = height * np.exp(-(((np.arange(128) - peak) / 4) ** 2) / 2)
    values[:, :, ELECTRODES.index(electrode)] += wave * targets[:, None]
    axis = TimeAxis.of_seconds(1 / RATE, -0.25)
    return eeg(values, np.where(targets, "target", "standard"), person, time_axis=axis)


def mixed(seed):
    """Independent sources, each heard at once in all eight channels."""
    random = np.random.default_rng(seed)
    sources = noise(random, (1, 1800, 8), random.uniform(0, 0.95, 8))[0]
    values = sources @ random.normal(size=(8, 8))
    return one_series(values + 0.2 * (seed % 2) * random.normal(size=values.shape))


def evoked(seed):
    """One response in all trials: later in each channel, and of another height in each trial."""
    random = np.random.default_rng(seed)
    values = noise(random, (80, 128, 8), 0.7)
    delay = 40 + 3 * np.arange(8) + random.normal(0, 1.5, (80, 1, 1))
    wave = np.exp(-(((np.arange(128)[:, None] - delay) / 5) ** 2) / 2)
    values += 3 * random.lognormal(0, 0.3, (80, 1, 1)) * wave
    return make_dataset(values, random.permutation(80) % 2, sampling_rate=RATE)


WEATHER = ("temperature", "rain", "humidity", "wind", "cases")


def weather(seed, variable=0, lag=1, weight=0.0, weeks=520):
    """Weeks x variables. Each has a season that peaks at another time, and a trend."""
    random, time = np.random.default_rng(seed), np.arange(weeks)[:, None]
    values = noise(random, (1, weeks, 5), 0.5)[0]
    values[lag:, 4] += weight * values[:-lag, variable]
    phase = 2 * np.pi * (time / 52.1775 + random.random(5))
    return (
        values + 2 * np.sin(phase) + 0.6 * np.cos(2 * phase) + random.normal(size=5) * time / weeks
    )


def forecast(series, window=12, dated=True):
    """Windows of a weekly series, each with the last variable's next value."""
    windows = np.lib.stride_tricks.sliding_window_view(series[:-1], window, axis=0).swapaxes(1, 2)
    start, targets = np.arange(len(windows)), series[window:, -1]
    if not dated:
        return make_dataset(windows, targets, variables=WEATHER, task="regression")
    return make_dataset(
        windows,
        targets,
        variables=WEATHER,
        task="regression",
        timeline=Timeline(start, start + window - 1, start + window, "forecast"),
        forecast=Forecast(1, series.shape[1] - 1),
        time_axis=TimeAxis(1, "weeks"),
    )


def shared_season(seed):
    return forecast(weather(seed), dated=bool(seed % 2))


NOTHING_TO_FIND = {
    "sham groups": sham_groups,
    "instantaneous mixing": mixed,
    "shared season": shared_season,
    "shared evoked response": evoked,
}

LINK_KINDS = {
    "straight": {},
    "U-shaped": {"bend": "parabola"},
    "V-shaped": {"bend": "valley"},
    "saturating": {"bend": "saturating"},
    "slow variables": {"memory": (0.8, 0.97)},
    "heavy tails": {"tails": 3},
    "19 variables": {"width": 19, "count": 20},
    "straight, 400 points": {"points": 400},
    "U-shaped, 400 points": {"points": 400, "bend": "parabola"},
    "straight, 150 points": {"points": 150},
}
