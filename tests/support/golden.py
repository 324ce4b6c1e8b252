"""M1's golden runs as our own cubes and settings."""

import numpy as np

from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.simulator.network import Cube

_PATHS = {
    "alpha": "encoding.spike_threshold",
    "stdp_rate": "learning.stdp_rate",
    "rounds": "learning.rounds",
    "mod": "readout.mod",
    "drift": "readout.drift",
    "k": "readout.neighbours",
    "sigma": "readout.sigma",
}


def golden_settings(golden):
    return Settings.of("m1", {path: golden[name].item() for name, path in _PATHS.items()})


def golden_cube(golden, weights):
    size, weight = len(golden["coordinates"]), golden[weights]
    return Cube(
        positions=golden["coordinates"],
        line_neurons=np.stack([golden["input_ids"], golden["twin_ids"]]),
        pre=golden["pre"],
        post=golden["post"],
        delay=np.ones(len(weight), int),
        weight=weight,
        initial_weight=weight,
        threshold=np.full(size, golden["firing_threshold"]),
        decay=np.ones(size),
        leak=float(golden["leak"]),
        floored=True,
        resets=True,
        refractory=int(golden["refractory"]),
    )
