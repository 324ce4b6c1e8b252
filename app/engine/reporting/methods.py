"""A methods paragraph, made of what each fitted stage says of itself."""

import numpy as np

from ...common.formats import APP_VERSION
from ...common.settings import declared_settings
from ..evaluation.cross_validation import Evaluation
from ..model.model import Model
from ..snn.settings import Settings
from ..snn.wiring.base import describe_learning, wiring_of

_CORRECTED = (
    ", corrected for small samples and for any overlap between folds, with shares given Wilson "
    "intervals at their effective sample size"
)


def methods_paragraph(model: Model, evaluation: Evaluation) -> str:
    split = evaluation.split[0].lower() + evaluation.split[1:]
    sentences = [
        f"The data were modelled with NeuCube GUI {APP_VERSION}, an independent implementation of "
        "the NeuCube architecture.",
        *describe_stages(model),
        f"Validation used {split}.",
        *evaluation.notes,
        "Each fold's model was fitted to that fold's training samples alone.",
    ]
    if any(evaluation.model.intervals.values()):
        how = _CORRECTED if evaluation.corrected else ""
        sentences.append(
            f"The 95% intervals come from a bootstrap over {evaluation.resampled}{how}."
        )
    baselines = ", ".join(result.name for result in evaluation.baselines) or "none"
    sentences.append(f"Baselines on the same folds were: {baselines}.")
    return " ".join([*sentences, f"The random seed was {model.settings.seed}."])


def describe_stages(model: Model) -> list[str]:
    """Only the stages that the readout depends on."""
    settings, cube, readout = model.settings, model.cube, model.readout
    sentences = [f"The targets were learned by {readout.describe()}{_listed(settings, 'readout')}."]
    if model.calibration is not None:
        sentences.append("Risks were calibrated on training samples that the readout had held out.")
    if readout.reads == "values":
        return [*sentences, "No cube took part."]
    learning = describe_learning(cube, settings)
    if cube.changed_share:
        learning = f"{learning[:-1]}{_listed(settings, 'learning')}."
    return [
        f"The {len(model.variables)} variables were encoded as spikes by "
        f"{model.encoder.describe()}{_listed(settings, 'encoding')}.",
        f"These drove a three-dimensional network of {cube.placed:,} spiking neurons with "
        f"{np.count_nonzero(cube.weight):,} synapses. The neurons were connected "
        f"{wiring_of(settings).describe()}{_listed(settings, 'cube')}.",
        learning,
        *sentences,
    ]


def _listed(settings: Settings, group: str) -> str:
    parts = []
    for path, declared in declared_settings(Settings):
        value = settings.value(path)
        if path.startswith(f"{group}.") and declared.applies(settings) and np.isscalar(value):
            shown = declared.choices.get(str(value), value or declared.zero or value)
            title = declared.title if declared.title[1].isupper() else declared.title.lower()
            parts.append(f"{title}: {shown!s}")
    return f" ({'; '.join(parts)})"
