"""The Arduino that drives the motors, over a serial port."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import serial
from serial.tools.list_ports import comports

from ...common.errors import InputError
from ..geometry.pose import AHEAD, Pose
from ..profile import HeadSettings
from .serial_protocol import BAUD, GREETING, KINDS, VERSION, axes_of, framed, parsed

_REPLY_SECONDS = 0.4
_TRIES = 4
_START_SECONDS = 5  # opening the port restarts an Uno, which then ignores it for about two
_LONGEST_REPLY = 40
_UPLOAD = "Upload the head's sketch to it, or choose another port."
_RECONNECT = "Check the USB cable and the power, then click Connect."


def serial_ports() -> dict[str, str]:
    """Labels, by what stays the same when a board comes back under another port's name."""
    ports = sorted(comports(), key=lambda port: port.vid is None)  # USB first
    return {port.serial_number or port.device: f"{port.name}: {port.description}" for port in ports}


class Board:
    """One command is in flight at a time, and each is answered with the motors' position."""

    def __init__(
        self,
        port: str,
        settings: HeadSettings,
        pose: Pose = AHEAD,
        waiting: Callable[[], object] = lambda: None,
    ) -> None:
        """`pose` is where the head is known to point: a board forgets that when it restarts.

        `waiting` is called during the handshake, and may raise to give up.
        """
        self._serial = _opened(port)
        self._kind, self._axes = settings.motors, axes_of(settings)
        try:
            self._greet(waiting)
            self._set_up([axis.position(at) for axis, at in zip(self._axes, pose, strict=True)])
        except BaseException:
            self._serial.close()
            raise

    def configure(self, settings: HeadSettings) -> None:
        axes = axes_of(settings)
        if (settings.motors, axes) != (self._kind, self._axes):
            positions = self._command("S")
            if settings.motors != self._kind:
                positions = [axis.centre for axis in axes]
            self._kind, self._axes = settings.motors, axes
            self._set_up(positions)

    def move(self, goal: Pose, speed: Pose) -> None:
        each = zip(self._axes, goal, speed, strict=True)
        numbers = (n for axis, to, pace in each for n in (axis.target(to), axis.speed(pace)))
        self._command("M", *numbers)

    def halt(self) -> None:
        self._command("S")

    def pose(self) -> Pose:
        positions = self._command("P")
        return Pose(*(axis.degrees(at) for axis, at in zip(self._axes, positions, strict=True)))

    def close(self) -> None:
        with suppress(InputError), _unplugging():
            self._serial.write(framed("S"))
        with suppress(OSError):
            self._serial.close()

    def _greet(self, waiting: Callable[[], object]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            waiting()
            match self._exchange(GREETING):
                case ["HEAD", version] if int(version) == VERSION:
                    return
                case ["HEAD", _]:
                    raise InputError(f"The board has another version of the sketch. {_UPLOAD}")
        raise InputError(f"The board on {self._serial.port} does not answer. {_UPLOAD}")

    def _set_up(self, positions: list[int]) -> None:
        each = zip(self._axes, positions, strict=True)
        self._command("C", KINDS[self._kind], *(n for axis, at in each for n in (*axis.limits, at)))

    def _command(self, command: str, *numbers: int) -> list[int]:
        """Every command is safe to repeat, so a garbled one is."""
        for _ in range(_TRIES):
            match self._exchange(framed(command, *numbers)):
                case ["AT", pan, tilt]:
                    return [int(pan), int(tilt)]
                case ["ERR", "unset"]:
                    raise InputError(
                        "The board restarted, which motors without a power supply of their own "
                        f"can cause. {_RECONNECT}"
                    )
                case ["ERR", reason] if reason != "garbled":
                    raise InputError(f"The board refused a command ({reason}). {_UPLOAD}")
        raise InputError(f"The board stopped answering. {_RECONNECT}")

    def _exchange(self, line: bytes) -> list[str] | None:
        with _unplugging():
            self._serial.read(self._serial.in_waiting)  # late answers to earlier lines
            self._serial.write(line)
            return parsed(self._serial.read_until(b"\n", _LONGEST_REPLY))


def _opened(port: str) -> serial.Serial:
    device = next((each.device for each in comports() if each.serial_number == port), port)
    try:
        return serial.Serial(
            device, BAUD, timeout=_REPLY_SECONDS, write_timeout=_REPLY_SECONDS, exclusive=True
        )
    except (OSError, ValueError) as error:
        advice = (
            "Ask for permission to use it: on Linux, to be added to the dialout group."
            if getattr(error, "errno", None) == errno.EACCES
            else "Plug the board in, close other programs that use it, and choose its port again."
        )
        raise InputError(f"The port {device} could not be opened. {advice}") from error


@contextmanager
def _unplugging() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # SerialException is one
        raise InputError(f"The board was unplugged. {_RECONNECT}") from error
