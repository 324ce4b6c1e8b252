import csv
import json

import numpy as np
import pytest
from scipy.io import wavfile

from neucube_gui.cli import main
from support.samples import opposite_cohorts, waves, write_folder

SMALL = "--set=cube.grid=[5,5,5]"


@pytest.fixture
def run(capsys):
    def run(*words, status=0):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        return (
            json.loads(printed.out) if "--json" in words else printed.err if status else printed.out
        )

    return run


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "data", *waves(labels=("=1+1", "fast")), names=list("abc"))


def test_inspect(run, folder):
    facts = run("inspect", folder, "--json")
    expected = {"samples": 24, "time_points": 40, "variables": list("abc"), "placed": {}}
    expected |= {"classes": {"=1+1": 12, "fast": 12}, "groups": 0, "missing": 0}
    assert {key: facts[key] for key in expected} == expected
    assert "Classification into 2 classes" in run("inspect", folder)


def test_evaluate(run, folder, tmp_path):
    facts = run("evaluate", folder, SMALL, "--folds", 3, "--json", "-o", tmp_path / "out.csv")
    assert facts["split"].startswith("3 folds, stratified")
    assert facts["accuracy"] > 0.9 and facts["baselines"]["largest class"]["accuracy"] == 0.5
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 25
    assert "Leave one sample out (24 folds)" in run("evaluate", folder, SMALL, "--folds", 1)


def test_train_and_predict_and_labels_stay_text(run, folder, tmp_path):
    run("train", folder, SMALL, "-o", tmp_path / "model")
    new = write_folder(tmp_path / "new", waves(count=2, seed=1)[0])
    rows = list(csv.reader(run("predict", tmp_path / "model", new).splitlines()))
    assert [row[:2] for row in rows] == [
        ["sample", "prediction"],
        ["sam1", "'=1+1"],
        ["sam2", "fast"],
    ]


def test_options_override_a_settings_file(run, folder, tmp_path):
    path = tmp_path / "settings.json"
    path.write_text('{"preset": "m1", "cube": {"grid": [4, 4, 4]}, "validation": {"folds": 4}}')
    assert run("evaluate", folder, "--settings", path, "--json")["split"].startswith("4 folds")
    assert run("evaluate", folder, "--settings", path, "--folds=2", "--json")["split"].startswith(
        "2 "
    )


def test_bad_input_exits_with_2_and_a_cause(run, folder, tmp_path):
    np.savez(tmp_path / "bare.npz", X=waves()[0])
    (tmp_path / "bad.json").write_text("{")
    cases = {
        ("inspect", tmp_path / "absent"): "does not exist",
        ("evaluate", tmp_path / "bare.npz"): "no labels",
        ("evaluate", folder, "--task=regression"): "cannot be predicted as values",
        ("evaluate", folder, "--folds=0"): "validation.folds",
        ("evaluate", folder, "--set=cube.leak=lots"): "cube.leak",
        ("evaluate", folder, "--settings", tmp_path / "bad.json"): "not valid JSON",
        ("train", folder, "-o", tmp_path / "absent" / "model"): "folder that exists",
        ("train", tmp_path / "bare.npz", "-o", tmp_path / "bare.npz"): "inputs",
        ("predict", tmp_path / "bare.npz", folder): "not a NeuCube GUI model",
        ("evalute",): "neither a file nor a command",
    }
    for words, cause in cases.items():
        assert cause in run(*words, status=2)


def test_kedris_demos_with_the_m1_preset(run, reference):
    wrist = run("evaluate", reference / "kedri/wrist_movement_eeg", "--preset=m1", "--json")
    assert 0.7 < wrist["accuracy"] < 0.97
    shares = run("evaluate", reference / "kedri/share_price", "--preset=m1", "--json")
    assert "forward in time" in shares["split"]
    assert shares["baselines"]["last value"]["rmse"] < shares["baselines"]["mean"]["rmse"]


def test_optimise(run, folder, tmp_path):
    best = tmp_path / "best.json"
    facts = run(
        "optimise", folder, SMALL, "--preset=m1", "--trials=3", "--folds=2", "-o", best, "--json"
    )
    assert facts["settings"] == json.loads(best.read_text()) and facts["accuracy"] > 0.8
    assert 0.5 < facts["search_score"] <= 1 and "untuned" in facts["baselines"]
    grid = ("--method=grid", "--vary=cube.reach=0.1:0.5:2", "--search=folds=2", "--folds=2")
    assert "Best settings: Reach of inputs" in run("optimise", folder, SMALL, *grid)
    assert "not a range" in run("optimise", folder, "--vary=cube.reach=far", status=2)


def test_early_and_the_permutation_test(run, folder):
    facts = run("early", folder, SMALL, "--folds=2", "--level=0.9", "--json")
    assert facts["lead_times"] == list(range(36, -1, -4)) and facts["earliest"] >= 24
    assert run("evaluate", folder, SMALL, "--permutations=19", "--json")["p_value"] == 0.05


def test_teach(run, folder, tmp_path):
    run("train", folder, SMALL, "-o", tmp_path / "model")
    more = write_folder(tmp_path / "more", *waves(count=4, labels=("new",)))
    facts = run("teach", tmp_path / "model", more, "-o", tmp_path / "wiser", "--json")
    assert facts["classes"] == ["=1+1", "fast", "new"]
    np.savez(loud := tmp_path / "loud.npz", X=1000 * waves(count=4)[0])
    words = ("teach", tmp_path / "model", loud, "--label", "Fast", "-o", tmp_path / "wiser")
    assert "add --anyway" in run(*words, status=2)
    assert run(*words, "--anyway", "--json")["classes"] == ["=1+1", "fast"]


def test_no_data_are_written_over_and_no_file_gets_a_false_ending(run, folder, tmp_path):
    labels = next(folder.glob("tar*"))
    assert "a folder that this command reads" in run("evaluate", folder, "-o", labels, status=2)
    assert "Name it out.csv" in run("evaluate", folder, "-o", tmp_path / "out.xlsx", status=2)
    assert "Name it a.neucube" in run("train", folder, "-o", tmp_path / "a.npz", status=2)


def test_options_that_would_do_nothing_say_so(run, folder, tmp_path, capsys):
    (tmp_path / "s.json").write_text('{"preset": "recommended"}')
    words = ("train", folder, SMALL, "-o", tmp_path / "m")
    assert "Leave out --preset" in run(
        *words, "--settings", tmp_path / "s.json", "--preset=m1", status=2
    )
    assert main([*map(str, words), "--set=cube.radius=3"]) == 0
    assert "cube.radius plays no part here. It needs cube.wiring=m1" in capsys.readouterr().err


def test_personalise_and_cohorts(run, tmp_path):
    people = opposite_cohorts(40)
    rows = ["person,hour,pulse,smoker,outcome"]
    for number, sample in enumerate(people.values):
        facts = (people.static["smoker"][number], people.targets[number])
        rows += [
            "{},{},{},{},{}".format(number, hour, value, *facts)
            for hour, value in enumerate(sample[:, 0])
        ]
    (tmp_path / "people.csv").write_text("\n".join(rows))
    data = (
        tmp_path / "people.csv",
        "--group=person",
        "--time=hour",
        "--target=outcome",
        "--static=smoker",
        SMALL,
    )
    facts = run("personalise", *data, "--neighbours=all", "--cohort=smoker=yes", "--json")
    assert (
        facts["tested"] == 40 and facts["accuracy"] > 0.9 and "global model" in facts["baselines"]
    )
    assert "no person called" in run("personalise", *data, "--person=nobody", status=2)
    [difference] = run("cohorts", *data, "--by=smoker", "--json")["differences"]
    assert difference["cohorts"] == ["no", "yes"] and difference["p_value"] == 1


def test_locate(run, tmp_path):
    sound = np.random.default_rng(0).normal(0, 0.1, 16_004) * (np.arange(16_004) % 4000 < 2000)
    right_first = np.column_stack([sound[:-4], sound[4:]]).astype(np.float32)
    wavfile.write(tmp_path / "a.wav", 16_000, np.vstack([right_first, 0 * right_first]))
    heard, silent = run("locate", tmp_path / "a.wav", "--window=1", "--json")["windows"]
    assert 15 < heard["azimuth"] < 45 and (silent["start"], silent["azimuth"]) == (1, None)
    assert "no file" in run("locate", tmp_path / "b.wav", status=2)
