"""NeuCube GUI: 3D spiking neural networks for time series. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .engine.data.make_dataset import make_dataset as make_dataset
    from .engine.evaluation.cross_validation import evaluate as evaluate
    from .engine.evaluation.executors import workers_at as workers_at
    from .engine.findings.explain import explain as explain
    from .engine.findings.reasons import explain_answer as explain_answer
    from .engine.importing.load import read_dataset as read_dataset
    from .engine.importing.load import read_for_model as read_for_model
    from .engine.reporting.event_tables import find_events as find_events
    from .engine.reporting.finding_tables import finding_facts as finding_facts
    from .engine.snn.settings import Settings as Settings
    from .engine.storage.model_file import load_model as load_model
    from .engine.studies.cohorts import compare_cohorts as compare_cohorts
    from .engine.studies.early_prediction import study_earliness as study_earliness
    from .engine.studies.permutation import permutation_test as permutation_test
    from .engine.studies.personalised import compare_with_global as compare_with_global
    from .engine.studies.personalised import personalise as personalise
    from .engine.studies.similarity import Personalising as Personalising
    from .engine.tuning.optimiser import Optimiser as Optimiser
    from .engine.tuning.search_space import Range as Range
    from .engine.tuning.search_space import Search as Search
    from .estimators import NeuCubeClassifier as NeuCubeClassifier
    from .estimators import NeuCubeRegressor as NeuCubeRegressor

_HOMES = {
    "NeuCubeClassifier": "estimators",
    "NeuCubeRegressor": "estimators",
    "make_dataset": "engine.data.make_dataset",
    "read_dataset": "engine.importing.load",
    "read_for_model": "engine.importing.load",
    "Settings": "engine.snn.settings",
    "load_model": "engine.storage.model_file",
    "compare_cohorts": "engine.studies.cohorts",
    "study_earliness": "engine.studies.early_prediction",
    "evaluate": "engine.evaluation.cross_validation",
    "explain": "engine.findings.explain",
    "explain_answer": "engine.findings.reasons",
    "find_events": "engine.reporting.event_tables",
    "finding_facts": "engine.reporting.finding_tables",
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
