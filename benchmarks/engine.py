"""The engine on M1's wrist workload, beside Brian2; and the memory of a very large cube."""

import tempfile
from dataclasses import replace
from statistics import median

import numpy as np
from common import peer, reference_data, report, run_command, seconds, threads

from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.model import stages
from neucube_gui.engine.snn.plasticity.m1_stdp import train_m1
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.simulator.run import simulate
from neucube_gui.engine.snn.spikes import Spikes

REPEATS = 101
WRIST = reference_data() / "kedri/wrist_movement_eeg"
WORKLOAD = reference_data() / "m1-golden/wrist_workload.npz"


def large_cube():
    with tempfile.TemporaryDirectory() as folder:
        options = ["--preset=m1", "--set=cube.shape=grid", "--set=cube.grid=[50,50,40]"]
        options.append("--set=cube.inputs=matching")
        took, peak = run_command("train", WRIST, "-o", f"{folder}/model", *options)
    report("100,000 neurons: train, peak memory", f"{peak:.2f} GB", "under 1 GB", peak < 1)
    report("100,000 neurons: train, whole command", f"{took:.1f} s")


def beside_brian2():
    runs = {count: peer("brian2_cube.py", WORKLOAD, count, 15) for count in (1, 2)}
    for count, run in runs.items():
        report(f"Brian2, {count} thread(s)", f"{1e3 * median(run['seconds']):.1f} ms")
    brian2 = min(median(run["seconds"]) for run in runs.values())
    for precision in ("float32", "float64"):
        ours(precision, brian2, runs[1]["spikes"])


def ours(precision, brian2, brian2_spikes):
    workload, data = np.load(WORKLOAD), read_dataset(WRIST)
    settings = Settings.of("m1", {"cube.precision": precision})
    numbers = [workload[f"{part}_sample_numbers"].astype(int) - 1 for part in ("train", "test")]
    wired = stages.initialise(stages.encode(data[numbers[0]], settings), settings)
    initial = workload["weight_initial"].astype(precision)
    untrained = replace(
        wired.cube,
        pre=workload["pre"],
        post=workload["post"],
        delay=np.ones(len(initial), int),
        weight=initial,
        initial_weight=initial,
    )
    cube = replace(untrained, weight=workload["weight_trained"].astype(precision))
    model = stages.train_readout(replace(wired, cube=cube), settings)
    trains = np.concatenate([workload["train_input_spikes"], workload["test_input_spikes"]])
    spikes = Spikes.from_signed(trains)

    fired = int(simulate(cube, spikes).counts[:, :, ~cube.is_line].sum())
    report(
        f"{precision}: spikes", f"{fired:,}", f"Brian2's {brian2_spikes:,}", fired == brian2_spikes
    )
    assert (model.predict(data[numbers[1]]).answers.astype(float) == workload["predictions"]).all()

    def learn():
        train_m1(untrained, spikes[:30], settings.learning, np.random.default_rng(0))

    with threads(1):
        alone, learning = seconds(lambda: simulate(cube, spikes), REPEATS), seconds(learn, REPEATS)
    with threads(2):
        frozen = seconds(lambda: simulate(cube, spikes), REPEATS)
        predicting = seconds(lambda: model.predict(data), REPEATS)
    report(f"{precision}: frozen pass, 1 thread", f"{1e3 * alone:.2f} ms")
    for what, took, target in (("frozen pass", frozen, 10), ("predict", predicting, 6)):
        figure = f"{1e3 * took:.2f} ms, {brian2 / took:.1f}x"
        report(f"{precision}: {what}, 2 threads", figure, f"{target}x", brian2 / took >= target)
    ratio = 2 * learning / alone  # half as many samples
    figure = f"{1e3 * learning:.2f} ms, {ratio:.1f}x"
    report(f"{precision}: learning, against frozen, per step", figure, "at most 3x", ratio <= 3)


if __name__ == "__main__":
    large_cube()  # first, because the peak covers every child process so far
    beside_brian2()
