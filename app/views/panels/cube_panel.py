"""The cube with its controls, at rest and while it learns."""

from dataclasses import asdict
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QWidget

from ...engine.analysis.shuffled import WIRING_ONLY
from ...engine.reporting.summaries import describe_stdp
from ...engine.snn.simulator.observer import Frame
from ...engine.workflow.workflow import State
from ..charts.weight_matrix import WeightMatrix
from ..cube.camera import Viewpoint
from ..cube.display_modes import (
    CONTENTS,
    LIVE_CONTENTS,
    OF_THE_WIRING,
    WITH_LINKS,
    Look,
    live_scene,
    noted,
    scene_of,
)
from ..cube.live import LiveFeed, Pace
from ..cube.scene import Scene
from ..cube.view import CubeView
from ..export.figure_export import figure_button
from ..state.selection import SelectionModel
from ..viewers.chart_view import ChartView
from ..viewers.cube_frame import FramedCube, selecting_view, viewpoint_choice
from ..widgets.basic import (
    STRETCH,
    Choice,
    boxed,
    button,
    column,
    described,
    is_theme_change,
    row,
    slider,
    tick_box,
    tool_button,
)
from ..widgets.deferred import Deferred
from ..widgets.forms import Number
from ..widgets.theme import current_colours
from .finding_controls import FindingControls

_SIGNS = {0: "Both signs", 1: "Positive", -1: "Negative"}
_SLICES = {None: "Whole", 0: "Slice x", 1: "Slice y", 2: "Slice z"}
_NO_CUBE = "The cube will appear here.\nPress Run all, or run Initialise."


class CubePanel(QWidget):
    def __init__(self, selection: SelectionModel) -> None:
        super().__init__()
        self._selection, self.look = selection, Look()
        self.view = selecting_view(selection)
        self.matrix = ChartView()
        self.matrix.hide()
        self.live = LiveFeed(self, self._dress)
        self.live.arrived.connect(self._show_frame)
        self._dresser = Deferred(self, self._show_live, self.view.say)
        self._chosen: int | None = None
        above, self._further = self._view_controls(), boxed(self._further_controls())
        self._further.hide()
        shown = column(self.view, self.matrix)
        self.setLayout(column(above, self._further, shown, spacing=3, grow=shown))
        selection.changed.connect(self._redraw)
        selection.stepped.connect(lambda: self.show_content("playback"))
        self.content.show_value("connections")
        self._redraw()

    def _view_controls(self) -> Any:
        self.content = Choice(CONTENTS, "What the cube shows.", "Show").on_change(self._redraw)
        self.threshold = Number(0, 1000, False, help="Only connections above this are drawn.")
        self.threshold.setSpecialValueText("auto")
        self.threshold.setFixedWidth(64)
        self.threshold.valueChanged.connect(self._redraw)
        self.sign = Choice(_SIGNS, "Which connections to draw.", "Sign").on_change(self._redraw)
        self._of_links = boxed(row(("above", self.threshold), self.sign))
        self.findings = FindingControls()
        self.findings.changed.connect(self._redraw)
        self.viewpoint = viewpoint_choice(self.view)
        self.lobes = tick_box("Lobes", self._redraw, "Colour the lobes of the brain.")
        self.more = tool_button("More", "Slices, and how training is shown.")
        self.more.setCheckable(True)
        self.more.toggled.connect(lambda open: self._further.setVisible(open))
        self.fill = tool_button("Fill", "Let the cube fill the window, or put it back (F11).")
        self.fill.setCheckable(True)
        self.save_button = figure_button(self, lambda: self.view.picture)
        tools = (self.viewpoint, self.lobes, self.more, self.fill, self.save_button)
        return row(self.content, self._of_links, self.findings, STRETCH, *tools, spacing=4)

    def _further_controls(self) -> Any:
        self.axis = Choice(_SLICES, "Show one layer only.", "Slice").on_change(self._redraw)
        self.position = slider("Slice position", "Where the slice lies.")
        self.position.setMaximum(20)
        self.position.setValue(10)
        self.position.setMinimumWidth(40)
        self.position.setMaximumWidth(120)
        self.position.valueChanged.connect(self._redraw)
        self.pace = Choice({pace: pace.value for pace in Pace}, "How learning is shown.")
        self.pace.on_value(self._change_pace)
        self.delay = Number(1, 5000, True, "ms", value=1000 * self.live.delay)
        self.delay.on_change(lambda: setattr(self.live, "delay", self.delay.value() / 1000))
        self.delay.setMinimumWidth(5 * self.fontMetrics().height())
        described(self.delay, "Delay", "How long each step is shown.").hide()
        self.live_content = Choice(LIVE_CONTENTS, "What is shown while the cube is trained.")
        self.live_content.on_change(self._redraw).setAccessibleName("Live content")
        self.next_step = button("Next step", self.live.next_step, "Go on by one time step.")
        self.next_step.setAutoRepeat(True)
        self.next_step.setEnabled(False)
        self.detach = tool_button("Own window", "Keep a copy of this view in a window of its own.")
        self.detach.clicked.connect(self._open_copy)
        live = (("While training", self.pace), self.delay, self.live_content, self.next_step)
        return row(*live, STRETCH, self.axis, self.position, self.detach, spacing=4)

    def come_to_rest(self) -> None:
        self.live.reset()
        self._show_matrix(None)
        self.next_step.setEnabled(False)

    def show_content(self, content: str) -> None:
        self.content.show_value(content)
        self._redraw()

    def state(self) -> dict[str, Any]:
        chosen = {name: control.value() for name, control in self._controls().items()}
        return chosen | {
            "depth": self.position.value(),
            "camera": asdict(self.view.camera),
            "lobes": self.lobes.isChecked(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name, control in self._controls().items():
            control.show_value(state[name])
        self.position.setValue(state["depth"])
        self.lobes.setChecked(state.get("lobes", False))
        self.view.set_camera(Viewpoint(**state["camera"]))
        self._redraw()

    def _controls(self) -> dict[str, Choice | Number]:
        """By their keys in a study file."""
        choices = {"content": self.content, "sign": self.sign, "axis": self.axis}
        return {**choices, "threshold": self.threshold}

    def _change_pace(self, pace: Pace) -> None:
        self.live.set_pace(pace)
        self.delay.setVisible(pace == Pace.SLOW)
        self.next_step.setEnabled(False)

    def _redraw(self) -> None:
        selection, frame, axis = self._selection, self.live.frame, self.axis.value()
        workflow, inspector = selection.workflow, selection.inspector
        self.findings.follow(workflow.current_findings)
        if selection.current.finding not in (None, self._chosen):
            self.content.show_value("findings")
            if not self.view.underMouse():  # it was picked from the list, and may be out of focus
                self.findings.reset()
        self._chosen = selection.current.finding
        self.look = look = Look(
            self.content.value(),
            self.live_content.value(),
            self.threshold.value() or None,
            self.sign.value(),
            None if axis is None else (axis, self.position.value() / self.position.maximum()),
            selection.current,
            current_colours(),
            self.lobes.isChecked(),
            workflow.dataset is not None and workflow.dataset.on_a_map,
            workflow.current_findings,
            self.findings.focus.value(),
            self.findings.moment,
        )
        self.lobes.setVisible(inspector is not None and inspector.anatomy is not None)
        self.findings.setVisible(look.content == "findings" and look.findings is not None)
        self.position.setEnabled(axis is not None)
        self._of_links.setVisible((look.live_content if frame else look.content) in WITH_LINKS)
        for tool in (self.detach, self.save_button):
            tool.setEnabled(inspector is not None)
        if frame is not None:
            self._dresser.request(lambda _: self._dress(frame))
        elif inspector is None or workflow.cube_step is None:
            self.view.say(_NO_CUBE)
        else:
            words = ["Out of date."] if workflow.state(workflow.cube_step) == State.STALE else []
            words += [WIRING_ONLY] * (look.content in OF_THE_WIRING)
            if look.content in ("connections", "changes"):
                words.append(describe_stdp(workflow))
            elif look.content not in ("neuron", "findings") and look.selection.neuron is not None:
                words.append(f"Ringed: {selection.describe(look.selection.neuron)}.")
            self.view.compute(
                lambda progress: noted(scene_of(inspector, look, progress), " ".join(words))
            )

    def _dress(self, frame: Frame) -> Scene | WeightMatrix:
        if self.look.live_content == "matrix":
            return WeightMatrix.of(frame)
        return live_scene(frame, self._selection.workflow.variables, self.look)

    def _show_live(self, shown: Scene | WeightMatrix) -> None:
        if self.live.frame is None:  # training has ended meanwhile
            return
        self._show_matrix(shown if isinstance(shown, WeightMatrix) else None)
        if isinstance(shown, Scene):
            self.view.show_scene(shown)

    def _show_matrix(self, matrix: WeightMatrix | None) -> None:
        if matrix is not None and self.matrix.isVisible():
            self.matrix.chart = matrix.chart()  # for saving: drawing it afresh would flicker
            self.matrix.handle.setImage(matrix.cells, autoLevels=False)
            self.matrix.reading.setText(matrix.reading)
        elif matrix is not None:
            self.matrix.show_chart(matrix.chart())
        self.view.setVisible(matrix is None)
        self.matrix.setVisible(matrix is not None)

    def _show_frame(self, shown: Scene | WeightMatrix) -> None:
        self._show_live(shown)
        self.next_step.setEnabled(self.pace.value() == Pace.STEPWISE)
        self.live.mark_taken()

    def _open_copy(self) -> None:
        window, copy = QDialog(self), CubeView()
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.setWindowTitle(self.content.currentText())
        copy.show_scene(self.view.scene)
        copy.set_camera(self.view.camera)
        if self._selection.inspector is not None:
            copy.describe = self._selection.inspector.describe
        copy.tell = self.view.tell
        window.setLayout(column(FramedCube(copy), margin=6))
        window.resize(800, 620)
        window.show()

    def changeEvent(self, event: QEvent) -> None:
        if is_theme_change(event):
            self._redraw()
