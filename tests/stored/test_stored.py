import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from neucube_gui.cli import main
from neucube_gui.engine.evaluation.tuned import untuned
from neucube_gui.engine.importing.examples import simulated_traps
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.storage.model_file import MODEL_FORMAT, load_model
from neucube_gui.engine.storage.study_file import STUDY_FORMAT, load_study
from neucube_gui.engine.utils.stored import STORED
from neucube_gui.engine.workflow.workflow import State

HERE = Path(__file__).parent
VERSIONS = range(1, max(MODEL_FORMAT.version, STUDY_FORMAT.version) + 1)


@pytest.mark.parametrize("version", VERSIONS)
def test_models_of_every_version_predict_what_they_did(version):
    samples = load_study(HERE / "study_1.neustudy").workflow.new_samples.dataset
    expected = json.loads((HERE / f"expected_{version}.json").read_text())
    assert len(expected) >= 5
    for name, outputs in expected.items():
        assert_allclose(
            load_model(HERE / name).predict_all(samples).outputs, outputs, atol=1e-4, err_msg=name
        )


@pytest.mark.parametrize("version", VERSIONS)
def test_studies_of_every_version_open_whole(user, version):
    user.file_command(HERE / f"study_{version}.neustudy", "File", "Open a study…")
    flow = user.workflow
    assert not user.error_message
    assert all(
        flow.state(step) == State.DONE for step in Step if version > 1 or step < Step.EXPLAIN
    )
    assert flow.dataset.recipe is not None and flow.dataset.timeline.dates is not None
    assert all(map(flow.current, (flow.earliness, flow.permutation, flow.search, flow.stability)))
    assert user.window.workbench.cube.content.currentText() == "Activation level"
    assert flow.dataset.forecast.horizon and flow.dataset.time_axis.unit == "weeks"
    assert_allclose(
        flow.model.predict(flow.new_samples.dataset).outputs,
        flow.new_samples.prediction.outputs,
        atol=1e-4,
    )


def test_a_search_of_version_1_remembers_its_samples():
    flow = load_study(HERE / "study_1.neustudy").workflow
    search = flow.search.value
    assert untuned(search.best, flow.dataset).departures() == search.untuned.departures()
    assert flow.dataset.recipe.signals.subjects == "auto"


def test_no_tag_or_key_changes_without_a_new_version():
    """After renaming a field, keep its key with @stored(tag, new_name="key")."""
    for tag, keys in json.loads((HERE / f"keys_{VERSIONS[-1]}.json").read_text()).items():
        assert sorted(STORED[tag].keys.values()) == keys, tag


@pytest.mark.parametrize(
    ("name", "validated"),
    [("linear_1.neucube", False), ("linear_2.neucube", True), ("study_1.neustudy", True)],
)
def test_inspect_describes_models_and_studies(name, validated, capsys):
    assert main(["inspect", str(HERE / name), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["variables"] == list(load_study(HERE / "study_1.neustudy").workflow.variables)
    assert ("chance" in facts["verdict"]) if validated else facts["verdict"] is None
    assert main(["inspect", str(HERE / name)]) == 0
    assert (facts["verdict"] or "not been validated") in capsys.readouterr().out


def test_a_stored_forecaster_gives_the_same_outlook():
    said = load_model(HERE / "forecast_2.neucube").predict(simulated_traps().upcoming)
    expected = json.loads((HERE / "outlook_2.json").read_text())
    np.testing.assert_allclose(said.spread[:4], expected, 1e-3, 1e-3)
