"""NeuCube GUI: 3D spiking neural networks for time series. See docs/python.md."""

from importlib import import_module
from typing import Any

_HOMES = {
    "NeuCubeClassifier": "estimators",
    "NeuCubeRegressor": "estimators",
    "make_dataset": "engine.data.make_dataset",
    "read_dataset": "engine.importing.load",
    "Settings": "engine.snn.settings",
    "load_model": "engine.storage.model_file",
    "compare_cohorts": "engine.studies.cohorts",
    "study_earliness": "engine.studies.early_prediction",
    "evaluate": "engine.evaluation.cross_validation",
    "Optimiser": "engine.tuning.optimiser",
    "Personalising": "engine.studies.similarity",
    "permutation_test": "engine.studies.permutation",
    "compare_with_global": "engine.studies.personalised",
    "personalise": "engine.studies.personalised",
    "Range": "engine.tuning.search_space",
    "Search": "engine.tuning.search_space",
    "workers_at": "engine.evaluation.executors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # scikit-learn takes seconds to import, and the window must not wait for it.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
