"""From a table to its outlook, by clicks in the real window."""

import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from neucube_gui.cli import main
from neucube_gui.engine.importing.examples import simulated_trap_table
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.widgets.theme import BLUE, ORANGE
from support.raw_files import saved, weather
from support.user import cells as body_of
from support.user import count_like
from support.walkthroughs import Importer, walk


def cells(table):
    """With the header first."""
    model = table.model()
    header = [model.headerData(n, Qt.Orientation.Horizontal) for n in range(model.columnCount())]
    return [header, *body_of(table)]


def control(page, path):
    [found] = [each for each in page.findChildren(QWidget, path) if each.isVisible()]
    return found


def test_ewars_from_the_workbook_to_next_months_outlook_and_a_report(user, reference, tmp_path):
    workflow = walk(user, reference, "ewars")
    page = user.window.workbench.results.outlook
    assert page.isVisible() and page.verdict.text() == workflow.evaluation.verdict
    header, *rows = cells(page.table)
    table = pd.DataFrame(rows, columns=header)
    assert table.groupby("Site").size().tolist() == [4] * 40
    assert set(table.Date.str[:7]) == {"2014-01"} and all(table.Chance) and all(table.Likely)
    pixels = user.pixels(page.chart)
    assert count_like(pixels, BLUE) > 100 and count_like(pixels, ORANGE) > 20
    user.file_command(report := tmp_path / "report.html", "File", "Write a report…")
    user.wait_until(report.exists)
    text = report.read_text(encoding="utf-8")
    assert text.count("<td>2014-01-28</td>") == 40 and "Forecast for " in text


def test_thresholds_sites_the_export_and_predict_agree(user, tmp_path, capsys):
    at = Importer(user, path := saved(simulated_trap_table(), tmp_path / "traps.csv"))
    at.choose(at.choices.target, "mosquitoes")
    at.type("windows.horizon", 3)
    at.click("Import")
    user.run_all()
    results = user.window.workbench.results
    page = results.outlook
    user.page("By sample")
    user.page(page.title)
    user.type(control(page, "windows.threshold"), 60)
    user.wait()
    user.page("By sample")
    header, first, *_ = cells(results.samples.table)
    assert float(first[header.index("threshold")]) == 60
    user.page(page.title)
    assert "passing 60" in page.words.text() and not page.stale.isVisible()
    header, first, *rest = cells(page.table)
    assert first[0] == "Marsh" and len(rest) == 17
    user.choose(page.site, "Ridge")
    user.wait()
    assert page.chart.chart.title == "Forecast for Ridge"

    user.next_file(out := tmp_path / "forecasts.csv")
    user.click("Export forecasts…")
    user.wait()
    exported = pd.read_csv(out)
    coming = exported[exported.kind == "forecast"]
    assert coming.chance.round(4).is_monotonic_decreasing and set(exported.horizon) == {1, 2, 3}
    assert f"{coming.chance.iloc[0]:.0%}" == first[header.index("Chance")]
    ends = exported[["low 95%", "low", "low 50%", "median", "high 50%", "high", "high 95%"]]
    assert (np.diff(ends, axis=1) >= 0).all()

    user.file_command(model := tmp_path / "m.neucube", "File", "Save the model…")
    assert main(["predict", str(model), str(path), "--outlook", "--json"]) == 0
    said = pd.DataFrame(json.loads(capsys.readouterr().out)["predictions"])
    for name in ("site", "date"):
        assert said[name].tolist() == coming[name].tolist()
    np.testing.assert_allclose(said[["low", "chance"]], coming[["low", "chance"]])

    user.page("Warnings")
    user.wait()
    before = cells(results.warnings.stages)
    user.choose(control(results.warnings, "windows.threshold_of"), "Each site's own")
    user.wait()
    assert (
        before != cells(results.warnings.stages)
        and "80% of the site" in results.warnings.words.text()
    )
    user.page("By site")
    user.wait()
    assert [row[0] for row in cells(results.sites.table)[1:]] == sorted(set(exported.site))
    QTest.keyClick(control(results.sites, "windows.threshold_of"), Qt.Key.Key_End)
    user.wait()
    assert "No column gives the thresholds" in user.error_message
    assert control(results.sites, "windows.threshold_of").currentText() != "From a column"


def test_a_model_of_outbreaks_has_an_outlook_too(user, tmp_path):
    at = Importer(user, saved(simulated_trap_table(), tmp_path / "traps.csv"))
    at.choose(at.choices.target, "mosquitoes")
    at.type("windows.horizon", 2)
    at.choose("windows.outcome", "Above a threshold")
    at.choose("windows.threshold_of", "Each site's own")
    at.click("Import")
    user.run_all()
    header, *rows = cells(user.window.workbench.results.outlook.table)
    assert header == ["Site", "Date", "Chance", "Threshold"] and len(rows) == 12


def test_the_header_and_the_date_parts_can_be_set_by_hand(user, tmp_path):
    table = weather(sites=("Lund",), days=12).drop(columns=["date", "site"])
    table.insert(0, "A", 2024)
    table.insert(1, "B", np.arange(1, 13))
    (path := tmp_path / "t.csv").write_text(
        ",".join("vwxyz"[: table.shape[1]]) + "\n" + table.to_csv(index=False)
    )
    at = Importer(user, path)
    user.tab(at.preview.tabs, "Raw rows")
    at.select(at.preview.raw.table, "2")
    at.click("This row names the columns")
    at.tab("Columns")
    for column in "AB":
        at.assign(column, "Time")
    assert "One step is 1 month" in at.summary
    at.select(at.choices.columns.list, "B")
    at.choose(at.choices.columns.part, "Week")
    assert "One step is 1 week" in at.summary
    at.select(at.choices.columns.list, "temp")
    at.type(at.choices.columns.missing, table.temp[5])
    assert f"{table.temp[5]} in temp" in at.summary
    at.click("Close")


def test_rows_that_do_not_fit_are_shown_as_they_stand(user, tmp_path):
    (path := tmp_path / "t.csv").write_text(weather().to_csv(index=False) + "2024-03-01,Lund\n")
    at = Importer(user, path)
    assert "Row 122" in at.error_message and at.preview.raw.isVisible()
    assert cells(at.preview.raw.table)[1][1:] == list(weather().columns)
    at.click("Close")


def test_a_newer_file_gives_the_outlook_with_the_data_or_with_the_model_alone(user, tmp_path):
    table = simulated_trap_table()
    older = table[table.date < sorted(set(table.date))[-10]]
    at = Importer(user, saved(older, tmp_path / "older.csv"))
    at.choose(at.choices.target, "mosquitoes")
    at.click("Import")
    user.run_all()
    page, newer = user.window.workbench.results.outlook, saved(table, tmp_path / "newer.csv")
    before = cells(page.table)
    user.file_command(newer, "Run", "Predict a file…")
    after = cells(page.table)
    assert page.isVisible() and "“newer”" in page.words.text()
    assert len(after) == len(before) and after[1][1] > table.date.max() > before[1][1]
    assert len(page.outlook.held_out_at(0))
    other = saved(table.assign(mosquitoes=table.mosquitoes + 5), tmp_path / "other.csv")
    user.file_command(other, "Run", "Predict a file…")
    assert not len(page.outlook.held_out_at(0))
    user.file_command(model := tmp_path / "traps.neucube", "File", "Save the model…")
    user.window.session.workflow = Workflow()
    user.file_command(model, "File", "Open a model…")
    user.file_command(newer, "Run", "Predict a file…")
    assert page.isVisible() and cells(page.table) == after and user.workflow.dataset is None
    assert count_like(user.pixels(page.chart), ORANGE) > 20
    user.type(control(page, "windows.threshold"), 1)
    user.wait()
    assert "passing 1." in page.words.text() and cells(page.table) != after


@pytest.mark.parametrize("column", ["patient", "Full name", "hospital_number"])
def test_a_report_of_patients_forecasts_names_none_of_them(user, column, tmp_path):
    table = weather(sites=("Zorro A", "Zorro B")).rename(columns={"site": column})
    Importer(user, saved(table, tmp_path / "t.csv")).click("Import")
    user.file_command(report := tmp_path / "report.html", "File", "Write a report…")
    user.wait_until(report.exists)
    text = report.read_text(encoding="utf-8")
    assert "Zorro" not in text and "by horizon" in text and "not given one by one" in text
