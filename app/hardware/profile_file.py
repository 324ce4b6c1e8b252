"""The head profile as a JSON file."""

import json
from pathlib import Path

import numpy as np

from ..common.errors import listing, reading
from ..common.formats import Format
from .audio.hrtf import Lookup
from .audio.hrtf_files import read_responses
from .audio.spectra import FREQUENCIES
from .profile import HeadSettings, Profile

# Version 2 changed only the header.
PROFILE_FORMAT = Format("neucube-gui head profile", "a head profile", (dict,))
_ADVICE = "Choose a profile saved from the Head tab, or calibrate the head again."


def profile_bytes(profile: Profile) -> bytes:
    stored = PROFILE_FORMAT.stamped({"settings": profile.settings.model_dump()})
    if (lookup := profile.measured) is not None:
        stored["lookup"] = {
            "origin": profile.origin,
            "azimuths": lookup.azimuths.tolist(),
            "levels": lookup.levels.astype(float).round(2).tolist(),
            "phases": lookup.phases.astype(float).round(3).tolist(),
        }
    return json.dumps(stored).encode()


def read_profile(path: Path) -> Profile:
    with reading(path, PROFILE_FORMAT.title, _ADVICE):
        stored = PROFILE_FORMAT.upgraded(json.loads(path.read_bytes()), path.name)
        if unknown := stored.keys() - {"settings", "lookup"}:
            raise ValueError(f"it holds {listing(sorted(unknown))}")
        settings = HeadSettings().changed(stored["settings"])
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
