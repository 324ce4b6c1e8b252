import subprocess
import sys
from collections import Counter
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from neucube_gui.common.errors import InputError
from neucube_gui.common.progress import SILENT, Cancelled, Progress
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.cross_validation import evaluate, plan_validation
from neucube_gui.engine.evaluation.executors import LOCAL, workers_at
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.evaluation.tuned import tuned, untuned
from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.model import stages
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.storage.settings_file import read_settings, save_settings
from neucube_gui.engine.studies.early_prediction import study_earliness
from neucube_gui.engine.studies.permutation import permutation_test
from neucube_gui.engine.tuning.optimiser import Optimiser, best_of
from neucube_gui.engine.tuning.search_space import Range, Search
from neucube_gui.engine.tuning.strategies import SEARCHERS
from neucube_gui.engine.workflow.workflow import Workflow
from support.raw_files import imported, saved, wandering_cases, weather
from support.samples import small, wave_dataset

pytestmark = pytest.mark.slow

READOUT = (
    Range(path="readout.mod", low=0.4, high=0.99),
    Range(path="readout.drift", low=0.0001, high=0.05),
    Range(path="readout.neighbours", low=1, high=9),
)
LEARNING = (Range(path="learning.stdp_rate", low=0.001, high=0.5, points=3), *READOUT[:1])


def test_on_pure_noise_the_headline_is_at_chance_however_high_the_search_scores():
    own, headline = [], []
    for seed in range(4):
        noise = make_dataset(
            np.random.default_rng(seed).normal(size=(40, 30, 3)), np.arange(40) % 2
        )
        result = Optimiser(noise, small("m1"), Search(trials=100, ranges=READOUT)).run()
        own.append(best_of(result.trials).score)
        headline.append(result.evaluation.model.scores["balanced_accuracy"])
    assert np.mean(own) > 0.6 and abs(np.mean(headline) - 0.5) < 0.09


@pytest.mark.parametrize("method", SEARCHERS)
def test_every_method_improves_a_bad_start_on_real_data(method, reference):
    wrist = read_dataset(reference / "kedri/wrist_movement_eeg")
    bad = Settings.of("m1", {"readout": {"mod": 0.1, "drift": 0, "neighbours": 25}})
    result = Optimiser(wrist, bad, Search(method=method, ranges=READOUT)).run().evaluation
    assert result.baselines[0].name == "untuned"
    assert result.model.scores["accuracy"] > result.baselines[0].scores["accuracy"] + 0.15


@pytest.mark.parametrize(
    "options",
    [
        {"method": "bayesian", "trials": 60},
        {"method": "quantum", "trials": 240},
        *(
            {
                "method": "genetic",
                "population": 10,
                "generations": 20,
                "crossover": c,
                "selection": s,
            }
            for c, s in product(
                ("scattered", "single_point", "two_point"),
                ("stochastic_uniform", "remainder", "uniform", "roulette"),
            )
        ),
    ],
)
def test_later_candidates_gather_near_the_best_point(options):
    search = Search(ranges=(READOUT[0], Range(path="readout.sigma", low=0.4, high=1)), **options)
    searcher, misses = SEARCHERS[search.method](search, np.random.default_rng(0)), []
    batch = next(searcher)
    while len(misses) + len(batch) < search.budget:
        found = [np.hypot(c["readout.mod"] - 0.9, c["readout.sigma"] - 0.5) for c in batch]
        misses += found
        batch = searcher.send(-np.array(found))
    assert min(misses) < 0.05 and np.mean(misses[-20:]) < 0.75 * np.mean(misses[:10])


def test_a_trial_scores_what_validation_scores_and_no_stage_is_repeated(monkeypatch):
    dataset, settings, calls = wave_dataset(), small("m1", validation__folds=3), Counter()
    monkeypatch.setenv("NEUCUBE_THREADS", "1")
    for name in ("encode", "initialise", "train_cube"):
        real = getattr(stages, name)
        monkeypatch.setattr(stages, name, lambda *a, n=name, f=real: calls.update([n]) or f(*a))
    optimiser = Optimiser(dataset, settings, Search(method="grid", ranges=LEARNING))
    trials = optimiser.search_within(dataset, -1, LOCAL, SILENT)
    assert len(trials) == 16 and calls == {"encode": 3, "initialise": 3, "train_cube": 12}
    for trial in trials[::5]:
        assert (
            trial.score
            == evaluate(dataset, settings.changed(trial.values), Comparison.NONE).model.scores[
                "balanced_accuracy"
            ]
        )


@pytest.mark.parametrize("method", SEARCHERS)
def test_a_stopped_search_resumes_to_the_same_result(method):
    arguments = (
        wave_dataset(),
        small("m1", validation__folds=2),
        Search(method=method, trials=9, generations=2, ranges=LEARNING),
    )
    whole, optimiser, done = Optimiser(*arguments).run(), Optimiser(*arguments), []

    def stop(gain, label):
        done.append(gain)
        if sum(done) > 0.45:
            raise Cancelled

    with pytest.raises(Cancelled):
        optimiser.run(progress=Progress(stop))
    resumed = optimiser.run()
    assert (resumed.trials, resumed.fold_settings) == (whole.trials, whole.fold_settings)


def test_tuned_settings_are_never_validated_as_if_untuned():
    dataset, settings = wave_dataset(), small("m1", readout__drift=0, readout__mod=0.1)
    result = Optimiser(dataset, settings, Search(trials=6, ranges=READOUT)).run()
    flow = Workflow(dataset, settings).tuned(result).run(Step.VALIDATE)
    assert flow.model.settings == result.best != settings
    assert_array_equal(flow.evaluation.model.outputs, result.evaluation.model.outputs)


def test_tuning_goes_wherever_the_settings_go(tmp_path):
    dataset, plain = wave_dataset(), small("m1", readout__drift=0, readout__mod=0.1)
    search = Search(trials=6, ranges=READOUT)
    first = Optimiser(dataset, plain, search).run()
    save_settings(first.best, tmp_path / "best.json")
    best = Settings.of(None, read_settings(tmp_path / "best.json"))
    assert best == first.best and best.readout != plain.readout
    again = make_dataset(dataset.values[::-1][:20], dataset.targets[::-1][:20])
    recut = make_dataset(dataset.values[:, 3:, :2], dataset.targets)
    for same in (again, recut):
        result = evaluate(same, best)
        assert_array_equal(result.model.outputs, evaluate(same, plain).model.outputs)
        assert "before tuning" in result.verdict
    early = study_earliness(again, best)
    assert_array_equal(early.scores, study_earliness(again, plain).scores)
    assert "before tuning" in early.words(0.8)
    tests = [permutation_test(again, each, 5) for each in (best, plain)]
    assert tests[0].observed == tests[1].observed and "before tuning" in tests[0].description
    second = Optimiser(dataset, best, search).run()
    assert_array_equal(second.evaluation.model.outputs, first.evaluation.model.outputs)
    assert plan_validation(wave_dataset(seed=7), best).settings == best


def test_a_cluster_gives_the_same_result_even_when_a_worker_is_lost():
    from distributed import LocalCluster

    arguments = (
        wave_dataset(),
        small("m1", validation__folds=2),
        Search(trials=4, folds=2, ranges=LEARNING),
    )
    local, done = Optimiser(*arguments).run(), []
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        with pytest.raises(InputError, match="no workers"), workers_at(address):
            pass
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host=127.0.0.1"]
        options = ["--no-nanny", "--no-dashboard", "--nthreads=1"]
        workers = [subprocess.Popen(command + options, stderr=subprocess.DEVNULL) for _ in range(2)]

        def lose_one(gain, label):
            done.append(gain)
            if sum(done) > 0.2:
                workers[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=120)
            with workers_at(address) as remote:
                result = Optimiser(*arguments).run(remote, Progress(lose_one))
            assert workers[0].poll() is not None
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert result.trials == local.trials
    assert_array_equal(result.evaluation.model.outputs, local.evaluation.model.outputs)


def test_a_lost_scheduler_is_named():
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with (
        LocalCluster(n_workers=1, processes=False, **local) as cluster,
        workers_at(cluster.scheduler_address) as remote,
    ):
        search = Optimiser(wave_dataset(), small("m1"), Search(trials=30, ranges=LEARNING))
        with pytest.raises(InputError, match="scheduler was lost"):
            search.run(remote, Progress(lambda gain, _: gain and cluster.close()))


def test_bad_ranges_are_named():
    for ranges, cause in (
        ((), "Tick at least one"),
        ((Range(path="readout.mod", low=0.9, high=0.1),), "backwards"),
        ((Range(path="readout.mod", low=0.9, high=3),), "readout.mod cannot be"),
        ((Range(path="cube.reach", low=0.1, high=1),), "cannot be tuned here"),
    ):
        with pytest.raises(InputError, match=cause):
            Search(ranges=ranges).checked(Settings.of("m1"))


@pytest.mark.parametrize(("first", "second"), [(12, 6), (6, 14), (4, 8)])
def test_tuning_is_remembered_in_short_windows_too(first, second, tmp_path):
    path, settings = saved(wandering_cases(), tmp_path / "t.csv"), small("recommended")
    chosen = tuned(settings, {"cube.refractory": 9}, imported(path, windows__length=first))
    assert untuned(chosen, imported(path, windows__length=second)).cube == settings.cube
    other = imported(saved(weather(), tmp_path / "other.csv"), windows__length=second)
    assert untuned(chosen, other) == chosen
