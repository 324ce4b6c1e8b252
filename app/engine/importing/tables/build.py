"""Follows a recipe from tables to samples."""

from collections.abc import Sequence

from ....common.errors import InputError, listing
from ....common.progress import Progress
from ...data.dataset import Dataset
from ...readers.table import RawTable
from ..job import ImportJob
from .join import parts_of
from .layouts import LAYOUTS


def table_samples(tables: Sequence[RawTable], job: ImportJob, progress: Progress) -> Dataset:
    if len(targets := [n for columns in job.recipe.tables for n in columns.having("target")]) > 1:
        raise InputError(f"{listing(targets)} are all set as the target. Choose one.")
    return LAYOUTS[job.recipe.windows.layout](job).samples(parts_of(tables, job), progress)
