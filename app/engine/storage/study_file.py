"""The study file: data, recipe, settings, results and views. And its stand-in after a crash."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...common.formats import Format
from ..utils.stored import stored
from ..workflow.workflow import Workflow
from .archive import claims_to_be, load_archive, save_archive
from .migrations import from_version_1

STUDY_SUFFIX = ".neustudy"


@stored("study")
@dataclass(frozen=True)
class Study:
    workflow: Workflow
    views: dict[str, Any] = field(default_factory=dict)  # what the window was showing

    def without_recordings(self) -> "Study":
        return Study(self.workflow.without_samples())


STUDY_FORMAT = Format("NeuCube GUI study", "a NeuCube GUI study", (from_version_1,))


def save_study(study: Study, path: Path) -> None:
    save_archive(study, STUDY_FORMAT, path)


def load_study(path: Path) -> Study:
    return load_archive(Study, STUDY_FORMAT, path)


def is_study_file(path: Path) -> bool:
    return path.suffix.lower() == STUDY_SUFFIX or claims_to_be(STUDY_FORMAT, path)
