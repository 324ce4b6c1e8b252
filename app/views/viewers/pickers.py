"""Controls that show and change the selection."""

from ..state.selection import Focus
from ..widgets.basic import Choice
from ..widgets.forms import Number


class VariablePicker(Choice):
    def __init__(self, focus: Focus, nothing: str = "") -> None:
        """`nothing` names the option of selecting none; without it, the first stands in."""
        super().__init__(help="The selected variable is highlighted in every view.")
        self._focus, self._nothing = focus, nothing
        self._names: tuple[str, ...] | None = None
        self.on_change(lambda: focus.select(variable=self.value()))
        focus.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        if (names := self._focus.workflow.variables) != self._names:
            self._names = names
            self.offer(({None: self._nothing} if self._nothing else {}) | dict(enumerate(names)))
        variable = self._focus.selection.variable
        self.show_value(variable if self._nothing else variable or 0)


class SamplePicker(Number):
    def __init__(self, focus: Focus) -> None:
        super().__init__(1, 1, whole=True, help="The number of the sample to show.")
        self._focus = focus
        self.valueChanged.connect(lambda: focus.select(sample=self.number() - 1, label=None))
        focus.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        dataset = self._focus.workflow.dataset
        self.blockSignals(True)
        self.setMaximum(1 if dataset is None else len(dataset))
        self.blockSignals(False)
        self.show_value(self._focus.selection.sample + 1)
