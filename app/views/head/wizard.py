"""Calibration, one step to a page."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget, QWizard, QWizardPage

from ...hardware.control import calibration
from ...hardware.control.head import CalibrationResult, Head, Status, Task
from ...hardware.geometry.pose import Pose
from ..widgets.basic import STRETCH, Banner, button, column, label, row
from .settings_form import SettingsForm
from .settings_panel import CAMERA, LIMITS, WIRING
from .state import HeadLink

_WIDTH = 400


@dataclass(frozen=True)
class _Step:
    title: str
    description: str
    action: str
    task: Callable[[Head], Task]
    settings: tuple[str, ...] = ()
    speaker: Callable[[Pose], float] | None = None  # where to stand, given the head's pose


_ONE_SIDE = _Step(
    "One side",
    "Facing the microphones, go to your left until you are in line with both: for a laptop, beside "
    "its screen and about a metre away. Click Listen, and talk for three seconds. This finds how "
    "far apart they are, and which is which.",
    "Listen",
    calibration.measure_spacing,
    ("spacing", "swapped"),
    lambda pose: 90,
)
_OTHER_SIDE = _Step(
    "The other side",
    "Now do the same from the other side. This finds whether one channel comes late.",
    "Listen",
    calibration.measure_slip,
    ("spacing", "slip"),
    lambda pose: -90,
)
_EARS, *_MOVING = (
    _Step(
        "Microphones",
        "Stand about a metre from the head's own right ear. Click Listen, and talk for three "
        "seconds. This checks the level, and finds swapped or duplicated channels.",
        "Listen",
        calibration.check_microphones,
        ("width", "swapped"),
        lambda pose: min(pose.pan + 60, 90),
    ),
    _Step(
        "Motor directions",
        "Keep your hands clear, and click Move. The head should turn 15° to its own right, come "
        "back, and then look 10° up.",
        "Move",
        calibration.show_directions,
        WIRING,
    ),
    _Step(
        "Motor limits",
        "Set how far the head can go without straining or pulling a cable; start small. Click "
        "Try limits to visit each one slowly, and Stop if anything catches.",
        "Try limits",
        calibration.show_limits,
        LIMITS,
    ),
    _Step(
        "Camera",
        "With something still and detailed in front of the head, click Measure. The head moves "
        "a little, to find the degrees for each pixel and how late the pictures are.",
        "Measure",
        calibration.measure_camera,
        CAMERA,
    ),
    _Step(
        "Hearing",
        "Put a phone that plays speech about a metre straight in front of the head, at ear "
        "height. Click Measure, and keep quiet for about 40 seconds while the head turns and "
        "learns how it hears each direction.",
        "Measure",
        calibration.measure_lookup,
        speaker=lambda _: 0,
    ),
)


class StepPage(QWizardPage):
    def __init__(self, link: HeadLink, step: _Step, steps: list[_Step]) -> None:
        super().__init__()
        self._link, self._step = link, step
        self._running = False
        self.run = button(step.action, self._begin, main=True)
        self._progress = QProgressBar(textVisible=False)
        self.outcome, self.trouble = label(bold=True), Banner(closable=False)
        heading = f"Step {steps.index(step) + 1} of {len(steps)}: {step.title}"
        parts: list[QWidget] = [label(heading, size=1.3, bold=True), label(step.description)]
        if step.speaker is not None and link.simulated:
            parts.append(label("The simulated speaker goes there for you.", muted=True))
        controls = row(self.run, self._progress)
        parts.append(SettingsForm(link, step.settings))
        self.setLayout(column(*parts, controls, self.outcome, self.trouble, STRETCH, margin=8))
        link.sensed.connect(self._show_progress)
        link.found.connect(self._end)

    def isComplete(self) -> bool:
        return not self._running

    def cleanupPage(self) -> None:
        self._link.stop()

    def _begin(self) -> None:
        link, step = self._link, self._step
        if link.simulated and step.speaker is not None:
            link.place_speaker(step.speaker(link.facing))
        self._show(True, CalibrationResult(""))
        link.order(lambda head: head.begin(step.task(head)))

    def _show_progress(self, status: Status) -> None:
        if self._running:
            self._progress.setValue(round(100 * (status.progress or 0)))

    def _end(self, result: CalibrationResult) -> None:
        if self._running:
            self._show(False, result)
            if result.profile is not None:
                self._link.use(result.profile)

    def _show(self, running: bool, result: CalibrationResult) -> None:
        self._running, succeeded = running, result.profile is not None
        self.run.setEnabled(not running)
        self._progress.setValue(100 * succeeded)
        self.outcome.setText(result.description if succeeded else "")
        self.trouble.say("" if succeeded else result.description)
        self.completeChanged.emit()


class CalibrationWizard(QWizard):
    """Any step may be skipped. Cancelling puts the profile back as it was."""

    def __init__(self, link: HeadLink, parent: QWidget) -> None:
        super().__init__(parent)
        self._link, self._profile, self._scene = link, link.profile, link.scene
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)  # the others ignore a dark theme
        self.setButtonText(QWizard.WizardButton.FinishButton, "Finish and save…")
        steps = [_ONE_SIDE, _OTHER_SIDE] if link.profile.settings.mounting == "bare" else [_EARS]
        steps += _MOVING * (link.kind != "computer")
        for step in steps:
            self.addPage(StepPage(link, step, steps))
        self.setFixedWidth(_WIDTH)
        link.change_scene(partner=None)  # one voice must stay where it is put
        link.stop()

    def done(self, result: int) -> None:
        self._link.stop()
        self._link.change_scene(speaker=self._scene.speaker, partner=self._scene.partner)
        if not result:
            self._link.use(self._profile)
        super().done(result)
