"""Chooses which static variables count toward likeness, and who belongs to the cohort."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QWidget

from ...engine.data.dataset import Dataset
from ...engine.studies.similarity import Condition, is_numeric, traits_of
from ...engine.utils.arrays import Array
from ..widgets.basic import Choice, boxed, label, row, tick_box
from ..widgets.forms import Number

_MOST_CATEGORIES = 200


class CohortFilter(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.counts: dict[str, QCheckBox] = {}
        self.categories: dict[str, Choice] = {}
        self.ranges: dict[str, tuple[Number, Number]] = {}

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.counts, self.categories, self.ranges = {}, {}, {}
        grid, traits = QGridLayout(), {} if dataset is None else traits_of(dataset)
        grid.addWidget(label("Compare by", bold=True), 0, 0)
        grid.addWidget(label("Only these", bold=True), 0, 1)
        for place, (name, values) in enumerate(traits.items(), 1):
            title: QWidget = label(name)
            if dataset is not None and name in dataset.static:
                title = self.counts[name] = tick_box(
                    name, lambda: None, "Ticked, it counts toward likeness."
                )
                self.counts[name].setChecked(True)
            grid.addWidget(title, place, 0)
            grid.addWidget(self._editor(name, values), place, 1)
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(len(traits) + 1, 1)
        self.setWidget(boxed(grid))
        for box in self.counts.values():
            box.toggled.connect(lambda: self.edited.emit())
        for editor in (*self.categories.values(), *sum(self.ranges.values(), ())):
            editor.on_change(self.edited.emit)

    def _editor(self, name: str, values: Array) -> QWidget:
        if not is_numeric(values):
            found = np.unique(values[values != ""])[:_MOST_CATEGORIES].tolist()
            options = {None: "any"} | dict(zip(found, found, strict=True))
            self.categories[name] = Choice(options, f"Keep one {name}.")
            return self.categories[name]
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        ends = (float(np.floor(known.min())), float(np.ceil(known.max())))
        low = Number(*ends, False, help=f"The lowest {name} to keep.", value=ends[0])
        high = Number(*ends, False, help=f"The highest {name} to keep.", value=ends[1])
        self.ranges[name] = (low, high)
        return boxed(row(low, high))

    def ignored(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.counts.items() if not box.isChecked())

    def cohort(self) -> dict[str, Condition]:
        """Only what was narrowed, so that people with a gap elsewhere stay in."""
        conditions: dict[str, Condition] = {
            name: (choice.value(),)
            for name, choice in self.categories.items()
            if choice.value() is not None
        }
        for name, (low, high) in self.ranges.items():
            if (low.value(), high.value()) != (low.minimum(), low.maximum()):
                conditions[name] = (low.value(), high.value())
        return conditions
