"""What a user should hear before a model is taught, as a bad lesson cannot be taken back."""

from dataclasses import dataclass

import numpy as np

from ...common.errors import listing
from ..data.dataset import MISWORDED, Dataset
from ..data.recipe import BACKGROUND
from .model import Model


@dataclass(frozen=True)
class Lesson:
    samples: Dataset
    doubts: tuple[str, ...]  # to be put to the user first
    left_out: str  # in words

    @classmethod
    def of(cls, model: Model, dataset: Dataset) -> "Lesson":
        """A few samples that the model would decline are faults. Most of a class may be news."""
        problems = model.problems(dataset)
        declined = problems != ""
        labels = dataset.known_targets if model.classes else np.zeros(len(dataset))
        _, kind, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        usual = (2 * np.bincount(kind, declined) > sizes)[kind]
        strange, stray = declined & usual, declined & ~usual
        doubts = _unmarked(dataset) + [
            f"{note} Mark them as the model's classes are named: {listing(model.classes)}."
            for note in dataset.notes
            if note.startswith(MISWORDED)
        ]
        lost = " ".join(f"Left out {n:,} {what}." for what, n in (dataset.left_out or {}).items())
        if strange.any():
            doubts.append(
                f"{strange.sum():,} of {len(dataset):,} samples are unlike all that the model has "
                f"learned from. {problems[strange][0]} Once they are taught, the model no longer "
                "declines such samples."
            )
        kept = dataset[np.flatnonzero(~stray)] if stray.any() else dataset
        if kept.digest in model.lessons:
            doubts.append("The model has been taught these very samples, which would count twice.")
        if not stray.any():
            return cls(kept, tuple(doubts), lost)
        left_out = f"Left out {stray.sum():,} that could not be judged. {problems[stray][0]}"
        return cls(kept, tuple(doubts), f"{lost} {left_out}".strip())


def _unmarked(dataset: Dataset) -> list[str]:
    recipe, timeline = dataset.recipe, dataset.timeline
    if recipe is None or timeline is None or not recipe.signals.background:
        return []
    recordings = np.asarray(timeline.recording)
    count = len(np.unique(recordings))
    quiet = count - len(np.unique(recordings[dataset.known_targets != BACKGROUND]))
    which = "this recording" if count == 1 else f"{quiet} of these {count} recordings"
    return [
        f"No event is marked in {which}, so all of that would be learned as “{BACKGROUND}”. If "
        "events did happen, the model would learn to miss them."
    ] * bool(quiet)
