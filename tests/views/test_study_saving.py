"""Study files, unsaved work and recovery."""

import shutil

import numpy as np
from numpy.testing import assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.workflow.workflow import State
from support.samples import waves


def test_a_study_keeps_data_settings_results_and_views(trained, folder, tmp_path):
    bench, path = trained.window.workbench, tmp_path / "mine.neustudy"
    dialog = trained.analyse("How early, how accurate")
    trained.click(dialog.start)
    trained.wait()
    dialog.close()
    trained.choose(bench.cube.content, "Activation level")
    QTest.keyClick(bench.cube.view, Qt.Key.Key_Up)
    trained.page("ROC")
    trained.window.selection.select(variable=2, sample=5)
    trained.file_command(path, "File", "Save the study")
    before, views = trained.workflow, bench.state()

    trained.file_command(folder, "File", "Open a folder…")
    trained.choose(bench.cube.content, "Connections")
    shutil.rmtree(folder)
    trained.file_command(path, "File", "Open a study…")
    after = trained.workflow
    assert bench.state() == views and after.settings == before.settings
    assert all(after.state(step) == State.DONE for step in Step)
    assert_array_equal(after.dataset.values, before.dataset.values)
    assert_array_equal(after.evaluation.model.outputs, before.evaluation.model.outputs)
    assert_array_equal(
        after.current(after.earliness).scores, before.current(before.earliness).scores
    )
    assert bench.cube.view.scene is not None
    assert trained.window.close()  # without asking


def test_unsaved_work_is_asked_about(loaded, folder, tmp_path):
    loaded.run_all()
    before = loaded.workflow
    loaded.next_answer("Cancel")
    assert not loaded.window.close()
    loaded.next_answer("Cancel")
    loaded.file_command(folder, "File", "Open a folder…")
    assert loaded.workflow is before

    def save(box):
        loaded.next_file(tmp_path / "kept.neustudy")
        loaded.click("Save", box)

    loaded.next_dialog(save, QMessageBox)
    assert loaded.window.close() and (tmp_path / "kept.neustudy").exists()


def test_settings_and_results_survive_a_crash_without_the_recordings(trained, tmp_path):
    saver, before = trained.window.saver, trained.workflow
    trained.wait_until(lambda: saver._backed_up is before)
    trained.wait()
    content = saver.recovery_file.read_bytes()
    assert not any(
        sample[:2].astype(kind).tobytes() in content
        for sample in waves()[0]
        for kind in (np.float32, float)
    )
    saver.offer_recovery()  # the file of a window that is still open is not offered

    orphan = saver.recovery_file.with_stem("crashed")
    orphan.write_bytes(content)
    trained.next_answer("Yes")
    saver.offer_recovery()
    trained.wait()
    after = trained.workflow
    assert after.dataset is None and after.settings == before.settings
    assert trained.window.workbench.results.scores.verdict.text() == before.evaluation.verdict
    assert_array_equal(
        after.model.predict(before.dataset).outputs, before.model.predict(before.dataset).outputs
    )
    trained.next_answer("Discard")
    trained.window.close()
    assert not list(orphan.parent.iterdir())
