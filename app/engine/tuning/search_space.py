"""What the optimiser varies, and how."""

from math import prod
from typing import Literal

import numpy as np
from pydantic import Field

from ...common.errors import InputError
from ...common.settings import Setting, SettingsGroup, declared_settings, setting
from ..snn.settings import Settings
from ..utils.stored import stored

MOST_TRIALS = 100_000

_GENETIC = {"method": ("genetic",)}
# These multiply the time of every trial, or seldom matter, so they start unticked.
_UNTICKED = {"cube.radius", "cube.leak", "learning.rounds", "readout.sigma", "readout.span_epochs"}


class Range(SettingsGroup):
    """The values of one setting, by its dotted `path`, that a search may try."""

    path: str
    low: float
    high: float
    points: int = Field(5, ge=1)  # in a grid search

    def at(self, share: float, evenly: bool = False) -> float:
        """A range that spans more than a factor of 20 is spread by ratios, unless `evenly`."""
        if not evenly and self.high > 20 * self.low > 0:
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + (self.high - self.low) * share
        if isinstance(Settings().value(self.path), int):
            return int(value + 1e-9) if evenly else round(value)
        return float(f"{value:.4g}")

    def grid(self) -> list[float]:
        """The values that a grid search tries."""
        shares = np.linspace(0, 1, self.points).tolist()
        return list(dict.fromkeys(self.at(share, evenly=True) for share in shares))


@stored("search")
class Search(SettingsGroup):
    """Which settings the optimiser varies, and by what method."""

    method: Literal["bayesian", "grid", "genetic", "quantum"] = setting(
        "bayesian",
        "Method",
        choices={
            "bayesian": "Bayesian search",
            "grid": "Grid search",
            "genetic": "Genetic algorithm",
            "quantum": "Quantum-inspired evolution",
        },
    )
    """Bayesian search learns from each trial where to look next. Grid search tries every
    combination. The other two evolve a population of settings."""
    trials: int = setting(20, "Trials", 1, MOST_TRIALS, when={"method": ("bayesian", "quantum")})
    """How many settings each search tries."""
    folds: int = setting(3, "Folds in a search", 2, 100)
    """Every trial is scored on these same folds."""
    population: int = setting(6, "Population", 2, 1000, when={"method": ("genetic", "quantum")})
    """How many settings live in each generation."""
    generations: int = setting(6, "Generations", 1, 1000, when=_GENETIC)
    """How many times the population is renewed."""
    elite: int = setting(2, "Elite", 0, 999, when=_GENETIC)
    """How many of the best survive unchanged."""
    crossover_fraction: float = setting(0.2, "Crossover fraction", 0, 1, when=_GENETIC)
    """The share of the other children that mix two parents. The rest are mutations of one."""
    crossover: Literal["scattered", "single_point", "two_point"] = setting(
        "scattered",
        "Crossover",
        choices={
            "scattered": "Scattered",
            "single_point": "Single point",
            "two_point": "Two points",
        },
        when=_GENETIC,
    )
    """How two parents' settings are mixed."""
    selection: Literal["stochastic_uniform", "remainder", "uniform", "roulette"] = setting(
        "stochastic_uniform",
        "Selection",
        choices={
            "stochastic_uniform": "Stochastic uniform",
            "remainder": "Remainder",
            "uniform": "Uniform",
            "roulette": "Roulette",
        },
        when=_GENETIC,
    )
    """How parents are chosen. All but Uniform favour the better ones."""
    ranges: tuple[Range, ...] = ()

    @property
    def budget(self) -> int:
        """Trials in one search, not counting the untuned settings, which always come first."""
        if self.method == "grid":
            return prod(len(each.grid()) for each in self.ranges)
        return self.population * self.generations if self.method == "genetic" else self.trials

    @property
    def generation(self) -> int:
        """Its trials; 0 if the method has no generations."""
        return self.population * (self.method in ("genetic", "quantum"))

    def checked(self, settings: Settings) -> "Search":
        """Itself, if it can be run from these settings."""
        if not self.ranges:
            raise InputError("Nothing is to be varied. Tick at least one setting.")
        known = tunable(settings)
        for each in self.ranges:
            if each.path not in known:
                raise InputError(
                    f"{each.path} cannot be tuned here. Choose from {', '.join(known)}."
                )
            if each.low > each.high:
                raise InputError(f"The range of {each.path} runs backwards. Swap its two ends.")
            for end in (0, 1):
                settings.changed({each.path: each.at(end)})
        if self.budget > MOST_TRIALS:
            raise InputError(
                f"That is {self.budget:,} trials, and the limit is {MOST_TRIALS:,}. "
                "Vary fewer settings, or use fewer points."
            )
        return self


def tunable(settings: Settings) -> dict[str, Setting]:
    declared = declared_settings(Settings)
    return {path: each for path, each in declared if each.search and each.applies(settings)}


def proposed_ranges(settings: Settings, everything: bool = False) -> tuple[Range, ...]:
    return tuple(
        Range(path=path, low=each.search[0], high=each.search[1])
        for path, each in tunable(settings).items()
        if each.search and (everything or path not in _UNTICKED)
    )
