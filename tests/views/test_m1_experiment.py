"""An experiment that M1 saved, opened whole and continued."""

import shutil

import pytest
from numpy.testing import assert_array_equal

from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.workflow.workflow import State
from neucube_gui.views.cube.display_modes import CONTENTS


@pytest.mark.parametrize("name", ["cube.mat", "cube.json"])
def test_a_cube_opens_with_its_data_and_every_view_draws(user, reference, name):
    user.file_command(reference / "m1-files" / name, "File", "Open a file…")
    bench, flow = user.window.workbench, user.workflow
    assert len(flow.dataset) == 9 and flow.state(Step.TRAIN_CLASSIFIER) == State.DONE
    assert flow.new_samples.prediction.answers.tolist() == ["1", "2", "3"]
    user.page("Playback")
    bench.results.playback.slider.setValue(3)
    user.wait()
    assert "at 3 points" in bench.cube.view.scene.note
    assert user.window.selection.inspector.replay(0).raster.any()
    user.tab(bench.side, "Output layer")
    user.wait()
    assert len(bench.output.grid.colours) == 6
    for content in CONTENTS.keys() - {"findings", "neuron"}:
        bench.cube.show_content(content)
        user.wait()
        assert bench.cube.view.scene is not None, content
    assert not user.error_message


def test_it_is_trained_further_from_its_own_weights_and_saved(user, reference, tmp_path):
    user.file_command(reference / "m1-files/cube.mat", "File", "Open a file…")
    theirs, cards = user.workflow.cube.weight, user.window.workbench.steps.cards
    user.hide_training()
    for step in (Step.TRAIN_CUBE, Step.TRAIN_CLASSIFIER):
        user.click(cards[step].run_button)
        user.wait()
    ours = user.workflow.model.cube
    assert_array_equal(ours.initial_weight, theirs)
    assert (ours.weight != theirs).any() and len(user.workflow.new_samples.dataset) == 3
    user.file_command(study := tmp_path / "more.neustudy", "File", "Save the study as…")
    user.file_command(study, "File", "Open a study…")
    assert_array_equal(user.workflow.model.cube.weight, ours.weight)


def test_a_cube_without_its_data_set_says_what_to_do(user, reference, tmp_path):
    alone = shutil.copy(reference / "m1-files/cube.mat", tmp_path)
    user.file_command(alone, "File", "Open a file…")
    assert "put it in the same folder" in user.error_message
