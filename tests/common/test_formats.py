import json
from importlib.metadata import version

import pytest

from neucube_gui.common.errors import InputError
from neucube_gui.common.formats import Format
from neucube_gui.engine.data.recipe import Recipe
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.storage.settings_file import read_recipe, read_settings, save_settings


def test_migrations_run_in_order_from_the_files_version():
    form = Format("notes", "notes", (lambda d: {"n": d["n"] + 1}, lambda d: {"n": 10 * d["n"]}))
    found = [form.upgraded({"version": number, "n": 1}, "f")["n"] for number in (1, 2, 3)]
    assert found == [20, 10, 1]
    assert form.upgraded({"n": 1}, "f") == {"n": 20}
    with pytest.raises(InputError, match=r"newer NeuCube GUI \(9.1\)"):
        form.upgraded({"version": 4, "app_version": "9.1"}, "f")


def test_settings_and_recipes_say_what_they_are(tmp_path):
    settings, recipe = Settings.of("m1", {"seed": 4}), Recipe().changed({"windows.length": 9})
    save_settings(settings, tmp_path / "s.json")
    save_settings(recipe, tmp_path / "r.json")
    stored = json.loads((tmp_path / "s.json").read_text())
    assert (stored["version"], stored["app_version"]) == (1, version("neucube-gui"))
    assert Settings.of(None, read_settings(tmp_path / "s.json")) == settings
    assert Settings.of(None, stored) == settings
    assert read_recipe(tmp_path / "r.json") == recipe
    with pytest.raises(InputError, match="not a file of settings"):
        read_settings(tmp_path / "r.json")
    with pytest.raises(InputError, match="not an import recipe"):
        read_recipe(tmp_path / "s.json")
