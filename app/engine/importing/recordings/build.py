"""Follows a recipe from recordings to samples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import mne
import numpy as np

from ....common.errors import InputError, UnknownRate, listing
from ....common.progress import Progress
from ...data.dataset import LABELS_NEEDED, Dataset, Timeline
from ...data.recipe import Signals
from ...data.targets import is_no_event, natural_order
from ...data.time_axis import TimeAxis
from ...readers.formats import distinct_endings
from ...readers.recordings.matlab import UNKNOWN_RATE
from ...readers.recordings.recording import Recording, longest_stretch, marked_stretch
from ...readers.table import RawTable
from ...utils.arrays import Array
from ...utils.memory import require_memory
from ...utils.parallel import parallel_map
from ..job import ImportJob
from ..tables.features import finished_samples
from ..tables.join import is_known
from .cleaning import Cleaned, completed
from .epochs import Epochs, epoch_points, plan_epochs, read_epochs
from .notes import (
    channel_notes,
    class_notes,
    cleaning_notes,
    equipment_notes,
    large_channel_notes,
    reference_notes,
)
from .participants import file_codes, file_facts
from .positions import stored_positions
from .stages import stage_of, stages_among


def with_rate(recordings: Sequence[Recording], signals: Signals) -> Signals:
    """Unless one is chosen, that of the slowest recording's channels in use."""
    if not signals.channels:
        raise InputError(
            "No EEG channel is chosen, or none is in every recording. Choose channels, or leave "
            "out the recordings with another montage."
        )
    whole = (completed(each, signals) for each in recordings)
    rate = signals.rate or min(each.rate_of(each.places(signals.channels)) for each in whole)
    return signals.changed({"rate": rate})


def recording_samples(
    recordings: Sequence[Recording], tables: Sequence[RawTable], job: ImportJob, progress: Progress
) -> Dataset:
    signals, paths = settled_signals(recordings, job), [recording.path for recording in recordings]
    recipe, notes = job.recipe.model_copy(update={"signals": signals}), job.notes
    first = completed(min(recordings, key=lambda r: len(r.lacking(signals.channels))), signals)
    positions = stored_positions([first.channels[n] for n in first.places(signals.channels)])
    notes += channel_notes(recordings, signals, positions)
    if signals.labels == "none" and not job.predicting:
        notes.append(LABELS_NEEDED)
    labels, static, rows = file_facts(recordings, tables, job)
    listed = np.ones(len(paths), bool) if labels is None or job.predicting else is_known(labels)
    names, cleaned = file_codes(paths, recipe), {}
    job.leave_out((~listed).sum(), "recordings without a label", names[~listed].tolist())
    for number in np.flatnonzero(listed).tolist():
        progress.advance(0.2 / listed.sum())
        cleaned[number] = Cleaned.of(recordings[number], signals)
    planned = [(n, e) for n, each in cleaned.items() for e in plan_epochs(each, job.predicting)]
    if not planned:
        raise _no_epochs(recordings, signals, labelled=bool(listed.any()))
    shown = np.array(distinct_endings(paths)) if job.predicting else names
    notes += cleaning_notes(list(cleaned.values()), shown[listed].tolist())
    barren = sorted(cleaned.keys() - {number for number, _ in planned})
    job.leave_out(len(barren), "recordings that gave no epoch", shown[barren].tolist())
    notes += reference_notes(recordings, signals) if job.predicting else []
    values, kept = _unrejected(_values(cleaned, planned, signals, progress.part(0.8)), signals, job)
    file = np.concatenate([np.full(len(epochs), number) for number, epochs in planned])[kept]
    onsets = [
        e.stretch[0] / cleaned[n].recording.rate + e.starts / signals.rate for n, e in planned
    ]
    clock = np.concatenate(
        [cleaned[n].recording.on_clock(own) for (n, _), own in zip(planned, onsets, strict=True)]
    )[kept]
    seconds, targets = np.concatenate(onsets)[kept], None if labels is None else labels[file]
    if signals.labels == "annotations":
        targets = np.concatenate([epochs.labels for _, epochs in planned])[kept]
        if not job.predicting or (signals.epochs == "around" and not signals.background):
            notes += class_notes(recordings, signals, targets)
    if targets is not None and not job.predicting:
        notes[:0] = equipment_notes(recordings, file, targets)
        notes += large_channel_notes(recordings, signals, labels, rows)
    _, earliest, subject = np.unique(rows, return_index=True, return_inverse=True)
    subjects = names[earliest][subject]  # a subject goes by the name or code of their first file
    lengths = np.array([r.seconds for r in recordings])
    order = _order_in_time(paths, signals)
    before = (lengths[order].cumsum() - lengths[order])[order.argsort()]
    start = np.rint((before[file] + seconds) * signals.rate).astype(np.int64)
    end = start + values.shape[1] - 1
    origin = signals.offset if signals.epochs == "around" else 0
    known = np.zeros(1, bool) if targets is None else is_known(targets)
    marked = targets if signals.labels == "annotations" and known.any() > known.all() else None
    return finished_samples(
        values,
        list(signals.channels),
        {name: column[file] for name, column in static.items()},
        replace(job, recipe=recipe),
        targets=targets if known.all() else None,
        sample_names=names[file] + np.char.mod(" at %.8g s", clock.round(3)),
        groups=subjects[file],
        sampling_rate=signals.rate,
        time_axis=TimeAxis.of_seconds(1 / signals.rate, origin),
        timeline=Timeline(start, end, end, "recording", recording=file, onset=clock, marked=marked),
        files=np.array(distinct_endings(paths))[file],
        input_coordinates=None if recipe.inputs.static and static else positions,
    )


def _order_in_time(paths: Sequence[Path], signals: Signals) -> Array:
    """A folder that names a class says nothing of when its runs were made. Their numbers do."""
    names = [natural_order(path.name) for path in paths]
    by_name = signals.labels == "folder" and len({path.name for path in paths}) == len(paths)
    return np.array(sorted(range(len(paths)), key=names.__getitem__ if by_name else None))


def settled_signals(recordings: Sequence[Recording], job: ImportJob) -> Signals:
    """With what the recordings themselves decide, and without text that is not needed."""
    if unknown := [each.path.name for each in recordings if each.rate == UNKNOWN_RATE]:
        raise UnknownRate(
            f"“{unknown[0]}” does not say how many values a second it has. Type that beside "
            "“Recorded at” (--rate on the command line)."
        )
    signals = with_rate(recordings, job.recipe.signals)
    if signals.labels != "annotations" and signals.epochs != "around":
        return signals.changed({"annotations": ()})  # free text may name the patient
    signals = _with_other_spellings(recordings, signals)
    if job.predicting or signals.labels != "annotations":
        return signals
    _require_ends(recordings, signals)
    sought = [name for name in signals.annotations if not is_no_event(signals.class_of(name))]
    lasted = [e.duration for each in recordings for e in each.events if e.text in sought]
    return signals.changed({"event_seconds": float(np.median(lasted or [0]))})


def _with_other_spellings(recordings: Sequence[Recording], signals: Signals) -> Signals:
    """A new night may say “Wake” where those of the recipe said “W”."""
    classes = {stage_of(name): signals.class_of(name) for name in stages_among(signals.annotations)}
    used = {name.lower() for name in signals.annotations}
    others: dict[str, str] = {}
    for recording in recordings if classes else ():
        stages = {text: stage_of(text) for text in sorted({each.text for each in recording.events})}
        # A second spelling in the same night was left out on purpose.
        lacking = classes.keys() - {stage for text, stage in stages.items() if text.lower() in used}
        others |= {text: classes[stage] for text, stage in stages.items() if stage in lacking}
    changes = {"annotations": (*signals.annotations, *others), "classes": signals.classes | others}
    return signals.model_copy(update=changes)


def _require_ends(recordings: Sequence[Recording], signals: Signals) -> None:
    """An event whose end was not marked would be learned as background."""
    used = {name.casefold() for name in signals.annotations}
    for recording in recordings:
        whole = (e for e in recording.events if e.text.casefold() in used)
        bounds = {round(time, 3) for e in whole for time in (e.onset, e.onset + e.duration)}
        for onset, _, text in recording.events:
            if marked_stretch(text).casefold() in used and round(onset, 3) not in bounds:
                raise InputError(
                    f"“{recording.path.name}” has “{text}” at {onset:g} s, but no mark for that "
                    "event's other end. Add that mark in the program that made the file, or leave "
                    "this file out."
                )


def _values(
    cleaned: dict[int, Cleaned],
    planned: list[tuple[int, Epochs]],
    signals: Signals,
    progress: Progress,
) -> Array:
    counts = [len(epochs) for _, epochs in planned]
    shape = (sum(counts), epoch_points(signals), len(signals.channels))
    require_memory(
        9 * np.prod(shape, dtype=float),
        f"{shape[0]:,} epochs",
        "Resample to a lower rate, or choose fewer channels or files.",
    )
    values = np.empty(shape)
    parts = np.split(values, np.cumsum(counts)[:-1])

    def read(number: int) -> None:
        for (own, epochs), out in zip(planned, parts, strict=True):
            if own == number:
                read_epochs(cleaned[number], epochs, out, progress.part(len(out) / len(values)))

    with mne.use_log_level("error"):  # MNE's level is one for all threads
        parallel_map(read, list(cleaned))
    return values


def _unrejected(values: Array, signals: Signals, job: ImportJob) -> tuple[Array, Array]:
    """The epochs that are kept, moved up in place, and which those were."""
    if job.predicting:  # the model declines them, and so they are counted
        return values, np.ones(len(values), bool)
    if (rejected := signals.swings(values) != "").all():
        least = np.nanmax(np.ptp(values, axis=1), axis=1).min()
        raise InputError(
            f"Every epoch swings by more than {signals.reject:g} µV; the quietest by {least:.0f}. "
            "Raise the limit, filter out drift, or leave out a bad channel."
        )
    job.leave_out(rejected.sum(), f"of {len(values):,} epochs with too large a swing")
    for place, row in enumerate(np.flatnonzero(~rejected) if rejected.any() else ()):
        values[place] = values[row]
    return values[: len(values) - rejected.sum()], ~rejected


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
        f"No epoch fits the annotations {listing(signals.annotations) or 'chosen'}. Give "
        "recordings that have them, or import with other annotations or other epochs."
    )
