"""Opens a file as a monitor's source."""

from pathlib import Path

from ...common.errors import InputError
from ..model.model import Model
from ..readers.formats import TABLES, is_raw, require_existing
from .feed import Feed
from .growing_signal import GrowingSignal
from .growing_table import GrowingTable
from .replay import Replay


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES


def open_file(model: Model, path: Path, speed: float | None) -> Feed:
    """It is replayed at `speed`. Without one, it is followed as it grows."""
    require_existing(path)
    if not is_raw(path):
        raise InputError(
            f"“{path.name}” is cut into samples already, so it has no course to follow. Predict "
            "it, or choose a recording or a table."
        )
    recipe = model.recipe if model.recipe and model.recipe.kind == "recordings" else None
    if is_table(path) and recipe is None:
        return GrowingTable(model, path, follow=speed is None)
    if speed is not None:
        return Replay(model, path, speed)
    if recipe is None or not is_table(path):
        raise InputError(f"Only a table can be followed as it grows. Replay “{path.name}” instead.")
    return GrowingSignal(model, recipe, path)
