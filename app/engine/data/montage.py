"""Where EEG channels sit on the brain, and the brain itself."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from ..utils.arrays import Array, ReadOnly, read_only

_OLD_NAMES = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}
_REFERENCES = (
    dict.fromkeys(("ref", "g2"), "")
    | dict.fromkeys(("ar", "av", "avg", "car"), "average")
    | dict.fromkeys(("le", "re", "a1", "a2", "a12", "m1", "m2"), "ears")
)


@dataclass(frozen=True)
class Brain(ReadOnly):
    """Neurons 1 cm apart in Talairach space."""

    positions: Array
    hemispheres: Array
    lobes: Array
    areas: Array  # Brodmann area; 0 where there is none within reach


@cache
def brain() -> Brain:
    columns = np.array(_table("brain.csv")).T
    return Brain(columns[:3].T.astype(float), columns[3], columns[4], columns[5].astype(int))


def electrode_positions(names: tuple[str, ...], on_scalp: bool = False) -> Array:
    """Talairach positions on the brain, or above it. NaN for names that are not electrodes.

    The montage is judged as a whole: among A1, A2 … C1, C2 … F16, a C3 is an amplifier's socket.
    """
    names = _without_shared_reference(names)
    positions = np.array([_position(name) for name in names])[:, 3 * on_scalp :][:, :3]
    known = ~np.isnan(positions[:, 0])
    sockets = [re.fullmatch(r"[a-z]\d+", _bare(name).casefold()) is not None for name in names]
    strange_sockets = (np.array(sockets) & ~known).sum()
    # Fp1 and Cz can be no sockets, so beside them X1 is just one more channel.
    sure = (known & ~np.array(sockets)).sum() >= 2
    if not sure and (2 * known.sum() < len(names) or 4 * strange_sockets > known.sum()):
        positions[:] = np.nan
    return positions


@lru_cache(maxsize=8)
def are_electrodes(names: tuple[str, ...]) -> Array:
    return read_only(np.isfinite(electrode_positions(names)[:, 0]))


def short_name(channel: str) -> str:
    """Fp1 for EEG Fp1-Ref, and T7 for T7.."""
    first, *rest = _bare(channel).split("-")
    return "-".join([first, *(end for end in rest if end.casefold() not in _REFERENCES)])


def named_reference(channel: str) -> str:
    """“average” for Fp1-AVG. Empty text if it names none, as Fp1-Ref does not."""
    return _REFERENCES.get(_bare(channel).casefold().partition("-")[2], "")


def channel_key(name: str) -> str:
    """The same for every spelling of one channel: EEG T3-Ref, T7, t7.."""
    return "-".join(_OLD_NAMES.get(end, end) for end in short_name(name).casefold().split("-"))


def all_electrodes(on_scalp: bool) -> Array:
    return np.array(list(_electrodes().values()))[:, 3 * on_scalp :][:, :3]


def _without_shared_reference(names: tuple[str, ...]) -> tuple[str, ...]:
    """In a bipolar chain at most two channels end on one electrode. A reference ends most."""
    ends = Counter(channel_key(name).partition("-")[2] for name in names)
    shared = {
        end
        for end, count in ends.items()
        if end and (2 * count > max(4, len(names)) or count == len(names) > 1)
    }
    keys = (channel_key(name).partition("-") for name in names)
    return tuple(
        key[0] if key[2] in shared else name for key, name in zip(keys, names, strict=True)
    )


def _position(name: str) -> Array:
    """A bipolar channel lies midway between its two electrodes."""
    # A label that occurs twice in a file comes with a running number.
    ends = re.sub(r"-\d+$", "", channel_key(name)).split("-")
    points = [_electrodes().get(end, np.full(6, np.nan)) for end in ends]
    middle: Array = np.mean(points, axis=0)
    return middle


def _bare(name: str) -> str:
    name = re.sub(r"[_:](?=(ref|avg|g2)\W*$)", "-", name, flags=re.IGNORECASE)
    return re.sub(r"^(eeg|raw(?=_))[\s:_-]*|[.\s]", "", name.strip(), flags=re.IGNORECASE)


@cache
def _electrodes() -> dict[str, Array]:
    return {name.casefold(): np.array(point, float) for name, *point in _table("electrodes.csv")}


def _table(name: str) -> list[list[str]]:
    text = files("neucube_gui.resources").joinpath(name).read_text(encoding="utf-8")
    return list(csv.reader(text.splitlines()))[1:]
