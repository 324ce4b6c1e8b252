"""Tables that a logger keeps adding to."""

import math
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from neucube_gui.common.errors import InputError
from neucube_gui.engine.importing.load import read_for_prediction
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.monitoring import growing_table, tail
from neucube_gui.engine.monitoring.rule import AlarmRule
from neucube_gui.engine.monitoring.sources import open_file
from neucube_gui.engine.monitoring.watch import Watch
from support.monitoring import SMALL
from support.raw_files import imported, saved, weather


def rows(days, seed=0):
    frame = weather(days, seed=seed).sort_values("date", kind="stable")
    swell = 30 + 25 * np.sin(np.arange(len(frame)) / 20)
    return frame.assign(cases=np.random.default_rng(seed).poisson(swell))


@cache
def model():
    with TemporaryDirectory() as folder:
        path = saved(rows(300), Path(folder, "known.csv"))
        return fit_model(imported(path, windows__length=6, windows__horizon=1), SMALL)


@pytest.fixture(autouse=True)
def restless(monkeypatch):
    monkeypatch.setattr(growing_table, "_REST_FACTOR", 0)


def watching(path, speed=None, **rule):
    return Watch(model(), open_file(model(), path, speed), AlarmRule.of(model(), **rule))


def grown(watch, path, content):
    with path.open("ab") as file:
        file.write(content)
    return watch.step(0)


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8", ","), ("utf-16", ";")])
def test_each_new_row_gives_the_forecast_of_a_prediction(tmp_path, encoding, separator):
    text = rows(30, 1).to_csv(index=False, sep=separator).encode(encoding)
    (path := tmp_path / "logger.csv").write_bytes(b"")
    watch = watching(path, level=45)
    readings = [r for at in range(0, len(text), 97) for r in grown(watch, path, text[at : at + 97])]
    samples = read_for_prediction([path], model())
    expected = dict(zip(samples.sample_names, model().predict(samples).answers, strict=True))
    judged = [each for each in readings if not each.problem]
    assert len(judged) == len(expected) == 50 and "Too few rows" in readings[0].problem
    assert {r.cells["sample"]: r.cells["prediction"] for r in judged} == pytest.approx(
        expected, 1e-4
    )
    assert (judged[0].time, judged[0].cells["date"]) == ("2023-12-06", "2023-12-07")
    assert {alarm.site for alarm in watch.alarms.raised} == {"Lund", "Malmö"}
    assert all(
        each.alarm == (each.risk >= 0.4) and each.risk == each.cells["chance"] for each in judged
    )


def test_what_was_there_calls_no_one_and_trouble_shows(tmp_path, monkeypatch):
    path = saved(rows(50), tmp_path / "logger.csv")
    watch = watching(path, level=45)
    assert any(each.alarm for each in watch.step(0)) and not watch.alarms.raised
    assert watch.step(0) == []
    [gap] = grown(watch, path, b"Lund,2024-03-01,1,2,30\n")
    assert "gap" in gap.problem and gap.risk is None
    monkeypatch.setattr(tail, "_LEAST_STALL", 0)
    monkeypatch.setattr(tail, "_STALL_FACTOR", 0)
    assert "Nothing has been added" in watch.step(0)[0].problem
    path.unlink()
    assert "could not be used" in watch.step(0)[0].problem
    saved(rows(8, 2), path)
    assert [each.problem for each in watch.step(0)] == [""] * 6


def test_only_the_newest_rows_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(growing_table, "KEPT_ROWS", 20)
    header, *lines = rows(60).to_csv(index=False).encode().splitlines(True)
    (path := tmp_path / "logger.csv").write_bytes(b"Traps of the south\n" + header)
    watch = watching(path)
    batches = (b"".join(lines[at : at + 6]) for at in range(0, len(lines), 6))
    names = [r.cells["sample"] for part in batches for r in grown(watch, path, part) if r.cells]
    assert len(names) == len(set(names)) == 110
    assert len(watch.feed._lines) < 40


def test_a_workbook_is_followed_and_a_finished_table_is_read_once(tmp_path):
    rows(10).to_excel(path := tmp_path / "logger.xlsx", index=False)
    watch = watching(path)
    assert len(watch.step(0)) == 10
    rows(10).iloc[:-1].to_excel(path, index=False)
    watch.step(0)
    rows(10).to_excel(path, index=False)
    assert [each.site for each in watch.step(0)] == ["Lund"]
    once = watching(path, math.inf)
    assert len(once.step(0)) == 10 and once.feed.finished


def test_a_table_without_the_models_columns_is_refused(tmp_path):
    path = saved(rows(30).drop(columns="temp"), tmp_path / "logger.csv")
    with pytest.raises(InputError, match="temp"):
        watching(path).step(0)
