import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.samples import waves

pytestmark = pytest.mark.slow

# The folder of encoders gains the toy's file, without the installed package being touched.
WITH_THE_TOY = """
import sys
import neucube_gui.engine.snn.encoders as encoders
encoders.__path__.append("added")
from neucube_gui.cli import main
sys.exit(main(sys.argv[1:]))
"""


def test_one_file_adds_an_encoder_that_trains_saves_reopens_and_is_described(tmp_path):
    def run(*words):
        command = [sys.executable, "-c", WITH_THE_TOY, *words]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    (tmp_path / "added").mkdir()
    shutil.copy(Path(__file__).with_name("toy_encoder.py"), tmp_path / "added")
    for name, seed in (("train", 0), ("new", 1)):
        values, labels = waves(seed=seed)
        np.savez(tmp_path / name, X=values, y=labels)
    toy = ("--set", "encoding.method=quartiles", "--set", "cube.grid=[5,5,5]")

    run("train", "train.npz", "-o", "toy.neucube", *toy)
    said = json.loads(run("predict", "toy.neucube", "new.npz", "--json"))["predictions"]
    assert [each["prediction"] for each in said] == labels.tolist()
    run("report", "train.npz", "-o", "report.html", *toy)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "encoded as spikes by the quartile that each value lies in" in report
