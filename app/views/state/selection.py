"""What the user has selected. Every view follows it."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.analysis.inspector import CubeInspector
from ...engine.reporting.finding_words import statements
from ...engine.workflow.workflow import Workflow


@dataclass(frozen=True)
class Selection:
    variable: int | None = None
    neuron: int | None = None
    sample: int = 0
    label: str | None = None  # a class, chosen instead of the sample
    step: int = 0
    finding: int | None = None  # the place of its statement


class SelectionModel(QObject):
    changed = Signal()  # the selection or the cube
    stepped = Signal()  # only the step of playback

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current = Selection()
        self.inspector: CubeInspector | None = None
        self.workflow = Workflow()

    def follow(self, workflow: Workflow) -> None:
        before, self.workflow, known = self.workflow, workflow, self.inspector
        inspector = workflow.inspector()
        same = (
            inspector and known and inspector.cube is known.cube and inspector.model is known.model
        )
        if not same or (before.dataset is None and workflow.dataset is not None):
            self.inspector = inspector
        if (
            workflow.learned_from is not before.learned_from
            or workflow.variables != before.variables
        ):
            self.current = Selection()
        elif not (inspector and known and inspector.cube.size == known.cube.size):
            self.current = replace(self.current, neuron=None)
        if workflow.current_findings is not before.current_findings:
            self.current = replace(self.current, finding=None)
        self.changed.emit()

    def select(self, **changes: Any) -> None:
        if (selection := replace(self.current, **changes)) != self.current:
            self.current = selection
            (self.stepped if changes.keys() == {"step"} else self.changed).emit()

    def pick_neuron(self, neuron: int) -> None:
        """An input stands for its variable. A second click lets go."""
        if self.inspector is None:
            return
        if (variable := self.inspector.variable_at(neuron)) is not None:
            self.select(variable=None if variable == self.current.variable else variable)
        else:
            self.select(neuron=None if neuron == self.current.neuron else neuron)

    def tell(self, finding: int) -> str:
        findings = self.workflow.current_findings
        return (
            "".join(each.text for each in statements(findings)[finding : finding + 1])
            if findings
            else ""
        )

    def describe(self, neuron: int) -> str:
        if self.inspector is not None and neuron < self.inspector.cube.placed:
            return self.inspector.describe(neuron)
        return f"Neuron {neuron + 1}"
