"""Asks whether the day or the month comes first in the dates of a new file."""

from PySide6.QtWidgets import QDialog, QWidget

from ...widgets.basic import Choice, column, dialog_buttons, label

_ORDERS = {"day": "Day first: 01/02 is 1 February", "month": "Month first: 01/02 is 2 January"}


class DateOrderDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Day or month first?")
        self.order = Choice(_ORDERS, name="Date order")
        self.order.setMinimumContentsLength(32)
        question = label("The dates in this file can be read in two ways. Which is right?")
        self.setLayout(column(question, self.order, dialog_buttons(self), margin=12))
