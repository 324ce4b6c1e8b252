"""Reads NeuCube M1's folder: one CSV file per sample, with the files that lie beside them."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import Progress
from ..data.dataset import Dataset, plain_name
from ..data.make_dataset import make_dataset
from ..data.targets import Task
from ..utils.arrays import Array
from .cells import MISSING_MARKS, is_number, read_text, spelled_plainly, uses_decimal_commas
from .csv_file import find_separator, split_rows
from .formats import SAMPLE_FILE
from .numbers import read_numbers, read_points
from .table import RawTable
from .table_header import unnamed_place

_COUNTER_NAMES = {"", "#", "index", "time", "timestamp", "date", "datetime", "sample", "file", "id"}


def read_samples(folder: Path, task: Task | None, progress: Progress) -> Dataset:
    files = sorted(p for p in folder.iterdir() if p.is_file() and not p.name.startswith("."))
    sample_files = _sample_files(folder, files)
    notes: list[str] = []
    values, header = _stacked(sample_files, notes, progress)
    others = sorted(set(files) - set(sample_files))
    tables = [path for path in others if path.suffix.lower() == ".csv"]
    target_files = [path for path in tables if path.name.lower().startswith("tar")]
    if len(target_files) > 1:
        raise InputError(
            f"The folder has several target files: {listing(p.name for p in target_files)}. "
            "Keep one whose name starts with “tar”."
        )
    variables = header or _find_names(others, values.shape[2], notes)
    coordinates, mapping = _find_points(sorted(set(tables) - set(target_files)), values, notes)
    return make_dataset(
        values,
        _read_targets(target_files[0], len(values)) if target_files else None,
        task=task,
        variables=variables,
        sample_names=[path.stem for path in sample_files],
        coordinates=coordinates,
        input_coordinates=mapping,
        title=folder.resolve().name,
        notes=tuple(notes),
    )


def _sample_files(folder: Path, files: list[Path]) -> list[Path]:
    numbered: dict[int, Path] = {}
    for path in files:
        if match := SAMPLE_FILE.fullmatch(path.name):
            earlier = numbered.setdefault(int(match[1]), path)
            if earlier != path:
                raise InputError(
                    f"“{earlier.name}” and “{path.name}” have the same sample number, so their "
                    "order is unclear. Renumber or remove one."
                )
    if not numbered:
        raise InputError(
            f"The folder “{folder.name}” has no sample files. Choose a folder with one CSV file "
            "per sample, named sam1.csv, sam2.csv and so on."
        )
    return [numbered[number] for number in sorted(numbered)]


def _stacked(
    paths: list[Path], notes: list[str], progress: Progress
) -> tuple[Array, list[str] | None]:
    read = []
    for path in paths:
        read.append(_read_sample(path))
        progress.advance(1 / len(paths))
    samples, headers = zip(*read, strict=True)
    names = next((header for header in headers if header), None)
    width = Counter(sample.shape[1] for sample in samples).most_common(1)[0][0]
    values = np.full((len(paths), max(map(len, samples)), width), np.nan)
    for row, path, sample, header in zip(values, paths, samples, headers, strict=True):
        if sample.shape[1] != width:
            raise InputError(
                f"“{path.name}” has {sample.shape[1]} columns, but the other samples have {width}. "
                "Every sample needs the same variables."
            )
        row[: len(sample)] = sample[:, _column_order(path, header, names)]
    if names:
        notes.append("Variable names come from the samples' header row.")
    return values, names


def _read_sample(path: Path) -> tuple[Array, list[str] | None]:
    values, names = read_numbers(path, _is_counter)
    # pandas numbers the columns of a table that has no names.
    numbered = values.shape[1] > 2 and (values[0] == np.arange(values.shape[1])).all()
    return values[1:] if names is None and numbered and (values % 1).any() else values, names


def _is_counter(table: RawTable, name: str) -> bool:
    named = unnamed_place(table.frame.columns[-1]) is None
    return named and (plain_name(name) in _COUNTER_NAMES or unnamed_place(name) is not None)


def _column_order(
    path: Path, header: list[str] | None, names: list[str] | None
) -> list[int] | slice:
    if header is None or names is None or header == names:
        return slice(None)
    have, wanted = list(map(plain_name, header)), list(map(plain_name, names))
    if sorted(have) != sorted(wanted):
        raise InputError(
            f"“{path.name}” has the columns {listing(header)}, but the first sample has "
            f"{listing(names)}. Give every sample the same columns."
        )
    return [have.index(name) for name in wanted]


def _read_targets(path: Path, count: int) -> Array:
    lines = read_text(path).splitlines()
    # In a single column a comma marks decimals, so it must not be taken for a separator.
    split = enumerate(split_rows(lines, find_separator(lines, ";\t")), 1)
    rows = [(n, [c.strip(" ,") for c in row if c.strip()]) for n, row in split]
    rows = [(line, cells) for line, cells in rows if cells]
    if 0 < len(rows) < min(count, 3):
        last = lines[rows[-1][0] - 1 :][:1]
        if len(across := next(split_rows(last, find_separator(last)))) == count:
            rows = [(rows[-1][0], [cell.strip()]) for cell in across]
    texts = [cells[0] for _, cells in rows]
    numeric = 2 * sum(map(is_number, texts)) > len(texts)
    uses = Counter(texts)
    first = 0
    while len(rows) - first > count and (
        not is_number(texts[first]) if numeric else uses[texts[first]] == 1
    ):
        first += 1  # a title or a header
    rows, texts = rows[first:], texts[first:]
    if len(rows) != count:
        raise InputError(
            f"“{path.name}” has {len(rows)} targets, but the folder has {count} samples. "
            "Give one per line, in the order of the samples' numbers."
        )
    for line, cells in rows:
        if len(cells) > 1 or ("," in cells[0] and uses[cells[0]] == 1 and not numeric):
            raise InputError(
                f"Line {line} of “{path.name}” has more than one column. "
                "Keep only the column of labels or values."
            )
        if cells[0].casefold() in MISSING_MARKS - {"none"}:
            raise InputError(
                f"Line {line} of “{path.name}” has no label or value. "
                "Give it one, or remove the line and its sample."
            )
    if numeric:
        commas = uses_decimal_commas(texts, ";", path.name)
        if wrong := [(line, cells[0]) for line, cells in rows if not is_number(cells[0])]:
            raise InputError(
                f"Line {wrong[0][0]} of “{path.name}” holds “{wrong[0][1][:40]}”, which is not a "
                "number. Correct it."
            )
        return np.array([spelled_plainly(text, commas) for text in texts], float)
    # "Yes" and "yes" are one class, named as it was first written.
    spellings: dict[str, str] = {}
    return np.array([spellings.setdefault(plain_name(text), text) for text in texts])


def _find_names(files: list[Path], width: int, notes: list[str]) -> list[str] | None:
    texts = [path for path in files if path.suffix.lower() == ".txt"]
    telling = [p for p in texts if re.search("name|feature|channel|variable", p.name.lower())]
    for path in telling or [path for path in texts if not path.name.lower().startswith("readme")]:
        text = read_text(path)
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        for names in (lines, re.findall(r"[^\s,;]+", text)):
            if len(names) == width:
                notes.append(f"Variable names come from {path.name}.")
                return [name.strip("\"',;") for name in names]
    if telling:
        raise InputError(
            f"“{telling[0].name}” does not hold {width} names, one for each column of the samples. "
            "Write one name per line, or remove the file."
        )
    return None


def _find_points(
    tables: list[Path], values: Array, notes: list[str]
) -> tuple[Array | None, Array | None]:
    """Neuron coordinates and input positions, told apart by their file's name or row count."""
    width = values.shape[2]
    found: dict[str, dict[Path, Array]] = {"Neuron coordinates": {}, "Input positions": {}}
    for path in tables:
        if (points := _points_in(path, width)) is None:
            notes.append(f"{path.name} was not used.")
        else:
            kind = "Input positions" if len(points) == width else "Neuron coordinates"
            found[kind][path] = points
    for kind, candidates in found.items():
        if len(candidates) > 1:
            raise InputError(
                f"{kind} could come from {listing(path.name for path in candidates)}. "
                "Keep only one of these files in the folder."
            )
        notes.extend(f"{kind} come from {path.name}." for path in candidates)
    neurons, inputs = (next(iter(candidates.values()), None) for candidates in found.values())
    return neurons, inputs


def _points_in(path: Path, width: int) -> Array | None:
    name = path.name.lower()
    if "map" in name or "coord" in name:
        if len(points := read_points(path)) != width and "coord" not in name:
            raise InputError(
                f"“{path.name}” has {len(points)} positions, but the samples have {width} "
                "variables. Give one row of x, y and z for each variable, or remove the file."
            )
        return points
    with suppress(InputError):
        # With three variables, a misnamed sample looks just like a list of points.
        if width != 3 and len(points := read_points(path)) >= width:
            return points
    return None
