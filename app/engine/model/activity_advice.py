"""Says when a cube is silent or saturated, as it then tells nothing, and what to change."""

from dataclasses import replace

import numpy as np

from ..snn.simulator.run import simulate
from ..utils.simd import CHUNK
from .stages import CubeState

_FEW_INPUT_SPIKES = 0.002  # of the steps
_FEW_FIRING, _NEARLY_ALWAYS = 0.01, 0.7  # of the neurons, and of the highest possible rate


def advised(state: CubeState) -> CubeState:
    cube, encoded = state.cube, state.encoded
    activity = simulate(cube, encoded.spikes[:: -(-len(encoded.spikes) // CHUNK)])
    rates = activity.counts.sum(axis=(0, 1))[~cube.is_line] / activity.lengths.sum()
    firing, busy = np.mean(rates > 0), rates.mean() * (1 + cube.refractory)
    advice = ""
    if encoded.spike_rate < _FEW_INPUT_SPIKES:
        mend = "Raise “Spike gain”" if encoded.encoder.population else "Lower “Spike threshold”"
        advice = (
            f"The cube is silent, as the inputs send almost no spikes. {mend} under Encode, and "
            "check that the variables change."
        )
    elif firing < _FEW_FIRING:
        mend = "Lower “Firing threshold”" if cube.rates is None else "Raise “Highest firing rate”"
        advice = (
            f"The cube is silent: {firing:.1%} of its neurons ever fire. {mend} under Initialise."
        )
    elif busy > _NEARLY_ALWAYS:
        mend = "Raise “Firing threshold”" if cube.rates is None else "Lower “Highest firing rate”"
        advice = (
            f"The cube is saturated: its neurons fire at {busy:.0%} of the highest possible rate, "
            f"whatever they hear. {mend} under Initialise."
        )
    return replace(state, advice=advice)
