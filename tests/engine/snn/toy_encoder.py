"""A whole new encoder. test_new_encoder.py adds this file, and nothing else, to the encoders."""

from dataclasses import dataclass

import numpy as np

from neucube_gui.engine.data.dataset import lengths_of
from neucube_gui.engine.snn.encoders.base import Encoder, Line
from neucube_gui.engine.snn.registry import ENCODERS
from neucube_gui.engine.snn.spikes import Spikes
from neucube_gui.engine.utils.stored import stored


@ENCODERS.add(quartiles="Quartiles")
@stored("encoder.quartiles")
@dataclass(frozen=True)
class QuartileEncoder(Encoder):
    edges: np.ndarray

    lines = tuple(Line(f"quartile {number}") for number in "1234")

    @classmethod
    def fit(cls, dataset, settings):
        return cls(np.nanquantile(dataset.values, [0.25, 0.5, 0.75], axis=(0, 1)))

    def describe(self):
        return "the quartile that each value lies in"

    def encode(self, values):
        quartile = np.where(np.isnan(values), -1, (values[:, :, None] > self.edges).sum(axis=2))
        return Spikes(
            (quartile[:, :, None] == np.arange(4)[:, None]).astype(np.int8), lengths_of(values)
        )

    def reconstruct(self, sample):
        return np.where(sample > self.edges[1], self.edges[2], self.edges[0])
