"""Draws the head's wiring for the manual: uv run python scripts/wiring_diagram.py"""

from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QImage, QPainter, QPen

SIGNAL, PLUS, GROUND = "#1f6fb8", "#c0281b", "#222222"
PITCH, LEFT, RIGHT, WIDTH = 24, 150, 330, 150  # pixels
SERVO = (("signal (orange)", SIGNAL), ("+ (red)", PLUS), ("− (brown)", GROUND))
DRIVER = (
    *((name, SIGNAL) for name in ("STEP", "DIR", "ENABLE", "VDD")),
    ("VMOT", PLUS),
    ("both GND", GROUND),
)
KINDS = (
    ("With hobby servos", "servo", SERVO, (("9",), ("10",)), "5 to 6 V, 3 A"),
    (
        "With steppers",
        "driver",
        DRIVER,
        (("2", "5", "8", "5V"), ("3", "6", "8", "5V")),
        "12 V, 2 A",
    ),
)


def text(painter, x, y, words, align=Qt.AlignmentFlag.AlignLeft, bold=False):
    painter.setPen(QColor(GROUND))
    painter.setFont(QFont("sans", 10, QFont.Weight.Bold if bold else QFont.Weight.Normal))
    painter.drawText(
        QRectF(x, y - 10, WIDTH - 12, 20), words, align | Qt.AlignmentFlag.AlignVCenter
    )


def box(painter, x, top, bottom, title):
    painter.setPen(QPen(QColor("#59626d"), 1.5))
    painter.setBrush(QColor("#eef1f5"))
    painter.drawRoundedRect(QRectF(x, top, WIDTH, bottom - top), 5, 5)
    text(painter, x + 6, top + 14, title, Qt.AlignmentFlag.AlignHCenter, bold=True)


def wire(painter, colour, start, end, joined=False):
    painter.setPen(QPen(QColor(colour), 2))
    painter.setBrush(QColor(colour))
    painter.drawLine(QPointF(*start), QPointF(*end))
    if joined:
        painter.drawEllipse(QPointF(*start), 3.5, 3.5)


def draw(painter, title, part, terminals, pins, supply):
    """The Uno is on the left. Power runs up two rails from the supply below it."""
    rails, tall = {PLUS: RIGHT - 60, GROUND: RIGHT - 110}, PITCH * (len(terminals) + 1) + 8
    bottom, right = 40 + 2 * (tall + 16), Qt.AlignmentFlag.AlignRight
    text(painter, 0, 16, title, bold=True)
    box(painter, 0, 40, bottom + PITCH, "Arduino Uno")
    box(painter, 0, low := bottom + 2 * PITCH, low + 4 * PITCH + 8, "Motors' supply")
    text(painter, 6, low + 14 + PITCH, supply, Qt.AlignmentFlag.AlignHCenter)
    ends = (("GND", GROUND, bottom), ("−", GROUND, low + 62), ("+", PLUS, low + 86))
    for name, colour, y in ends:
        text(painter, 6, y, name, right)
        wire(painter, colour, (rails[colour], y), (LEFT, y), joined=True)
    for number, axis in enumerate(("Pan", "Tilt")):
        top = 40 + number * (tall + 16)
        box(painter, RIGHT, top, top + tall, f"{axis} {part}")
        for place, (name, colour) in enumerate(terminals):
            text(painter, RIGHT + 6, y := top + 14 + PITCH * (place + 1), name)
            wire(painter, colour, (rails.get(colour, LEFT), y), (RIGHT, y), colour in rails)
            if colour in rails:
                wire(
                    painter,
                    colour,
                    (rails[colour], y),
                    (rails[colour], low + 62 + 24 * (colour == PLUS)),
                )
            else:
                pin = pins[number][place]
                text(painter, 6, y, f"pin {pin}" if pin.isdigit() else pin, right)


if __name__ == "__main__":
    application = QGuiApplication(["wiring", "-platform", "offscreen"])
    image = QImage(1060, 590, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(20, 4)
        for kind in KINDS:
            draw(painter, *kind)
            painter.translate(540, 0)
    image.save(str(Path(__file__).parents[1] / "docs/images/head-wiring.png"))
