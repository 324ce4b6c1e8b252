"""The defaults on seven real series, beside Chronos-Bolt, ridge regression and boosting.

Arguments name the series to run. By default, all. Errors are shares of the last value's, on the
same windows and forward folds.
"""

import sys
import time

import numpy as np
from common import peer_on, reference_data, report
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.evaluation.baselines import LAST_VALUE, NO_CUBE
from neucube_gui.engine.evaluation.cross_validation import evaluate, plan_validation
from neucube_gui.engine.importing.load import read_files
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.utils.spread import at_levels
from neucube_gui.engine.workflow.warm_up import warm_up

# The files, the target, and the window, horizon and stride.
SERIES = {
    "London deaths": ("london-ozone/*.csv", "numdeaths", 14, 1, 1),
    "Chicago deaths": ("chicago-nmmaps/*.csv", "death", 14, 3, 3),
    "DengAI": ("dengai/*.csv", "total_cases", 12, 4, 1),
    "Aphids": ("aphids/datForApp.csv forecasts/aphid_weather_weekly.csv", "totalCount", 8, 4, 4),
    "Portal rodents": ("forecasts/pp_abundance_by_month.csv", "abundance", 12, 3, 1),
    "Influenza": ("forecasts/ILINet.csv", "% WEIGHTED ILI", 12, 4, 1),
    "EWARS dengue": ("forecasts/ewars_dengue.xlsx", "weekly_hospitalised_cases", 12, 4, 5),
}
DECILES = np.arange(1, 10) / 10
CONTEXT = 512


def read_series(patterns, target, window, horizon, stride):
    paths = [path for each in patterns.split() for path in sorted(reference_data().glob(each))]
    roles = {target: "target"}
    changes = {"windows.length": window, "windows.horizon": horizon, "windows.stride": stride}
    if "ILINet" in patterns:
        changes["reading.missing"] = "X"
        others = read_files(paths, RecipeOverrides(roles, changes)).variables
        roles = dict.fromkeys(others, "ignore") | roles
    return read_files(paths, RecipeOverrides(roles, changes))


def interval_score(deciles, truth):
    """The weighted interval score of the 20, 40, 60 and 80% intervals and the median."""
    errors = truth[:, None] - deciles
    return 2 * np.maximum(DECILES * errors, (DECILES - 1) * errors).mean()


def chronos(data, tested):
    timeline = data.timeline
    pasts = timeline.history.at(timeline.step[tested, None], np.arange(1 - CONTEXT, 1))
    said = peer_on({"pasts": pasts, "horizon": data.forecast.horizon}, "chronos_bolt.py")
    return np.sort(said["deciles"], axis=1), said["seconds"]


def tabular_peers(data, plan):
    """On every variable at every step of the window, and three harmonics of the year."""
    angles = 2 * np.pi * data.timeline.dates.astype("datetime64[D]").astype(int) / 365.2425
    turns = angles[:, None] * np.arange(1, 4)
    values = data.values.copy()
    values[:, :, data.forecast.variable] = np.log1p(values[:, :, data.forecast.variable])
    x = np.column_stack([values.reshape(len(data), -1), np.sin(turns), np.cos(turns)])
    said, y = np.full((2, len(data)), np.nan), data.targets
    for train, test in plan.split.folds:
        filled = SimpleImputer(keep_empty_features=True)
        ridge = make_pipeline(filled, StandardScaler(), RidgeCV(np.geomspace(0.01, 1e4, 13)))
        logs = ridge.fit(x[train], np.log1p(y[train])).predict(x[test])
        said[0, test] = np.expm1(logs.clip(0, np.log1p(y[train].max()) + 1))
        seen = ~np.isnan(x[train]).all(axis=0)
        boosting = HistGradientBoostingRegressor(loss="poisson", random_state=0)
        said[1, test] = boosting.fit(x[train][:, seen], y[train]).predict(x[test][:, seen])
    return said[:, plan.split.tested]


def contest(name):
    """By method: RMSE and MAE as shares, and for those that have one, the interval score."""
    data, settings = read_series(*SERIES[name]), Settings.of()
    start = time.perf_counter()
    result = evaluate(data, settings)
    took, truth = time.perf_counter() - start, result.truth
    baselines = {each.name: each for each in result.baselines}
    last = baselines[LAST_VALUE].scores

    def row(means, medians, deciles=None):
        rmse, mae = np.sqrt(np.mean((means - truth) ** 2)), np.mean(abs(medians - truth))
        spread = np.nan if deciles is None else interval_score(deciles, truth) / last["mae"]
        return rmse / last["rmse"], mae / last["mae"], spread

    def own(said):
        return row(said.answers, said.medians, at_levels(said.spread, DECILES))

    deciles, seconds = chronos(data, result.tested)
    ridge, boosting = tabular_peers(data, plan_validation(data, settings))
    rows = {
        "NeuCube": own(result.prediction),
        "no cube": own(baselines[NO_CUBE].prediction),
        "Chronos-Bolt": row(deciles.mean(axis=1), deciles[:, 4], deciles),
        "ridge": row(ridge, ridge),
        "boosting": row(boosting, boosting),
    }
    covered = ((deciles[:, 0] <= truth) & (truth <= deciles[:, -1])).mean()
    print(f"{name:<16}" + cells(rows), end="")
    print(f"  covers {result.model.scores['coverage']:.1%} (Chronos-Bolt {covered:.1%})", end="")
    print(f"  {took:.1f} s ({seconds:.1f} s)", flush=True)
    return rows, result.model.scores["coverage"]


def cells(rows):
    texts = (" / ".join(f"{v:.3f}" for v in row if np.isfinite(v)) for row in rows.values())
    return "".join(f"{text:>24}" for text in texts)


def main(names):
    print("RMSE / MAE / weighted interval score: NeuCube, no cube, Chronos-Bolt, ridge, boosting")
    tables, coverages = zip(*map(contest, names), strict=True)
    means = {m: np.exp(np.log([rows[m] for rows in tables]).mean(axis=0)) for m in tables[0]}
    print(f"{'geometric mean':<16}" + cells(means))
    (rmse, mae, spread), rival = means["NeuCube"], means["Chronos-Bolt"][2]
    report("RMSE", f"{rmse:.3f}", "0.78", rmse <= 0.78)
    report("MAE", f"{mae:.3f}", "0.74", mae <= 0.74)
    report("weighted interval score", f"{spread:.3f}", f"below {rival:.3f}", spread < rival)
    low, high = min(coverages), max(coverages)
    met = low >= 0.74 and high <= 0.88
    report("the 80% interval covers", f"{low:.1%} to {high:.1%}", "74 to 88%", met)


if __name__ == "__main__":
    warm_up(SILENT)
    main(sys.argv[1:] or SERIES)
