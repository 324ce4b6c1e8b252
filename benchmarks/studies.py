"""Leave-one-out on one and two cores, M1's grid search, the readouts, and personal models."""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import reference_data, report, seconds, threads

from neucube_gui.common.progress import SILENT
from neucube_gui.common.settings import declared_settings
from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.evaluation.executors import LOCAL
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.importing.load import read_dataset, read_files
from neucube_gui.engine.model.pipeline import Pipeline
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.studies.leaning import Leaning
from neucube_gui.engine.studies.personalised import compare_with_global
from neucube_gui.engine.studies.similarity import Personalising
from neucube_gui.engine.tuning.optimiser import Optimiser
from neucube_gui.engine.tuning.search_space import Range, Search

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.samples import reversing_cohort

SEEDS = (0, 1, 2)
WRIST = read_dataset(reference_data() / "kedri/wrist_movement_eeg")
M1_GRID = (
    Range(path="learning.stdp_rate", low=0.001, high=0.01, points=5),
    Range(path="readout.mod", low=0.4, high=0.95, points=8),
    Range(path="readout.drift", low=0.001, high=0.05, points=8),
)


def speed():
    one_out, times = Settings.of("m1", {"validation.scheme": "leave_one_out"}), []
    for count in (1, 2):
        with threads(count):
            times.append(seconds(lambda: evaluate(WRIST, one_out, Comparison.NONE), 3))
    gain = times[0] / times[1]
    report(
        "Leave-one-out, 1 and 2 cores",
        f"{times[0]:.2f} s, {times[1]:.2f} s, {gain:.2f}x",
        "1.7x",
        gain >= 1.7,
    )

    settings, search = (
        Settings.of("m1", {"validation.folds": 2}),
        Search(method="grid", folds=2, ranges=M1_GRID),
    )
    single = seconds(lambda: evaluate(WRIST, settings, Comparison.NONE), 15)
    grid = seconds(
        lambda: Optimiser(WRIST, settings, search).search_within(WRIST, -1, LOCAL, SILENT), 5
    )
    figure = f"{grid:.2f} s, {grid / single:.1f} evaluations"
    report(f"A grid of {search.budget} points", figure, "at most 30", grid <= 30 * single)


def readouts():
    for method, title in dict(declared_settings(Settings))["readout.method"].choices.items():
        scores = []
        for preset in ("recommended", "m1"):
            runs = [Settings.of(preset, {"readout.method": method, "seed": s}) for s in range(3)]
            scores.append(
                sum(evaluate(WRIST, s, Comparison.NONE).model.scores["accuracy"] for s in runs) / 3
            )
        report(f"Wrist EEG, {title}: recommended cube, M1's", "{:.1%}, {:.1%}".format(*scores))


def personal():
    roles, marks = {"In-hospital_death": "target"}, {"reading.missing": "-1"}
    stays = read_files([reference_data() / "physionet2012"], RecipeOverrides(roles, marks))
    print(f"physionet2012, {len(stays)} stays, by {', '.join(stays.static)}")
    (own, common, static), took = compared([stays] * len(SEEDS), "auc", "brier")
    for place, (score, sign) in enumerate((("AUC", 1), ("Brier score", -1))):
        figure = f"{own[place]:.4f}, {common[place]:.4f}, {static[place]:.4f}"
        met = sign * own[place] >= sign * common[place] and sign * own[place] > sign * static[place]
        report(f"{score}: personal, global, static alone", figure, "the first is best", met)
    report("Seconds for one comparison", f"{took:.1f}")
    for by in ("smoker", "age", "nothing"):
        cohorts = [reversing_cohort(seed=seed, by=by) for seed in SEEDS]
        ((own,), (common,), _), _ = compared(cohorts, "balanced_accuracy")
        aim = "15 points" * (by != "nothing")
        what = f"Simulated, reversed by {by}: personal, global"
        report(what, f"{own:.1%}, {common:.1%}", aim, own - common >= 0.15)
    twins(stays)


def compared(datasets, *scores):
    """Mean scores of the personal model, the global one and static variables; and the seconds."""
    start, rows = time.perf_counter(), []
    for seed, dataset in zip(SEEDS, datasets, strict=True):
        result = compare_with_global(dataset, Settings.of(None, {"seed": seed}), Personalising())
        rows.append([[m.scores[s] for s in scores] for m in (result.model, *result.baselines[:2])])
    return np.mean(rows, axis=0), (time.perf_counter() - start) / len(SEEDS)


def twins(stays):
    """Pairs of one who died and one who lived, given the same static variables."""
    shares = []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        known, others = (stays[np.sort(p)] for p in np.split(random.permutation(len(stays)), [150]))
        pipeline = Pipeline(known, Settings.of(None, {"seed": seed}))
        leaning = Leaning.of(pipeline, model := pipeline.model(), tuple(known.static), SILENT)
        common, died = model.predict_all(others), others.targets == known.positive_class
        for person in random.choice(len(others), 5):
            static = {n: np.full(len(others), each[person]) for n, each in others.static.items()}
            own = leaning.predict(replace(others, static=static), common, SILENT)
            risks = (each.outputs[:, known.positive] for each in (own, common))
            shares.append([(each[died, None] > each[~died]).mean() for each in risks])
    own, common = np.mean(shares, axis=0)
    what = "150 stays, equal static variables: ordered rightly, personal, global"
    report(what, f"{own:.1%}, {common:.1%}", "as often", round(own, 3) >= round(common, 3))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "readouts", "personal"):
        {"speed": speed, "readouts": readouts, "personal": personal}[part]()
