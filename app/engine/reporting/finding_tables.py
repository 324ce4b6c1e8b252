"""Findings as numbers: for a spreadsheet, and for scripts."""

from typing import Any

from ..findings.results import Findings, Link
from .finding_words import cautions, statements

_KINDS = {
    "effects": "effect",
    "links": "link",
    "class_links": "link in one class",
    "link_differences": "difference in a link",
    "neurons": "neuron",
}


def finding_facts(findings: Findings) -> dict[str, Any]:
    """The findings by name, as `explain --json` prints them."""
    names = findings.variables

    def link_facts(link: Link) -> dict[str, Any]:
        facts = {"source": names[link.source], "target": names[link.target], "lag": link.lag}
        facts |= {"shape": link.shape, "strength": link.strength, "p": link.p}
        facts |= {"class": link.label} if link.label else {}
        return facts | ({"stronger": link.change > 0} if link.change else {})

    effects = [
        {
            "variable": names[effect.variable],
            "feature": effect.feature,
            "band": effect.band and list(effect.band),
            "start": effect.start,
            "stop": effect.stop,
            "higher_in": effect.higher_in,
            "size": effect.size,
            "p": effect.p,
            "stand_ins": [names[variable] for variable in effect.stand_ins],
            "response": (curve := effect.response)
            and {"x": curve.x.tolist(), "y": curve.y.tolist(), "margin": curve.margin.tolist()},
        }
        for effect in findings.effects
    ]
    neurons = [
        {
            "position": list(neuron.position),
            "higher_in": neuron.higher_in,
            "size": neuron.size,
            "p": neuron.p,
            "variable": names[findings.effects[neuron.effect].variable],
        }
        for neuron in findings.neurons
    ]
    links = (findings.links, findings.class_links, findings.link_differences)
    facts = dict(
        zip(_KINDS, (effects, *(list(map(link_facts, k)) for k in links), neurons), strict=True)
    )
    told = [statement.text for statement in statements(findings)]
    return facts | {"sentences": told, "notes": cautions(findings)}


def finding_rows(findings: Findings) -> list[list[object]]:
    """One table for all kinds, with times in the data's own unit."""
    axis, facts, target = findings.time_axis, finding_facts(findings), findings.target_point
    header = ["kind", "variable", "leads", "feature or shape", "from (Hz)", "to (Hz)"]
    header += [axis.title(what) for what in ("from", "to", "lag")]
    rows: list[list[object]] = [
        [*header, "class", "higher in", "size", "corrected p", "x", "y", "z"]
    ]
    for key, kind in _KINDS.items():
        for row in facts[key]:
            times = [row.get("start"), row.get("stop")]
            if "start" in row and target is not None:  # counted from the target, up to the last
                times = [(times[0] - target) * axis.step, (times[1] - 1 - target) * axis.step]
            elif "start" in row:
                times = [axis.at(time) for time in times]
            stronger = {True: row.get("class"), False: "the rest", None: None}[row.get("stronger")]
            cells = [kind, row.get("variable") or row["source"], row.get("target")]
            cells += [row.get("feature") or row.get("shape"), *(row.get("band") or (None, None))]
            cells += [*times, row.get("lag") and row["lag"] * axis.step, row.get("class")]
            cells += [row.get("higher_in") or stronger, row.get("size") or row.get("strength")]
            cells += [row["p"], *row.get("position", (None,) * 3)]
            rows.append([float(f"{c:.6g}") if isinstance(c, float) else c for c in cells])
    return rows
