"""Simulated studies whose targets have nothing to do with their values, each with its trap."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from neucube_gui import make_dataset
from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.importing.load import read_files

POINTS, VARIABLES = 32, 3


def slow(random, shape, memory):
    """Noise of unit variance that keeps `memory` of its last value, along the first axis."""
    noise = random.normal(size=(shape[0] + 200, *shape[1:])) * np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], noise, axis=0)[200:]


def people(random, count, each, points=POINTS, variables=VARIABLES):
    """Values, random labels and subjects. Everyone has levels and spectra of their own."""
    values = []
    for _ in range(count):
        waves = [slow(random, (points, each), m) for m in random.uniform(0, 0.9, variables)]
        own = np.transpose(waves) * random.lognormal(0, 0.4, variables)
        values.append(own + random.normal(size=variables))
    labels = random.permutation(np.resize(["ill", "well"], count))
    return np.concatenate(values), labels.repeat(each), np.arange(count).repeat(each)


def subjects(count, random, folder=None):
    values, labels, groups = people(random, count, 8)
    return make_dataset(values, labels, groups=groups)


def independent(ill, well, random, folder=None):
    labels = random.permutation(["ill"] * ill + ["well"] * well)
    return make_dataset(random.normal(size=(len(labels), POINTS, VARIABLES)), labels)


def write_visits(random, folder, name, count=16, visits=3, points=POINTS, variables=VARIABLES):
    """One CSV file a visit. `name` may use label, person, visit and number."""
    values, labels, groups = people(random, count, visits, points, variables)
    numbers = random.permutation(len(values)) + 1
    for place, (sample, label, person) in enumerate(zip(values, labels, groups, strict=True)):
        facts = {
            "label": label,
            "person": person + 1,
            "within": len(set(groups[: place + 1][labels[: place + 1] == label])),
            "surname": f"{'BCDFGHKLMNPRSTVWZJ'[person % 18]}{'aeiou'[person // 18]}rton",
            "visit": place % visits + 1,
            "number": numbers[place],
        }
        path = folder / f"{name.format(**facts)}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        columns = dict(zip("abcdefgh", sample.T.round(4), strict=False))
        pd.DataFrame({"time": range(points), **columns}).to_csv(path, index=False)
    return folder


def repeat_visits(random, folder):
    write_visits(random, folder, "{label}/{surname}_{visit}")
    return read_files([folder], RecipeOverrides())


def shared_weather(kind, random, folder):
    """Six sites with one weather and one course of outbreaks, neither causing the other."""
    weeks, sites = 120, 6
    weather, course = slow(random, (weeks, 2), 0.7), slow(random, (weeks,), 0.7)
    tables = []
    for site in range(sites):
        own, count = (
            weather + 0.2 * random.normal(size=weather.shape),
            course + 0.3 * random.normal(size=weeks),
        )
        dates = pd.date_range("2020-01-05", periods=weeks, freq="7D")
        columns = {"site": f"s{site}", "date": dates, "temp": own[:, 0], "rain": own[:, 1]}
        tables.append(pd.DataFrame(columns | {"count": 50 + 10 * count}))
    pd.concat(tables).to_csv(folder / "sites.csv", index=False, float_format="%.2f")
    changes = {"windows.horizon": 0, "windows.length": 8}
    changes |= {"windows.outcome": "above", "windows.threshold": 55} if kind == "classes" else {}
    return read_files([folder / "sites.csv"], RecipeOverrides(changes=changes))


def farms(random, by_farm):
    """Six plots share each farm's weather."""
    table = pd.DataFrame({"plot": np.arange(48).repeat(20), "week": np.tile(np.arange(20), 48)})
    table["farm"] = np.array(list("ABCDEFGH"))[farm := table["plot"].to_numpy() // 6]
    weather = random.normal(size=(8, 20, 2))[farm, table.week]
    table[["warmth", "damp"]] = weather + random.normal(0, 0.2, weather.shape)
    table["biomass"] = by_farm * random.normal(size=8)[farm] + random.normal(size=48).repeat(20)
    return table


def plots_within_farms(random, folder):
    farms(random, 2).to_csv(folder / "plots.csv", index=False)
    return read_files([folder / "plots.csv"], RecipeOverrides({"biomass": "target"}))


def short_series(random, folder):
    """Forty sites of 24 weeks, which differ only by luck."""
    weeks = pd.date_range("2020-01-05", periods=24, freq="7D")
    table = pd.DataFrame({"site": np.arange(40).repeat(24), "date": np.tile(weeks, 40)})
    table["temp"], table["count"] = random.normal(15, 3, 960), random.poisson(30, 960)
    table.to_csv(folder / "sites.csv", index=False)
    return read_files([folder / "sites.csv"], RecipeOverrides())


def drifting(random, count):
    """Pieces of one series whose level and size drift."""
    shape = (count * POINTS, VARIABLES)
    level, size = (slow(random, (count, VARIABLES), 0.97).repeat(POINTS, axis=0) for _ in range(2))
    return (slow(random, shape, 0.8) * np.exp(size / 2) + level).reshape(count, POINTS, VARIABLES)


def drift(runs, random, folder=None):
    labels = np.resize(["rest", "task"], runs).repeat(120 // runs)
    return make_dataset(drifting(random, 120), labels, groups=np.zeros(120))


def pieces(random, folder=None):
    return make_dataset(drifting(random, 120), slow(random, (120,), 0.9))
