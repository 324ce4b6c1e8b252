"""Built-in data sets. The simulated ones are seeded, so everyone sees the same."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import as_file, files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ..data.dataset import Dataset
from ..data.make_dataset import make_dataset
from ..data.recipe import RecipeOverrides
from ..data.time_axis import TimeAxis
from ..utils.arrays import Array
from .load import read_files

if TYPE_CHECKING:
    import pandas as pd

_TEN_TWENTY = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2"


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    make: Callable[[], Dataset]


def _drifting(random: np.random.Generator, shape: tuple[int, ...], memory: float) -> Array:
    """Noise of unit variance that keeps `memory` of its last value, along the second axis."""
    noise = random.normal(size=shape)
    for step in range(1, shape[1]):
        noise[:, step] = memory * noise[:, step - 1] + np.sqrt(1 - memory**2) * noise[:, step]
    return noise


def simulated_eeg(seed: int = 0) -> Dataset:
    """Moving one hand weakens the 10 Hz rhythm over the opposite side of the brain."""
    random = np.random.default_rng(seed)
    channels = ["F3", "F4", "T7", "C3", "Cz", "C4", "T8", "P3", "P4", "O1", "O2"]
    sources = {
        "right hand": {"C3": 1, "F3": 0.4, "P3": 0.4, "T7": 0.3, "Cz": 0.3},
        "left hand": {"C4": 1, "F4": 0.4, "P4": 0.4, "T8": 0.3, "Cz": 0.3},
        "eyes": {"O1": 1, "O2": 1, "P3": 0.5, "P4": 0.5},
    }
    rate, people, trials = 128, 10, 9
    seconds = np.arange(2 * rate) / rate
    labels = np.tile(["rest", "left hand", "right hand"], people * trials // 3)
    person = np.repeat(np.arange(people), trials)
    values = 6 * _drifting(random, (len(labels), len(seconds), len(channels)), 0.85)
    pitch = random.uniform(9, 11.5, people)[person, None]
    for movement, reach in sources.items():
        strength = random.lognormal(np.log(9), 0.2, (len(labels), 1))
        onset = random.uniform(0.2, 0.6, strength.shape)
        moving = (labels == movement)[:, None] & (seconds > onset)
        rhythm = np.sin(2 * np.pi * (pitch * seconds + random.random(strength.shape)))
        spread = np.array([reach.get(channel, 0) for channel in channels])
        values += (strength * np.where(moving, 0.3, 1) * rhythm)[:, :, None] * spread
    return make_dataset(
        values,
        labels,
        variables=channels,
        groups=[f"S{number + 1:02}" for number in person],
        sampling_rate=rate,
        title="Simulated EEG: hand movement",
        notes=("These data are simulated. No person was recorded.",),
    )


def simulated_clinic(seed: int = 0) -> Dataset:
    """Patients have less alpha at the back and more theta in front, and P3 leads F3 less."""
    random, rate, people, epochs = np.random.default_rng(seed), 128, 40, 6
    channels = _TEN_TWENTY.split()
    person = np.repeat(np.arange(people), epochs)
    patient, shape = person % 2 == 1, (len(person), 2 * rate, len(channels))
    values, place = _drifting(random, shape, 0.8), channels.index
    for source, target, lag, weight in (
        ("P4", "Cz", 2, 0.4),
        ("P4", "F4", 4, 0.4),
        ("P3", "F3", 4, np.where(patient, 0.15, 0.55)[:, None]),
    ):
        own, led = values[:, lag:, place(target)], values[:, :-lag, place(source)]
        values[:, lag:, place(target)] = np.sqrt(1 - weight**2) * own + weight * led
    for band, reach, in_patients in (
        ((9, 12), {"O1": 1, "O2": 1, "P7": 0.6, "P8": 0.6, "Pz": 0.6}, 0.5),
        ((4, 7), {"F7": 0.4, "Fz": 0.4, "F8": 0.4}, 2),
    ):
        sections = scipy.signal.butter(2, band, "bandpass", fs=rate, output="sos")
        sources = random.normal(size=(len(person), 4 * rate, len(channels)))
        rhythm = scipy.signal.sosfiltfilt(sections, sources, axis=1)[:, rate : 3 * rate]
        strength = random.lognormal(0, 0.25, people)[person] * np.where(patient, in_patients, 1)
        values += (
            rhythm
            / rhythm.std()
            * strength[:, None, None]
            * [reach.get(channel, 0) for channel in channels]
        )
    return make_dataset(
        8 * values,
        np.where(patient, "patient", "control"),
        variables=channels,
        groups=[f"S{number + 1:02}" for number in person],
        sampling_rate=rate,
        title="Simulated EEG: memory clinic",
        notes=("These data are simulated. No person was recorded.",),
    )


def simulated_outbreak(seed: int = 0) -> Dataset:
    """Pests break out after a warm spring that is followed by a dry early summer."""
    random = np.random.default_rng(seed)
    sites, years, weeks = 12, 10, 26
    anomalies = _drifting(random, (4 * sites * years, weeks), 0.8)
    warm, wet, windy, bright = anomalies.reshape(4, -1, weeks)
    season = np.sin(np.linspace(-1.2, 1.6, weeks))
    weather = {
        "temperature": 11 + 8 * season + 2.5 * warm,
        "rain": np.exp(2.5 + 0.6 * wet),
        "humidity": 72 + 6 * wet - 3 * warm + random.normal(0, 3, wet.shape),
        "wind": np.exp(1.4 + 0.3 * windy),
        "sunshine": 5 + 2 * season + 0.8 * bright - 0.5 * wet,
    }
    pressure = warm[:, 8:15].mean(axis=1) - wet[:, 17:24].mean(axis=1)
    pressure += random.normal(0, 0.25, pressure.shape)
    number = np.arange(sites).repeat(years)
    site = np.char.mod("site %d", number + 1)
    return make_dataset(
        np.stack(list(weather.values()), axis=2),
        np.where(pressure > 0.3, "outbreak", "no outbreak"),
        variables=list(weather),
        sample_names=[f"{name}, year {i % years + 1}" for i, name in enumerate(site)],
        groups=site,
        static={"altitude": 40.0 * number, "soil": np.where(number % 3, "clay", "sand")},
        time_axis=TimeAxis(1, "weeks"),
        title="Simulated pest outbreaks",
        notes=("These data are simulated. No site was surveyed.",),
    )


def simulated_trap_table(seed: int = 0) -> "pd.DataFrame":
    """Mosquitoes multiply in summer, at each site's own level, and five weeks after rain."""
    import pandas as pd

    random, weeks = np.random.default_rng(seed), 6 * 52 - 22
    sites = ("Bayside", "Creek", "Harbour", "Marsh", "Orchard", "Ridge")
    dates = pd.date_range("2019-01-06", periods=weeks, freq="7D")
    summer = -np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365)
    wet = 0.7 * _drifting(random, (1, weeks), 0.5) + 0.7 * _drifting(random, (6, weeks), 0.5)
    warm = _drifting(random, (1, weeks), 0.6) + 0.3 * random.normal(size=wet.shape)
    bred = sum(np.pad(wet, ((0, 0), (lag, 0)))[:, :weeks] for lag in (4, 5, 6)) / 3
    levels = np.log([[14], [30], [8], [55], [20], [3]])
    rates = np.exp(levels + 1.1 * summer + 0.7 * bred + 0.25 * _drifting(random, wet.shape, 0.9))
    columns = {
        "site": np.repeat(sites, weeks),
        "date": np.tile(dates.strftime("%Y-%m-%d"), len(sites)),
        "rain": (20 + 8 * wet).clip(0).round(1).ravel(),
        "temperature": (15 + 8 * summer + 2 * warm).round(1).ravel(),
        "mosquitoes": random.poisson(rates).ravel(),
    }
    return pd.DataFrame(columns)


def simulated_traps() -> Dataset:
    changes = {"windows.length": 8, "windows.horizon": 4, "windows.threshold": 100}
    with TemporaryDirectory() as folder:
        simulated_trap_table().to_csv(path := Path(folder, "traps.csv"), index=False)
        dataset = read_files([path], RecipeOverrides({"mosquitoes": "target"}, changes))
    note = "These data are simulated. No site was surveyed."
    return replace(dataset, title="Simulated mosquito traps", notes=(*dataset.notes, note))


def seattle_weather() -> Dataset:
    overrides = RecipeOverrides({"temp_max": "target"}, {"windows.length": 14})
    with as_file(files("neucube_gui.resources") / "examples/seattle-weather.csv") as path:
        dataset = read_files([path], overrides)
    credit = "Daily observations by NOAA, 2012 to 2015, in the public domain."
    return replace(dataset, title="Seattle weather", notes=(*dataset.notes, credit))


EXAMPLES = (
    Example(
        "Hand movement from EEG (simulated)",
        "Tell rest, left hand and right hand apart in 11 channels from 10 people.",
        simulated_eeg,
    ),
    Example(
        "What differs in patients' EEG (simulated)",
        "See which rhythms and links set 20 patients apart from 20 controls.",
        simulated_clinic,
    ),
    Example(
        "Pest outbreaks from weather (simulated)",
        "Predict a summer outbreak from 26 weeks of weather at 12 sites.",
        simulated_outbreak,
    ),
    Example(
        "Mosquito counts a month ahead (simulated)",
        "Forecast weekly catches at six traps, with intervals and the chance of an outbreak.",
        simulated_traps,
    ),
    Example(
        "Tomorrow's temperature in Seattle (real)",
        "Forecast the day's high from the two weeks before it. Data: NOAA, public domain.",
        seattle_weather,
    ),
)
