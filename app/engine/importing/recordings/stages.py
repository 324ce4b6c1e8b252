"""Sleep stages, however a laboratory spells them, and hypnograms that only list them in order."""

import re
from collections.abc import Iterable

import numpy as np

from ....common.errors import InputError
from ...data.targets import letters_of
from ...readers.recordings.recording import Event, Recording
from ...readers.table import RawTable

PAGES = (30, 20)  # seconds, by which stages are scored

_SPELLINGS = {"W": "w|wake|awake|s0", "REM": "r|rem"} | {
    f"N{n}": rf"(n|s|nrem){n}|(?<=stage){n}" for n in range(1, 5)
}
_STAGE = re.compile(
    rf"(?:sleep)?(?:stage)?(?:{'|'.join(f'(?P<{n}>{rule})' for n, rule in _SPELLINGS.items())})"
)
_NUMBERED_STAGES = {str(n) for n in range(-2, 10)}


def stage_of(text: str) -> str:
    """Its usual name; empty if the text is no stage."""
    match = _STAGE.fullmatch(letters_of(text))
    return (match and match.lastgroup) or ""


def stages_among(names: Iterable[str]) -> list[str]:
    """None unless several kinds occur: S1 and S2 alone are more likely to be triggers."""
    stages = [name for name in names if stage_of(name)]
    kinds = set(map(stage_of, stages))
    return stages if len(kinds) > 1 and (kinds & {"W", "REM"}) and kinds - {"W", "REM"} else []


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """Classes to merge, where recordings spell a stage differently."""
    stages = {name: stage_of(name) for name in stages_among(names)}
    return stages if len(set(stages.values())) < len(stages) else {}


def lists_stages(table: RawTable) -> bool:
    """A stage to a line, with at most the epoch's number beside it."""
    others = [name for name in table.frame.columns if not _counts_epochs(name)]
    if len(others) != 1:
        return False
    names = table.categories(others[0]).names.tolist()
    named = re.search(
        "hypno|stage|sleep", f"{others[0]} {table.sheets[0].path.stem}", re.IGNORECASE
    )
    return bool(stages_among(names) or (named and set(names) <= _NUMBERED_STAGES))


def stages_in(table: RawTable, recording: Recording) -> list[Event]:
    """Of one sheet. With no times to go by, its length must be the recording's."""
    [column] = [name for name in table.frame.columns if not _counts_epochs(name)]
    texts = table.categories(column).texts
    counters = list(filter(_counts_epochs, table.frame.columns))
    rows = table.frame.index.to_numpy()
    if counters:
        places = table.numbers(counters[0]) - min(1, table.numbers(counters[0]).min())
    elif stage_of(column):  # the first stage was taken for the column's name
        texts, places = np.append(column, texts), np.append(0, rows - rows[0] + 1)
    else:
        places = rows - rows[0]
    pages = (page for page in PAGES if abs(recording.seconds / page - places.max() - 1) < 2)
    page = next(pages, PAGES[0] if counters and places.max() * PAGES[0] < recording.seconds else 0)
    if not page:
        raise InputError(
            f"“{table.title}” lists {places.max() + 1:,.0f} stages, but “{recording.path.name}” "
            f"lasts for {recording.seconds / PAGES[0]:,.0f} epochs of {PAGES[0]} s. Add a column "
            "called “onset”, with each stage's seconds from the start."
        )
    return [
        Event(float(n * page), page, text) for n, text in zip(places, texts.tolist(), strict=True)
    ]


def _counts_epochs(name: str) -> bool:
    return re.fullmatch("(epoch|page)(no|nr|number)?", letters_of(name)) is not None
