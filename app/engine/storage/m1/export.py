"""Writes samples and parameters as NeuCube M1 reads them."""

import json
import secrets
import shutil
from pathlib import Path

from ....common.atomic import write_whole
from ....common.errors import InputError
from ....common.progress import SILENT, Progress
from ...data.dataset import Dataset
from ...data.targets import class_numbers
from ...readers.m1_mat import Struct
from ...reporting.prediction_tables import save_csv
from ...snn.encoders.imputation import fill_gaps, typical_values
from ...snn.settings import Settings
from ...snn.wiring.placement import spelled_out
from ...utils.arrays import Array
from .parameters import METHODS, m1_parameters


def export_folder(dataset: Dataset, folder: Path, progress: Progress = SILENT) -> None:
    """Into a new folder, which appears only when it is complete."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"“{folder.name}” is there already and is not empty. Choose a new name.")
    draft = folder.with_name(f".{folder.name[:100]}.{secrets.token_hex(4)}.part")
    draft.mkdir()
    try:
        for number, sample in enumerate(_complete(dataset), 1):
            progress.part(1, "Exporting").advance(1 / len(dataset))
            rows = (",".join(map(repr, row)) for row in sample.tolist())
            (draft / f"sam{number}.csv").write_text("\n".join(rows) + "\n", encoding="ascii")
        (draft / "feature_names.txt").write_text(
            "\n".join(_names(dataset)) + "\n", encoding="utf-8"
        )
        if dataset.targets is not None:
            save_csv(_targets(dataset), draft / "tar.csv")
        if dataset.classes:
            key = "".join(f"{n}\t{label}\n" for n, label in enumerate(dataset.classes, 1))
            (draft / "readme_classes.txt").write_text(key, encoding="utf-8")
        for name, points in (
            ("coordinates", dataset.coordinates),
            ("mapping", dataset.input_coordinates),
        ):
            if points is not None and dataset.coordinates is not None:
                save_csv(points.tolist(), draft / f"{name}.csv")
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def export_dataset(dataset: Dataset, path: Path) -> None:
    """As M1 saves a data set that has been loaded and not yet encoded."""
    count, points, width = dataset.values.shape
    defaults = m1_parameters(Settings.of("m1"), ())["encoding"]
    block = {
        "_ArrayType_": "double",
        "_ArraySize_": [points, width, count],
        "_ArrayData_": _complete(dataset).transpose(0, 2, 1).ravel().tolist(),
    }
    uses = ("training", "validation")
    empty = [
        *(f"{use}_data" for use in uses),
        *(f"{field}_for_{use}" for field in ("target_value", "spike_state") for use in uses),
        "training_sample_id",
        "predict_value_for_validation",
    ]
    content = {
        "file_name": "",
        "data": block,
        "length_per_sample": points,
        "feature_number": width,
        "total_sample_number": count,
        "feature_name": _names(dataset),
        "number_of_class": len(dataset.classes) or int(dataset.targets is not None),
        "target_value": [] if dataset.targets is None else _targets(dataset),
        "type": {"classification": 1, "regression": 2, None: 3}[dataset.task],
        "training_set_ratio": defaults["training_set_ratio"],
        **{f"{use}_time_length": points for use in uses},
        **{f"sample_amount_for_{use}": 0 for use in uses},
        **{field: [] for field in empty},
        "encoding": {
            f: defaults[f] for f in ("method", "spike_threshold", "window_size", "filter_type")
        },
    }
    _save(content | {"filetype": 1}, path)


def export_parameters(settings: Settings, dataset: Dataset, path: Path) -> None:
    if settings.encoding.method not in METHODS or settings.cube.wiring != "m1":
        raise InputError("M1 has no such encoder or cube. Choose the preset “As NeuCube M1” first.")
    settings = settings.model_copy(update={"cube": spelled_out(dataset, settings.cube)})
    _save(m1_parameters(settings, dataset.variables) | {"filetype": 2}, path)


def _complete(dataset: Dataset) -> Array:
    """M1 takes neither gaps nor unequal lengths, so the value before is repeated."""
    return fill_gaps(dataset.values, typical_values(dataset.values))


def _names(dataset: Dataset) -> list[str]:
    """M1 splits names at white space."""
    return ["_".join(name.split()) for name in dataset.variables]


def _targets(dataset: Dataset) -> list[list[float]]:
    targets = dataset.known_targets
    column = class_numbers(targets, dataset.classes) + 1 if dataset.classes else targets
    return [[value] for value in column.tolist()]


def _save(content: Struct, path: Path) -> None:
    write_whole(path, json.dumps(content).encode())
