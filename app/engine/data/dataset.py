"""Samples with everything that is known about them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import sha256
from typing import Literal
from unicodedata import normalize

import numpy as np

from ...common.errors import InputError, listing
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .history import History
from .montage import are_electrodes, channel_key
from .recipe import Mark, Recipe
from .targets import Task, ordered_labels
from .time_axis import TimeAxis

_PER_SAMPLE = ("values", "sample_names", "targets", "groups", "clusters", "files")

_HORIZONS_A_BLOCK = 5

LABELS_NEEDED = (
    "To learn from these recordings, add a participants table, or put them in a folder per class "
    "with several people in each. If each folder is a class and not a person, choose “Labels "
    "from: Folder names” (--import signals.labels=folder on the command line)."
)

CONFOUNDED = "The classes can be told apart"
"""Starts a note on something else that differs by class, such as the equipment or age."""

MISWORDED = "These annotations are not used, but may be a class in other words"
OWNERS = ("subjects", "centres")  # the independent units that have nothing to do with time
Design = Literal["forecast", "matched", "sites", "subjects", "recording", "samples"]


@stored("timeline")
@dataclass(frozen=True)
class Timeline(ReadOnly):
    """When each sample happened, counted in time points on one clock."""

    start: Array
    end: Array  # the last point inside the sample
    target_time: Array  # when the target became known
    # "matched" is cases with their controls, and "sites" is several that share dates.
    kind: Literal["forecast", "recording", "matched", "sites"]
    dates: Array | None = None  # calendar date of `end`
    last_known: Array | None = None  # the target's latest value at `end`
    due: Array | None = None  # of new samples: the time that each forecast is for, in words
    pending: Array | None = None  # of new samples: whether that time lies beyond what is known
    recording: Array | None = None  # the number of each epoch's
    onset: Array | None = None  # of each epoch, in seconds from its recording's start
    marked: Array | None = None  # of new epochs, if only some have a class: that, or empty text
    history: History | None = None  # of a sliding forecast's target
    step: Array | None = None  # the place of `end` in the history
    ahead: Array | None = None  # the history's steps from there to the target

    def __getitem__(self, samples: Array) -> "Timeline":
        arrays = {part.name: getattr(self, part.name) for part in fields(self)}
        return replace(self, **{k: v[samples] for k, v in arrays.items() if np.ndim(v)})


@stored("forecast")
@dataclass(frozen=True)
class Forecast:
    """The target lies `horizon` time points after a sample's last."""

    horizon: int
    # If it is a later value of one of the variables: target = scale x that variable + offset.
    variable: int | None = None
    scale: float = 1.0
    offset: float = 0.0

    def last_values(self, values: Array) -> Array:
        """The variable's latest value in each sample, in the target's unit; NaN if it has none."""
        signal = values[:, :, self.variable]
        latest = signal.shape[1] - 1 - (~np.isnan(signal))[:, ::-1].argmax(axis=1)
        return np.asarray(self.scale * signal[np.arange(len(signal)), latest] + self.offset)


@stored("people")
@dataclass(frozen=True)
class People:
    """How the recordings were found to belong to people."""

    recordings: int
    basis: str  # ends the sentence "They are told apart by ..."
    known: bool  # or else only presumed
    name_parts: tuple[int, ...] = ()  # those of the files' names that name the person


@stored("drawn")
@dataclass(frozen=True)
class Drawn(ReadOnly):
    rows: Array  # among all the samples
    sizes: dict[str, int]  # of each class before the draw
    total: int


@stored("dataset")
@dataclass(frozen=True)
class Dataset(ReadOnly):
    """Samples and their meaning, which `make_dataset` settles. Later stages only read it."""

    values: Array  # samples x time x variables; NaN in gaps and after a short sample's end
    variables: tuple[str, ...]
    sample_names: Array
    targets: Array | None = None  # text for classes, floats for values
    groups: Array | None = None  # the subject or site of each sample
    sampling_rate: float | None = None
    coordinates: Array | None = None  # neurons that came with the data
    input_coordinates: Array | None = None  # variables x 3; NaN where unknown
    timeline: Timeline | None = None
    static: dict[str, Array] = field(default_factory=dict)  # per sample: floats, or text
    recipe: Recipe | None = None
    named: bool = True  # False when the variables' names were made up
    title: str = ""
    notes: tuple[str, ...] = ()
    files: Array | None = None  # of new samples only, as a file's name may be a patient's
    clusters: Array | None = None  # the groups as numbers, joined where they share data
    inferred: str = ""  # what the samples themselves showed to tie them together
    positive_class: str | None = None  # of two, the one to detect
    time_axis: TimeAxis = field(default_factory=TimeAxis)
    forecast: Forecast | None = None
    people: People | None = None  # where the groups came from files
    prevalence: float | None = None  # of the positive class, if the samples were chosen by outcome
    left_out: dict[str, int] | None = None  # how many of what the import dropped, if known
    marks: tuple[Mark, ...] = ()
    drawn: "Drawn | None" = None  # if these are only some of the samples that could be learned from
    upcoming: "Dataset | None" = None  # each site's newest window, once for each step to come

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, samples: Array | int) -> "Dataset":
        samples = np.array([samples]) if isinstance(samples, int | np.integer) else samples
        present = (name for name in (*_PER_SAMPLE, "timeline") if getattr(self, name) is not None)
        static = {name: column[samples] for name, column in self.static.items()}
        return replace(
            self,
            static=static,
            drawn=None,
            upcoming=None,
            **{n: getattr(self, n)[samples] for n in present},
        )

    @property
    def task(self) -> Task | None:
        if self.targets is None:
            return None
        return "regression" if self.targets.dtype.kind == "f" else "classification"

    @property
    def known_targets(self) -> Array:
        if self.targets is None and LABELS_NEEDED in self.notes:
            raise InputError(f"It is not clear what these recordings' labels are. {LABELS_NEEDED}")
        if self.targets is None:
            raise InputError(
                "These samples have no labels or target values, so nothing can be learned from "
                "them. Choose a target when importing (--target on the command line), add a "
                "tar*.csv file to the folder or y to the .npz file, or open a saved model to "
                'predict them. If each folder of tables is a class, the target is "(folder name)".'
            )
        return self.targets

    @property
    def centres(self) -> Array | None:
        """Each sample's hospital, farm or year, if validation holds those out whole."""
        return self.static.get(self.recipe.centre) if self.recipe else None

    @property
    def history(self) -> History | None:
        """Of a sliding forecast's target."""
        return None if self.timeline is None else self.timeline.history

    @cached_property
    def subjects(self) -> Array:
        """A number for each sample's subject, who is within a centre if there are centres."""
        own = self.clusters if self.centres is None else self.groups
        return np.arange(len(self)) if own is None else np.unique(own, return_inverse=True)[1]

    @property
    def on_a_map(self) -> bool:
        """Whether the inputs are sites, with east as x and north as y."""
        together = self.recipe is not None and self.recipe.inputs.sites_together
        return together and self.input_coordinates is not None

    @property
    def target_name(self) -> str:
        """Empty if the target has none."""
        if self.forecast is not None and self.forecast.variable is not None:
            return self.variables[self.forecast.variable]
        tables = self.recipe.tables if self.recipe else ()
        return next((name for table in tables for name in table.having("target")), "")

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return ordered_labels(self.known_targets) if self.task == "classification" else ()

    @cached_property
    def lengths(self) -> Array:
        return lengths_of(self.values)

    @cached_property
    def missing(self) -> int:
        """Gaps, not counting the padding of short samples."""
        padding = (self.values.shape[1] - self.lengths).sum() * len(self.variables)
        return int(np.isnan(self.values).sum() - padding)

    @cached_property
    def digest(self) -> str:
        """The same only for the same values, targets and subjects, in the same order."""
        others = [each.tolist() for each in (self.targets, self.clusters) if each is not None]
        return sha256(
            sha256(self.values.data).digest() + repr((self.variables, others)).encode()
        ).hexdigest()

    @cached_property
    def group_count(self) -> int:
        return 0 if self.groups is None else len(np.unique(self.groups))

    @property
    def positive(self) -> int:
        """The positive class's place among the classes; 0 if there is none."""
        return self.classes.index(self.positive_class) if self.positive_class in self.classes else 0

    @cached_property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else len(np.unique(self.clusters))

    @property
    def design(self) -> Design:
        """What ties the samples together. Validation keeps to it."""
        kind = None if self.timeline is None else self.timeline.kind
        if kind == "forecast" or kind == "matched":
            return kind
        if kind == "sites" and self.cluster_count > 1:
            return kind
        if self.cluster_count > 1:
            return "subjects"
        return "recording" if kind or self.cluster_count else "samples"

    @property
    def times(self) -> Array:
        """When each sample ends, or else its place in the file."""
        return np.arange(len(self)) if self.timeline is None else self.timeline.end

    @cached_property
    def runs(self) -> Array:
        """Numbers, in time order, the stretches over which the class stays. A value is its own."""
        order = self.times.argsort(kind="stable")
        labels = self.known_targets[order] if self.classes else order
        return np.asarray(np.append(0, np.cumsum(labels[1:] != labels[:-1]))[order.argsort()])

    def independent_units(self, at_least: int = 2) -> tuple[Array, str]:
        """A number that dependent samples share, and what those units are called.

        With fewer subjects or runs than `at_least`, the next finer units stand in for them.
        """
        design = self.design
        in_time = design == "forecast" or (design == "sites" and not self._varies_by_site)
        if self.clusters is not None and not in_time and self.cluster_count >= at_least:
            name = "subjects" if self.centres is None else "centres"
            name = "cases with their controls" if design == "matched" else name
            return np.unique(self.clusters, return_inverse=True)[1], name
        if self.timeline is None and design != "recording":
            return np.arange(len(self)), "samples"
        distinct, place = np.unique(self.times, return_inverse=True)
        # Each block outlasts short-lived dependence, and the errors that forecasts share.
        count = round(2 * np.sqrt(len(distinct)))
        if self.forecast is not None:
            horizons = np.ptp(distinct) // (_HORIZONS_A_BLOCK * self.forecast.horizon)
            count = min(count, max(4, horizons))
        elif self.task == "regression" or design == "sites":
            y = self.known_targets == self.classes[0] if self.classes else self.known_targets
            course = np.bincount(place, y) / np.bincount(place)
            count = min(count, max(at_least, 4, _crossings(course) // 2))
        blocks = place * count // len(distinct)
        if self.classes and self.cluster_count < 2:
            first = np.full(self.runs.max() + 1, count)
            np.minimum.at(first, self.runs, blocks)
            if len(np.unique(first)) >= at_least:
                return first[self.runs], "runs" if len(first) < count else "time blocks"
        return blocks, "time blocks"

    def owners(self, at_least: int) -> tuple[Array, str]:
        """As `independent_units`, but a sample that has no subject or centre is its own."""
        units, name = self.independent_units(at_least)
        return (units, name) if name in OWNERS else (np.arange(len(self)), "samples")

    @property
    def _varies_by_site(self) -> bool:
        """Whether the target differs more between the sites than over time."""
        targets = self.known_targets
        y = (targets[:, None] == self.classes) if self.classes else targets[:, None]
        site = np.unique(np.asarray(self.clusters), return_inverse=True)[1]
        means = np.array([np.bincount(site, column) / np.bincount(site) for column in y.T])
        return bool(2 * means[:, site].var(axis=1).sum() > y.var(axis=0).sum())

    def first_points(self, points: int) -> "Dataset":
        if points >= self.values.shape[1]:
            return self
        # The history runs to each window's end, which is now to be hidden.
        timeline = self.timeline and replace(self.timeline, history=None)
        return replace(self, values=self.values[:, :points], timeline=timeline, upcoming=None)

    def made_earlier(self, steps: int) -> "Dataset":
        """The same forecasts, made so many steps before each window's end. It needs a history."""
        timeline, forecast = self.timeline, self.forecast
        assert timeline is not None and forecast is not None
        sooner = replace(
            timeline,
            end=timeline.end - steps,
            step=np.asarray(timeline.step) - steps,
            ahead=np.asarray(timeline.ahead) + steps,
        )
        return replace(
            self.first_points(self.values.shape[1] - steps),
            timeline=sooner,
            forecast=replace(forecast, horizon=forecast.horizon + steps),
        )

    def with_variables(self, wanted: tuple[str, ...], named: bool) -> "Dataset":
        """The variables of a model, in its order: by name when both have names."""
        if wanted == self.variables:
            return self
        if not (named and self.named):
            if len(wanted) != len(self.variables):
                raise InputError(
                    f"The model expects {len(wanted)} variables ({listing(wanted)}), but these "
                    f"samples have {len(self.variables)}. Give samples with the same columns."
                )
            return self
        # One electrode may come twice, against two references.
        apart = all(len(set(map(channel_key, n))) == len(n) for n in (wanted, self.variables))
        key = channel_key if apart and are_electrodes(wanted).all() else plain_name
        columns = {key(name): column for column, name in enumerate(self.variables)}
        if absent := [name for name in wanted if key(name) not in columns]:
            raise InputError(
                f"The model needs {listing(absent)}, but these samples have "
                f"{listing(self.variables)}. Add or rename the missing variables."
            )
        chosen = [columns[key(name)] for name in wanted]
        values = self.values[:, :, chosen]
        return replace(self, values=values, variables=wanted, input_coordinates=None, forecast=None)


def require_dataset(given: object) -> None:
    if not isinstance(given, Dataset):
        raise InputError("The samples must be a data set. Make one with make_dataset(X, y).")


def spelled_as(name: str, known: Iterable[str]) -> str:
    """The known name that differs only as people vary names; or else the same."""
    alike = [each for each in known if plain_name(each) == plain_name(name)]
    return alike[0] if len(alike) == 1 else name


def plain_name(name: str) -> str:
    """A name without the letter case, white space and encoding of accents that people vary."""
    return normalize("NFC", "".join(name.split())).casefold()


def lengths_of(values: Array) -> Array:
    """Time points up to each sample's last value; 1 for a sample with none."""
    if not np.isnan(values[:, -1]).all(axis=1).any():
        return np.full(len(values), values.shape[1])
    present = np.asarray(~np.isnan(values).all(axis=2))
    last = values.shape[1] - present[:, ::-1].argmax(axis=1)
    return np.where(present.any(axis=1), last, 1)


def _crossings(course: Array) -> int:
    """How often a series passes its mean: a slow one holds few independent values."""
    return int(np.count_nonzero(np.diff(course > course.mean())))
