"""NeuCube GUI: 3D spiking neural networks for time series."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimators import NeuCubeClassifier, NeuCubeRegressor

__all__ = ["NeuCubeClassifier", "NeuCubeRegressor"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes seconds to import, and the window must not wait for it.
    if name in __all__:
        from . import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
