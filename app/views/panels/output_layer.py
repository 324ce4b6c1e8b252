"""The output layer: one neuron for each sample."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ...engine.analysis.output_layer import potentials
from ...engine.data.dataset import Dataset
from ...engine.data.targets import class_numbers
from ...engine.evaluation.cross_validation import Evaluation
from ...engine.model.steps import Step
from ...engine.utils.arrays import Array
from ...engine.workflow.workflow import State, Workflow
from ..state.selection import SelectionModel
from ..widgets.basic import Choice, column, described, label
from ..widgets.deferred import Deferred
from ..widgets.theme import category, current_colours, graded, rgba
from .neuron_grid import NeuronGrid


class OutputLayer(QWidget):
    chosen = Signal()  # a sample or a class

    def __init__(self, selection: SelectionModel) -> None:
        super().__init__()
        self._selection = selection
        self._workflow = Workflow()
        self._note = label(size=0.92, muted=True)
        self._potentials = Deferred(self, self._show_potentials, self._note.setText)
        self.grid = NeuronGrid()
        self.grid.describe = self._describe
        self.grid.chosen.connect(self._choose_sample)
        self.colouring = Choice(
            help="What the colour of each sample's neuron shows.", name="Colour by"
        )
        self.colouring.on_change(self._redraw)
        help = "Click a class to see its weights on the cube."
        self.classes = described(QListWidget(), "Classes", help)
        self.classes.setIconSize(QSize(12, 12))
        self.classes.itemClicked.connect(self._choose_class)
        self.classes.itemActivated.connect(self._choose_class)
        parts = (self.colouring, self.grid, self.classes, self._note)
        self.setLayout(column(*parts, margin=4, grow=self.grid))
        self.setMinimumWidth(170)

    def show_workflow(self, workflow: Workflow) -> None:
        if workflow.learned_from is not self._workflow.learned_from:
            self.grid.selected = None
        self._workflow = workflow
        options = {"true": "True answer"}
        if workflow.evaluation is not None:
            options["predicted"] = "Predicted in validation"
        self.colouring.offer(options | {"potential": "Potential"})
        self._redraw()

    def _choose_sample(self, sample: int) -> None:
        self._note.setText(self._describe(sample))
        self.classes.clearSelection()
        self._selection.select(sample=sample, label=None)
        self.chosen.emit()

    def _choose_class(self, item: QListWidgetItem) -> None:
        dataset = self._workflow.learned_from
        if dataset is not None and dataset.classes and self.colouring.value() != "potential":
            self.grid.selected = None
            self.grid.update()
            self._selection.select(label=dataset.classes[self.classes.row(item)])
            self.chosen.emit()

    def _show_potentials(self, values: Array) -> None:
        self.classes.clear()
        self.grid.colours = self._colours(values, (), values)
        self.grid.wrong = np.zeros(len(values), bool)
        self._fit_key()

    def _redraw(self) -> None:
        self._potentials.cancel()
        workflow, inspector = self._workflow, self._selection.inspector
        dataset, evaluation = workflow.learned_from, workflow.evaluation
        if self.colouring.value() == "potential" and inspector is not None and dataset:
            self._potentials.request(lambda progress: potentials(inspector, progress))
        self.classes.clear()
        ready = dataset is not None and workflow.model is not None
        self.colouring.setEnabled(ready)
        if dataset is None or not ready:
            self.grid.colours = np.empty((0, 4))
            self._note.setText("One neuron for each sample appears once the classifier is trained.")
        else:
            samples = np.arange(len(dataset))
            answers = dataset.known_targets
            step = Step.TRAIN_CLASSIFIER
            self.grid.wrong = np.zeros(len(dataset), bool)
            if evaluation is not None and self.colouring.value() == "predicted":
                samples, tested = _among_tested(dataset, evaluation)
                answers, truth = evaluation.prediction.answers[tested], evaluation.truth[tested]
                step = Step.VALIDATE
                self.grid.wrong[samples] = (answers != truth) & bool(dataset.classes)
            self.grid.colours = np.tile(rgba(current_colours().faint, 0.3), (len(dataset), 1))
            self.grid.colours[samples] = self._colours(
                answers, dataset.classes, dataset.known_targets
            )
            notes = {
                "Out of date.": workflow.state(step) == State.STALE,
                "One neuron for each sample: click one.": True,
                "× marks a mistake.": self.grid.wrong.any(),
                "Grey was not tested.": len(samples) < len(dataset),
            }
            self._note.setText(" ".join(note for note, due in notes.items() if due))
        self._fit_key()

    def _fit_key(self) -> None:
        rows = min(self.classes.count(), 4)
        self.classes.setVisible(rows > 0)
        self.classes.setFixedHeight(rows * max(0, self.classes.sizeHintForRow(0)) + 6)
        self.grid.update()

    def _colours(self, answers: Array, classes: tuple[str, ...], truth: Array) -> Array:
        if classes:
            shades = np.array([rgba(category(number)) for number in range(len(classes))])
            self._list_key(classes, shades)
            return np.asarray(shades[class_numbers(answers, classes)])
        low, span = truth.min(), np.ptp(truth) or 1
        marks = np.array([1, 0.5, 0])
        self._list_key(tuple(f"{low + span * mark:.4g}" for mark in marks), graded(marks))
        return graded(np.clip((answers - low) / span, 0, 1))

    def _list_key(self, names: tuple[str, ...], shades: Array) -> None:
        for name, shade in zip(names, shades, strict=True):
            item = QListWidgetItem(name, self.classes)
            item.setData(Qt.ItemDataRole.DecorationRole, QColor.fromRgbF(*shade))

    def _describe(self, sample: int) -> str:
        dataset, evaluation = self._workflow.learned_from, self._workflow.evaluation
        if dataset is None:
            return ""
        text = f"{dataset.sample_names[sample]}: {_shown(dataset.known_targets[sample])}"
        if evaluation is not None:
            samples, tested = _among_tested(dataset, evaluation)
            for said in evaluation.prediction.answers[tested[samples == sample]]:
                text += f", predicted {_shown(said)}"
        return text


def _among_tested(dataset: Dataset, evaluation: Evaluation) -> tuple[Array, Array]:
    """The samples that were tested, and their places among all that were."""
    rows = np.arange(len(dataset)) if dataset.drawn is None else dataset.drawn.rows
    return np.intersect1d(rows, evaluation.tested, return_indices=True)[1:]


def _shown(answer: object) -> str:
    return f"{answer:.4g}" if isinstance(answer, float) else str(answer)
