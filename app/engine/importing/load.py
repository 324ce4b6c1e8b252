"""Opens data of any supported kind."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Protocol

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.recipe import Mark, Recipe, RecipeOverrides
from ..data.targets import Task
from ..readers import m1_mat
from ..readers.formats import SAMPLE_FILE, is_raw, require_existing, sample_reader
from .job import ImportJob


def read_dataset(
    path: str | Path, task: Task | None = None, progress: Progress = SILENT
) -> Dataset:
    """Opens a file or folder as the command line does, with every choice proposed."""
    return read_files([Path(path)], RecipeOverrides(), task, progress)


def read_files(
    paths: Sequence[Path],
    how: Recipe | RecipeOverrides,
    task: Task | None = None,
    progress: Progress = SILENT,
    predicting: bool = False,
    marks: tuple[Mark, ...] = (),
    every_horizon: bool = False,
) -> Dataset:
    """Raw files follow the recipe, or the one proposed around the overrides."""
    progress = progress.part(1, "Reading the data")
    recipe = how if isinstance(how, Recipe) else Recipe().changed(how.changes)
    if not are_raw(paths):
        from .examine import examined

        if recipe.reading.axes and paths[0].suffix.lower() == ".mat":
            dataset = m1_mat.read_samples(paths[0], task, progress, recipe.reading.axes)
        else:
            dataset = sample_reader(paths[0])(paths[0], task, progress)
        return dataset if predicting else examined(dataset, recipe.signals, {})
    from .source import open_source  # pandas and MNE are slow to import

    with redirect_stdout(sys.stderr):  # some formats' libraries print, which would spoil results
        source = open_source(paths, progress.part(0.6), recipe.reading.headers).read_as(how, marks)
        rest = progress.part(0.4)
        if isinstance(how, Recipe):
            return source.samples(
                ImportJob(how, task, predicting, every_horizon=every_horizon), rest
            )
        proposal = source.propose(how, strict=not predicting)
        if predicting:
            return source.samples(ImportJob(proposal.recipe, task, predicting), rest)
        return source.proposed_samples(proposal, task, rest)


class Trained(Protocol):
    """What a model remembers of its samples."""

    @property
    def recipe(self) -> Recipe | None: ...
    @property
    def classes(self) -> tuple[str, ...]: ...
    @property
    def variables(self) -> tuple[str, ...]: ...
    @property
    def time_points(self) -> int: ...
    @property
    def sampling_rate(self) -> float | None: ...
    @property
    def forecasts_every_horizon(self) -> bool: ...


def way_of_reading(model: Trained) -> Recipe | RecipeOverrides:
    """A model without a recipe gets raw files cut to the length that it learned from."""
    points, rate = model.time_points, model.sampling_rate
    changes: dict[str, object] = {"windows.length": max(2, points), "signals.labels": "none"}
    if rate:
        changes |= {"signals.rate": rate, "signals.length": points / rate}
    return model.recipe or RecipeOverrides(changes=changes)


def read_for_prediction(
    paths: Sequence[Path], model: Trained, progress: Progress = SILENT, marks: tuple[Mark, ...] = ()
) -> Dataset:
    how = way_of_reading(model)
    try:
        return read_files(paths, how, None, progress, True, marks, model.forecasts_every_horizon)
    except m1_mat.UnclearAxes as unclear:
        axes = unclear.fitting(len(model.variables), model.time_points)
        return m1_mat.read_samples(unclear.path, None, progress, axes)


def are_raw(paths: Sequence[Path]) -> bool:
    for path in paths:
        require_existing(path)
        if SAMPLE_FILE.fullmatch(path.name) and any(path.parent.glob("[tT]ar*.[cC][sS][vV]")):
            raise InputError(f"“{path.name}” is one sample. Open the folder that holds it instead.")
    ready = [path.name for path in paths if not is_raw(path)]
    if ready and len(paths) > 1:
        raise InputError(
            f"{listing(ready)} cannot be combined with other files. Open one at a time."
        )
    return not ready


def read_for_model(path: str | Path, model: Trained) -> Dataset:
    """Opens new data as the model's own were opened: the same channels, cleaning and epochs."""
    return read_for_prediction([Path(path)], model)
