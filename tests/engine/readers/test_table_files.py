"""One table, saved in many ways, gives the same samples or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neucube_gui.common.errors import InputError
from neucube_gui.common.progress import SILENT, Cancelled, Progress
from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.readers import csv_file, table_file
from support.raw_files import imported, saved, weather

TABLE = weather()
TEXT = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)


def assert_is_the_table(dataset):
    numbers = TABLE[["temp", "rain", "cases"]].to_numpy().reshape(2, 60, 3)
    windows = [site[day : day + 20] for site in numbers for day in range(40)]
    np.testing.assert_allclose(dataset.values, windows, rtol=1e-12)
    np.testing.assert_array_equal(dataset.targets, numbers[:, 20:, 2].ravel())
    assert dataset.sample_names[[0, -1]].tolist() == ["Malmö 2023-12-21", "Lund 2024-01-29"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "decimal": ",", "encoding": "utf-16"},
        {"decimal": ","},
        {"sep": "|", "lineterminator": "\r"},
        {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"encoding": "cp1252", "quoting": 1},
        *(
            {"date_format": form}
            for form in (
                "%d/%m/%Y",
                "%m/%d/%y",
                "%d.%m.%Y",
                "%Y%m%d",
                "%Y/%m/%d",
                "%d-%b-%Y",
                "%B %d, %Y",
                "%Y-%m-%dT%H:%M:%SZ",
                "%m/%d/%Y %I:%M %p",
            )
        ),
    ],
    ids=str,
)
def test_ways_of_saving(tmp_path, options):
    assert_is_the_table(read_dataset(saved(TABLE, tmp_path / "t.csv", **options)))


@pytest.mark.parametrize(
    "top",
    [
        f"Survey of 2023\nMade,2024-02-01\n\n{HEADER}\n\n",
        f"Survey,,,,\n,,,,\n{HEADER}\n",
        " SITE , Date ,  Temp, RAIN ,Cases \n",
        f"{HEADER}\n,,°C,mm,n\n",
        'site,date,"temp\n(°C)",rain,"total\ncases"\n',
    ],
)
def test_titles_and_headers(tmp_path, top):
    (path := tmp_path / "t.csv").write_text(
        top + BODY.replace("\nLund", "\n\nLund", 3) + ",,,,\n", "utf-8"
    )
    assert_is_the_table(read_dataset(path))


def test_thousands_and_units_in_cells(tmp_path):
    german = TABLE.assign(
        rain=[f"{value:,.2f}".translate(str.maketrans(",.", ".,")) for value in TABLE.rain],
        cases=[f"{value:,}".replace(",", ".") for value in TABLE.cases],
        temp=[f"{value} °C".replace(".", ",") for value in TABLE.temp],
    )
    assert_is_the_table(read_dataset(saved(german, tmp_path / "t.csv", sep=";")))


@pytest.mark.parametrize("ending", [".xlsx", ".ods"])
def test_workbooks(tmp_path, ending):
    TABLE.to_excel(
        path := tmp_path / f"t{ending}",
        index=False,
        startrow=3,
        startcol=1,
        engine="odf" if ending == ".ods" else "openpyxl",
    )
    assert_is_the_table(read_dataset(path))


def test_a_sheet_or_a_file_per_site(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "t.xlsx") as writer:
        for site, rows in TABLE.groupby("site", sort=False):
            rows.drop(columns="site").to_excel(writer, sheet_name=site, index=False)
            saved(rows.drop(columns="site"), tmp_path / "files" / f"{site}.csv")
    assert_is_the_table(read_dataset(book))
    assert set(read_dataset(tmp_path / "files").groups) == {"S01", "S02"}
    assert set(imported(tmp_path / "files", file_names=True).groups) == {"Lund", "Malmö"}


def test_long_tables(tmp_path):
    long = TABLE.melt(["site", "date"], var_name="Variable", value_name="Value")
    long["unit"] = long["Variable"].map({"temp": "C", "rain": "mm", "cases": "n"})
    assert_is_the_table(read_dataset(saved(long, tmp_path / "t.csv")))


@given(st.randoms(use_true_random=False))
def test_the_order_of_rows_does_not_matter(tmp_path_factory, random):
    order = [0, *random.sample(range(1, len(TABLE)), len(TABLE) - 1)]
    path = saved(TABLE.iloc[order], tmp_path_factory.mktemp("t") / "t.csv")
    assert_is_the_table(read_dataset(path))


def test_marks_for_missing_values(tmp_path):
    table = TABLE.astype({"rain": object})
    table.loc[[1, 2, 3, 4, 5], "rain"] = ["NA", "-", -999, "", "broken"]
    path = saved(table, tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"Row 7, column “rain” of “t.csv” holds “broken”"):
        read_dataset(path)
    first = imported(path, reading__missing="-999 broken").values[0, :, 1]
    assert np.flatnonzero(np.isnan(first)).tolist() == [1, 2, 3, 4, 5]


def test_only_an_outlying_number_is_taken_for_a_mark(tmp_path):
    table = TABLE.copy()
    table.loc[3, ["temp", "rain"]] = -1, -9999
    dataset = read_dataset(saved(table, tmp_path / "t.csv"))
    np.testing.assert_array_equal(dataset.values[0, 3, :2], [-1, np.nan])
    assert "Read as missing: -9999." in dataset.notes


def test_names_stay_text(tmp_path):
    for sites in (("007", "7"), ("NA", "None"), ("12345678901234567", "12345678901234568")):
        dataset = read_dataset(saved(weather(sites=sites), tmp_path / "t.csv"))
        assert set(dataset.groups) == set(sites)


def test_dates_that_could_be_either_way_round(tmp_path):
    table = weather(days=12, start="2024-03-01")
    path = saved(table, tmp_path / "t.csv", date_format="%d/%m/%Y")
    with pytest.raises(InputError, match=r"Row 2, column “date”.*day or the month"):
        read_dataset(path)
    assert imported(path, reading__date_order="day").sample_names[-1] == "Lund 2024-03-12"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "is empty"),
        (TEXT[:-12], "Row 121 of “t.csv” has 4 columns"),
        (TEXT.replace("2023-12-05", "2023-12-05,1", 1), "Row 6 of “t.csv” has 6 columns"),
        (TEXT.replace("2023-12-05", "2023-13-45", 1), "Row 6, column “date” of “t.csv”"),
        (
            TEXT.replace("Malmö,2023-12-05", ",2023-12-05"),
            "Row 6, column “site” of “t.csv” is empty",
        ),
        (TABLE.drop(columns="site").to_csv(index=False), "60 rows repeat a time"),
    ],
    ids=range(7),
)
def test_faults_are_named(tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_dataset(path)


def test_damaged_and_oversized_files(tmp_path, monkeypatch):
    TABLE.to_excel(book := tmp_path / "t.xlsx")
    book.write_bytes(book.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        read_dataset(book)
    with (huge := tmp_path / "t.csv").open("wb") as file:
        file.truncate(10**8)  # no larger, since Windows really fills it
    monkeypatch.setattr("neucube_gui.engine.utils.memory.free_memory", lambda: 1e8)
    with pytest.raises(InputError, match="GB of memory"):
        read_dataset(huge)


@given(
    st.lists(
        st.tuples(
            st.integers(0, len(TEXT)), st.integers(0, 40), st.text(',;"\n\t -.:/0a\0', max_size=5)
        ),
        max_size=4,
    ),
    st.integers(0, len(TEXT)),
)
def test_any_damage_gives_samples_or_a_message(tmp_path_factory, edits, end):
    text = TEXT[: len(TEXT) - end]
    for place, length, insert in edits:
        text = text[:place] + insert + text[place + length :]
    (path := tmp_path_factory.mktemp("t") / "t.csv").write_text(text, "utf-8")
    try:
        assert len(read_dataset(path))
    except InputError as error:
        assert str(error).endswith(".")


def test_reading_can_be_cancelled_part_way(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, "_CHUNK_ROWS", 1000)  # so that a small file has many
    path, gains = saved(weather(days=20_000), tmp_path / "t.csv"), []

    def listen(gain, _):
        gains.append(gain)
        if sum(gains) > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_dataset(path, progress=Progress(listen))
    assert sum(gains) < 0.5


def test_sites_merged_down_their_rows(tmp_path):
    TABLE.set_index(["site", "date"]).to_excel(tmp_path / "t.xlsx", merge_cells=True)
    assert_is_the_table(read_dataset(tmp_path / "t.xlsx"))


def test_bare_columns(tmp_path):
    nameless = read_dataset(saved(TABLE[["temp", "rain"]], tmp_path / "t.csv", header=False))
    np.testing.assert_array_equal(nameless.values[0], TABLE[["temp", "rain"]][:24])
    single = read_dataset(saved(TABLE[["temp"]], tmp_path / "t.csv", sep=";", decimal=","))
    np.testing.assert_array_equal(single.values[0], TABLE[["temp"]][:24])
    farms = TABLE.drop(columns="site").assign(farm=np.repeat([11, 12], 60))
    assert set(read_dataset(saved(farms, tmp_path / "t.csv")).groups) == {"11", "12"}


def test_a_table_read_in_pieces_is_the_same_table(tmp_path, monkeypatch):
    rows = [
        f'{day},{day * 1.5},"one\ntwo, ""{day}"""' if day % 3 else f"{day},NA," for day in range(40)
    ]
    path = tmp_path / "notes.csv"
    path.write_text("\n".join(["day,rain,note", *rows[:20], "", "", *rows[20:], "", ""]))
    [whole] = table_file.read_sheets(path, SILENT)
    monkeypatch.setattr(csv_file, "_CHUNK_ROWS", 7)
    [pieced] = table_file.read_sheets(path, SILENT)
    assert len(whole.frame) == 40 and pieced.frame.equals(whole.frame)
    path.write_text("\n".join(["day,rain,note", *rows * 4, "1,2,3,4", *rows[30:]]))
    with pytest.raises(InputError, match="has 4 columns"):
        table_file.read_sheets(path, SILENT)


@pytest.mark.parametrize("order", ["plot", "date"])
def test_plots_1_1_and_1_10_stay_apart(order, tmp_path):
    plots = [f"1.{number}" for number in range(1, 12)]
    table = weather(130, plots).rename(columns={"site": "plot"})
    table = table if order == "plot" else table.sort_values("date", kind="stable")
    assert set(imported(saved(table, tmp_path / "t.csv")).groups) == set(plots)
