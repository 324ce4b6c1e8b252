"""Tells the kinds of data apart by their names, and finds raw files within folders."""

import re
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from ...common.errors import InputError
from ...common.progress import Progress
from ..data.dataset import Dataset
from ..data.targets import Task, natural_order

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS)
RECORDINGS = (".edf", ".bdf", ".vhdr", ".set", ".fif")
# Files that hold samples already, with the module that reads each. A folder has no ending.
_SAMPLE_READERS = {"": "m1_folder", ".npz": "npz", ".ts": "ts", ".mat": "m1_mat", ".json": "m1_mat"}
SAMPLE_SETS = tuple(filter(None, _SAMPLE_READERS))

SAMPLE_FILE = re.compile(r"sam(?:ple)?[ _-]*(\d+).*\.csv", re.IGNORECASE)

_HEADER_OF = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set"}
_DEEPEST, _MOST_FILES = 4, 100_000
_NOT_DATA = re.compile(
    r"[.~]|__|(read.?me|licen[cs]e|changes|sha\d+sums|derivatives$)", re.IGNORECASE
)
_SIDE_TABLE = re.compile(r".*_(events|channels|electrodes|scans)\.tsv|.*\.txt", re.IGNORECASE)


def sample_reader(path: Path) -> Callable[[Path, Task | None, Progress], Dataset]:
    """Imported when needed, as some lean on slow libraries."""
    name = _SAMPLE_READERS["" if path.is_dir() else path.suffix.lower()]
    return import_module(f".{name}", __package__).read_samples  # type: ignore[no-any-return]


def is_raw(path: Path) -> bool:
    """Whether it takes a recipe to make samples of a file or folder."""
    if path.is_dir():
        return not any(SAMPLE_FILE.fullmatch(entry.name) for entry in path.iterdir())
    return path.suffix.lower() not in SAMPLE_SETS


def require_existing(path: Path) -> None:
    if not path.exists():
        raise InputError(f"“{path}” does not exist. Check its name, or choose it again.")


def raw_files(path: Path) -> list[Path]:
    require_existing(path)
    if not path.is_dir():
        if header := _HEADER_OF.get(path.suffix.lower()):
            raise InputError(
                f"“{path.name}” is only part of a recording. Open its {header} file instead."
            )
        if path.suffix.lower() not in TABLES + RECORDINGS:
            raise InputError(
                f"“{path.name}” is not a kind of data that can be imported. Save tables as CSV, "
                "Excel or ODS, and recordings as EDF, BDF, BrainVision, EEGLAB or FIF."
            )
        return [path]
    files = _within(path, _DEEPEST)
    if any(file.suffix.lower() in RECORDINGS for file in files):
        files = [file for file in files if not _SIDE_TABLE.fullmatch(file.name)]
    if not files or len(files) > _MOST_FILES:
        raise InputError(
            f"The folder “{path.name}” holds {'too many' if files else 'no'} tables or recordings. "
            "Choose the folder that holds your data: CSV, Excel or EDF files, for example."
        )
    return files


def _within(folder: Path, depth: int) -> list[Path]:
    files = []
    for entry in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if _NOT_DATA.match(entry.name):
            continue
        if entry.is_dir():
            files += _within(entry, depth - 1) if depth else []
        elif entry.suffix.lower() in TABLES + RECORDINGS:
            files.append(entry)
    return files


def distinct_endings(paths: Sequence[Path]) -> list[str]:
    """The shortest ending of each path that still tells them all apart."""
    parts, count = [path.parts for path in paths], len(set(paths))
    depth = next(n for n in range(1, 256) if len({each[-n:] for each in parts}) == count)
    return ["/".join(each[-depth:]) for each in parts]


def top_folders(paths: Sequence[Path]) -> list[str]:
    """The first folder in which the paths differ; below it may be a folder per person or visit."""
    folders = [path.resolve().parent.parts for path in paths]
    levels = (names for names in zip(*folders, strict=False) if len(set(names)) > 1)
    return list(next(levels, [parts[-1] for parts in folders]))
