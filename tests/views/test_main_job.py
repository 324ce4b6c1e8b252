"""From loading to recall, in the real window."""

import csv
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neucube_gui import NeuCubeClassifier
from neucube_gui.cli import main
from neucube_gui.common.settings import declared_settings
from neucube_gui.engine.importing.examples import EXAMPLES
from neucube_gui.engine.model.steps import GROUPS, Step
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.workflow.workflow import State
from neucube_gui.views.widgets.theme import BLUE, ORANGE, RED, YELLOW
from support.samples import waves, write_folder
from support.user import cells, count_like, pause


def cube_pixels(user, view=None):
    """Without the legend, which has every colour."""
    return user.pixels(view or user.window.workbench.cube.view)[2:-2, 130:-70]


@pytest.mark.parametrize(
    ("preset", "name"), [("Recommended", "recommended"), ("As NeuCube M1", "m1")]
)
def test_load_train_save_reopen_and_recall_as_the_command_line_and_python_do(
    user, tmp_path, preset, name
):
    (values, labels), new = waves(), waves(count=7, seed=1)[0]
    folder, fresh = (
        write_folder(tmp_path / "old", values, labels),
        write_folder(tmp_path / "new", new),
    )
    bench = user.window.workbench
    user.next_file(folder)
    user.click("Open a folder…")
    user.wait()
    user.choose(user.setting("preset"), preset)
    user.type(user.setting("seed"), 7)
    assert count_like(cube_pixels(user), BLUE) == 0
    for step in GROUPS:
        assert user.workflow.state(step) == State.TO_DO
        user.click(bench.steps.cards[step].run_button)
        user.wait()
        assert bench.steps.cards[step].state.text().startswith("✓")
    assert bench.cube.view.uses_opengl
    user.choose(bench.cube.content, "Weight change")
    user.wait()
    pixels = cube_pixels(user)
    assert count_like(pixels, BLUE) > 500 and count_like(pixels, YELLOW) > 60
    user.choose(bench.cube.sign, "Negative")
    user.wait()
    pixels = cube_pixels(user)
    assert count_like(pixels, RED) > 200 > 20 > count_like(pixels, BLUE)
    user.page("Summary")
    assert "beats chance" in bench.results.scores.verdict.text()
    assert count_like(user.pixels(bench.results.scores.chart), BLUE) > 3000

    user.file_command(tmp_path / "saved", "File", "Save the model…")
    user.next_answer("Discard")
    user.file_command(tmp_path / "saved.neucube", "File", "Open a model…")
    assert user.workflow.dataset is None
    user.file_command(fresh, "Run", "Predict a folder…")
    assert len(cells(bench.results.new_samples.table)) == 7
    user.next_file(tmp_path / "window.csv")
    user.click("Export predictions…")
    user.wait()

    main(["train", str(folder), "--preset", name, "--seed=7", "-o", str(tmp_path / "model")])
    main(["predict", str(tmp_path / "model"), str(fresh), "-o", str(tmp_path / "command.csv")])
    assert (tmp_path / "window.csv").read_text() == (tmp_path / "command.csv").read_text()
    rows = np.array(list(csv.reader((tmp_path / "window.csv").read_text().splitlines()))[1:])
    python = NeuCubeClassifier(preset=name, random_state=7).fit(values, labels)
    assert_array_equal(rows[:, 1], python.predict(new))
    assert_array_equal(rows[:, 2:].astype(float), python.predict_proba(new))


@pytest.mark.parametrize(
    ("demo", "score", "low", "high"),
    [("wrist_movement_eeg", "accuracy", 0.95, 1), ("share_price", "rmse", 0, 0.2)],
)
def test_kedris_demos_from_folder_to_result(user, reference, demo, score, low, high):
    user.file_command(reference / "kedri" / demo, "File", "Open a folder…")
    user.run_all()
    assert low <= user.workflow.evaluation.model.scores[score] <= high


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_an_example_runs_in_one_click(user, example):
    user.click(example.title)
    user.wait()
    assert not user.error_message and user.workflow.state(Step.VALIDATE) == State.DONE


def test_a_dropped_folder_opens_and_becomes_recent(user, folder):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(folder)])
    how = (
        Qt.DropAction.CopyAction,
        content,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 99), *how))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 99), *how))
    user.wait()
    first = user.workflow.dataset
    user.menu("File", "Open recent", "waves")
    user.wait()
    assert user.workflow.dataset is not first and len(first) == len(user.workflow.dataset) == 24


def test_a_changed_setting_marks_later_results_out_of_date(trained):
    bench, before = trained.window.workbench, trained.workflow
    trained.type(trained.setting("seed"), 5)
    trained.wait()
    marks = [card.state.text()[0] for card in bench.steps.cards.values()]
    assert "".join(marks) == "✓✓⚠⚠⚠⚠⚠"
    assert bench.results.scores.stale.isVisible() and "Out of date" in bench.cube.view.scene.note
    trained.next_answer("Cancel")
    trained.menu("File", "Save the model…")  # asks first, and so opens no file dialog
    trained.run_all()
    assert trained.workflow.encoded is before.encoded and trained.workflow.model is not before.model
    assert not bench.results.scores.stale.isVisible()


def pause_in_training(user):
    cube = user.window.workbench.cube
    if not cube.pace.isVisible():
        user.click("More")
    user.choose(cube.pace, "Step by step")
    user.click(user.window.workbench.steps.cards[Step.TRAIN_CUBE].run_button)
    user.wait_until(cube.next_step.isEnabled)
    return cube


def test_learning_can_be_watched_step_by_step(trained):
    weights = trained.workflow.cube.weight
    cube, fired = pause_in_training(trained), 0
    for step in range(2, 41):
        trained.click("Next step")
        trained.wait_until(lambda step=step: f"step {step}." in cube.view.scene.note)
        fired += (cube.view.scene.sizes > 3.5).sum()
    assert fired and (
        not cube.live.frame.firing[cube.view.scene.neurons].any()
        or count_like(cube_pixels(trained), ORANGE)
    )
    trained.choose(cube.live_content, "Weight change")
    trained.wait_until(lambda: len(cube.view.scene.links))
    assert "step 40." in cube.view.scene.note
    trained.choose(cube.pace, "Continuous")
    trained.wait()
    assert_array_equal(trained.workflow.learning.value.cube.weight, weights)


def test_cancelling_an_error_or_closing_leaves_the_result_whole(trained, tmp_path):
    before = trained.workflow
    pause_in_training(trained)
    trained.click("Cancel")
    trained.wait()
    assert trained.workflow is before
    trained.window.session.change_settings({"cube.shape": "grid", "cube.grid": [1, 1, 2]})
    trained.click("Run all")
    trained.wait()
    assert "too few" in trained.error_message and trained.workflow.shares_results(before)
    trained.window.session.edit("cube.grid", [6, 6, 6])
    pause_in_training(trained)
    trained.next_answer("No")
    assert not trained.window.close() and trained.window.session.busy

    def quit_anyway(box):
        assert "still under way" in box.text()
        trained.next_answer("Discard")
        trained.click("Yes", box)

    trained.next_dialog(quit_anyway)
    assert trained.window.close()
    pause(50)
    assert trained.workflow.shares_results(before)


def test_the_cube_turns_zooms_and_moves(trained):
    view = trained.window.workbench.cube.view
    pictures = [cube_pixels(trained)]
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(200, 100))
    QTest.mouseMove(view, QPoint(260, 120))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(260, 120))
    pictures.append(cube_pixels(trained))
    QTest.keyClick(view, Qt.Key.Key_Plus)
    pictures.append(cube_pixels(trained))
    QTest.keyClick(view, Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    pictures.append(cube_pixels(trained))
    assert all((one != other).mean() > 0.01 for one, other in pairwise(pictures))
    QTest.keyClick(view, Qt.Key.Key_Home)
    assert (cube_pixels(trained) != pictures[0]).mean() < 0.005


def test_it_fits_a_small_screen_in_both_themes_and_works_by_keyboard(loaded):
    window = loaded.window
    loaded.wait_until(window.isActiveWindow)
    seed = loaded.setting("seed")
    seed.setFocus()
    seed.selectAll()
    QTest.keyClicks(seed, "42")
    QTest.keyClick(seed, Qt.Key.Key_F5)
    loaded.wait()
    assert loaded.workflow.model.settings.seed == 42
    assert loaded.workflow.evaluation is not None
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
    assert loaded.pixels(window).mean() > 200
    loaded.menu("View", "Theme", "Dark")
    loaded.wait()
    assert (
        loaded.pixels(window).mean() < 80
        and loaded.pixels(window.workbench.results.scores.chart).mean() < 100
    )
    reached = set()
    for _ in range(80):
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        reached.add(window.focusWidget())
    bench = window.workbench
    assert {
        bench.steps.run_all,
        bench.cube.view,
        bench.findings.list,
        *(c.header for c in bench.steps.cards.values()),
    } <= reached


def test_every_setting_has_a_control_with_a_tooltip(loaded):
    for path, declared in declared_settings(Settings):
        assert len(loaded.setting(path).toolTip()) > len(declared.help) > 20


WITHOUT_OPENGL = """
from neucube_gui.views.window.application import create_application, open_window
from neucube_gui.engine.model.steps import Step
from neucube_gui.views.widgets.theme import BLUE
from pathlib import Path
from support.user import User, count_like
import sys
application, user = create_application(), User(open_window())
user.window.session.open(Path(sys.argv[1]))
user.wait()
user.window.session.run(Step.INITIALISE)
user.wait()
view = user.window.workbench.cube.view
print(view.uses_opengl, count_like(user.pixels(view)[:, 130:], BLUE) > 300)
user.window.shut_down()
"""


def test_without_opengl_the_cube_is_a_projection(qapp, folder, pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QT_XCB_GL_INTEGRATION", "none")
        command = [sys.executable, "-c", WITHOUT_OPENGL, folder]
        said = subprocess.check_output(
            command, cwd=pytestconfig.rootpath / "tests", text=True, timeout=300
        )
    assert said.split() == ["False", "True"]
