"""Asks which class the files in each folder belong to."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QScrollArea, QWidget

from ...widgets.basic import STRETCH, boxed, button, caption, column, label, row


class FolderClassesDialog(QDialog):
    def __init__(self, parent: QWidget, folders: Sequence[str], classes: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Which class?")
        self._teach = button("Teach", self.accept, "Add the samples to the model.", main=True)
        self.boxes = {folder: QComboBox(editable=True) for folder in folders}
        form = QFormLayout()
        for folder, box in self.boxes.items():
            box.addItems(list(classes))
            box.setCurrentIndex(-1)
            box.editTextChanged.connect(self._enable)
            form.addRow(caption(folder, box), box)
        listed = QScrollArea(widgetResizable=True)
        listed.setWidget(boxed(form))
        question = label(
            "These folders are not named after any of the model's classes. Choose the class of "
            "each, or type a name to add a new class. That name is saved in the model."
        )
        buttons = row(STRETCH, button("Cancel", self.reject, "Teach nothing."), self._teach)
        self.setLayout(column(question, listed, buttons, margin=10, grow=listed))
        self.resize(460, min(500, 150 + 36 * len(folders)))
        self._enable()

    @property
    def labels(self) -> dict[str, str]:
        return {folder: box.currentText().strip() for folder, box in self.boxes.items()}

    def _enable(self) -> None:
        self._teach.setEnabled(all(self.labels.values()))
