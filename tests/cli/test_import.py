"""The command line on raw files."""

import json

import pandas as pd
import pytest

from neucube_gui.cli import main
from support.raw_files import saved, weather, write_clinic, write_edf, write_ward

QUICK = "--preset=m1", "--set=cube.grid=[5,5,5]", "--set=cube.shape=grid"


@pytest.fixture
def facts(capsys):
    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_from_a_table_to_the_next_forecast(facts, tmp_path):
    table, recipe, model = saved(weather(), tmp_path / "t.csv"), tmp_path / "r.json", tmp_path / "m"
    options = (
        "--target",
        " RAIN",
        "--time",
        "Date",
        "--group",
        "SITE",
        "--window",
        5,
        "--horizon",
        3,
    )
    read = facts("inspect", table, *options, "--save-recipe", recipe)
    assert (read["samples"], read["time_points"], read["groups"]) == (106, 5, 2)
    assert facts("inspect", table, "--recipe", recipe)["variables"] == read["variables"]
    scores = facts("evaluate", table, *options, "--threshold", 500, *QUICK)
    assert "forward in time" in scores["split"] and "calendar" in scores["baselines"]
    assert scores["classes"] == ["above 500", "not above 500"]
    facts("train", table, "--recipe", recipe, *QUICK, "-o", model)
    everything = facts("predict", model, table)["predictions"]
    recent = saved(weather()[-5:].iloc[:, ::-1], tmp_path / "new.csv", sep=";", decimal=",")
    assert facts("predict", model, recent)["predictions"] == everything[-1:]
    assert everything[-1]["sample"] == "Lund 2024-02-01"


def test_recordings_leave_no_name_in_the_model(facts, tmp_path):
    clinic, model = write_clinic(tmp_path / "clinic"), tmp_path / "m"
    facts("train", clinic, "--epoch", 1, *QUICK, "-o", model)
    assert b"Smith" not in model.read_bytes() and b"Doe" not in model.read_bytes()
    rows = facts("predict", model, clinic / "fast/Smithf1.edf")["predictions"]
    assert [row["prediction"] for row in rows] == ["fast"] * 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "deaths"], "no column called deaths: “t.csv” has site, date, temp"),
        (["--window", "100"], "longest unbroken series has 60"),
        (["--horizon", "100"], "No window is followed by a known value"),
        (["--window", "0"], "windows.length cannot be 0"),
        (["--import", "windows.size=3"], "no setting called windows.size"),
        (["--epoch", "2"], "is for recordings"),
    ],
)
def test_bad_options(capsys, tmp_path, options, message):
    assert main(["inspect", str(saved(weather(), tmp_path / "t.csv")), *options]) == 2
    assert message in capsys.readouterr().err


def test_m1_files(facts, reference):
    cube, data, parameters = (
        reference / "m1-files" / name for name in ("cube.json", "dataset_v73.mat", "parameters.mat")
    )
    assert (
        "".join(row["prediction"] for row in facts("predict", cube, data)["predictions"])
        == "111222333"
    )
    assert "70% for training" in facts("evaluate", data, "--settings", parameters)["split"]


def test_predictions_name_their_files(facts, tmp_path):
    facts("train", write_clinic(tmp_path / "clinic"), *QUICK, "-o", model := tmp_path / "m")
    for name, hertz in (("Mia", 20), ("Abe", 4)):
        write_edf(tmp_path / f"new/{name}.edf", hertz=hertz)
    rows = facts("predict", model, tmp_path / "new")["predictions"]
    assert list(rows[0])[:3] == ["sample", "prediction", "file"]
    assert [row["file"] for row in rows] == ["Abe.edf"] * 5 + ["Mia.edf"] * 5
    overall = facts("predict", model, tmp_path / "new", "--overall")["predictions"]
    assert [list(row.values())[:3] for row in overall] == [
        ["Abe.edf", "slow", "5 of 5 epochs"],
        ["Mia.edf", "fast", "5 of 5 epochs"],
    ]
    mean = sum(row["probability of fast"] for row in rows[5:]) / 5
    assert overall[1]["probability of fast"] == pytest.approx(mean)


def test_a_forecast_has_no_overall_answer_and_takes_no_label(facts, tmp_path, capsys):
    table, model = str(saved(weather(), tmp_path / "t.csv")), str(tmp_path / "m")
    facts("train", table, "--threshold", 500, *QUICK, "-o", model)
    assert main(["predict", model, table, "--overall"]) == 2
    assert "Leave out --overall" in capsys.readouterr().err
    assert main(["teach", model, table, "--label", "x", "-o", model + "2"]) == 2
    assert "Leave out --label" in capsys.readouterr().err


def test_a_folder_becomes_no_class_unasked(facts, tmp_path, capsys):
    clinic, model, wiser = write_clinic(tmp_path / "clinic"), tmp_path / "m", tmp_path / "w"
    facts("train", clinic, *QUICK, "-o", model)
    teach = "teach", model, write_edf(tmp_path / "Montgomery/eeg.edf"), "-o", wiser
    assert main(list(map(str, teach))) == 2
    assert "--label" in capsys.readouterr().err and not wiser.exists()
    assert facts(*teach, "--label", "Slow")["classes"] == ["fast", "slow"]
    assert facts(*teach, "--label", "middling")["classes"] == ["fast", "slow", "middling"]
    assert b"Montgomery" not in wiser.read_bytes()
    assert facts("teach", model, clinic, "-o", wiser)["classes"] == ["fast", "slow"]
    assert main(list(map(str, ("teach", model, clinic, "--label", "slow", "-o", wiser)))) == 2
    assert "Teach one class at a time" in capsys.readouterr().err


def test_teaching_without_the_participants_table(facts, tmp_path, capsys):
    facts("train", write_ward(tmp_path / "ward"), *QUICK, "-o", model := tmp_path / "m")
    teach = "teach", model, write_edf(tmp_path / "Mia.edf"), "-o", tmp_path / "w"
    assert main(list(map(str, teach))) == 2
    assert "participants table, with Diagnosis, Patient. Select" in capsys.readouterr().err
    assert facts(*teach, "--label", "other")["classes"] == ["fast", "slow", "other"]


def test_sites_whose_answers_change_get_a_score_each(facts, tmp_path):
    table, out = saved(weather(), tmp_path / "t.csv"), tmp_path / "each.csv"
    whole = facts("evaluate", table, *QUICK, "--overall", "-o", out)
    each = pd.read_csv(out)
    assert list(each.subject) == ["Lund", "Malmö"]
    assert (each.RMSE**2 @ each.samples / whole["tested"]) ** 0.5 == pytest.approx(whole["rmse"])
