"""All that is known about one head: its settings, and its lookup."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..common.settings import SettingsGroup, setting
from .audio.hrtf import Lookup, sphere

Method = Literal["templates", "joint", "cepstral", "ild", "itd", "gcc-phat"]

METHODS: dict[Method, str] = {
    "templates": "Weighted templates",
    "joint": "Joint ILD and ITD",
    "cepstral": "Joint, cepstral filter",
    "ild": "Level only (ILD)",
    "itd": "Time only (ITD)",
    "gcc-phat": "GCC-PHAT",
}
_SERVOS, _STEPPERS = {"motors": ("servo",)}, {"motors": ("stepper",)}


class HeadSettings(SettingsGroup):
    method: Method = setting(
        "templates",
        "Method",
        "How the direction of a sound is worked out. Weighted templates cope best with noise "
        "and echoes; the others are for comparison.",
        choices=METHODS,
    )
    width: float = setting(
        17.5,
        "Head width",
        "The distance between the microphones. It matters only for the built-in round head.",
        4,
        40,
        unit="cm",
    )
    swapped: bool = setting(False, "Swap ears", "Tick if the first channel is the right ear.")
    field_of_view: float = setting(
        60.0, "Field of view", "How wide the camera sees, from side to side.", 10, 150, unit="°"
    )
    camera_delay: int = setting(
        100, "Camera delay", "How old a picture is when it arrives.", 0, 1000, unit="ms"
    )
    mirrored: bool = setting(False, "Mirrored", "Tick if the camera swaps left and right.")
    inverted: bool = setting(False, "Inverted", "Tick if the camera swaps top and bottom.")
    motors: Literal["servo", "stepper"] = setting(
        "servo",
        "Motors",
        "What is wired to the Arduino.",
        choices={"servo": "Hobby servos", "stepper": "Step and direction"},
    )
    pulse_per_degree: float = setting(
        10.0,
        "Pulse per degree",
        "How much the servo's pulse grows for each degree. Raise it if the head turns too little.",
        2,
        20,
        unit="µs",
        when=_SERVOS,
    )
    steps_per_turn: int = setting(
        3200,
        "Steps per turn",
        "Steps for one full turn of the head, counting microsteps and gears.",
        200,
        50_000,
        when=_STEPPERS,
    )
    reverse_pan: bool = setting(False, "Reverse turn", "Tick if the head turns the wrong way.")
    reverse_tilt: bool = setting(False, "Reverse tilt", "Tick if the head tilts the wrong way.")
    left: int = setting(80, "Furthest left", "The head never turns beyond this.", 0, 170, unit="°")
    right: int = setting(
        80, "Furthest right", "The head never turns beyond this.", 0, 170, unit="°"
    )
    down: int = setting(20, "Furthest down", "The head never tilts beyond this.", 0, 80, unit="°")
    up: int = setting(20, "Furthest up", "The head never tilts beyond this.", 0, 80, unit="°")
    speed: int = setting(
        180, "Top speed", "The head never moves faster than this.", 10, 360, unit="°/s"
    )
    gain: float = setting(
        5.0,
        "Gain",
        "Speed for each degree that the face is off centre. Lower it if the head overshoots.",
        0.5,
        15,
        unit="/s",
    )
    dead_band: float = setting(
        1.0,
        "Dead band",
        "The head keeps still while the face is this close to the centre.",
        0.2,
        10,
        unit="°",
    )


@dataclass(frozen=True)
class Profile:
    settings: HeadSettings = field(default_factory=HeadSettings)
    measured: Lookup | None = None  # None for the built-in sphere
    origin: str = ""  # where `measured` came from

    @cached_property
    def lookup(self) -> Lookup:
        return self.measured or sphere(self.settings.width / 100)
