"""Reads the .ts format of the UEA and UCR time-series archives."""

from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ...common.progress import Progress
from ..data.dataset import Dataset
from ..data.make_dataset import make_dataset
from ..data.targets import Task
from ..utils.arrays import Array
from ..utils.memory import require_memory
from .cells import read_text


def read_samples(path: Path, task: Task | None, progress: Progress) -> Dataset:
    require_memory(8 * path.stat().st_size, f"Reading “{path.name}”", "Split the file.")
    numbered = enumerate(map(str.strip, read_text(path).splitlines()), 1)
    lines = {number: line for number, line in numbered if line and line[0] not in "#%"}
    tags = {w[0].lower(): w[1:] for line in lines.values() if (w := line.split())[0][0] == "@"}
    flags = {tag for tag, words in tags.items() if words and words[0].lower() == "true"}
    rows = {number: line.split(":") for number, line in lines.items() if line[0] != "@"}
    if "@data" not in tags or not rows:
        raise InputError(f"“{path.name}” has no samples after a line “@data”. Export it again.")
    if "@timestamps" in flags:
        raise InputError(f"“{path.name}” has time stamps. Save it without them, or as a CSV table.")
    labelled = bool(flags & {"@classlabel", "@targetlabel"})
    width = len(next(iter(rows.values())))
    classes = {label.lower() for label in tags["@classlabel"][1:]} if "@classlabel" in flags else ()
    samples = []
    for number, parts in rows.items():
        progress.advance(1 / len(rows))
        if len(parts) != width or (classes and parts[-1].strip().lower() not in classes):
            raise InputError(
                f"Line {number} of “{path.name}” lacks a variable or a declared label. Correct it; "
                "if it is the last, the file may have been cut off."
            )
        samples.append([_series(part, number, path) for part in parts[: width - labelled]])
    longest = max((len(series) for sample in samples for series in sample), default=0)
    values = np.full((len(samples), longest, width - labelled), np.nan)
    for row, sample in zip(values, samples, strict=True):
        for variable, series in enumerate(sample):
            row[: len(series), variable] = series
    return make_dataset(
        values,
        [parts[-1] for parts in rows.values()] if labelled else None,
        task=task or ("classification" if "@classlabel" in flags else "regression"),
        title=path.stem,
    )


def _series(text: str, line: int, path: Path) -> Array:
    try:
        return np.array(text.replace("?", "nan").split(","), float)
    except ValueError as error:
        raise InputError(
            f"Line {line} of “{path.name}” holds more than numbers ({error}). Correct it."
        ) from None
