"""The model file. It holds what prediction needs: no recordings, sample names or paths."""

from pathlib import Path

from ...common.formats import Format
from ..model.model import Model
from ..snn.registry import ENCODERS, READOUTS
from .archive import claims_to_be, load_archive, save_archive
from .migrations import from_version_1

MODEL_SUFFIX = ".neucube"
MODEL_FORMAT = Format("NeuCube GUI model", "a NeuCube GUI model", (from_version_1,))

for _registry in (ENCODERS, READOUTS):  # a file may name any of their classes
    _registry.loaded()


def save_model(model: Model, path: Path) -> None:
    save_archive(model, MODEL_FORMAT, path)


def load_model(path: str | Path) -> Model:
    """Opens a `.neucube` file of any released version. Nothing in the file is run as code."""
    return load_archive(Model, MODEL_FORMAT, Path(path))


def is_model_file(path: Path) -> bool:
    return path.suffix.lower() == MODEL_SUFFIX or claims_to_be(MODEL_FORMAT, path)
