"""Tells which annotations are classes: stages and events, but not remarks or blocks."""

import re
from collections.abc import Sequence

import numpy as np

from ...data.recipe import Signals
from ...readers.recordings.recording import Event, Recording, marked_stretch
from ..recordings.stages import PAGES, stages_among

_FEW_REMARKS = 10  # of one kind, in a recording


def without_remarks(
    recordings: Sequence[Recording], kinds: list[str], counts: dict[str, int]
) -> list[str]:
    """Beside stages, arousals are no classes. Nor is “Eyes open”, beside events that last."""
    events = [event for recording in recordings for event in recording.events]
    of_kind = {name: [event for event in events if event.text == name] for name in kinds}
    if page := page_of_stages(recordings, kinds):
        paged = (
            name
            for name in kinds
            if all(e.duration % page == 0 < e.duration for e in of_kind[name])
        )
        return sorted({*stages_among(kinds), *paged}, key=kinds.index)
    bounded = {marked_stretch(name).casefold() for name in counts} & set(map(str.casefold, kinds))
    kinds = [name for name in kinds if marked_stretch(name).casefold() not in bounded]
    longest = {name: max(event.duration for event in of_kind[name]) for name in kinds}
    moments = [name for name in kinds if not longest[name]]
    if _share_within(recordings, moments, kinds) > 0.5:  # what lasts is a block of trials
        return [name for name in kinds if name.casefold() not in bounded or not longest[name]]
    if max(longest.values(), default=0) < 5 * Signals().length:
        return kinds
    return [
        name for name in kinds if longest[name] or counts[name] > _FEW_REMARKS * len(recordings)
    ]


def page_of_stages(recordings: Sequence[Recording], kinds: list[str]) -> int:
    stages = stages_among(kinds)
    return stage_seconds([e for each in recordings for e in each.events if e.text in stages])


def _share_within(recordings: Sequence[Recording], moments: list[str], kinds: list[str]) -> float:
    """Of the annotations that mark a moment, those that lie within one that lasts."""
    within = []
    for recording in recordings:
        onsets = np.array([event.onset for event in recording.events if event.text in moments])
        inside = np.zeros(len(onsets), bool)
        for start, duration, _ in (e for e in recording.events if e.duration and e.text in kinds):
            inside |= (onsets >= start) & (onsets < start + duration)
        within += inside.tolist()
    return float(np.mean(within or [0]))


def stage_seconds(events: Sequence[Event]) -> int:
    """The page by which stages were scored; 0 if these are no stages."""
    kinds = {event.text for event in events}
    if (
        len(kinds) < 4
        and not stages_among(kinds)
        and not any(re.search("stage|sleep|rem", kind, re.I) for kind in kinds)
    ):
        return 0
    durations = np.array([event.duration for event in events])
    whole = (page for page in PAGES if np.mean((durations > 0) & (durations % page == 0)) > 0.8)
    return next(whole, 0)
