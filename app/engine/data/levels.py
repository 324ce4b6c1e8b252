"""The categories of a text column, such as the sexes, and which of them a cell means."""

from collections.abc import Mapping

import numpy as np

from ...common.errors import listing
from ..utils.arrays import Array
from .dataset import plain_name
from .recipe import Recipe

_GAPS = ("", "nan", "unknown", "notknown", "notrecorded", "missing")
_SYNONYMS = {"m": "male", "f": "female", "y": "yes", "n": "no", "true": "yes", "false": "no"}


def meaning(text: str) -> str:
    """The same for “M”, “male” and “Male ”."""
    return _SYNONYMS.get(plain := plain_name(text), plain)


def level_numbers(column: Array, levels: tuple[str, ...]) -> Array:
    """Each cell's place among the levels. It is NaN for a gap, and -1 for any other text."""
    meant = dict.fromkeys(_GAPS, np.nan) | {meaning(level): n for n, level in enumerate(levels)}
    # A level's own spelling comes first, as a stored model may hold both “M” and “Male”.
    spelled = {plain_name(level): n for n, level in enumerate(levels)}
    texts, cell = np.unique(_as_texts(column), return_inverse=True)
    found = [spelled.get(plain_name(t), meant.get(meaning(t), -1)) for t in texts.tolist()]
    return np.array(found, float)[cell]


def level_columns(variables: tuple[str, ...], recipe: Recipe | None) -> list[list[int]]:
    """For each text that enters the cube, the places of its categories among the variables."""
    levels = recipe.inputs.levels if recipe else {}
    named = ([level_name(name, level) for level in own] for name, own in levels.items())
    return [[variables.index(n) for n in own] for own in named if set(own) <= set(variables)]


def level_name(name: str, level: str) -> str:
    return f"{name}: {level}"


def unknown_levels(
    static: Mapping[str, Array], levels: Mapping[str, tuple[str, ...]], count: int
) -> Array:
    """For each sample, words on a category that the model never saw, or else empty text."""
    problems = [""] * count
    for name in sorted(levels.keys() & static.keys(), reverse=True):
        texts = _as_texts(static[name])
        for sample in np.flatnonzero(level_numbers(static[name], levels[name]) < 0):
            problems[sample] = (
                f"{name} is “{texts[sample]}”, but the model knows only {listing(levels[name])}. "
                "Write one of those."
            )
    return np.array(problems)


def _as_texts(column: Array) -> Array:
    return np.char.mod("%.15g", column) if column.dtype.kind == "f" else column
