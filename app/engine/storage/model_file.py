"""The model file. It holds what recall needs: no recordings, sample names or paths."""

from pathlib import Path

from ..data.recipe import Recipe
from ..model.model import Model
from ..snn.encoders.m1 import M1Encoder
from ..snn.encoders.population import PopulationEncoder
from ..snn.readouts.choose import READOUT_CLASSES
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from .archive import Format

MODEL_SUFFIX = ".neucube"
MODEL_CLASSES = (Model, Settings, Recipe, Cube, M1Encoder, PopulationEncoder, *READOUT_CLASSES)
MODEL_FORMAT = Format("NeuCube GUI model", 1, MODEL_CLASSES)


def save_model(model: Model, path: Path) -> None:
    MODEL_FORMAT.save(model, path)


def load_model(path: str | Path) -> Model:
    return MODEL_FORMAT.load(Path(path), checked_model)


def is_model_file(path: Path) -> bool:
    return path.suffix.lower() == MODEL_SUFFIX or MODEL_FORMAT.describes(path)


def checked_model(model: object) -> Model:
    if not isinstance(model, Model):
        raise ValueError("not a model")
    if not len(model.variables) == len(model.encoder.typical) == len(model.cube.input_neurons):
        raise ValueError("the model's parts do not agree")
    return model
