"""Asks the user for files, and remembers recent ones."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from ...engine.readers.formats import RECORDINGS, SAMPLE_SETS, TABLES

_MOST_RECENT = 6


def _kinds(title: str, endings: Sequence[str]) -> str:
    return f"{title} ({' '.join(f'*{ending}' for ending in endings)});;All files (*)"


CSV_FILES = "Table (*.csv)"
MAPPINGS = "Mappings (*.csv *.txt *.mat)"
RAW_FILES = _kinds("Tables and recordings", TABLES + RECORDINGS)
DATA_FILES = _kinds("Data", TABLES + RECORDINGS + SAMPLE_SETS)


def ask_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return next(iter(_ask(_dialog(parent, title, kinds, QFileDialog.FileMode.ExistingFile))), None)


def ask_for_files(parent: QWidget, title: str, kinds: str) -> list[Path]:
    return _ask(_dialog(parent, title, kinds, QFileDialog.FileMode.ExistingFiles))


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(_dialog(parent, title, "", QFileDialog.FileMode.Directory))), None)


def ask_to_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """`name` is the proposal. Its ending is added before the dialog asks about overwriting."""
    dialog = _dialog(parent, title, kinds, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kind.split("*")[-1][:-1]))
    dialog.selectFile(file_name(name))
    return next(iter(_ask(dialog)), None)


def file_name(title: str) -> str:
    return "".join("-" if mark in '\\/:*?"<>|' else mark for mark in title)


def own_folder(name: str) -> Path:
    """Where the app keeps things of one kind for this user. It may not exist yet."""
    place = QStandardPaths.StandardLocation.AppLocalDataLocation
    return Path(QStandardPaths.writableLocation(place), name)


def recent_files() -> list[Path]:
    stored = QSettings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    QSettings().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


def forget_recent_files() -> None:
    QSettings().remove("recent")


def _dialog(parent: QWidget, title: str, kinds: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(QSettings().value("folder", str(Path.home()))), kinds)
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails, kinds.count("*") > 8)
    return dialog


def _ask(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        QSettings().setValue("folder", str(paths[0].parent))
    return paths
