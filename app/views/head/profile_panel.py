"""Calibrates, opens and saves the head's profile."""

from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QWidget

from ...common.atomic import write_whole
from ...hardware.profile import Profile
from ...hardware.profile_file import profile_bytes, read_profile
from ..widgets.basic import agrees, button, column, label, row
from ..widgets.file_dialogs import ask_to_open, ask_to_save
from .state import FIRST_PROFILES, HeadLink, Kind

_KINDS = "Head profile (*.json)"
_LAST_USED: dict[Kind, str] = {"own": "head/profile", "computer": "head/computer"}
_NAMES = {"room": "simulated head", "own": "my head", "computer": "this computer"}


class ProfilePanel(QWidget):
    calibration_wanted = Signal()

    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._worker = link, link.worker()
        self._stored: dict[Kind, tuple[str, Profile]] = {}
        self.state = label(muted=True)
        buttons = row(
            button(
                "Calibrate…",
                self.calibration_wanted.emit,
                "Check and measure the head, step by step.",
            ),
            button("Open…", self._ask_to_open, "Use a calibration that you saved before."),
            button("Save…", self.save, "Keep the calibration and the settings in a file."),
        )
        self.setLayout(column(label("Profile", bold=True), self.state, buttons))
        link.changed.connect(self._show)
        self._show()

    def reopen(self) -> None:
        """A real head starts with its last profile, because that holds its safe limits."""
        kind = self._link.kind
        if kind not in self._stored and (last := QSettings().value(_LAST_USED[kind])):
            self._open(Path(str(last)))

    def may_discard(self) -> bool:
        """A real head's profile holds its calibration, and its motors' safe limits."""
        changed = (
            _NAMES[kind]
            for kind in _LAST_USED
            if self._link.profiles[kind] != self._last_stored(kind)[1]
        )
        question = "The profile of “{}” has changes that are not saved. Quit, and lose them?"
        return all(agrees(self.window(), question.format(name)) for name in changed)

    def _last_stored(self, kind: Kind) -> tuple[str, Profile]:
        return self._stored.get(kind, ("Default settings", FIRST_PROFILES[kind]))

    def _show(self) -> None:
        name, stored = self._last_stored(self._link.kind)
        saved = stored == self._link.profile
        self.state.setText(name if saved else f"{name}, with unsaved changes")

    def _ask_to_open(self) -> None:
        if path := ask_to_open(self, "Open a head profile", _KINDS):
            self._open(path)

    def _open(self, path: Path) -> None:
        def opened(profile: Profile) -> None:
            self._link.failed.emit("")
            self._link.use(profile)
            self._remember(path, profile)

        self._worker.start(lambda _: read_profile(path), opened)

    def save(self) -> None:
        profile = self._link.profile
        name = f"{_NAMES[self._link.kind]}.json"
        if path := ask_to_save(self, "Save the head profile", name, _KINDS):
            self._worker.start(
                lambda _: write_whole(path, profile_bytes(profile)),
                lambda _: self._remember(path, profile),
            )

    def _remember(self, path: Path, profile: Profile) -> None:
        self._stored[self._link.kind] = path.name, profile
        if not self._link.simulated:
            QSettings().setValue(_LAST_USED[self._link.kind], str(path))
        self._show()
