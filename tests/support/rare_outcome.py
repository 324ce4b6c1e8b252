"""A simulated outcome whose true risk is known."""

import numpy as np
from scipy.special import expit

from neucube_gui.engine.data.make_dataset import make_dataset


def rare(seed, count=600, effect=1.5):
    """A planted risk, of about 6 % on average, that rises with the first variable's level."""
    random = np.random.default_rng(seed)
    level = random.normal(size=count)
    values = random.normal(size=(count, 20, 2)) + level[:, None, None] * [1, 0]
    risk = expit(effect * level - 2.75 - 0.35 * effect**2)
    return make_dataset(values, np.where(random.random(count) < risk, "died", "lived")), risk
