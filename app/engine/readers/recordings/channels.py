"""What each channel of a recording holds, and in what unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal
from unicodedata import normalize

import numpy as np

from ...data.montage import are_electrodes, short_name

Kind = Literal["eeg", "eye", "signal", "other"]

_EYE = re.compile(r"eog|^(loc|roc)\b", re.IGNORECASE)
_BODY = re.compile(r"e[ckmx]g|chin|^(ml)?i{1,3}$|^v\d$|^av[rlf]$", re.IGNORECASE)
_OTHER = re.compile(
    r"^(pol|dc)\b|^dc\d|resp|status|trig|stim|event|mark|ergo|photic|spo2|sao2|pulse|pleth|temp|gsr"
    r"|flow|snore|thor|abd|acc|gyro|^(hr|ibi)\b|aux|analog|digital|count|index|time|batt|not used",
    re.IGNORECASE,
)
_LIKE_AN_ELECTRODE = re.compile(r"[a-z]{1,3}(\d{1,3}h?|z)'?(-.*)?", re.IGNORECASE)
_MICROVOLTS = {"v": 1e6, "mv": 1e3, "uv": 1, "μv": 1, "nv": 1e-3}
_PREFIXES = {"micro": "u", "milli": "m", "nano": "n", "volts": "v", "volt": "v"}


@dataclass(frozen=True)
class Channel:
    name: str
    kind: Kind = "eeg"
    scale: float | None = None  # to microvolts, or 1 if no voltage; None if the file does not say
    rate: float = 0  # where it is not the recording's
    bad: bool = False  # as the file says
    position: tuple[float, float, float] | None = None  # right, forward and up, in any unit
    absent: bool = False  # the file lacks it, but the study's other files have it


def kind_of(name: str, stated: str = "eeg") -> Kind:
    """`stated` is the file's own word. Many formats call everything EEG, so the name counts too."""
    stated = stated.casefold()
    if "eog" in stated or _EYE.search(name):
        return "eye"
    if stated in ("stim", "trig", "misc", "syst", "chpi", "ias", "exci") or _OTHER.search(name):
        return "other"
    return "eeg" if stated == "eeg" and not _BODY.search(name) else "signal"


def scale_of(unit: str) -> float | None:
    """Microvolts to one of this unit, however it is spelled."""
    spelled = normalize("NFKC", unit).strip(" \0()[]").casefold()
    spelled = re.sub("|".join(_PREFIXES), lambda word: _PREFIXES[word[0]], spelled)
    if spelled in _MICROVOLTS:
        return _MICROVOLTS[spelled]
    # Letters beyond ASCII are often lost, which leaves a stray mark before the V.
    unclear = re.fullmatch(r"|n/?a|none|unknown|a\.?u\.?|nu|[\W\x80-\xff]*v?", spelled)
    return None if unclear else 1


def channels_of(info: Any) -> list[Channel]:
    """From MNE's description, which keeps voltages in volts."""
    import mne

    channels, volts = [], mne.io.constants.FIFF.FIFF_UNIT_V
    for each, stated in zip(info["chs"], info.get_channel_types(), strict=True):
        name, (x, y, z) = each["ch_name"], each["loc"][:3].tolist()
        placed = stated == "eeg" and np.isfinite([x, y, z]).all() and any((x, y, z))
        scale = 1e6 if each["unit"] == volts and stated != "stim" else 1
        position = (x, y, z) if placed else None
        channels.append(
            Channel(name, kind_of(name, stated), scale, 0, name in info["bads"], position)
        )
    return channels


def main_channels(channels: Sequence[Channel]) -> list[Channel]:
    """The EEG, or failing that the signals of the body, or failing that, all.

    Beside electrodes that are known by name, a channel that is not even named like one is
    the device's own housekeeping.
    """
    eeg = [channel for channel in channels if channel.kind == "eeg"]
    alike = [bool(_LIKE_AN_ELECTRODE.fullmatch(short_name(channel.name))) for channel in eeg]
    named = list(compress(eeg, alike))
    if len(named) > 1 and are_electrodes(tuple(channel.name for channel in named)).sum() > 1:
        eeg = [
            each
            for each in eeg
            if each in named or each.position or are_electrodes((each.name,))[0]
        ]
    bodily = [channel for channel in channels if channel.kind in ("signal", "eye")]
    return eeg or bodily or list(channels)
