"""Opens data of any supported kind."""

from pathlib import Path

from ..errors import InputError
from ..progress import SILENT, Progress
from .dataset import Dataset
from .m1_folder import SAMPLE_FILE, read_m1_folder
from .npz import read_npz
from .targets import Task


def read_dataset(path: Path, task: Task | None = None, progress: Progress = SILENT) -> Dataset:
    progress = progress.part(1, "Reading the data")
    if not path.exists():
        raise InputError(f"“{path}” does not exist. Check its name, or choose it again.")
    if path.is_dir():
        return read_m1_folder(path, task, progress)
    if path.suffix.lower() == ".npz":
        return read_npz(path, task)
    if SAMPLE_FILE.fullmatch(path.name):
        raise InputError(f"“{path.name}” is one sample. Open the folder that holds it instead.")
    raise InputError(
        f"“{path.name}” is not a kind of data that can be opened. "
        "Choose a folder of sam1.csv, sam2.csv… files, or an .npz file."
    )
