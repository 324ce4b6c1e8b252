"""What the steps say and show while a cube is set up."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QDialog, QTableView

from neucube_gui import Settings, make_dataset, read_dataset
from neucube_gui.engine.analysis.input_mapping import Mapping
from neucube_gui.engine.model.pipeline import Pipeline
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.reporting.methods import describe_stages
from neucube_gui.engine.workflow.workflow import State, Workflow
from neucube_gui.views.widgets.theme import BLUE
from support.samples import reversing_cohort, small
from support.user import cells, count_like


def run(user, step):
    user.window.session.run(step)
    user.wait()


@pytest.mark.parametrize(
    ("changes", "said", "path"),
    [
        ({"preset": "m1", "cube.firing_threshold": 50}, "silent", "cube.firing_threshold"),
        ({"preset": "m1", "encoding.spike_threshold": 50}, "silent", "encoding.spike_threshold"),
        ({"preset": "m1", "cube.firing_threshold": 0.001}, "saturated", "cube.firing_threshold"),
    ],
)
def test_a_silent_or_saturated_cube_names_the_setting(loaded, changes, said, path):
    advice = loaded.window.workbench.steps.advice
    loaded.window.session.change_settings({"cube.grid": [6, 6, 6]} | changes)
    run(loaded, Step.TRAIN_CUBE)
    assert advice.isVisible() and f"The cube is {said}" in advice.message.text()
    assert f"“{loaded.setting(path).accessibleName()}”" in advice.message.text()
    loaded.click(loaded.window.workbench.steps.reset)
    loaded.window.session.edit("preset", "recommended")
    run(loaded, Step.TRAIN_CUBE)
    assert not advice.isVisible()


@pytest.mark.parametrize("preset", ["recommended", "m1"])
@pytest.mark.parametrize("demo", ["wrist_movement_eeg", "share_price"])
def test_kedris_demos_need_no_advice(reference, preset, demo):
    workflow = Workflow(read_dataset(reference / "kedri" / demo), Settings.of(preset))
    assert workflow.run(Step.TRAIN_CUBE).advice == ""


def test_the_encoding_preview_follows_its_settings_at_once(loaded):
    loaded.window.session.edit("preset", "m1")
    loaded.click(loaded.window.workbench.steps.cards[Step.ENCODE].header)
    chart, pictures = loaded.window.workbench.results.encoding.chart, []
    for threshold in (0.1, 2):
        loaded.type(loaded.setting("encoding.spike_threshold"), threshold)
        loaded.wait()
        assert chart.isVisible() and loaded.workflow.state(Step.ENCODE) != State.DONE
        pictures.append(loaded.pixels(chart))
    run(loaded, Step.ENCODE)
    loaded.page("Encoding")
    loaded.wait()
    assert (loaded.pixels(chart) == pictures[1]).all() and (pictures[0] != pictures[1]).any()


def test_mapping_says_how_well_the_graphs_match(user):
    dataset, said = reversing_cohort(30), []
    chain = np.random.default_rng(0).normal(size=(30, 40, 16)).cumsum(axis=2)
    chain = chain[:, :, 4:] - chain[:, :, :-4]  # each variable is like its next three
    names = tuple(f"v{n}" for n in range(12))
    user.window.session.keep(
        Workflow(replace(dataset, values=chain, variables=names), small("recommended"))
    )

    def compare(dialog):
        for title in ("Match", "Shuffle"):
            user.wait()
            user.click(title, dialog)
            user.wait()
            said.append(re.findall(r"by (\S+),.*than (\d+)%", dialog.match.text())[0])
        dialog.reject()

    user.next_dialog(compare, QDialog)
    user.menu("Analyse", "Input mapping…")
    (matched, beaten), (shuffled, _) = np.array(said, float)
    assert matched > shuffled + 0.15 and beaten >= 95


def test_the_weight_change_matrix_is_live_at_the_users_pace(loaded):
    cube = loaded.window.workbench.cube
    loaded.click("More")
    loaded.choose(cube.pace, "Slow motion")
    loaded.choose(cube.live_content, "Weight-change matrix")
    loaded.type(cube.delay, 5)
    assert cube.live.delay == 0.005
    loaded.window.session.run(Step.TRAIN_CUBE)
    loaded.wait_until(lambda: "sample 3," in cube.matrix.reading.text())
    loaded.choose(cube.pace, "Step by step")
    loaded.wait_until(cube.next_step.isEnabled)
    frame, image = cube.live.frame, cube.matrix.handle.image
    assert not cube.view.isVisible() and count_like(loaded.pixels(cube.matrix), BLUE)
    assert image.min() < 0 < image.max() and frame.moment in cube.matrix.reading.text()
    loaded.choose(cube.pace, "Off")
    loaded.wait()
    assert cube.view.isVisible() and not cube.matrix.isVisible()


def test_counts_of_connections_agree(trained):
    bench, count = trained.window.workbench, np.count_nonzero(trained.workflow.cube.weight)
    bench.cube.show_content("connections")
    trained.wait()
    assert f"{count:,} connections" in bench.steps.cards[Step.TRAIN_CUBE].state.text()
    assert f"{count:,} connections" in " ".join(describe_stages(trained.workflow.model))
    assert f"of {count:,} " in bench.cube.view.scene.note


def test_no_cell_reads_nan(user):
    dataset = reversing_cohort(60)
    static = dataset.static | {"height": np.where(np.arange(60) % 2, np.nan, 170.0)}
    user.window.session.keep(Workflow(replace(dataset, static=static), small("recommended")))
    user.run_all()
    dialog = user.analyse("Personalised modelling")
    user.click(dialog.make)
    user.wait()
    assert "" in [row[5] for row in cells(dialog.neighbours)]
    for table in user.window.findChildren(QTableView):
        assert not re.search(r"\bnan\b", str(cells(table)), re.IGNORECASE)


def test_the_matched_mapping_is_the_one_that_is_trained():
    data = make_dataset(np.random.default_rng(0).normal(size=(6, 30, 7)).cumsum(axis=2))
    for seed in range(4):
        settings = Settings.of(changes={"seed": seed, "cube.grid": (5, 5, 5)})
        matched = Mapping.of(data, settings).redrawn(np.random.default_rng(seed)).matched()
        cube = Pipeline(data, settings.changed(matched.changes)).wired().cube
        assert cube.input_neurons.tolist() == matched.inputs.tolist()
