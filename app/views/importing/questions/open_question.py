"""Asks what a new file leaves open, such as whether the day or the month comes first."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from ....common.errors import OpenQuestion, without_options
from ....engine.data.recipe import Recipe
from ...widgets.basic import column, dialog_buttons, label
from ...widgets.forms import Form, Number


class QuestionDialog(QDialog):
    def __init__(self, parent: QWidget, question: OpenQuestion) -> None:
        super().__init__(parent)
        self.setWindowTitle("How should this file be read?")
        self.setMinimumWidth(460)
        self.answers: dict[str, object] = {}
        form, buttons = Form(Recipe(), [question.path]), dialog_buttons(self)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self._ok.setEnabled(False)
        form.edited.connect(self._answer)
        for box in form.findChildren(Number):
            box.setKeyboardTracking(True)
        self.setLayout(column(label(without_options(str(question))), form, buttons, margin=12))

    def _answer(self, path: str, value: object) -> None:
        """The default is what left the question open."""
        self.answers[path] = value
        self._ok.setEnabled(value != Recipe().value(path))
