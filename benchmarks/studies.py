"""Leave-one-out on one and two cores, M1's grid search, the readouts, and personal models."""

import sys

from common import reference_data, report, seconds, threads

from neucube_gui.common.progress import SILENT
from neucube_gui.common.settings import declared_settings
from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.evaluation.executors import LOCAL
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.evaluation.score_table import score_table
from neucube_gui.engine.importing.load import read_dataset, read_files
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.studies.personalised import compare_with_global
from neucube_gui.engine.studies.similarity import Personalising
from neucube_gui.engine.tuning.optimiser import Optimiser
from neucube_gui.engine.tuning.search_space import Range, Search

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
    stays = read_files(
        [reference_data() / "physionet2012"],
        RecipeOverrides({"In-hospital_death": "target"}, {"reading.missing": "-1"}),
        None,
        SILENT,
    )
    results = []
    took = seconds(lambda: results.append(compare_with_global(stays, Settings(), Personalising())))
    print(f"physionet2012, {len(stays)} stays, by {', '.join(stays.static)}; {took:.0f} s")
    print(results[0].verdict, *map("  ".join, score_table(results[0])), sep="\n")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("speed", "readouts", "personal"):
        {"speed": speed, "readouts": readouts, "personal": personal}[part]()
