"""Whether risks come true on average, and how many ordinary held-out samples are declined."""

import sys
from pathlib import Path

import numpy as np
from common import reference_data, report

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from neucube_gui import Settings, evaluate, make_dataset, read_dataset
from neucube_gui.engine.evaluation.cross_validation import plan_validation
from neucube_gui.engine.model.familiarity import Familiarity
from neucube_gui.engine.model.pipeline import fit_model
from support.rare_outcome import rare
from support.raw_files import imported

DATA = reference_data()
PATIENTS = (
    "eeg-alzheimer/ad_vs_control.npz",
    "biosignals/clinical_florida_ad.npz",
    "biosignals/state_arithmetic.npz",
    "biosignals/mi_openbci.npz",
    "biosignals/emg_myo.npz",
    "biosignals/ssvep_exo.npz",
    "physionet2012",
)

SPOILED = (
    lambda values: 0 * values,
    lambda values: values / 1000,
    lambda values: values * 1000,
    lambda values: values[:, :3],
    lambda values: np.where(np.arange(values.shape[1])[:, None] == 2, -99999, values),
)


def compare(what, risks, happened):
    ratio = risks.mean() / happened.mean()
    figure = f"{risks.mean():.3f} / {happened.mean():.3f}"
    report(f"{what}: mean risk / true rate", figure, "within a fifth", abs(ratio - 1) <= 0.2)


def held_out(what, dataset):
    result = evaluate(dataset, Settings.of())
    risks = result.prediction.outputs[:, result.positive]
    compare(what, risks, result.truth == dataset.positive_class)
    for each in (result.model, *result.baselines):
        report(f"  {each.name}: AUC, Brier", "{auc:.3f}, {brier:.4f}".format(**each.scores))


def declined(name):
    dataset = read_dataset(DATA / name)
    folds, refused, spoiled = plan_validation(dataset, Settings.of()).split.folds, [], []
    for train, test in folds:
        limits, new = Familiarity.of(dataset[train]), dataset[test]
        refused.append(limits.problems(new) != "")
        whole = new.values[np.isnan(new.values).mean(axis=(1, 2)).argsort()[:5]]
        spoiled += [limits.problems(make_dataset(spoil(whole))) != "" for spoil in SPOILED]
    refused, tested = np.concatenate(refused), np.concatenate([test for _, test in folds])
    person = np.unique(dataset.groups[tested], return_inverse=True)[1]
    lost = np.bincount(person, refused) > np.bincount(person) / 2
    report(f"{name}: people declined", f"{lost.sum()} of {len(lost)}", "2%", lost.mean() <= 0.02)
    report("  single samples declined", f"{refused.mean():.1%}")
    report("  spoiled samples declined", f"{np.mean(spoiled):.1%}", "all", np.all(spoiled))


ratios = [
    (fit_model(rare(seed, 400)[0], Settings.of()).predict_all(new).outputs[:, 0], planted)
    for seed in range(20)
    for new, planted in [rare(100 + seed, 400)]
]
compare("Simulated rare outcome, 20 studies", *map(np.array, zip(*ratios, strict=True)))
cut = {"windows__length": 12, "windows__horizon": 4, "windows__threshold": 20}
target = {"weekly_hospitalised_cases": "target"}
ewars = imported(
    DATA / "forecasts/ewars_dengue.xlsx", roles=target, windows__outcome="above", **cut
)
held_out("EWARS above 20", ewars)
held_out("Death in intensive care", read_dataset(DATA / "physionet2012"))
for name in PATIENTS:
    declined(name)
