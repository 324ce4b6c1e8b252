"""The steps from data to a score, and the settings that each depends on."""

from enum import IntEnum
from typing import Any

from ...common.settings import declared_settings
from ..snn.settings import Settings


class Step(IntEnum):
    LOAD = 0
    ENCODE = 1
    INITIALISE = 2
    TRAIN_CUBE = 3
    TRAIN_CLASSIFIER = 4
    VALIDATE = 5


GROUPS = {
    Step.ENCODE: "encoding",
    Step.INITIALISE: "cube",
    Step.TRAIN_CUBE: "learning",
    Step.TRAIN_CLASSIFIER: "readout",
    Step.VALIDATE: "validation",
}
"""The settings that each step adds to those of the steps before it."""

_FIRST_USE = {"seed": Step.INITIALISE} | {group: step for step, group in GROUPS.items()}


def relevant(settings: Settings, step: Step) -> dict[str, Any]:
    """The settings that can affect a step's result."""
    return {
        path: settings.value(path)
        for path, declared in declared_settings(Settings)
        if _FIRST_USE.get(path.partition(".")[0], step + 1) <= step and declared.applies(settings)
    }
