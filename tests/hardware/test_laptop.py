"""Bare microphones and a camera that stay where they are."""

from unittest.mock import Mock

import numpy as np
import pytest
from scipy.io import wavfile

from neucube_gui.common.errors import InputError
from neucube_gui.hardware.audio.spectra import channels_are_copies
from neucube_gui.hardware.audio.wav import read_wav
from neucube_gui.hardware.control.controller import Mode
from neucube_gui.hardware.devices.panning import PanningPicture
from neucube_gui.hardware.geometry.pose import Pose
from neucube_gui.hardware.localisation.localiser import Localiser
from neucube_gui.hardware.profile import HeadSettings, Profile
from neucube_gui.hardware.simulation.acoustics import in_a_room
from neucube_gui.hardware.simulation.room import RoomScene
from neucube_gui.hardware.simulation.run import SimulatedRun
from support import head_scenes as scenes

VOICE = [scenes.simulated_voice(0, seconds=8)[:, 0]]


def room_of(spacing):
    return in_a_room(scenes.bare_microphones(spacing), 0.35, 6)


def laptop(scene, spacing=8):
    profile = Profile(HeadSettings(mounting="bare", spacing=spacing))
    trial = SimulatedRun(scene, room_of(0.08), profile)
    trial.head.attach("motors", PanningPicture(lambda: trial.now))
    trial.head.follow()
    return trial


@pytest.mark.parametrize("spacing", [0.06, 0.2])
def test_a_short_calibration_finds_the_spacing_a_swap_and_a_slipped_sample(spacing):
    def fault(sound):
        return np.column_stack([sound[:, 1], np.roll(sound[:, 0], 1)])

    room = room_of(spacing)
    profile = scenes.calibrated_bare(room, VOICE, 0, fault)
    assert profile.settings.swapped and profile.settings.slip == pytest.approx(-62, abs=8)
    assert profile.settings.spacing == pytest.approx(100 * spacing, rel=0.04)
    within = (abs(room.azimuths) <= 60) & (room.azimuths % 30 == 0)
    cases = scenes.segments(VOICE, room.azimuths[within], room.impulses[within], None, 3, 0)
    heard = [(azimuth, fault(sound)[:, ::-1]) for azimuth, sound in cases]
    assert scenes.errors_of(Localiser(profile.lookup), heard).reshape(-1, 3).mean(axis=1).max() < 5


@pytest.mark.parametrize(("direction", "mode"), [(20, Mode.TRACKING), (-60, None)])
def test_the_picture_pans_to_the_voice_while_the_senses_stay(direction, mode):
    trial = laptop(RoomScene(Pose(direction, 5)))
    trial.run(4)
    status = trial.head.status
    assert trial.room.facing == (0, 0) and not status.deaf
    assert status.pose.pan == pytest.approx(direction, abs=1.5 if mode else 5)
    assert (status.mode == Mode.TRACKING) == bool(mode)


def test_before_calibration_no_direction_is_claimed_and_a_face_is_followed():
    trial = laptop(RoomScene(Pose(20, 5)), spacing=0)
    trial.run(3)
    assert trial.head.status.estimate.azimuth is None
    assert trial.head.status.pose.distance(Pose(20, 5)) < 2


def test_nearly_equal_channels_are_mono_and_still_give_sounds_to_teach(tmp_path):
    random, trial = np.random.default_rng(0), laptop(RoomScene(Pose(20), "Claps"))

    def nearly(sound):
        return sound[:, [0, 0]] * (1, 0.9) + random.normal(0, 3e-5, sound.shape)

    trial.head.attach("microphones", Mock(rate=16000, listen=lambda: nearly(trial.room.listen())))
    trial.head.catching = True
    trial.run(0.5)
    for _ in range(20):
        trial.run(0.2)
        assert trial.head.status.mono and trial.head.status.estimate.azimuth is None
    assert len(trial.head.news) >= 2
    wavfile.write(
        path := tmp_path / "mono.wav", 16000, scenes.pcm(nearly(scenes.simulated_voice(0)))
    )
    with pytest.raises(InputError, match="mono"):
        read_wav(path)


def test_real_stereo_from_dead_ahead_is_not_mono():
    room = in_a_room(scenes.bare_microphones(0.06), 0.3, 15)
    ahead = room.azimuths == 0
    cases = scenes.segments(VOICE, room.azimuths[ahead], room.impulses[ahead], None, 10, 0)
    assert not any(channels_are_copies(sound) for _, sound in cases)


def test_two_speakers_take_turns_and_the_head_goes_from_one_to_the_other():
    trial = SimulatedRun(RoomScene(Pose(40), partner=Pose(-40)))
    trial.head.follow()
    assert [round(trial.run(seconds)[-1, 0] / 40, 1) for seconds in (5, 6, 6)] == [1, -1, 1]
