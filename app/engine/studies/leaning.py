"""A model that borrows from everyone, and leans toward the people who are like this one.

It starts from the global model's answer, and adds two kinds of correction. One is what the static
variables say by themselves. The other is how the series' meaning differs among similar people:
a ridge regression in which two samples count as alike only if their people are alike too.
Each correction counts by as much as it helps for people who were held out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ...common.progress import Progress
from ..data.dataset import Dataset
from ..forecasting.forecaster import readout_for
from ..model import stages
from ..model.model import Model
from ..model.pipeline import Pipeline
from ..model.prediction import Prediction
from ..snn.readouts.linear import RidgeReadout, rates_of
from ..snn.readouts.ridge import kernel_ridge
from ..snn.readouts.views import Rates, View, Views
from ..utils.arrays import Array, squared_t
from ..utils.parallel import parallel_map, plain_blas
from .similarity import likeness

_MOST_SAMPLES, _MOST_SINGLY = 1200, 8  # to lean on, and static variables that are tried alone
# The squared t below which a correction's help is taken for luck. It is twice the usual bar, as
# each pair of people is counted from both sides, and is higher where several corrections are tried.
_LUCK, _LUCK_OF_ONE = 12, 2
_FLOOR, _LEAST_SLOPE = 1e-6, 0.3
_LEVELS_SHARE = 0.25  # of the series' likeness: the inputs' steady levels, beside the whole cube


@dataclass(frozen=True)
class StaticModel:
    """What the static variables say alone."""

    traits: dict[str, Array]  # of the samples that it learned from
    usual: Array  # their mean outcome
    classes: tuple[str, ...]
    duals: Array
    held_out: Array
    strength: float

    @classmethod
    def of(
        cls, traits: dict[str, Array], y: Array, units: Array, classes: tuple[str, ...]
    ) -> "StaticModel":
        usual = y.mean(axis=0)
        kernel = np.mean(_alike(traits, traits), axis=0) + 1
        duals, held_out = kernel_ridge(kernel, units, y - usual)
        start = np.tile(_scores(usual, classes), (len(y), 1))
        [strength] = _strengths(start, held_out[None], y, units, bool(classes), _LUCK_OF_ONE)
        return cls(traits, usual, classes, duals, held_out, strength)

    def effect(self, static: Mapping[str, Array]) -> Array:
        return np.asarray((np.mean(_alike(self.traits, static), axis=0) + 1) @ self.duals)

    def predict(self, static: Mapping[str, Array]) -> Prediction:
        scores = _scores(self.usual, self.classes) + self.strength * self.effect(static)
        if not self.classes:
            return Prediction(scores, ())
        risks, bars = scipy.special.softmax(scores, axis=1), np.tile(self.usual, (len(scores), 1))
        return Prediction(risks, self.classes, bars + _FLOOR, scores - np.log(bars + _FLOOR))


@dataclass(frozen=True)
class Leaning:
    model: Model
    static: StaticModel
    views: Views
    mix: dict[View, float]
    level: float  # added to the series' likeness
    duals: Array  # of each kind of likeness x samples x outputs
    strengths: Array  # of the static model, and then of each kind of likeness

    @classmethod
    @plain_blas()
    def of(
        cls, pipeline: Pipeline, model: Model, names: tuple[str, ...], progress: Progress
    ) -> "Leaning":
        """`model` is the pipeline's, and `names` are the static variables that count."""
        settings, trained = pipeline.settings, pipeline.trained()
        features, targets = stages.training_features(trained, settings, progress.part(0.3))
        fit = readout_for(settings, features, targets).fit_and_hold_out
        _, judged, outputs = fit(features, targets, settings.readout, progress.part(0))
        start = _scores(model.calibrated(Prediction(outputs, model.classes)).outputs, model.classes)
        others = np.setdiff1d(np.arange(len(targets.y)), judged)
        others = settings.random("leaning").permutation(others)[: _MOST_SAMPLES - len(judged)]
        rows = np.append(judged, others)
        known, y, units = trained.encoded.dataset, targets.y[rows], targets.units[rows]
        traits = {name: known.static[name][rows] for name in names}
        static = StaticModel.of(traits, y, units, model.classes)
        rates = _rates_of(model, trained.encoded.of(rows), progress.part(0.3))
        mix = _mix_of(rates)
        views = Views(rates, set(mix))
        series = views.products(mix)
        level = float(np.diag(series).mean())
        series += level

        def fitted(alike: Array) -> tuple[Array, Array]:
            progress.advance(0)
            return kernel_ridge(series * alike, units, y - static.usual)

        duals, held_out = zip(*parallel_map(fitted, _alike(traits, traits)), strict=True)
        tried, count = np.array([static.held_out, *held_out]), len(judged)
        strengths = _strengths(start, tried[:, :count], y[:count], units[:count], targets.classes)
        progress.advance(0.4)
        return cls(model, static, views, mix, level, np.array(duals), strengths)

    @property
    def words(self) -> str:
        """What held-out people suggest."""
        names = list(self.static.traits)
        kinds = [*_singly(names), "all the static variables together"]
        helping = [kind for kind, s in zip(kinds, self.strengths[1:], strict=False) if s > 0]
        said = ["the static variables add to the series"] * bool(self.strengths[0] > 0)
        said += [f"the series means something else depending on {' and '.join(helping)}"] * bool(
            helping
        )
        if not said:
            return (
                "Leaning toward similar people did not help for held-out people, so none is done."
            )
        return f"Held-out people suggest that {', and that '.join(said)}."

    @plain_blas()
    def predict(self, dataset: Dataset, start: Prediction, progress: Progress) -> Prediction:
        """`start` is what its model says of these samples."""
        if not self.strengths.any():
            return start
        added = self.strengths[0] * self.static.effect(dataset.static)
        if self.strengths[1:].any():
            rates = _rates_of(self.model, stages.encoded_for(self.model, dataset), progress)
            series = self.views.products(self.mix, rates) + self.level
            kinds = _alike(self.static.traits, dataset.static)
            for strength, alike, duals in zip(self.strengths[1:], kinds, self.duals, strict=True):
                added += strength * (series * alike) @ duals
        if not start.classes:
            spread = None if start.spread is None else start.spread + added
            return Prediction(start.outputs + added, (), spread=spread)
        # The ranking is the readout's votes, of which the risks are a flattened copy.
        slope = max(_LEAST_SLOPE, self.model.calibration.slope) if self.model.calibration else 1
        risks, ranks = (
            scipy.special.softmax(np.log(each + _FLOOR) + added / by, axis=1)
            for each, by in ((start.outputs, 1), (start.ranks, slope))
        )
        return replace(start, outputs=risks, ranking=ranks)


def _rates_of(model: Model, encoded: stages.Encoded, progress: Progress) -> Rates:
    return rates_of(stages.features_of(model.cube, encoded, RidgeReadout.bins, progress))


def _mix_of(rates: Rates) -> dict[View, float]:
    experts = rates.experts()
    levels = dict.fromkeys(experts.get("steady levels", ()), _LEVELS_SHARE)
    return {view: (1 - _LEVELS_SHARE) * w for view, w in experts["the whole cube"].items()} | levels


def _singly(names: list[str]) -> list[str]:
    return names if len(names) <= _MOST_SINGLY else []


def _alike(known: Mapping[str, Array], asked: Mapping[str, Array]) -> list[Array]:
    """Asked x known samples: by each static variable alone, and by all together.

    Each is centred, so that it holds only how people differ, and not what the global model knows.
    """
    pairs = {n: (likeness(own, own), likeness(own, asked[n])) for n, own in known.items()}
    kinds = [pairs[name] for name in _singly(list(known))]
    if len(pairs) > 1:
        kinds.append(
            tuple(
                np.prod(side, axis=0) ** len(pairs) ** -0.5
                for side in zip(*pairs.values(), strict=True)
            )
        )
    centred = []
    for within, between in kinds:
        usual = within.mean(axis=0)
        spread = max(1e-3, 1 - usual.mean())
        centred.append(
            (between - between.mean(axis=1, keepdims=True) - usual + usual.mean()) / spread
        )
    return centred


def _scores(outputs: Array, classes: tuple[str, ...]) -> Array:
    return np.log(outputs + _FLOOR) if classes else outputs


def _strengths(
    start: Array, corrections: Array, y: Array, units: Array, classes: bool, luck: float = _LUCK
) -> Array:
    """How much of each held-out correction to add. They join while they clearly help."""
    unit, scale = np.unique(units, return_inverse=True)[1], 1 if classes else y.var() + 1e-300
    # Softened answers keep a few lucky people from giving certainty.
    wanted = ((unit.max() + 1) * y + 2 * y.mean(axis=0)) / (unit.max() + 3) if classes else y

    def missed(strengths: Array) -> tuple[float, Array]:
        scores = start + np.tensordot(strengths, corrections, 1)
        if not classes:
            return ((wanted - scores) ** 2).sum() / scale / 2, (wanted - scores) / scale
        logs = scipy.special.log_softmax(scores, axis=1)
        return -(wanted * logs).sum(), wanted - np.exp(logs)

    def loss(strengths: Array) -> tuple[float, Array]:
        size, errors = missed(strengths)
        return size, -np.tensordot(corrections, errors, 2)

    strengths, believed = np.zeros((2, len(corrections)))
    for _ in corrections:
        gains = (corrections * missed(strengths)[1]).sum(axis=2)
        sure = np.array([squared_t(np.bincount(unit, each)) for each in gains]) * (believed == 0)
        if sure.max() <= luck:
            break
        believed[sure.argmax()] = 1 - luck / sure.max()
        bounds = [(0, None if share else 0) for share in believed]
        strengths = scipy.optimize.minimize(loss, strengths, jac=True, bounds=bounds).x
    return np.asarray(strengths * believed)
