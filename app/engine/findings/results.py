"""Findings, as they are kept. Each has passed its test, and every p is corrected."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..data.time_axis import TimeAxis
from ..snn.encoders.base import Line
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored

UNTESTABLE = "No effect could pass its test, however strong"
LEVEL = 0.05
"""The chance of any false finding at all, which effects and links share."""

THESE_ONLY = "They describe these subjects, who are too few to stand for others."

HIGH, LOW = "high", "low"

Shape = Literal["rising", "falling", "U-shaped", "arched"]


@stored("findings.curve")
@dataclass(frozen=True)
class Curve(ReadOnly):
    """Means with their 95 % intervals."""

    x: Array
    y: Array
    margin: Array


@stored("findings.effect")
@dataclass(frozen=True)
class Effect:
    """A feature of one variable, in one stretch of time, that goes with the target."""

    variable: int
    feature: str
    band: tuple[float, float] | None
    start: int  # in time points from the sample's start
    stop: int  # the first point after it
    steps: tuple[int, int]  # of the spikes that tell of it, likewise
    label: str  # the class that stands out from the rest, or HIGH for a value
    sign: int  # 1 if that has more of it
    higher_in: str
    size: float  # the share of the variation that goes with the target, as a correlation
    p: float
    response: Curve | None = None  # of a target that moves in time
    stand_ins: tuple[int, ...] = ()  # variables that move with this one, and would pass instead

    @property
    def line(self) -> Line:
        return Line(self.feature, self.band)

    def overlaps(self, other: "Effect") -> bool:
        return self.start < other.stop and other.start < self.stop


def band_runs(effects: Sequence[Effect]) -> list[list[int]]:
    """The effects' places, with those that lie in neighbouring bands together, lowest first."""

    def continues(low: Effect, high: Effect) -> bool:
        same = all(
            getattr(low, n) == getattr(high, n) for n in ("variable", "feature", "label", "sign")
        )
        return bool(
            low.band and high.band and low.band[1] == high.band[0] and same and low.overlaps(high)
        )

    runs: list[list[int]] = []
    for place in sorted(range(len(effects)), key=lambda n: effects[n].band or (0, 0)):
        if run := next((run for run in runs if continues(effects[run[-1]], effects[place])), None):
            run.append(place)
        else:
            runs.append([place])
    return runs


@stored("findings.link")
@dataclass(frozen=True)
class Link(ReadOnly):
    """The source's past helps to predict the target, given all the other variables."""

    source: int
    target: int
    lag: int  # in time points
    shape: Shape
    strength: float  # the size of the partial correlation
    p: float
    profile: Array  # the partial correlation at lags 1, 2, ...
    response: Curve  # in standard deviations
    by_unit: Array  # the partial correlation in each subject or sample; empty if there are none
    unit_classes: Array  # the number of the class of each of those; -1 for none
    label: str = ""  # the class in which it holds or differs; empty for all samples
    change: int = 0  # for a difference: 1 if it is stronger in that class than in the rest

    @property
    def ends(self) -> tuple[int, int]:
        return self.source, self.target


@stored("findings.neuron")
@dataclass(frozen=True)
class NeuronEffect:
    neuron: int
    position: tuple[float, float, float]
    higher_in: str
    size: float
    p: float
    effect: int  # the place, among the effects, of the one that it hears


@stored("findings")
@dataclass(frozen=True)
class Findings:
    """What passed its test, strongest first. All of it may be empty."""

    variables: tuple[str, ...]
    classes: tuple[str, ...]
    time_axis: TimeAxis
    time_points: int
    target: str  # its name, where it has one
    target_point: int | None  # of a target that moves in time: counted like a sample's points
    effects: tuple[Effect, ...]
    neurons: tuple[NeuronEffect, ...]
    links: tuple[Link, ...]  # in all samples
    class_links: tuple[Link, ...]
    link_differences: tuple[Link, ...]
    methods: tuple[str, ...]  # how each kind was tested, or why it was not
    categories: tuple[int, ...] = ()  # the variables that are 1 for a category, such as a sex

    @property
    def how_tested(self) -> list[str]:
        """The methods, and once at their end, a limit that may hold for both."""
        plain = [method.removesuffix(f" {THESE_ONLY}") for method in self.methods]
        return plain + [THESE_ONLY] * (plain != list(self.methods))

    @property
    def untestable(self) -> bool:
        """Whether the study is too small for any effect to pass."""
        return any(method.startswith(UNTESTABLE) for method in self.methods)

    @property
    def all_links(self) -> tuple[Link, ...]:
        return *self.links, *self.class_links, *self.link_differences
