"""What a report says of the data and the model."""

import re
from dataclasses import replace

import numpy as np

from neucube_gui import make_dataset
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.reporting.methods import describe_stages
from neucube_gui.engine.reporting.summaries import describe_data
from support.samples import small, wave_dataset, waves


def test_the_methods_name_only_settings_that_played_a_part():
    model = fit_model(wave_dataset(labels=(0.5, 1.5)), small("recommended"))
    assert not re.search("True|bands|unmix|classes|prevalence", " ".join(describe_stages(model)))
    model = fit_model(replace(wave_dataset(steps=60), sampling_rate=100), small("recommended"))
    assert "frequency bands: yes" in " ".join(describe_stages(model))


def test_missing_values_are_given_as_a_share():
    values, labels = waves()
    values[:, :10, 0] = np.nan
    assert describe_data(make_dataset(values, labels))[-1].startswith("8.3% of the values are")
