"""The command line on raw files."""

import json

import pytest

from neucube_gui.cli import main
from support.raw_files import saved, weather, write_clinic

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
