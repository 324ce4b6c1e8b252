"""Writes docs/settings.md from the settings' declarations. An argument names another file."""

import sys
from pathlib import Path

from neucube_gui.common.settings import declared_settings
from neucube_gui.engine.snn.settings import Settings

SECTIONS = {
    "": "General",
    "encoding": "Encode",
    "cube": "Initialise",
    "learning": "Train cube",
    "readout": "Train classifier",
    "validation": "Validate",
}


def line(path, declared):
    default, m1 = (str(Settings.of(preset).value(path)) for preset in ("recommended", "m1"))
    values = ", ".join(f"`{choice}`" for choice in declared.choices)
    if declared.low is not None:
        values = f"{declared.low:,} to {declared.high:,} {declared.unit}".strip()
        values += f"; 0 is {declared.zero}" if declared.zero else ""
    when = "".join(
        f" With `{other}` {' or '.join(allowed)}." for other, allowed in declared.when.items()
    )
    defaults = default if default == m1 or path == "preset" else f"{default} (M1: {m1})"
    return f"| {declared.title}, `{path}` | {defaults} | {values} | {declared.help}{when} |"


lines = ["# Settings", "", "Use the dotted names in settings files, with `--set`, and in Python."]
for group, title in SECTIONS.items():
    lines += [
        "",
        f"## {title}",
        "",
        "| Setting | Default | Values | |",
        "| --- | --- | --- | --- |",
    ]
    lines += [
        line(*each) for each in declared_settings(Settings) if each[0].rpartition(".")[0] == group
    ]
target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "docs/settings.md"
target.write_text("\n".join(lines) + "\n", encoding="utf-8")
