"""The recommended preset beside MiniRocket, and its ablation. Means of three seeds.

Arguments name the parts to run: uea, alzheimer, demos. By default, all.
"""

import sys
import time

import numpy as np
from common import peer_on, reference_data, report, seconds

from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.cross_validation import evaluate, plan_validation
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.model.pipeline import Pipeline, fit_model
from neucube_gui.engine.model.prediction import Prediction
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.wiring.base import NO_RECURRENCE, NO_STDP, wiring_of
from neucube_gui.engine.workflow.warm_up import warm_up

SEEDS = (0, 1, 2)
UEA = ("BasicMotions", "Epilepsy", "ERing", "JapaneseVowels", "NATOPS", "UWaveGestureLibrary")


def minirocket(dataset, tests, seeds):
    flags = np.array([np.isin(np.arange(len(dataset)), test) for test in tests])
    job = {"X": dataset.values, "y": dataset.targets, "trains": ~flags, "tests": flags}
    return peer_on(job | {"seeds": seeds}, "minirocket.py")


def ablation(train, test, seed):
    settings = Settings.of(changes={"seed": seed})
    start = time.perf_counter()
    said = fit_model(train, settings).predict_all(test).answers
    took = time.perf_counter() - start
    pipeline = Pipeline(train, settings)
    controls = [settings.changed(wiring_of(settings).controls[n]) for n in (NO_STDP, NO_RECURRENCE)]
    models = [*(pipeline.under(each).model() for each in controls), pipeline.model(cube=False)]
    answers = [said, *(model.predict_all(test).answers for model in models)]
    return [*((each == test.targets).mean() for each in answers), took]


def uea():
    titles = ("NeuCube", "no STDP", "no recur.", "no cube", "seconds", "MiniRocket", "seconds")
    print(" " * 20 + "".join(f"{title:>11}" for title in titles))
    rows = []
    for name in UEA:
        stored = np.load(reference_data() / f"uea/{name}.npz")
        data = make_dataset(
            *(np.concatenate([stored[f"{v}_train"], stored[f"{v}_test"]]) for v in "Xy")
        )
        train, test = np.split(np.arange(len(data)), [len(stored["y_train"])])
        ours = np.mean([ablation(data[train], data[test], seed) for seed in SEEDS], axis=0)
        theirs = minirocket(data, [test] * len(SEEDS), SEEDS)
        right = np.array(theirs["predictions"]) == data.targets[test]
        rows.append([*ours, right.mean(), np.mean(theirs["seconds"])])
        print(f"{name:<20}" + "".join(f"{value:11.3f}" for value in rows[-1]))
    own, no_stdp, no_recurrence, no_cube, took, rival, rival_took = means = np.mean(rows, axis=0)
    print(f"{'mean':<20}" + "".join(f"{value:11.4f}" for value in means))
    report("against MiniRocket", f"{own - rival:+.4f}", "-0.005 or better", own - rival >= -0.005)
    report("mean", f"{own:.4f}", "0.976", own >= 0.976)
    report("share of MiniRocket's time", f"{took / rival_took:.2f}", "0.5", 2 * took <= rival_took)
    report("against no cube", f"{own - no_cube:+.4f}", "above 0", own > no_cube)
    gain = own - max(no_stdp, no_recurrence)
    report("against the better cube without STDP", f"{gain:+.4f}", "above 0", gain > 0)


def alzheimer():
    data, rows = read_dataset(reference_data() / "eeg-alzheimer/ad_vs_control.npz"), []
    for seed in SEEDS:
        settings, results = Settings.of(changes={"seed": seed}), []
        took = seconds(lambda s=settings, r=results: r.append(evaluate(data, s, Comparison.NONE)))
        plan = plan_validation(data, settings)
        tests = [test for _, test in plan.split.folds]
        theirs = minirocket(data, tests, [seed] * len(tests))
        votes = (np.array(each)[:, None] == data.classes for each in theirs["predictions"])
        said = plan.pooled([Prediction(each.astype(float), data.classes) for each in votes])
        rival = plan.scorer().scores(said, np.ones((1, data.group_count)))
        names = ("accuracy", "subject_accuracy")
        rows.append(
            [[results[0].model.scores[n], rival[n].value] for n in names]
            + [[took, sum(theirs["seconds"])]]
        )
    by_epoch, by_subject, times = np.mean(rows, axis=0)
    for what, (own, rival) in (("epoch", by_epoch), ("subject", by_subject)):
        report(
            f"Alzheimer's, by {what}", f"{own:.3f}", f"above MiniRocket's {rival:.3f}", own > rival
        )
    report("Alzheimer's, by epoch", f"{by_epoch[0]:.3f}", "0.77", by_epoch[0] >= 0.77)
    report(
        "Alzheimer's, 5 folds",
        f"{times[0]:.1f} s",
        f"half of MiniRocket's {times[1]:.1f} s",
        2 * times[0] <= times[1],
    )


def demos():
    wrist, shares = (
        read_dataset(reference_data() / "kedri" / n) for n in ("wrist_movement_eeg", "share_price")
    )
    runs = [Settings.of(changes={"seed": seed}) for seed in SEEDS]
    accuracy = np.mean([evaluate(wrist, s, Comparison.NONE).model.scores["accuracy"] for s in runs])
    report("Wrist EEG, 5 folds", f"{accuracy:.3f}", "0.97", accuracy >= 0.97)
    results = [evaluate(shares, settings) for settings in runs]
    last = next(each for each in results[0].baselines if each.name == "last value").scores["rmse"]
    ratio = np.mean([result.model.scores["rmse"] for result in results]) / last
    report(
        f"Share price, RMSE against the last value's {last:.3f}",
        f"{ratio:.2f}x",
        "1.2x",
        ratio <= 1.2,
    )


if __name__ == "__main__":
    warm_up(SILENT)
    for part in sys.argv[1:] or ("uea", "alzheimer", "demos"):
        {"uea": uea, "alzheimer": alzheimer, "demos": demos}[part]()
