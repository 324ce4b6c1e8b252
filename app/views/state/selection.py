"""What the user has selected. Every view follows it."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.analysis.inspector import Insight
from ...engine.workflow.workflow import Workflow


@dataclass(frozen=True)
class Selection:
    variable: int | None = None
    neuron: int | None = None
    sample: int = 0
    label: str | None = None  # a class, chosen instead of the sample
    step: int = 0


class Focus(QObject):
    changed = Signal()  # the selection or the cube
    stepped = Signal()  # only the step of playback

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selection = Selection()
        self.insight: Insight | None = None
        self.workflow = Workflow()

    def follow(self, workflow: Workflow) -> None:
        before, self.workflow, known = self.workflow, workflow, self.insight
        insight = workflow.inspector()
        if not (insight and known and insight.cube is known.cube and insight.model is known.model):
            self.insight = insight
        if workflow.dataset is not before.dataset or workflow.variables != before.variables:
            self.selection = Selection()
        elif not (insight and known and insight.cube.size == known.cube.size):
            self.selection = replace(self.selection, neuron=None)
        self.changed.emit()

    def select(self, **changes: Any) -> None:
        if (selection := replace(self.selection, **changes)) != self.selection:
            self.selection = selection
            (self.stepped if changes.keys() == {"step"} else self.changed).emit()

    def pick_neuron(self, neuron: int) -> None:
        """An input stands for its variable. A second click lets go."""
        if self.insight is None:
            return
        if (variable := self.insight.variable_at(neuron)) is not None:
            self.select(variable=None if variable == self.selection.variable else variable)
        else:
            self.select(neuron=None if neuron == self.selection.neuron else neuron)

    def describe(self, neuron: int) -> str:
        known = self.insight is not None and neuron < self.insight.cube.placed
        return self.insight.describe(neuron) if known and self.insight else f"Neuron {neuron + 1}"
