"""All that is known about one head: its settings, and its lookup."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..common.settings import SettingsGroup, setting
from .audio.hrtf import Lookup, bare, sphere

Method = Literal["templates", "joint", "cepstral", "ild", "itd", "gcc-phat"]

METHODS: dict[Method, str] = {
    "templates": "Weighted templates",
    "joint": "Joint ILD and ITD",
    "cepstral": "Joint, cepstral filter",
    "ild": "Level only (ILD)",
    "itd": "Time only (ITD)",
    "gcc-phat": "GCC-PHAT",
}
_BARE = {"mounting": ("bare",)}
_NOMINAL_SPACING = 10  # cm
_SERVOS, _STEPPERS = {"motors": ("servo",)}, {"motors": ("stepper",)}


class HeadSettings(SettingsGroup):
    method: Method = setting("templates", "Method", choices=METHODS)
    """How the direction of a sound is worked out. Weighted templates cope best with noise and
    echoes; the others are for comparison."""
    mounting: Literal["head", "bare"] = setting(
        "head", "Microphones are", choices={"head": "A head's ears", "bare": "Bare"}
    )
    """Bare microphones, as in a laptop or on a bar, have no head between them."""
    width: float = setting(17.5, "Head width", 4, 40, unit="cm", when={"mounting": ("head",)})
    """The distance between the microphones. It matters only for the built-in round head."""
    spacing: float = setting(0.0, "Spacing", 0, 50, unit="cm", zero="not measured", when=_BARE)
    """The distance between the microphones. Calibrate finds it."""
    slip: float = setting(0.0, "Slip", -500, 500, unit="µs", when=_BARE)
    """How much earlier the second channel hears a sound from straight ahead. Calibrate finds it."""
    swapped: bool = setting(False, "Swap ears")
    """Tick if the first channel is the right ear."""
    field_of_view: float = setting(60.0, "Field of view", 10, 150, unit="°")
    """How wide the camera sees, from side to side."""
    camera_delay: int = setting(100, "Camera delay", 0, 1000, unit="ms")
    """How old a picture is when it arrives."""
    mirrored: bool = setting(False, "Mirrored")
    """Tick if the camera swaps left and right."""
    inverted: bool = setting(False, "Inverted")
    """Tick if the camera swaps top and bottom."""
    motors: Literal["servo", "stepper"] = setting(
        "servo", "Motors", choices={"servo": "Hobby servos", "stepper": "Step and direction"}
    )
    """What is wired to the Arduino."""
    pulse_per_degree: float = setting(10.0, "Pulse per degree", 2, 20, unit="µs", when=_SERVOS)
    """How much the servo's pulse grows for each degree. Raise it if the head turns too little."""
    steps_per_turn: int = setting(3200, "Steps per turn", 200, 50_000, when=_STEPPERS)
    """Steps for one full turn of the head, counting microsteps and gears."""
    reverse_pan: bool = setting(False, "Reverse turn")
    """Tick if the head turns the wrong way."""
    reverse_tilt: bool = setting(False, "Reverse tilt")
    """Tick if the head tilts the wrong way."""
    left: int = setting(80, "Furthest left", 0, 170, unit="°")
    """The head never turns beyond this."""
    right: int = setting(80, "Furthest right", 0, 170, unit="°")
    """The head never turns beyond this."""
    down: int = setting(20, "Furthest down", 0, 80, unit="°")
    """The head never tilts beyond this."""
    up: int = setting(20, "Furthest up", 0, 80, unit="°")
    """The head never tilts beyond this."""
    speed: int = setting(180, "Top speed", 10, 360, unit="°/s")
    """The head never moves faster than this."""
    gain: float = setting(5.0, "Gain", 0.5, 15, unit="/s")
    """Speed for each degree that the face is off centre. Lower it if the head overshoots."""
    dead_band: float = setting(1.0, "Dead band", 0.2, 10, unit="°")
    """The head keeps still while the face is this close to the centre."""

    @property
    def right_lead(self) -> float:
        """The slip, as seconds by which the right ear is early."""
        return self.slip * (-1e-6 if self.swapped else 1e-6)


@dataclass(frozen=True)
class Profile:
    settings: HeadSettings = field(default_factory=HeadSettings)
    measured: Lookup | None = None  # None for the built-in sphere, or for bare microphones
    origin: str = ""  # where `measured` came from

    @cached_property
    def lookup(self) -> Lookup:
        settings = self.settings
        if self.measured is not None or settings.mounting == "head":
            return self.measured or sphere(settings.width / 100)
        return bare((settings.spacing or _NOMINAL_SPACING) / 100, settings.right_lead)

    @property
    def knows_directions(self) -> bool:
        """Bare microphones do not, until their spacing is known."""
        return bool(self.measured or self.settings.mounting == "head" or self.settings.spacing)
