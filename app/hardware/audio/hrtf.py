"""How a head changes sound from each direction. 0° is ahead; the head's right is positive."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from .spectra import FREQUENCIES, OMEGA, Array, decibels, power_of, unit

AZIMUTHS = np.arange(-90.0, 91.0)
SOUND_SPEED = 343.0
LAGS = np.arange(-1600, 1601, 4) * 1e-6  # enough for microphones half a metre apart
_DIRECT_SECONDS = 0.005


@dataclass(frozen=True, eq=False)
class Responses:
    """Impulse responses of a head, alone or in a room."""

    azimuths: Array  # ascending
    impulses: Array  # directions x ears (left, right) x samples
    rate: float


@dataclass(frozen=True, eq=False)
class Lookup:
    """The right ear compared with the left, as directions x frequencies."""

    azimuths: Array  # ascending
    levels: Array  # dB
    phases: Array  # radians

    @classmethod
    def of_responses(cls, responses: Responses) -> "Lookup":
        """From the direct sound alone, so a room's echoes do not enter."""
        rate, size = responses.rate, abs(responses.impulses).max(axis=1)
        arrivals = (size > 0.3 * size.max(axis=1, keepdims=True)).argmax(axis=1)
        offsets = np.arange(-round(0.001 * rate), round(_DIRECT_SECONDS * rate))
        padded = np.pad(responses.impulses, ((0, 0), (0, 0), (len(offsets),) * 2))
        places = arrivals[:, None, None] + offsets + len(offsets)
        fade = np.clip(3 * (1 - offsets / offsets[-1]), 0, 1)
        direct = np.take_along_axis(padded, places, axis=2) * fade
        left, right = (direct @ np.exp(-1j * np.outer(offsets / rate, OMEGA))).transpose(1, 0, 2)
        cross = right * left.conj() * (rate / 2 > FREQUENCIES)
        levels = (decibels(power_of(right)) - decibels(power_of(left))) * (cross != 0)
        return cls(responses.azimuths, levels, phases_or_delay(unit(cross)))

    @cached_property
    def delays(self) -> Array:
        """Seconds by which the right ear leads."""
        return best_delay(np.exp(1j * self.phases))

    @cached_property
    def fine(self) -> "Lookup":
        """At every degree. Phases wrap, so the delay and what it leaves are interpolated apart."""
        known, wanted = _path(self.azimuths), _path(AZIMUTHS)
        shares = np.array([np.interp(wanted, known, one) for one in np.eye(len(known))]).T
        beyond = wanted - wanted.clip(known[0], known[-1])
        delays = shares @ self.delays + np.polyfit(known, self.delays, 1)[0] * beyond
        rest = shares @ np.exp(1j * (self.phases - np.outer(self.delays, OMEGA)))
        return Lookup(AZIMUTHS, shares @ self.levels, np.angle(rest) + np.outer(delays, OMEGA))


def correlation(cross: Array) -> Array:
    """At each of LAGS, from cross-spectra."""
    return np.asarray((cross.astype(np.complex64) @ _STEERING).real)


def best_delay(cross: Array) -> Array:
    return np.asarray(LAGS[correlation(cross).argmax(axis=-1)])


def phases_or_delay(cross: Array) -> Array:
    """Phases of cross-spectra of size 0 to 1. The weaker a bin, the more a plain delay fills in."""
    plain = np.exp(1j * np.outer(best_delay(cross), OMEGA))
    return np.asarray(np.angle(cross + (1 - abs(cross)) * plain))


def sphere_responses(width: float, azimuths: Array = AZIMUTHS, rate: int = 16000) -> Responses:
    """A rigid sphere `width` metres across with an ear on each side: Rayleigh's series."""
    size = 128
    omega = 2 * np.pi * np.fft.rfftfreq(size, 1 / rate)[1:]
    girth = omega * width / 2 / SOUND_SPEED
    orders = np.arange(int(girth[-1]) + 12)[:, None]
    bessel, neumann = scipy.special.spherical_jn, scipy.special.spherical_yn
    slope = bessel(orders, girth, derivative=True) - 1j * neumann(orders, girth, derivative=True)
    terms = (2 * orders + 1) * 1j ** (orders - 1) / (girth**2 * slope)
    facing = np.sin(np.radians(azimuths))[:, None, None] * np.array([[-1], [1]])
    spectra = scipy.special.eval_legendre(orders.T, facing) @ terms * np.exp(-1j * omega * 0.002)
    impulses = np.fft.irfft(np.pad(spectra, ((0, 0), (0, 0), (1, 0)), constant_values=1), size)
    return Responses(azimuths, impulses, rate)


def sphere(width: float) -> Lookup:
    return Lookup.of_responses(sphere_responses(width))


def bare(spacing: float, lead: float = 0) -> Lookup:
    """Two microphones `spacing` metres apart in free air. The right one is `lead` seconds early."""
    delays = spacing * np.sin(np.radians(AZIMUTHS)) / SOUND_SPEED + lead
    phases = np.angle(np.exp(1j * np.outer(delays, OMEGA)))
    return Lookup(AZIMUTHS, np.zeros(phases.shape), phases)


def _path(azimuths: Array) -> Array:
    """Woodworth's path difference round a sphere of radius 1, to which delays are proportional."""
    return np.asarray(np.radians(azimuths) + np.sin(np.radians(azimuths)))


_STEERING = np.exp(-1j * np.outer(OMEGA, LAGS)).astype(np.complex64)
