"""Chooses the readout that the settings name."""

from collections.abc import Iterable, Iterator

from ....common.errors import InputError
from ....common.progress import SILENT, Progress
from ...utils.parallel import plain_blas
from ..settings import ReadoutSettings
from .base import Bins, Features, Readout, Targets
from .desnn import Desnn
from .desnnm import Desnnm
from .esnn import Esnn
from .linear import LINEAR_BINS, RidgeReadout
from .span import Span
from .timing import TIME_BINS

_FOR_CLASSES_ONLY: dict[str, type[Desnnm | Esnn | Span]] = {
    "desnnm": Desnnm,
    "eesnn": Esnn,
    "resnn": Esnn,
    "span": Span,
}


def bins_for(settings: ReadoutSettings, targets: Targets) -> Bins:
    """The time bins of spike counts that the readout will want."""
    if settings.method not in _FOR_CLASSES_ONLY:
        return LINEAR_BINS if settings.method == "linear" else Bins()
    if not targets.classes:
        raise InputError(
            "This readout chooses among classes, but the targets are values. "
            "Under Train classifier, choose the linear readout or one of the deSNNs readouts."
        )
    return Bins(1 if settings.method == "eesnn" else TIME_BINS)


def fit_readout(
    features: Features, targets: Targets, settings: ReadoutSettings, progress: Progress = SILENT
) -> Readout:
    with plain_blas():
        return next(fit_readouts(features, [targets], settings, progress))


def fit_readouts(
    features: Features,
    many_targets: Iterable[Targets],
    settings: ReadoutSettings,
    progress: Progress = SILENT,
) -> Iterator[Readout]:
    """A readout for each of many lessons about the same samples."""
    if settings.method == "linear":
        return RidgeReadout.fit_each(features, many_targets, settings, progress)
    kind: type[Desnn | Desnnm | Esnn | Span] = _FOR_CLASSES_ONLY.get(settings.method, Desnn)
    return (kind.fit(features, targets, settings) for targets in many_targets)
