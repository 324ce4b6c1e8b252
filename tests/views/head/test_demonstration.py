"""The Head tab on a laptop, and before an audience."""

import threading
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from scipy.signal import fftconvolve, resample_poly

from neucube_gui.hardware.control.controller import Mode
from neucube_gui.hardware.devices.microphones import SoundCard
from neucube_gui.hardware.geometry.pose import AHEAD, Pose
from neucube_gui.hardware.profile_file import read_profile
from neucube_gui.hardware.simulation.acoustics import nearest
from neucube_gui.hardware.simulation.room import TRUTH
from neucube_gui.hardware.simulation.scenery import photograph
from neucube_gui.hardware.vision import yunet_file
from neucube_gui.views.head.detector_panel import DetectorPanel
from neucube_gui.views.widgets.file_dialogs import own_folder
from neucube_gui.views.widgets.theme import GREEN
from support.head_onnx import white_patch_finder
from support.head_rigs import INPUT
from support.head_scenes import bare_microphones, pcm, simulated_voice
from support.user import count_like, pause


@pytest.fixture
def model_page(tmp_path, monkeypatch):
    """A server on this computer, with a stand-in for YuNet."""
    (served := tmp_path / "net.onnx").write_bytes(white_patch_finder())
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/net.onnx"
    download = yunet_file.Download(url, sha256(served.read_bytes()).hexdigest())
    monkeypatch.setattr(yunet_file, "YUNET", download)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield served
    server.shutdown()
    server.server_close()
    (own_folder("models") / yunet_file.YUNET_NAME).unlink(missing_ok=True)


@pytest.fixture
def webcam(monkeypatch, model_page):
    """It sees someone 15° to its right."""
    picture = photograph(AHEAD, [Pose(15)], TRUTH)
    capture = Mock(read=lambda: (not threading.Event().wait(0.03), picture), get=lambda _: 30)
    monkeypatch.setattr("cv2.VideoCapture", lambda number: capture)


def speak_from(server, azimuth):
    bare, voice = bare_microphones(0.08), simulated_voice(0, seconds=40)[:, 0]
    sound = fftconvolve(voice[None], bare.impulses[nearest(bare, azimuth)], axes=1).T
    noise = np.random.default_rng(0).normal(0, 0.001, sound.shape)
    server.hush()
    server.play(pcm(resample_poly(sound + noise, 441, 160)))
    pause(700)


def test_this_computer_is_calibrated_and_pans_to_the_speaker(
    opened, sound_server, webcam, tmp_path
):
    user, tab = opened
    user.choose(tab.source, "This computer")
    user.wait()
    assert not tab.devices.motors.isVisible()
    user.choose(tab.devices.microphones.picker, INPUT)
    user.connect(tab.devices.microphones)
    speak_from(sound_server, 90)
    user.wait_until(lambda: "Calibrate" in tab.heard.text())
    user.click("Calibrate…")
    for azimuth, button in ((90, "Next >"), (-90, "Finish and save…")):
        speak_from(sound_server, azimuth)
        user.click("Listen", page := tab.wizard.currentPage())
        user.wait_until(page.isComplete)
        assert "cm apart" in page.outcome.text(), page.trouble.message.text()
        if azimuth < 0:
            user.next_file(tmp_path / "laptop.json")
        user.click(button, tab.wizard)
    user.wait()
    assert read_profile(tmp_path / "laptop.json").settings.spacing == pytest.approx(8, abs=0.3)
    speak_from(sound_server, 60)
    user.wait_until(lambda: abs((tab.link.status.estimate.azimuth or 0) - 60) < 5)

    user.next_answer("No")
    user.connect(tab.devices.camera)
    speak_from(sound_server, 15)
    user.click("Start")
    user.wait_until(lambda: tab.link.status.mode == Mode.TRACKING and tab.link.facing.pan > 13)
    left, middle, _ = np.array_split(user.pixels(tab.camera), 3, axis=1)
    assert count_like(middle, GREEN) > 200 + count_like(left, GREEN)
    assert tab.pose.text().startswith("Picture: turned 1")


def test_yunet_is_offered_once_checked_and_then_the_default(opened, webcam, model_page):
    user, tab = opened
    detector, genuine = tab.settings.detector, model_page.read_bytes()
    user.choose(tab.source, "This computer")
    model_page.write_bytes(genuine + b"tampered")
    user.next_answer("Yes")
    user.connect(tab.devices.camera)
    user.wait_until(lambda: "checksum is wrong" in user.error_message)
    assert not (own_folder("models") / yunet_file.YUNET_NAME).exists()
    user.wait_until(lambda: tab.devices.camera.connected)
    user.click("Disconnect", tab.devices.camera)
    user.wait_until(lambda: not tab.devices.camera.connected)
    user.connect(tab.devices.camera)  # and no question stops it

    user.tab(tab.side, "Settings")
    model_page.unlink()
    user.next_answer("Yes")
    user.click("Get YuNet…")
    user.wait_until(lambda: "could not be fetched (HTTP Error 404" in user.error_message)
    assert detector.name.text() == "Detector: Viola-Jones"
    model_page.write_bytes(genuine)
    user.next_answer("Yes")
    user.click("Get YuNet…")
    user.wait_until(lambda: detector.name.text() == "Detector: YuNet")
    next_time = DetectorPanel(tab.link)
    user.wait_until(lambda: next_time.name.text() == "Detector: YuNet")


def test_the_room_can_be_heard_and_holds_a_second_speaker(opened):
    user, tab = opened
    ear = SoundCard(INPUT)  # it hears what is played
    QTest.keyClick(tab.room.aloud, Qt.Key.Key_Space)
    user.wait_until(lambda: abs(ear.listen()).max(initial=0) > 0.05)
    QTest.keyClick(tab.room.partner, Qt.Key.Key_Space)
    place = tab.compass.place_of(-60).toPoint()
    QTest.mouseClick(tab.compass, Qt.MouseButton.LeftButton, pos=place)
    assert (tab.link.scene.speaker.pan, tab.link.scene.partner.pan) == (45, -60)
    user.click("Start")
    user.wait_until(lambda: tab.link.status.mode == Mode.TRACKING and tab.link.facing.pan < -58)
    user.choose(tab.source, "My own head")
    assert not tab.room.aloud.isChecked()
    user.wait_until(lambda: len(sound := ear.listen()) and not sound.any())
    ear.close()


def test_the_sketch_is_exported(opened, tmp_path):
    user, tab = opened
    user.choose(tab.source, "My own head")
    user.next_file(tmp_path)
    user.click("Export the sketch…")
    user.wait()
    assert "Uno R3" in (tmp_path / "head" / "head.ino").read_text()
