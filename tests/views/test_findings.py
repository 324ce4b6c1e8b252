"""Findings in the window: on the cube, in words, with their evidence, and on paper."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.importing.examples import simulated_clinic
from neucube_gui.engine.importing.load import read_files
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.dialogs.reasons import ReasonsDialog
from neucube_gui.views.widgets.theme import BLUE, GREEN, RED
from support import planted
from support.drawings import share_unlike
from support.user import count_like, pixels_of


def run(user, dataset):
    user.window.session.keep(Workflow(dataset))
    user.hide_training()
    user.run_all()
    return user.window.workbench


@pytest.fixture
def bench(user):
    return run(user, simulated_clinic())


def click_at(user, view, point):
    x, y, _ = view.picture.project(np.array(point))
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))
    user.wait()


def titles(user, bench):
    user.wait()
    return [view.chart.title for view in bench.results.evidence.charts.views if view.isVisible()]


def test_the_brain_shows_the_findings_where_they_were_planted(user, bench):
    view = bench.cube.view
    stage = view.picture.legend.stage
    pixels = user.pixels(view)[:, round(stage.left()) : -5]
    front, back = np.array_split(pixels, 2)
    assert count_like(front, RED) > 800 > 4 * count_like(back, RED)
    assert count_like(back, BLUE) > 800 > 4 * count_like(front, BLUE)
    assert count_like(pixels, GREEN) > 300 and stage.height() > 350
    left, right = view.picture.project(view.scene.positions[view.scene.inputs[[7, 11]]])
    assert view.scene.names[7] == "T7" and left[0] < right[0]

    click_at(user, view, view.scene.positions[view.scene.inputs[-1]])
    assert "less 8–13 Hz power at O2" in bench.results.evidence.sentence.text()
    assert bench.findings.list.currentItem().text() in bench.results.evidence.sentence.text()
    assert titles(user, bench)[1] == "Means at O2" and "scalp" in titles(user, bench)[0]
    click_at(user, view, view.scene.arcs[0].path[12])
    assert "not proof of cause" in bench.results.evidence.sentence.text()
    assert "by lag" in titles(user, bench)[0]

    user.click("Show all")
    user.choose(bench.cube.findings.focus, "Power 4–6 Hz")
    user.wait()
    assert {disc.colours for disc in view.scene.discs} == {(RED,)} and not view.scene.arcs
    user.choose(bench.cube.findings.focus, "Links that differ")
    user.wait()
    assert len(view.scene.arcs) == 1 and not view.scene.glows
    before = user.pixels(view)
    user.click("Lobes")
    user.wait()
    assert (abs(user.pixels(view) - before).max(axis=2) > 30).mean() > 0.1
    user.menu("View", "Let the cube fill the window")
    user.wait()
    assert view.width() > 0.95 * user.window.width() and not bench.results.isVisible()

    user.window.session.edit("seed", 3)
    user.wait()
    assert not bench.findings.list.count() and not view.scene.arcs


def test_the_figure_the_table_and_the_report(user, bench, tmp_path):
    for name in ("f.png", "f.svg", "f.pdf"):
        user.next_file(tmp_path / name)
        user.click("Figure…")
        user.wait_until((tmp_path / name).exists)
        user.wait()
    image = QImage(str(tmp_path / "f.png"))
    assert image.width() == 2100 and count_like(pixels_of(image), RED) > 20_000
    words = "".join(ElementTree.parse(tmp_path / "f.svg").getroot().itertext())
    assert "P3 leads F3" in words and "Power (dB)" in words
    document = (tmp_path / "f.pdf").read_bytes()
    assert b"/Font" in document and b"/DCTDecode" not in document  # text is text, and no JPEG
    for name in ("f.pdf", "f.svg"):
        assert share_unlike((tmp_path / name).read_bytes(), image) < 0.0005
    user.next_file(tmp_path / "f.csv")
    user.click("Table…")
    user.wait()
    rows = list(csv.DictReader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines()))
    [link] = [row for row in rows if row["kind"] == "difference in a link"]
    assert (link["variable"], link["leads"], link["lag (s)"]) == ("P3", "F3", "0.03125")
    user.file_command(tmp_path / "r.html", "File", "Write a report…")
    user.wait_until((tmp_path / "r.html").exists)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.index("P3 leads F3") < page.index("Figure 1. Findings") < page.index("beats chance")
    assert "interaction" not in page.lower()


def test_findings_come_back_with_the_study(user, bench, tmp_path):
    bench.findings.list.setCurrentRow(2)
    told = bench.results.evidence.sentence.text()
    user.file_command(tmp_path / "s.neustudy", "File", "Save the study")
    user.window.session.keep(Workflow())
    user.file_command(tmp_path / "s.neustudy", "File", "Open a study…")
    assert bench.results.evidence.sentence.text() == told and len(titles(user, bench)) == 3
    assert bench.cube.view.scene.glows


def test_sham_groups_show_nothing(user):
    bench = run(user, planted.sham_groups(0))
    assert bench.findings.list.item(0).text().startswith("Nothing stands out")
    assert np.ptp(user.pixels(bench.cube.view)[5:-5, 200:-5], axis=2).max() < 40


def test_playing_through_time_shows_a_wave_only_while_it_lasts(user):
    cube = run(user, planted.brief_wave(0, "Pz", 70, 9)).cube
    for moment, shown in ((20, False), (70, True)):
        cube.findings.time.setValue(moment)
        user.wait()
        assert bool(cube.view.scene.discs) == shown
    assert "0.297 s" in cube.view.scene.note
    user.click(cube.findings.play)
    user.wait_until(lambda: cube.findings.moment is None)


def test_a_forecast_has_a_lag_map_and_a_response(user):
    bench = run(user, planted.forecast(planted.weather(0, 0, 5, 0.5)))
    user.page("Of the finding")
    assert titles(user, bench) == ["Effects by variable and lag", "Response to temperature"]
    assert bench.cube.view.scene.shell.head is None and bench.cube.view.scene.arcs


def test_why_one_patient_got_their_answer(user, bench, tmp_path):
    new = simulated_clinic(1)[np.arange(6, 12)]
    np.savez(
        tmp_path / "new.npz", X=new.values, channels=new.variables, subject=new.groups, sfreq=128
    )
    user.file_command(tmp_path / "new.npz", "Run", "Predict a file…")
    user.click("Why?")
    user.wait()
    dialog = user.window.findChild(ReasonsDialog)
    assert (
        "raised the odds" in dialog.words.text() and "may mean nothing" not in dialog.words.text()
    )
    assert count_like(user.pixels(dialog.moves), RED) > 2000 and dialog.standings.isVisible()
    user.file_command(tmp_path / "new.npz", "Run", "Predict a file…")
    user.wait_until(lambda: not user.window.findChild(ReasonsDialog))


def test_sites_lie_as_on_the_map(user, tmp_path):
    random, rows = np.random.default_rng(0), ["site,latitude,longitude,date,rain,count"]
    for site, north, east in (("Auckland", -36.8, 174.8), ("Dunedin", -45.9, 170.5)):
        for day in np.arange("2020-01-01", "2020-04-01", dtype="datetime64[D]"):
            rows.append(f"{site},{north},{east},{day},{random.random():.3f},{random.poisson(20)}")
    (tmp_path / "sites.csv").write_text("\n".join(rows))
    overrides = RecipeOverrides(changes={"inputs.sites_together": True, "windows.length": 7})
    view = run(user, read_files([tmp_path / "sites.csv"], overrides)).cube.view
    places = dict(
        zip(
            view.scene.names,
            view.picture.project(view.scene.positions[view.scene.inputs]),
            strict=True,
        )
    )
    right, down, _ = places["rain at Auckland"] - places["rain at Dunedin"]
    assert view.scene.shell.on_a_map and down < -100 and 0 < right < -down
