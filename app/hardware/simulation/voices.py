"""Synthesised sounds for the simulated speaker."""

from collections.abc import Callable

import numpy as np

from ..audio.spectra import Array

_VOWELS = ((730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410))  # formants


def _voice(random: np.random.Generator, rate: float) -> Array:
    """A few syllables, each a hiss and then a vowel."""
    syllables = []
    for _ in range(random.integers(3, 6)):
        time = np.arange(int(random.uniform(0.15, 0.26) * rate)) / rate
        pitch = random.uniform(150, 220) * (1 + random.uniform(-0.8, 0.5) * time)
        pulses = np.diff(np.floor(pitch.cumsum() / rate), prepend=0)
        frequency = np.fft.rfftfreq(len(time), 1 / rate)
        formants = np.array([*_VOWELS[random.integers(len(_VOWELS))], 3600])[:, None]
        tract = (1 / (1 + 1j * (frequency - formants) / 50) / (1 + formants / 600)).sum(axis=0)
        vowel = np.fft.irfft(np.fft.rfft(pulses - pulses.mean()) * tract, len(time))
        hiss = np.diff(random.normal(0, 0.12, int(0.04 * rate)))
        syllables += [_faded(hiss), _faded(vowel / vowel.std()), np.zeros(int(0.04 * rate))]
    return np.concatenate([*syllables, np.zeros(int(0.3 * rate))])


def _claps(random: np.random.Generator, rate: float) -> Array:
    time = np.arange(int(random.uniform(1.1, 1.3) * rate)) / rate
    return np.asarray(random.normal(0, 2.5, len(time)) * np.exp(-time / random.uniform(0.01, 0.02)))


def _whistles(random: np.random.Generator, rate: float) -> Array:
    pitch = np.linspace(random.uniform(1000, 1400), random.uniform(1800, 2600), int(0.4 * rate))
    tone = np.sin(2 * np.pi * pitch.cumsum() / rate) + random.normal(0, 0.05, len(pitch))
    return np.pad(_faded(tone), (0, int(0.8 * rate)))


def _silence(random: np.random.Generator, rate: float) -> Array:
    return np.zeros(int(rate))


def _faded(sound: Array) -> Array:
    return np.asarray(sound * np.sqrt(np.hanning(len(sound)).clip(0)))


SOUNDS: dict[str, Callable[[np.random.Generator, float], Array]] = {
    "Voice": _voice,
    "Claps": _claps,
    "Whistles": _whistles,
    "Silence": _silence,
}
"""Each makes one utterance and the pause after it, never twice the same."""
