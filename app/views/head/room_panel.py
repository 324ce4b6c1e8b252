"""What happens in the simulated room."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from ...hardware.audio.hrtf import Responses
from ...hardware.audio.hrtf_files import read_responses
from ...hardware.devices.loudspeaker import Loudspeaker
from ...hardware.geometry.pose import Pose
from ...hardware.simulation.room import built_in_room
from ...hardware.simulation.voices import SOUNDS
from ..widgets.basic import Choice, button, caption, column, label, row, tip
from ..widgets.file_dialogs import ask_to_open
from ..widgets.forms import Number
from .state import HeadLink

_PARTNER_AWAY = 40
_NOISE = {30: "Quiet", 15: "Noisy", 5: "Very noisy"}


class RoomPanel(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._worker = link, link.worker()
        self._rate = 0.0
        self.direction = Number(-90, 90, True, "°", "Where the speaker stands. Right is positive.")
        self.height_box = Number(-15, 15, True, "°", "How far the face is above the head.")
        self.sound = Choice({name: name for name in SOUNDS}, "The synthesised sound that is made.")
        self.noise = Choice(_NOISE, "Hiss that is 30, 15 or 5 dB below the voice.")
        self.face = QCheckBox()
        self.face.setToolTip(tip("Untick to see what the head does when it loses the face."))
        self.partner, self.aloud = QCheckBox(), QCheckBox()
        self.partner.setToolTip(tip("The two take turns to speak. Each can be dragged."))
        self.aloud.setToolTip(tip("Play what the head hears. Headphones give you its two ears."))
        self._player = link.worker()
        form = QFormLayout()
        for name, editor in (
            ("Speaker's direction", self.direction),
            ("Speaker's height", self.height_box),
            ("Sound", self.sound),
            ("Background", self.noise),
            ("Face in view", self.face),
            ("A second speaker", self.partner),
            ("Let me hear it", self.aloud),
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
        self.partner.clicked.connect(self._bring_partner)
        self.aloud.toggled.connect(self._play)
        self._player.failed.connect(lambda: self.aloud.setChecked(False))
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
        self.partner.setChecked(scene.partner is not None)
        if not self._link.in_room:
            self.aloud.setChecked(False)

    def _bring_partner(self, wanted: bool) -> None:
        across = _PARTNER_AWAY * (-1 if self._link.scene.speaker.pan > 0 else 1)
        self._link.change_scene(partner=Pose(across, 0) if wanted else None)

    def _play(self, wanted: bool) -> None:
        link, rate = self._link, self._rate

        def hand_over(_: object) -> None:
            made = Loudspeaker(rate) if wanted else None
            # Real microphones must never be played back: they would howl.
            link.order(
                lambda head: made.close() if made and not link.in_room else head.play_through(made)
            )

        self._player.start(hand_over)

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
        self._rate = responses.rate
        self.aloud.setChecked(False)
        self._link.furnish(responses)
        self.echoes.setText(f"Echoes: {name or 'synthesised'}")
        self._built_in.setEnabled(bool(name))
