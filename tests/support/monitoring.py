"""Small models for the monitor to watch with, and the way to its tab."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.workflow.workflow import Workflow

from .raw_files import imported, write_attacks

SMALL = Settings.of(None, {"cube.shape": "grid", "cube.grid": [6, 6, 6]})


@cache
def attack_model(**changes):
    with TemporaryDirectory() as folder:
        path = write_attacks(Path(folder, "known.edf"), (30, 100, 170, 240))
        return fit_model(imported(path, **changes), SMALL)


def open_monitor(user, model=None):
    if model is not None:
        user.window.session.keep(Workflow.of_model(model))
    user.tab(user.window.tabs, "Monitor")
    return user.window.monitor
