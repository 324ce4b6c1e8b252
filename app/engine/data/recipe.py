"""How raw files become samples. A model keeps its recipe, to read new files the same way.

A recipe names columns and channels, never files or people.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, Literal

import numpy as np

from ...common.settings import SettingsGroup, setting
from ..utils.arrays import Array
from ..utils.stored import stored

Role = Literal[
    "input",
    "total",
    "target",
    "time",
    "subject",
    "person",
    "centre",
    "trial",
    "static",
    "names",
    "values",
    "event",
    "threshold",
    "latitude",
    "longitude",
    "ignore",
]
ROLES: dict[Role, str] = {
    "input": "Input",
    "total": "Input, summed",
    "target": "Target",
    "time": "Time",
    "subject": "Subject or site",
    "person": "Person, across visits",
    "centre": "Centre, held out whole",
    "trial": "Trial or visit",
    "static": "Static",
    "names": "Variable names",
    "values": "Variable values",
    "event": "Event date",
    "threshold": "Threshold",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "ignore": "Not used",
}

DatePart = Literal["year", "month", "week", "day of year", "day", "hour", "minute"]
Weeks = Literal["iso", "cdc", "even"]

_LARGE = 1e12
_CUT = {"windows.layout": ("sliding", "season", "crossover")}
_FORECAST = {"windows.layout": ("sliding", "season")}
_CROSSOVER = {"windows.layout": ("crossover",)}
_SERIES = {"windows.layout": ("sliding", "season", "crossover", "whole")}


FOR_ANY_DATA = ("signals.subjects", "signals.name_parts", "reading.axes")
"""These hold for tables and ready samples too."""

BACKGROUND = "background"
AXES = tuple(map(",".join, permutations(("time", "variables", "samples"))))


class Columns(SettingsGroup):
    """What each column of one table is for. A long table's variables count as columns."""

    roles: dict[str, Role]

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def one(self, role: Role) -> str | None:
        return next(iter(self.having(role)), None)


class Reading(SettingsGroup):
    missing: str = setting("", "Also missing")
    """Numbers or words that stand for “not measured”, separated by spaces, such as -999. Empty
    cells, NA, n/a, - and ? always do."""
    missing_in: dict[str, str] = setting({}, "Missing in this column")
    """Marks for “not measured” that hold in one column only, as they are real values in others."""
    blank_is_zero: bool = setting(False, "An empty target is 0")
    """For counts in which nothing was written when there were none. Otherwise an empty cell means
    “not measured”."""
    headers: tuple[str, ...] = setting((), "Headers")
    """A row that holds one of these cells is its file's header. In other files it is guessed."""
    time_runs: Literal["down", "dates", "numbers"] = setting(
        "down",
        "Time runs",
        choices={
            "down": "Down the rows",
            "dates": "Across, as dates or months",
            "numbers": "Across, as numbers",
        },
    )
    """In a wide table, each date, month, year or week has a column of its own."""
    parts: dict[str, DatePart] = setting({}, "Part of the date")
    """What a column holds, where several make up the time."""
    weeks: Weeks = setting(
        "iso",
        "Weeks",
        choices={"iso": "ISO, from Monday", "cdc": "CDC, from Sunday", "even": "From 1 January"},
    )
    """How week numbers become dates. It is guessed from the years that have a week 53."""
    date_order: Literal["auto", "day", "month"] = setting(
        "auto",
        "Date order",
        choices={"auto": "Automatic", "day": "Day first", "month": "Month first"},
    )
    """How to read a date such as 01/02/2024. Automatic asks if the file leaves it open."""
    near_keys: bool = setting(True, "Match near names")
    """Join tables on names that differ only in punctuation or leading zeros, such as LA_CHA and
    LACHA."""
    classes_apart: bool = setting(False, "Each class is a trial", when=_SERIES)
    """For subjects whose time starts again in each condition. Validation keeps a subject's trials
    together."""
    step: Literal["recorded", "unit", "minute", "hour", "day", "week", "month", "year"] = setting(
        "recorded",
        "Time step",
        choices={
            "recorded": "As recorded",
            "minute": "Minutes",
            "hour": "Hours",
            "day": "Days",
            "week": "Weeks",
            "month": "Months",
            "year": "Years",
            "unit": "Units of the time column",
        },
        when=_SERIES,
    )
    """Rows within one step are averaged or summed. “As recorded” keeps the rows of the target's
    table, and gathers the other tables up to each of them."""
    every: float = setting(
        1.0, "Step length", 1e-6, _LARGE, when={"reading.step": ("unit", "minute", "hour", "day")}
    )
    """How many of these make one step."""
    week_end: int = setting(7, "Weeks end on day", 1, 7, when={"reading.step": ("week",)})
    """1 is Monday and 7 is Sunday. The guess keeps visits of different weeks apart."""
    working_days: bool = setting(False, "Working days only", when={"reading.step": ("recorded",)})
    """Monday follows Friday, and a weekend is no gap."""
    longest_gap: int = setting(3, "Longest gap", 0, 100_000, unit="steps", when=_CUT)
    """A longer run of empty steps is a break in time, which no window may span. In a shorter one,
    the value before is repeated."""
    axes: str = setting("", "Axes", choices={"": "Automatic"} | {each: each for each in AXES})
    """The order of the three axes of a plain MATLAB array."""
    spacing: float = setting(0.0, "Spacing", 0, _LARGE)
    """The step that the model learned from."""

    def marks(self, column: str) -> str:
        return f"{self.missing} {self.missing_in.get(column, '')}".strip()


class Windows(SettingsGroup):
    layout: Literal["sliding", "season", "crossover", "whole", "rows"] = setting(
        "sliding",
        "Samples",
        choices={
            "sliding": "Sliding windows",
            "season": "One per season or year",
            "crossover": "Case-crossover",
            "whole": "One per subject or trial",
            "rows": "One per row",
        },
    )
    """Sliding windows forecast the target. Seasons forecast the rest of each year from its start.
    Case-crossover compares the run-up to each event with quiet times."""
    length: int = setting(12, "Window", 2, 1e6, unit="steps", when=_CUT)
    """How many time steps each sample holds."""
    horizon: int = setting(1, "Horizon", 0, 1e6, unit="steps", when=_CUT)
    """How many steps after the window's last one the target lies. 0 is that last step itself."""
    stride: int = setting(
        0, "Use one window in", 0, 1e6, zero="automatic", when={"windows.layout": ("sliding",)}
    )
    """Neighbouring windows are much alike, so fewer lose little and train faster. Automatic keeps
    about 10,000 at most, favouring no weekday or month."""
    first_steps: int = setting(
        0,
        "Use the first",
        0,
        1e6,
        unit="steps",
        zero="automatic",
        when={"windows.layout": ("whole", "rows")},
    )
    """If follow-up ends sooner for one outcome, its length alone gives the answer. Automatic then
    cuts all series at one point, and leaves out those that end sooner."""
    first_month: int = setting(1, "First month", 1, 12, when={"windows.layout": ("season",)})
    """The month in which each season's window starts; 1 is January."""
    outcome: Literal["value", "above"] = setting(
        "value",
        "Predict",
        choices={"value": "The target", "above": "Above a threshold"},
        when={"windows.layout": ("sliding", "season", "whole", "rows")},
    )
    """The target itself, or whether it passes the threshold, as in an outbreak."""
    threshold: float = setting(0.0, "Threshold", -_LARGE, _LARGE)
    """A target above this is an outbreak, or an event. Choose it from what matters in your field,
    before you look at any score."""
    threshold_of: Literal["all", "own", "column"] = setting(
        "all",
        "Threshold is",
        choices={"all": "One for all sites", "own": "Each site's own", "column": "From a column"},
        when={"windows.layout": ("sliding",)},
    )
    """A site's own threshold is a level that its earlier values seldom passed. A column can give
    any other, such as an endemic channel: use it as “Threshold”."""
    own_level: float = setting(
        80.0, "Own level", 1, 99.9, unit="%", when={"windows.threshold_of": ("own",)}
    )
    """The share of a site's earlier values that lie at or below its threshold."""
    warn_from: float = setting(40.0, "Warn from", 1, 99, unit="%")
    """A forecast is a warning if its chance of passing the threshold is at least this. Lower
    catches more outbreaks, with more false alarms. Keep it well above the share of all values
    that pass the threshold, or luck alone will raise warnings."""
    summary: Literal["mean", "sum", "max"] = setting(
        "mean",
        "Combine targets by",
        choices={"mean": "Mean", "sum": "Sum", "max": "Highest"},
        when=_CUT,
    )
    """How several target values within one step, or one season, become one."""
    controls: Literal["season", "stratified", "near", "thesis"] = setting(
        "season",
        "Controls",
        choices={
            "season": "Same season, another year",
            "stratified": "Same weekday and month (time-stratified)",
            "near": "Just before or after",
            "thesis": "Before the case (thesis)",
        },
        when=_CROSSOVER,
    )
    """Where the quiet windows come from. Time-stratified, as epidemiologists do it, takes every
    other day of the case's month that has its weekday. The thesis's layout takes them some weeks
    before each case, so the season alone can tell the two apart."""
    control_count: int = setting(
        1, "Controls per case", 1, 10, when=_CROSSOVER | {"windows.controls": ("season", "near")}
    )
    """The most quiet windows to set against each event."""
    skipped: int = setting(
        20, "Skipped", 0, 1e6, unit="steps", when=_CROSSOVER | {"windows.controls": ("thesis",)}
    )
    """The steps between a control's end and its case's start."""

    @property
    def above(self) -> str:
        """Names the class of targets that pass the threshold."""
        alike = self.threshold_of == "all" or self.layout != "sliding"
        return f"above {self.threshold:g}" if alike else "above the site's threshold"

    def labels(self, targets: Array, thresholds: Array | None = None) -> Array:
        passed = targets > (self.threshold if thresholds is None else thresholds)
        return np.where(passed, self.above, f"not {self.above}")


class Inputs(SettingsGroup):
    past_target: bool = setting(True, "The target's past", when=_CUT)
    """Earlier values of the target are an input too. They end with the window."""
    static: bool = setting(False, "Static variables")
    """Static variables, such as age, also enter the cube, as inputs that never change."""
    trailing_mean: int = setting(
        0, "Trailing means", 0, 10_000, unit="steps", zero="none", when=_SERIES
    )
    """Adds each input's mean over this many steps, up to the present one."""
    differences: Literal["none", "first", "second"] = setting(
        "none",
        "Differences",
        choices={"none": "None", "first": "First", "second": "First and second"},
        when=_SERIES,
    )
    """Adds each input's change since the step before, and the change of that change."""
    sites_together: bool = setting(False, "Sites side by side", when=_FORECAST)
    """Each sample holds all sites, placed in the cube by latitude and longitude. The target is
    combined over the sites."""
    levels: dict[str, tuple[str, ...]] = setting({}, "Levels")
    """The categories of each static input that is text."""


class Signals(SettingsGroup):
    labels: Literal["none", "folder", "table", "annotations"] = setting(
        "none",
        "Labels from",
        choices={
            "folder": "Folder names",
            "table": "Participants table",
            "annotations": "Annotations",
            "none": "No labels",
        },
    )
    """What the model should tell apart."""
    subjects: Literal["auto", "parts", "file", "prefix", "folder", "one"] = setting(
        "auto",
        "One subject is",
        choices={
            "auto": "Automatic",
            "parts": "The chosen parts of the name",
            "file": "Each file",
            "prefix": "Each name, up to _ or a space",
            "folder": "Each folder",
            "one": "All the files",
        },
    )
    """Which recordings come from the same person. Validation keeps them together. Automatic
    goes by the files' names, their labels and how alike the recordings are."""
    name_parts: tuple[int, ...] = setting((), "Parts of the name")
    """Which parts of a file's name and folders name the person, counted from 1 among those that
    differ between the files."""
    epochs: Literal["fixed", "around"] = setting(
        "fixed", "Epochs", choices={"fixed": "End to end", "around": "Around annotations"}
    )
    """Cut the whole recording into equal pieces, or take one piece at each annotation."""
    length: float = setting(2.0, "Epoch length", 0.01, 86_400, unit="s")
    """How long a sample is."""
    offset: float = setting(
        0.0, "Start", -86_400, 86_400, unit="s", when={"signals.epochs": ("around",)}
    )
    """When an epoch starts, counted from its annotation. Negative is before it."""
    background: bool = setting(
        False, "The rest is background", when={"signals.labels": ("annotations",)}
    )
    """All the time without a ticked annotation is a class too, so that events can be found in a new
    recording."""
    baseline: bool = setting(False, "Subtract the baseline")
    """Subtracts each epoch's mean before its annotation, or its whole mean if it starts later."""
    bad_channels: bool = setting(True, "Mend bad channels")
    """Finds flat and noisy channels in each recording, and interpolates them and any that the file
    marks as bad. One that cannot be interpolated is left empty."""
    noisy_channels: bool = setting(True, "Noisy ones too", when={"signals.bad_channels": (True,)})
    """Untick this if a far larger channel may be the disease itself, as with focal slowing."""
    blinks: bool = setting(False, "Remove blinks")
    """Separates each recording into independent sources (ICA), and takes out those that follow the
    eyes. It needs eight EEG channels."""
    high_pass: float = setting(0.0, "Keep above", 0, 1e5, unit="Hz", zero="off")
    """Removes slower drift."""
    low_pass: float = setting(0.0, "Keep below", 0, 1e5, unit="Hz", zero="off")
    """Removes faster noise."""
    notch: float = setting(0.0, "Notch", 0, 1e5, unit="Hz", zero="off")
    """Removes mains hum: 50 or 60 Hz."""
    forward_only: bool = setting(False, "Filter forward only")
    """No filtered value then depends on a later one, as early and live prediction need. It delays
    and distorts waves."""
    recorded_rate: float = setting(0.0, "Recorded at", 0, 1e6, unit="Hz", zero="as the file says")
    """Values per second, for text and MATLAB files. Giving it reads a table as a recording."""
    unit: Literal["auto", "uV", "mV", "V"] = setting(
        "auto",
        "Unit, if not given",
        choices={
            "auto": "By the values' size",
            "uV": "Microvolts",
            "mV": "Millivolts",
            "V": "Volts",
        },
    )
    """For channels whose file names no unit."""
    rate: float = setting(0.0, "Resample to", 0, 1e5, unit="Hz", zero="the lowest recorded")
    """Values per second. Fewer make training faster."""
    reference: str = setting("", "Reference")
    """Subtracts from each channel the average of all, that of the mastoids, or one channel."""
    reject: float = setting(0.0, "Reject above", 0, 1e9, unit="µV", zero="off")
    """Drops an epoch in which any channel swings by more than this, from lowest to highest."""
    channels: tuple[str, ...] = setting((), "Channels")
    """The channels to use."""
    annotations: tuple[str, ...] = setting((), "Annotations")
    """The annotations to use."""
    classes: dict[str, str] = setting({}, "Classes")
    """Another name for any label. Labels with one name become one class."""
    event_seconds: float = setting(0.0, "Event length", 0, _LARGE)
    """How long the events that the model learned from usually lasted."""

    @property
    def is_filtered(self) -> bool:
        return bool(self.high_pass or self.low_pass or self.notch)

    @property
    def looks_ahead(self) -> bool:
        """Whether a cleaned value depends on later ones."""
        whole_mean = self.baseline and (self.epochs == "fixed" or self.offset >= 0)
        return whole_mean or (self.is_filtered and not self.forward_only)

    def swings(self, epochs: Array) -> Array:
        """For each of epochs x time x channels, why it is rejected, or else empty text."""
        if not self.reject:
            return np.full(len(epochs), "")
        wild = np.nan_to_num(np.ptp(epochs, axis=1)).max(axis=1) > self.reject
        words = f"The signal swings by more than {self.reject:g} µV. Check the electrodes."
        return np.where(wild, words, "")

    def class_of(self, label: str) -> str:
        return self.classes.get(label, "").strip() or label


@stored("recipe")
class Recipe(SettingsGroup):
    kind: Literal["tables", "recordings"] = setting(
        "tables", "Read as", choices={"tables": "Tables", "recordings": "Recordings"}
    )
    """Text from a headset is best read as a recording: it can then be seen, filtered and cut at its
    markers."""
    tables: tuple[Columns, ...] = setting((), "Tables")
    """The columns of each table."""
    file_names: bool = setting(False, "Keep file names")
    """Name subjects after their files. File names often hold people's names, so results otherwise
    carry codes: S01, S02… in the files' alphabetical order."""
    reading: Reading = Reading()
    windows: Windows = Windows()
    inputs: Inputs = Inputs()
    signals: Signals = Signals()

    @property
    def centre(self) -> str:
        """The column whose values validation holds out whole; empty if there is none."""
        return next((name for table in self.tables for name in table.having("centre")), "")


@stored("mark")
@dataclass(frozen=True)
class Mark:
    """A stretch that the user has labelled. It is kept with the samples, and not in a recipe."""

    recording: str  # its fingerprint
    onset: float  # in seconds
    duration: float
    label: str  # empty for a bad stretch


@dataclass(frozen=True)
class RecipeOverrides:
    """What the user has decided. A proposal fills in the rest."""

    roles: Mapping[str, Role] = field(default_factory=dict)  # by column, in whichever table
    changes: Mapping[str, Any] = field(default_factory=dict)  # by the recipe's dotted paths
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, recipe: Recipe, marks: tuple[Mark, ...] = ()) -> "RecipeOverrides":
        """Every choice of a recipe, to be edited further."""
        roles: dict[str, Role] = {}
        for table in recipe.tables:
            roles |= {n: r for n, r in table.roles.items() if r != "ignore" or n not in roles}
        # A wish holds for every table, so a name with both roles is left to the proposal.
        events = {name for table in recipe.tables for name in table.having("event")}
        for name in events & {name for table in recipe.tables for name in table.having("time")}:
            del roles[name]
        groups = recipe.model_dump(include={"reading", "windows", "inputs", "signals"})
        changes = {f"{g}.{name}": v for g, values in groups.items() for name, v in values.items()}
        del changes["reading.spacing"], changes["inputs.levels"], changes["signals.event_seconds"]
        changes = {path: value for path, value in changes.items() if value != ()}
        return cls(roles, changes | {"kind": recipe.kind, "file_names": recipe.file_names}, marks)
