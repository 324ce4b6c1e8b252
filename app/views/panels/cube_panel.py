"""The cube with its controls, at rest and while it learns."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QWidget

from ...engine.snn.live import Frame
from ...engine.study.workflow import State, Workflow
from ..cube.camera import VIEWPOINTS
from ..cube.live import LiveFeed, Pace
from ..cube.scene import Scene
from ..cube.scenes import Stage
from ..cube.view import HOW_TO_MOVE, CubeView
from ..forms import Number
from ..theme import LIGHT, Colours, current_colours
from ..widgets import STRETCH, Choice, button, caption, column, is_theme_change, row
from ..worker import Worker


@dataclass(frozen=True)
class _Look:
    """The controls' values, which other threads may read."""

    names: tuple[str, ...] = ()
    colours: Colours = LIGHT
    live_content: str = "firing"
    threshold: float | None = None


class CubePanel(QWidget):
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._workflow, self._look = Workflow(), _Look()
        self.view = CubeView("The cube will appear here.\nPress Run all, or run Initialise.")
        self.live = LiveFeed(self, self._live_scene)
        self.live.arrived.connect(self._show_frame)
        self.artist = Worker(self)
        self.artist.failed.connect(self.failed)

        self.content = Choice(
            {"connections": "Connections", "changes": "Weight change"}, "What the cube shows."
        ).on_change(self._redraw)
        self.threshold = Number(0, 1000, False, help="Only connections above this are drawn.")
        self.threshold.setSpecialValueText("auto")
        self.threshold.setFixedWidth(72)
        self.threshold.valueChanged.connect(self._redraw)
        self.viewpoint = Choice({camera: name for name, camera in VIEWPOINTS.items()}, HOW_TO_MOVE)
        self.viewpoint.activated.connect(lambda: self.view.set_camera(self.viewpoint.value()))
        self.pace = Choice(
            {pace: pace.value for pace in Pace}, "How learning is shown while the cube is trained."
        ).on_change(self._change_pace)
        self.live_content = Choice(
            {"firing": "Firing", "connections": "Synapses", "changes": "Weight change"},
            "What is shown while the cube is trained.",
        ).on_change(self._redraw)
        self.live_content.setAccessibleName("Live content")
        self.next_step = button("Next step", self.live.next_step, "Go on by one time step.")
        self.next_step.setAutoRepeat(True)
        self.next_step.setEnabled(False)
        above = row(
            caption("Show", self.content),
            self.content,
            caption("Above", self.threshold),
            self.threshold,
            STRETCH,
            caption("From", self.viewpoint),
            self.viewpoint,
        )
        below = row(
            caption("While training", self.pace),
            self.pace,
            self.live_content,
            self.next_step,
            STRETCH,
        )
        self.setLayout(column(above, self.view, below, grow=self.view))

    def show_workflow(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self.live.reset()
        self.next_step.setEnabled(False)
        self._redraw()

    def _change_pace(self) -> None:
        self.live.set_pace(self.pace.value())
        self.next_step.setEnabled(False)

    def _redraw(self) -> None:
        workflow, frame, content = self._workflow, self.live.frame, self.content.value()
        self._look = look = _Look(
            workflow.variables,
            current_colours(),
            self.live_content.value(),
            self.threshold.value() or None,
        )
        cube, step = workflow.cube, workflow.cube_step
        if frame is not None:
            self.artist.start(lambda _: self._live_scene(frame), self.view.show_scene)
        elif cube is None or step is None:
            self.artist.cancel()
            self.view.show_scene(None)
        else:
            stale = "Out of date. " if workflow.state(step) == State.STALE else ""

            def dress(_: object) -> Scene:
                stage = Stage(cube, look.names, look.colours)
                draw = stage.connections if content == "connections" else stage.changes
                scene = draw(cube.weight, look.threshold)
                return replace(scene, note=stale + scene.note)

            self.artist.start(dress, self.view.show_scene)

    def _live_scene(self, frame: Frame) -> Scene:
        look = self._look
        stage = Stage(frame.cube, look.names, look.colours)
        if look.live_content == "firing":
            scene = stage.firing(frame.firing)
        else:
            draw = stage.connections if look.live_content == "connections" else stage.changes
            scene = draw(frame.weight, look.threshold)
        moment = f"Round {frame.round + 1}, sample {frame.sample + 1}, step {frame.step + 1}."
        return replace(scene, note=f"{moment} {scene.note}".strip())

    def _show_frame(self, scene: Scene) -> None:
        self.artist.cancel()
        self.view.show_scene(scene)
        self.next_step.setEnabled(self.pace.value() == Pace.STEPWISE)
        self.live.mark_taken()

    def changeEvent(self, event: QEvent) -> None:
        if is_theme_change(event):
            self._redraw()
