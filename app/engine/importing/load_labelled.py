"""Reads samples to teach a model. A folder may be a patient's, so it is no class unasked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset, plain_name
from ..data.make_dataset import with_positive_class
from ..data.recipe import Recipe, RecipeOverrides
from ..data.targets import Task
from .load import Trained, are_raw, read_files, read_for_prediction


def read_labelled(
    paths: Sequence[Path], model: Trained, progress: Progress = SILENT
) -> tuple[Dataset, list[str]]:
    """Samples cut as the model's own were, and the folders whose class must be asked for."""
    task: Task | None = "classification" if model.classes else None
    each_file = {"signals.subjects": "file"}  # nothing is held out, so who is who needs no asking
    how = model.recipe.changed(each_file) if model.recipe else RecipeOverrides(changes=each_file)
    dataset = read_files(paths, how, task, progress)
    if model.classes and dataset.classes:
        dataset = relabelled(dataset, {}, model.classes)
    if not (model.classes and _is_labelled_by_folder(dataset.recipe)):
        return dataset, []
    return dataset, [name for name in dataset.classes if name not in model.classes]


def read_as_class(
    paths: Sequence[Path], model: Trained, label: str, progress: Progress = SILENT
) -> Dataset:
    """Samples that all belong to the class that the user names."""
    recipe = model.recipe
    if not label.strip():
        raise InputError(f"The class has no name. Give one, such as {listing(model.classes)}.")
    in_table = recipe is not None and recipe.signals.labels == "table"
    if model.classes and (in_table or not are_raw(paths)):
        dataset = read_for_prediction(paths, model, progress)
        if dataset.targets is not None and not in_table:
            raise InputError("These samples have labels of their own. Leave out --label.")
        dataset = replace(dataset, targets=np.full(len(dataset), label))
        return relabelled(dataset, {}, model.classes)
    if not (model.classes and _is_labelled_by_folder(recipe)):
        raise InputError(
            "This model takes its answers from within the files, so they cannot all be given one "
            "class. Leave out --label."
        )
    dataset, unknown = read_labelled(paths, model, progress)
    if len(dataset.classes) > max(1, len(unknown)):
        raise InputError(
            f"These files are sorted into {listing(dataset.classes)}, so they are not all "
            f"“{label}”. Teach one class at a time."
        )
    return relabelled(dataset, dict.fromkeys(dataset.classes, label), model.classes)


def relabelled(dataset: Dataset, labels: Mapping[str, str], classes: Sequence[str]) -> Dataset:
    """A label that differs from a class only in case or spacing is that class."""
    spelling = {plain_name(name): name for name in classes}
    old, places = np.unique(dataset.known_targets, return_inverse=True)
    new = [labels.get(name, name).strip() for name in old.tolist()]
    new = [name if name in classes else spelling.setdefault(plain_name(name), name) for name in new]
    return with_positive_class(replace(dataset, targets=np.array(new)[places]))


def _is_labelled_by_folder(recipe: Recipe | None) -> bool:
    if recipe is None:
        return False
    if recipe.kind == "recordings":
        return recipe.signals.labels == "folder"
    from ..readers.table import ORIGINS  # pandas is slow to import

    return any(name in ORIGINS for table in recipe.tables for name in table.having("target"))
