"""The head's settings, its lookup and its face detector."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from ...hardware.profile import Profile
from ...hardware.profile_file import read_lookup
from ..widgets.basic import STRETCH, button, column, label, row
from ..widgets.file_dialogs import ask_to_open
from .detector_panel import DetectorPanel
from .settings_form import SettingsForm
from .state import HeadLink

HEARING = ("method", "mounting", "width", "spacing", "slip", "swapped")
CAMERA = ("field_of_view", "camera_delay", "mirrored", "inverted")
WIRING = ("motors", "pulse_per_degree", "steps_per_turn", "reverse_pan", "reverse_tilt")
LIMITS = ("left", "right", "down", "up", "speed")


class SettingsPanel(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._worker = link, link.worker()
        self.lookup, self.detector = label(muted=True), DetectorPanel(link)
        self._wiring = SettingsForm(link, WIRING)
        self._sphere = button(
            "Built-in lookup",
            lambda: link.use(Profile(link.profile.settings)),
            "Go by the width or the spacing above.",
        )
        lookup = button(
            "Open lookup…",
            self._open_lookup,
            "A lookup says how a head changes sound from each direction. Open a measured one "
            "(SOFA or .npz), or measure your own with Calibrate.",
        )
        self.setLayout(
            column(
                *(label("Hearing", bold=True), SettingsForm(link, HEARING)),
                *(self.lookup, row(self._sphere, lookup)),
                *(label("Seeing", bold=True), SettingsForm(link, CAMERA)),
                self.detector,
                label("Moving", bold=True),
                self._wiring,
                SettingsForm(link, (*LIMITS, "gain", "dead_band")),
                STRETCH,
                margin=8,
            )
        )
        link.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        profile = self._link.profile
        built_in = "round head" if profile.settings.mounting == "head" else "bare microphones"
        self.lookup.setText(f"Lookup: {profile.origin or built_in}")
        self._wiring.setVisible(self._link.kind != "computer")
        self._sphere.setEnabled(profile.measured is not None)

    def _open_lookup(self) -> None:
        link = self._link
        if path := ask_to_open(self, "Open a lookup", "Head responses (*.sofa *.npz)"):
            self._worker.start(
                lambda _: read_lookup(path),
                lambda read: link.use(replace(read, settings=link.profile.settings)),
            )
