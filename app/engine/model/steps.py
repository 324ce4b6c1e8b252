"""The steps from data to a score and findings, and the settings that each depends on."""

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
    EXPLAIN = 6


GROUPS = {
    Step.ENCODE: "encoding",
    Step.INITIALISE: "cube",
    Step.TRAIN_CUBE: "learning",
    Step.TRAIN_CLASSIFIER: "readout",
    Step.VALIDATE: "validation",
    Step.EXPLAIN: "findings",
}
"""The settings that each step adds to those of the steps before it."""

_FIRST_USE = {"seed": Step.INITIALISE} | {group: step for step, group in GROUPS.items()}


def needed_for(last: Step) -> list[Step]:
    """The steps that lead to one, and that one. Findings rest on the cube, not on its score."""
    final = Step.TRAIN_CUBE if last == Step.EXPLAIN else last
    return [step for step in GROUPS if step <= final or step == last]


def relevant(settings: Settings, step: Step) -> dict[str, Any]:
    """The settings that can affect a step's result."""
    steps = needed_for(step)
    return {
        path: settings.value(path)
        for path, declared in declared_settings(Settings)
        if _FIRST_USE.get(path.partition(".")[0]) in steps and declared.applies(settings)
    }
