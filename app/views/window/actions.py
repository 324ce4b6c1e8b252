"""What the menus and buttons do. Each command is declared once, with when it is available."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from ...engine.data.dataset import Dataset
from ...engine.data.recipe import RecipeOverrides
from ...engine.evaluation.fit_and_score import Comparison
from ...engine.importing.load_labelled import relabelled
from ...engine.model.steps import Step
from ...engine.reporting.prediction_tables import prediction_columns, rows_of, save_csv
from ...engine.storage.m1.export import export_dataset, export_folder, export_parameters
from ...engine.storage.m1.parameters import mapping_changes, read_any_settings
from ...engine.storage.model_file import MODEL_SUFFIX, save_model
from ...engine.storage.settings_file import save_settings
from ...engine.workflow.workflow import State, Workflow
from ..importing.folder_classes import FolderClassesDialog
from ..importing.relocate_files import ask_for_files_again
from ..state.session import Imported, Session
from ..state.study_saving import STUDIES
from ..widgets.basic import after_typing, ask, tip
from ..widgets.file_dialogs import (
    DATA_FILES,
    ask_for_files,
    ask_for_folder,
    ask_to_open,
    ask_to_save,
    file_name,
    remember,
)
from ..widgets.forms import Special

if TYPE_CHECKING:
    from ...engine.importing.source import Source

Condition = Callable[[Workflow], object]

_MODELS = f"Models (*{MODEL_SUFFIX})"
_SETTINGS = "Settings (*.json)"
_M1_JSON = "M1 export (*.json)"
_CSV = "Table (*.csv)"


def _always(_: Workflow) -> bool:
    return True


def has_data(workflow: Workflow) -> bool:
    return workflow.dataset is not None


def is_validated(workflow: Workflow) -> bool:
    return workflow.current_evaluation is not None


def has_model(workflow: Workflow) -> bool:
    return workflow.model is not None


class Commands(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._conditions: dict[QAction, Condition] = {}
        add = self.add
        self.open_folder = add(
            "Open a &folder…",
            "A folder of recordings or tables, or NeuCube M1's one CSV file per sample.",
            lambda: self._with(ask_for_folder(window, "Open a folder"), session.open),
            keys="Ctrl+Shift+O",
        )
        self.open_file = add(
            "&Open a file…",
            "Spreadsheets and CSV tables, EEG recordings such as EDF, or M1, .ts and .npz files.",
            lambda: self._with_files("Open data", session.open),
            keys="Ctrl+O",
        )
        self.change_import = add(
            "&Change the import…",
            "Go back to the choices that made these samples: target, windows, filters. "
            "Only tables and recordings have such choices.",
            self._change_import,
            lambda workflow: workflow.dataset is not None and workflow.dataset.recipe,
        )
        self.open_model = add(
            "Open a &model…",
            "A saved model, to predict new samples with.",
            lambda: self._with(
                ask_to_open(window, "Open a model", f"{_MODELS};;M1 cubes (*.mat *.json)"),
                session.open,
            ),
            keys="Ctrl+M",
        )
        self.open_study = add(
            "Open a st&udy…",
            "Carry on with saved data, settings and results.",
            lambda: self._with(ask_to_open(window, "Open a study", STUDIES), session.open),
        )
        self.teachers = [
            add(
                "Teach it a fol&der…",
                "Add labelled samples, and new classes, to the model without starting again.",
                lambda: self._with(ask_for_folder(window, "Teach a folder"), session.teach),
                has_model,
            ),
            add(
                "Teach it a fi&le…",
                "Add labelled samples, and new classes, to the model without starting again.",
                lambda: self._with_files("Teach files", session.teach),
                has_model,
            ),
        ]
        self.save_model = add(
            "Save the mo&del…",
            "Keep the trained model. The file holds no recordings.",
            self._save_model,
            has_model,
            "Ctrl+Shift+S",
        )
        self.load_settings = add(
            "&Load settings…",
            "Use settings that were saved earlier, here or by NeuCube M1.",
            self._load_settings,
            has_data,
        )
        self.save_settings = add(
            "Save se&ttings…", "Keep every setting in a file.", self._save_settings
        )
        self.run_all = add(
            "Run &all",
            "Run every step that is due.",
            partial(session.run, Step.VALIDATE),
            has_data,
            "F5",
        )
        self.all_baselines = add(
            "More &baselines",
            "Also score the cube without STDP, SVM, MLP, regression, kNN, ECF and ECMC.",
            partial(session.run, Step.VALIDATE, Comparison.ALL),
            has_data,
        )
        self.predict_folder = add(
            "&Predict a folder…",
            "Predict a folder of new samples with the model.",
            lambda: self._with(ask_for_folder(window, "Predict a folder"), session.predict),
            has_model,
            "Ctrl+R",
        )
        self.predict_file = add(
            "Predict a f&ile…",
            "Predict a file of new samples with the model.",
            lambda: self._with_files("Predict files", session.predict),
            has_model,
        )
        self.export_validation = add(
            "Export &validation…",
            "Save each sample's true and predicted answer as a CSV file.",
            self._export_validation,
            is_validated,
        )
        self.export_predictions = add(
            "&Export predictions…",
            "Save the predictions for the new samples as a CSV file.",
            self._export_predictions,
            lambda workflow: workflow.new_samples,
        )
        self.load_mapping = add(
            "Load an input mappin&g…",
            "Place the inputs as one of M1's mapping files says.",
            self._load_mapping,
            has_data,
        )
        self.openers = [self.open_folder, self.open_file, self.change_import, self.load_mapping]
        self.exporters = [
            add(
                "Samples as M1's CSV folder…",
                "One CSV file per sample, with gaps filled.",
                self._export_folder,
                has_data,
            ),
            add(
                "Samples as M1's JSON…",
                "A data set that NeuCube M1 can import.",
                self._export_dataset,
                has_data,
            ),
            add(
                "Parameters as M1's JSON…",
                "The settings of the M1 preset, as NeuCube M1 imports them.",
                self._export_parameters,
                lambda workflow: workflow.settings.preset == "m1",
            ),
        ]
        self.special = {
            "cube.coordinates": Special(
                lambda points: f"{len(points):,} neurons…" if points else "Choose a file…",
                self._load_coordinates,
            ),
        }
        session.changed.connect(self._update)
        session.import_wanted.connect(self._import)
        session.classes_wanted.connect(self._ask_for_classes)

    def add(
        self,
        text: str,
        help: str,
        run: Callable[[], object],
        when: Condition = _always,
        keys: str = "",
    ) -> QAction:
        action = QAction(text, self._window, statusTip=help, toolTip=tip(help))
        action.setIconText(text.replace("&", ""))
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: after_typing(run))
        action.setEnabled(bool(when(self._session.workflow)))
        self._conditions[action] = when
        return action

    def _update(self) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(not self._session.busy and bool(when(self._session.workflow)))

    def _with(self, path: Path | None, use: Callable[[Path], object]) -> None:
        if path is not None:
            use(path)

    def _with_files(self, title: str, use: Callable[..., object]) -> None:
        if paths := ask_for_files(self._window, title, DATA_FILES):
            use(*paths)

    def _import(self, source: "Source", overrides: RecipeOverrides) -> None:
        from ..importing.dialog import ImportDialog

        session = self._session
        dialog = ImportDialog(self._window, source, overrides, session.workflow.model is not None)

        def finish(accepted: int) -> None:
            if dialog.dataset is not None:
                session.take(Imported(tuple(dialog.paths), dialog.overrides, dialog.dataset))
            elif accepted:
                session.predict(*dialog.paths)
            dialog.deleteLater()

        dialog.finished.connect(finish)
        dialog.open()

    def _change_import(self) -> None:
        session, dataset = self._session, self._session.workflow.dataset
        if session.imported is not None:
            session.import_again(session.imported.paths, session.imported.overrides)
        elif dataset and dataset.recipe and (paths := ask_for_files_again(self._window)):
            session.import_again(paths, RecipeOverrides.of(dataset.recipe))

    def _ask_for_classes(self, dataset: Dataset, folders: list[str]) -> None:
        if (model := self._session.workflow.model) is None:
            return
        dialog = FolderClassesDialog(self._window, folders, model.classes)
        dialog.accepted.connect(
            lambda: self._session.teach_samples(relabelled(dataset, dialog.labels, model.classes))
        )
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _export_folder(self) -> None:
        dataset = self._session.workflow.dataset
        if dataset is not None and (
            folder := ask_for_folder(self._window, "Export into a new folder here")
        ):
            folder /= file_name(f"{dataset.title} for M1")
            self._session.save(folder, partial(export_folder, dataset, folder))

    def _export_dataset(self) -> None:
        if (dataset := self._session.workflow.dataset) is not None:
            self._save(
                "Export samples", " dataset.json", _M1_JSON, partial(export_dataset, dataset)
            )

    def _export_parameters(self) -> None:
        workflow = self._session.workflow
        write = partial(export_parameters, workflow.settings, workflow.variables)
        self._save("Export parameters", " parameters.json", _M1_JSON, write)

    def _load_mapping(self) -> None:
        variables = self._session.workflow.variables
        if path := ask_to_open(
            self._window, "Load an input mapping", "Mappings (*.csv *.txt *.mat)"
        ):
            self._session.worker.start(
                lambda _: mapping_changes(path, variables), self._session.change_settings
            )

    def _save(self, title: str, ending: str, kinds: str, write: Callable[[Path], object]) -> None:
        dataset = self._session.workflow.dataset
        name = (dataset.title if dataset is not None else "NeuCube") + ending
        if (path := ask_to_save(self._window, title, name, kinds)) is not None:
            self._session.save(path, lambda _: write(path))

    def _save_model(self) -> None:
        if (model := self._session.workflow.scored_model) is None:
            return

        if self._session.workflow.state(Step.TRAIN_CLASSIFIER) == State.STALE:
            question = (
                "This model was trained before the settings were last changed. Save it anyway?"
            )
            choices = QMessageBox.StandardButton
            if ask(self._window, question, choices.Save | choices.Cancel) != choices.Save:
                return

        def write(path: Path) -> None:
            save_model(model, path)
            remember(path)

        self._save("Save the model", MODEL_SUFFIX, _MODELS, write)

    def _save_settings(self) -> None:
        write = partial(save_settings, self._session.workflow.settings)
        self._save("Save settings", " settings.json", _SETTINGS, write)

    def _load_settings(self) -> None:
        variables = self._session.workflow.variables
        if path := ask_to_open(self._window, "Load settings", "Settings (*.json *.mat)"):
            self._session.worker.start(
                lambda _: read_any_settings(path, variables), self._session.change_settings
            )

    def _export_validation(self) -> None:
        dataset, result = self._session.workflow.dataset, self._session.workflow.evaluation
        if dataset is not None and result is not None:
            rows = rows_of(prediction_columns(dataset, result.prediction, result.tested))
            self._save("Export validation", " validation.csv", _CSV, partial(save_csv, rows))

    def _export_predictions(self) -> None:
        if (new_samples := self._session.workflow.new_samples) is not None:
            rows = rows_of(prediction_columns(new_samples.dataset, new_samples.prediction))
            self._save("Export predictions", " predictions.csv", _CSV, partial(save_csv, rows))

    def _load_coordinates(self) -> None:
        path = ask_to_open(self._window, "Neuron coordinates", "Tables (*.csv *.txt)")
        if path is not None:
            edit = partial(self._session.edit, "cube.coordinates")
            self._session.worker.start(lambda _: _read_points(path), edit)


def _read_points(path: Path) -> object:
    from ...engine.readers.numbers import read_points  # on the worker: pandas is slow to import

    return read_points(path).tolist()
