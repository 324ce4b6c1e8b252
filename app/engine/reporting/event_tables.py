"""Found events as a table, and in words."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...common.atomic import write_whole
from ...common.errors import InputError, listing
from ..data.dataset import Dataset
from ..events.course import Course, FoundEvent, courses_of, threshold_of
from ..model.model import Model
from ..model.prediction import Prediction
from .prediction_tables import Columns, csv_text, rows_of

_IN_BIDS = {"label": "trial_type"}


def find_events(model: Model, dataset: Dataset) -> list[dict[str, object]]:
    """Each event's onset and duration in seconds, its label, mean probability and file."""
    return event_facts(required_courses(model, dataset, model.predict(dataset)))


def event_facts(courses: Sequence[Course]) -> list[dict[str, object]]:
    header, *rows = rows_of(event_columns(courses))
    return [dict(zip(map(str, header), row, strict=True)) for row in rows]


def required_courses(model: Model, dataset: Dataset, prediction: Prediction) -> list[Course]:
    if not (courses := courses_of(dataset, prediction, threshold_of(model))):
        raise InputError(
            "Events are found by a model of classes that learned from recordings cut end to end, "
            "or with “The rest is background”. Train one so, or predict without events."
        )
    return courses


def event_columns(courses: Sequence[Course]) -> Columns:
    rows = [(*event, course.name) for course in courses for event in course.events]
    names = (*FoundEvent._fields, "file")
    return {name: np.array([row[place] for row in rows]) for place, name in enumerate(names)}


def bids_text(courses: Sequence[Course]) -> str:
    columns = event_columns(courses)
    return csv_text(rows_of({_IN_BIDS.get(name, name): columns[name] for name in columns}), "\t")


def save_events(courses: Sequence[Course], path: Path) -> None:
    write_whole(path, bids_text(courses).encode())


def describe_events(courses: Sequence[Course]) -> str:
    unjudged = sum(int(course.said.declined.sum()) for course in courses)
    count = sum(len(course.rows) for course in courses)
    gaps = f" But {unjudged:,} of the {count:,} epochs could not be judged." * bool(unjudged)
    skipped = sum(float(np.ptp(course.gaps, axis=1).sum()) for course in courses)
    gaps += f" Gaps of {skipped:,.0f} s in all were skipped." * bool(skipped)
    return _found(courses) + gaps


def _found(courses: Sequence[Course]) -> str:
    events = [event for course in courses for event in course.events]
    if courses[0].quiet is None:
        totals: Counter[str] = Counter()
        for event in events:
            totals[event.label] += round(event.duration)
        spent = (f"{label} {seconds / 60:,.1f} min" for label, seconds in totals.most_common())
        return f"Time in each: {listing(spent) or 'none'}."
    found = (f"{e.label} at {e.onset:,.0f} s for {e.duration:,.0f} s" for e in events)
    return f"Events found: {listing(found, 3)}." if events else "No event was found."
