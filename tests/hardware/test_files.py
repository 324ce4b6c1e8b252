"""WAV files, lookups and profiles, whole and damaged."""

import json
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.io import wavfile

from neucube_gui.common.errors import InputError
from neucube_gui.hardware.audio.hrtf import Lookup, sphere_responses
from neucube_gui.hardware.audio.hrtf_files import read_responses
from neucube_gui.hardware.localisation.wav_file import locate_file
from neucube_gui.hardware.profile import HeadSettings, Profile
from neucube_gui.hardware.profile_file import profile_bytes, read_lookup, read_profile
from support.head_scenes import RATE, pcm, simulated_voice

VERSION_1 = Path(__file__).with_name("profile_version_1.json")
WIDE = sphere_responses(0.25, np.arange(-90.0, 91, 15))


def wav(folder, sound, rate=RATE):
    wavfile.write(folder / "sound.wav", rate, sound)
    return folder / "sound.wav"


def npz(folder, **changes):
    arrays = {"ir": WIDE.impulses, "azimuth_deg": WIDE.azimuths, "fs": RATE}
    np.savez(folder / "head.npz", **arrays | changes)
    return folder / "head.npz"


def sofa(folder, cartesian=False, delays=False):
    angles = np.radians(-WIDE.azimuths)
    with h5py.File(folder / "head.sofa", "w") as file:
        file["SourcePosition"] = np.column_stack(
            [np.cos(angles), np.sin(angles), 0 * angles]
            if cartesian
            else [-WIDE.azimuths % 360, 0 * angles, 1 + 0 * angles]
        )
        file["SourcePosition"].attrs["Type"] = "cartesian" if cartesian else "spherical"
        file["Data.SamplingRate"] = [RATE]
        file["Data.Delay"] = [[7 * delays, 0]]
        left, right = WIDE.impulses.transpose(1, 0, 2)
        file["Data.IR"] = np.stack([np.roll(left, -7 * delays, axis=1), right], axis=1)
    return folder / "head.sofa"


def profile(folder):
    wide = Profile(HeadSettings(), Lookup.of_responses(WIDE), "wide")
    (folder / "head.json").write_bytes(profile_bytes(wide))
    return folder / "head.json"


@pytest.mark.parametrize(
    "stored",
    [
        pcm,
        lambda sound: sound.astype(np.float32),
        lambda sound: (sound * 2**31).astype(np.int32),
        lambda sound: (sound * 400 + 128).astype(np.uint8),
    ],
)
def test_each_window_gets_its_direction_and_silence_none(tmp_path, stored):
    left, right = (simulated_voice(azimuth, 44100, 0.5) for azimuth in (-30, 55))
    sound = np.concatenate([left, 0 * left, right, right[:999]])
    windows = locate_file(wav(tmp_path, stored(sound), 44100), None, None)
    assert [window["start"] for window in windows] == [0, 0.5, 1]
    assert [window["azimuth"] for window in windows] == pytest.approx([-30, None, 55], abs=2)
    assert [window["confidence"] > 0.5 for window in windows] == [True, False, True]
    assert json.loads(json.dumps(windows)) == windows


def test_a_long_window_follows_the_main_talker(tmp_path):
    sound = np.concatenate([simulated_voice(-50), simulated_voice(20, seconds=3)])
    [window] = locate_file(wav(tmp_path, pcm(sound)), None, 60)
    assert window["azimuth"] == pytest.approx(20, abs=1)


@pytest.mark.parametrize(
    "write",
    [
        npz,
        lambda folder: npz(folder, azimuth_deg=-WIDE.azimuths),
        sofa,
        lambda folder: sofa(folder, cartesian=True),
        lambda folder: sofa(folder, delays=True),
        profile,
    ],
)
def test_every_kind_of_lookup_is_used(tmp_path, write):
    sound = wav(tmp_path, pcm(simulated_voice(40, width=0.25)))
    assert locate_file(sound, write(tmp_path), 1)[0]["azimuth"] == pytest.approx(40, abs=1.5)


@pytest.mark.parametrize(
    ("name", "same"),
    [("MIT_KEMAR_normal_pinna", "mit_kemar"), ("UniS_Anechoic_BRIR_16k", "cortex")],
)
def test_real_sofa_files_are_read_the_right_way_round(reference, name, same):
    found, known = (
        read_responses(reference / "head" / f) for f in (f"{name}.sofa", f"hrir_{same}.npz")
    )
    assert found.azimuths == pytest.approx(known.azimuths)
    assert np.allclose(found.impulses, known.impulses, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "rate", "window", "words"),
    [
        (lambda sound: sound[:, 0], RATE, None, "has one channel"),
        (lambda sound: sound[:, [0, 1, 1]], RATE, None, "has 3 channels"),
        (lambda sound: sound[:, [0, 0]], RATE, None, "identical"),
        (lambda sound: sound[:0], RATE, None, "empty"),
        (lambda sound: sound * np.nan, RATE, None, "not sound"),
        (lambda sound: sound, 2000, None, "2000 Hz"),
        (lambda sound: sound, RATE, 0, "at least 0.05 seconds"),
        (lambda sound: sound, RATE, float("nan"), "at least 0.05 seconds"),
    ],
)
def test_unusable_sound_is_explained(tmp_path, change, rate, window, words):
    with pytest.raises(InputError, match=words):
        locate_file(wav(tmp_path, change(simulated_voice(10)), rate), None, window)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ir": WIDE.impulses[:, :1]}, "two ears"),
        ({"ir": 0 * WIDE.impulses}, "empty or broken"),
        ({"azimuth_deg": abs(WIDE.azimuths)}, "too few directions"),
        ({"fs": 0}, "0 Hz"),
        ({"ir": np.array([print], object)}, "damaged"),
    ],
)
def test_unusable_lookups_are_explained(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        read_lookup(npz(tmp_path, **changes))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file.*gone\.wav"):
        locate_file(tmp_path / "gone.wav", None, None)


def test_a_version_1_profile_always_opens(tmp_path):
    opened = read_profile(VERSION_1)
    assert opened.settings == HeadSettings(
        swapped=True, motors="stepper", left=45, camera_delay=140
    )
    sound = wav(tmp_path, pcm(simulated_voice(30, width=0.25)[:, ::-1]))
    assert locate_file(sound, VERSION_1, 1)[0]["azimuth"] == pytest.approx(30, abs=2)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 99}, "newer NeuCube GUI"),
        ({"format": "something else"}, "not a head profile"),
        ({"settings": {"speed": 9000}}, "setting speed cannot be 9000"),
        ({"lookup": {"azimuths": [0], "levels": [], "phases": [], "origin": ""}}, "damaged"),
    ],
)
def test_newer_or_damaged_profiles_are_refused(tmp_path, changes, words):
    (path := tmp_path / "head.json").write_text(
        json.dumps(json.loads(VERSION_1.read_text()) | changes)
    )
    with pytest.raises(InputError, match=words):
        read_profile(path)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("write", [None, npz, sofa, profile])
def test_damaged_files_give_a_message_or_a_sane_answer(tmp_path, write):
    random = np.random.default_rng(0)
    sound, lookup = wav(tmp_path, pcm(simulated_voice(10, seconds=0.2))), write and write(tmp_path)
    target = lookup or sound
    whole, refused = target.read_bytes(), 0
    for trial in range(80):
        damaged = bytearray(whole[: random.integers(len(whole))] if trial % 4 == 0 else whole)
        for place in random.integers(min(len(damaged), 60 if trial % 2 else 10**9), size=3):
            damaged[place] = random.integers(256)
        target.write_bytes(damaged)
        refused += 1
        with suppress(InputError):
            for window in locate_file(sound, lookup, None):
                assert abs(window["azimuth"] or 0) <= 90 and 0 <= window["confidence"] <= 1
            refused -= 1
    assert refused >= 20
