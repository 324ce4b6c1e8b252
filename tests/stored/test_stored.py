import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.storage.model_file import load_model
from neucube_gui.engine.storage.study_file import load_study
from neucube_gui.engine.workflow.workflow import State

HERE = Path(__file__).parent
VERSIONS = [1]


@pytest.mark.parametrize("version", VERSIONS)
def test_models_of_every_version_predict_what_they_did(version):
    samples = load_study(HERE / "study_1.neustudy").workflow.new_samples.dataset
    expected = json.loads((HERE / f"expected_{version}.json").read_text())
    assert len(expected) >= 5
    for name, outputs in expected.items():
        assert_allclose(
            load_model(HERE / name).predict(samples).outputs, outputs, atol=1e-4, err_msg=name
        )


@pytest.mark.parametrize("version", VERSIONS)
def test_studies_of_every_version_open_whole(user, version):
    user.file_command(HERE / f"study_{version}.neustudy", "File", "Open a study…")
    flow = user.workflow
    assert not user.error_message and all(flow.state(step) == State.DONE for step in Step)
    assert flow.dataset.recipe is not None and flow.dataset.timeline.dates is not None
    assert all(map(flow.current, (flow.earliness, flow.permutation, flow.search, flow.stability)))
    assert user.window.workbench.cube.content.currentText() == "Activation level"
    assert_allclose(
        flow.model.predict(flow.new_samples.dataset).outputs,
        flow.new_samples.prediction.outputs,
        atol=1e-4,
    )
