"""Each feature on small simulated data, and on ten times the samples, length, variables, neurons.

Arguments name the parts to run: python, command, window, limits. `window` needs a display.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import run_command, seconds

from neucube_gui.common.progress import SILENT
from neucube_gui.engine.analysis.importance import find_importance
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.studies.early_prediction import study_earliness
from neucube_gui.engine.studies.permutation import permutation_test
from neucube_gui.engine.tuning.optimiser import Optimiser
from neucube_gui.engine.tuning.search_space import Search, proposed_ranges
from neucube_gui.engine.workflow.warm_up import warm_up

GRID = (11, 11, 11)
SIZES = {
    "usual": (60, 128, 8, GRID),
    "samples": (600, 128, 8, GRID),
    "length": (60, 1280, 8, GRID),
    "variables": (60, 128, 80, GRID),
    "neurons": (60, 128, 8, (28, 28, 28)),
}
LIMITS = {
    "100,000 neurons": (60, 128, 8, (50, 50, 40)),
    "5,000 variables": (60, 128, 5000, (25, 25, 25)),
    "100,000 samples": (100_000, 32, 3, GRID),
}


def arrays(samples, points, width):
    random, labels = np.random.default_rng(0), np.arange(samples) % 3
    values = random.normal(size=(samples, points, width)).astype(np.float32)
    values[:, :, ::2] += np.sin(np.arange(points) / points * 10 * (1 + labels[:, None]))[:, :, None]
    return values, labels


def table(rows):
    print(f"{'':<22}" + "".join(f"{name:>17}" for name in next(iter(rows.values()))))
    for feature, cells in rows.items():
        print(f"{feature:<22}" + "".join(f"{cell:>17}" for cell in cells.values()))


def python():
    warm_up(SILENT)
    warm_up(SILENT, "m1")
    rows = {}
    for name, (*shape, grid) in SIZES.items():
        data, settings = make_dataset(*arrays(*shape)), Settings.of(None, {"cube.grid": grid})
        model, search = (
            fit_model(data, settings),
            Search(trials=2, ranges=proposed_ranges(settings)),
        )
        m1 = Settings.of("m1", {"cube.grid": grid})
        features = {
            "fit": (fit_model, data, settings),
            "fit, m1": (fit_model, data, m1),
            "predict": (model.predict, data),
            "evaluate": (evaluate, data, settings),
            "permutation test": (permutation_test, data, settings),
            "importance": (find_importance, data, settings),
            "early prediction": (study_earliness, data, settings),
            "optimise, 2 trials": (Optimiser(data, settings, search).run,),
        }
        for feature, (work, *arguments) in features.items():
            took = seconds(lambda work=work, arguments=arguments: work(*arguments))
            rows.setdefault(feature, {})[name] = f"{took:.2f} s"
    table(rows)


def commands(sizes, names):
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data.npz"), Path(folder, "model")
        for name, (*shape, grid) in sizes.items():
            values, labels = arrays(*shape)
            places = np.random.default_rng(0).uniform(10, 250, (shape[2], 3))
            np.savez(
                data,
                X=values,
                y=labels,
                **({"input_coordinates": places} if shape[2] > 1000 else {}),
            )
            option = f"--set=cube.grid={list(grid)}"
            words = {
                "inspect": [data],
                "train": [data, option, "-o", model],
                "predict": [model, data],
                "evaluate": [data, option],
                "report": [data, option, "-o", Path(folder, "report.html")],
            }
            for command in names:
                took, peak = run_command(command, *words[command])
                rows.setdefault(command, {})[name] = f"{took:.1f} s, {peak:.2f} GB"
    table(rows)


def window():
    from window import pauses, settle

    from neucube_gui.engine.model.steps import Step
    from neucube_gui.engine.workflow.workflow import Workflow
    from neucube_gui.views.window.application import create_application, open_window

    _, main = create_application(), open_window()
    rows = {"Run all": {}, "longest pause": {}}
    for name, (*shape, grid) in SIZES.items():
        main.session.keep(
            Workflow(make_dataset(*arrays(*shape)), Settings.of(None, {"cube.grid": grid}))
        )
        settle(main)
        with pauses() as gaps:
            took = seconds(lambda: (main.session.run(Step.VALIDATE), settle(main)))
        rows["Run all"][name], rows["longest pause"][name] = (
            f"{took:.1f} s",
            f"{1e3 * max(gaps):.0f} ms",
        )
    main.shut_down()
    table(rows)


PARTS = {
    "python": python,
    "command": lambda: commands(SIZES, ("inspect", "train", "predict", "evaluate", "report")),
    "window": window,
    "limits": lambda: commands(LIMITS, ("train", "predict")),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
