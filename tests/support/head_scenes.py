"""Sounds and pictures for the head, shared by its tests and its benchmark."""

from unittest.mock import Mock

import cv2
import numpy as np
from scipy.io import wavfile
from scipy.signal import fftconvolve, lfilter, resample_poly

from neucube_gui.hardware.audio.hrtf import SOUND_SPEED, Responses, sphere_responses
from neucube_gui.hardware.control.calibration import measure_slip, measure_spacing
from neucube_gui.hardware.control.head import STEP_SECONDS, Head
from neucube_gui.hardware.geometry.pose import AHEAD
from neucube_gui.hardware.profile import HeadSettings, Profile
from neucube_gui.hardware.simulation.acoustics import nearest
from neucube_gui.hardware.simulation.room import TRUTH
from neucube_gui.hardware.simulation.scenery import photograph
from neucube_gui.hardware.simulation.voices import SOUNDS

RATE = 16000
SEGMENT = RATE // 2


def talkers(folder):
    return [wavfile.read(path)[1] / 32768 for path in sorted((folder / "speech").glob("*.wav"))]


def at_rate(responses):
    return resample_poly(responses.impulses, RATE, round(responses.rate), axis=2)


def room_noise(impulses, random, seconds=6):
    """Independent low-pass noise from every direction at once."""
    size = seconds * RATE + impulses.shape[2]
    sources = lfilter([1], [1, -0.9], random.normal(size=(len(impulses), 1, size)))
    return sum(fftconvolve(s, i, "valid", axes=1) for s, i in zip(sources, impulses, strict=True)).T


def segments(speech, azimuths, impulses, snr, each, seed):
    """Yields (azimuth, half a second of sound), cut after the room so that old echoes are in it.

    White noise is always 40 dB down; room noise is `snr` dB down, or absent for None.
    """
    random = np.random.default_rng(seed)
    noise = None if snr is None else room_noise(impulses, random)
    for azimuth, pair in zip(azimuths, impulses, strict=True):
        for _ in range(each if abs(azimuth) <= 80 else 0):
            talker = speech[random.integers(len(speech))]
            while True:
                start = random.integers(pair.shape[1], len(talker) - SEGMENT)
                if talker[start : start + SEGMENT].std() >= talker.std() / 2:
                    break
            said = talker[None, start - pair.shape[1] + 1 : start + SEGMENT]
            sound = fftconvolve(said, pair, "valid", axes=1).T
            sound *= 0.05 / sound.std()
            sound += random.normal(0, 0.0005, sound.shape)
            if noise is not None:
                part = noise[random.integers(len(noise) - SEGMENT) :][:SEGMENT]
                sound += part * 0.05 / part.std() * 10 ** (-snr / 20)
            yield azimuth, sound


def simulated_voice(azimuth, rate=RATE, seconds=1.0, seed=0, width=0.175):
    """A synthesised voice at the ears of a sphere, with a little noise."""
    random = np.random.default_rng(seed)
    said = np.concatenate([SOUNDS["Voice"](random, RATE) for _ in range(int(seconds) + 2)])
    [pair] = sphere_responses(width, np.array([float(azimuth)])).impulses
    sound = resample_poly(fftconvolve(said[None], pair, axes=1).T, rate, RATE)[
        : int(seconds * rate)
    ]
    return 0.03 * sound + random.normal(0, 0.0005, sound.shape)


def centring(poses, speaker):
    """Seconds until the head stays within 2°, and the degrees that it turns needlessly after."""
    errors = np.hypot(*(poses - speaker).T)
    settled = np.flatnonzero(np.append(True, errors > 2))[-1]
    late = poses[settled:]
    detour = (
        (abs(np.diff(late, axis=0)).sum(axis=0) - abs(late[-1] - late[0])).max()
        if len(late)
        else np.inf
    )
    return (settled + 1) * STEP_SECONDS, detour


def pcm(sound):
    return (sound * 32767).round().astype(np.int16)


def write_video(path, people):
    """One simulated picture for each place of a person."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
    for person in people:
        writer.write(photograph(AHEAD, [person], TRUTH))
    writer.release()
    return path


def frames_of(path):
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    return frames


def errors_of(localiser, cases):
    """Degrees; no answer counts as 90."""
    answers = [(localiser.locate(sound, RATE).azimuth, truth) for truth, sound in cases]
    return np.array([90 if found is None else abs(found - truth) for found, truth in answers])


def bare_microphones(spacing, step=5):
    """Two microphones on a bar: a delay, and no shadow."""
    azimuths = np.arange(-90.0, 91, step)
    leads = np.outer(np.sin(np.radians(azimuths)), [-1, 1]) * spacing / 2 / SOUND_SPEED * RATE
    return Responses(azimuths, np.sinc(np.arange(-32, 32) + leads[:, :, None]), RATE)


def calibrated_bare(room, speech, seed, fault=lambda sound: sound):
    """The profile after both steps, by someone who stands up to 10° out of line."""
    head, random = Head(Profile(HeadSettings(mounting="bare"))), np.random.default_rng(seed)
    for task, azimuth in ((measure_spacing, random.integers(80, 91)), (measure_slip, -80)):
        pair = room.impulses[nearest(room, azimuth)]
        talker = speech[random.integers(len(speech))]
        said = talker[random.integers(len(talker) - 4 * RATE) :][: 4 * RATE]
        sound = fftconvolve(said[None], pair, axes=1).T
        sound = fault(0.05 * sound / sound.std() + random.normal(0, 0.0005, sound.shape))
        head.attach(
            "microphones", Mock(rate=RATE, listen=iter(np.split(sound[: 120 * 533], 120)).__next__)
        )
        head.begin(task(head))
        while not head.news:
            head.step(head.status.time + STEP_SECONDS)
        result = head.news.pop()
        assert result.profile, result.description
        head.use(result.profile)
    return head.profile


def darkened(frame, light, face=None, seed=0):
    """With a sensor's noise. Given a face, only that and what is near it gets darker."""
    shade = np.full(frame.shape[:2], float(light))
    if face is not None:
        y, x = np.indices(shade.shape)
        away = np.hypot(x - face.centre[0], y - face.centre[1]) / face.size
        shade = np.interp(away, (0.7, 0.9), (light, 1))
    noise = np.random.default_rng(seed).normal(0, 1, frame.shape)
    return (frame * shade[:, :, None] + noise).round().clip(0, 255).astype(np.uint8)
