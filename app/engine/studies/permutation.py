"""How often shuffled labels score as well as the real ones."""

from dataclasses import dataclass, replace

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..evaluation.cross_validation import ValidationPlan, plan_validation
from ..evaluation.executors import LOCAL, within_memory
from ..evaluation.metrics import format_score, main_score_name
from ..evaluation.stage_cache import StageCache
from ..evaluation.tuned import SET_ASIDE
from ..forecasting.forecaster import readout_for
from ..model.prediction import Prediction
from ..model.training_samples import training_rows
from ..snn.readouts.targets import y_of
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored

SHUFFLES = 199


@stored("permutation_test")
@dataclass(frozen=True)
class PermutationTest(ReadOnly):
    score_name: str
    observed: float
    shuffled: Array
    how: str

    @property
    def p_value(self) -> float:
        sign = -1 if self.score_name == "rmse" else 1
        as_good = (sign * self.shuffled >= sign * self.observed - 1e-12).sum()
        return float((1 + as_good) / (1 + len(self.shuffled)))

    @property
    def description(self) -> str:
        usual = format_score(self.score_name, float(np.median(self.shuffled)))
        return (
            f"Permutation test: p = {self.p_value:.3g}, from {len(self.shuffled)} runs with "
            f"the targets {self.how}, which typically scored {usual}."
        )


def permutation_test(
    dataset: Dataset, settings: Settings, shuffles: int = SHUFFLES, progress: Progress = SILENT
) -> PermutationTest:
    """How often shuffled targets score as well. The cubes learn without labels, and only once."""
    plan, random = plan_validation(dataset, settings), settings.random("permutation")
    plan.split.require_testable()
    settings = plan.settings
    if settings.learning.rule == "auto":
        settings = settings.changed({"learning.rule": "stdp"})
    drawn = [_shuffle(plan, random) for _ in range(shuffles)]
    orders = [np.arange(len(dataset)), *(order for order, _ in drawn)]
    answers, folds = y_of(plan.dataset), plan.split.folds
    share = progress.part(1 / len(folds) / len(orders), "Shuffling the labels")

    def run(fold: int) -> list[Prediction]:
        known, targets, unseen = StageCache(plan).features(fold, settings, share)
        rows = training_rows(dataset, settings, folds[fold][0])
        many_targets = (replace(targets, y=answers[order[rows]]) for order in orders)
        outputs = []
        kind = readout_for(settings, known, targets)
        for readout in kind.fit_each(known, many_targets, settings.readout):
            outputs.append(Prediction(readout.predict(unseen), dataset.classes))
            share.advance()
        return outputs

    workers = within_memory(LOCAL, dataset, settings)
    by_fold = workers.map(lambda _, fold, progress: run(fold), None, range(len(folds)), SILENT)
    by_order = zip(*by_fold, strict=True)
    scores = [
        plan.scorer(plan.dataset.known_targets[order]).main_score(plan.pooled(list(outputs)))
        for order, outputs in zip(orders, by_order, strict=True)
    ]
    name = main_score_name(bool(dataset.classes))
    how = drawn[0][1] + " and the settings before tuning" * (SET_ASIDE in plan.notes)
    return PermutationTest(name, scores[0], np.array(scores[1:]), how)


def _shuffle(plan: ValidationPlan, random: np.random.Generator) -> tuple[Array, str]:
    """Whose target each sample takes. Whatever ties samples together is left intact."""
    dataset, units = plan.dataset, plan.split.units
    order, targets = np.arange(len(dataset)), dataset.known_targets
    if dataset.design in ("forecast", "recording", "sites"):
        sites = np.zeros(len(order)) if dataset.groups is None else dataset.groups
        in_time, shift = np.argsort(dataset.times, kind="stable"), random.uniform(0.1, 0.9)
        for site in np.unique(sites):
            members = in_time[sites[in_time] == site]
            order[members] = np.roll(members, int(shift * len(members)))
        return order, "shifted in time"
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    if (targets != targets[first][unit]).any():
        order[np.argsort(unit, kind="stable")] = np.lexsort((random.random(len(unit)), unit))
        return order, f"shuffled within {plan.split.unit_name}"
    # Shuffling within each fold keeps its mix of classes, as a fresh stratified split would.
    part = np.full(len(first), -1)
    for number, (_, test) in enumerate(plan.split.folds):
        part[unit[test]] = number
    if len(np.unique(part)) > len(first) / 3:
        part[:] = 0
    donors = np.empty_like(first)
    donors[np.argsort(part, kind="stable")] = first[np.lexsort((random.random(len(part)), part))]
    return donors[unit], f"shuffled between {plan.split.unit_name}"
