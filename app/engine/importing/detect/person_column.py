"""Finds the column that says whose each row, visit or recording is, whatever its name."""

import numpy as np

from ...readers.table import ORIGINS, RawTable
from ...utils.arrays import Array
from ..people.guess import is_no_accident
from ..tables.date_parts import calendar_part
from ..tables.datetimes import clock_of
from ..tables.numbered import numbered_columns
from .columns import is_called, sampled, target_rank
from .roles import ColumnRoles

_LEAST_PEOPLE = 4


def guess_person(roles: ColumnRoles) -> None:
    """A column whose values repeat, and never with another label, is a subject."""
    subjects, targets = roles.having("subject"), roles.having("target")
    if roles.having("person") or len(subjects) > 1 or roles.chosen & set(subjects):
        return
    table = sampled(roles.table)
    units = table.categories(subjects[0]).codes if subjects else np.arange(len(table))
    labels = _one_each(table.categories(targets[0]).codes, units) if targets else None
    series = [c for c in numbered_columns(roles.free).values() if len(c) > 3]
    points = {name for columns in series for name in columns.values()}
    found = []
    for name in roles.free:
        if name in points or not _may_name_people(table, name):
            continue
        codes = _one_each(table.categories(name).codes, units)
        if codes is None or not _LEAST_PEOPLE <= (count := codes.max() + 1) < len(codes):
            continue
        named = bool(subjects) and is_called(name, "person") and not table.is_numeric(name)
        named |= bool(subjects) and is_called(name, "person") and is_called(name, "identifier")
        values = table.values(name)[np.unique(units, return_index=True)[1]]
        if named or (labels is not None and _keeps_labels(codes, labels, values)):
            found.append((not is_called(name, "person", "identifier"), count, name))
    if found:
        roles.assign("person" if subjects else "subject", min(found)[2])


def _may_name_people(table: RawTable, name: str) -> bool:
    if name in ORIGINS or target_rank(name) is not None or calendar_part(name):
        return False
    if is_called(name, "demographic", "time", "trial", "calendar") or clock_of(table, name):
        return False
    return table.frame[name].dtype.kind != "f" or not (table.frame[name].to_numpy() % 1).any()


def _one_each(codes: Array, units: Array) -> Array | None:
    """Each unit's code, if each has just one."""
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    if (codes != codes[first][unit]).any() or (codes < 0).mean() > 0.1:
        return None
    return np.unique(codes[first], return_inverse=True)[1]


def _keeps_labels(codes: Array, labels: Array, values: Array) -> bool:
    label, sizes = _one_each(labels, codes), np.bincount(codes)
    if label is None or not is_no_accident(labels, codes, 0.001):
        return False
    if sizes.max() > max(4, 4 * np.median(sizes)) or len(sizes) < 1.5 * (label.max() + 1):
        return False
    # So does a score that defines the label, but its values are neither in runs nor equally common.
    in_runs = np.count_nonzero(np.diff(codes)) < 1.5 * len(sizes) < 0.9 * len(codes)
    defining = np.count_nonzero(np.diff(labels[values.argsort()])) <= labels.max()
    return bool(values.dtype.kind != "f" or not defining or in_runs or np.ptp(sizes) == 0)
