"""Axes whose labels can be read: none overlaps another, and large numbers are written out."""

from typing import Any

import pyqtgraph as pg

_GAP = 3  # pixels between labels
_WRITTEN_OUT = (1e4, 1e7)  # longer numbers would not fit an axis of fixed width


class Axis(pg.AxisItem):  # type: ignore[misc]
    def generateDrawSpecs(self, painter: Any) -> Any:
        """The labels of major ticks come first, and so are the ones that stay."""
        specs = super().generateDrawSpecs(painter)
        if specs is None or self.orientation != "bottom":
            return specs
        kept: list[Any] = []
        for text in specs[2]:
            room = text[0].adjusted(-_GAP, 0, _GAP, 0)
            if not any(room.intersects(other[0]) for other in kept):
                kept.append(text)
        return *specs[:2], kept

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        large = _WRITTEN_OUT[0] <= max(map(abs, self.range)) < _WRITTEN_OUT[1]
        if large and spacing % 1 == 0 and not self.logMode:
            return [f"{round(value * scale):,}" for value in values]
        return list(super().tickStrings(values, scale, spacing))


class DateAxis(pg.DateAxisItem, Axis):  # type: ignore[misc]
    """Seconds from an `origin`. Those since 1970 would be rounded to hours in Qt's SVG."""

    def __init__(self, origin: float) -> None:
        super().__init__(utcOffset=0)
        self.origin = origin

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        levels = super().tickValues(low + self.origin, high + self.origin, size)
        return [(spacing, [tick - self.origin for tick in ticks]) for spacing, ticks in levels]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return list(super().tickStrings([v + self.origin for v in values], scale, spacing))
