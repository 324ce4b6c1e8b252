"""Types in, or loads, where each variable enters the cube."""

import numpy as np
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...engine.arrays import Array
from ...engine.data.text_grid import read_points
from ...engine.errors import InputError, explain
from ..files import ask_to_open
from ..widgets import Banner, button, column, label, row


class PositionsDialog(QDialog):
    def __init__(self, parent: QWidget, names: tuple[str, ...], positions: Array) -> None:
        super().__init__(parent)
        self.setWindowTitle("Input positions")
        self._names = names
        self.positions: dict[str, list[float]] = {}
        self.banner = Banner()
        self.table = QTableWidget(len(names), 3)
        self.table.setHorizontalHeaderLabels(list("xyz"))
        self.table.setVerticalHeaderLabels(list(names))
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._fill(positions)
        kind = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kind.Ok | kind.Cancel)
        buttons.accepted.connect(self._finish)
        buttons.rejected.connect(self.reject)
        advice = label("Each variable takes the nearest free neuron. Empty rows are graph-matched.")
        load = button("Load…", self._load, "A CSV file with one row of x, y and z per variable.")
        self.setLayout(column(advice, self.banner, self.table, row(load, buttons), margin=10))
        self.resize(460, 520)

    def _fill(self, positions: Array) -> None:
        for (variable, axis), value in np.ndenumerate(positions):
            self.table.setItem(
                variable, axis, QTableWidgetItem("" if np.isnan(value) else f"{value:g}")
            )

    def _load(self) -> None:
        if (path := ask_to_open(self, "Load input positions", "Tables (*.csv *.txt)")) is None:
            return
        try:
            points = read_points(path)
            if len(points) != len(self._names):
                raise InputError(
                    f"“{path.name}” has {len(points)} rows, but there are {len(self._names)} "
                    "variables. Choose a file with one row for each."
                )
            self._fill(points)
        except (InputError, OSError) as error:
            self.banner.say(explain(error))

    def _finish(self) -> None:
        self.positions = {}
        for variable, name in enumerate(self._names):
            items = (self.table.item(variable, axis) for axis in range(3))
            texts = [item.text().strip().replace(",", ".") if item else "" for item in items]
            try:
                if any(texts):
                    self.positions[name] = [float(text) for text in texts]
            except ValueError:
                self.banner.say(f"The position of {name} needs three numbers, or none.")
                return
        self.accept()
