"""The package as a program or a newcomer meets it."""

import inspect
import tomllib
from pathlib import Path

import pytest

import neucube_gui

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("name", neucube_gui.__all__)
def test_every_public_name_says_what_it_is(name):
    public = getattr(neucube_gui, name)
    assert public.__doc__ and not public.__doc__.startswith(f"{name}(")
    for member, value in inspect.getmembers(public, inspect.isfunction):
        ours = value.__module__.startswith("neucube_gui") and not member.startswith("_")
        assert value.__doc__ or not ours or value.__name__ != member, member


def test_every_folder_is_shipped_and_none_is_crowded():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["setuptools"]["packages"]
    for folder in {path.parent for path in (ROOT / "app").rglob("*.py")}:
        assert ".".join(("neucube_gui", *folder.relative_to(ROOT / "app").parts)) in packages
        assert len(list(folder.glob("*.py"))) <= 16, folder
