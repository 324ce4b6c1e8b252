"""Tables in which each row is a whole sample: hr_1, hr_2… bp_1, bp_2…."""

import re
from collections.abc import Iterable

import numpy as np

from ....common.errors import InputError
from ...utils.arrays import Array
from .join import INPUTS, Part

_NUMBERED = re.compile(r"(.*?)[\s_.-]*(\d+)\D{0,5}")


def numbered_columns(names: Iterable[str]) -> dict[str, dict[int, str]]:
    """By variable, the column of each time point."""
    variables: dict[str, dict[int, str]] = {}
    for name in names:
        if match := _NUMBERED.fullmatch(name):
            variables.setdefault(match[1] or "value", {})[int(match[2])] = name
    return variables


def values_by_row(part: Part) -> tuple[Array, list[str]]:
    names = part.columns.having(*INPUTS)
    variables = numbered_columns(names)
    if sum(map(len, variables.values())) < len(names) or not names:
        raise InputError(
            "With one sample per row, every input's name must end in its time point, as in hr_1, "
            "hr_2. Rename the others, or make them static."
        )
    points = sorted({point for columns in variables.values() for point in columns})
    values = np.full((len(part.table), len(points), len(variables)), np.nan)
    for variable, columns in enumerate(variables.values()):
        for point, name in columns.items():
            values[:, points.index(point), variable] = part.numbers(name)
    return values, list(variables)
