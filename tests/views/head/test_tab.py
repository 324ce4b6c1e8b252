"""The Head tab, worked by mouse and keyboard."""

import os

import numpy as np
import pytest
from PySide6.QtCore import QRect, QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from scipy.io import wavfile

from neucube_gui.engine.model.steps import Step
from neucube_gui.hardware.audio.hrtf import AZIMUTHS, sphere_responses
from neucube_gui.hardware.control.controller import Mode
from neucube_gui.hardware.geometry.pose import Pose
from neucube_gui.hardware.profile import HeadSettings, Profile
from neucube_gui.hardware.profile_file import profile_bytes, read_profile
from neucube_gui.views.widgets.theme import GREEN, ORANGE, apply_theme
from support.head_onnx import white_patch_finder
from support.head_rigs import INPUT, PAN_SERVO
from support.head_scenes import pcm, simulated_voice, write_video
from support.user import count_like, pause, pixels_of


def centred(tab):
    link = tab.link
    return link.status.mode == Mode.TRACKING and link.facing.distance(link.scene.speaker) < 2


def tick(box):
    QTest.keyClick(box, Qt.Key.Key_Space)
    assert box.isChecked()


def on_screen(widget):
    return QRect(widget.mapToGlobal(widget.rect().topLeft()), widget.size())


def use_real_devices(user, tab):
    user.choose(tab.source, "My own head")
    user.wait()


def test_the_head_finds_the_speaker_wherever_they_are_dragged(opened):
    user, tab = opened
    user.wait_until(lambda: "° to the right" in tab.heard.text())
    assert tab.link.facing == Pose(0, 0)
    user.click("Start")
    user.wait_until(lambda: centred(tab))
    assert tab.doing.text() == "Following the face"
    assert count_like(user.pixels(tab.camera), GREEN) > 200

    QTest.mousePress(tab.compass, Qt.MouseButton.LeftButton, pos=tab.compass.place_of(45).toPoint())
    there = tab.compass.place_of(-40).toPoint()
    QTest.mouseMove(tab.compass, there)
    QTest.mouseRelease(tab.compass, Qt.MouseButton.LeftButton, pos=there)
    QTest.keyClick(tab.compass, Qt.Key.Key_Left)
    assert tab.room.direction.value() == -45
    user.wait_until(lambda: centred(tab) and "° left" in tab.pose.text())
    user.wait_until(lambda: count_like(user.pixels(tab.compass), ORANGE) > 100)
    user.wait_until(lambda: count_like(user.pixels(tab.errors), GREEN) > 150)
    assert max(bar.value() for bar in tab.meters.bars) > -70


@pytest.mark.parametrize("how", ["button", "escape", "dialog", "leaving"])
def test_stop_always_halts_the_motors(opened, how):
    user, tab = opened
    user.tab(tab.side, "Settings")
    user.type(user.setting("speed"), 10)
    user.click("Start")
    user.wait_until(lambda: tab.link.facing.pan > 1 and "Stopped" not in tab.doing.text())
    if how == "button":
        user.click("Stop")
    elif how == "escape":
        QTest.keyClick(user.window.windowHandle(), Qt.Key.Key_Escape)
    elif how == "dialog":
        user.next_dialog(lambda dialog: dialog.reject())
        user.click("Open lookup…")
    else:
        user.tab(user.window.tabs, user.window.tabs.tabText(0))
        user.tab(user.window.tabs, "Head")
    user.wait_until(lambda: tab.doing.text().startswith("Stopped"))
    there = tab.link.facing
    pause(400)
    assert tab.link.facing == there and there.pan < 40


def test_jogging_moves_the_head(opened):
    user, tab = opened
    for name, pose in (("Right", (5, 0)), ("Down", (5, -5)), ("Left", (0, -5)), ("Ahead", (0, 0))):
        user.click(name)
        user.wait_until(lambda pose=pose: tab.link.status.pose == pose)
    assert tab.pose.text() == "Head: turned 0°, tilted 0°"


def test_the_maps_show_the_voice_in_either_theme_and_can_be_saved(opened, tmp_path):
    user, tab = opened
    user.tab(tab.below, "Hearing maps")
    apply_theme("Dark")
    user.wait_until(
        lambda: abs(AZIMUTHS[tab.maps.handle["joint"].image.sum(axis=1).argmax()] - 45) < 5
    )
    assert np.median(user.pixels(tab.compass)) < 60
    path = tmp_path / "maps.png"
    user.next_dialog(lambda options: (user.next_file(path), options.accept()))
    user.click(tab.maps.save_button)
    user.wait_until(path.exists)
    assert count_like(pixels_of(QImage(str(path))), "#5ec962") > 0  # the colour of many votes
    before = tab.maps.handle["joint"].image
    user.wait_until(lambda: not np.array_equal(tab.maps.handle["joint"].image, before))


def test_files_replace_the_room_the_lookup_and_the_detector(opened, tmp_path):
    user, tab = opened
    narrow = sphere_responses(0.09)
    np.savez(
        path := tmp_path / "<b>.npz", ir=narrow.impulses, azimuth_deg=narrow.azimuths, fs=16000
    )

    def hears(azimuth):
        user.wait_until(lambda: abs((tab.link.status.estimate.azimuth or 0) - azimuth) < 3)

    user.next_file(path)
    user.click("Open room…")
    hears(23)  # the wider built-in head misjudges this one
    user.tab(tab.side, "Settings")
    user.next_file(path)
    user.click("Open lookup…")
    hears(45)
    assert tab.settings.lookup.text() == "Lookup: <b>.npz"
    user.click("Built-in lookup")
    hears(23)

    user.next_file(path)
    user.click("Open a file…")
    user.wait_until(lambda: "not a YuNet face model" in user.error_message)
    (path := tmp_path / "net.onnx").write_bytes(white_patch_finder())
    user.next_file(path)
    user.click("Open a file…")
    user.wait_until(lambda: tab.link.status.face)  # the stand-in takes the pale wall for one
    user.click("Viola-Jones")
    user.wait_until(lambda: not tab.link.status.face)


def test_the_wizard_mends_wrong_settings_and_saves_a_profile(opened, tmp_path):
    user, tab = opened
    user.tab(tab.side, "Settings")
    tick(user.setting("swapped"))
    user.type(user.setting("field_of_view"), 90)
    user.tab(tab.side, "Set-up")

    def walk(wizard):
        for action in ("Listen", "Move", "Try limits", "Measure", "Measure"):
            page = wizard.currentPage()
            if action == "Try limits":
                for side in ("left", "right"):
                    user.type(user.setting(side, page), 30)
            user.click(action, page)
            assert not wizard.button(wizard.WizardButton.NextButton).isEnabled()
            user.wait_until(page.isComplete)
            assert page.outcome.text(), page.trouble.message.text()
            if wizard.nextId() < 0:
                user.next_file(tmp_path / "head.json")
            user.click("Next >" if wizard.nextId() >= 0 else "Finish and save…", wizard)

    user.click("Calibrate…")
    assert not any(
        on_screen(tab.wizard).intersects(on_screen(w)) for w in (tab.camera, tab.compass)
    )
    walk(tab.wizard)
    user.wait()
    saved = read_profile(tmp_path / "head.json")
    assert not saved.settings.swapped and saved.settings.left == 30
    assert saved.settings.field_of_view == pytest.approx(60, abs=3)
    assert saved.measured.azimuths.tolist() == [-30, -15, 0, 15, 30]
    assert tab.profile.state.text() == "head.json"


def test_cancelling_the_wizard_stops_the_head_and_changes_nothing(opened):
    user, tab = opened
    before = tab.link.profile

    def walk(wizard):
        user.click("Next >", wizard)
        tick(user.setting("reverse_pan", wizard.currentPage()))
        user.click("Move", wizard)
        user.wait_until(lambda: tab.link.facing.pan < -1)
        user.click("Cancel", wizard)

    user.click("Calibrate…")
    walk(tab.wizard)
    user.wait_until(lambda: tab.link.status.progress is None)
    assert tab.link.profile == before


def test_a_real_heads_profile_is_kept_apart_and_a_failed_save_spoils_nothing(
    opened, tmp_path, monkeypatch
):
    user, tab = opened
    use_real_devices(user, tab)
    tab.link.edit("left", 25)
    assert "unsaved changes" in tab.profile.state.text()
    user.next_file(path := tmp_path / "mine.json")
    user.click("Save…", tab.profile)
    user.wait()
    assert QSettings().value("head/profile") == str(path)
    user.choose(tab.source, "Simulated room")
    assert tab.link.profile.settings.left == 80

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr("neucube_gui.views.head.profile_panel.ask_to_save", lambda *_: path)
    user.click("Save…", tab.profile)
    user.wait()
    assert "No space left" in user.error_message
    user.next_file(path)
    user.click("Open…")
    user.wait()
    assert tab.link.profile.settings.left == 25


def test_a_real_head_starts_with_its_last_profile(opened, tmp_path):
    user, tab = opened
    (path := tmp_path / "mine.json").write_bytes(profile_bytes(Profile(HeadSettings(left=25))))
    QSettings().setValue("head/profile", str(path))
    use_real_devices(user, tab)
    assert tab.link.profile.settings.left == 25 and tab.profile.state.text() == "mine.json"


def test_real_devices_open_on_a_click_and_survive_unplugging(opened, sound_server, uno):
    user, tab = opened
    devices = tab.devices
    user.click("Left")
    user.wait_until(lambda: tab.link.status.pose.pan == -5)
    use_real_devices(user, tab)
    assert not tab.link.status.parts
    assert not user.error_message
    user.choose(devices.microphones.picker, INPUT)
    user.connect(devices.microphones)
    user.choose(devices.motors.picker, "Another port…")
    user.next_dialog(lambda dialog: (dialog.setTextValue(uno.port), dialog.accept()))
    user.connect(devices.motors)
    assert tab.link.status.pose == (0, 0)  # and not where the simulated head was
    sound_server.play(pcm(simulated_voice(40, 44100, 30)))
    user.click("Start")
    user.wait_until(lambda: tab.link.status.pose.pan > 30)
    assert uno.next_widths(PAN_SERVO, 1)[0] > 1790

    for rig, row in ((uno, devices.motors), (sound_server, devices.microphones)):
        rig.unplug()
        user.wait_until(lambda row=row: "unplugged" in user.error_message and not row.connected)
        assert tab.link.status.mode == Mode.STOPPED
        rig.plug_in()
        user.connect(row)
        assert not user.error_message and tab.link.status.pose.pan > 30
        user.click("Start")
        user.wait_until(lambda: tab.link.status.mode != Mode.STOPPED)


def test_recordings_stand_in_for_the_microphones_and_the_camera(opened, tmp_path):
    user, tab = opened
    use_real_devices(user, tab)
    wavfile.write(tmp_path / "talk.wav", 48000, pcm(simulated_voice(-25, 48000, 2)))
    write_video(tmp_path / "walk.avi", 10 * [Pose(10)])
    for row, option, name in (
        (tab.devices.microphones, "WAV file…", "talk.wav"),
        (tab.devices.camera, "Video file…", "walk.avi"),
    ):
        user.choose(row.picker, option)
        user.next_file(tmp_path / name)
        user.connect(row)
    user.wait_until(lambda: "25° to the left" in tab.heard.text() and tab.link.status.face)
    assert tab.link.status.face_bearing.pan == pytest.approx(10, abs=1)
    user.click("Disconnect", tab.devices.camera)
    user.wait_until(lambda: tab.link.status.parts == ("microphones",))


def test_taught_sounds_are_recognised_live(opened, tmp_path):
    user, tab = opened
    teaching = tab.teaching
    user.tab(tab.below, "Teach sounds")
    assert not teaching.recognise.isEnabled()

    def make(sound):
        user.choose(tab.room.sound, "Silence")
        pause(500)
        user.choose(tab.room.sound, sound)

    for count, sound in ((6, "Claps"), (12, "Whistles")):
        make(sound)
        user.type(teaching.name, f"<i>{sound}")
        user.click("Record")
        user.wait_until(lambda count=count: len(teaching.sounds) >= count)
        user.click("Recording…")
    user.click("Remove last")
    assert teaching.tally.text() == "<i>Claps: 6, <i>Whistles: 5"
    assert not list(tmp_path.iterdir())
    user.next_file(tmp_path / "sounds.npz")
    user.click("Save and open…")
    user.wait_until(lambda: user.workflow.dataset is not None)
    user.window.session.run(Step.TRAIN_CLASSIFIER)
    user.wait()
    user.tab(user.window.tabs, "Head")

    for sound in ("Claps", "Whistles"):
        make(sound)
        user.click(teaching.recognise)
        user.wait_until(teaching.answer.text)
        assert teaching.answer.text().startswith(f"<i>{sound} (")
        user.wait_until(lambda: count_like(user.pixels(teaching.cube), ORANGE) > 300)
        user.click(teaching.recognise)


def test_closing_asks_about_a_real_heads_unsaved_limits(opened):
    user, tab = opened
    use_real_devices(user, tab)
    tab.link.edit("right", 15)
    user.choose(tab.source, tab.source.itemText(0))
    user.next_answer("No")
    assert not user.window.close()


def test_closing_asks_about_unsaved_sounds(opened, tmp_path):
    user, tab = opened
    user.tab(tab.below, "Teach sounds")
    user.choose(tab.room.sound, "Claps")
    user.type(tab.teaching.name, "clap")
    user.click("Record")
    assert not tab.teaching.name.isEnabled()
    user.wait_until(lambda: tab.teaching.sounds)
    user.click("Recording…")
    user.next_answer("Cancel")
    user.click("Remove all")
    user.next_answer("Cancel")
    assert not user.window.close() and tab.teaching.name.isEnabled() and tab.teaching.sounds

    def save(box):
        user.next_file(tmp_path / "sounds.npz")
        user.click("Save", box)

    user.next_dialog(save)
    assert user.window.close()
    assert np.load(tmp_path / "sounds.npz")["y"].tolist() == ["clap"] * len(tab.teaching.sounds)
