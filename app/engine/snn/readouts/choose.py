"""Chooses the readout that the settings name."""

from collections.abc import Iterable, Iterator

from ....common.errors import InputError
from ....common.progress import SILENT, Progress
from ...utils.parallel import plain_blas
from ..settings import ReadoutSettings
from .base import Bins, Heard, Lesson, Readout
from .desnn import Desnn
from .desnnm import Desnnm
from .esnn import Esnn
from .linear import LINEAR_BINS, Linear
from .span import Span
from .timing import TIME_BINS

_FOR_CLASSES_ONLY: dict[str, type[Desnnm | Esnn | Span]] = {
    "desnnm": Desnnm,
    "eesnn": Esnn,
    "resnn": Esnn,
    "span": Span,
}


def bins_for(settings: ReadoutSettings, lesson: Lesson) -> Bins:
    """The time bins of spike counts that the readout will want."""
    if settings.method not in _FOR_CLASSES_ONLY:
        return LINEAR_BINS if settings.method == "linear" else Bins()
    if not lesson.classes:
        raise InputError(
            "This readout chooses among classes, but the targets are values. "
            "Under Train classifier, choose the linear readout or one of the deSNNs readouts."
        )
    return Bins(1 if settings.method == "eesnn" else TIME_BINS)


def fit_readout(
    heard: Heard, lesson: Lesson, settings: ReadoutSettings, progress: Progress = SILENT
) -> Readout:
    with plain_blas():
        return next(fit_readouts(heard, [lesson], settings, progress))


def fit_readouts(
    heard: Heard, lessons: Iterable[Lesson], settings: ReadoutSettings, progress: Progress = SILENT
) -> Iterator[Readout]:
    """A readout for each of many lessons about the same samples."""
    if settings.method == "linear":
        return Linear.fit_each(heard, lessons, settings, progress)
    kind: type[Desnn | Desnnm | Esnn | Span] = _FOR_CLASSES_ONLY.get(settings.method, Desnn)
    return (kind.fit(heard, lesson, settings) for lesson in lessons)
