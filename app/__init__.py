"""NeuCube GUI: 3D spiking neural networks for time series. See docs/python.md."""

from importlib import import_module
from typing import Any

_HOMES = {
    "NeuCubeClassifier": "estimators",
    "NeuCubeRegressor": "estimators",
    "make_dataset": "engine.data.checks",
    "read_dataset": "engine.data.reading",
    "Settings": "engine.snn.settings",
    "load_model": "engine.storage.model_file",
    "compare_cohorts": "engine.study.cohorts",
    "study_earliness": "engine.study.early",
    "evaluate": "engine.study.evaluation",
    "Optimiser": "engine.study.optimiser",
    "Personalising": "engine.study.people",
    "permutation_test": "engine.study.permutation",
    "compare_with_global": "engine.study.personal",
    "personalise": "engine.study.personal",
    "Range": "engine.study.search_settings",
    "Search": "engine.study.search_settings",
    "workers_at": "engine.study.workers",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # scikit-learn takes seconds to import, and the window must not wait for it.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
