import numpy as np
import pytest
from PySide6.QtCore import Qt

from neucube_gui import load_model, make_dataset, read_dataset
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.storage.study_file import Study, load_study, save_study
from neucube_gui.engine.workflow.workflow import State, Workflow
from support.no_signal import people, write_visits
from support.raw_files import saved, weather
from support.samples import opposite_cohorts, small, wave_dataset
from support.user import cells
from support.walkthroughs import Importer


@pytest.fixture
def clinic(user):
    values, labels, groups = people(np.random.default_rng(0), 20, 4)
    values[labels == "ill", :, 0] += 2
    user.window.session.keep(
        Workflow(make_dataset(values, labels, groups=groups), small("recommended"))
    )
    user.hide_training()
    user.run_all()
    return user.window.workbench.results


def test_clicking_a_part_of_the_name_says_who_is_who(user, tmp_path):
    write_visits(np.random.default_rng(0), tmp_path / "d", "{label}/{within}_{visit}", points=12)
    at = Importer(user, tmp_path / "d")
    picker = at.dialog.people
    assert "Who is who" in at.dialog.banner.message.text()
    for part, said in ((2, "48 recordings of 8 people"), (1, "48 recordings of 16 people")):
        user.click(picker.parts[part])
        user.wait()
        assert said in picker.count.text() and picker.parts[2].isChecked()
    assert cells(at.dialog.preview.people)[0] == ["S01", "ill/1_1, ill/1_2, ill/1_3"]
    at.click("Import")
    assert user.workflow.dataset.group_count == 16 and user.workflow.dataset.files is None


def test_a_wrong_guess_about_ready_samples_can_be_undone(user, tmp_path):
    values, labels, _ = people(np.random.default_rng(1), 16, 4, 256, 6)
    np.savez(tmp_path / "set.npz", X=values, y=labels)
    user.file_command(tmp_path / "set.npz", "File", "Open a file…")
    assert "likeness" in user.window.workbench.results.information.text.toPlainText()
    user.click(user.window.workbench.steps.cards[Step.LOAD].header)
    user.click("Treat as separate people")
    user.wait()
    assert user.workflow.dataset.design == "samples"


def test_results_by_subject_agree_with_the_score(user, clinic, tmp_path):
    user.page("By subject")
    user.wait()
    rows = cells(clinic.subjects.table)
    share = np.mean([row[3] == "yes" for row in rows])
    assert len(rows[0]) == 6 and rows[0][5].endswith("%")
    assert clinic.subjects.table.horizontalScrollBar().maximum() == 0
    assert len(rows) == 20 and share == user.workflow.evaluation.model.scores["subject_accuracy"]
    assert (
        clinic.subjects.roc.chart.title and "Subjects" in clinic.subjects.agreement.reading.text()
    )
    user.file_command(tmp_path / "each.csv", "File", "Export", "Export subjects…")
    assert len((tmp_path / "each.csv").read_text().splitlines()) == 21


def test_the_threshold_is_dragged_saved_and_reset(user, clinic, tmp_path):
    user.page("Risk")
    page, chosen, verdict = (
        clinic.risk,
        user.workflow.model.threshold,
        user.workflow.evaluation.verdict,
    )
    user.drag(page.rates.handle, (chosen, 0.3), (0.25, 0.3))
    assert user.workflow.model.threshold == pytest.approx(0.25, abs=0.02)
    user.type(page.threshold, 20)
    assert "From a risk of 20.0%" in page.words.text() and clinic.scores.verdict.text() == verdict
    user.file_command(tmp_path / "m.neucube", "File", "Save the model…")
    assert load_model(tmp_path / "m.neucube").threshold == 0.2
    user.click(page.reset)
    assert user.workflow.model.threshold == chosen


def test_a_reopened_model_shows_its_score_and_declines_a_dead_recording(user, clinic, tmp_path):
    table, verdict = cells(clinic.scores.table), clinic.scores.verdict.text()
    np.savez(
        tmp_path / "new.npz", X=user.workflow.dataset.values[:2] * np.array([1, 0])[:, None, None]
    )
    user.file_command(tmp_path / "m.neucube", "File", "Save the model…")
    user.next_file(tmp_path / "m.neucube")
    user.next_answer("Discard")
    user.menu("File", "Open a model…")
    user.wait_until(lambda: user.workflow.dataset is None)
    user.page("Summary")
    assert (cells(clinic.scores.table), clinic.scores.verdict.text()) == (table, verdict)
    assert "80 samples (40 ill, 40 well)" in clinic.scores.method.text()
    user.file_command(tmp_path / "new.npz", "Run", "Predict a file…")
    good, dead = cells(clinic.new_samples.table)
    assert good[1] and dead[1:4] == ["", "", ""] and "flat" in dead[4]
    assert "1 of 2 samples could not be judged" in clinic.new_samples.declined.message.text()


def test_a_risk_is_shown_only_under_the_choices_that_made_it(user):
    user.window.session.keep(Workflow(opposite_cohorts(30), small("recommended")))
    dialog = user.analyse("Personalised modelling")
    user.choose(dialog.person, "P3")
    user.click(dialog.make)
    user.wait()
    risk = dialog.risk.text()
    assert "for P3" in risk
    for box, other in ((dialog.person, "P4"), (dialog.filter.categories["smoker"], "no")):
        before = box.currentText()
        user.choose(box, other)
        assert not dialog.risk.text() and not cells(dialog.neighbours)
        user.choose(box, before)
        assert dialog.risk.text() == risk
    user.tab(dialog.tabs, "Against the global model")
    user.click(dialog.compare)
    user.wait()
    assert dialog.verdict.text() and dialog.stale.isHidden()
    user.choose(user.setting("method", dialog), "All alike")
    assert dialog.stale.isVisible()


def test_a_saved_cube_lends_no_neurons_to_other_data(user, reference):
    user.file_command(reference / "m1-files/cube.mat", "File", "Open a model…")
    user.file_command(reference / "kedri/wrist_movement_eeg", "File", "Open a folder…")
    assert len(user.workflow.dataset) == 60 and not user.workflow.settings.departures()


def test_changed_settings_say_so_and_can_be_reset(loaded):
    steps = loaded.window.workbench.steps
    assert steps.departures.isVisible() and "Grid" in steps.departures.text()
    loaded.click(steps.reset)
    assert loaded.workflow.settings.cube.grid == (11, 11, 11) and not steps.departures.isVisible()


def test_saving_over_a_study_that_changed_on_disk_asks(user, clinic, tmp_path):
    user.file_command(path := tmp_path / "s.neustudy", "File", "Save the study")
    save_study(Study(Workflow(opposite_cohorts(10))), path)
    for answer, samples in (("Cancel", len(opposite_cohorts(10))), ("Yes", 80)):
        user.next_answer(answer)
        user.menu("File", "Save the study")
        user.wait()
        assert len(load_study(path).workflow.dataset) == samples


def test_recovered_results_rejoin_their_data_and_no_other(user, tmp_path):
    path = saved(weather(), tmp_path / "t.csv")
    at = Importer(user, path)
    at.type("windows.length", 9)
    at.click("Import")
    user.window.session.edit("cube.grid", [4, 4, 4])
    user.run_all()
    save_study(Study(user.workflow).without_recordings(), tmp_path / "recovery")
    recovered = load_study(tmp_path / "recovery").workflow
    assert not recovered.opening(read_dataset(path)).results
    user.window.session.keep(recovered)
    user.file_command(path, "File", "Open a file…")
    Importer(user).click("Import")
    user.wait()
    assert user.workflow.dataset.values.shape[1] == 9
    assert (
        user.workflow.state(Step.VALIDATE) == State.DONE and user.workflow.model is recovered.model
    )


def test_the_table_of_scores_explains_each_of_its_terms(user):
    user.window.session.keep(Workflow(wave_dataset(), small("recommended")))
    user.run_all()
    table, tip = user.window.workbench.results.scores.table, Qt.ItemDataRole.ToolTipRole
    model = table.model()
    scores = range(1, model.columnCount())
    assert all(model.headerData(score, Qt.Orientation.Horizontal, tip) for score in scores)
    tips = {row[0]: model.index(n, 0).data(tip) for n, row in enumerate(cells(table))}
    assert "most common class" in tips["largest class"] and "without the cube" in tips["no cube"]
