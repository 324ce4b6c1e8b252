"""Tables in which each row is a whole sample: hr_1, hr_2… bp_1, bp_2…."""

from collections.abc import Sequence

import numpy as np

from .....common.errors import InputError
from .....common.progress import Progress
from ....data.dataset import Dataset
from ....utils.arrays import Array
from ..align import main_part
from ..features import finished_samples
from ..join import FACTS, INPUTS, Part, neutral_codes
from ..numbered import numbered_columns
from .base import SampleLayout


class OnePerRow(SampleLayout):
    looks_ahead = False

    def samples(self, parts: Sequence[Part], progress: Progress) -> Dataset:
        job, part = self.job, main_part(parts)
        values, variables = _values(part)
        name = part.columns.one("target")
        targets = part.values(name) if name and part.table.find(name) else None
        kept = self.usable(values, targets)
        groups = None if part.subjects is None else part.subjects.texts[kept]
        files = groups if part.names_files(job) else None
        if groups is not None and part.named_by_files and not job.recipe.file_names:
            groups = neutral_codes(groups)
        rows = np.char.mod("row %d", part.table.frame.index.to_numpy()[kept])
        return finished_samples(
            values[kept],
            variables,
            {name: part.values(name)[kept] for name in part.having(*FACTS)},
            job,
            targets=self.outcomes(None if targets is None else targets[kept]),
            sample_names=rows if groups is None else groups + " " + rows,
            groups=groups,
            files=files,
        )


def _values(part: Part) -> tuple[Array, list[str]]:
    names = part.having(*INPUTS)
    variables = numbered_columns(names)
    if sum(map(len, variables.values())) < len(names) or not names:
        raise InputError(
            "With one sample per row, every input's name must end in its time point, as in hr_1, "
            "hr_2. Rename the others, or make them static."
        )
    points = sorted({point for columns in variables.values() for point in columns})
    values = np.full((len(part.table), len(points), len(variables)), np.nan)
    for variable, columns in enumerate(variables.values()):
        for point, name in columns.items():
            values[:, points.index(point), variable] = part.numbers(name)
    return values, list(variables)
