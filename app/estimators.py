"""NeuCube as scikit-learn estimators. X is samples x time x variables, with NaN for gaps."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from .common.errors import InputError, listing
from .engine.data.dataset import Dataset
from .engine.data.make_dataset import make_dataset
from .engine.data.targets import Task
from .engine.evaluation.tuned import untuned
from .engine.model.pipeline import fit_model
from .engine.model.prediction import Prediction
from .engine.model.stages import partial_fit
from .engine.snn.settings import Settings
from .engine.storage.m1.parameters import read_any_settings
from .engine.storage.model_file import save_model
from .engine.utils.arrays import Array

_LONG, _TURNED = 50, 4  # so many variables, and so many for each time point, look like time


def _samples(X: ArrayLike, least: int = 1) -> Array:
    checked = check_array(X, allow_nd=True, ensure_all_finite=False, ensure_min_samples=least)
    return np.asarray(checked)


class _NeuCube(BaseEstimator):  # type: ignore[misc]
    """
    Parameters
    ----------
    preset : "recommended" or "m1"; by default the one named in `settings`, or "recommended".
    settings : changes to the preset, such as {"cube.reach": 0.5}, or the path of a settings file.
    random_state : the seed; by default the one in `settings`, or 0.
    sfreq : the sampling rate in hertz, if known.
    channels : the variables' names. Electrode names place the inputs on a brain.
    coordinates : x, y and z of every neuron.
    input_coordinates : x, y and z of each variable.
    """

    _task: ClassVar[Task]

    def __init__(
        self,
        preset: str | None = None,
        settings: Mapping[str, Any] | str | Path | None = None,
        random_state: int | np.random.RandomState | None = None,
        sfreq: float | None = None,
        channels: ArrayLike | None = None,
        coordinates: ArrayLike | None = None,
        input_coordinates: ArrayLike | None = None,
    ) -> None:
        self.preset = preset
        self.settings = settings
        self.random_state = random_state
        self.sfreq = sfreq
        self.channels = channels
        self.coordinates = coordinates
        self.input_coordinates = input_coordinates

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Trains on all samples. `groups` names their subjects, for the readout's own choices."""
        values, targets = _samples(X, least=2), self._targets(y)
        dataset = self._dataset(values, targets, groups)
        _, points, width = dataset.values.shape
        if self.channels is None and width >= _LONG and width >= _TURNED * points:
            warnings.warn(
                f"X is read as {points:,} time points of {width:,} variables. If it is samples x "
                "variables x time, as in MNE and aeon, give X.transpose(0, 2, 1).",
                stacklevel=2,
            )
        self.model_ = fit_model(dataset, self._settings(dataset.variables))
        self.n_features_in_ = values.shape[1]
        self._given: dict[str, Any] = {}
        self._remember_labels(targets, dataset.known_targets)
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Adds samples, and any new classes, to the readout. The first call is a `fit`."""
        if not hasattr(self, "model_"):
            return self.fit(X, y, groups)
        dataset = self._dataset(_samples(X), targets := self._targets(y), groups)
        self.model_ = partial_fit(self.model_, dataset)
        self._remember_labels(targets, dataset.known_targets)
        return self

    def _targets(self, y: ArrayLike) -> Array:
        targets = np.asarray(column_or_1d(y, warn=True))
        if self._task == "classification":
            check_classification_targets(targets)
        return targets

    def _dataset(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> Dataset:
        return make_dataset(
            X,
            y,
            task=self._task,
            variables=self.channels,
            groups=groups,
            sampling_rate=self.sfreq,
            coordinates=self.coordinates,
            input_coordinates=self.input_coordinates,
        )

    def save(self, path: str | Path) -> None:
        """Writes a model file that the window and the command line can open."""
        check_is_fitted(self)
        save_model(self.model_, Path(path))

    def _settings(self, variables: tuple[str, ...]) -> Settings:
        given = self.settings
        if isinstance(given, str | Path):
            given = read_any_settings(Path(given), variables)
        changes = dict(given or {})
        if isinstance(self.random_state, np.random.RandomState):
            changes["seed"] = self.random_state.randint(2**31 - 1)
        elif self.random_state is not None:
            changes["seed"] = int(self.random_state)
        return Settings.of(self.preset, changes)

    def _remember_labels(self, given: Array, named: Array) -> None:
        """Values need no translation."""

    def _predict(self, X: ArrayLike) -> Prediction:
        check_is_fitted(self)
        dataset = make_dataset(_samples(X))
        if len(problems := [each for each in self.model_.problems(dataset).tolist() if each]):
            warnings.warn(
                f"{len(problems):,} of {len(dataset):,} samples are unlike all that the model "
                f"learned from, so their answers mean little. {problems[0]} See problems(X).",
                stacklevel=3,
            )
        if untuned(settings := self.model_.settings, dataset) != settings:
            message = "The settings were tuned on these samples, so a score on them is too good."
            warnings.warn(message, stacklevel=3)
        return self.model_.predict_all(dataset)

    def problems(self, X: ArrayLike) -> Array:
        """For each sample, why the window would decline it; empty text if it would not."""
        check_is_fitted(self)
        return self.model_.problems(make_dataset(_samples(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags


class NeuCubeClassifier(ClassifierMixin, _NeuCube):  # type: ignore[misc]
    __doc__ = f"Predicts a class for each time series.\n{_NeuCube.__doc__}"
    _task = "classification"

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        classes: ArrayLike | None = None,
    ) -> Self:
        """Adds samples to the readout. `classes` may list all that there are, to catch a slip.

        Each joins `classes_` with its first samples. The first call is a `fit`.
        """
        if classes is not None and len(strays := np.setdiff1d(np.asarray(y), np.asarray(classes))):
            raise InputError(f"y has {listing(strays)}, which `classes` lacks. Correct either.")
        return super().partial_fit(X, y, groups)

    def _remember_labels(self, given: Array, named: Array) -> None:
        # The model knows its classes as text, in its own order.
        self._given |= dict(zip(named.tolist(), given, strict=True))
        labels = np.array([self._given[name] for name in self.model_.classes])
        self.classes_, self._columns = np.unique(labels, return_index=True)

    def predict(self, X: ArrayLike) -> Array:
        """The class of each sample. A rare one is chosen from a risk well below one half."""
        chosen = self._predict(X).chosen
        return np.asarray(self.classes_[(self._columns == chosen[:, None]).argmax(axis=1)])

    def predict_proba(self, X: ArrayLike) -> Array:
        """The risk of each of `classes_`, calibrated to how common it was in training."""
        return np.asarray(self._predict(X).outputs[:, self._columns])


class NeuCubeRegressor(RegressorMixin, _NeuCube):  # type: ignore[misc]
    __doc__ = f"Predicts a value for each time series.\n{_NeuCube.__doc__}"
    _task = "regression"

    def predict(self, X: ArrayLike) -> Array:
        """The value of each sample."""
        return self._predict(X).answers.copy()
