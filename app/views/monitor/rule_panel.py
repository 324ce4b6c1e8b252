"""Chooses what raises an alarm."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...engine.model.model import Model
from ...engine.monitoring.rule import AlarmRule
from ..widgets.basic import Choice, boxed, column, label, row, tick_box
from ..widgets.forms import Number

_LARGE = 1e12


class RulePanel(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model: Model | None = None
        self.sought = Choice(help="The class whose risk is shown.").on_change(self._aim)
        self.by_level = tick_box("A value above", self._aim, "Show the risk of passing this value.")
        self.level = Number(-_LARGE, _LARGE, False).on_change(self._aim)
        self.level.setAccessibleName("Level")
        help = "Lower gives earlier alarms, and more false ones."
        self.threshold = Number(0.1, 99.9, False, "%", help).on_change(self.changed.emit)
        self._own = label(muted=True)
        self._classes = boxed(row(("For", self.sought), grow=self.sought))
        self._values = boxed(column(self._own, row(self.by_level, self.level)))
        parts = self._classes, self._values, row(("From a risk of", self.threshold))
        self.setLayout(column(label("Alarm", bold=True), *parts))

    @property
    def rule(self) -> AlarmRule:
        """A threshold that was left as shown keeps its last digits."""
        own, shown = self._rule(None), self.threshold.value()
        return own if shown == _per_cent(own) else self._rule(shown / 100)

    def show_model(self, model: Model) -> None:
        """What the user has chosen outlives teaching."""
        before, own = self._model, AlarmRule.of(model)
        moved = before is not None and self.threshold.value() != _per_cent(self._rule(None))
        self._model = model
        if moved and before is not None and before.encoder is model.encoder:
            return
        labels = {name: name for name in model.classes if name != own.title}
        self.sought.offer({None: own.title or "Nothing"} | labels)
        self._classes.setVisible(bool(model.classes))
        self._values.setVisible(not model.classes)
        self._own.setText(f"For {own.title}, or:")
        self._own.setVisible(bool(own.title))
        self._aim()

    def _rule(self, threshold: float | None) -> AlarmRule:
        assert self._model is not None
        if self._model.classes:
            return AlarmRule.of(self._model, self.sought.value(), None, threshold)
        level = self.level.value() if self.by_level.isChecked() else None
        return AlarmRule.of(self._model, None, level, threshold)

    def _aim(self) -> None:
        own = self._rule(None)
        self.level.setEnabled(self.by_level.isChecked())
        self.threshold.setEnabled(bool(own.title))
        self.threshold.show_value(_per_cent(own))
        self.changed.emit()


def _per_cent(rule: AlarmRule) -> float:
    return min(99.9, max(0.1, round(100 * rule.threshold, 1)))
