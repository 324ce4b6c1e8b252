"""A file's first rows as they stand, among which the user can choose the header."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...engine.data.dataset import plain_name
from ...engine.readers.table_header import Cells
from ..widgets.basic import STRETCH, Choice, button, column, row
from ..widgets.table import Table

_MOST_COLUMNS = 100


class RawRows(QWidget):
    headers_chosen = Signal(list)  # a cell of each row that names its file's columns

    def __init__(self) -> None:
        super().__init__()
        self._heads: dict[str, Cells] = {}
        self._headers: tuple[str, ...] = ()
        self.file = Choice(help="One file of each kind.", name="File").on_change(self._list)
        self.table = Table("Raw rows")
        self.table.selectionModel().currentRowChanged.connect(self._enable)
        help = "The rows above it are passed over, in every file that has such a row."
        self.use = button("This row names the columns", self._use_row, help)
        self.guess = button("Guess again", lambda: self._choose([]), "Forget this file's choice.")
        self.setLayout(column(row(self.file, STRETCH, self.guess, self.use), self.table, margin=6))

    def show_heads(self, heads: dict[str, Cells], headers: tuple[str, ...]) -> None:
        self._headers = headers
        if heads != self._heads:
            self._heads = heads
            self.file.offer({title: title for title in heads})
            self._list()
        self._enable()

    @property
    def _rows(self) -> Cells:
        return self._heads.get(self.file.value(), ())

    def _list(self) -> None:
        width = min(_MOST_COLUMNS, max(map(len, self._rows), default=0))
        header = ["Row", *map(str, range(1, width + 1))]
        rows = [
            [number, *cells, *[""] * width][: width + 1]
            for number, cells in enumerate(self._rows, 1)
        ]
        self.table.show_rows([header, *rows])
        self._enable()

    def _own_cell(self) -> str:
        """One that the chosen row has, and no row above it."""
        chosen = self.table.currentIndex().row()
        above = {plain_name(cell) for cells in self._rows[: max(0, chosen)] for cell in cells}
        cells = self._rows[chosen] if chosen >= 0 else ()
        return next((cell for cell in cells if plain_name(cell) not in above | {""}), "")

    def _others(self) -> list[str]:
        """The headers that were chosen for other files."""
        cells = {plain_name(cell) for cells in self._rows for cell in cells}
        return [name for name in self._headers if plain_name(name) not in cells]

    def _enable(self) -> None:
        self.use.setEnabled(bool(self._own_cell()))
        self.guess.setEnabled(len(self._others()) < len(self._headers))

    def _use_row(self) -> None:
        self._choose([self._own_cell()])

    def _choose(self, own: list[str]) -> None:
        self.headers_chosen.emit([*self._others(), *own])
