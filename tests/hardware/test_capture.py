"""Real PortAudio and real OpenCV capture, and what the head does when a device goes."""

import subprocess
import sys
import threading
import time
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.signal import correlate

from neucube_gui.common.errors import InputError
from neucube_gui.hardware.control.controller import Mode
from neucube_gui.hardware.control.head import Head
from neucube_gui.hardware.devices import microphones
from neucube_gui.hardware.devices.arduino import Board
from neucube_gui.hardware.devices.camera import Video
from neucube_gui.hardware.devices.microphones import SoundCard, sound_inputs
from neucube_gui.hardware.geometry.pose import Pose
from neucube_gui.hardware.profile import HeadSettings, Profile
from support.head_rigs import INPUT, PAN_SERVO, eventually
from support.head_scenes import pcm, simulated_voice, write_video

pytestmark = pytest.mark.slow


def test_a_known_stereo_signal_comes_through_portaudio_bit_for_bit(sound_server):
    assert INPUT in sound_inputs()
    card = SoundCard(INPUT)
    assert card.rate == 44100
    left = np.random.default_rng(0).integers(-9000, 9000, 4410, np.int16)
    burst = np.column_stack([left, np.roll(left, 12)])
    sound_server.play(np.tile(burst, (300, 1)))  # repeated, as a busy computer may drop a block
    heard = []

    def holds_the_burst():
        heard.append(card.listen() * 32768)
        sound = np.concatenate(heard)[-3 * len(burst) :]
        if len(sound) < len(burst):
            return False
        start = correlate(sound[:, 0], left.astype(float), "valid").argmax()
        return np.array_equal(sound[start:][: len(burst)], burst)

    eventually(holds_the_burst, lambda: time.sleep(0.1))
    card.close()


@pytest.mark.parametrize("part", ["microphones", "motors"])
def test_unplugging_mid_turn_stops_the_head_and_it_can_go_on(sound_server, uno, part):
    settings = HeadSettings(speed=10)
    head = Head(Profile(settings))

    def step():
        time.sleep(0.03)
        head.step(time.monotonic())

    def connect():
        if head.microphones is None:
            head.attach("microphones", SoundCard(INPUT))
            sound_server.play(pcm(simulated_voice(-60, 44100, 30)))
        if head.motors is None:
            head.attach("motors", Board(uno.port, settings, head.status.pose))
        head.follow()

    connect()
    eventually(lambda: head.status.pose.pan < -2, step)
    assert head.status.mode == Mode.TURNING
    (rig := sound_server if part == "microphones" else uno).unplug()
    [lost] = eventually(lambda: head.news, step)
    assert lost.part == part and "unplugged" in lost.description
    assert head.status.mode == Mode.STOPPED and getattr(head, part) is None
    if part == "microphones":
        assert np.ptp(uno.next_widths(PAN_SERVO, 25, step)) < 20
    rig.plug_in()
    before = head.status.pose.pan
    connect()
    eventually(lambda: head.status.pose.pan < before - 3, step)
    head.close()


def test_an_absent_input_is_named(sound_server):
    with pytest.raises(InputError, match="“USB ears” is not plugged in"):
        SoundCard("USB ears")


def test_without_portaudio_only_microphones_are_missing():
    script = """
import ctypes.util
ctypes.util.find_library = lambda name: None
from neucube_gui.hardware.devices import microphones
from neucube_gui.hardware.simulation import run
assert run.final_error() < 2
try:
    microphones.sound_inputs()
except microphones.InputError as error:
    print(error)
"""
    assert "libportaudio2" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_video_plays_round_and_round_until_its_file_goes(tmp_path):
    video = Video(write_video(path := tmp_path / "vidéo.avi", [Pose(pan) for pan in range(4)]))
    for _ in range(10):
        assert eventually(video.look).pixels.shape == (480, 640, 3)
    path.unlink()
    with pytest.raises(InputError, match="stopped sending"):
        eventually(lambda: video.look() and False)
    video.close()


def test_a_camera_that_hangs_is_reported_without_waiting_for_it(monkeypatch):
    freed, pictures = threading.Event(), [np.zeros((1080, 1920, 3), np.uint8)]

    def read():
        return (True, pictures.pop()) if pictures else (not freed.wait(), None)

    capture = Mock(read=read, get=lambda _: 30)
    monkeypatch.setattr("cv2.VideoCapture", lambda number: capture)
    camera = Video(0)
    assert camera.look().pixels.shape == (360, 640, 3)
    with pytest.raises(InputError, match="Camera 1 stopped sending"):
        eventually(camera.look)
    camera.close()
    freed.set()
    eventually(lambda: capture.release.called)


def test_what_is_no_video_is_refused(tmp_path):
    (path := tmp_path / "notes.mp4").write_bytes(np.random.default_rng(0).bytes(5000))
    with pytest.raises(InputError, match="gives no picture"):
        Video(path)


def test_a_mono_input_is_listed_and_heard_as_two_equal_ears(sound_server, monkeypatch):
    listed = microphones._inputs  # the sound server offers any number of channels
    monkeypatch.setattr(
        microphones, "_inputs", lambda sd: {INPUT: listed(sd)[INPUT] | {"max_input_channels": 1}}
    )
    assert sound_inputs()[INPUT].endswith("mono")
    card = SoundCard(INPUT)
    sound_server.play(pcm(simulated_voice(60, 44100, 30)))
    [sound] = eventually(lambda: [each for each in [card.listen()] if each.any()])
    assert np.array_equal(*sound.T)
    card.close()
