"""Controls that show and change the selection."""

from PySide6.QtCore import QSignalBlocker

from ..state.selection import SelectionModel
from ..widgets.basic import Choice
from ..widgets.forms import Number


class VariablePicker(Choice):
    def __init__(self, selection: SelectionModel, nothing: str = "") -> None:
        """`nothing` names the option of selecting none; without it, the first stands in."""
        super().__init__(help="The selected variable is highlighted in every view.")
        self._selection, self._nothing = selection, nothing
        self._names: tuple[str, ...] | None = None
        self.on_value(lambda variable: selection.select(variable=variable))
        selection.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if (names := self._selection.workflow.variables) != self._names:
            self._names = names
            self.offer(({None: self._nothing} if self._nothing else {}) | dict(enumerate(names)))
        variable = self._selection.current.variable
        self.show_value(variable if self._nothing else variable or 0)


class SamplePicker(Number):
    def __init__(self, selection: SelectionModel) -> None:
        super().__init__(1, 1, whole=True, help="The number of the sample to show.")
        self._selection = selection
        self.on_change(lambda: selection.select(sample=self.number() - 1, label=None))
        selection.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        dataset = self._selection.workflow.learned_from
        with QSignalBlocker(self):
            self.setMaximum(1 if dataset is None else len(dataset))
        self.show_value(self._selection.current.sample + 1)
