"""The head's settings, its lookup and its face detector."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from ...hardware.profile import Profile
from ...hardware.profile_file import read_lookup
from ...hardware.vision.face_detection import Detector, ViolaJones, YuNet
from ..widgets.basic import STRETCH, button, column, label, row
from ..widgets.file_dialogs import ask_to_open
from .settings_form import SettingsForm
from .state import HeadLink

HEARING = ("method", "width", "swapped")
CAMERA = ("field_of_view", "camera_delay", "mirrored", "inverted")
WIRING = ("motors", "pulse_per_degree", "steps_per_turn", "reverse_pan", "reverse_tilt")
LIMITS = ("left", "right", "down", "up", "speed")


class SettingsPanel(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._worker = link, link.worker()
        self.lookup, self.detector = label(muted=True), label("Detector: Viola-Jones", muted=True)
        self._sphere = button(
            "Round head",
            lambda: link.use(Profile(link.profile.settings)),
            "Assume a plain ball of the width above.",
        )
        lookup = button(
            "Open lookup…",
            self._open_lookup,
            "A lookup says how a head changes sound from each direction. Open a measured one "
            "(SOFA or .npz), or measure your own with Calibrate.",
        )
        self._haar = button(
            "Viola-Jones",
            lambda: self._detect_with(ViolaJones(), "Viola-Jones"),
            "The built-in face detector. It needs a face that looks roughly at the camera.",
        )
        self._haar.setEnabled(False)
        yunet = button(
            "Open YuNet…", self._open_yunet, "Find faces with a YuNet model file (.onnx) of yours."
        )
        self.setLayout(
            column(
                *(label("Hearing", bold=True), SettingsForm(link, HEARING)),
                *(self.lookup, row(self._sphere, lookup)),
                *(label("Seeing", bold=True), SettingsForm(link, CAMERA)),
                *(self.detector, row(self._haar, yunet)),
                label("Moving", bold=True),
                SettingsForm(link, (*WIRING, *LIMITS, "gain", "dead_band")),
                STRETCH,
                margin=8,
            )
        )
        link.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        profile = self._link.profile
        self.lookup.setText(f"Lookup: {profile.origin or 'built-in round head'}")
        self._sphere.setEnabled(profile.measured is not None)

    def _open_lookup(self) -> None:
        link = self._link
        if path := ask_to_open(self, "Open a lookup", "Head responses (*.sofa *.npz)"):
            self._worker.start(
                lambda _: read_lookup(path),
                lambda read: link.use(replace(read, settings=link.profile.settings)),
            )

    def _open_yunet(self) -> None:
        if path := ask_to_open(self, "Open a YuNet model", "YuNet model (*.onnx)"):
            self._worker.start(lambda _: YuNet(path), lambda net: self._detect_with(net, path.name))

    def _detect_with(self, detector: Detector, name: str) -> None:
        self._link.order(lambda head: setattr(head.tracker, "detector", detector))
        self.detector.setText(f"Detector: {name}")
        self._haar.setEnabled(isinstance(detector, YuNet))
