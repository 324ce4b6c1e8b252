"""What happens in the simulated room."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from ...hardware.audio.hrtf import Responses
from ...hardware.audio.hrtf_files import read_responses
from ...hardware.geometry.pose import Pose
from ...hardware.simulation.room import built_in_room
from ...hardware.simulation.voices import SOUNDS
from ..widgets.basic import Choice, button, caption, column, label, row, tip
from ..widgets.file_dialogs import ask_to_open
from ..widgets.forms import Number
from .state import HeadLink

_NOISE = {30: "Quiet", 15: "Noisy", 5: "Very noisy"}


class RoomPanel(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._worker = link, link.worker()
        self.direction = Number(-90, 90, True, "°", "Where the speaker stands. Right is positive.")
        self.height_box = Number(-15, 15, True, "°", "How far the face is above the head.")
        self.sound = Choice({name: name for name in SOUNDS}, "The synthesised sound that is made.")
        self.noise = Choice(_NOISE, "Hiss that is 30, 15 or 5 dB below the voice.")
        self.face = QCheckBox()
        self.face.setToolTip(tip("Untick to see what the head does when it loses the face."))
        form = QFormLayout()
        for name, editor in (
            ("Speaker's direction", self.direction),
            ("Speaker's height", self.height_box),
            ("Sound", self.sound),
            ("Background", self.noise),
            ("Face in view", self.face),
        ):
            form.addRow(caption(name, editor), editor)
        self.echoes = label(muted=True)
        self._built_in = button("Built-in room", self._use_built_in, "Use synthesised echoes.")
        measured = button(
            "Open room…", self._open_room, "Use the echoes measured in a real room (SOFA or .npz)."
        )
        self.setLayout(column(form, self.echoes, row(self._built_in, measured)))

        for box in (self.direction, self.height_box):
            box.valueChanged.connect(self._place)
        self.sound.on_change(lambda: link.change_scene(sound=self.sound.value()))
        self.noise.on_change(lambda: link.change_scene(noise=self.noise.value()))
        self.face.clicked.connect(lambda ticked: link.change_scene(visible=ticked))
        link.changed.connect(self._show)
        self._show()
        self._use_built_in()

    def _show(self) -> None:
        scene = self._link.scene
        self.direction.show_value(scene.speaker.pan)
        self.height_box.show_value(scene.speaker.tilt)
        self.sound.show_value(scene.sound)
        self.noise.show_value(scene.noise)
        self.face.setChecked(scene.visible)

    def _place(self) -> None:
        self._link.change_scene(speaker=Pose(self.direction.value(), self.height_box.value()))

    def _use_built_in(self) -> None:
        self._worker.start(lambda _: built_in_room(), self._furnish)

    def _open_room(self) -> None:
        if path := ask_to_open(self, "Open a room", "Room responses (*.sofa *.npz)"):
            self._worker.start(
                lambda _: read_responses(path), lambda room: self._furnish(room, path.name)
            )

    def _furnish(self, responses: Responses, name: str = "") -> None:
        self._link.furnish(responses)
        self.echoes.setText(f"Echoes: {name or 'synthesised'}")
        self._built_in.setEnabled(bool(name))
