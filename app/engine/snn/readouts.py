"""Chooses the readout that the settings name."""

from collections.abc import Iterable, Iterator

from ..errors import InputError
from ..parallel import plain_blas
from .desnn import Desnn
from .desnnm import Desnnm
from .esnn import Esnn
from .readout import Heard, Lesson, Readout
from .settings import ReadoutSettings
from .span import Span
from .timing import TIME_BINS

READOUT_CLASSES = (Desnn, Desnnm, Esnn, Span)

_FOR_CLASSES_ONLY: dict[str, type[Desnnm | Esnn | Span]] = {
    "desnnm": Desnnm,
    "eesnn": Esnn,
    "resnn": Esnn,
    "span": Span,
}


def bins_for(settings: ReadoutSettings, lesson: Lesson) -> int:
    """The time bins of spike counts that the readout will want."""
    if settings.method not in _FOR_CLASSES_ONLY:
        return 1
    if not lesson.classes:
        raise InputError(
            "This readout chooses among classes, but the targets are values. "
            "Under Train classifier, choose the linear readout or one of the deSNNs readouts."
        )
    return 1 if settings.method == "eesnn" else TIME_BINS


def fit_readout(heard: Heard, lesson: Lesson, settings: ReadoutSettings) -> Readout:
    kind: type[Desnn | Desnnm | Esnn | Span] = _FOR_CLASSES_ONLY.get(settings.method, Desnn)
    with plain_blas():
        return kind.fit(heard, lesson, settings)


def fit_readouts(
    heard: Heard, lessons: Iterable[Lesson], settings: ReadoutSettings
) -> Iterator[Readout]:
    """A readout for each of many lessons about the same samples."""
    return (fit_readout(heard, lesson, settings) for lesson in lessons)
