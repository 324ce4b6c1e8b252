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
_SPELLINGS = {
    "years": "years?|yr",
    "months": "months?",
    "weeks": "weeks?|wk",
    "days": "days?",
    "hours": "hours?|hrs?|h",
    "minutes": "minutes?|mins?",
    "s": "seconds?|secs?|s",
    "ms": "milliseconds?|msec|ms",
}
_BEFORE, _AFTER = "((time|study|elapsed) )?(in )?", "( (no|number|(since|from|after|post) .+))?"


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

    @classmethod
    def of_unit(cls, step: float, unit: str, origin: float) -> Self:
        return cls(step / 1000, "s", origin / 1000) if unit == "ms" else cls(step, unit, origin)

    def at(self, points: Any) -> Any:
        return self.origin + points * self.step

    def length(self, points: float) -> str:
        """A duration in words."""
        amount, unit = points * self.step, self.unit
        if unit == "s" and amount < 1:
            amount, unit = 1000 * amount, "ms"
        return f"{_brief(amount)} {unit[:-1] if amount == 1 and len(unit) > 2 else unit}"

    def title(self, what: str = "Time") -> str:
        return f"{what} ({self.unit})"

    def span(self, start: float, stop: float, target: float | None = None) -> str:
        """Time points from `start` up to `stop`; counted back from a target's time, if known."""
        if target is None:
            dash = " to " if self.origin < 0 else "–"
            return f"{_brief(self.at(start))}{dash}{_brief(self.at(stop))} {self.unit}"
        nearest, furthest = (target - stop + 1) * self.step, (target - start) * self.step
        if not furthest:
            return "at the same time"
        if nearest == furthest:
            return f"{self.length(target - start)} before"
        return f"{_brief(nearest)}–{_brief(furthest)} {self.unit} before"


def _brief(amount: float) -> str:
    return f"{amount:,.0f}" if abs(amount) >= 100 else f"{amount:.3g}"


def unit_named_by(column: str) -> str:
    """“days” for Day or “Time (days)”. Empty text if a time column's name gives no unit."""
    words = re.sub(r"[\W_]+", " ", column.casefold()).strip()
    rules = ((unit, f"{_BEFORE}({rule}){_AFTER}") for unit, rule in _SPELLINGS.items())
    return next((unit for unit, rule in rules if re.fullmatch(rule, words)), "")
