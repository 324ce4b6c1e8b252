"""A methods paragraph, assembled from the settings that were really used."""

import numpy as np

from ...common.formats import APP_VERSION
from ...common.settings import declared_settings
from ..evaluation.cross_validation import Evaluation
from ..model.model import Model
from ..snn.settings import Settings


def methods_paragraph(model: Model, evaluation: Evaluation) -> str:
    settings, cube = model.settings, model.cube
    synapses = np.count_nonzero(cube.weight)
    guidance = "reward-modulated" if cube.rewarded else "unsupervised"
    split = evaluation.split[0].lower() + evaluation.split[1:]
    baselines = ", ".join(result.name for result in evaluation.baselines)
    return (
        f"The data were modelled with NeuCube GUI {APP_VERSION}, an independent "
        f"implementation of the NeuCube architecture. The {len(model.variables)} variables were "
        f"encoded as spikes ({_listed(settings, 'encoding')}) and fed to a three-dimensional "
        f"network of {cube.placed:,} spiking neurons with {synapses:,} synapses "
        f"({_listed(settings, 'cube')}). The network learned by {guidance} "
        "spike-timing-dependent plasticity "
        f"({_listed(settings, 'learning')}), and a readout then learned the "
        f"targets from its activity ({_listed(settings, 'readout')}). Validation used {split}. "
        "Everything that depends on the data was fitted within each training fold. The 95% "
        f"intervals come from a bootstrap over {evaluation.resampled}. Baselines on the same folds "
        f"were: {baselines or 'none'}. The random seed was {settings.seed}."
    )


def _listed(settings: Settings, group: str) -> str:
    parts = []
    for path, declared in declared_settings(Settings):
        value = settings.value(path)
        if (
            path.startswith(f"{group}.")
            and declared.applies(settings)
            and isinstance(value, str | int | float)
        ):
            shown = (
                declared.zero
                if declared.zero and not value
                else declared.choices.get(str(value), value)
            )
            title = declared.title if declared.title[1].isupper() else declared.title.lower()
            parts.append(f"{title}: {shown}")
    return "; ".join(parts)
