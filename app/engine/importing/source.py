"""Raw files, read once, from which any number of recipes can make samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.make_dataset import with_task
from ..data.recipe import FOR_ANY_DATA, Mark, Recipe, RecipeOverrides
from ..data.targets import FEW_CLASSES, MOST_GUESSED_CLASSES, Task
from ..readers.csv_file import UnclearLayout
from ..readers.formats import distinct_endings, is_recording, raw_files
from ..readers.recordings.matlab import at_rate
from ..readers.recordings.recording import Recording
from ..readers.table import (
    FILE,
    FOLDER,
    ORIGINS,
    TOP_FOLDER,
    RawTable,
    find_name,
    no_such_column,
)
from ..readers.table_file import read_sheets
from ..readers.table_header import Cells
from .detect.centre_column import unused_confounders
from .detect.columns import is_called
from .detect.headset_text import headset_recording, is_headset_text
from .detect.reading_notes import reading_notes
from .detect.recording_recipe import propose_for_recordings
from .detect.roles import ColumnRoles
from .detect.sheet_layout import sheet_notes, tables_of
from .detect.table_recipe import propose_for_tables
from .examine import examined
from .job import ImportJob
from .recordings.build import recording_samples
from .recordings.event_tables import lists_events, with_marks, with_table
from .recordings.gather import open_recordings
from .tables.across import with_time_down
from .tables.build import table_samples
from .tables.follow_up import up_to_landmark


@dataclass(frozen=True)
class Proposal:
    recipe: Recipe
    all_roles: list[ColumnRoles]  # one for each table

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out and why, and what was kept against advice."""
        columns: dict[tuple[bool, str], list[str]] = {}
        for roles in self.all_roles:
            for name, reason in roles.reasons.items():
                if name not in ORIGINS:
                    columns.setdefault((roles.roles[name] == "ignore", reason), []).append(name)
        notes = []
        for (unused, reason), found in columns.items():
            names = listing(dict.fromkeys(found), 12)
            warning = f"Take care: {names} is used, but {reason}."
            notes.append(f"Not used: {names} ({reason})." if unused else warning)
        reading = self.recipe.reading
        notes += unused_confounders(self.all_roles, reading)
        return (*notes, *reading_notes(reading, self.all_roles))


@dataclass(frozen=True)
class Source:
    paths: tuple[Path, ...]  # the files and folders that were chosen
    tables: tuple[RawTable, ...]
    recordings: tuple[Recording, ...]
    marks: tuple[Mark, ...] = ()
    opened: "Source | None" = None  # as it was before `read_as`
    headers: tuple[str, ...] = ()  # that the tables were read by
    fault: UnclearLayout | None = None  # why they could not be read, unless by other headers
    notes: tuple[str, ...] = ()  # of the events that were joined to the recordings
    _as_recordings: dict[float, "Source"] = field(default_factory=dict)  # by the rate given

    @property
    def heads(self) -> dict[str, Cells]:
        """The first rows of each kind of table, as they stand in its first file."""
        if self.fault is not None:
            return {self.fault.title: self.fault.head}
        sheets = (table.sheets[0] for table in (self.opened or self).tables)
        return {sheet.title: sheet.head for sheet in sheets if sheet.head}

    @property
    def is_text_only(self) -> bool:
        return not (self.opened or self).recordings

    def read_as(self, how: Recipe | RecipeOverrides, marks: tuple[Mark, ...] = ()) -> "Source":
        """With a headset's text as recordings, if that is wanted, and with the user's marks."""
        source = plain = self.opened or self
        if plain.fault is not None:
            raise plain.fault
        if isinstance(how, Recipe):
            how = RecipeOverrides(
                changes={"kind": how.kind, "signals.recorded_rate": how.signals.recorded_rate}
            )
        rate = Recipe().changed(how.changes).signals.recorded_rate
        if plain.recordings or _wants_recordings(plain.tables, how, rate):
            if rate not in plain._as_recordings:
                plain._as_recordings[rate] = plain._with_signals(rate)
            source = plain._as_recordings[rate]
        marks = marks or how.marks
        marked = tuple(with_marks(each, marks) for each in source.recordings)
        return replace(source, recordings=marked, marks=marks, opened=plain)

    def _with_signals(self, rate: float) -> "Source":
        recordings, tables = [at_rate(each, rate) for each in self.recordings], list(self.tables)
        if not recordings:
            texts = list(filter(is_headset_text, tables)) or [max(tables, key=len)]
            recordings = [headset_recording(s, rate) for table in texts for s in table.sheets]
            tables = [table for table in tables if not any(table is text for text in texts)]
        notes: list[str] = []
        for table in filter(lists_events, tables):
            recordings = with_table(recordings, table, notes)
        facts = tuple(table for table in tables if not lists_events(table))
        return Source(
            self.paths, facts, tuple(recordings), headers=self.headers, notes=tuple(notes)
        )

    @property
    def files(self) -> dict[str, Path]:
        """Those that may each be a subject's, by the name that their samples carry."""
        paths = [recording.path for recording in self.recordings]
        names = distinct_endings(paths)
        for table in () if paths else self.tables:
            if FILE in table.columns:
                paths, names = paths + [s.path for s in table.sheets], names + table.origins(FILE)
        return {name: path.resolve() for name, path in zip(names, paths, strict=True)}

    def suits(self, recipe: Recipe) -> bool:
        """Whether it has the channels and columns that the recipe uses."""
        if self.fault is not None:
            return bool(recipe.reading.headers)
        source = self.read_as(recipe if recipe.kind == "tables" else RecipeOverrides())
        channels = {name for recording in source.recordings for name in recording.names}
        columns = [name for each in recipe.tables for name in each.having("time", "target")]
        tables = [with_time_down(table, recipe.reading.time_runs) for table in source.tables]
        found = all(any(table.find(name) for table in tables) for name in columns)
        same_kind = (recipe.kind == "recordings") == bool(source.recordings)
        return same_kind and found and channels >= set(recipe.signals.channels)

    def propose(self, overrides: RecipeOverrides, strict: bool = True) -> Proposal:
        """Unless `strict`, overrides for columns that no table has are passed over."""
        if self.recordings:
            overrides = _for_recordings(overrides)
            recipe, all_roles = propose_for_recordings(self.recordings, self.tables, overrides)
        else:
            recipe, all_roles = propose_for_tables(self.tables, overrides)
        assigned = [roles.roles for roles in all_roles]
        absent = [n for n in overrides.roles if not any(find_name(n, each) for each in assigned)]
        if strict and absent:
            raise no_such_column(absent, [roles.table for roles in all_roles])
        other, group = ("tables", "windows.") if self.recordings else ("recordings", "signals.")
        chosen = [path for path in overrides.changes if path not in FOR_ANY_DATA]
        if strict and (idle := [path for path in chosen if path.startswith(group)]):
            raise InputError(
                f"The choice {idle[0]} is for {other}, not {recipe.kind}. Leave it out."
            )
        return Proposal(recipe, all_roles)

    def proposed_samples(
        self,
        proposal: Proposal,
        task: Task | None = None,
        progress: Progress = SILENT,
        previewing: bool = False,
    ) -> Dataset:
        dataset = self.samples(ImportJob(proposal.recipe, task, previewing=previewing), progress)
        return replace(dataset, notes=(*dataset.notes, *proposal.notes))

    def samples(self, job: ImportJob, progress: Progress = SILENT) -> Dataset:
        recipe, progress = job.recipe, progress.part(1, "Making samples")
        progress.advance(0)
        if (recipe.kind == "recordings") != bool(self.recordings):
            raise InputError(
                f"The recipe is for {recipe.kind}, but these files are not. Choose {recipe.kind}."
            )
        if self.recordings:
            dataset = recording_samples(self.recordings, self.tables, job, progress)
        else:
            dataset = table_samples(self.tables, job, progress)
        dataset = replace(dataset, marks=self.marks)
        dataset = with_task(dataset, job.task or _task_by_name(dataset))
        if not self.recordings and recipe.windows.layout in ("whole", "rows"):
            dataset = up_to_landmark(dataset, _is_follow_up(dataset), job.predicting)
        dataset = examined(dataset, recipe.signals, self.files, job.predicting)
        if not (job.predicting or job.previewing):
            dataset = replace(dataset, files=None)  # a file's name may be a patient's
        dataset = replace(dataset, notes=(*dataset.notes, *self.notes, *sheet_notes(self.tables)))
        # One patient's file, or a recording's folder, is often named after them.
        path = self.paths[0].resolve()
        by_file = not path.is_dir() and any(t.roles.get(FILE) == "subject" for t in recipe.tables)
        if (self.recordings or by_file) and not recipe.file_names:
            return replace(dataset, title=recipe.kind.capitalize())
        return replace(dataset, title=path.name if path.is_dir() else path.stem)


def _wants_recordings(tables: Sequence[RawTable], how: RecipeOverrides, rate: float) -> bool:
    """Choices that only tables have keep the text a table."""
    if "kind" in how.changes or rate:
        return bool(how.changes.get("kind", "recordings") == "recordings")
    texts = list(filter(is_headset_text, tables))
    columns = [name for name in _for_recordings(how).roles if any(t.find(name) for t in texts)]
    return bool(texts) and not (columns or any(p.startswith("windows.") for p in how.changes))


def _for_recordings(overrides: RecipeOverrides) -> RecipeOverrides:
    """A table's folder as its target is a recording's as its label."""
    folders = [
        n for n, role in overrides.roles.items() if n in (FOLDER, TOP_FOLDER) and role == "target"
    ]
    if not folders:
        return overrides
    roles = {name: role for name, role in overrides.roles.items() if name not in folders}
    return replace(
        overrides, roles=roles, changes={"signals.labels": "folder", **overrides.changes}
    )


def _is_follow_up(dataset: Dataset) -> bool:
    """Whether its steps are minutes or longer, or each sample is one patient's or animal's."""
    tables = dataset.recipe.tables if dataset.recipe else ()
    keys = [name for table in tables for name in table.having("subject", "time")]
    personal = dataset.group_count == len(dataset) and any(
        is_called(name, "person", "visit") for name in keys
    )
    return personal or dataset.time_axis.unit not in ("s", "points")


def _task_by_name(dataset: Dataset) -> Task | None:
    """Many different whole numbers are a score, such as MMSE, unless their column is a class."""
    tables = dataset.recipe.tables if dataset.recipe else ()
    columns = [name for table in tables for name in table.having("target") if name not in ORIGINS]
    if not columns or dataset.targets is None or dataset.design == "forecast":
        return None
    distinct = np.unique(dataset.targets)
    whole = all(
        str(each).removesuffix(".0").isdecimal() for each in distinct[:MOST_GUESSED_CLASSES]
    )
    if not whole or not FEW_CLASSES < len(distinct) <= MOST_GUESSED_CLASSES:
        return None
    return "classification" if is_called(columns[0], "class") else "regression"


def open_source(
    paths: Sequence[Path], progress: Progress = SILENT, headers: tuple[str, ...] = ()
) -> Source:
    progress = progress.part(1, "Reading the files")
    files = list(dict.fromkeys(file for path in paths for file in raw_files(path)))
    texts = [file for file in files if not is_recording(file)]
    sizes, share, sheets = [file.stat().st_size + 1 for file in texts], len(texts) / len(files), []
    for file, size in zip(texts, sizes, strict=True):
        try:
            sheets += read_sheets(file, progress.part(share * size / sum(sizes)), headers)
        except UnclearLayout as fault:
            return Source(tuple(paths), (), (), headers=headers, fault=fault)
    recordings = open_recordings(list(filter(is_recording, files)), progress.part(1 - share))
    return Source(tuple(paths), tuple(tables_of(sheets)), tuple(recordings), headers=headers)
