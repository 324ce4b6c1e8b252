"""Rewrites Qt's SVG so that it looks the same in programs that know only the basics."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from ...engine.utils.arrays import Array

_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
_NOT_XML = rb"[\0-\x08\x0b\x0c\x0e-\x1f]"  # which a name may hold


def portable(svg: bytes, font: str) -> bytes:
    """`font` is the one that Qt really used: its own name for it may be only an alias.

    Qt draws a plot in the data's units, and asks that its lines be not stretched with them. A
    program that ignores this fills the plot with ink, so the points are put in the page's units.
    """
    root = ElementTree.fromstring(re.sub(_NOT_XML, b" ", svg))
    for group in list(root.iter()):
        if "font-family" in group.attrib:
            group.set("font-family", f"'{font}', sans-serif")
        if "transform" in group.attrib and any(map(_is_unstretched, group)):
            transform = group.attrib.pop("transform")
            for shape in group:
                if _is_unstretched(shape):
                    _place(shape, np.array(re.findall(_NUMBER, transform), float).reshape(3, 2))
                else:
                    shape.set("transform", transform)
    # Each time, as the prefixes are the whole process's, and other libraries take the empty one.
    ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _is_unstretched(shape: Element) -> bool:
    cornered = shape.tag.endswith(("path", "polyline", "polygon", "rect"))
    return cornered and shape.get("vector-effect") == "non-scaling-stroke"


def _place(shape: Element, matrix: Array) -> None:
    def placed(point: re.Match[str]) -> str:
        return "{:.2f},{:.2f}".format(*(float(point[1]), float(point[2]), 1) @ matrix)

    del shape.attrib["vector-effect"]
    if shape.tag.endswith("rect"):
        x, y, across, down = (float(shape.attrib.pop(n)) for n in ("x", "y", "width", "height"))
        shape.tag = shape.tag.replace("rect", "polygon")
        shape.set("points", f"{x},{y} {x + across},{y} {x + across},{y + down} {x},{y + down}")
    name = "d" if "d" in shape.attrib else "points"
    shape.set(name, re.sub(f"({_NUMBER}),({_NUMBER})", placed, shape.attrib[name]))
