"""Why one new patient, or one forecast, got its answer."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QWidget

from ...engine.data.dataset import Dataset
from ...engine.findings.reasons import Reasons, explain_answer
from ...engine.model.model import Model
from ...engine.reporting.reason_words import reason_lines
from ..charts.reasons import move_charts, standing_chart
from ..viewers.chart_row import ChartRow
from ..widgets.basic import STRETCH, button, column, label, row
from ..widgets.worker import Worker


class ReasonsDialog(QDialog):
    help_page = "findings"

    def __init__(self, parent: QWidget, model: Model, name: str, case: Dataset) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Why this answer: {name}")
        self._model, self.words = model, label("Working out what moved the answer…")
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.moves, self.standings = ChartRow((1, 1, 1)), ChartRow((1, 1, 1))
        for charts in (self.moves, self.standings):
            charts.hide()
        footer = row(STRETCH, button("Close", self.close))
        layout = column(
            label(name, bold=True),
            self.words,
            self.moves,
            self.standings,
            STRETCH,
            footer,
            margin=8,
        )
        layout.setStretchFactor(self.moves, 300)
        layout.setStretchFactor(self.standings, 200)
        self.setLayout(layout)
        self.resize(QSize(1140, 660).boundedTo(self.screen().availableSize() - QSize(20, 60)))
        worker = Worker(self)
        worker.failed.connect(self.words.setText)
        worker.start(lambda progress: explain_answer(model, case, progress), self._show)

    def _show(self, reasons: Reasons) -> None:
        self.words.setText("\n".join(reason_lines(reasons, self._model)))
        self.moves.show_charts(move_charts(reasons))
        amounts = [each for each in reasons.details if each.variable not in reasons.categories]
        self.standings.show_charts([standing_chart(reasons, each) for each in amounts])
        self.moves.show()
        self.standings.setVisible(bool(amounts))
