"""Tells the user how cells were read, where that was not plain."""

from collections.abc import Iterator

from ....common.errors import listing
from ....common.settings import declared_settings
from ...data.recipe import Reading
from ..tables.date_parts import calendar_part
from .roles import ColumnRoles

_QUALIFIED = {
    "limit": "A value below a limit counts as half of it, and one above as the limit: {}.",
    "flag": "Flags after numbers are passed over: {}.",
}


def reading_notes(reading: Reading, all_roles: list[ColumnRoles]) -> Iterator[str]:
    if reading.missing:
        yield f"Read as missing: {reading.missing}."
    if own := [f"{marks} in {name}" for name, marks in reading.missing_in.items() if marks]:
        yield f"Read as missing in one column: {listing(own)}."
    if reading.blank_is_zero:
        yield "The target's empty cells are read as 0."
    if reading.time_runs != "down":
        yield "Time runs across the columns, whose cells are read as the variable “(value)”."
    if odd := [f"{n} is the {p}" for n, p in reading.parts.items() if calendar_part(n) != p]:
        yield f"In the date, {listing(odd)}."
    if reading.weeks != "iso":
        calendar = dict(declared_settings(Reading))["weeks"].choices[reading.weeks]
        yield f"The weeks are not ISO's. They are counted as “{calendar}”."
    for name in (name for roles in all_roles for name in roles.having("centre")):
        yield (
            f"Validation holds out each “{name}” whole, as subjects who share one are alike. If it "
            "is something to predict from, use it as Static."
        )
    found = [
        (kind, f"{cell} in {name}")
        for roles in all_roles
        for name in roles.having("input", "total", "target", "static")
        for kind, cell in roles.table.qualifiers(name, reading.marks(name)).items()
    ]
    for kind, sentence in _QUALIFIED.items():
        if cells := [cell for each, cell in found if each == kind]:
            yield sentence.format(listing(cells))
