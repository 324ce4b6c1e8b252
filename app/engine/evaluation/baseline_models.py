"""The papers' baselines. Each sees a sample as one long vector."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy

from ...common.progress import Progress
from ..data.dataset import Dataset
from ..model.model import shortened
from ..model.prediction import Prediction
from ..snn.encoders.imputation import fill_gaps, typical_values
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array
from .ecf import ecf, ecmc
from .knn import knn, wwknn

Method = Callable[[Array, Array, Array], Array]
"""From training vectors, their answers and test vectors to the test outputs."""

_MOST_FEATURES = 3000


def classical_baselines(
    train: Dataset, test: Dataset, length: float, seed: int, progress: Progress
) -> dict[str, Prediction]:
    """These methods need equal lengths, so training is cut to the validation length too."""
    points = int(train.lengths.max())
    vectors, queries = _vectors(shortened(train, length, points), shortened(test, length, points))
    y, classes = y_of(train), bool(train.classes)
    methods: dict[str, Method] = {
        "SVM": partial(_from_library, "SVM", classes, seed),
        "MLP": partial(_from_library, "MLP", classes, seed),
        "linear regression": partial(_linear_regression, classes),
        "kNN": partial(knn, weighted=False),
        "weighted kNN": partial(knn, weighted=True),
        "wwkNN": partial(wwknn, classes=classes),
    }
    if classes:
        methods |= {"ECF": ecf, "ECMC": ecmc}
    predictions = {}
    for name, method in methods.items():
        predictions[name] = Prediction(method(vectors, y, queries), train.classes)
        progress.advance(1 / len(methods))
    return predictions


def _vectors(train: Dataset, test: Dataset) -> tuple[Array, Array]:
    """Standardised by the training samples, and averaged over time if very long."""
    typical, points = typical_values(train.values), int(train.lengths.max())
    width = -(-points * len(train.variables) // _MOST_FEATURES)
    starts = np.arange(0, points, width)
    series = [
        np.add.reduceat(fill_gaps(dataset.values[:, :points], typical), starts, axis=1)
        for dataset in (train, test)
    ]
    flat = [values.reshape(len(values), -1) for values in series]
    centre, spread = flat[0].mean(axis=0), flat[0].std(axis=0)
    spread = np.where(spread > 1e-12 * abs(centre), spread, np.inf)
    return (flat[0] - centre) / spread, (flat[1] - centre) / spread


def _from_library(
    name: str, classes: bool, seed: int, vectors: Array, y: Array, queries: Array
) -> Array:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.svm import SVC, SVR

    if classes and y.shape[1] == 1:
        return np.ones((len(queries), 1))
    network = {"hidden_layer_sizes": (20,), "max_iter": 500, "random_state": seed}
    model: Any
    if classes:
        model = SVC(class_weight="balanced") if name == "SVM" else MLPClassifier(**network)
    else:
        model = SVR() if name == "SVM" else MLPRegressor(**network)
    centre, spread = y.mean(), y.std() or 1.0
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(vectors, y.argmax(axis=1) if classes else (y[:, 0] - centre) / spread)
    if not classes:
        return np.asarray(centre + spread * model.predict(queries)[:, None])
    if name == "MLP":
        return np.asarray(model.predict_proba(queries))
    margins = model.decision_function(queries)
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return np.asarray(scipy.special.softmax(margins, axis=1))


def _linear_regression(classes: bool, vectors: Array, y: Array, queries: Array) -> Array:
    from sklearn.linear_model import LinearRegression

    outputs: Array = LinearRegression().fit(vectors, y).predict(queries)
    return np.asarray(scipy.special.softmax(outputs, axis=1)) if classes else outputs
