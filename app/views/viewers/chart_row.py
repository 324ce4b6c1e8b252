"""A few charts side by side, worked out together."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ...common.progress import Progress
from ..charts.drawing import Chart
from ..widgets.basic import row
from ..widgets.deferred import Deferred
from ..widgets.turns import Turn
from .chart_view import ChartView


class ChartRow(QWidget):
    def __init__(self, shares: Sequence[int] = (3, 4, 3)) -> None:
        super().__init__()
        self.views = [ChartView() for _ in shares]
        self._deferred = Deferred(self, self.show_charts, self.say)
        self._waiting: list[tuple[ChartView, Chart | None]] = []
        self._turn = Turn(self, self._show_next)
        layout = row(*self.views)
        for place, share in enumerate(shares):
            layout.setStretch(place, share)
        self.setLayout(layout)

    def compute(self, job: Callable[[Progress], list[Chart]]) -> None:
        self._deferred.request(job)

    def say(self, text: str) -> None:
        self.show_charts([Chart("", "", lambda canvas: canvas.message(text))])

    def show_charts(self, charts: Sequence[Chart]) -> None:
        self._waiting = list(zip_longest(self.views, charts))
        self._turn.ask()

    def showEvent(self, event: QShowEvent) -> None:
        self._turn.ask()

    def _show_next(self) -> None:
        """One to a turn of the event loop, so that the window stays live."""
        if self._waiting and self.isVisible():
            view, chart = self._waiting.pop(0)
            view.show_chart(chart)
            view.setVisible(chart is not None)
            self._turn.ask()
