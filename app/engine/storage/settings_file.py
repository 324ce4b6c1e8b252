"""Settings as a JSON file, whole or in part."""

import json
from pathlib import Path
from typing import Any

from ...common.atomic import write_whole
from ...common.errors import InputError
from ...common.settings import Group
from ..readers.cells import read_text


def save_settings(settings: Group, path: Path) -> None:
    write_whole(path, settings.model_dump_json(indent=2).encode() + b"\n")


def read_settings(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(
            f"“{path.name}” is not valid JSON at line {error.lineno}: {error.msg}. "
            "Correct it, or save it again from the window."
        ) from None
    if not isinstance(values, dict):
        raise InputError(f'“{path.name}” must hold names and values, such as {{"seed": 1}}.')
    return values
