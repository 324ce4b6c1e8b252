"""Opens a recording of any format."""

from collections.abc import Callable
from pathlib import Path

from .edf import read_edf
from .matlab import read_matlab
from .mne_formats import read_with_mne
from .physionet import read_wfdb
from .recording import EventFile, Recording, reading_recording
from .xdf import read_xdf

_READERS: dict[str, Callable[[Path], Recording | EventFile]] = {
    ".edf": read_edf,
    ".bdf": read_edf,
    ".xdf": read_xdf,
    ".hea": read_wfdb,
    ".mat": read_matlab,
}


def open_recording(path: Path) -> Recording | EventFile:
    with reading_recording(path):
        if path.is_file() and not path.stat().st_size:
            raise ValueError("it is empty")
        return _READERS.get(path.suffix.lower(), read_with_mne)(path)
