"""Teaching a model more, and what the window asks first. All recordings are simulated."""

import numpy as np
from PySide6.QtWidgets import QMessageBox

from neucube_gui import make_dataset
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.workflow.workflow import Workflow
from support.monitoring import attack_model
from support.raw_files import write_attacks
from support.samples import small, waves


def teach(user, path, answer=None):
    """Returns the question, if one was to be answered."""
    asked = []

    def reply(box):
        asked.append(box.text())
        user.click(answer, box)

    if answer:
        user.next_dialog(reply, QMessageBox)
    user.file_command(path, "Run", "Teach it a file…")
    user.wait()
    return "".join(asked)


def trained(user):
    flow = Workflow(make_dataset(*waves()), small("recommended"))
    user.window.session.keep(flow.run(Step.VALIDATE))
    user.hide_training()
    return user.workflow.model


def test_a_recording_without_marks_is_not_taught_as_background_unasked(user, tmp_path):
    user.window.session.keep(Workflow.of_model(model := attack_model()))
    unmarked = write_attacks(tmp_path / "night.edf", [20], 60, marked=False)
    assert "No event is marked in this recording" in teach(user, unmarked, "No")
    assert user.workflow.model is model
    teach(user, write_attacks(tmp_path / "marked.edf", [20], 60))
    assert user.workflow.model.added_samples == 30
    assert "30 more samples were taught" in user.window.statusBar().currentMessage()


def test_another_unit_is_asked_about_and_a_stray_sample_is_left_out(user, tmp_path):
    model, (values, labels) = trained(user), waves(count=8)
    np.savez(path := tmp_path / "more.npz", X=1000 * values, y=labels)
    assert "8 of 8 samples are unlike" in teach(user, path, "No") and user.workflow.model is model
    values[0] *= 1000
    np.savez(path, X=values, y=labels)
    teach(user, path)
    assert user.workflow.model.added_samples == 7
    assert "Left out 1" in user.window.statusBar().currentMessage()
    assert user.workflow.model.problems(make_dataset(values))[0]


def test_training_again_asks_before_it_forgets_what_was_taught(user, tmp_path):
    trained(user)
    np.savez(path := tmp_path / "more.npz", X=waves(count=4)[0], y=["third"] * 4)
    teach(user, path)
    cards = user.window.workbench.steps.cards
    assert cards[Step.TRAIN_CLASSIFIER].state.text().endswith("and 4 taught later")
    assert cards[Step.VALIDATE].state.text().endswith("before teaching")
    user.run_all()
    user.window.session.edit("seed", 1)
    for answer, classes in (("No", 3), ("Yes", 2)):
        user.next_answer(answer)
        user.run_all()
        assert len(user.workflow.model.classes) == classes


def test_a_report_asks_before_it_forgets_what_was_taught(user, tmp_path):
    trained(user)
    np.savez(path := tmp_path / "more.npz", X=waves(count=4)[0], y=["third"] * 4)
    teach(user, path)
    user.window.session.edit("seed", 3)
    user.next_answer("No")
    user.menu("File", "Write a report…")
    assert user.workflow.model.added_samples == 4 and not user.window.session.busy
