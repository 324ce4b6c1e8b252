"""Text and numbers as people spell them."""

import re
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from charset_normalizer import from_bytes

from ...common.errors import InputError

MISSING_MARKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", ":", "…"}) | {
    sign * count for sign in "-.*" for count in range(1, 7)
}

_NUMBER = re.compile(
    r"[-+−]?((\d+|\d{1,3}([.,'’ \xa0\u202f]\d{3})+)([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?"
)
# A laboratory's limit before a number, or a flag after it: a weather service's, or as in 90+.
_QUALIFIED = re.compile(r"([<>≤≥]=?)? ?(.*?\d)( ?[*#†‡^]+| [bepruEP]| ?\([a-zA-Z]\)|(?<=\d\d)\+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_THOUSANDS_POINT = re.compile(r"[-+−]?[1-9]\d{0,2}(\.\d{3})+")
_SPACING = str.maketrans("−", "-", "'’ \xa0\u202f")
_COMMA_TO_POINT = str.maketrans(",", ".", ".")
_WITHOUT_COMMAS = str.maketrans("", "", ",")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def qualified(cell: str) -> tuple[str, str, str]:
    """The limit's sign, the number and the flag, as in <5 or 44.6#. Other text is all number."""
    match = _QUALIFIED.fullmatch(cell.strip())
    if match is None or not is_number(match[2]):
        return "", cell.strip(), ""
    return match[1] or "", match[2], match[3] or ""


def uses_decimal_commas(cells: list[str], separator: str, file: str) -> bool:
    """Decided for a whole file, since one cell such as 1,234 may be read either way."""
    cells = (
        [qualified(c)[1] for c in cells if "," in c or "." in c]
        if any("," in c for c in cells)
        else []
    )
    commas = [c.strip().translate(_SPACING) for c in cells if "," in c and is_number(c)]
    if not commas:
        return False
    points = [c.strip() for c in cells if "." in c and "," not in c and is_number(c)]
    decimal = all(map(_DECIMAL_COMMA.fullmatch, commas))
    thousands = all(map(_THOUSANDS_COMMA.fullmatch, commas))
    if thousands and (points or not decimal):
        return False
    grouped = all(map(_THOUSANDS_POINT.fullmatch, points))
    if decimal and grouped and (not thousands or separator == ";"):
        return True
    raise InputError(
        f"In “{file}” it is unclear whether the comma in “{commas[0]}” marks decimals or "
        "thousands. Save the file with decimal points and no thousands separators."
    )


def groups_thousands(column: Iterable[str]) -> bool:
    """Whether numbers such as 923 stand among ones such as 1.021, and no other has a point."""
    cells = {cell.strip() for cell in column}
    points = [cell for cell in cells if "." in cell and is_number(cell)]
    hundreds = sum(len(cell) == 3 and cell.isdecimal() for cell in cells)
    return min(hundreds, len(points)) > 2 and all(map(_THOUSANDS_POINT.fullmatch, points))


def spelled_plainly(cell: str, decimal_commas: bool) -> str:
    """A number as Python spells it. Any other text stays as it is."""
    if not is_number(cell):
        sign, number, flag = qualified(cell)
        return sign + spelled_plainly(number, decimal_commas) + flag if sign or flag else number
    marks = _COMMA_TO_POINT if decimal_commas else _WITHOUT_COMMAS
    return cell.strip().translate(_SPACING).translate(marks)


def read_text(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(f"“{path.name}” is not a text file. Save it as CSV in UTF-8.")
    return str(match)


def as_text(cell: object) -> str:
    """A cell as its owner would write it: 12, not 12.0, and 47:00:00, not a day and 23 hours."""
    if isinstance(cell, timedelta) and cell >= timedelta(0):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
