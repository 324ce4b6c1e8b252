"""Asks which axis of a plain MATLAB array is which."""

from PySide6.QtWidgets import QDialog, QWidget

from ....engine.readers.m1_mat import UnclearAxes
from ...widgets.basic import Choice, column, dialog_buttons, label


class AxesDialog(QDialog):
    def __init__(self, parent: QWidget, unclear: UnclearAxes) -> None:
        super().__init__(parent)
        self.setWindowTitle("Which axis is which?")
        words = {"time": "time points", "variables": "channels or variables", "samples": "samples"}
        options = {
            order: " × ".join(
                f"{size:,} {words[axis]}"
                for size, axis in zip(unclear.shape, order.split(","), strict=True)
            )
            for order in unclear.orders
        }
        self.axes = Choice(options, name="Axes")
        self.axes.setMinimumContentsLength(50)
        question = label(f"“{unclear.path.name}” can be read in more than one way. It holds:")
        self.setLayout(column(question, self.axes, dialog_buttons(self), margin=12))
