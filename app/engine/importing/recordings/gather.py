"""Opens recordings, and joins to each the events that lie beside it."""

from collections.abc import Sequence
from pathlib import Path

from ....common.progress import Progress
from ...readers.recordings.open import open_recording
from ...readers.recordings.recording import EventFile, Recording
from .bids import with_sidecars
from .event_tables import with_file


def open_recordings(paths: Sequence[Path], progress: Progress) -> list[Recording]:
    opened = []
    for path in paths:
        progress.advance(1 / len(paths))
        opened.append(open_recording(path))
    recordings = [each for each in opened if isinstance(each, Recording)]
    # A long recording may go on in further files, which MNE reads with the first.
    later = {Path(name).resolve() for each in recordings for name in each.raw.filenames[1:] if name}
    recordings = [with_sidecars(each) for each in recordings if each.path.resolve() not in later]
    for each in opened:
        if isinstance(each, EventFile):
            recordings = with_file(recordings, each)
    return recordings
