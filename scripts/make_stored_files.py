"""Writes tests/stored's files for today's format version, from simulated data.

Run it once, when the version is raised. A released version's files are never made again.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

import neucube_gui as nc
from neucube_gui.engine.analysis.stability import repeat_importance
from neucube_gui.engine.importing.examples import simulated_traps
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.storage.model_file import MODEL_FORMAT, save_model
from neucube_gui.engine.storage.study_file import Study, load_study, save_study
from neucube_gui.engine.utils.stored import STORED
from neucube_gui.engine.workflow.workflow import Workflow

FOLDER, VERSION = Path(__file__).parent.parent / "tests/stored", MODEL_FORMAT.version
READOUTS = ("desnn_wknn", "desnnm", "eesnn", "resnn", "span")

first = load_study(FOLDER / "study_1.neustudy")
data, new = first.workflow.dataset, first.workflow.new_samples.dataset
settings = first.workflow.settings.changed({"cube.grid": (3, 3, 3), "validation.folds": 2})
flow = Workflow(data, settings).run_all().predicting(new)
search = nc.Search(trials=2, folds=2, ranges=[nc.Range(path="cube.reach", low=0.1, high=1)])
flow = replace(
    flow,
    earliness=flow.computed(nc.study_earliness(data, settings)),
    permutation=flow.computed(nc.permutation_test(data, settings, 9)),
    stability=flow.computed(repeat_importance(data, settings, 2)),
    search=flow.computed(nc.Optimiser(data, settings, search).run()),
)
save_study(Study(flow, first.views), FOLDER / f"study_{VERSION}.neustudy")

classes = nc.make_dataset(data.values[:12], np.arange(12) % 2, variables=data.variables)
models = {"linear": flow.scored_model}
models["m1"] = fit_model(classes, nc.Settings.of("m1", {"cube.grid": (3, 3, 3)}))
models |= {
    name: fit_model(classes, settings.changed({"readout.method": name})) for name in READOUTS
}
models["span"] = models["span"].with_threshold(0.3)
expected = {}
for name, model in models.items():
    save_model(model, FOLDER / f"{name}_{VERSION}.neucube")
    expected[f"{name}_{VERSION}.neucube"] = model.predict_all(new).outputs.round(6).tolist()
traps = simulated_traps()
save_model(forecaster := fit_model(traps, settings), FOLDER / f"forecast_{VERSION}.neucube")
outlook = forecaster.predict(traps.upcoming).spread[:4].round(4).tolist()
(FOLDER / f"outlook_{VERSION}.json").write_text(json.dumps(outlook))
(FOLDER / f"expected_{VERSION}.json").write_text(json.dumps(expected))
keys = {tag: sorted(each.keys.values()) for tag, each in sorted(STORED.items())}
lines = ",\n".join(f"  {json.dumps(tag)}: {json.dumps(names)}" for tag, names in keys.items())
(FOLDER / f"keys_{VERSION}.json").write_text(f"{{\n{lines}\n}}\n")
