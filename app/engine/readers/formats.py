"""Tells the kinds of data apart by their names, and finds raw files within folders."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from ...common.errors import InputError, reading
from ...common.progress import Progress
from ..data.dataset import Dataset
from ..data.targets import Task, natural_order

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICS_FILES = (".sav", ".zsav", ".por", ".dta")
TABLES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS, *STATISTICS_FILES)
RECORDINGS = (
    *(".edf", ".bdf", ".gdf", ".vhdr", ".ahdr", ".set", ".fif", ".cnt", ".snirf", ".nedf", ".cdt"),
    *(".nxe", ".sqd", ".con", ".ns3", ".lay", ".xdf", ".hea"),
)
_RECORDING_FOLDERS = (".mff", ".ds", ".mefd")
# Other programs use these endings too, so they count only if nothing else is there, or if chosen.
_PERHAPS_RECORDINGS = (
    ".eeg",
    ".dat",
    ".hdr",
    ".bin",
    ".data",
    ".asc",
    ".gz",
    ".dap",
    ".rs3",
    ".cef",
    ".dpa",
    ".mat",
)
_IMPORTED = TABLES + RECORDINGS + _RECORDING_FOLDERS + _PERHAPS_RECORDINGS
# Files that hold samples already, with the module that reads each. A folder has no ending.
_SAMPLE_READERS = {"": "m1_folder", ".npz": "npz", ".ts": "ts", ".mat": "m1_mat", ".json": "m1_mat"}
SAMPLE_SETS = tuple(filter(None, _SAMPLE_READERS))

SAMPLE_FILE = re.compile(r"sam(?:ple)?[ _-]*(\d+).*\.csv", re.IGNORECASE)

_HEADER_OF = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set", ".dat": ".hea", ".atr": ".hea"}
_M1_NAMES = {"dataset", "neucube", "gui_params", "neuinput"}
_DEEPEST, _MOST_FILES = 4, 100_000
_NOT_DATA = re.compile(
    r"[.~]|__|(read.?me|licen[cs]e|changes|sha\d+sums|(derivatives|sourcedata)$)", re.IGNORECASE
)
_HYPNOGRAM = re.compile("hypno|stages$|staging$", re.IGNORECASE)
_SIDE_TABLE = re.compile(
    r".*_(events|channels|electrodes|optodes|scans|sessions)\.tsv|.*\.txt", re.IGNORECASE
)


def sample_reader(path: Path) -> Callable[[Path, Task | None, Progress], Dataset]:
    """Imported when needed, as some lean on slow libraries."""
    name = _SAMPLE_READERS["" if path.is_dir() else path.suffix.lower()]
    return import_module(f".{name}", __package__).read_samples  # type: ignore[no-any-return]


def is_raw(path: Path) -> bool:
    """Whether it takes a recipe to make samples of a file or folder."""
    if path.is_dir():
        return not any(SAMPLE_FILE.fullmatch(entry.name) for entry in path.iterdir())
    if path.suffix.lower() == ".mat":
        return _is_matlab_recording(path)
    return path.suffix.lower() not in SAMPLE_SETS


def is_recording(path: Path) -> bool:
    """Of a file that `raw_files` gave."""
    return path.suffix.lower() not in TABLES


def _is_matlab_recording(path: Path) -> bool:
    """M1's own files, and arrays with three axes, hold samples. The rest are signals."""
    with reading(path, "saved by MATLAB or NeuCube M1", "Save it again."):
        import h5py
        import scipy

        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                axes = {name: getattr(item, "ndim", 0) for name, item in file.items()}
        else:
            axes = {name: len(shape) for name, shape, _ in scipy.io.whosmat(path)}
    return not (axes.keys() & _M1_NAMES or 3 in axes.values())


def require_existing(path: Path) -> None:
    if not path.exists():
        raise InputError(f"“{path}” does not exist. Check its name, or choose it again.")


def raw_files(path: Path) -> list[Path]:
    require_existing(path)
    if not path.is_dir() or path.suffix.lower() in _RECORDING_FOLDERS:
        header, ending = _HEADER_OF.get(path.suffix.lower()), path.suffix.lower()
        if header and (ending not in _PERHAPS_RECORDINGS or path.with_suffix(header).exists()):
            raise InputError(
                f"“{path.name}” is only part of a recording. Open its {header} file instead."
            )
        if ending not in _IMPORTED:
            raise InputError(
                f"“{path.name}” is not a kind of data that can be imported. Save tables as CSV, "
                "Excel, ODS, SPSS or Stata, and recordings in a usual format, such as EDF."
            )
        return [path]
    files = _without_originals(_within(path, _DEEPEST))
    perhaps = [file for file in files if file.suffix.lower() in _PERHAPS_RECORDINGS]
    files = [file for file in files if file.suffix.lower() not in _PERHAPS_RECORDINGS]
    if not any(map(is_recording, files)) and len(perhaps) > len(files):
        commonest = Counter(file.suffix.lower() for file in perhaps).most_common(1)[0][0]
        files += [file for file in perhaps if file.suffix.lower() == commonest]
    if any(map(is_recording, files)):
        files = [f for f in files if _HYPNOGRAM.search(f.stem) or not _SIDE_TABLE.fullmatch(f.name)]
    if not files or len(files) > _MOST_FILES:
        raise InputError(
            f"The folder “{path.name}” holds {'too many' if files else 'no'} tables or recordings. "
            "Choose the folder that holds your data: CSV, Excel or EDF files, for example."
        )
    return files


def _without_originals(files: list[Path]) -> list[Path]:
    """An SPSS or Stata file beside its own export would give every row twice."""
    originals = {file for file in files if file.suffix.lower() in STATISTICS_FILES}
    others = {file.with_suffix("") for file in files if originals and file not in originals}
    return [file for file in files if file not in originals or file.with_suffix("") not in others]


def _within(folder: Path, depth: int) -> list[Path]:
    files = []
    for entry in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if _NOT_DATA.match(entry.name):
            continue
        if entry.is_dir() and entry.suffix.lower() not in _RECORDING_FOLDERS:
            files += _within(entry, depth - 1) if depth else []
        elif entry.suffix.lower() in _IMPORTED:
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
