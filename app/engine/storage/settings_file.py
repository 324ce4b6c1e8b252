"""Settings and import recipes as JSON files."""

import json
from pathlib import Path

from ...common.atomic import write_whole
from ...common.errors import InputError
from ...common.formats import Document, Format
from ..data.recipe import Recipe
from ..readers.cells import read_text
from ..snn.settings import SETTINGS_FORMAT, Settings
from .migrations import recipe_from_version_1

RECIPE_FORMAT = Format("NeuCube GUI recipe", "an import recipe", (recipe_from_version_1,))


def save_settings(settings: Settings | Recipe, path: Path) -> None:
    form = RECIPE_FORMAT if isinstance(settings, Recipe) else SETTINGS_FORMAT
    text = json.dumps(form.stamped(settings.model_dump(mode="json")), indent=2, ensure_ascii=False)
    write_whole(path, text.encode() + b"\n")


def read_settings(path: Path, form: Format = SETTINGS_FORMAT) -> Document:
    """Some or all of the values, by nested or dotted name."""
    try:
        values = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(
            f"“{path.name}” is not valid JSON at line {error.lineno}: {error.msg}. "
            "Correct it, or save it again from the window."
        ) from None
    if not isinstance(values, dict):
        raise InputError(f'“{path.name}” must hold names and values, such as {{"seed": 1}}.')
    return form.upgraded(values, path.name)


def read_recipe(path: Path) -> Recipe:
    if "kind" not in (saved := read_settings(path, RECIPE_FORMAT)):
        raise InputError(f"“{path.name}” is not an import recipe. Save one from the import dialog.")
    return Recipe().changed(saved)
