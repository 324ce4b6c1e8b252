"""The ways of cutting tables into samples, by their names in a recipe."""

from .base import SampleLayout
from .case_crossover import CaseCrossover
from .rows import OnePerRow
from .seasons import Seasons
from .sliding import SlidingWindows
from .whole import WholeSeries

LAYOUTS: dict[str, type[SampleLayout]] = {
    "sliding": SlidingWindows,
    "season": Seasons,
    "crossover": CaseCrossover,
    "whole": WholeSeries,
    "rows": OnePerRow,
}
