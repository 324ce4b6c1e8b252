"""The lines that pass between the app and the sketch in resources/head/head."""

import re
from dataclasses import dataclass
from functools import reduce

from ..profile import HeadSettings

VERSION = 1
BAUD = 115_200
GREETING = b"?\n"
KINDS = {"servo": 1, "stepper": 2}
_TOP_SPEED = 4000
_REPLY = re.compile(rb"(HEAD \d{1,4}|AT -?\d{1,5} -?\d{1,5}|ERR [a-z]+)\*(\d{1,3})\n")


def framed(command: str, *numbers: int) -> bytes:
    text = " ".join([command, *map(str, numbers)]).encode()
    return b"%s*%d\n" % (text, _checksum(text))


def parsed(line: bytes) -> list[str] | None:
    """The words of a reply, or None if it is garbled."""
    match = _REPLY.fullmatch(line)
    return match[1].decode().split() if match and int(match[2]) == _checksum(match[1]) else None


def _checksum(text: bytes) -> int:
    return reduce(lambda total, letter: (total * 31 + letter) % 256, text, 0)


@dataclass(frozen=True)
class Axis:
    """Between degrees and the board's units: microseconds of pulse, or steps."""

    centre: int
    per_degree: float  # negative for a reversed motor
    reach: int  # from the centre, that the board accepts
    ends: tuple[float, float]  # degrees

    @property
    def limits(self) -> list[int]:
        """Rounded inwards, so that a coarse step never passes an end."""
        return sorted(self._placed(int(end * self.per_degree)) for end in self.ends)

    def position(self, degrees: float) -> int:
        return self._placed(round(degrees * self.per_degree))

    def target(self, degrees: float) -> int:
        low, high = self.limits
        return min(max(self.position(degrees), low), high)

    def speed(self, degrees: float) -> int:
        return min(max(round(abs(degrees * self.per_degree)), 1), _TOP_SPEED)

    def degrees(self, position: int) -> float:
        return (position - self.centre) / self.per_degree + 0.0  # never -0.0

    def _placed(self, offset: int) -> int:
        return self.centre + min(max(offset, -self.reach), self.reach)


def axes_of(settings: HeadSettings) -> tuple[Axis, Axis]:
    servos = settings.motors == "servo"
    centre, reach = (1500, 1000) if servos else (0, 30_000)
    scale = settings.pulse_per_degree if servos else settings.steps_per_turn / 360
    pan = -scale if settings.reverse_pan else scale
    tilt = -scale if settings.reverse_tilt else scale
    return (
        Axis(centre, pan, reach, (-settings.left, settings.right)),
        Axis(centre, tilt, reach, (-settings.down, settings.up)),
    )
