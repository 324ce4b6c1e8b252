"""Opens recordings, and joins to each the events that lie beside it."""

from collections.abc import Sequence
from pathlib import Path

from ....common.progress import Progress
from ...data.recipe import Signals
from ...readers.recordings.open import open_recording
from ...readers.recordings.recording import EventFile, Recording
from .bids import with_sidecars
from .event_tables import with_file

LEAST_INTERPOLATED, _MOST_LACKING = 8, 1 / 3


def _can_complete(recording: Recording, channels: Sequence[str]) -> bool:
    """Whether it has the channels, or enough of them for the rest to be interpolated."""
    share = len(recording.lacking(channels)) / max(1, len(channels))
    return not share or (len(channels) >= LEAST_INTERPOLATED and share <= _MOST_LACKING)


def completed(recordings: Sequence[Recording], signals: Signals) -> list[Recording]:
    return [
        each.with_absent(each.lacking(signals.channels))
        if signals.bad_channels and _can_complete(each, signals.channels)
        else each
        for each in recordings
    ]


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
