"""How raw files become samples. A model keeps its recipe, to read new files the same way.

A recipe names columns and channels, never files or people.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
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
    "trial",
    "static",
    "names",
    "values",
    "event",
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
    "trial": "Trial or visit",
    "static": "Static",
    "names": "Variable names",
    "values": "Variable values",
    "event": "Event date",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "ignore": "Not used",
}

_LARGE = 1e12
_CUT = {"windows.layout": ("sliding", "season", "crossover")}
_FORECAST = {"windows.layout": ("sliding", "season")}
_CROSSOVER = {"windows.layout": ("crossover",)}
_SERIES = {"windows.layout": ("sliding", "season", "crossover", "whole")}


class Columns(SettingsGroup):
    """What each column of one table is for. A long table's variables count as columns."""

    roles: dict[str, Role]

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def one(self, role: Role) -> str | None:
        return next(iter(self.having(role)), None)


class Reading(SettingsGroup):
    missing: str = setting(
        "",
        "Also missing",
        "Numbers or words that stand for “not measured”, separated by spaces, such as -999. "
        "Empty cells, NA, n/a, - and ? always do.",
    )
    date_order: Literal["auto", "day", "month"] = setting(
        "auto",
        "Date order",
        "How to read a date such as 01/02/2024. Automatic asks if the file leaves it open.",
        choices={"auto": "Automatic", "day": "Day first", "month": "Month first"},
    )
    near_keys: bool = setting(
        True,
        "Match near names",
        "Join tables on names that differ only in punctuation or leading zeros, such as LA_CHA "
        "and LACHA.",
    )
    step: Literal["recorded", "unit", "minute", "hour", "day", "week", "month", "year"] = setting(
        "recorded",
        "Time step",
        "Rows within one step are averaged or summed. “As recorded” keeps the rows of the target's "
        "table, and gathers the other tables up to each of them.",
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
    every: float = setting(
        1.0,
        "Step length",
        "How many of these make one step.",
        1e-6,
        _LARGE,
        when={"reading.step": ("unit", "minute", "hour", "day")},
    )
    working_days: bool = setting(
        False,
        "Working days only",
        "Monday follows Friday, and a weekend is no gap.",
        when={"reading.step": ("recorded",)},
    )
    longest_gap: int = setting(
        3,
        "Longest gap",
        "A longer run of empty steps is a break in time, which no window may span. In a shorter "
        "one, the value before is repeated.",
        0,
        100_000,
        unit="steps",
        when=_CUT,
    )
    spacing: float = setting(0.0, "Spacing", "The step that the model learned from.", 0, _LARGE)


class Windows(SettingsGroup):
    layout: Literal["sliding", "season", "crossover", "whole", "rows"] = setting(
        "sliding",
        "Samples",
        "Sliding windows forecast the target. Seasons forecast the rest of each year from its "
        "start. Case-crossover compares the run-up to each event with quiet times.",
        choices={
            "sliding": "Sliding windows",
            "season": "One per season or year",
            "crossover": "Case-crossover",
            "whole": "One per subject or trial",
            "rows": "One per row",
        },
    )
    length: int = setting(
        12, "Window", "How many time steps each sample holds.", 2, 1e6, unit="steps", when=_CUT
    )
    horizon: int = setting(
        1,
        "Horizon",
        "How many steps after the window's last one the target lies. 0 is that last step itself.",
        0,
        1e6,
        unit="steps",
        when=_CUT,
    )
    stride: int = setting(
        0,
        "Use one window in",
        "Neighbouring windows are much alike, so fewer lose little and train faster. Automatic "
        "keeps about 10,000 at most.",
        0,
        1e6,
        zero="automatic",
        when={"windows.layout": ("sliding",)},
    )
    first_month: int = setting(
        1,
        "First month",
        "The month in which each season's window starts; 1 is January.",
        1,
        12,
        when={"windows.layout": ("season",)},
    )
    outcome: Literal["value", "above"] = setting(
        "value",
        "Predict",
        "The target itself, or whether it passes the threshold, as in an outbreak.",
        choices={"value": "The target", "above": "Above a threshold"},
        when={"windows.layout": ("sliding", "season", "whole", "rows")},
    )
    threshold: float = setting(
        0.0,
        "Threshold",
        "A target above this is an outbreak, or an event. Choose it from what matters in your "
        "field, before you look at any score.",
        -_LARGE,
        _LARGE,
    )
    summary: Literal["mean", "sum", "max"] = setting(
        "mean",
        "Combine targets by",
        "How several target values within one step, or one season, become one.",
        choices={"mean": "Mean", "sum": "Sum", "max": "Highest"},
        when=_CUT,
    )
    controls: Literal["season", "near", "thesis"] = setting(
        "season",
        "Controls",
        "Where the quiet windows come from. The thesis's layout takes them some weeks before each "
        "case, so the season alone can tell the two apart.",
        choices={
            "season": "Same season, another year",
            "near": "Just before or after",
            "thesis": "Before the case (thesis)",
        },
        when=_CROSSOVER,
    )
    control_count: int = setting(
        1,
        "Controls per case",
        "The most quiet windows to set against each event.",
        1,
        10,
        when=_CROSSOVER | {"windows.controls": ("season", "near")},
    )
    skipped: int = setting(
        20,
        "Skipped",
        "The steps between a control's end and its case's start.",
        0,
        1e6,
        unit="steps",
        when=_CROSSOVER | {"windows.controls": ("thesis",)},
    )

    def labels(self, targets: Array) -> Array:
        above = f"above {self.threshold:g}"
        return np.where(targets > self.threshold, above, f"not {above}")


class Inputs(SettingsGroup):
    past_target: bool = setting(
        True,
        "The target's past",
        "Earlier values of the target are an input too. They end with the window.",
        when=_CUT,
    )
    static: bool = setting(
        False,
        "Static variables",
        "Static variables, such as age, also enter the cube, as inputs that never change.",
    )
    trailing_mean: int = setting(
        0,
        "Trailing means",
        "Adds each input's mean over this many steps, up to the present one.",
        0,
        10_000,
        unit="steps",
        zero="none",
        when=_SERIES,
    )
    differences: Literal["none", "first", "second"] = setting(
        "none",
        "Differences",
        "Adds each input's change since the step before, and the change of that change.",
        choices={"none": "None", "first": "First", "second": "First and second"},
        when=_SERIES,
    )
    sites_together: bool = setting(
        False,
        "Sites side by side",
        "Each sample holds all sites, placed in the cube by latitude and longitude. The target is "
        "combined over the sites.",
        when=_FORECAST,
    )
    levels: dict[str, tuple[str, ...]] = setting(
        {}, "Levels", "The categories of each static input that is text."
    )


class Signals(SettingsGroup):
    labels: Literal["none", "folder", "table", "annotations"] = setting(
        "none",
        "Labels from",
        "What the model should tell apart.",
        choices={
            "folder": "Folder names",
            "table": "Participants table",
            "annotations": "Annotations",
            "none": "No labels",
        },
    )
    subjects: Literal["file", "prefix", "folder", "one"] = setting(
        "file",
        "One subject is",
        "Which recordings come from the same person. Validation keeps them together.",
        choices={
            "file": "Each file",
            "prefix": "Each name, up to _ or a space",
            "folder": "Each folder",
            "one": "All the files",
        },
    )
    epochs: Literal["fixed", "around"] = setting(
        "fixed",
        "Epochs",
        "Cut the whole recording into equal pieces, or take one piece at each annotation.",
        choices={"fixed": "End to end", "around": "Around annotations"},
    )
    length: float = setting(2.0, "Epoch length", "How long a sample is.", 0.01, 86_400, unit="s")
    offset: float = setting(
        0.0,
        "Start",
        "When an epoch starts, counted from its annotation. Negative is before it.",
        -86_400,
        86_400,
        unit="s",
        when={"signals.epochs": ("around",)},
    )
    high_pass: float = setting(
        0.0, "Keep above", "Removes slower drift.", 0, 1e5, unit="Hz", zero="off"
    )
    low_pass: float = setting(
        0.0, "Keep below", "Removes faster noise.", 0, 1e5, unit="Hz", zero="off"
    )
    notch: float = setting(
        0.0, "Notch", "Removes mains hum: 50 or 60 Hz.", 0, 1e5, unit="Hz", zero="off"
    )
    rate: float = setting(
        0.0,
        "Resample to",
        "Values per second. Fewer make training faster.",
        0,
        1e5,
        unit="Hz",
        zero="the lowest recorded",
    )
    reference: str = setting(
        "", "Reference", "Subtracts the average of the chosen channels, or one channel, from each."
    )
    reject: float = setting(
        0.0,
        "Reject above",
        "Drops an epoch in which any channel swings by more than this, from lowest to highest.",
        0,
        1e9,
        unit="µV",
        zero="off",
    )
    channels: tuple[str, ...] = setting((), "Channels", "The channels to use.")
    annotations: tuple[str, ...] = setting((), "Annotations", "The annotations to use.")


@stored("recipe")
class Recipe(SettingsGroup):
    kind: Literal["tables", "recordings"] = setting("tables", "Kind", "What the files hold.")
    tables: tuple[Columns, ...] = setting((), "Tables", "The columns of each table.")
    file_names: bool = setting(
        False,
        "Keep file names",
        "Name subjects after their files. File names often hold people's names, so results "
        "otherwise carry codes: S01, S02… in the files' alphabetical order.",
    )
    reading: Reading = Reading()
    windows: Windows = Windows()
    inputs: Inputs = Inputs()
    signals: Signals = Signals()


@dataclass(frozen=True)
class RecipeOverrides:
    """What the user has decided. A proposal fills in the rest."""

    roles: Mapping[str, Role] = field(default_factory=dict)  # by column, in whichever table
    changes: Mapping[str, Any] = field(default_factory=dict)  # by the recipe's dotted paths

    @classmethod
    def of(cls, recipe: Recipe) -> "RecipeOverrides":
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
        del changes["reading.spacing"], changes["inputs.levels"]
        changes = {path: value for path, value in changes.items() if value != ()}
        return cls(roles, changes | {"file_names": recipe.file_names})
