"""The tabs that look inside: encoding, playback, spikes emitted and one neuron."""

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent

from ...engine.model.stages import encoding_preview
from ...engine.model.steps import Step
from ...engine.workflow.workflow import Workflow
from ..charts.activity import emitted_chart, potential_chart, raster_chart, weights_chart
from ..charts.encoding import encoding_chart
from ..state.selection import SelectionModel
from ..viewers.chart_view import ChartView
from ..viewers.pickers import SamplePicker, VariablePicker
from ..widgets.basic import (
    Content,
    button,
    column,
    label,
    row,
    side_by_side,
    sidebar,
    slider,
    tick_box,
)
from ..widgets.forms import Number
from .page import Page

_PLAY_MILLISECONDS = 70


class _SelectionPage(Page):
    """A page that follows the selection."""

    step = Step.INITIALISE

    def __init__(self, selection: SelectionModel, content: Content) -> None:
        super().__init__(content)
        self.selection = selection
        selection.changed.connect(self.fill)

    def subject(self, workflow: Workflow) -> object:
        return None if workflow.dataset is None else workflow.cube


class EncodingPage(_SelectionPage):
    key, title, step = "encoding", "Encoding", Step.ENCODE

    def __init__(self, selection: SelectionModel) -> None:
        self.chart, self._name = ChartView(), label(muted=True)
        self.variable, self.sample = VariablePicker(selection), SamplePicker(selection)
        controls = sidebar(("Variable", self.variable), ("Sample", self.sample), self._name)
        super().__init__(selection, row(controls, self.chart))

    def subject(self, workflow: Workflow) -> object:
        return workflow.dataset

    def show_workflow(self, workflow: Workflow) -> None:
        super().show_workflow(workflow)
        self.stale.hide()  # it follows the settings at once

    def fill(self) -> None:
        flow, chosen = self.selection.workflow, self.selection.current
        dataset, sample, variable = flow.learned_from, chosen.sample, chosen.variable or 0
        if dataset is None or flow.dataset is None:
            return
        self._name.setText(dataset.sample_names[sample])
        if (encoded := flow.current(flow.encoding, Step.ENCODE)) is not None:
            self.chart.compute(lambda _: encoding_chart(encoded, sample, variable))
            return
        row, whole = sample if dataset.drawn is None else dataset.drawn.rows[sample], flow.dataset
        self.chart.compute(
            lambda _: encoding_chart(encoding_preview(whole, flow.settings, row), 0, variable)
        )


class PlaybackPage(_SelectionPage):
    key, title = "playback", "Playback"

    def __init__(self, selection: SelectionModel) -> None:
        self.chart, self.sample = ChartView(), SamplePicker(selection)
        self.inputs_only = tick_box(
            "Inputs only", self.fill, "Show only the input neurons' spikes."
        )
        self.play = button("Play", self._toggle, "Replay this sample in the cube.")
        self.slider = slider("Time step", "The moment that the cube shows.")
        self.slider.valueChanged.connect(lambda step: selection.select(step=step))
        variable = VariablePicker(selection, "None")
        controls = sidebar(
            ("Sample", self.sample), ("Highlight", variable), self.inputs_only, self.play
        )
        super().__init__(selection, row(controls, column(self.slider, self.chart, grow=self.chart)))
        self._timer = QTimer(self, interval=_PLAY_MILLISECONDS)
        self._timer.timeout.connect(self._advance)
        selection.stepped.connect(self._move_cursor)
        self.chart.drawn.connect(self._move_cursor)

    def fill(self) -> None:
        inspector = self.selection.inspector
        chosen = self.selection.current
        inputs_only = self.inputs_only.isChecked()
        dataset, encoder = (
            self.selection.workflow.learned_from,
            inspector.encoder if inspector else None,
        )
        if inspector is not None and dataset is not None and encoder is not None:
            points = min(dataset.lengths[chosen.sample], inspector.visible_points)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum((int(points) - 1) // encoder.points_per_step)
                self.slider.setValue(chosen.step)
            self.chart.compute(lambda _: raster_chart(inspector, chosen, inputs_only))

    def _move_cursor(self) -> None:
        if callable(self.chart.handle):
            self.chart.handle(self.selection.current.step)

    def _toggle(self) -> None:
        if not self._timer.isActive() and self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._set_playing(not self._timer.isActive())

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._set_playing(False)

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        (self._timer.start if playing else self._timer.stop)()

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)


class EmittedPage(_SelectionPage):
    key, title = "spikes_emitted", "Spikes emitted"

    def __init__(self, selection: SelectionModel) -> None:
        self.chart = ChartView()
        super().__init__(selection, self.chart)

    def fill(self) -> None:
        if (inspector := self.selection.inspector) is not None:
            variable = self.selection.current.variable
            self.chart.compute(lambda progress: emitted_chart(inspector, variable, progress))


class NeuronPage(_SelectionPage):
    key, title = "neuron", "Neuron"

    def __init__(self, selection: SelectionModel) -> None:
        self.weights = ChartView()
        self.potential = ChartView()
        self.name = label(size=0.92, muted=True)
        self.number = Number(0, 1, whole=True, help="Type a number, or click a neuron in the cube.")
        self.number.setSpecialValueText("none")
        self.number.valueChanged.connect(
            lambda n: selection.select(neuron=round(n) - 1 if n else None)
        )
        controls = sidebar(("Neuron", self.number), ("Sample", SamplePicker(selection)), self.name)
        super().__init__(selection, row(controls, side_by_side(self.weights, self.potential)))

    def subject(self, workflow: Workflow) -> object:
        return workflow.cube

    def fill(self) -> None:
        inspector = self.selection.inspector
        sample = self.selection.current.sample
        neuron = self.selection.current.neuron
        with QSignalBlocker(self.number):
            self.number.setMaximum(inspector.cube.placed if inspector else 0)
            self.number.setValue(0 if neuron is None else neuron + 1)
        self.name.setText("" if neuron is None else self.selection.describe(neuron))
        if inspector is None or neuron is None:
            self.weights.say("Click a neuron in the cube, or type its number.")
            self.potential.say("")
        else:
            self.weights.compute(lambda _: weights_chart(inspector, neuron))
            self.potential.compute(lambda _: potential_chart(inspector, sample, neuron))
