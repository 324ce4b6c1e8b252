"""What the import dialog has worked out so far. It is made on a worker, and never changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...common.progress import Progress
from ...engine.data.dataset import Dataset
from ...engine.data.recipe import RecipeOverrides
from ...engine.importing.source import Proposal, Source, open_source
from ...engine.reporting.summaries import describe_data
from .previews import gap_columns


@dataclass(frozen=True)
class ImportPlan:
    source: Source
    proposal: Proposal


@dataclass(frozen=True)
class ImportPreview:
    """The samples that a plan gives, with all that is slow to say about them."""

    dataset: Dataset
    summary: list[str]
    gaps: dict[str, Sequence[object]]


def make_plan(
    source: Source, paths: Sequence[Path], overrides: RecipeOverrides, progress: Progress
) -> ImportPlan:
    if tuple(paths) != source.paths:
        source = open_source(paths, progress)
    progress.part(0, "Looking at the columns").advance()
    return ImportPlan(source, source.propose(overrides, strict=False))


def follow(plan: ImportPlan, progress: Progress) -> ImportPreview:
    dataset = plan.source.proposed_samples(plan.proposal, progress=progress)
    return ImportPreview(dataset, describe_data(dataset), gap_columns(dataset))
