"""One run of a recipe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...common.errors import listing
from ..data.recipe import Recipe
from ..data.targets import Task


@dataclass(frozen=True)
class ImportJob:
    recipe: Recipe
    task: Task | None = None
    predicting: bool = False  # the samples are for a trained model, so need no targets
    previewing: bool = False  # the samples keep their files' names, to be shown
    every_horizon: bool = False  # the model forecasts each step up to its horizon
    notes: list[str] = field(default_factory=list)  # what the user should know, as it is found
    left_out: dict[str, int] = field(default_factory=dict)

    def leave_out(self, count: int, what: str, names: Sequence[str] = ()) -> None:
        if count:
            self.left_out[what] = int(count)
            told = f"{count:,} {what} were"
            if count == 1:  # `what` starts with its noun, or with “of”
                told = f"1 {re.sub(r'^(sample|recording)s', r'\1', what)} was"
            self.notes.append(f"{told} left out{f': {listing(names)}' * bool(names)}.")
