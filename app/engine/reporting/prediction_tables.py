"""Results as CSV tables with headers."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from ...common.atomic import write_whole
from ...common.errors import InputError, listing
from ..data.dataset import Dataset
from ..data.targets import natural_order
from ..evaluation.cross_validation import Evaluation
from ..model.prediction import Prediction
from ..outlook.forecasts import Forecasts, has_forecasts
from ..outlook.outlook import coming_forecasts, looks_ahead
from ..readers.cells import is_number
from ..utils.arrays import Array
from .forecast_tables import forecast_columns, place_columns, spread_columns, warning_columns

Columns = dict[str, Array]
Rows = Iterable[Iterable[object]]

PROBABILITY = "probability of "
# Columns that repeat a sample's name, or give further intervals.
DETAILS = frozenset({"site", "date", "low 50%", "high 50%", "low 95%", "high 95%"})


def prediction_columns(
    dataset: Dataset, prediction: Prediction, samples: Array | None = None
) -> Columns:
    """`samples` are those that were predicted, if not all."""
    rows = slice(None) if samples is None else samples
    columns = {"sample": dataset.sample_names[rows], "prediction": _answers(prediction)}
    if dataset.files is not None:
        columns["file"] = dataset.files[rows]
    timeline = dataset.timeline
    if timeline is not None and timeline.due is not None and timeline.pending is not None:
        columns["for"] = timeline.due[rows]
        columns["kind"] = np.where(timeline.pending[rows], "forecast", "past")
    if dataset.targets is not None:
        columns["true"] = dataset.targets[rows]
    columns |= _probabilities(prediction)
    if not has_forecasts(dataset) or len(prediction.classes) > 2:
        return columns | spread_columns(prediction.spread) | _problems(prediction)
    forecasts = Forecasts.of(dataset, prediction, rows)
    columns |= place_columns(forecasts) | spread_columns(prediction.spread)
    return columns | warning_columns(forecasts) | _problems(prediction)


def forecasts_first(dataset: Dataset, prediction: Prediction) -> tuple[Columns, int]:
    """The predictions, led by those whose answers are not known yet, and the number of those."""
    columns = prediction_columns(dataset, prediction)
    if dataset.timeline is None or (pending := dataset.timeline.pending) is None:
        return columns, 0
    order = np.argsort(~pending, kind="stable")
    return {name: column[order] for name, column in columns.items()}, int(pending.sum())


def outlook_columns(dataset: Dataset, prediction: Prediction) -> Columns:
    if not looks_ahead(dataset):
        raise InputError(
            "An outlook needs sliding windows, in a table whose last rows can be forecast from. "
            "Leave out --outlook."
        )
    return forecast_columns(None, coming_forecasts(dataset, prediction))


def owners_of(dataset: Dataset) -> Array | None:
    """Each sample's recording or subject, unless an overall answer would mean nothing."""
    recipe, timeline = dataset.recipe, dataset.timeline
    # By file, since new recordings that share a folder need not share a patient.
    owners = dataset.groups if dataset.files is None else dataset.files
    of_moments = (timeline is not None and timeline.kind == "forecast") or (
        recipe is not None
        and (recipe.signals.labels == "annotations" or recipe.windows.layout == "crossover")
    )
    return None if of_moments else owners


def case_named(dataset: Dataset, name: str = "") -> tuple[str, Dataset]:
    """One recording, subject or sample. Without a name: the only one, or the newest forecast."""
    owners = owners_of(dataset)
    if not name and dataset.design == "forecast" and dataset.group_count < 2:
        name = dataset.sample_names[dataset.times.argmax()]
    names = np.unique(dataset.sample_names if owners is None else owners)
    name = name or (names[0] if len(names) == 1 else "")
    for known in (owners, dataset.sample_names):
        if known is not None and name in known:
            return str(name), dataset[np.flatnonzero(known == name)]
    raise InputError(f"Say with --case which one to explain: {listing(names)}.")


def overall_columns(dataset: Dataset, prediction: Prediction) -> Columns:
    """One answer for each recording or subject; nothing where that would mean nothing."""
    if (owners := owners_of(dataset)) is None:
        return {}
    recordings = dataset.recipe is not None and dataset.recipe.kind == "recordings"
    names, owner = np.unique(owners, return_inverse=True)
    mean, counts = prediction.by_owner(owner), np.bincount(owner, ~prediction.declined)
    columns = {"subject" if dataset.files is None else "file": names, "prediction": _answers(mean)}
    of_all = np.char.mod("%d epochs" if recordings else "%d samples", counts)
    if (declined := np.bincount(owner, prediction.declined)).any():
        of_all = of_all + np.where(declined > 0, np.char.mod(" (%d declined)", declined), "")
    if not prediction.classes:
        return columns | {"mean of": of_all} | _problems(mean)
    agreeing = np.bincount(owner, prediction.answers == mean.answers[owner])
    agreement = np.where(mean.declined, "", np.char.mod("%d of ", agreeing) + of_all)
    return columns | {"agreement": agreement} | _probabilities(mean) | _problems(mean)


def subject_columns(dataset: Dataset | None, evaluation: Evaluation) -> Columns:
    """A row for each subject who was held out. Without the data, subjects are numbered."""
    columns = _by_subject(dataset, evaluation)
    names = [natural_order(str(name)) for name in columns.get("subject", ())]
    order = sorted(range(len(names)), key=names.__getitem__)
    return {title: cells[order] for title, cells in columns.items()}


def _by_subject(dataset: Dataset | None, evaluation: Evaluation) -> Columns:
    if (subjects := evaluation.by_subject()) is None or (owner := evaluation.subjects) is None:
        return _scores_by_subject(dataset, evaluation) if dataset and has_subjects(dataset) else {}
    said, groups = subjects.prediction, None if dataset is None else dataset.groups
    names = np.arange(1, len(subjects.tested) + 1) if groups is None else groups[subjects.tested]
    columns = {"subject": names, "true": subjects.truth, "prediction": said.answers}
    if not said.classes:
        return columns | {"samples": np.bincount(owner)}
    agreeing = np.bincount(owner, evaluation.prediction.chosen == said.chosen[owner])
    columns["right"] = np.where(said.answers == subjects.truth, "yes", "no")
    columns["agreement"] = np.char.mod("%d of ", agreeing) + np.bincount(owner).astype(str)
    return columns | _probabilities(said)


def has_subjects(dataset: Dataset | None) -> bool:
    return (
        dataset is not None
        and dataset.design != "matched"
        and 1 < dataset.group_count < len(dataset)
    )


def _scores_by_subject(dataset: Dataset, evaluation: Evaluation) -> Columns:
    """Where a subject's answer changes from sample to sample."""
    groups, said = np.asarray(dataset.groups)[evaluation.tested], evaluation.prediction.answers
    names, owner, counts = np.unique(groups, return_inverse=True, return_counts=True)
    columns = {"subject": names, "samples": counts}
    if evaluation.classes:
        return columns | {"accuracy": np.bincount(owner, said == evaluation.truth) / counts}
    return columns | {"RMSE": np.sqrt(np.bincount(owner, (said - evaluation.truth) ** 2) / counts)}


def describe_declined(dataset: Dataset, prediction: Prediction) -> str:
    if prediction.problems is None or not (declined := prediction.declined).any():
        return ""
    first = declined.argmax()
    return (
        f"{declined.sum():,} of {len(declined):,} samples could not be judged, and have no answer. "
        f"{dataset.sample_names[first]}: {prediction.problems[first]}"
    )


def _answers(prediction: Prediction) -> Array:
    return _unless_declined(prediction.answers, prediction)


def _problems(prediction: Prediction) -> Columns:
    problems = prediction.problems
    return {} if problems is None or not prediction.declined.any() else {"problem": problems}


def _unless_declined(column: Array, prediction: Prediction) -> Array:
    """None leaves a cell empty, and is null in JSON."""
    if not prediction.declined.any():
        return column
    return np.where(prediction.declined, np.array(None), column.astype(object))


def _probabilities(prediction: Prediction) -> Columns:
    pairs = zip(prediction.classes, prediction.outputs.T, strict=False)
    return {PROBABILITY + label: _unless_declined(column, prediction) for label, column in pairs}


def is_share(column: str) -> bool:
    return column == "chance" or column.startswith(PROBABILITY)


def rows_of(columns: Columns) -> Iterator[Iterable[object]]:
    yield list(columns)
    yield from zip(*(column.tolist() for column in columns.values()), strict=True)


def csv_text(rows: Rows, separator: str = ",") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def save_csv(rows: Rows, path: Path) -> None:
    text = csv_text(rows)
    # Excel needs the byte-order mark to read anything beyond ASCII.
    write_whole(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _inert(cell: object) -> object:
    """Keeps a spreadsheet from running text as a formula. What is not known is left empty."""
    if isinstance(cell, float | np.floating) and np.isnan(cell):
        return None
    if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not is_number(cell):
        return f"'{cell}"
    return cell


def describe_reading(dataset: Dataset) -> str:
    """What was cleaned or left out of new files, which no import dialog has shown."""
    return " ".join(dataset.notes) if dataset.recipe else ""
