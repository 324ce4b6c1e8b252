"""The commands that open, run, predict and save."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox, QWidget

from ...common.errors import OpenQuestion
from ...engine.data.dataset import Dataset
from ...engine.data.recipe import RecipeOverrides
from ...engine.evaluation.fit_and_score import Comparison
from ...engine.importing.load_labelled import relabelled
from ...engine.model.steps import Step
from ...engine.readers.m1_mat import UnclearAxes
from ...engine.reporting.forecast_tables import forecast_columns
from ...engine.reporting.prediction_tables import (
    has_subjects,
    prediction_columns,
    rows_of,
    save_csv,
    subject_columns,
)
from ...engine.storage.m1.export import export_dataset, export_folder, export_parameters
from ...engine.storage.m1.parameters import mapping_changes, read_any_settings
from ...engine.storage.model_file import MODEL_SUFFIX, save_model
from ...engine.storage.settings_file import save_settings
from ...engine.workflow.workflow import State, Workflow
from ..importing.questions.axes import AxesDialog
from ..importing.questions.folder_classes import FolderClassesDialog
from ..importing.questions.open_question import QuestionDialog
from ..importing.questions.relocate_files import ask_for_files_again
from ..state.session import Imported, Session
from ..state.study_saving import STUDIES
from ..widgets.basic import ask
from ..widgets.file_dialogs import (
    CSV_FILES,
    DATA_FILES,
    MAPPINGS,
    ask_for_files,
    ask_for_folder,
    ask_to_open,
    ask_to_save,
    file_name,
    remember,
)
from ..widgets.forms import Special
from .command_set import CommandSet, command, has_data, has_model, is_validated

if TYPE_CHECKING:
    from ...engine.importing.source import Source


_MODELS = f"Models (*{MODEL_SUFFIX})"
_SETTINGS = "Settings (*.json)"
_M1_JSON = "M1 export (*.json)"
_STALE_MODEL = "This model was trained before the settings were last changed. Save it anyway?"


def _has_subjects(workflow: Workflow) -> bool:
    evaluation = workflow.current_evaluation
    return evaluation is not None and (
        evaluation.subjects is not None or has_subjects(workflow.dataset)
    )


class Commands(CommandSet):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, session)
        self.openers = [self.open_folder, self.open_file, self.change_import, self.load_mapping]
        self.coordinates = Special(
            lambda points: f"{len(points):,} neurons…" if points else "Choose a file…",
            self._load_coordinates,
        )
        session.import_wanted.connect(self._import)
        session.axes_wanted.connect(self._ask_for_axes)
        session.answer_wanted.connect(self._ask)
        session.classes_wanted.connect(self._ask_for_classes)

    @command("Open a &folder…", keys="Ctrl+Shift+O")
    def open_folder(self) -> None:
        """A folder of recordings or tables, or NeuCube M1's one CSV file per sample."""
        self._with_folder("Open a folder", self._session.open)

    @command("&Open a file…", keys="Ctrl+O")
    def open_file(self) -> None:
        """Spreadsheets and CSV tables, EEG recordings such as EDF, or M1, .ts and .npz files."""
        self._with_files("Open data", self._session.open)

    @command("&Change the import…", lambda workflow: workflow.dataset and workflow.dataset.recipe)
    def change_import(self) -> None:
        """Go back to the choices that made these samples: target, windows, filters.
        Only tables and recordings have such choices."""
        session, dataset = self._session, self._workflow.dataset
        if session.imported is not None:
            session.import_again(session.imported.paths, session.imported.overrides)
        elif dataset and dataset.recipe and (paths := ask_for_files_again(self._window)):
            session.import_again(paths, RecipeOverrides.of(dataset.recipe, dataset.marks))

    @command("Open a &model…", keys="Ctrl+M")
    def open_model(self) -> None:
        """A saved model, to predict new samples with."""
        if path := ask_to_open(self._window, "Open a model", f"{_MODELS};;M1 cubes (*.mat *.json)"):
            self._session.open(path)

    @command("Open a st&udy…")
    def open_study(self) -> None:
        """Carry on with saved data, settings and results."""
        if path := ask_to_open(self._window, "Open a study", STUDIES):
            self._session.open(path)

    @command("&Load settings…", has_data)
    def load_settings(self) -> None:
        """Use settings that were saved earlier, here or by NeuCube M1."""
        self._load_changes("Load settings", "Settings (*.json *.mat)", read_any_settings)

    @command("Load an input mappin&g…", has_data)
    def load_mapping(self) -> None:
        """Place the inputs as one of M1's mapping files says."""
        self._load_changes("Load an input mapping", MAPPINGS, mapping_changes)

    @command("Run &all", has_data, "F5")
    def run_all(self) -> None:
        """Run every step that is due."""
        self._session.run_all()

    @command("More &baselines", has_data)
    def all_baselines(self) -> None:
        """Also score the cube without STDP, SVM, MLP, regression, kNN, ECF and ECMC."""
        self._session.run(Step.VALIDATE, Comparison.ALL)

    @command("&Predict a folder…", has_model, "Ctrl+R")
    def predict_folder(self) -> None:
        """Predict a folder of new samples with the model."""
        self._with_folder("Predict a folder", self._session.predict)

    @command("Predict a f&ile…", has_model)
    def predict_file(self) -> None:
        """Predict a file of new samples with the model."""
        self._with_files("Predict files", self._session.predict)

    @command("Teach it a fol&der…", has_model)
    def teach_folder(self) -> None:
        """Add labelled samples, and new classes, to the model without starting again."""
        self._with_folder("Teach a folder", self._session.teach)

    @command("Teach it a fi&le…", has_model)
    def teach_file(self) -> None:
        """Add labelled samples, and new classes, to the model without starting again."""
        self._with_files("Teach files", self._session.teach)

    @command("Save the mo&del…", has_model, "Ctrl+Shift+S")
    def save_model(self) -> None:
        """Keep the trained model. The file holds no recordings."""
        if (model := self._workflow.scored_model) is None:
            return
        if self._workflow.state(Step.TRAIN_CLASSIFIER) == State.STALE:
            choices = QMessageBox.StandardButton
            if ask(self._window, _STALE_MODEL, choices.Save | choices.Cancel) != choices.Save:
                return

        def write(path: Path) -> None:
            save_model(model, path)
            remember(path)

        self._save("Save the model", MODEL_SUFFIX, _MODELS, write)

    @command("Save se&ttings…")
    def save_settings(self) -> None:
        """Keep every setting in a file."""
        write = partial(save_settings, self._workflow.settings)
        self._save("Save settings", " settings.json", _SETTINGS, write)

    @command("Export &validation…", is_validated)
    def export_validation(self) -> None:
        """Save each sample's true and predicted answer as a CSV file."""
        dataset, result = self._workflow.dataset, self._workflow.evaluation
        if dataset is not None and result is not None:
            rows = rows_of(prediction_columns(dataset, result.prediction, result.tested))
            self._save("Export validation", " validation.csv", CSV_FILES, partial(save_csv, rows))

    @command("Export s&ubjects…", _has_subjects)
    def export_subjects(self) -> None:
        """Save each subject's true and predicted answer as a CSV file."""
        if (result := self._workflow.evaluation) is not None:
            rows = rows_of(subject_columns(self._workflow.dataset, result))
            self._save("Export subjects", " subjects.csv", CSV_FILES, partial(save_csv, rows))

    @command("Export f&orecasts…", lambda workflow: workflow.has_outlook)
    def export_forecasts(self) -> None:
        """Save the outlook and the held-out forecasts, by site, date and horizon, as a CSV file."""
        workflow = self._workflow

        def write(path: Path) -> None:
            outlook = workflow.outlook()
            save_csv(rows_of(forecast_columns(outlook.held_out, outlook.coming)), path)

        self._save("Export forecasts", " forecasts.csv", CSV_FILES, write)

    @command("&Export predictions…", lambda workflow: workflow.new_samples)
    def export_predictions(self) -> None:
        """Save the predictions for the new samples as a CSV file."""
        if (new_samples := self._workflow.new_samples) is not None:
            rows = rows_of(prediction_columns(new_samples.dataset, new_samples.prediction))
            self._save("Export predictions", " predictions.csv", CSV_FILES, partial(save_csv, rows))

    @command("Samples as M1's CSV folder…", has_data)
    def m1_folder(self) -> None:
        """One CSV file per sample, with gaps filled."""
        dataset = self._workflow.dataset
        if dataset and (folder := ask_for_folder(self._window, "Export into a new folder here")):
            folder /= file_name(f"{dataset.title} for M1")
            self._session.save(folder, partial(export_folder, dataset, folder))

    @command("Samples as M1's JSON…", has_data)
    def m1_dataset(self) -> None:
        """A data set that NeuCube M1 can import."""
        if (dataset := self._workflow.dataset) is not None:
            write = partial(export_dataset, dataset)
            self._save("Export samples", " dataset.json", _M1_JSON, write)

    @command("Parameters as M1's JSON…", lambda flow: flow.dataset and flow.settings.preset == "m1")
    def m1_parameters(self) -> None:
        """The settings of the M1 preset, as NeuCube M1 imports them."""
        if (dataset := self._workflow.dataset) is not None:
            write = partial(export_parameters, self._workflow.settings, dataset)
            self._save("Export parameters", " parameters.json", _M1_JSON, write)

    def _with_folder(self, title: str, use: Callable[[Path], object]) -> None:
        if folder := ask_for_folder(self._window, title):
            use(folder)

    def _with_files(self, title: str, use: Callable[..., object]) -> None:
        if paths := ask_for_files(self._window, title, DATA_FILES):
            use(*paths)

    def _load_changes(self, title: str, kinds: str, read: Callable[..., object]) -> None:
        session, variables = self._session, self._workflow.variables
        if path := ask_to_open(self._window, title, kinds):
            session.worker.start(lambda _: read(path, variables), session.change_settings)

    def _import(self, source: "Source", overrides: RecipeOverrides) -> None:
        from ..importing.dialog import ImportDialog

        session = self._session
        dialog = ImportDialog(self._window, source, overrides, session.workflow.model is not None)

        def finish(accepted: int) -> None:
            if dialog.dataset is not None:
                session.take(Imported(tuple(dialog.paths), dialog.overrides, dialog.dataset))
            elif accepted:
                session.predict(*dialog.paths, marks=dialog.overrides.marks)
            dialog.deleteLater()

        dialog.finished.connect(finish)
        dialog.open()

    def _ask_for_axes(self, unclear: UnclearAxes) -> None:
        dialog = AxesDialog(self._window, unclear)
        dialog.accepted.connect(lambda: self._session.open(unclear.path, axes=dialog.axes.value()))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _ask(self, question: OpenQuestion, go_on: Callable[[dict[str, object]], object]) -> None:
        dialog = QuestionDialog(self._window, question)
        dialog.accepted.connect(lambda: go_on(dialog.answers))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _ask_for_classes(self, dataset: Dataset, folders: list[str]) -> None:
        if (model := self._workflow.model) is None:
            return
        dialog = FolderClassesDialog(self._window, folders, model.classes)
        dialog.accepted.connect(
            lambda: self._session.teach_samples(relabelled(dataset, dialog.labels, model.classes))
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _save(self, title: str, ending: str, kinds: str, write: Callable[[Path], object]) -> None:
        dataset = self._workflow.dataset
        name = (dataset.title if dataset is not None else "NeuCube") + ending
        if (path := ask_to_save(self._window, title, name, kinds)) is not None:
            self._session.save(path, lambda _: write(path))

    def _load_coordinates(self) -> None:
        if path := ask_to_open(self._window, "Neuron coordinates", "Tables (*.csv *.txt)"):
            edit = partial(self._session.edit, "cube.coordinates")
            self._session.worker.start(lambda _: _read_points(path), edit)


def _read_points(path: Path) -> object:
    from ...engine.readers.numbers import read_points  # on the worker: pandas is slow to import

    return read_points(path).tolist()
