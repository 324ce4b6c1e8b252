"""The head profile as a JSON file."""

import json
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from .audio.hrtf import Lookup
from .audio.hrtf_files import read_responses
from .audio.spectra import FREQUENCIES
from .errors import HardwareError, reading
from .profile import HeadSettings, Profile

FORMAT, VERSION = "neucube-gui head profile", 1
_ADVICE = "Choose a profile saved from the Head tab, or calibrate the head again."


def profile_bytes(profile: Profile) -> bytes:
    stored = {"format": FORMAT, "version": VERSION, "settings": profile.settings.model_dump()}
    if (lookup := profile.measured) is not None:
        stored["lookup"] = {
            "origin": profile.origin,
            "azimuths": lookup.azimuths.tolist(),
            "levels": lookup.levels.astype(float).round(2).tolist(),
            "phases": lookup.phases.astype(float).round(3).tolist(),
        }
    return json.dumps(stored).encode()


def read_profile(path: Path) -> Profile:
    with reading(path, "a head profile", _ADVICE):
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT or stored["version"] < 1:
            raise ValueError("another format")
        if stored["version"] > VERSION:
            raise HardwareError(
                f"“{path.name}” was saved by a newer NeuCube GUI. Update the app to open it."
            )
        if stored.keys() - {"format", "version", "settings", "lookup"}:
            raise ValueError("unknown parts")
        try:
            settings = HeadSettings(**stored["settings"])
        except ValidationError as error:
            problem = error.errors()[0]
            raise HardwareError(
                f"“{path.name}” has a bad setting, {problem['loc'][0]}: {problem['msg']}. {_ADVICE}"
            ) from None
        if "lookup" not in stored:
            return Profile(settings)
        parts = (np.array(stored["lookup"][key], float) for key in ("azimuths", "levels", "phases"))
        return Profile(settings, _checked(Lookup(*parts)), str(stored["lookup"]["origin"]))


def read_lookup(path: Path) -> Profile:
    """A profile, or default settings with the lookup of a SOFA or .npz file."""
    if path.suffix.lower() == ".json":
        return read_profile(path)
    return Profile(measured=Lookup.of_responses(read_responses(path)), origin=path.name)


def _checked(lookup: Lookup) -> Lookup:
    azimuths, tables = lookup.azimuths, np.array([lookup.levels, lookup.phases])
    if not (
        azimuths.ndim == 1
        and tables.shape == (2, len(azimuths), len(FREQUENCIES))
        and len(azimuths) >= 3
        and (np.diff(azimuths) > 0).all()
        and (abs(azimuths) <= 90).all()
        and (abs(tables) < 1000).all()
    ):
        raise ValueError("a broken lookup")
    return lookup
