"""Tables as people keep them give what their clean twins give. All data are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from neucube_gui import Settings, evaluate, read_for_model
from neucube_gui.common.errors import InputError
from neucube_gui.engine.importing.load import read_files
from neucube_gui.engine.importing.tables.numbered import numbered_columns
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.outlook.outlook import coming_forecasts
from support.raw_files import imported, saved, stays

SMALL = Settings.of(changes={"cube.grid": (5, 5, 5)})


def traps(weeks=110, sites=("Fen", "Wood", "Pond")):
    random, rows = np.random.default_rng(0), weeks * len(sites)
    return pd.DataFrame(
        {
            "Site": np.repeat(sites, weeks),
            "Date": np.tile(pd.date_range("2021-01-10", periods=weeks, freq="7D"), len(sites)),
            "Temp": random.normal(12, 4, rows).round(1),
            "Rain": random.gamma(2, 8, rows).round(1),
            "Count": random.poisson(2, rows),
        }
    )


def clinic(people=60, visits=8, seed=0):
    """The measurements have nothing to do with the outcome."""
    random, person = np.random.default_rng(seed), np.repeat(np.arange(people), visits)
    return pd.DataFrame(
        {
            "Patient": np.char.mod("P%03d", person),
            "Visit": np.tile(np.arange(1, visits + 1), people),
            "Creatinine": random.normal(90, 12, len(person)).round(1),
            "SpO2": random.normal(95, 2, len(person)).round(1),
            "Outcome": np.where(person % 3, "stable", "worse"),
        }
    )


def workbook(path, sheets):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=str(name), index=False)
    return path


def assert_alike(one, other):
    ours, theirs = (each.sample_names.argsort() for each in (one, other))
    assert one.variables == other.variables
    np.testing.assert_array_equal(one.targets[ours], other.targets[theirs])
    np.testing.assert_array_equal(one.values[ours], other.values[theirs])


def by_year(table):
    return {year: rows for year, rows in table.groupby(table.Date.dt.year)}  # noqa: C416


def with_weeks(table):
    calendar = table.Date.dt.isocalendar().astype(int)
    return table.assign(Year=calendar.year, Week=calendar.week)[
        ["Site", "Year", "Week", "Temp", "Rain", "Count"]
    ]


def with_subtotals(table):
    parts = [
        part
        for site, rows in table.groupby("Site", sort=False)
        for part in (rows, pd.DataFrame({"Site": [f"{site} Total"], "Count": [rows.Count.sum()]}))
    ]
    return pd.concat([*parts, pd.DataFrame({"Site": ["Mean", "Source: the county's survey"]})])


def half_swapped(day):
    return day.replace(day=day.month, month=day.day) if day.day <= 12 else f"{day:%d/%m/%Y}"


HABITS = {
    "comments in one year": lambda t: by_year(t) | {2022: by_year(t)[2022].assign(Comments="wet")},
    "notes at one site": lambda t: {
        site: rows.drop(columns="Site").assign(**{"Notes": "torn"} if site == "Wood" else {})
        for site, rows in t.groupby("Site")
    },
    "a sheet that sums up": lambda t: {"a": t, "b": t.groupby("Site").Count.sum().reset_index()},
    "the site written once": lambda t: {"a": t.assign(Site=t.Site.mask(t.Site.duplicated()))},
    "subtotals and a source": lambda t: {"a": with_subtotals(t)},
    "the year as the sheet's name": lambda t: {
        year: rows.drop(columns="Year") for year, rows in with_weeks(t).groupby("Year")
    },
    "weeks as W7": lambda t: {"a": (w := with_weeks(t)).assign(Week="W" + w.Week.astype(str))},
    "dates half swapped": lambda t: {"a": t.assign(Date=[half_swapped(day) for day in t.Date])},
    "nothing written for none": lambda t: {"a": t.assign(Count=t.Count.mask(t.Count == 0))},
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_workbook_gives_what_its_clean_twin_gives(habit, tmp_path):
    clean = imported(saved(traps(), tmp_path / "clean.csv"))
    assert_alike(imported(workbook(tmp_path / "kept.xlsx", HABITS[habit](traps()))), clean)


def test_a_note_below_a_text_table_is_left_out(tmp_path):
    clean = imported(path := saved(traps(), tmp_path / "t.csv"))
    path.write_text(f"{path.read_text()}\nSource: the county's survey, 2023\n")
    assert_alike(imported(path), clean)


def test_two_sources_of_the_same_days_are_joined_and_not_stacked(tmp_path):
    table = traps().rename(columns={"Count": "Aphids"})
    own = saved(table.drop(columns="Rain"), tmp_path / "own.csv")
    station = saved(table.drop(columns="Aphids").assign(Temp=table.Temp + 1), tmp_path / "s.csv")
    dataset = imported(own, station, roles={"Aphids": "target"})
    assert len(dataset) == len(imported(own, roles={"Aphids": "target"})) and not dataset.missing


def test_one_station_serves_every_site_and_other_years_are_pointed_out(tmp_path):
    counts = saved(traps()[["Site", "Date", "Count"]], tmp_path / "counts.csv")
    station = traps(sites=["Airport"]).drop(columns="Count").rename(columns={"Site": "Station"})
    assert not imported(counts, saved(station, tmp_path / "w.csv")).missing
    earlier = saved(station.assign(Date=station.Date - pd.Timedelta(weeks=200)), tmp_path / "w.csv")
    assert "No sample holds a value of Temp, Rain" in " ".join(imported(counts, earlier).notes)


def test_visits_that_move_around_sunday_stay_one_to_a_week(tmp_path):
    table = traps()
    moved = table.Date + pd.to_timedelta(np.random.default_rng(0).integers(-2, 3, len(table)), "D")
    clean = imported(saved(table, tmp_path / "clean.csv"))
    assert_alike(imported(saved(table.assign(Date=moved), tmp_path / "moved.csv")), clean)


@pytest.mark.parametrize("year", [2012, 2031])
def test_a_mistyped_year_is_named(year, tmp_path):
    table = traps()
    table.loc[40, "Date"] = pd.Timestamp(year, 10, 17)
    with pytest.raises(InputError, match=f"Row 42.*{year}-10-17.*far from every other date"):
        imported(saved(table, tmp_path / "t.csv"))


def test_a_running_total_is_not_the_target_and_a_mark_may_have_two_words(tmp_path):
    table = traps().astype({"Count": object})
    table.insert(2, "Cumulative count", table.groupby("Site").Count.transform(np.cumsum))
    table.loc[50, "Count"] = "trap lost"
    dataset = imported(saved(table, tmp_path / "t.csv"), reading__missing="-9 trap lost")
    assert dataset.target_name == "Count" and dataset.missing


def test_half_a_long_table_is_asked_for(tmp_path):
    with pytest.raises(InputError, match="Choose both"):
        imported(saved(traps(), tmp_path / "t.csv"), roles={"Site": "names"})


def test_a_site_after_a_break_and_a_new_site_have_an_outlook(tmp_path):
    table = traps()
    model = fit_model(imported(saved(table, tmp_path / "t.csv")), SMALL)
    away = (table.Site == "Wood") & table.Date.between("2022-11-01", "2023-01-25")
    new = table[table.Site == "Fen"].tail(6).assign(Site="Heath")
    dataset = read_for_model(saved(pd.concat([table[~away], new]), tmp_path / "new.csv"), model)
    coming = coming_forecasts(dataset, model.predict_all(dataset))
    assert coming.history.names[coming.sites].tolist() == ["Fen", "Wood", "Pond", "Heath"]
    assert np.ptp(coming.stamps) == 0 and (abs(coming.means - 2) < 2).all()
    assert np.isnan(dataset.values[-1, :6]).all() and not np.isnan(dataset.values[-1, 6:]).any()


@pytest.mark.parametrize("name", ["{0}_{1}", "V{1}_{0}", "Visit {1} {0}", "{0} {1} weeks"])
def test_visits_across_the_columns_give_what_visits_down_the_rows_give(name, tmp_path):
    table = clinic(visits=4)
    wide = table.pivot(index=["Patient", "Outcome"], columns="Visit")
    wide.columns = [name.format(*column).replace("1 weeks", "1 week") for column in wide.columns]
    long = imported(saved(table, tmp_path / "long.csv"))
    assert long.values.shape == (60, 4, 2)
    assert_alike(imported(saved(wide.reset_index(), tmp_path / "wide.csv")), long)


@examples(max_examples=50)
@given(
    st.sets(st.sampled_from(["hr", "SpO2", "PM2.5", "CRP", "Heart rate"]), min_size=1),
    st.sampled_from(["{0}_{1}", "{0} V{1}", "V{1}_{0}", "Day {1} {0}", "{1}h {0}"]),
    st.integers(6, 12),
)
def test_no_numbered_column_is_lost(variables, name, points):
    names = [name.format(each, point) for each in sorted(variables) for point in range(points)]
    found = numbered_columns(names)
    assert [list(columns) for columns in found.values()] == [list(range(points))] * len(variables)


def test_a_baseline_comes_before_the_numbered_visits():
    [columns] = numbered_columns(["CRP_m3", "CRP_baseline", "CRP_m6"]).values()
    assert [columns[point] for point in sorted(columns)] == ["CRP_baseline", "CRP_m3", "CRP_m6"]


@pytest.mark.parametrize("seed", range(3))
def test_the_length_of_follow_up_does_not_give_the_outcome_away(seed, tmp_path):
    table, random = clinic(seed=seed), np.random.default_rng(seed)
    last = np.where(np.arange(60) % 3, random.integers(6, 9, 60), random.integers(3, 7, 60))
    path = saved(table[table.Visit <= last.repeat(8)], tmp_path / "t.csv")
    dataset = imported(path)
    assert "beats chance" not in evaluate(dataset, SMALL).verdict
    whole = read_for_model(saved(table, tmp_path / "new.csv"), fit_model(dataset, SMALL))
    assert whole.values.shape[1] == dataset.values.shape[1] <= 4
    assert imported(path, windows__first_steps=99).values.shape[1] == 8


def test_the_length_of_a_gesture_is_kept_and_pointed_out(tmp_path):
    table = clinic().rename(columns={"Patient": "id", "Visit": "t"})
    dataset = imported(
        saved(table[(table.Outcome == "stable") | (table.t < 6)], tmp_path / "t.csv")
    )
    assert dataset.values.shape[1] == 8 and "set “Use the first” to 5" in " ".join(dataset.notes)


@pytest.mark.parametrize("filled_for", ["worse", "stable"])
@pytest.mark.parametrize("varies", [False, True])
def test_a_column_that_only_one_class_has_is_not_used(filled_for, varies, tmp_path):
    table = clinic()
    flow = table.SpO2 if varies else table.groupby("Patient").SpO2.transform("first")
    table["Flow"] = flow.where(table.Outcome == filled_for)
    assert imported(saved(table, tmp_path / "t.csv")).variables == ("Creatinine", "SpO2")


def test_an_outcome_that_is_pending_is_no_class(tmp_path):
    table = clinic()
    table.loc[table.Patient < "P004", "Outcome"] = "Pending"
    dataset = imported(saved(table, tmp_path / "t.csv"))
    assert dataset.classes == ("stable", "worse") and len(dataset) == 56


def test_two_visits_in_a_step_do_not_halve_an_event(tmp_path):
    table, random = clinic(), np.random.default_rng(0)
    days = random.integers(10, 60, (60, 8)).cumsum(axis=1).ravel()
    table = table.drop(columns="Visit").assign(
        Date=pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D"),
        Outcome=(random.random(len(table)) < 0.2).astype(int),
    )
    dataset = imported(saved(table, tmp_path / "t.csv"), reading__step="month")
    assert dataset.classes == ("0", "1")


def test_a_few_who_leave_at_once_do_not_cost_the_others_their_visits(tmp_path):
    table = clinic(200, 12)
    gone = (table.Patient < "P018") & (table.Outcome == "worse") & (table.Visit > 1)
    dataset = imported(path := saved(table[~gone], tmp_path / "t.csv"))
    assert dataset.values.shape[:2] == (194, 12)
    assert read_files([path], dataset.recipe).digest == dataset.digest


def test_a_few_gaps_in_one_class_do_not_cost_a_variable(tmp_path):
    table = clinic(300)
    table.loc[(table.Patient < "P040") & (table.Outcome == "stable"), "Creatinine"] = np.nan
    assert "Creatinine" in imported(saved(table, tmp_path / "t.csv")).variables


def test_no_value_is_filled_down_into_another_patient(tmp_path):
    table = clinic()
    first = (table.Visit == 1) & (table.index % 16 == 0)
    table.insert(1, "Study site", np.where(first, "Leeds", None))
    assert "the one above" not in " ".join(imported(saved(table, tmp_path / "t.csv")).notes)


def test_rows_that_only_look_like_totals_or_notes_stay(tmp_path):
    table = clinic().rename(columns={"SpO2": "Total protein"})
    long = table.melt(["Patient", "Visit", "Outcome"], var_name="Test", value_name="Result")
    long = long[["Test", "Patient", "Visit", "Outcome", "Result"]].assign(
        Patient=long.Patient.str.replace("P", "#"), Unit=long.Test.map({"Creatinine": "umol/L"})
    )
    dataset = imported(saved(long, tmp_path / "t.csv"))
    assert dataset.values.shape[:2] == (60, 8) and not dataset.missing
    assert dataset.variables[:2] == ("Creatinine", "Total protein")


def test_a_season_without_sampling_is_not_read_as_zeros(tmp_path):
    table = traps()
    counts = (table.Count + 1).mask(table.Date.dt.month.isin([12, 1, 2]))
    assert imported(saved(table.assign(Count=counts), tmp_path / "t.csv")).targets.min() == 1


def test_a_second_number_in_a_name_is_no_time_point(tmp_path):
    names = [f"ch{channel}_t{point}" for channel in range(1, 15) for point in range(1, 11)]
    assert [len(each) for each in numbered_columns(names).values()] == [10] * 14
    panel = clinic(visits=1).drop(columns="Visit")
    panel = panel.assign(**{f"IL-{n}": panel.SpO2 + n for n in (2, 6, 10)})
    with pytest.raises(InputError):
        imported(saved(panel, tmp_path / "t.csv"))


def test_a_crossover_study_has_a_sample_for_each_subject_and_condition(tmp_path):
    apart = clinic(40).assign(Outcome=lambda t: np.where(t.index < 160, "drug", "placebo"))
    table = apart.assign(Patient=np.tile(apart.Patient[:160], 2)).rename(columns={"Visit": "Day"})
    dataset = imported(saved(table, tmp_path / "t.csv"))
    assert np.array_equal(dataset.values, imported(saved(apart, tmp_path / "a.csv")).values)
    assert (len(dataset), dataset.cluster_count, dataset.classes) == (40, 20, ("drug", "placebo"))
    assert dataset.positive_class == "drug"
    model = fit_model(dataset, SMALL)
    for new in (table[:160].drop(columns="Outcome"), table[:160].assign(Outcome="")):
        read = read_for_model(saved(new, tmp_path / "new.csv"), model)
        assert np.array_equal(read.values, dataset.values[:20])


@pytest.mark.parametrize("form", ["%I:%M %p", "%I:%M:%S%p"])
def test_a_clock_of_twelve_hours_reads_as_one_of_twenty_four(form, tmp_path):
    stamps = pd.date_range("2024-03-14", periods=200, freq="h")
    table = traps(200, ["Fen"]).assign(Date=stamps.date)
    twelve, clean = (
        imported(saved(table.assign(Time=stamps.strftime(each)), tmp_path / "t.csv"))
        for each in (form, "%H:%M")
    )
    assert np.array_equal(twelve.timeline.dates, clean.timeline.dates)
    assert np.array_equal(twelve.values, clean.values)


def test_a_patients_blood_count_is_not_the_target_beside_their_group(tmp_path):
    table = clinic().rename(columns={"SpO2": "platelet_count", "Outcome": "group"})
    assert imported(saved(table, tmp_path / "t.csv")).target_name == "group"


def test_stays_that_follow_one_another_in_files_of_their_own_are_not_one_series(tmp_path):
    for name, rows in (table := stays(8)).groupby("patient"):
        saved(rows.drop(columns="patient"), tmp_path / "each" / f"{name}.csv")
    whole = imported(saved(table, tmp_path / "t.csv"))
    assert np.array_equal(imported(tmp_path / "each").values, whole.values)
