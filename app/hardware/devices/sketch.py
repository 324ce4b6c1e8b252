"""Hands out the sketch that the head's board runs."""

from importlib.resources import files
from pathlib import Path

from ...common.atomic import write_whole

BOARDS = "an Arduino Uno R3, a classic Nano or a 5 V Pro Mini"


def export_sketch(folder: Path) -> Path:
    """The Arduino IDE wants a sketch in a folder of its own name. An earlier one is left alone."""
    content = (files("neucube_gui.resources") / "head" / "head" / "head.ino").read_bytes()
    name, count = "head", 1
    while (path := folder / name / f"{name}.ino").exists() and path.read_bytes() != content:
        count += 1
        name = f"head{count}"
    path.parent.mkdir(exist_ok=True)
    write_whole(path, content)
    return path
