"""Forms built from the settings' declarations."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QSizePolicy, QWidget

from ...common.settings import Setting, SettingsGroup, declared_settings
from .basic import Choice, boxed, button, caption, row, tip

_LONGEST_SIDE = 1000


class Number(QDoubleSpinBox):
    """A number box without trailing zeros."""

    def __init__(
        self, low: float, high: float, whole: bool, unit: str = "", help: str = "", value: float = 0
    ) -> None:
        super().__init__(decimals=0 if whole else 8)
        self._whole, self._unit = whole, unit
        self.valueChanged.connect(self._show_unit)
        self.setRange(low, high)
        self.setValue(value)
        self._show_unit()
        self.setToolTip(tip(help))
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCorrectionMode(self.CorrectionMode.CorrectToNearestValue)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        if not whole:
            self.setStepType(self.StepType.AdaptiveDecimalStepType)

    def sizeHint(self) -> QSize:
        """Qt would make room for the longest possible number."""
        return QSize(6 * self.fontMetrics().height(), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(3 * self.fontMetrics().height(), super().sizeHint().height())

    def number(self) -> float:
        return round(self.value()) if self._whole else self.value()

    def on_change(self, action: Callable[[], object]) -> "Number":
        self.valueChanged.connect(lambda: action())
        return self

    def show_value(self, value: float) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)
            self._show_unit()

    def _show_unit(self) -> None:
        if len(unit := self._unit) > 3 and self.value() == 1:  # a word, and not s or ms
            unit = unit.removesuffix("s")
        if unit and self.suffix() != f" {unit}":
            self.setSuffix(f" {unit}")

    def textFromValue(self, value: float) -> str:
        return f"{value:.8f}".rstrip("0").rstrip(".").replace(".", self.locale().decimalPoint())

    def stepBy(self, steps: int) -> None:
        if self.value() == 0 and not self._whole:
            self.setValue(steps / 10)  # an adaptive step from 0 would be too small to see
        else:
            super().stepBy(steps)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change what passes under the pointer


@dataclass(frozen=True)
class Special:
    """A setting that is edited elsewhere, behind a button."""

    describe: Callable[[Any], str]
    edit: Callable[[], object]


_Editor = tuple[QWidget, Callable[[Any], object]]  # a control, and how to show a value in it


class Form(QWidget):
    """Shows the settings that apply, and announces each edit as (path, value)."""

    edited = Signal(str, object)

    def __init__(
        self,
        defaults: SettingsGroup,
        names: Iterable[str],
        special: Mapping[str, Special] | None = None,
    ) -> None:
        """`names` are the groups or single settings to show."""
        super().__init__()
        self._layout = QFormLayout(self, verticalSpacing=4)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows: list[tuple[str, Setting, QWidget, Callable[[Any], object]]] = []
        wanted = set(names)
        for path, declared in declared_settings(type(defaults)):
            if {path, path.partition(".")[0]} & wanted:
                editor, show = self._editor(path, declared, defaults.value(path), special or {})
                editor.setObjectName(path)
                editor.setToolTip(tip(declared.help))
                self._layout.addRow(caption(declared.title, editor), editor)
                self._rows.append((path, declared, editor, show))
        self.show_settings(defaults)

    def show_settings(self, settings: SettingsGroup) -> None:
        for path, declared, editor, show in self._rows:
            show(settings.value(path))
            self._layout.setRowVisible(editor, declared.applies(settings))

    def _editor(
        self, path: str, declared: Setting, default: Any, special: Mapping[str, Special]
    ) -> _Editor:
        if path in special:
            opener = button("", special[path].edit)
            return opener, lambda value: opener.setText(special[path].describe(value))
        if declared.choices:
            choice = Choice(declared.choices).on_value(lambda value: self.edited.emit(path, value))
            choice.setMinimumContentsLength(6)
            return choice, choice.show_value
        if isinstance(default, bool):
            tick = QCheckBox()
            tick.clicked.connect(lambda ticked: self.edited.emit(path, ticked))
            return tick, tick.setChecked
        if isinstance(default, tuple):
            return self._sides_editor(path, declared)
        scale, unit = (100, "%") if declared.per_cent else (1, declared.unit)
        low, high = scale * (declared.low or 0), scale * (declared.high or 0)
        box = Number(low, high, isinstance(default, int), unit)
        box.setSpecialValueText(declared.zero)

        def edited() -> None:
            self.edited.emit(path, round(box.number() / scale, 10) if scale > 1 else box.number())

        box.on_change(edited)
        return box, lambda value: box.show_value(scale * value)

    def _sides_editor(self, path: str, declared: Setting) -> _Editor:
        boxes = [Number(1, _LONGEST_SIDE, whole=True, help=declared.help) for _ in "xyz"]
        for axis, box in zip("xyz", boxes, strict=True):
            box.setAccessibleName(f"{declared.title} {axis}")
            box.valueChanged.connect(lambda: self.edited.emit(path, [b.number() for b in boxes]))

        def show(sides: tuple[int, ...]) -> None:
            for box, side in zip(boxes, sides, strict=True):
                box.show_value(side)

        return boxed(row(*boxes, spacing=2)), show
