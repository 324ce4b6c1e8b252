"""Asks what a new file leaves open, such as whether the day or the month comes first."""

from PySide6.QtWidgets import QDialog, QWidget

from ....common.errors import OpenQuestion
from ....engine.data.recipe import Recipe
from ...widgets.basic import column, dialog_buttons, label
from ...widgets.forms import Form


class QuestionDialog(QDialog):
    def __init__(self, parent: QWidget, question: OpenQuestion) -> None:
        super().__init__(parent)
        self.setWindowTitle("How should this file be read?")
        self.setMinimumWidth(460)
        self.answers: dict[str, object] = {}
        form = Form(Recipe(), [question.path])
        form.edited.connect(self.answers.__setitem__)
        self.setLayout(column(label(str(question)), form, dialog_buttons(self), margin=12))
