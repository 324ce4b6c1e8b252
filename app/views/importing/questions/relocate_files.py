"""Asks for the files behind a study's samples, since a study does not keep their paths."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from ...widgets.file_dialogs import RAW_FILES, ask_for_files, ask_for_folder

_QUESTION = (
    "A study keeps its samples, but not the files that they came from. Choose those again, and "
    "the import starts from the choices that were saved."
)


def ask_for_files_again(parent: QWidget) -> list[Path]:
    cancel, role = QMessageBox.StandardButton.Cancel, QMessageBox.ButtonRole.AcceptRole
    box = QMessageBox(QMessageBox.Icon.Information, "Change the import", _QUESTION, cancel, parent)
    files, folder = box.addButton("Choose files…", role), box.addButton("Choose a folder…", role)
    box.exec()
    clicked = box.clickedButton()
    box.deleteLater()
    if clicked is files:
        return ask_for_files(parent, "Choose the files again", RAW_FILES)
    if clicked is folder and (path := ask_for_folder(parent, "Choose the folder again")):
        return [path]
    return []
