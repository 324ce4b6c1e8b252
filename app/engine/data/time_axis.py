"""Time within a sample, in the data's own unit."""

import re
from dataclasses import dataclass
from typing import Any, Self

from ..utils.stored import stored

_DAY = 86_400
_UNITS = {
    "years": 365.25 * _DAY,
    "months": 30.4375 * _DAY,
    "weeks": 7 * _DAY,
    "days": _DAY,
    "hours": 3600,
    "minutes": 60,
}
_NAMED = re.compile(
    r"((time|study|elapsed) )?(in )?(?P<unit>[a-z]+?)s?( (no|number|(since|from|after|post) .+))?"
)
_SHORT = {"min": "minutes", "h": "hours", "hr": "hours", "wk": "weeks", "yr": "years"}


@stored("time_axis")
@dataclass(frozen=True)
class TimeAxis:
    step: float = 1  # the length of one time point
    unit: str = "points"
    origin: float = 0  # the time of the first point, counted from the sample's event

    @classmethod
    def of_seconds(cls, step: float, origin: float = 0) -> Self:
        """In the longest unit that one step fills."""
        unit, length = next((each for each in _UNITS.items() if step >= 0.98 * each[1]), ("s", 1))
        return cls(float(f"{step / length:.{6 if unit == 's' else 2}g}"), unit, origin / length)

    def at(self, points: Any) -> Any:
        return self.origin + points * self.step

    def length(self, points: float) -> str:
        """A duration in words."""
        amount, unit = points * self.step, self.unit
        if unit == "s" and amount < 1:
            amount, unit = 1000 * amount, "ms"
        return f"{float(f'{amount:.3g}'):,g} {unit[:-1] if amount == 1 and len(unit) > 2 else unit}"

    def title(self, what: str = "Time") -> str:
        return f"{what} ({self.unit})"

    def span(self, start: float, stop: float, target: float | None = None) -> str:
        """Time points from `start` up to `stop`; counted back from a target's time, if known."""
        if target is None:
            dash = " to " if self.origin < 0 else "–"
            return f"{self.at(start):.3g}{dash}{self.at(stop):.3g} {self.unit}"
        nearest, furthest = (target - stop + 1) * self.step, (target - start) * self.step
        if not furthest:
            return "at the same time"
        if nearest == furthest:
            return f"{self.length(target - start)} before"
        return f"{nearest:.3g}–{furthest:.3g} {self.unit} before"


def unit_named_by(column: str) -> str:
    """“days” for Day or “Time (days)”. Empty text if a time column's name gives no unit."""
    match = _NAMED.fullmatch(re.sub(r"[\W_]+", " ", column.casefold()).strip())
    unit = _SHORT.get(match["unit"], f"{match['unit']}s") if match else ""
    return unit if unit in _UNITS else ""
