"""Follows a recipe from recordings to samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....common.errors import InputError, listing
from ....common.progress import Progress
from ...data.dataset import LABELS_NEEDED, Dataset, Timeline
from ...data.montage import channel_key, electrode_positions
from ...data.recipe import Signals
from ...data.time_axis import TimeAxis
from ...readers.formats import distinct_endings, top_folders
from ...readers.mne_recording import Recording, longest_stretch
from ...readers.table import RawTable
from ...utils.arrays import Array
from ...utils.memory import require_memory
from ..job import ImportJob
from ..tables.features import finished_samples
from ..tables.join import FACTS, is_known, one_per_subject, parts_of
from .epochs import Epochs, epoch_points, plan_epochs, read_epochs
from .participants import file_codes, rows_for


def recording_samples(
    recordings: Sequence[Recording], tables: Sequence[RawTable], job: ImportJob, progress: Progress
) -> Dataset:
    recipe, predicting, notes = job.recipe, job.predicting, job.notes
    rate = recipe.signals.rate or min(recording.rate for recording in recordings)
    recipe = recipe.changed({"signals.rate": rate})
    if recipe.signals.labels != "annotations" and recipe.signals.epochs != "around":
        recipe = recipe.changed({"signals.annotations": ()})  # free text may name the patient
    signals, paths = recipe.signals, [recording.path for recording in recordings]
    if not signals.channels:
        raise InputError(
            "No EEG channel is chosen, or none is in every recording. Choose channels, or leave "
            "out the recordings with another montage."
        )
    notes += _channel_notes(recordings, signals)
    if signals.labels == "none" and not predicting:
        notes.append(LABELS_NEEDED)
    labels, static, rows = _facts(recordings, tables, job)
    listed = np.ones(len(paths), bool) if labels is None or predicting else is_known(labels)
    job.leave_out((~listed).sum(), "recordings without a label")
    used = np.flatnonzero(listed).tolist()
    planned = [(n, e) for n in used for e in plan_epochs(recordings[n], signals, predicting)]
    if not planned:
        raise _no_epochs(recordings, signals, labelled=bool(listed.any()))
    if short := listed.sum() - len({file for file, _ in planned}):
        notes.append(f"{short} recordings gave no epoch.")
    values = _values([epochs for _, epochs in planned], signals, progress)
    kept = _unrejected(values, signals, job)
    file = np.concatenate([np.full(len(epochs), number) for number, epochs in planned])[kept]
    onsets = [e.stretch[0] / e.recording.rate + e.starts / signals.rate for _, e in planned]
    seconds = np.concatenate(onsets)[kept]
    targets = None if labels is None else labels[file]
    if signals.labels == "annotations":
        targets = np.concatenate([epochs.annotations for _, epochs in planned])[kept]
    names = file_codes(paths, recipe)
    rows = np.where(rows >= 0, rows, -1 - np.arange(len(rows)))  # a participant's files go together
    _, first, subject = np.unique(rows, return_index=True, return_inverse=True)
    subjects = names[first][subject]  # a subject goes by the name or code of their first file
    lengths = np.array([r.seconds for r in recordings])
    start = np.rint(((lengths.cumsum() - lengths)[file] + seconds) * signals.rate).astype(np.int64)
    end = start + values.shape[1] - 1
    origin = signals.offset if signals.epochs == "around" else 0
    return finished_samples(
        values if kept.all() else values[kept],
        list(signals.channels),
        {name: column[file] for name, column in static.items()},
        replace(job, recipe=recipe),
        targets=targets if targets is not None and is_known(targets).all() else None,
        sample_names=names[file] + np.char.mod(" at %.8g s", seconds.round(3)),
        groups=subjects[file],
        sampling_rate=signals.rate,
        time_axis=TimeAxis.of_seconds(1 / signals.rate, origin),
        timeline=Timeline(start, end, end, "recording"),
        files=np.array(distinct_endings(paths))[file],
    )


def _facts(
    recordings: Sequence[Recording], tables: Sequence[RawTable], job: ImportJob
) -> tuple[Array | None, dict[str, Array], Array]:
    """For each file: its label, its static variables, and its participant's number."""
    recipe, predicting = job.recipe, job.predicting
    paths, source = [recording.path for recording in recordings], recipe.signals.labels
    labels, static, rows = None, {}, np.full(len(paths), -1)
    if source == "folder" and not predicting:
        labels = np.array(top_folders(paths))
    for part in parts_of(tables, job):
        if part.subjects is None:
            raise InputError(
                f"No column of “{part.table.title}” names the recordings. Choose the one that does "
                "as “Subject or site”."
            )
        keys = part.subjects
        rows = rows_for(paths, keys.names.tolist(), recipe.reading.near_keys)
        for name in part.having(*FACTS, "target"):
            column = one_per_subject(part, name, keys.codes, len(keys.names) + 1)[rows]
            if part.columns.roles[name] in FACTS:
                static[name] = column
            elif source == "table":
                labels = column
    if source == "table" and labels is None and not predicting:
        raise InputError(
            "Add a participants table and choose its target, or take labels from elsewhere."
        )
    return labels, static, rows


def _values(planned: list[Epochs], signals: Signals, progress: Progress) -> Array:
    shape = (sum(map(len, planned)), epoch_points(signals), len(signals.channels))
    require_memory(
        9 * np.prod(shape, dtype=float),
        f"{shape[0]:,} epochs",
        "Resample to a lower rate, or choose fewer channels or files.",
    )
    values, done = np.empty(shape), 0
    for epochs in planned:
        out = values[done : done + len(epochs)]
        read_epochs(epochs, signals, out, progress.part(len(epochs) / len(values)))
        done += len(epochs)
    return values


def _unrejected(values: Array, signals: Signals, job: ImportJob) -> Array:
    if not signals.reject:
        return np.ones(len(values), bool)
    swing = np.ptp(values, axis=1).max(axis=1)
    if not (kept := swing <= signals.reject).any():
        raise InputError(
            f"Every epoch swings by more than {signals.reject:g} µV; the quietest by "
            f"{swing.min():.0f}. Raise the limit, filter out drift, or leave out a bad channel."
        )
    job.leave_out((~kept).sum(), f"of {len(kept):,} epochs with too large a swing")
    return np.asarray(kept)


def _channel_notes(recordings: Sequence[Recording], signals: Signals) -> list[str]:
    used = set(map(channel_key, signals.channels))
    channels = (name for recording in recordings for name in recording.channels)
    others = {key: name for name in channels if (key := channel_key(name)) not in used}
    unplaced = np.array(signals.channels)[np.isnan(electrode_positions(signals.channels)[:, 0])]
    notes = [f"Channels left out: {listing(others.values(), 12)}."] if others else []
    if len(unplaced) == len(signals.channels):
        notes.append("The channels' labels are not electrode positions, so none is placed by name.")
    elif len(unplaced):
        notes.append(f"No known position: {listing(unplaced, 12)}.")
    band = {"above": signals.high_pass, "below": signals.low_pass, "notch at": signals.notch}
    if filters := [f"{name} {hertz:g} Hz" for name, hertz in band.items() if hertz]:
        notes.append(f"Filtered: {listing(filters)}.")
    if signals.reference:
        notes.append(f"Reference: {signals.reference}.")
    if any(recording.rate != signals.rate for recording in recordings):
        notes.append(f"Resampled to {signals.rate:g} Hz.")
    if gaps := sum(max(0, len(recording.stretches) - 1) for recording in recordings):
        notes.append(f"No epoch spans any of the {gaps:,} gaps or stretches marked as bad.")
    return notes


def _no_epochs(recordings: Sequence[Recording], signals: Signals, labelled: bool) -> InputError:
    if not labelled:
        return InputError(
            "No recording has a label in the table. Check its subject and target columns."
        )
    longest = longest_stretch(recordings, default=0)
    if longest < signals.length:
        return InputError(
            f"An epoch needs {signals.length:g} s, but the longest unbroken recording has "
            f"{longest:g} s. Choose shorter epochs."
        )
    return InputError(
        f"No epoch fits the annotations {listing(signals.annotations) or 'chosen'}. Choose other "
        "annotations, or cut epochs another way."
    )
