"""People as their static variables describe them: cohorts, and who is like whom."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...common.errors import InputError, listing
from ...common.settings import SettingsGroup, setting
from ..data.dataset import Dataset
from ..evaluation.knn import signal_to_noise
from ..readers.cells import is_number
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array, ReadOnly

SEASON = "season"
_SEASONS = np.array(["Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov"])
_LEAST_NEIGHBOURS = 10
_LEAST_PER_CLASS = 2
_BEYOND = 0.15  # of a static variable's range
_ALIKE_WITHIN = 0.4  # of that range

Condition = tuple[float, float] | tuple[str, ...]
"""A range of a number, or the allowed categories."""


class Personalising(SettingsGroup):
    """Whom a personal model learns from."""

    method: Literal["leaning", "nearest", "cohort"] = setting(
        "leaning",
        "Learn from",
        choices={
            "leaning": "All, leaning to the similar",
            "nearest": "Only the nearest (thesis)",
            "cohort": "All alike",
        },
    )
    """Everyone who passes the filter, with more weight on those like this person if that helps;
    only the people most like them; or everyone equally."""
    neighbours: int = setting(
        0, "Neighbours", 0, 100_000, zero="automatic", when={"method": ("nearest",)}
    )
    """How many people each personal model learns from. Automatic is a third of them."""
    ignored: tuple[str, ...] = ()  # static variables that do not count toward likeness
    cohort: dict[str, Condition] = {}  # noqa: RUF012 - pydantic copies defaults

    @property
    def description(self) -> str:
        nearest = f"the nearest {self.neighbours or 'third of the'} people"
        leaning = "everyone, leaning toward the similar"
        who = {"nearest": nearest, "leaning": leaning}.get(self.method, "everyone")
        limits = [f"{name} {_in_words(allowed)}" for name, allowed in self.cohort.items()]
        cohort = f", among those with {listing(limits)}" if limits else ""
        ignored = f" Likeness ignored {listing(self.ignored)}." if self.ignored else ""
        return f"Models learned from {who}{cohort}.{ignored}"


def _in_words(allowed: Condition) -> str:
    if isinstance(allowed[0], str):
        return " or ".join(map(str, allowed))
    return " to ".join(f"{end:g}" for end in allowed)


def traits_of(dataset: Dataset) -> dict[str, Array]:
    """The static variables of each sample, and its season if it is dated."""
    traits = dict(dataset.static)
    if dataset.timeline is not None and dataset.timeline.dates is not None:
        month = dataset.timeline.dates.astype("datetime64[M]").astype(np.int64)
        traits.setdefault(SEASON, _SEASONS[(month + 1) % 12 // 3])
    return traits


def is_numeric(column: Array) -> bool:
    return column.dtype.kind in "fiu"


def people_of(dataset: Dataset) -> Array:
    """The name of each sample's person. Without subjects, each sample is its own."""
    return np.arange(1, len(dataset) + 1).astype(str) if dataset.groups is None else dataset.groups


def lacking(newcomers: Dataset, person: str, known: Dataset) -> dict[str, Array]:
    """The static variables of `known` that a new person has no value for."""
    theirs = people_of(newcomers) == person

    def has(name: str) -> bool:
        values = newcomers.static.get(name, np.full(len(newcomers), ""))[theirs]
        return bool((np.isfinite(values) if is_numeric(values) else values != "").any())

    return {name: column for name, column in known.static.items() if not has(name)}


def with_traits(
    newcomers: Dataset, person: str, known: Dataset, typed: Mapping[str, str]
) -> Dataset:
    """One new person's samples, with the static variables that were typed for them."""
    own = newcomers[np.flatnonzero(people_of(newcomers) == person)]
    static = dict(own.static)
    for name, text in typed.items():
        numeric = is_numeric(known.static[name])
        if numeric and not is_number(text):
            raise InputError(f"{name} must be a number, but is “{text}”. Correct it.")
        static[name] = np.full(len(own), float(text.replace(",", ".")) if numeric else text)
    return replace(own, static=static, groups=np.full(len(own), person))


def in_cohort(dataset: Dataset, cohort: dict[str, Condition]) -> Array:
    traits, inside = traits_of(dataset), np.ones(len(dataset), bool)
    for name, condition in cohort.items():
        if name not in traits:
            raise InputError(
                f"There is no static variable “{name}”. Use one of: {listing(traits)}."
            )
        column = traits[name]
        if not is_numeric(column):
            inside &= np.isin(np.char.lower(column), [str(each).lower() for each in condition])
        elif len(condition) == 2 and not isinstance(condition[0], str):
            inside &= (column >= condition[0]) & (column <= condition[1])
        else:
            raise InputError(f"{name} is a number, so give its lowest and highest value.")
    return inside


def details_of(dataset: Dataset, sample: int) -> dict[str, str]:
    """One sample's static variables, in words."""

    def words(column: Array) -> str:
        value = column[sample]
        return (f"{value:g}" if np.isfinite(value) else "") if is_numeric(column) else str(value)

    return {name: words(column) or "not known" for name, column in traits_of(dataset).items()}


def require_member(own: Dataset, person: str, cohort: dict[str, Condition]) -> Array:
    """The person's samples that lie in the cohort, of which there must be some."""
    for name, allowed in cohort.items():
        if name not in traits_of(own) or not in_cohort(own, {name: allowed}).any():
            theirs = details_of(own, 0).get(name, "not known")
            raise InputError(
                f"No risk can be given for “{person}”, who is outside the cohort: their {name} is "
                f"{theirs}, and the cohort's is {_in_words(allowed)}. Widen the cohort."
            )
    return np.flatnonzero(in_cohort(own, cohort))


def require_usual(own: Dataset, person: str, known: Mapping[str, Array]) -> None:
    """Nothing is known of a newcomer who lies far beyond everyone, as a child among adults."""
    for name, column in known.items():
        value, seen = own.static[name][0], column[column == column]
        if is_numeric(column) and len(seen):
            spare = _BEYOND * np.ptp(seen)
            if value < seen.min() - spare or value > seen.max() + spare:
                raise InputError(
                    f"No risk can be given for “{person}”, who is unlike everyone in the data: "
                    f"their {name} is {value:g}, against {seen.min():g} to {seen.max():g}. Check "
                    f"it, or untick {name}."
                )


@dataclass(frozen=True)
class Neighbourhood(ReadOnly):
    samples: Array  # of the pool
    people: Array  # nearest first
    distances: Array
    weights: dict[str, float]  # of the static variables


def _counted(dataset: Dataset, options: Personalising) -> tuple[str, ...]:
    """The static variables that count toward likeness."""
    names = tuple(name for name in dataset.static if name not in options.ignored)
    if options.method != "cohort" and not names:
        raise InputError(
            "Finding similar people needs static variables, such as age or sex. "
            "Mark some columns as static when you import the data."
        )
    return names


class Pool:
    """The people that personal models may learn from."""

    def __init__(self, dataset: Dataset, options: Personalising) -> None:
        self.dataset, self._options = dataset, options
        self._people, first, self._person = np.unique(
            people_of(dataset), return_index=True, return_inverse=True
        )
        self._traits = {name: dataset.static[name][first] for name in _counted(dataset, options)}
        answers = y_of(dataset)
        totals = np.zeros((len(first), answers.shape[1]))
        np.add.at(totals, self._person, answers)
        self._has = totals > 0 if dataset.classes else np.empty((len(first), 0), bool)
        means = totals / np.bincount(self._person)[:, None]
        outcomes = means.argmax(axis=1) if dataset.classes else means[:, 0] > np.median(means)
        self.weights = self._weigh(outcomes)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the static variables that count."""
        return tuple(self._traits)

    def nearest(self, traits: dict[str, Array], sample: int, own: str | None) -> Neighbourhood:
        """For the person whom `sample` of `traits` describes. `own` is left out."""
        if absent := [name for name in self._traits if name not in traits]:
            raise InputError(
                f"The new person has no {listing(absent)}. Enter that beside their name, or "
                "predict their recording together with a participants table that lists them. "
                "Or untick what is not known."
            )
        apart = np.zeros(len(self._people))
        for name, column in self._traits.items():
            apart += self.weights[name] * _differences(column, traits[name][sample]) ** 2
        order = np.argsort(apart, kind="stable")
        order = order[self._people[order] != own]
        wanted = self._options.neighbours or max(_LEAST_NEIGHBOURS, len(order) // 3)
        kept = np.arange(len(order)) < (len(order) if self._options.method == "cohort" else wanted)
        # A model that had met only one outcome could never predict another.
        kept |= (self._has[order] & (self._has[order].cumsum(axis=0) <= _LEAST_PER_CLASS)).any(
            axis=1
        )
        samples = np.flatnonzero(np.isin(self._person, order[kept]))
        return Neighbourhood(
            samples, self._people[order[kept]], np.sqrt(apart[order[kept]]), self.weights
        )

    def _weigh(self, outcomes: Array) -> dict[str, float]:
        """Half by signal-to-noise ratio and half equally: a variable that reverses the effect
        of the time series has no ratio of its own, yet matters most."""
        if not self._traits:
            return {}
        parts = [_as_columns(column) for column in self._traits.values()]
        shares = signal_to_noise(np.hstack(parts), outcomes)
        ends = np.cumsum([part.shape[1] for part in parts])
        ratios = np.array([each.max() for each in np.split(shares, ends[:-1])])
        weights = (ratios / ratios.sum() + 1 / len(ratios)) / 2
        return dict(zip(self._traits, weights.tolist(), strict=True))


def _as_columns(column: Array) -> Array:
    if not is_numeric(column):
        names, counts = np.unique(column, return_counts=True)
        return np.asarray(column[:, None] == names[np.argsort(-counts)[:20]], float)
    known = np.isfinite(column)
    return np.where(known, column, column[known].mean() if known.any() else 0)[:, None]


def _differences(column: Array, value: object) -> Array:
    """0 for the same, 1 for another category or the whole range away, a half if unknown."""
    if not is_numeric(column):
        return np.where((column == "") | (value == ""), 0.5, column != value)
    return np.asarray(np.nan_to_num(np.minimum(1, abs(column - value) / _span(column)), nan=0.5))


def _span(column: Array) -> float:
    known = column[np.isfinite(column)]
    span = np.ptp(np.percentile(known, [2, 98])) or np.ptp(known) if len(known) else 0
    return float(span or np.inf)


def likeness(known: Array, asked: Array) -> Array:
    """Asked x known values, from 0 to 1. An unknown number is taken to be the usual one."""
    if not is_numeric(known):
        return np.asarray(np.char.lower(asked.astype(str))[:, None] == np.char.lower(known), float)
    usual = np.nanmedian(known) if np.isfinite(known).any() else 0
    apart = np.nan_to_num(asked, nan=usual)[:, None] - np.nan_to_num(known, nan=usual)
    return np.asarray(np.exp(-((apart / (_ALIKE_WITHIN * _span(known))) ** 2)))
