"""What the import dialog has worked out so far. It is made on a worker, and never changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ...common.progress import Progress
from ...engine.data.dataset import Dataset
from ...engine.data.recipe import Recipe, RecipeOverrides
from ...engine.importing.file_names import NamePart, name_parts
from ...engine.importing.recordings.build import with_rate
from ...engine.importing.recordings.cleaning import completed
from ...engine.importing.recordings.excerpts import SignalReader
from ...engine.importing.source import Proposal, Source, open_source
from ...engine.readers.table import FILE
from ...engine.reporting.summaries import describe_data
from .previews import gap_columns


@dataclass(frozen=True)
class ImportPlan:
    source: Source
    proposal: Proposal
    name_parts: list[NamePart]  # if each file is a subject's
    readers: list[SignalReader]  # one for each recording


@dataclass(frozen=True)
class ImportPreview:
    """The samples that a plan gives, with all that is slow to say about them."""

    dataset: Dataset
    summary: list[str]
    gaps: dict[str, Sequence[object]]
    people: dict[str, Sequence[object]]


def opened(
    source: Source, paths: Sequence[Path], overrides: RecipeOverrides, progress: Progress
) -> Source:
    """The files are read again only if they or their headers have changed."""
    headers = Recipe().changed(overrides.changes).reading.headers
    same = (tuple(paths), headers) == (source.paths, source.headers)
    return source if same else open_source(paths, progress, headers)


def make_plan(source: Source, overrides: RecipeOverrides, progress: Progress) -> ImportPlan:
    progress.part(0, "Looking at the columns").advance()
    source = source.read_as(overrides)
    proposal = source.propose(overrides, strict=False)
    by_file = source.recordings or any(
        t.having("subject") == [FILE] for t in proposal.recipe.tables
    )
    parts, signals = (
        name_parts(list(source.files.values())) if by_file else [],
        proposal.recipe.signals,
    )
    recordings = [completed(each, signals) for each in source.recordings]
    with suppress(InputError):  # making the samples will tell of it
        signals = with_rate(recordings, signals) if recordings else signals
    return ImportPlan(source, proposal, parts, [SignalReader(r, signals) for r in recordings])


def follow(plan: ImportPlan, progress: Progress) -> ImportPreview:
    dataset = plan.source.proposed_samples(plan.proposal, progress=progress, previewing=True)
    people, dataset = _people_columns(dataset), replace(dataset, files=None)
    return ImportPreview(dataset, describe_data(dataset), gap_columns(dataset), people)


def _people_columns(dataset: Dataset) -> dict[str, Sequence[object]]:
    if dataset.files is None or dataset.groups is None or dataset.people is None:
        return {}
    theirs: dict[str, list[str]] = {}
    for sample in np.sort(np.unique(dataset.files, return_index=True)[1]):
        theirs.setdefault(dataset.groups[sample], []).append(dataset.files[sample])
    return {"Person": list(theirs), "Recordings": [", ".join(files) for files in theirs.values()]}
