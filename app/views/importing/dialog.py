"""The import dialog: proposes a reading of raw files, previews it, and lets the user correct it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from ...common.errors import InputError, explain
from ...engine.data.dataset import LABELS_NEEDED, Dataset
from ...engine.data.recipe import Mark, RecipeOverrides, Role
from ...engine.importing.source import Source
from ...engine.storage.settings_file import read_recipe, save_settings
from ..widgets.basic import STRETCH, Banner, button, column, described, row, splitter
from ..widgets.file_dialogs import (
    RAW_FILES,
    ask_for_files,
    ask_for_folder,
    ask_to_open,
    ask_to_save,
)
from ..widgets.progress_bar import ProgressBar
from ..widgets.worker import Worker
from .people_picker import PeoplePicker
from .plan import ImportPlan, ImportPreview, follow, make_plan, opened
from .preview_pane import PreviewPane
from .recipe_form import RecipeForm

_RECIPES = "Import recipe (*.json)"
_TARGET_NEEDED = (
    "Choose the target. Without that, these samples can be predicted but not learned from."
)


class ImportDialog(QDialog):
    """Accepted, it holds a `dataset`; or none, if the user chose to predict the files instead."""

    def __init__(
        self, parent: QWidget, source: Source, overrides: RecipeOverrides, can_predict: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import data")
        self.paths, self.overrides = list(source.paths), overrides
        self.dataset: Dataset | None = None
        self._source = source
        self._plan: ImportPlan | None = None
        self._preview: ImportPreview | None = None
        self._accept_when_ready = False
        self.worker = Worker(self)
        self.banner = Banner(closable=False)
        self.choices = RecipeForm()
        self.preview, self.people = PreviewPane(), PeoplePicker()
        self.files = described(
            QListWidget(), "Files and folders", "Tables are joined on site and time."
        )
        self.files.setFixedHeight(3 * self.fontMetrics().height() + 12)
        self._remove = button("Remove", self._remove_path, "Leave out the selected file or folder.")
        self._import = button("Import", self._finish, "Use these samples.", main=True)
        help = "Keep these choices for other files, or for the command line."
        self._save = button("Save recipe…", self._save_recipe, help)
        self._progress = ProgressBar(self.worker)
        self._lay_out(can_predict)

        self.choices.edited.connect(lambda path, value: self._edit({path: value}))
        self.people.edited.connect(self._edit)
        self.preview.signal.marked.connect(self._mark)
        self.preview.signal.unmarked.connect(self._unmark)
        self.preview.signal.channels_chosen.connect(lambda c: self._edit({"signals.channels": c}))
        self.preview.raw.headers_chosen.connect(lambda h: self._edit({"reading.headers": h}))
        self.choices.assigned.connect(self._assign)
        self.choices.columns.table_chosen.connect(self._show_table)
        self.files.currentRowChanged.connect(self._enable)
        self.worker.failed.connect(self._fail)
        self.worker.cancelled.connect(self._report_cancelled)
        self.resize(QSize(1240, 720).boundedTo(self.screen().availableSize() - QSize(40, 70)))
        self._use_paths(self.paths)

    def done(self, result: int) -> None:
        self.worker.cancel()
        super().done(result)

    def _lay_out(self, can_predict: bool) -> None:
        files_help = "More recordings, or a table to join: weather, outcomes, participants."
        adders = row(
            button("Add files…", self._add_files, files_help),
            button("Add a folder…", self._add_folder, "Every table and recording in a folder."),
            self._remove,
        )
        below = row(self.choices.file_names, self.choices.kind)
        left = column(self.files, adders, self.choices, below, grow=self.choices)
        right = column(self.banner, self.people, self.preview, grow=self.preview)
        sides = splitter(left, right, [420, 800])
        predict_help = "Read the files as the open model's own data were read, and predict them."
        predict = button("Predict instead", self.accept, predict_help)
        load = button("Load recipe…", self._load_recipe, "Use choices that were saved earlier.")
        close = button("Close", self.reject, "Import nothing.")
        footer = row(load, self._save, STRETCH, self._progress, predict, close, self._import)
        self.setLayout(column(sides, footer, margin=10, grow=sides))
        predict.setVisible(can_predict)

    def _use_paths(self, paths: Sequence[Path]) -> None:
        self.paths = list(dict.fromkeys(paths))
        self.files.clear()
        self.files.addItems([f"{p.name} (folder)" if p.is_dir() else p.name for p in self.paths])
        self._refresh()

    def _add_files(self) -> None:
        if paths := ask_for_files(self, "Add files", RAW_FILES):
            self._use_paths([*self.paths, *paths])

    def _add_folder(self) -> None:
        if path := ask_for_folder(self, "Add a folder"):
            self._use_paths([*self.paths, path])

    def _remove_path(self) -> None:
        chosen = self.files.currentRow()
        self._use_paths([path for place, path in enumerate(self.paths) if place != chosen])

    def _edit(self, changes: dict[str, object]) -> None:
        self.overrides = replace(self.overrides, changes={**self.overrides.changes, **changes})
        self._refresh()

    def _mark(self, mark: Mark) -> None:
        """A label of the user's own counts, however rare or brief it is."""
        self.overrides = replace(self.overrides, marks=(*self.overrides.marks, mark))
        changes: dict[str, object] = {}
        signals = self._plan.proposal.recipe.signals if self._plan else None
        if mark.label and signals is not None and signals.labels in ("none", "annotations"):
            ticked = signals.annotations if signals.labels == "annotations" else ()
            labels = list(dict.fromkeys([*ticked, mark.label]))
            changes = {"signals.labels": "annotations", "signals.annotations": labels}
        self._edit(changes)

    def _unmark(self) -> None:
        """A label goes with its last mark, unless the files have it too."""
        marks, changes = self.overrides.marks[:-1], dict(self.overrides.changes)
        undone = self.overrides.marks[-1].label if self.overrides.marks else ""
        files = (self._plan.source.opened or self._plan.source).recordings if self._plan else ()
        left = {mark.label for mark in marks} | {e.text for r in files for e in r.events}
        if undone and undone not in left and "signals.annotations" in changes:
            ticked = changes.pop("signals.annotations")
            if kept := [name for name in ticked if name != undone]:
                changes["signals.annotations"] = kept
            else:
                changes.pop("signals.labels", None)
        self.overrides = replace(self.overrides, marks=marks, changes=changes)
        self._refresh()

    def _assign(self, names: list[str], role: Role) -> None:
        roles, changes = dict(self.overrides.roles), dict(self.overrides.changes)
        if role == "target":
            roles = {name: each for name, each in roles.items() if each != "target"}
            changes.pop("windows.threshold", None)  # it was in the old target's unit
        self.overrides = replace(
            self.overrides, roles=roles | dict.fromkeys(names, role), changes=changes
        )
        self._refresh()

    def _refresh(self) -> None:
        self._preview, self._accept_when_ready = None, False
        self.banner.say("")
        self.preview.show_as_current(False)
        self._enable()
        job = partial(opened, self._source, self.paths, self.overrides)
        self.worker.start(job, self._show_source)

    def _show_source(self, source: Source) -> None:
        self._source = source
        self.preview.show_source(source)
        self.worker.start(partial(make_plan, source, self.overrides), self._show_plan)

    def _show_plan(self, plan: ImportPlan) -> None:
        self._plan, self._source = plan, plan.source
        self.choices.show_plan(plan)
        self.preview.show_plan(plan)
        self.people.show_plan(plan)
        self._show_table()
        self._enable()
        self.worker.start(partial(follow, plan), self._show_preview)

    def _show_table(self) -> None:
        self.preview.show_table(self.choices.columns.table_roles)

    def _show_preview(self, preview: ImportPreview) -> None:
        self._preview = preview
        self.preview.show_preview(preview)
        self.people.show_samples(preview.dataset)
        self.choices.show_classes(preview.dataset.classes)
        self.preview.show_as_current(True)
        if preview.dataset.targets is None:
            self.banner.say(LABELS_NEEDED if self._source.recordings else _TARGET_NEEDED)
        if self._accept_when_ready:
            self._finish()

    def _fail(self, message: str) -> None:
        self.banner.say(message)
        self.preview.show_preview(None)
        self.preview.show_as_current(True)
        self._import.setEnabled(False)

    def _report_cancelled(self) -> None:
        self._fail("Stopped. Change a choice to see the samples, or press Import to make them.")
        self._enable()

    def _enable(self) -> None:
        self._import.setEnabled(True)
        self._save.setEnabled(self._plan is not None)
        self._remove.setEnabled(len(self.paths) > 1 and self.files.currentRow() >= 0)

    def _finish(self) -> None:
        self._import.setFocus()  # a number that is still being typed counts
        if self._preview is not None:
            self.dataset = self._preview.dataset
            self.accept()
            return
        if not self.worker.busy:
            self._refresh()
        self._accept_when_ready = True

    def _save_recipe(self) -> None:
        path = ask_to_save(self, "Save the recipe", "recipe.json", _RECIPES)
        if path is not None and self._plan is not None:
            try:
                save_settings(self._plan.proposal.recipe, path)
            except OSError as error:
                self.banner.say(explain(error))

    def _load_recipe(self) -> None:
        if (path := ask_to_open(self, "Load a recipe", _RECIPES)) is None:
            return
        try:
            self.overrides = RecipeOverrides.of(read_recipe(path), self.overrides.marks)
            self._refresh()
        except (InputError, OSError) as error:
            self.banner.say(explain(error))
