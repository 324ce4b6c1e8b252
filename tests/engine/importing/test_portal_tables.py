"""Tables as portals, loggers and laboratories save them."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui.common.errors import InputError
from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.calendar import as_dates, days_of, in_one_century, week_ends
from neucube_gui.engine.importing.load import read_files
from support.raw_files import imported, saved

TARGET = {"count": "target"}


def series(periods=120, freq="D", start="2021-01-01"):
    random = np.random.default_rng(0)
    temp, count = random.normal(15, 4, periods).round(1), random.poisson(30, periods)
    return pd.DataFrame(
        {"date": pd.date_range(start, periods=periods, freq=freq), "temp": temp, "count": count}
    )


def assert_same(found, plain, names=True):
    assert_array_equal(found.values, plain.values)
    assert_array_equal(found.targets, plain.targets)
    assert not names or found.sample_names.tolist() == plain.sample_names.tolist()


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Denver", "Asia/Kolkata", "UTC"])
@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S%z", "%d.%m.%Y %H:%M %z"])
def test_a_day_is_the_day_that_the_file_names(tmp_path, zone, form):
    table = series()
    counts = saved(table[["date", "count"]], tmp_path / "counts.csv")
    weather = table[["date", "temp"]]
    zoned = weather.assign(date=weather.date.dt.tz_localize(zone).dt.strftime(form))
    found, plain = (imported(counts, saved(w, tmp_path / "w.csv")) for w in (zoned, weather))
    assert_same(found, plain)


def test_hours_stay_even_across_summer_time_and_two_zones_are_joined_by_the_instant(tmp_path):
    table = series(100, "h", "2021-10-29")
    instants = table.date.dt.tz_localize("UTC")
    local = table.assign(date=instants.dt.tz_convert("Europe/Berlin"))[["date", "count"]]
    paths = (
        saved(local, tmp_path / "c.csv"),
        saved(table.assign(date=instants)[["date", "temp"]], tmp_path / "w.csv"),
    )
    assert_same(imported(*paths), imported(saved(table, tmp_path / "t.csv")), names=False)


@pytest.mark.parametrize("form", ["%m/%d/%y", "%d-%b-%y", "%Y%m%d"])
def test_years_of_two_digits_and_dates_in_digits(tmp_path, form):
    table = series(720, "MS", "1950-01-01")
    table["date"] += pd.Timedelta(days=14)
    spelled = table.assign(date=table.date.dt.strftime(form)).rename(columns={"date": "when"})
    assert_same(*(imported(saved(each, tmp_path / "t.csv")) for each in (spelled, table)))


@given(st.integers(1930, 2020), st.integers(1, 48))
def test_a_span_of_years_is_found_from_their_last_two_digits(last, span):
    years = np.arange(last - span, last + 1)
    days = [
        days_of(np.array([f"{y}-03-01" for y in each], "datetime64[D]"))
        for each in (years, 2000 + years % 100)
    ]
    assert_array_equal(in_one_century(days[1]), days[0])


@pytest.mark.parametrize(
    ("freq", "form"), [("ME", "%Y%m"), ("D", "%Y%j"), ("W", "%G%V"), ("h", "%Y%m%d%H")]
)
def test_other_dates_in_digits(tmp_path, freq, form):
    table = series(freq=freq)
    packed = table.assign(date=table.date.dt.strftime(form)).rename(columns={"date": "period"})
    assert_same(*(imported(saved(each, tmp_path / "t.csv")) for each in (packed, table)))


def test_numbers_that_only_look_like_dates_stay_numbers(tmp_path):
    table = series().assign(people=np.random.default_rng(0).integers(190_000, 205_000, 120))
    assert "people" in imported(saved(table, tmp_path / "t.csv")).variables


@given(st.integers(1900, 2100), st.integers(1, 52))
def test_weeks_are_those_of_their_calendars(year, week):
    iso, cdc = (
        as_dates(week_ends(np.array([year]), np.array([week]), each))[0].item()
        for each in ("iso", "cdc")
    )
    assert tuple(iso.isocalendar()) == (year, week, 7)
    first = cdc - timedelta(weeks=week - 1)  # a Saturday, with at least four days of the year
    assert (first.weekday(), first.year) == (5, year) and 4 <= first.timetuple().tm_yday <= 10


@pytest.mark.parametrize(
    ("long_years", "calendar"), [((2014,), "cdc"), ((2015,), "iso"), ((), "even")]
)
def test_every_week_is_a_step_in_any_calendar(tmp_path, long_years, calendar):
    weeks = [(y, w + 1) for y in range(2012, 2018) for w in range(52 + (y in long_years))]
    table = pd.DataFrame(weeks, columns=["YEAR", "WEEK"]).join(series(len(weeks)).iloc[:, 1:])
    found = imported(saved(table, tmp_path / "t.csv"))
    assert (found.recipe.reading.weeks, found.missing) == (calendar, 0)
    assert found.targets.tolist() == table["count"][12:].tolist()


@pytest.mark.parametrize(
    ("freq", "parts"),
    [
        ("D", {"YEAR": "%Y", "MO": "%m", "DY": "%d"}),
        ("D", {"Tag": "%d", "Monat": "%b", "Jahr": "%Y"}),
        ("D", {"año": "%Y", "día juliano": "%j"}),
        ("W", {"Survey year": "%G", "Met. week no": "%V"}),
        ("h", {"YEAR": "%Y", "MO": "%m", "DY": "%d", "HR": "%H"}),
    ],
)
@pytest.mark.parametrize("named", [False, True])
def test_date_parts_are_known_by_their_values(tmp_path, freq, parts, named):
    table = series(400, freq, "2020-12-20")
    spread = pd.DataFrame({name: table.date.dt.strftime(form) for name, form in parts.items()})
    roles = TARGET | dict.fromkeys(parts if named else (), "time")
    found = imported(saved(spread.join(table.iloc[:, 1:]), tmp_path / "s.csv"), roles=roles)
    assert_same(found, imported(saved(table, tmp_path / "t.csv")))


def test_a_few_new_weeks_are_not_taken_for_months(tmp_path):
    table = series(160, "W")
    table = pd.DataFrame(
        {"A": table.date.dt.strftime("%G"), "B": table.date.dt.strftime("%V")}
    ).join(table.iloc[:, 1:])
    recipe = imported(saved(table, tmp_path / "t.csv"), windows__length=4).recipe
    new = saved(table[(table.A == "2023") & (table.B < "10")], tmp_path / "new.csv")
    assert read_files([new], recipe, None, SILENT, True).sample_names[-1] == "2023-03-12"


@pytest.mark.parametrize("between", ["/", " to ", " – ", " - "])
def test_a_period_is_known_when_it_ends(tmp_path, between):
    table = series(freq="W")
    periods = (table.date - pd.Timedelta(days=6)).astype(str) + between + table.date.astype(str)
    assert_same(
        *(imported(saved(t, tmp_path / "t.csv")) for t in (table.assign(date=periods), table))
    )


def test_marks_for_missing_are_proposed_and_a_real_value_elsewhere_is_kept(tmp_path):
    table = series().assign(
        pressure=np.linspace(990.1, 1010, 120).round(1)[::-1], wind=np.tile(np.arange(12.0), 10) / 2
    )
    table.loc[60, "pressure"] = 999.9
    marked, gaps = table.copy(), table.copy()
    for row, (name, mark) in enumerate([("temp", 9999.9), ("temp", -7999), ("wind", 999.9)], 40):
        marked.loc[row, name], gaps.loc[row, name] = mark, np.nan
    found, plain = (imported(saved(each, tmp_path / "t.csv")) for each in (marked, gaps))
    assert_same(found, plain)
    assert found.recipe.reading.missing_in == {"wind": "999.9"}


def test_a_loggers_own_first_line_and_its_event_rows(tmp_path):
    table = series(freq="h")
    rows = [f'"{d}",{t},{c},' for d, t, c in table.to_numpy()]
    rows.insert(3, '"2021-01-01 02:17:09",,,Logged')
    head = (
        '"TOA5","Site","CR1000","1","Std.32","x.CR1","1","Hourly"\n"date","temp","count","Host"\n'
    )
    path = written(tmp_path / "l.csv", head + "\n".join([*rows, '"2021-01-05 23:40:00",,,Logged']))
    plain = imported(saved(table, tmp_path / "t.csv"))
    assert_same(imported(path), plain)
    assert_same(imported(path, reading__missing="Logged"), plain)


def test_a_station_file_in_columns_with_flags_and_remarks(tmp_path):
    table = series(150, "ME")
    table.loc[20, "temp"] = np.nan
    rows = [
        f"  {d.year} {d.month:3} {'---' if n == 20 else f'{t}' + '*#'[n % 2] * (n > 30):>7} {c:5}"
        + "  Provisional" * (n > 100)
        for n, (d, t, c) in enumerate(table.to_numpy())
    ]
    head = "A station\nEstimates are marked with a * after them.\n yyyy mm temp count\n degC days\n"
    found = imported(written(tmp_path / "s.txt", head + "\n".join(rows)))
    assert_same(found, imported(saved(table, tmp_path / "t.csv")))
    assert found.variables == ("temp", "count") and "Flags after numbers" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("options", "cell"), [({}, "<0.5"), ({"sep": ";", "decimal": ","}, "< 0,5")]
)
def test_a_value_below_a_limit_is_low_unless_the_user_calls_it_missing(tmp_path, options, cell):
    table = series()
    table["temp"] = table.temp.astype(str).str.replace(".", options.get("decimal", "."))
    table.loc[[0, 50], "temp"] = [cell, ">40"]
    path = saved(table, tmp_path / "t.csv", sep=options.get("sep", ","))
    found = imported(path)
    assert (found.values[0, 0, 0], found.values[50, 0, 0]) == (0.25, 40)
    assert "half of it" in " ".join(found.notes)
    assert np.isnan(imported(path, reading__missing="<0.5").values[0, 0, 0])


@pytest.mark.parametrize("form", ["%b-%y", "%Y-%m", "%B %Y"])
def test_dates_across_the_columns(tmp_path, form):
    values = np.random.default_rng(0).integers(50, 300, (20, 12))
    names = pd.date_range("2016-01", periods=12, freq="MS").strftime(form)
    table = pd.DataFrame(values, columns=names).assign(target=["healthy", "theft"] * 10)
    table.insert(0, "id", [f"c{n}" for n in range(20)])
    found = imported(saved(table, tmp_path / "t.csv"))
    assert_array_equal(found.values[:, :, 0], values)
    assert found.targets.tolist() == table.target.tolist()


def test_months_across_the_columns_and_the_years_mean_is_no_input(tmp_path):
    table = series(240, "ME", "1991-01-01")
    wide = pd.DataFrame(
        table.temp.to_numpy().reshape(-1, 12), columns=table.date[:12].dt.strftime("%b")
    )
    wide.insert(0, "Year", np.arange(1991, 2011))
    path = saved(wide.assign(Annual=wide.iloc[:, 1:].mean(axis=1)), tmp_path / "w.csv")
    found = imported(path, roles={"(value)": "target"})
    assert_same(
        found,
        imported(saved(table[["date", "temp"]], tmp_path / "t.csv"), roles={"temp": "target"}),
    )


def test_years_across_the_columns_when_the_user_says_so(tmp_path):
    values = np.random.default_rng(0).poisson(30, (3, 30))
    table = pd.DataFrame(
        values, pd.Index(list("abc"), name="country"), np.arange(1990, 2020)
    ).reset_index()
    found = imported(
        saved(table, tmp_path / "t.csv"),
        roles={"(value)": "target"},
        reading__time_runs="numbers",
        windows__length=5,
    )
    assert found.targets.tolist() == values[:, 5:].ravel().tolist()
    assert found.sample_names[0] == "a 1995-12-31"


def test_a_long_table_whose_measurements_have_flags(tmp_path):
    table = series()
    long = table.melt("date", var_name="ELEMENT", value_name="DATA_VALUE").sort_values(
        "date", kind="stable"
    )
    random = np.random.default_rng(0)
    long = long.assign(
        Q_FLAG=random.choice(["", "I"], len(long)), S_FLAG=random.choice([7, 0], len(long))
    )
    assert_same(*(imported(saved(each, tmp_path / "t.csv")) for each in (long, table)))


def test_a_workbooks_durations_may_pass_a_day(tmp_path):
    table = pd.DataFrame(
        {"patient": np.repeat(list("abcd"), 48), "time": np.tile(np.arange(48)[::-1], 4)}
    )
    table = table.assign(hr=table.time + 0.5, outcome=np.repeat(["died", "lived"], 96))
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        table.assign(time=table.time / 24).to_excel(book, index=False)
        for cell in book.sheets["Sheet1"]["B"][1:]:
            cell.number_format = "[h]:mm"
    assert_allclose(imported(path).values[:, :, 0], np.tile(np.arange(48) + 0.5, (4, 1)))


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_spss_and_stata(tmp_path, ending):
    import pyreadstat

    table = pd.concat([series().assign(site=site) for site in (1, 2)], ignore_index=True)
    table.loc[7, "temp"] = np.nan
    write = getattr(pyreadstat, f"write_{ending}")
    write(
        table,
        str(path := tmp_path / f"t.{ending}"),
        variable_value_labels={"site": {1: "Lund", 2: "Umeå"}},
    )
    plain = imported(
        saved(table.assign(site=table.site.map({1: "Lund", 2: "Umeå"})), tmp_path / "t.csv")
    )
    assert_same(imported(path), plain)
    assert_same(imported(tmp_path), plain)  # beside its export, it is not read twice
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="SPSS or Stata"):
        imported(path)


def test_the_header_can_be_named(tmp_path):
    table = series()
    path = written(tmp_path / "h.csv", "Station,Lund,Sweden\n" + table.to_csv(index=False))
    assert "temp" not in imported(path).variables
    assert_same(
        imported(path, reading__headers=["TEMP"]), imported(saved(table, tmp_path / "t.csv"))
    )


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "Europe/Berlin", "America/Denver"])
def test_local_days_that_were_exported_in_utc_never_move_back(tmp_path, zone):
    table = series()
    counts, weather = saved(table[["date", "count"]], tmp_path / "c.csv"), table[["date", "temp"]]
    in_utc = weather.assign(date=weather.date.dt.tz_localize(zone).dt.tz_convert("UTC"))
    assert_same(*(imported(counts, saved(each, tmp_path / "w.csv")) for each in (in_utc, weather)))


def test_points_between_thousands_and_empty_rows_wider_than_the_table(tmp_path):
    table = series().assign(temp=np.random.default_rng(0).integers(800, 1200, 120))
    grouped = table.assign(temp=[f"{each:,}".replace(",", ".") for each in table.temp])
    path = written(tmp_path / "g.csv", grouped.to_csv(index=False, sep=";") + ";;;;;;\n" * 3)
    assert_same(imported(path), imported(saved(table, tmp_path / "t.csv")))


def test_names_that_only_start_like_months_are_variables(tmp_path):
    markers = {f"marker_{n:02}": series().temp * n for n in range(1, 9)}
    assert len(imported(saved(series().assign(**markers), tmp_path / "t.csv")).variables) == 10


def test_a_column_that_tells_sites_apart_is_no_remark_whatever_its_name(tmp_path):
    table = pd.concat([series().assign(source="well"), series().assign(source="river", temp=1.5)])
    long = table.melt(["date", "source"])[1:]
    found = imported(saved(long, tmp_path / "t.csv"))
    assert (found.values[found.groups == "river", :, 0] == 1.5).all()
    assert np.isnan(found.values[found.groups == "well"][0, 0, 0])


@pytest.mark.parametrize("start", ["2009-10-04", "2013-04-07", "2013-03-03"])
@pytest.mark.parametrize("spelling", ["{}/{:02}", "{}-20{:02}"])
def test_seasons_that_run_over_new_year_give_the_same_dates(start, spelling, tmp_path):
    dates = pd.date_range(start, periods=200, freq="W")
    weeks, random = dates.isocalendar(), np.random.default_rng(0)
    first = weeks.year - (weeks.week < weeks.week.iloc[0])
    counts = {"rain": random.gamma(4, 5, 200).round(1), "cases": random.poisson(20, 200)}
    seasons = [spelling.format(year, (year + 1) % 100) for year in first]
    table = pd.DataFrame({"Season": seasons, "Week": weeks.week.to_numpy()} | counts)
    plain = imported(saved(pd.DataFrame({"date": dates} | counts), tmp_path / "plain.csv"))
    found = imported(saved(table, tmp_path / "seasons.csv"))
    assert found.digest == plain.digest
    assert found.timeline.dates.tolist() == plain.timeline.dates.tolist()


def test_a_season_whose_weeks_may_count_from_its_own_start_is_refused(tmp_path):
    seasons, weeks = np.repeat(["14/15", "15/16", "16/17"], 52), np.tile(np.arange(1, 53), 3)
    table = pd.DataFrame({"season": seasons, "week": weeks, "cases": np.arange(156) % 17})
    with pytest.raises(InputError, match="counts from New Year or from the season's start"):
        imported(saved(table, tmp_path / "t.csv"))


def test_one_season_may_start_earlier_than_the_others(tmp_path):
    weeks = pd.date_range("2011-10-09", "2016-05-15", freq="W").isocalendar()
    weeks = weeks[(weeks.week <= 20) | (weeks.week >= np.where(weeks.year == 2014, 36, 40))]
    first = weeks.year - (weeks.week <= 20)
    table = pd.DataFrame({"week": weeks.week, "cases": np.arange(len(weeks)) % 17})
    seasons = [f"{year % 100}/{year % 100 + 1}" for year in first]
    plain = imported(saved(table.assign(year=weeks.year), tmp_path / "plain.csv"))
    assert imported(saved(table.assign(season=seasons), tmp_path / "t.csv")).digest == plain.digest
