"""What the monitor says now, large enough to be read from across a room."""

from PySide6.QtWidgets import QFrame

from ...common.errors import listing
from ...engine.monitoring.alarms import Moment
from ...engine.monitoring.watch import Reading
from ..widgets.basic import column, label
from .state import MonitorLink

ALARM, UNKNOWN, WATCHING, IDLE = "#c0281b", "#f0b429", "#1f6fb8", "#59626d"


class Status(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("status")
        self.colour = ""
        self.headline, self.detail = label(size=1.6, bold=True), label()
        self.setLayout(column(self.headline, self.detail, margin=8, spacing=2))

    def say(self, colour: str, headline: str, detail: str = "") -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        if colour != self.colour:
            self.colour, ink = colour, "black" if colour == UNKNOWN else "white"
            self.setStyleSheet(
                f"#status {{ background: {colour}; border-radius: 4px }} QLabel {{ color: {ink} }}"
            )

    def show_link(self, link: MonitorLink, latest: Reading | None, unknown: list[str]) -> None:
        colour, headline, detail = _state(link, latest)
        if unknown and link.running:
            detail = f"{detail.strip()} No risk is known now at {listing(unknown, 4)}."
        sounding = [alarm for alarm in link.alarms if link.running and alarm.ended is None]
        if alarms := link.unacknowledged or sounding:
            alarm = alarms[-1]
            place = f" at {alarm.site}" * bool(alarm.site)
            more = f" (and {len(alarms) - 1} more)" * (len(alarms) > 1)
            seen = "" if link.unacknowledged else " Acknowledged."
            detail = f"Raised at {moment_words(alarm.raised)}.{seen} Now: {headline}. {detail}"
            colour, headline = ALARM, f"ALARM: {alarm.title}{place}{more}"
        self.say(colour, headline, detail)


def _state(link: MonitorLink, latest: Reading | None) -> tuple[str, str, str]:
    if not link.running:
        unjudged = link.watch.unjudged if link.watch else ""
        detail = link.fault or f"It has ended. {unjudged}".strip()
        return (UNKNOWN if link.fault or unjudged else IDLE), "Not watching", detail
    remark = link.watch.feed.remark if link.watch else ""
    if latest is None:
        return UNKNOWN, "No risk is known yet", f"The first whole window is awaited. {remark}"
    place = f" at {latest.site}" * bool(latest.site)
    if latest.problem:
        return UNKNOWN, f"No risk is known{place}", latest.problem
    answer = latest.cells["prediction"]
    answer = f"{answer:.4g}" if isinstance(answer, float) else answer
    when = f"At {moment_words(latest.time)}."
    changed = link.watch is not None and link.watch.rule.title != latest.sought
    if changed:
        remark = f"Your change counts from the next window. {remark}"
    if latest.risk is None:
        quiet = "" if changed else " Nothing raises an alarm."
        return WATCHING, f"Answer{place}: {answer}", f"{when}{quiet} {remark}"
    risk = "under 1%" if latest.risk < 0.01 else f"{min(latest.risk, 0.99):.0%}"
    return WATCHING, f"Risk of {latest.sought}{place}: {risk}", f"{when} {remark}"


def moment_words(time: Moment) -> str:
    """Whole numbers count a table's steps."""
    if isinstance(time, str):
        return time.replace("T", " ")
    if isinstance(time, int):
        return f"step {time:,}"
    minutes, seconds = divmod(round(time), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
