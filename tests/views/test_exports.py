import csv
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import cv2
import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QImage

from neucube_gui import make_dataset
from neucube_gui.engine.importing.examples import seattle_weather
from neucube_gui.engine.reporting.methods import describe_preparation
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.export.movie import _Sampler
from neucube_gui.views.export.report import report_without_window
from neucube_gui.views.widgets.theme import BLUE
from support.drawings import share_unlike
from support.raw_files import saved
from support.samples import small, waves
from support.user import count_like, pixels_of
from support.walkthroughs import Importer


def save_figure(user, button, kind, path):
    def choose(dialog):
        user.choose(dialog.kind, kind)
        user.type(dialog.across, 1500)
        user.type(dialog.down, 900)
        user.next_file(path)
        user.click("OK", dialog)

    user.next_dialog(choose)
    user.click(button)
    user.wait()
    return path


@pytest.mark.parametrize("which", ["chart", "cube"])
def test_a_figure_as_png_svg_and_pdf(loaded, tmp_path, which):
    loaded.run_all()
    bench = loaded.window.workbench
    loaded.choose(bench.cube.content, "Connections")
    loaded.wait()
    button = bench.cube.save_button if which == "cube" else bench.results.scores.chart.save_button
    image = QImage(str(save_figure(loaded, button, "PNG picture", tmp_path / "a.png")))
    assert image.size().toTuple() == (1500, 900) and count_like(pixels_of(image), BLUE) > 5000
    drawing = ElementTree.parse(save_figure(loaded, button, "SVG drawing", tmp_path / "a.svg"))
    assert ("<b>x</b>" if which == "cube" else "<i>slow</i>") in "".join(
        drawing.getroot().itertext()
    )
    document = save_figure(loaded, button, "PDF drawing", tmp_path / "a.pdf").read_bytes()
    assert document.startswith(b"%PDF") and b"/Font" in document


def test_an_hourly_forecast_looks_the_same_in_every_format(user, tmp_path):
    hours = pd.date_range("2024-03-01", periods=400, freq="h")
    level = 20 + 9 * np.sin(np.arange(400) / 4) + np.random.default_rng(0).normal(size=400)
    table = pd.DataFrame({"time": hours, "water\blevel": level, "rain": level[::-1]})
    at = Importer(user, saved(table, tmp_path / "river.csv"))
    at.choose(at.choices.target, "water\blevel")
    at.click("Import")
    user.run_all()
    view = user.window.workbench.results.outlook.chart
    image = QImage(str(save_figure(user, view.save_button, "PNG picture", tmp_path / "a.png")))
    for kind in ("SVG", "PDF"):
        path = save_figure(
            user, view.save_button, f"{kind} drawing", tmp_path / f"a.{kind.lower()}"
        )
        assert share_unlike(path.read_bytes(), image) < 0.0005
    words = map(str.strip, ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {"14", "17", "Date (the series ends on 2024-03-17)"} <= set(words)


def test_tables_have_headers_and_names_stay_text(trained, tmp_path):
    cube, tables = trained.workflow.cube, {}
    for title in (
        "Cube weights",
        "Output layer weights",
        "Activation levels",
        "Spikes emitted",
        "Scores",
        "Export validation",
    ):
        trained.file_command(tmp_path / f"{title}.csv", "File", "Export", f"{title}…")
        tables[title] = list(
            csv.DictReader((tmp_path / f"{title}.csv").read_text("utf-8-sig").splitlines())
        )
    assert np.allclose([float(row["weight"]) for row in tables["Cube weights"]], cube.weight)
    assert (len(tables["Output layer weights"]), len(tables["Output layer weights"][0])) == (
        24,
        cube.size + 1,
    )
    assert {row["input"] for row in tables["Activation levels"]} == {"", "<b>x</b>", "'=1+1", "R&D"}
    sent = sum(
        int(row["positive spikes"]) + int(row["negative spikes"])
        for row in tables["Spikes emitted"]
        if row["input"]
    )
    assert sent == abs(trained.workflow.encoded.spikes.counts).sum()
    assert (
        float(tables["Scores"][0]["value"]) == trained.workflow.evaluation.model.scores["accuracy"]
    )
    assert {row["true"] for row in tables["Export validation"]} == {"<i>slow</i>", "'=fast"}


@pytest.mark.parametrize(
    ("kind", "name", "codec"), [("learning", "a.mp4", b"mp4v"), ("playback", "a.WebM", b"V_VP8")]
)
def test_movies(trained, tmp_path, kind, name, codec, monkeypatch):
    monkeypatch.setattr("neucube_gui.views.export.movie._MOST_FRAMES", 30)
    trained.file_command(path := tmp_path / name, "File", "Export", f"Movie of {kind}…")
    assert codec in path.read_bytes()
    movie, frames = cv2.VideoCapture(str(path)), []
    while (read := movie.read())[0]:
        frames.append(read[1])
    assert (
        len(frames) >= 15 and frames[0].shape == (720, 1280, 3) and (frames[0] != frames[-1]).any()
    )


def test_a_movie_does_not_catch_every_sample_at_the_same_step():
    sampler = _Sampler(lambda step: step)
    for step in [*range(128)] * 180:
        sampler.show(lambda step=step: step)
    assert 150 <= len(sampler.scenes) <= 300 and len(set(sampler.scenes.values())) > 80


def test_a_movie_that_cannot_be_written_says_what_to_choose(trained, tmp_path):
    trained.file_command(tmp_path / "movie.docx", "File", "Export", "Movie of playback…")
    assert ".mp4 or .webm" in trained.error_message and not (tmp_path / "movie.docx").exists()


def check_report(path, settings):
    page = path.read_text("utf-8")
    assert "<b>x</b>" not in page and "<i>" not in page and "&lt;b&gt;x&lt;/b&gt;" in page
    assert page.count('src="data:image/png') >= 7 and not re.search(r'(src|href)="(?!data:)', page)
    assert "no cube" in page and "Validation used 5 folds" in page and str(path.parent) not in page
    stored = unescape(re.search('<pre id="settings">(.*?)</pre>', page, re.DOTALL)[1])
    assert Settings.of(None, json.loads(stored)) == settings


def test_the_report_from_the_window(loaded, tmp_path):
    loaded.file_command(tmp_path / "report.html", "File", "Write a report…")
    loaded.wait_until((tmp_path / "report.html").exists)
    check_report(tmp_path / "report.html", loaded.workflow.settings)


@pytest.mark.slow
def test_the_report_needs_no_display(folder, tmp_path):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "QT_QPA_PLATFORM")
    }
    command = [
        sys.executable,
        "-m",
        "neucube_gui",
        "report",
        folder,
        "--preset=m1",
        "-o",
        tmp_path / "r.html",
    ]
    subprocess.run(command, env=bare, check=True)
    check_report(tmp_path / "r.html", Settings.of("m1"))


def test_the_report_doubts_an_impossible_value_and_names_no_one(user, tmp_path):
    values, labels = waves()
    values[3, 5, 0] = 371
    data = replace(make_dataset(values, labels), sample_names=np.full(len(values), "Ann Smith"))
    report_without_window(Workflow(data, small("recommended")), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "is 371 (others" in page and "Smith" not in page


def test_the_methods_give_the_dates_and_the_horizon():
    text = describe_preparation(seattle_weather())
    assert "from 2012-01-14 to 2015-12-30" in text and "the horizon is 1 day." in text
    assert text.endswith("No sample was rejected.")
