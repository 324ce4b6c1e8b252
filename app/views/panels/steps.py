"""The steps down the left, each with its settings and state."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QFrame, QMenu, QSizePolicy, QWidget

from ...common.errors import listing
from ...common.settings import declared_settings
from ...engine.data.infer_groups import ungrouped
from ...engine.data.make_dataset import with_positive_class, with_task
from ...engine.model.steps import GROUPS, Step
from ...engine.reporting.summaries import describe_step
from ...engine.snn.settings import Settings
from ...engine.workflow.workflow import State, Workflow
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    boxed,
    button,
    caption,
    column,
    label,
    row,
    scrolling,
    tip,
    tool_button,
)
from ..widgets.forms import Form, Special

TITLES = {
    Step.LOAD: ("Load", "Open the samples to learn from."),
    Step.ENCODE: ("Encode", "Turn each variable into spikes."),
    Step.INITIALISE: ("Initialise", "Place the neurons and the inputs, and connect them."),
    Step.TRAIN_CUBE: ("Train cube", "Let the connections adapt to the timing of the spikes."),
    Step.TRAIN_CLASSIFIER: ("Train classifier", "Learn to read the answer from the cube."),
    Step.VALIDATE: ("Validate", "Score fresh models on samples that they have not seen."),
    Step.EXPLAIN: ("Explain", "Find what differs and what leads what, and test each finding."),
}
_DECLARED = dict(declared_settings(Settings))
_MARKS = {State.TO_DO: "○", State.DONE: "✓", State.STALE: "⚠"}


class StepCard(QFrame):
    def __init__(self, step: Step, body: QWidget, run: Callable[[], object]) -> None:
        super().__init__()
        title, purpose = TITLES[step]
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.body = body
        help = f"{purpose} Click to show or hide the settings."
        self.header = tool_button(f"{step + 1}  {title}", help)
        self.header.setCheckable(True)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.header.setFont(label(bold=True).font())
        self.header.toggled.connect(self._unfold)
        self.run_button = button("Open" if step == Step.LOAD else "Run", run, purpose)
        self.run_button.setAccessibleName(title)
        self.run_button.setFixedWidth(64)
        self.state = label(size=0.92)
        self.state.setIndent(6)
        top = row(self.header, self.run_button)
        self.setLayout(column(top, self.state, body, margin=5, spacing=3))
        self._unfold(False)

    def _unfold(self, open: bool) -> None:
        self.header.setArrowType(Qt.ArrowType.DownArrow if open else Qt.ArrowType.RightArrow)
        self.body.setVisible(open)


class StepsPanel(QWidget):
    edited = Signal(str, object)
    reinterpreted = Signal(object)  # a function of the data set
    run_requested = Signal(object)
    run_all_requested = Signal()
    reset_wanted = Signal()

    def __init__(self, openers: list[QAction], special: Mapping[str, Special]) -> None:
        super().__init__()
        self._forms = {step: Form(Settings(), [name], special) for step, name in GROUPS.items()}
        self._general = Form(Settings(), ["preset", "seed"])
        for form in (self._general, *self._forms.values()):
            form.edited.connect(self.edited)
        self.task = Choice(
            {"classification": "Classes", "regression": "Values (regression)"},
            "Whether the targets are names of classes, or amounts to estimate.",
        ).on_value(lambda task: self.reinterpreted.emit(partial(with_task, task=task)))
        self.positive = Choice(help="Of two classes, the one that sensitivity and risk are for.")
        self.positive.on_value(
            lambda name: self.reinterpreted.emit(partial(with_positive_class, wanted=name))
        )
        self.separate = button(
            "Treat as separate people",
            lambda: self.reinterpreted.emit(ungrouped),
            "Some samples seem to be of one person. Undo that, if you know that they are not.",
        )
        self.departures = label(size=0.92)
        self.reset = button("Reset", self.reset_wanted.emit, "Go back to the preset's settings.")
        self._departed = boxed(row(self.departures, self.reset, grow=self.departures))
        self.cards = {Step.LOAD: self._load_card(openers)} | {
            step: StepCard(step, form, self._running(step)) for step, form in self._forms.items()
        }
        for card in self.cards.values():
            card.header.clicked.connect(lambda _, kept=card: self._fold_others(kept))
        self.run_all = button(
            "Run all", self.run_all_requested.emit, "Run every step that is due (F5).", main=True
        )
        scroll = scrolling(column(*self.cards.values(), STRETCH, spacing=4))
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.advice = Banner(closable=False)
        parts = self._general, self._departed, scroll, self.advice, self.run_all
        self.setLayout(column(*parts, margin=6, grow=scroll))
        self.setFixedWidth(max(300, 19 * self.fontMetrics().height()))

    @property
    def open_step(self) -> Step | None:
        return next((step for step, card in self.cards.items() if card.header.isChecked()), None)

    def show_workflow(self, workflow: Workflow, busy: bool) -> None:
        dataset = workflow.dataset
        editable = not busy and dataset is not None
        for form in (self._general, *self._forms.values()):
            form.show_settings(workflow.settings)
            form.setEnabled(editable)
        self.task.setEnabled(editable and dataset is not None and dataset.task is not None)
        self.task.show_value(None if dataset is None else dataset.task)
        pair = dataset.classes if dataset is not None and dataset.positive_class else ()
        self.positive.offer({name: name for name in pair})
        self.positive.show_value(dataset.positive_class if dataset is not None else None)
        self.positive.setEnabled(editable)
        self._meaning.setRowVisible(self.positive, bool(pair))
        found = dataset is not None and dataset.recipe is None and dataset.people is not None
        self._meaning.setRowVisible(self.separate, found)
        titles = [_DECLARED[path].title for path in workflow.settings.departures()]
        self.departures.setText(f"Changed from the preset: {listing(titles, 3)}.")
        self.departures.setToolTip(tip(", ".join(titles)))
        self._departed.setVisible(bool(titles))
        self.advice.say(workflow.advice)
        for control in (self.run_all, self.reset, self.separate):
            control.setEnabled(editable)
        for step, card in self.cards.items():
            state = workflow.state(step)
            card.state.setText(f"{_MARKS[state]} {describe_step(workflow, step)}")
            card.run_button.setEnabled(not busy if step == Step.LOAD else editable)

    def _load_card(self, openers: list[QAction]) -> StepCard:
        self._meaning = QFormLayout()
        self._meaning.setContentsMargins(0, 0, 0, 0)
        for text, choice in (("Predict", self.task), ("Detect", self.positive)):
            self._meaning.addRow(caption(text, choice), choice)
        self._meaning.addRow(self.separate)
        card = StepCard(Step.LOAD, boxed(self._meaning), lambda: None)
        menu = QMenu(card)
        menu.addActions(openers)
        card.run_button.setMenu(menu)
        return card

    def _running(self, step: Step) -> Callable[[], None]:
        return lambda: self.run_requested.emit(step)

    def _fold_others(self, kept: StepCard) -> None:
        for card in self.cards.values():
            if card is not kept:
                card.header.setChecked(False)
