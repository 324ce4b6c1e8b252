"""Predicting, teaching and personalising for new files, by clicks."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QPushButton

from neucube_gui.engine.data.make_dataset import make_dataset, with_positive_class
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.storage.study_file import load_study
from neucube_gui.engine.workflow.workflow import Workflow
from support.raw_files import imported, saved, stays, weather, write_clinic, write_edf, write_ward
from support.samples import small
from support.user import cells
from support.walkthroughs import Importer


def train(user, dataset):
    user.window.session.keep(Workflow(dataset, small("recommended")).run(Step.TRAIN_CLASSIFIER))
    return user.window.workbench.results.new_samples


def test_predictions_show_file_names_that_the_recovery_file_lacks(user, tmp_path):
    page = train(user, imported(write_clinic(tmp_path / "clinic")))
    user.file_command(write_edf(tmp_path / "Mia.edf", hertz=20), "Run", "Predict a file…")
    assert [row[:3] for row in cells(page.table)] == [["Mia.edf", "fast", "5 of 5 epochs"]]
    user.choose(page.rows, "Every sample")
    assert [row[1:3] for row in cells(page.table)] == [["fast", "Mia.edf"]] * 5
    recovery = user.window.saver.recovery_file
    user.wait_until(recovery.exists)
    assert load_study(recovery).workflow.new_samples is None


def test_forecasts_come_first(user, tmp_path):
    page = train(user, imported(table := saved(weather(), tmp_path / "t.csv")))
    user.file_command(table, "Run", "Predict a file…")
    rows = cells(page.table)
    assert sorted(row[0] for row in rows[:2]) == ["Lund 2024-01-30", "Malmö 2024-01-30"]
    assert [row[2:4] for row in rows[:2]] == [["2024-01-30", "forecast"]] * 2
    assert {row[3] for row in rows[2:]} == {"past"} and not page.rows.isVisible()


def test_dates_that_can_be_read_in_two_ways_are_asked_about(user, tmp_path):
    train(user, imported(saved(stays(20), tmp_path / "t.csv")))
    new = stays(4).assign(time=lambda table: table.time.dt.strftime("%m/%d/%Y %H:%M"))
    user.file_command(saved(new, tmp_path / "new.csv"), "Run", "Predict a file…")
    dialog = QApplication.activeModalWidget()
    assert "Choose the date order, or write" in dialog.findChild(QLabel).text()
    assert not any(b.isEnabled() for b in dialog.findChildren(QPushButton) if b.text() == "OK")
    user.choose(user.setting("reading.date_order", dialog), "Month first")
    user.click("OK", dialog)
    user.wait()
    assert user.workflow.new_samples.dataset.lengths.tolist() == [24] * 4
    assert user.workflow.model.recipe.reading.date_order == "auto"


def test_a_rate_that_the_file_does_not_give_is_asked_for(user, tmp_path):
    page = train(user, imported(write_clinic(tmp_path / "clinic")))
    values = imported(write_edf(tmp_path / "Mia.edf", hertz=20)).values.reshape(-1, 3)
    path = saved(pd.DataFrame(values, columns=["Fp1", "C3", "O2"]), tmp_path / "Mia.csv")
    user.file_command(path, "Run", "Predict a file…")
    dialog = QApplication.activeModalWidget()
    user.type(user.setting("signals.recorded_rate", dialog), 100)
    user.click("OK", dialog)
    user.wait()
    assert [row[:3] for row in cells(page.table)] == [["Mia.csv", "fast", "5 of 5 epochs"]]


def test_teaching_asks_for_the_class_of_a_strange_folder(user, tmp_path):
    train(user, imported(write_clinic(tmp_path / "clinic")))
    before, path = user.workflow.model, write_edf(tmp_path / "Montgomery/eeg.edf")
    user.file_command(path, "Run", "Teach it a file…")
    user.click("Cancel", QApplication.activeModalWidget())
    user.wait()
    assert user.workflow.model is before
    user.file_command(path, "Run", "Teach it a file…")
    dialog = QApplication.activeModalWidget()
    user.type(dialog.boxes["Montgomery"].lineEdit(), "middling")
    user.click("Teach", dialog)
    user.wait()
    assert user.workflow.model.classes == ("fast", "slow", "middling")


def test_a_new_persons_age_and_sex_are_typed_or_come_from_a_table(user, tmp_path):
    train(user, imported(write_ward(tmp_path / "ward")))
    user.file_command(write_edf(tmp_path / "new/Mia.edf"), "Run", "Predict a file…")
    dialog = user.analyse("Personalised modelling")
    user.choose(dialog.person, "New: Mia.edf")
    user.click(dialog.make)
    user.wait()
    assert "no Age, Sex. Enter that beside their name" in dialog.banner.message.text()
    user.type(dialog.traits.fields["Age"], 45)
    user.choose(dialog.traits.fields["Sex"], "M")
    user.click(dialog.make)
    user.wait()
    assert cells(dialog.neighbours)[0] == ["S04", "0", "fast", "45", "M"]
    assert dialog.neighbours.viewport().height() >= 6 * dialog.neighbours.rowHeight(0)

    saved(pd.DataFrame({"Patient": ["Mia"], "Age": [30], "Sex": ["F"]}), tmp_path / "new/p.csv")
    user.window.session.predict(tmp_path / "new")
    user.wait()
    assert not dialog.traits.isVisible()
    user.click(dialog.make)
    user.wait()
    assert cells(dialog.neighbours)[0] == ["S01", "0", "slow", "30", "F"]


def test_changing_the_import_of_a_study_asks_for_its_files(user, tmp_path):
    table = saved(weather(), tmp_path / "t.csv")
    user.window.session.keep(Workflow(imported(table, roles={"rain": "target"}, windows__length=7)))

    def choose(box):
        user.next_file(table)
        user.click("Choose files…", box)

    user.next_dialog(choose, QMessageBox)
    user.menu("File", "Change the import…")
    at = Importer(user)
    at.type("windows.horizon", 3)
    at.click("Import")
    assert user.workflow.dataset.values.shape[1] == 7
    assert "The target is “rain”, 3 steps after each window." in user.workflow.dataset.notes


def test_importing_again_keeps_the_class_to_detect(user, tmp_path):
    Importer(user, saved(stays(8), tmp_path / "t.csv")).click("Import")
    user.window.session.reinterpret(lambda dataset: with_positive_class(dataset, "survived"))
    user.wait()
    user.menu("File", "Change the import…")
    Importer(user).click("Import")
    assert user.workflow.dataset.positive_class == "survived"


def test_a_real_prevalence_is_typed_in_per_cent_and_stays_with_its_class(user, tmp_path):
    Importer(user, saved(stays(8), tmp_path / "t.csv")).click("Import")
    user.click(user.window.workbench.steps.cards[Step.TRAIN_CLASSIFIER].header)
    user.type(user.setting("readout.prevalence"), 2.5)
    assert user.workflow.dataset.positive_class == "died"
    assert user.workflow.settings.readout.prevalence == 0.025
    user.window.session.reinterpret(lambda dataset: with_positive_class(dataset, "survived"))
    user.wait()
    assert user.setting("readout.prevalence").text() == "97.5 %"
    user.window.session.change_settings({"preset": "m1"})
    assert user.workflow.settings.readout.prevalence == 0.975


def test_a_guessed_class_to_detect_is_guessed_again_for_other_data():
    def with_rare(name, other):
        return make_dataset(np.random.default_rng(0).normal(size=(6, 5, 2)), [name] + [other] * 5)

    assert Workflow(with_rare("a", "b")).opening(with_rare("b", "a")).dataset.positive_class == "b"


def test_recovered_results_get_their_samples_back_in_every_view(user, tmp_path):
    dataset, session = imported(saved(stays(20), tmp_path / "t.csv")), user.window.session
    session.keep(Workflow(dataset, small("recommended")).run_all().without_samples())
    session.keep(user.workflow.opening(dataset))
    user.file_command(path := tmp_path / "spikes.csv", "File", "Export", "Spikes emitted…")
    assert not user.error_message and path.exists()
    user.file_command(report := tmp_path / "report.html", "File", "Write a report…")
    user.wait_until(report.exists)
    assert user.workflow.evaluation.verdict[:30] in report.read_text("utf-8")
