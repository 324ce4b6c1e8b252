"""Raw recordings in the real window: the signal viewer, the walkthroughs and the timeline."""

import numpy as np
import pandas as pd
import pytest
import scipy
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neucube_gui.engine.data.recipe import Mark
from neucube_gui.engine.storage.study_file import load_study
from neucube_gui.views.dialogs.timeline import TimelineDialog
from neucube_gui.views.widgets.theme import BLUE, RED, category
from support.raw_files import write_attacks, write_edf
from support.user import cells, count_like
from support.walkthroughs import Importer, find_seizure, show_waves, validate, walk


def test_the_oddball_runs_to_a_score_with_its_average_waves(user, reference):
    flow = walk(user, reference, "oddball")
    assert flow.dataset.variables == ("TP9", "AF7", "AF8", "TP10")
    assert flow.dataset.positive_class == "target" and flow.evaluation.model.scores["auc"] > 0.7
    show_waves(user, reference)
    pixels = user.pixels(user.window.workbench.results.waves.chart.graphics)
    assert all(count_like(pixels, category(number)) > 300 for number in (0, 1))


def test_three_runs_are_one_person_left_against_right(user, reference):
    flow = walk(user, reference, "motor-imagery")
    dataset = flow.dataset
    assert (dataset.classes, len(dataset), dataset.group_count) == (("left", "right"), 45, 1)
    assert "within-subject" in flow.evaluation.split


def test_blinks_are_removed(user, reference):
    dataset = walk(user, reference, "blinks").dataset
    assert any(note.startswith("Sources of blinks") for note in dataset.notes)
    assert np.ptp(dataset.values[:, :, dataset.variables.index("FPz")], axis=1).max() < 200


def test_the_seizure_is_found_in_the_new_recording(user, reference, tmp_path):
    walk(user, reference, "seizure")
    timeline = find_seizure(user, reference)
    user.next_file(path := tmp_path / "events.tsv")
    user.click(timeline.export)
    user.wait()
    events = pd.read_csv(path, sep="\t")
    right = (events.onset < 1151) & (events.onset + events.duration > 1100)
    assert right.sum() == 1 and (~right).sum() <= 2
    assert abs(events.onset[right].item() - 1100) <= 10


def test_marking_dropping_and_keeping_the_marks(user, tmp_path):
    path = write_attacks(tmp_path / "raw.edf", (10,), 60, marked=False)
    original, at = path.read_bytes(), Importer(user, path)
    viewer = at.preview.signal
    view, plot = viewer.plot, viewer.plot.plot
    at.choose(viewer.seconds, "60 s")
    assert count_like(user.pixels(view), BLUE) > 2000 and not count_like(user.pixels(view), RED)
    user.drag(plot, (40.5, 0), (45.5, 0))
    assert count_like(user.pixels(view), RED) > 100 and "27 samples" in at.summary
    at.click(viewer.undo)
    assert "30 samples" in at.summary
    user.type(viewer.label.lineEdit(), "<b>attack")
    user.drag(plot, (10.2, 0), (29.8, 0))
    assert "<b>attack (10), background (20)" in at.summary
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=user.point_at(plot, 50, 1))
    user.wait()
    assert "1 variable: C3." in at.summary
    at.click("Import")
    user.file_command(study := tmp_path / "s.neustudy", "File", "Save the study")
    [mark] = load_study(study).workflow.dataset.marks
    assert mark.onset == pytest.approx(10.2, abs=0.2) and path.read_bytes() == original
    user.menu("File", "Change the import…")
    assert "<b>attack (10)" in Importer(user).summary


def test_the_threshold_is_dragged_on_the_timeline(user, tmp_path):
    validate(Importer(user, write_attacks(tmp_path / "a.edf", (30, 100, 170, 250))))
    timeline = user.analyse("Timeline")
    assert "Events caught: 4 of 4" in timeline.words.text() and len(cells(timeline.table)) == 4
    line = timeline.chart.handle[1]
    user.drag(line, (70, line.value()), (70, 0.2))
    assert user.workflow.model.threshold == pytest.approx(0.2, abs=0.02)
    assert timeline.threshold.value() == pytest.approx(20, abs=2)
    assert "no fair score" in timeline.words.text()
    user.click(timeline.reset)
    user.wait()
    assert timeline.threshold.value() > 60 and "no fair score" not in timeline.words.text()
    user.window.session.predict(write_attacks(tmp_path / "long.edf", (500,), 600, marked=False))
    user.wait()
    assert timeline.chart.handle[0].viewRange()[0] == pytest.approx([0, 600], abs=2)
    assert not timeline.stale.isVisible()
    user.window.session.edit("seed", 5)
    user.wait_until(timeline.stale.isVisible)


def test_both_timelines_are_on_the_scale_of_the_real_prevalence(user, tmp_path):
    user.window.session.edit("readout.prevalence", 0.005)
    validate(Importer(user, write_attacks(tmp_path / "a.edf", (30, 100, 170, 250))))
    timeline = user.analyse("Timeline")
    held_out = timeline.threshold.value()
    assert "Events caught: 4 of 4" in timeline.words.text()
    user.window.session.predict(write_attacks(tmp_path / "long.edf", (500,), 600, marked=False))
    user.wait()
    assert 1 / 3 < timeline.threshold.value() / held_out < 3


def test_the_timeline_draws_no_risk_where_the_signal_is_dead(user, tmp_path):
    validate(Importer(user, write_attacks(tmp_path / "a.edf", (30, 100, 170, 250))))
    timeline, values = user.analyse("Timeline"), np.random.default_rng(0).normal(0, 15, (2, 30_000))
    values[:, 10_000:16_000] = 0
    user.window.session.predict(write_edf(tmp_path / "dead.edf", values, ("C3", "O2")))
    user.wait()
    curves = timeline.chart.graphics.getItem(1, 0).listDataItems()
    for times, risks in (each.getOriginalDataset() for each in curves[:2]):
        assert np.isnan(risks[(times > 105) & (times < 155)]).all()
        assert np.isfinite(risks[times < 95]).all()


def test_the_timeline_owns_up_to_skipped_time_and_takes_an_onset_for_an_event(user, tmp_path):
    validate(Importer(user, write_attacks(tmp_path / "a.edf", (30, 100, 170, 250))))
    timeline, times = user.analyse("Timeline"), np.arange(30_000) / 100
    values = np.random.default_rng(0).normal(0, 15, (2, 30_000))
    values += [[40], [10]] * np.sin(6 * np.pi * times) * (abs(times - 50) < 10)
    notes = [(40, 0, "attack"), (120, 100, "BAD")]
    user.window.session.predict(write_edf(tmp_path / "b.edf", values, ("C3", "O2"), notes=notes))
    user.wait()
    assert "Gaps of 100 s" in timeline.words.text() and "caught: 1 of 1" in timeline.words.text()
    times, risks = timeline.chart.graphics.getItem(1, 0).listDataItems()[0].getOriginalDataset()
    assert times[np.isnan(risks)].tolist() == [170]


def test_undoing_the_only_mark_takes_its_label_away(user, tmp_path):
    at = Importer(user, write_attacks(tmp_path / "a.edf", (4,), 60, False))
    before = at.summary
    at.preview.signal.marked.emit(
        Mark(at.dialog._plan.source.recordings[0].fingerprint, 4, 20, "fit")
    )
    user.wait_until(lambda: "fit" in at.summary)
    at.click("Undo a mark")
    user.wait_until(lambda: at.summary == before)


def test_a_new_recording_is_looked_at_and_marked_before_it_is_predicted(user, tmp_path):
    validate(Importer(user, write_attacks(tmp_path / "a.edf", (30, 100, 170, 250))))
    user.file_command(write_attacks(tmp_path / "b.edf", (4, 36), 60, False), "File", "Open a file…")
    at = Importer(user)
    at.choose(at.preview.signal.seconds, "60 s")
    user.drag(at.preview.signal.plot.plot, (30, 0), (58, 0))
    at.click("Predict instead")
    assert user.window.analysis.dialogs[TimelineDialog].words.text().endswith("at 4 s for 20 s.")
    assert "marked as bad" in user.window.workbench.results.new_samples.cleaning.text()


def test_stages_give_a_hypnogram(user, tmp_path):
    stages = np.tile([10, 3, 18], 5)
    waves = 30 * np.sin(2 * np.pi * stages.repeat(6000) * np.arange(90_000) / 100)
    values = waves + np.random.default_rng(0).normal(0, 10, (1, 90_000))
    notes = [(60 * n, 60, f"Sleep stage {hertz}") for n, hertz in enumerate(stages)]
    validate(Importer(user, write_edf(tmp_path / "night.edf", values, ["Cz"], notes=notes)))
    timeline = user.analyse("Timeline")
    assert [row[2] for row in cells(timeline.table)] == [note[2] for note in notes]
    assert count_like(user.pixels(timeline.chart.graphics), BLUE) > 300
    assert not timeline.threshold.isVisible()
    assert (
        "100% of 30 epochs agree with the marked stages (Cohen's kappa 1.00)"
        in timeline.words.text()
    )


def test_a_drawn_study_can_be_looked_into(loaded):
    loaded.window.session.edit("encoding.most_samples", 12)
    loaded.run_all()
    bench = loaded.window.workbench
    loaded.tab(bench.side, "Output layer")
    loaded.choose(bench.output.colouring, "Predicted in validation")
    loaded.page("Playback")
    loaded.type(bench.results.playback.sample, 12)
    loaded.wait()
    assert len(bench.output.grid.colours) == bench.results.playback.sample.maximum() == 12
    assert bench.results.playback.chart.chart.title


def test_the_axes_of_an_array_are_asked_for(user, tmp_path):
    values = np.random.default_rng(0).normal(size=(4, 20, 20))
    scipy.io.savemat(path := tmp_path / "a.mat", {"x": values, "y": np.arange(20) % 2})
    user.file_command(path, "File", "Open a file…")
    dialog = QApplication.activeModalWidget()
    user.choose(dialog.axes, "4 channels or variables × 20 samples × 20 time points")
    user.click("OK", dialog)
    user.wait()
    np.testing.assert_array_equal(user.workflow.dataset.values, values.transpose(1, 2, 0))
