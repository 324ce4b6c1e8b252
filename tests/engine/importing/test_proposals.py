"""What is proposed for files as people really keep them."""

import numpy as np
import pandas as pd
import pytest

from neucube_gui.engine.data.recipe import Columns, Recipe, RecipeOverrides
from neucube_gui.engine.importing.load import read_files
from neucube_gui.engine.importing.source import open_source
from support.raw_files import imported, saved, weather, write_edf


@pytest.fixture
def traps(tmp_path):
    """Weekly counts at two sites, and one wider table of daily weather for both."""
    weeks = pd.date_range("2024-01-07", periods=30, freq="7D")
    counts = pd.DataFrame(
        {
            "Site": np.repeat(["North", "River"], 30),
            "Week ending": np.tile(weeks, 2),
            "Aphids": np.random.default_rng(0).integers(0, 99, 60),
        }
    )
    daily = weather(210, ["x"], start="2024-01-01")[["date", "temp", "rain"]]
    return saved(counts, tmp_path / "counts.csv"), saved(daily, tmp_path / "weather.csv")


def test_a_table_of_one_target_lists_no_events_and_keeps_its_sites(traps):
    dataset = imported(*traps, roles={"Aphids": "target"}, windows__length=8, windows__horizon=4)
    assert dataset.recipe.windows.layout == "sliding"
    assert dataset.recipe.tables[0].roles == {
        "Site": "subject",
        "Week ending": "time",
        "Aphids": "target",
    }
    assert dataset.groups.tolist() == ["North"] * 19 + ["River"] * 19


def test_a_role_that_the_user_chose_is_kept(traps, tmp_path):
    dates = saved(pd.DataFrame({"onset": ["2024-03-01", "2024-05-01"]}), tmp_path / "e.csv")
    source = open_source([traps[1], dates])
    assert source.propose(RecipeOverrides()).recipe.tables[1].roles == {"onset": "event"}
    assert source.propose(RecipeOverrides({"onset": "time"})).recipe.tables[1].roles == {
        "onset": "time"
    }


def test_a_name_that_is_both_time_and_event_is_no_wish():
    tables = Columns(roles={"date": "time", "temp": "input"}), Columns(roles={"date": "event"})
    assert RecipeOverrides.of(Recipe(tables=tables)).roles == {"temp": "input"}


@pytest.mark.parametrize(("people", "visits"), [(2, 1), (6, 1), (6, 2)])
def test_a_folder_per_patient_is_no_class_unless_chosen(tmp_path, people, visits):
    for person, visit in np.ndindex(people, visits):
        write_edf(tmp_path / f"Smith{person}" / f"eeg{visit}.edf")
    dataset = imported(tmp_path)
    assert dataset.targets is None
    assert "participants table, or put them in a folder per class" in " ".join(dataset.notes)
    assert len(imported(tmp_path, signals__labels="folder").classes) == people


def test_nor_is_a_folder_per_patient_of_tables(tmp_path):
    for person in range(4):
        frame = weather(sites=["x"], seed=person)[["date", "temp", "rain"]]
        saved(frame, tmp_path / f"Smith{person}" / "diary.csv")
    assert imported(tmp_path).targets is None


@pytest.mark.parametrize("time", ["date", "year"])
def test_a_last_row_of_totals_is_left_out(tmp_path, time):
    table = weather(sites=["x"]).drop(columns="site")
    if time == "year":
        table = table.assign(date=np.arange(1950, 2010)).rename(columns={"date": "year"})
    plain = imported(saved(table, tmp_path / "plain.csv"))
    table = table.astype(object)
    table.loc[len(table)] = ["Total", 1, 2, 3]
    dataset = imported(saved(table, tmp_path / "summed.csv"))
    np.testing.assert_array_equal(dataset.values, plain.values)
    assert "Rows of totals or notes were left out (row 62)." in dataset.notes


def test_a_site_called_total_stays(tmp_path):
    dataset = imported(saved(weather(sites=["Lund", "Total"]), tmp_path / "t.csv"))
    assert (dataset.groups == "Total").sum() == (dataset.groups == "Lund").sum()


def test_forecasts_are_the_windows_beyond_each_sites_last_known_target(tmp_path):
    table = weather().astype({"cases": float})
    recipe = imported(saved(table, tmp_path / "t.csv"), windows__horizon=2).recipe
    table.loc[[30, 59], "cases"] = np.nan
    new = read_files([saved(table, tmp_path / "new.csv")], recipe, predicting=True)
    assert sorted(new.sample_names[new.timeline.pending]) == [
        "Lund 2024-01-30",
        "Lund 2024-01-31",
        "Malmö 2024-01-29",
        "Malmö 2024-01-30",
        "Malmö 2024-01-31",
    ]
