"""The button, and the dialog, that save any figure."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QFormLayout, QMessageBox, QToolButton, QWidget

from ...common.atomic import write_whole
from ..charts.drawing import Chart
from ..widgets.basic import Choice, ask, column, dialog_buttons, label, tool_button
from ..widgets.file_dialogs import ask_to_save
from ..widgets.forms import Number
from ..widgets.worker import Worker
from .figures import KINDS, PRINT_WIDTH, Figure, figure_image, png_bytes, vector_bytes


class FigureDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save the figure")
        self.kind = Choice(KINDS, "Drawings stay sharp at any size.")
        self.across = Number(200, 8000, True, "pixels", value=PRINT_WIDTH)
        self.down = Number(200, 8000, True, "pixels", value=PRINT_WIDTH * 2 // 3)
        form = QFormLayout()
        for name, control in (("Format", self.kind), ("Width", self.across), ("Height", self.down)):
            form.addRow(name, control)
        hint = label("2100 pixels fill a journal page's width at 300 dots per inch.", muted=True)
        self.setLayout(column(form, hint, dialog_buttons(self), margin=12))


def figure_button(owner: QWidget, figure: Callable[[], Figure | None]) -> QToolButton:
    made = tool_button("Save…", "Save this figure as PNG, SVG or PDF.")
    writer = Worker(made)
    writer.failed.connect(lambda text: ask(owner, text, QMessageBox.StandardButton.Ok))
    made.clicked.connect(lambda: _save(owner, figure(), writer))
    return made


def _save(owner: QWidget, figure: Figure | None, writer: Worker) -> None:
    if figure is None:
        return
    dialog = FigureDialog(owner)
    accepted = dialog.exec()
    kind, size = dialog.kind.value(), (round(dialog.across.value()), round(dialog.down.value()))
    dialog.deleteLater()
    name = f"{figure.title if isinstance(figure, Chart) else 'Cube'}.{kind}"
    kinds = f"{KINDS[kind]} (*.{kind})"
    if not accepted or not (path := ask_to_save(owner, "Save the figure", name, kinds)):
        return
    if kind == "png":
        image = figure_image(figure, *size)
        writer.start(lambda _: write_whole(path, png_bytes(image)))
    else:
        drawing = vector_bytes(figure, kind, *size)
        writer.start(lambda _: write_whole(path, drawing))
