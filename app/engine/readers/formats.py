"""Tells the kinds of data apart by their names, and finds raw files within folders."""

import re
from pathlib import Path

from ...common.errors import InputError
from ..data.targets import natural_order
from .m1_folder import SAMPLE_FILE

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS)
RECORDINGS = (".edf", ".bdf", ".vhdr", ".set", ".fif")
SAMPLE_SETS = (".npz", ".ts", ".mat", ".json")

_DEEPEST, _MOST_FILES = 4, 100_000
_NOT_DATA = re.compile(
    r"[.~]|__|(read.?me|licen[cs]e|changes|sha\d+sums|derivatives$)", re.IGNORECASE
)
_SIDE_TABLE = re.compile(r".*_(events|channels|electrodes|scans)\.tsv|.*\.txt", re.IGNORECASE)


def is_raw(path: Path) -> bool:
    """Whether it takes a recipe to make samples of a file or folder."""
    if path.is_dir():
        return not any(SAMPLE_FILE.fullmatch(entry.name) for entry in path.iterdir())
    return path.suffix.lower() not in SAMPLE_SETS


def raw_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"“{path}” does not exist. Check its name, or choose it again.")
    if path.suffix.lower() in (".eeg", ".vmrk", ".fdt") and not path.is_dir():
        header = ".set" if path.suffix.lower() == ".fdt" else ".vhdr"
        raise InputError(
            f"“{path.name}” is only part of a recording. Open its {header} file instead."
        )
    if not path.is_dir():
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
