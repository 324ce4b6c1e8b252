"""The real sketch, compiled and run in simavr, and driven through pyserial."""

import numpy as np
import pytest
import serial

from neucube_gui.common.errors import InputError
from neucube_gui.hardware.devices.arduino import Board
from neucube_gui.hardware.devices.serial_protocol import BAUD, GREETING, framed, parsed
from neucube_gui.hardware.devices.sketch import export_sketch
from neucube_gui.hardware.geometry.pose import Pose
from neucube_gui.hardware.profile import HeadSettings
from support.head_rigs import PAN_SERVO, PAN_STEP, TILT_SERVO, TILT_STEP, compile_sketch, eventually

FAST = Pose(180, 180)
JITTER = 12  # microseconds: the pulses wait for other interrupts


def go(board, goal, speed=FAST, arrival=None):
    def there():
        board.move(goal, speed)
        return board.pose() == pytest.approx(arrival or goal)

    eventually(there)


@pytest.fixture
def ask(uno):
    with serial.Serial(uno.port, BAUD, timeout=30) as port:

        def exchange(line):
            port.write(line)
            return parsed(port.readline())

        eventually(lambda: exchange(GREETING) == ["HEAD", "1"])
        yield exchange


def test_servo_pulses_have_the_commanded_width_period_and_pace(uno):
    board = Board(uno.port, HeadSettings(reverse_tilt=True))
    go(board, Pose(45, 12), Pose(90, 90))
    assert uno.next_widths(PAN_SERVO, 8) == pytest.approx(1950, abs=JITTER)
    assert uno.next_widths(TILT_SERVO, 8) == pytest.approx(1380, abs=JITTER)
    starts, widths, _ = uno.pulses(PAN_SERVO).T
    assert np.diff(starts) == pytest.approx(20_000, abs=2 * JITTER)
    moving = (widths > 1530) & (widths < 1920)
    assert np.median(np.diff(widths[moving])) == pytest.approx(18, abs=1.5)  # 90°/s
    assert not len(uno.pulses(PAN_STEP))


def test_steppers_take_exactly_the_commanded_steps(uno):
    board = Board(uno.port, HeadSettings(motors="stepper", steps_per_turn=3600))
    go(board, Pose(20, -5))
    go(board, Pose(12, -5))
    pan, tilt = uno.pulses(PAN_STEP), uno.pulses(TILT_STEP)
    assert pan[:, 2].tolist() == [1] * 200 + [0] * 80
    assert tilt[:, 2].tolist() == [0] * 50
    assert pan[:, 1].min() >= 2  # the longest that common drivers need
    assert np.median(np.diff(pan[:, 0])) == pytest.approx(1e6 / 1800, rel=0.08)
    assert not len(uno.pulses(PAN_SERVO))


def test_goals_are_kept_within_limits_that_can_change(uno):
    board = Board(uno.port, HeadSettings(right=30, down=5))
    go(board, Pose(500, -500), arrival=Pose(30, -5))
    board.configure(HeadSettings(right=10, down=5))
    assert board.pose() == Pose(30, -5)
    go(board, Pose(500, 0), arrival=Pose(10, 0))
    assert uno.pulses(PAN_SERVO)[:, 1].max() < 1800 + JITTER


def test_stop_halts_a_move(uno):
    board = Board(uno.port, HeadSettings())
    board.move(Pose(80, 0), Pose(20, 20))
    eventually(lambda: board.pose().pan > 1)
    board.halt()
    pan = board.pose().pan
    assert pan < 80
    assert uno.next_widths(PAN_SERVO, 10, board.pose) == pytest.approx(1500 + 10 * pan, abs=JITTER)


def test_the_board_halts_half_a_second_after_the_host_falls_silent(uno):
    board = Board(uno.port, HeadSettings())
    board.move(Pose(80, 0), Pose(40, 40))
    assert uno.next_widths(PAN_SERVO, 50)[-10:] == pytest.approx(1700, abs=JITTER)
    assert board.pose().pan == pytest.approx(20, abs=0.5)


def test_the_board_checks_ranges_itself(uno, ask):
    assert ask(framed("M", 1500, 100, 1500, 100)) == ["ERR", "unset"]
    for bad in (
        (3, 0, 0, 0, 0, 0, 0),
        (1, 499, 2000, 1500, 1400, 1600, 1500),
        (2, 5, 4, 0, 0, 0, 0),
    ):
        assert ask(framed("C", *bad)) == ["ERR", "range"]
    assert not len(uno.pulses(PAN_SERVO))
    assert ask(framed("C", 1, 1000, 2000, 1500, 1400, 1600, 1500)) == ["AT", "1500", "1500"]
    for bad in ((2001, 9, 1500, 9), (1600, 9, 1399, 9), (1600, 0, 1500, 9), (1600, 9, 1500, 4001)):
        assert ask(framed("M", *bad)) == ["ERR", "range"]
    assert ask(framed("M", 2**32 + 1600, 100, 1500, 100)) == ["ERR", "range"]
    assert ask(framed("M", 1600)) == ask(framed("X")) == ["ERR", "command"]
    assert ask(framed("P")) == ["AT", "1500", "1500"]


def test_no_damaged_line_moves_the_motors(uno, ask):
    random = np.random.default_rng(0)
    ask(framed("C", 1, 1000, 2000, 1500, 1000, 2000, 1500))
    good = framed("M", 1900, 4000, 1100, 4000)[:-1]
    for trial in range(120):
        place = random.integers(len(good))
        line = (
            random.bytes(random.integers(100)),
            good[:place] + bytes([good[place] ^ 1 << random.integers(8)]) + good[place + 1 :],
            good[:place],
        )[trial % 3]
        assert ask(line.replace(b"\n", b"~") + b"\n")[0] == "ERR", line
    assert ask(framed("P")) == ["AT", "1500", "1500"]
    assert uno.pulses(PAN_SERVO)[:, 1] == pytest.approx(1500, abs=JITTER)


def test_an_unplugged_board_is_reported_and_resumes_where_it_was(uno):
    board = Board(uno.port, HeadSettings())
    go(board, Pose(-30, 5))
    uno.unplug()
    with pytest.raises(InputError, match="unplugged"):
        board.pose()
    board.close()
    with pytest.raises(InputError, match="Plug the board in"):
        Board(uno.port, HeadSettings())
    uno.plug_in()
    assert Board(uno.port, HeadSettings(), Pose(-30, 5)).pose() == Pose(-30, 5)
    assert uno.next_widths(PAN_SERVO, 3) == pytest.approx(1200, abs=JITTER)


@pytest.mark.parametrize(
    ("board", "supported"),
    [
        ("nano:cpu=atmega328", True),
        ("pro:cpu=16MHzatmega328", True),
        ("mega:cpu=atmega2560", False),
    ],
)
def test_the_exported_sketch_builds_for_the_boards_that_it_names(tmp_path, board, supported):
    (tmp_path / "head").mkdir()
    (mine := tmp_path / "head" / "head.ino").write_text("// my own changes")
    (build := tmp_path / "build").mkdir()
    fault = compile_sketch(export_sketch(tmp_path), board, build)
    assert not fault if supported else "needs an Arduino Uno R3" in fault
    assert mine.read_text() == "// my own changes"
