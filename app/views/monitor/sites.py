"""Which of several sites the monitor should show, and which have no risk now."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...engine.monitoring.watch import Reading

_MISSED = 3  # windows of another site, after which a site counts as silent
_SILENT = "No new rows have come for this site. Check its logger."


def newest_by_site(readings: Sequence[Reading]) -> dict[str, Reading]:
    """A site that has fallen silent loses its old answer."""
    newest: dict[str, Reading] = {}
    since, passed = Counter[str](), list[Any]()  # the times that another site is well beyond
    for reading in (each for each in reversed(readings) if each.cells):
        if reading.site not in newest:
            silent = replace(reading, problem=_SILENT, risk=None, alarm=False)
            newest[reading.site] = silent if passed and max(passed) > reading.time else reading
        since[reading.site] += 1
        if since[reading.site] == _MISSED:
            passed.append(reading.time)
    return dict(sorted(newest.items()))


def most_urgent(newest: dict[str, Reading]) -> str:
    """One in alarm, then one that sends what cannot be judged, and then the highest risk."""

    def urgency(site: str) -> tuple[bool, bool, float]:
        reading = newest[site]
        risk = -1 if reading.risk is None else reading.risk
        return reading.alarm, reading.problem not in ("", _SILENT), risk

    return max(newest, key=urgency, default="")
