"""Calibration of simulated heads that have known faults."""

import numpy as np
import pytest

from neucube_gui.hardware.audio.hrtf import sphere_responses
from neucube_gui.hardware.audio.hrtf_files import read_responses
from neucube_gui.hardware.control import calibration
from neucube_gui.hardware.control.head import STEP_SECONDS
from neucube_gui.hardware.devices.base import CameraFrame
from neucube_gui.hardware.geometry.pose import Pose
from neucube_gui.hardware.localisation.localiser import Localiser
from neucube_gui.hardware.profile import HeadSettings, Profile
from neucube_gui.hardware.simulation.acoustics import in_a_room
from neucube_gui.hardware.simulation.room import RoomScene
from neucube_gui.hardware.simulation.run import SimulatedRun
from support import head_scenes as scenes

pytestmark = pytest.mark.slow


def faulty(scene, ears=None, eye=None, responses=None, **settings):
    trial = SimulatedRun(scene, responses, Profile(HeadSettings(**settings)))
    listen, look = trial.room.listen, trial.room.look
    if ears:
        trial.room.listen = lambda: ears(listen())
    if eye:
        trial.room.look = lambda: CameraFrame(eye(look().pixels), trial.now)
    return trial


def finding(trial, task):
    trial.run(0.2)
    trial.head.begin(task(trial.head))
    while not trial.head.news:
        trial.run(STEP_SECONDS)
    return trial.head.news.pop()


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("believed", [False, True])
def test_swapped_ears_are_found(swapped, believed):
    trial = faulty(
        RoomScene(Pose(60)), swapped and (lambda sound: sound[:, ::-1]), swapped=believed
    )
    assert finding(trial, calibration.check_microphones).profile.settings.swapped == swapped


@pytest.mark.parametrize(
    ("scene", "fault", "words"),
    [
        (RoomScene(), lambda sound: sound / 1000, "Almost nothing"),
        (RoomScene(), lambda sound: sound * (1, 0.001), "Only one microphone"),
        (RoomScene(), lambda sound: sound[:, [0, 0]], "same microphone"),
        (RoomScene(), lambda sound: (sound * 30).clip(-1, 1), "too loud"),
        (RoomScene(Pose(0)), None, "from the middle"),
        (RoomScene(sound="Silence", noise=10), None, "No clear sound"),
    ],
)
def test_faulty_microphones_are_explained(scene, fault, words):
    found = finding(faulty(scene, fault), calibration.check_microphones)
    assert words in found.description and found.profile is None


def test_duplicated_channels_give_no_live_direction():
    trial = faulty(RoomScene(), lambda sound: sound[:, [0, 0]])
    trial.run(2)
    assert trial.head.status.mono and trial.head.status.estimate.azimuth is None


@pytest.mark.parametrize(
    ("eye", "field", "mirrored", "inverted"),
    [
        (None, 60, False, False),
        (lambda pixels: pixels[:, ::-1], 60, True, False),
        (lambda pixels: pixels[120:360, 160:480][::-1, ::-1], 32.2, True, True),
    ],
)
def test_the_camera_is_measured(eye, field, mirrored, inverted):
    trial = faulty(RoomScene(Pose(5)), eye=eye, field_of_view=90, camera_delay=0)
    measured = finding(trial, calibration.measure_camera).profile.settings
    assert measured.field_of_view == pytest.approx(field, rel=0.04)
    assert measured.camera_delay == pytest.approx(100, abs=20)
    assert (measured.mirrored, measured.inverted) == (mirrored, inverted)


def test_a_covered_camera_is_explained():
    found = finding(faulty(RoomScene(), eye=np.zeros_like), calibration.measure_camera)
    assert "did not slide" in found.description


def test_a_measured_lookup_absorbs_a_wide_head_uneven_gain_and_a_slipped_sample():
    def spoiled(sound):
        return np.column_stack([sound[:, 0], 2 * np.roll(sound[:, 1], 1)])

    wide = in_a_room(sphere_responses(0.26), 0.3, 6)
    found = finding(faulty(RoomScene(Pose(0)), spoiled, responses=wide), calibration.measure_lookup)
    cases = [
        (a, spoiled(scenes.simulated_voice(a, seconds=0.5, width=0.26))) for a in range(-70, 71, 20)
    ]
    assert scenes.errors_of(Localiser(found.profile.lookup), cases).mean() < 2
    assert scenes.errors_of(Localiser(Profile().lookup), cases).mean() > 8


def test_a_lookup_measured_in_a_real_room_locates_real_speech(reference):
    room = read_responses(reference / "head" / "brir_cortex_office.npz")
    lookup = finding(
        faulty(RoomScene(Pose(0)), responses=room), calibration.measure_lookup
    ).profile.lookup
    speech = scenes.talkers(reference / "head")
    cases = scenes.segments(speech, room.azimuths, room.impulses, None, 2, seed=0)
    assert scenes.errors_of(Localiser(lookup), cases).mean() < 2


def test_a_motor_that_turns_the_wrong_way_gives_no_lookup():
    trial = faulty(RoomScene(Pose(0)), reverse_pan=True, left=30, right=30)
    found = finding(trial, calibration.measure_lookup)
    assert "motors' directions" in found.description and found.profile is None


def test_the_limits_are_visited_and_stop_ends_the_visit():
    trial = faulty(RoomScene(), left=20, right=10, down=4, up=6)
    trial.head.begin(calibration.show_limits(trial.head))
    poses = trial.run(8)
    assert (*poses.min(axis=0), *poses.max(axis=0)) == (-20, -4, 10, 6)
    trial.head.begin(calibration.show_limits(trial.head))
    there = trial.run(0.3)[-1]
    trial.head.stop()
    assert (trial.run(1) == there).all() and "Stopped" in trial.head.news[-1].description
