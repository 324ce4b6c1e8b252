from typing import get_args

import numpy as np
import pytest

from neucube_gui.engine.snn.settings import Preset
from support.samples import waves, write_folder

NAMES = ["<b>x</b>", "=1+1", "R&D"]
LABELS = ("<i>slow</i>", "=fast")


@pytest.fixture
def folder(tmp_path):
    """Small data whose names would be mischief if read as markup or formulas."""
    values, labels = waves(labels=LABELS)
    noise = np.random.default_rng(0).normal(
        0, 0.25, values.shape
    )  # so that M1 hears slow waves too
    return write_folder(tmp_path / "waves", values + noise, labels, NAMES)


@pytest.fixture
def loaded(user, folder):
    user.file_command(folder, "File", "Open a folder…")
    user.window.session.edit("cube.grid", [6, 6, 6])
    user.hide_training()
    return user


@pytest.fixture(params=get_args(Preset))
def trained(loaded, request):
    lively = {"cube.grid": [6, 6, 6], "cube.firing_threshold": 0.3}  # for so few, short inputs
    loaded.window.session.change_settings({"preset": request.param} | lively)
    loaded.run_all()
    return loaded
