"""Who is who: how many people the files are of, and the parts of their names that say so."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from ...engine.data.dataset import Dataset
from ...engine.data.recipe import Recipe
from ...engine.reporting.summaries import describe_people
from ..widgets.basic import STRETCH, boxed, button, column, label, row
from ..widgets.forms import Form
from .plan import ImportPlan

_MOST_PARTS = 8
_HELP = "Pressed, this part of the name helps to say who the person is."


class PeoplePicker(QWidget):
    edited = Signal(object)  # changes to the recipe

    def __init__(self) -> None:
        super().__init__()
        self.count, self.form = label(bold=True), Form(Recipe(), ["signals.subjects"])
        self.form.edited.connect(self._choose_rule)
        self.parts: dict[int, QPushButton] = {}
        self._names, self._row = row(), QWidget()
        top = row(("Who is who:", self.count), self.form, grow=self.count)
        self.setLayout(column(top, self._names))
        self.hide()

    def show_plan(self, plan: ImportPlan) -> None:
        self.form.show_settings(plan.proposal.recipe)
        self.count.setText("")
        self.setVisible(bool(plan.name_parts))
        self.parts = {
            part.number: button(part.example[:20], self._click, _HELP)
            for part in plan.name_parts[:_MOST_PARTS]
        }
        for part in self.parts.values():
            part.setCheckable(True)
        self._row.hide()
        self._row.deleteLater()
        prompt = label("Click the part of the name that is the person:")
        prompt.setWordWrap(False)
        self._row = boxed(row(prompt, *self.parts.values(), STRETCH))
        self._names.addWidget(self._row)

    def show_samples(self, dataset: Dataset) -> None:
        self.count.setText(describe_people(dataset))
        for number, part in self.parts.items():
            part.setChecked(dataset.people is not None and number in dataset.people.name_parts)

    def _pressed(self) -> list[int]:
        return [number for number, part in self.parts.items() if part.isChecked()]

    def _click(self) -> None:
        self._choose_rule("signals.subjects", "parts" if self._pressed() else "file")

    def _choose_rule(self, path: str, rule: str) -> None:
        self.edited.emit({path: rule, "signals.name_parts": self._pressed()})
