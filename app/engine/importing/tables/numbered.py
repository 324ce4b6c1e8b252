"""Columns that are numbered, such as hr_1, hr_2."""

import re
from collections.abc import Iterable

_NUMBERED = re.compile(r"(.*?)[\s_.-]*(\d+)\D{0,5}")


def numbered_columns(names: Iterable[str]) -> dict[str, dict[int, str]]:
    """By variable, the column of each time point."""
    variables: dict[str, dict[int, str]] = {}
    for name in names:
        if match := _NUMBERED.fullmatch(name):
            variables.setdefault(match[1] or "value", {})[int(match[2])] = name
    return variables
