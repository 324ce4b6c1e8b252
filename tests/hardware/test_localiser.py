import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import fftconvolve

from neucube_gui.hardware.audio.hrtf import AZIMUTHS, Lookup, sphere, sphere_responses
from neucube_gui.hardware.audio.hrtf_files import read_responses
from neucube_gui.hardware.audio.ild_itd import cepstral_prefilter
from neucube_gui.hardware.audio.spectra import FREQUENCIES
from neucube_gui.hardware.localisation.localiser import Localiser
from neucube_gui.hardware.profile import METHODS
from neucube_gui.hardware.simulation.acoustics import in_a_room
from support import head_scenes as scenes
from support.head_scenes import RATE, simulated_voice

SPHERE = sphere(0.175)


def test_the_sphere_has_the_textbook_delay_and_shadow():
    side = AZIMUTHS == 90
    assert SPHERE.delays[side] == pytest.approx(0.0875 / 343 * (np.pi / 2 + 1), rel=0.03)
    low_delay = SPHERE.phases[side, 0] / (2 * np.pi * FREQUENCIES[0])
    assert low_delay == pytest.approx(3 * 0.0875 / 343, rel=0.05)
    assert abs(SPHERE.levels[side, 0]) < 1 and SPHERE.levels[AZIMUTHS == 60, -1] > 8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("azimuth", [-40, 0, 25])
def test_every_method_finds_a_clear_voice(method, azimuth):
    found = Localiser(SPHERE, method).locate(simulated_voice(azimuth, seconds=0.5), RATE)
    assert found.azimuth == pytest.approx(azimuth, abs=10 if method == "ild" else 3)
    assert 0 < found.confidence <= 1


@given(
    st.integers(-75, 75),
    st.sampled_from([8000, 11025, 22050, 32000, 44100, 48000, 96000]),
    st.sampled_from([0.08, 0.175, 0.3]),
    st.floats(0.01, 1000),
)
def test_the_direction_holds_at_any_rate_width_and_level(azimuth, rate, width, level):
    sound = level * simulated_voice(azimuth, rate, 0.5, width=width)
    assert Localiser(sphere(width)).locate(sound, rate).azimuth == pytest.approx(azimuth, abs=3)


@pytest.mark.parametrize("method", METHODS)
def test_silence_and_noise_from_all_round_have_no_direction(method):
    random, localiser = np.random.default_rng(0), Localiser(SPHERE, method)
    around = scenes.room_noise(sphere_responses(0.175).impulses[::5], random, 4)
    one_ear = simulated_voice(30) * (1, 0)
    still = [np.zeros((8000, 2)), np.full((8000, 2), 0.3), random.normal(size=(8000, 2))]
    for sound in (*still, one_ear, one_ear[:0], *np.array_split(around, 8)):
        found = localiser.locate(sound, RATE)
        assert (found.azimuth, found.confidence) == (None, 0)


def test_a_steady_hiss_from_one_place_is_located_and_called_steady():
    hiss = np.random.default_rng(0).normal(size=(1, 8000))
    sound = fftconvolve(hiss, sphere_responses(0.175).impulses[90 + 35], "valid", axes=1).T
    found = Localiser(SPHERE).locate(sound, RATE)
    assert found.steady and found.azimuth == pytest.approx(35, abs=1)


def test_confidence_falls_with_noise():
    voice, noise = simulated_voice(30, seconds=0.5), np.random.default_rng(0).normal(size=(8000, 2))
    clear, noisy = (Localiser(SPHERE).locate(voice + s * noise, RATE).confidence for s in (0, 0.06))
    assert clear > 0.8 and noisy < clear - 0.1


def test_time_alone_is_ambiguous_at_high_pitch_and_the_joint_map_is_not():
    maps = Localiser(SPHERE).maps(simulated_voice(25, seconds=0.5), RATE)
    high, near = FREQUENCIES > 3000, abs(AZIMUTHS - 25) <= 8
    share = {
        name: votes[near][:, high].sum() / votes[:, high].sum() for name, votes in maps.items()
    }
    assert share["itd"] < 0.35 and share["joint"] > 0.8


def test_the_cepstral_prefilter_removes_an_echo():
    clean = np.random.default_rng(0).normal(size=(RATE, 2))
    echoed = clean + 0.6 * np.pad(clean, ((160, 0), (0, 0)))[:RATE]
    assert (cepstral_prefilter(echoed, RATE) - clean).std() < 0.4 * (echoed - clean).std()


def test_a_sparse_lookup_is_filled_in_and_extended():
    sparse = Lookup.of_responses(sphere_responses(0.175, np.arange(-60.0, 61, 20)))
    for azimuth in (-72, -31, 9, 50):
        found = Localiser(sparse).locate(simulated_voice(azimuth, seconds=0.5), RATE)
        assert found.azimuth == pytest.approx(azimuth, abs=3)


@pytest.mark.parametrize(
    ("room", "head"),
    [("office", "cortex"), ("seminar", "cortex"), (None, "cipic_010"), (None, "mit_kemar")],
)
@pytest.mark.parametrize(("snr", "most"), [(None, 2), (5, 3)])
@pytest.mark.slow
def test_accuracy_on_real_heads_rooms_and_speech(reference, room, head, snr, most):
    folder = reference / "head"
    alone = read_responses(folder / f"hrir_{head}.npz")
    heard = read_responses(folder / f"brir_cortex_{room}.npz") if room else in_a_room(alone, 0.5, 4)
    speech, impulses = scenes.talkers(folder), scenes.at_rate(heard)
    cases = scenes.segments(speech, heard.azimuths, impulses, snr, 10 if snr else 3, seed=0)
    errors = scenes.errors_of(Localiser(Lookup.of_responses(alone)), cases)
    assert errors.mean() <= most and (errors <= 10).mean() >= 0.95
