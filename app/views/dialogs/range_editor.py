"""Chooses which settings a search varies, and between which values."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea

from ...engine.snn.settings import Settings
from ...engine.tuning.search_space import Range, proposed_ranges, tunable
from ..widgets.basic import boxed, label, tick_box
from ..widgets.forms import Number

_POINTS_HELP = "How many values a grid search tries."


class RangeEditor(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.rows: dict[str, tuple[QCheckBox, Number, Number, Number]] = {}

    def show_settings(self, settings: Settings, grid_search: bool) -> None:
        if list(tunable(settings)) != list(self.rows):
            self._rebuild(settings)
        for *_, points in self.rows.values():
            points.setEnabled(grid_search)

    def _rebuild(self, settings: Settings) -> None:
        grid = QGridLayout()
        ticked = {each.path for each in proposed_ranges(settings)}
        self.rows = {}
        for place, title in enumerate(("Vary", "From", "To", "Points")):
            grid.addWidget(label(title, bold=True), 0, place)
            grid.setColumnStretch(place, int(place > 0))
        for line, each in enumerate(proposed_ranges(settings, everything=True), 1):
            declared = tunable(settings)[each.path]
            whole = isinstance(settings.value(each.path), int)
            tick = tick_box(declared.title, self.edited.emit, declared.help)
            limits = (declared.low or 0, declared.high or 0)
            low = Number(*limits, whole, help=declared.help, value=each.low)
            high = Number(*limits, whole, help=declared.help, value=each.high)
            points = Number(1, 1000, True, help=_POINTS_HELP, value=each.points)
            tick.setChecked(each.path in ticked)
            grid.addWidget(tick, line, 0)
            for place, box in enumerate((low, high, points), 1):
                grid.addWidget(box.on_change(self.edited.emit), line, place)
            self.rows[each.path] = (tick, low, high, points)
        grid.setRowStretch(len(self.rows) + 1, 1)
        self.setWidget(boxed(grid))

    def show_ranges(self, ranges: tuple[Range, ...]) -> None:
        given = {each.path: each for each in ranges}
        with QSignalBlocker(self):
            for path, (tick, *boxes) in self.rows.items():
                tick.setChecked(path in given)
                if (own := given.get(path)) is not None:
                    for box, value in zip(boxes, (own.low, own.high, own.points), strict=True):
                        box.show_value(value)

    def ranges(self) -> tuple[Range, ...]:
        return tuple(
            Range(path=path, low=low.value(), high=high.value(), points=round(points.value()))
            for path, (tick, low, high, points) in self.rows.items()
            if tick.isChecked()
        )
