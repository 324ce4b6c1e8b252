"""Findings on planted truth, on data with nothing to find, and on real data.

Arguments name the parts to run: links, effects, nothing, real. By default, all.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import peer, reference_data, report, seconds
from sklearn.metrics import roc_auc_score

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from neucube_gui import Settings, explain, read_dataset
from neucube_gui.engine.data.montage import electrode_positions
from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.findings.links.search import find_links
from neucube_gui.engine.importing.load import read_files
from neucube_gui.engine.reporting.finding_words import effect_statements
from neucube_gui.engine.utils.parallel import plain_blas
from support import planted

LINK_RUNS, EFFECT_RUNS, NOTHING_RUNS, SHUFFLES = 20, 20, 200, 20


def auc(p_values, lags):
    truth, pairs = np.zeros(np.shape(p_values), bool), ~np.eye(len(p_values), dtype=bool)
    truth[tuple(np.array(list(lags)).T)] = True
    return roc_auc_score(truth[pairs], -np.array(p_values)[pairs])


@plain_blas()
def own_links(values, lags):
    start = time.perf_counter()
    found = find_links(planted.one_series(values), Settings.of())
    took = time.perf_counter() - start
    right = sum(lags.get(link.ends) == link.lag for link in found.pooled)
    false = sum(link.ends not in lags for link in found.pooled)
    return right / len(lags), false, auc(found.evidence, lags), took


def links():
    """The peers are told the true longest lag, and NeuCube is not."""
    own_links(*planted.linked(0))
    for kind, options in planted.LINK_KINDS.items():
        runs = [planted.linked(seed, **options) for seed in range(LINK_RUNS)]
        runs = runs[: LINK_RUNS // 4] if "width" in options else runs
        right, false, own, took = np.mean([own_links(*run) for run in runs], axis=0)
        with tempfile.TemporaryDirectory() as folder:
            np.savez(f"{folder}/series.npz", *(values for values, _ in runs))
            theirs = peer("causal.py", f"{folder}/series.npz", planted.LONGEST_LAG)
        rivals = {
            name: np.mean([auc(one["p"], run[1]) for one, run in zip(each, runs, strict=True)])
            for name, each in theirs.items()
        }
        print(f"{kind}: " + ", ".join(f"{name} {area:.3f}" for name, area in rivals.items()))
        long = "points" not in options
        report("  found with direction and lag", f"{right:.1%}", "90%" * long, right >= 0.9)
        report("  false links a run", f"{false:.2f}", "0.5" * long, false <= 0.5)
        least = max(rivals.values()) + (0.2 if "shaped" in kind else -0.02)
        report("  AUC", f"{own:.3f}", f"{least:.3f}", own >= least)
        share = took / np.mean([one["seconds"] for one in theirs["PCMCI"]])
        report(
            f"  {1e3 * took:.0f} ms; share of PCMCI's time",
            f"1/{1 / share:.0f}",
            "1/20",
            share <= 0.05,
        )


def planted_effect(kind, seed):
    """The data, and what the first effect should say."""
    random = np.random.default_rng([seed, 1])
    electrode, sign = str(random.choice(planted.ELECTRODES)), random.choice([-1, 1])
    if kind == "rhythm":
        hertz = random.choice([5, 7, 9, 11.5, 16, 25])
        return planted.rhythm(seed, electrode, hertz), electrode, hertz, 1
    if kind == "brief wave":
        peak = random.integers(45, 110)
        return planted.brief_wave(seed, electrode, peak, 8 * sign), electrode, peak, sign
    variable, lag = random.integers(4), random.integers(1, 11)
    data = planted.forecast(planted.weather(seed, variable, lag, 0.4 * sign))
    return data, planted.WEATHER[variable], 12 - lag, sign


def effects():
    for kind in ("rhythm", "brief wave", "lagged weather"):
        right, distances = 0, []
        for seed in range(EFFECT_RUNS):
            data, name, place, sign = planted_effect(kind, seed)
            found = explain(data)
            for first in found.effects[:1]:
                span = (first.band or (0, 0)) if kind == "rhythm" else (first.start, first.stop)
                brief = kind == "rhythm" or 4 * (span[1] - span[0]) <= found.time_points
                said = (found.variables[first.variable], first.sign)
                right += said == (name, sign) and span[0] <= place < span[1] and brief
            if found.neurons and kind != "lagged weather":
                away = [neuron.position for neuron in found.neurons] - electrode_positions((name,))
                distances.append(np.linalg.norm(away, axis=1).mean())
        report(f"A {kind} comes first", f"{right} of {EFFECT_RUNS}", "all", right == EFFECT_RUNS)
        if distances:
            what = f"  neurons' distance in {len(distances)} runs, at most {max(distances):.0f} mm"
            report(what, f"{np.mean(distances):.0f} mm", "45 mm", np.mean(distances) <= 45)


def nothing():
    for kind, make in planted.NOTHING_TO_FIND.items():
        runs = (explain(make(seed)) for seed in range(NOTHING_RUNS))
        share = np.mean([bool(run.effects or run.all_links or run.neurons) for run in runs])
        report(f"Runs with a false finding: {kind}", f"{share:.1%}", "7%", share <= 0.07)


def real():
    data = read_dataset(reference_data() / "eeg-alzheimer/ad_vs_control.npz")
    print(*(each.text for each in effect_statements(explain(data))), sep="\n")
    took = seconds(lambda: explain(data), 3)
    report("Alzheimer's, with encoding and training", f"{took:.1f} s", "3 s", took <= 3)
    _, first, subject = np.unique(data.groups, return_index=True, return_inverse=True)
    orders = (np.random.default_rng(seed).permutation(first) for seed in range(SHUFFLES))
    runs = [explain(replace(data, targets=data.targets[order][subject])) for order in orders]
    count = sum(bool(run.effects or run.link_differences) for run in runs)
    report("  shuffles of the subjects with any difference", f"{count} of {SHUFFLES}")
    chicago = reference_data() / "chicago-nmmaps/chicagoNMMAPS.csv"
    alone = dict.fromkeys(("cvd", "resp", "dptp", "rhum", "pm10", "o3"), "ignore")
    for title, overrides in (
        ("Chicago, as opened", RecipeOverrides()),
        (
            "Chicago, temperature alone, from the same day",
            RecipeOverrides(alone, {"windows.horizon": 0}),
        ),
    ):
        found = explain(read_files([chicago], overrides))
        print(title)
        for told in effect_statements(found):
            curve = found.effects[told.effects[0]].response
            points = zip(curve.x, curve.y, curve.margin, strict=True)
            print(
                f"  {told.text}\n   ",
                "; ".join("{:.0f}: {:+.1f} ± {:.1f}".format(*p) for p in points),
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("links", "effects", "nothing", "real"):
        {"links": links, "effects": effects, "nothing": nothing, "real": real}[part]()
