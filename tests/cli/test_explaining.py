import csv
import json

import numpy as np
import pandas as pd

from neucube_gui.cli import main
from support import planted


def saved(path, dataset):
    keys = {"subject": dataset.groups, "channels": dataset.variables, "sfreq": planted.RATE}
    np.savez(path, X=dataset.values, y=dataset.targets, **keys)
    return str(path)


def test_explain_gives_the_documented_keys_and_a_table(tmp_path, capsys):
    data = saved(tmp_path / "eeg.npz", planted.rhythm(0, "F3", 7))
    assert main(["explain", data, "--json", "-o", str(tmp_path / "found.csv")]) == 0
    facts = json.loads(capsys.readouterr().out)
    first = facts["effects"][0]
    expected = {"variable": "F3", "feature": "power", "band": [6, 8], "higher_in": "patient"}
    assert (expected | {"start": 0, "stop": 256}).items() <= first.items()
    assert first["p"] <= 0.05 and first["size"] > 0.8 and facts["links"] == []
    assert {"position", "higher_in", "size"} <= facts["neurons"][0].keys()
    rows = list(csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == len(facts["effects"]) + len(facts["neurons"]) and rows[0]["to (s)"] == "2.0"


def test_a_table_without_a_target_has_links(tmp_path, capsys):
    values, lags = planted.linked(4)
    table = pd.DataFrame(values, columns=list("abcdefgh"))
    table.rename_axis("time").to_csv(tmp_path / "series.csv")
    assert main(["explain", str(tmp_path / "series.csv"), "--json"]) == 0
    links = json.loads(capsys.readouterr().out)["links"]
    place = list(table).index
    assert {(place(n["source"]), place(n["target"])): n["lag"] for n in links} == lags


def test_nothing_is_a_proper_result(tmp_path, capsys):
    assert main(["explain", saved(tmp_path / "eeg.npz", planted.sham_groups(0))]) == 0
    assert capsys.readouterr().out.startswith("Nothing stands out")


def test_why_explains_one_subject_from_the_model_alone(tmp_path, capsys):
    old, new = (saved(tmp_path / f"{n}.npz", planted.rhythm(n, "F3", 7)) for n in range(2))
    model = str(tmp_path / "model.neucube")
    assert main(["train", old, "-o", model]) == 0
    assert main(["why", model, new]) == 2 and "--case" in capsys.readouterr().err
    assert main(["why", model, new, "--case", "3", "--json"]) == 0
    moves = json.loads(capsys.readouterr().out)["variables"]
    assert max(moves, key=moves.get) == "F3"


def test_a_study_too_small_to_test_does_not_say_that_nothing_stands_out(tmp_path, capsys):
    values = (
        np.random.default_rng(0).normal(size=(4, 40, 1)) + np.array([0, 0, 9, 9])[:, None, None]
    )
    np.savez(tmp_path / "few.npz", X=values, y=list("aabb"))
    assert main(["explain", str(tmp_path / "few.npz")]) == 0
    assert capsys.readouterr().out.startswith("Too little to test")
