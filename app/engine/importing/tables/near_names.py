"""Tells when two spellings name one subject or site."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from ...data.dataset import plain_name
from ...readers.table import Categories
from ...utils.arrays import Array


def matched(names: Sequence[str], among: Sequence[str], near: bool) -> Array:
    """The place of each name among the others; -1 if it has none, or more than one."""
    places = np.full(len(names), -1)
    for key in (plain_name, near_key) if near else (plain_name,):
        keys = list(map(key, among))
        uses = Counter(keys)
        place_of = {each: place for place, each in enumerate(keys) if uses[each] == 1}
        found = np.array([place_of.get(key(name), -1) for name in names], int)
        places = np.where(places < 0, found, places)
    return places


def unaccented(name: str) -> str:
    return normalize("NFC", re.sub("[\u0300-\u036f]", "", normalize("NFD", name)))


def merged_names(
    cells: Categories, key: Callable[[str], str], places: Callable[[], dict[str, Array | int]]
) -> Categories:
    """Names with the same key are one site, unless two of them are found in one place."""
    site, _ = pd.factorize(np.array(list(map(key, cells.names.tolist())), object))
    if site.max(initial=-1) + 1 == len(site):
        return cells
    uses = pd.DataFrame({**places(), "name": cells.codes}).drop_duplicates()
    uses["name"] = site[uses["name"]]
    apart = np.isin(site, uses["name"][uses.duplicated()])
    merged, _ = pd.factorize(np.where(apart, len(site) + np.arange(len(site)), site))
    return Categories(merged[cells.codes], cells.names[np.unique(merged, return_index=True)[1]])


def near_key(name: str) -> str:
    name = re.sub(r"\.(csv|txt|edf|bdf|vhdr|set|fif)$", "", name, flags=re.IGNORECASE)
    name = unaccented(name)
    # Numbers stay apart: plot 1-11 is not plot 11-1.
    words = re.findall(r"\d+|[^\W\d_]+|[+-]$", name.casefold())
    return "".join(f"<{int(word)}>" if word.isdecimal() else word for word in words)
