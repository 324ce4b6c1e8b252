"""How often simulated studies without signal are said to beat chance.

Arguments: the number of studies of each design (400), the first seed (0), the cube's side (6),
and words from the names of the designs to run (all).
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import report

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from neucube_gui import Settings, evaluate
from support import no_signal

DESIGNS = {
    "6 subjects": partial(no_signal.subjects, 6),
    "10 subjects": partial(no_signal.subjects, 10),
    "20 subjects": partial(no_signal.subjects, 20),
    "40 independent samples": partial(no_signal.independent, 20, 20),
    "rare class, 4 in 60": partial(no_signal.independent, 4, 56),
    "shared weather, values": partial(no_signal.shared_weather, "values"),
    "shared weather, classes": partial(no_signal.shared_weather, "classes"),
    "drift, 6 runs": partial(no_signal.drift, 6),
    "drift, 20 runs": partial(no_signal.drift, 20),
    "drift, values": no_signal.pieces,
    "repeat visits": no_signal.repeat_visits,
    "plots within farms": no_signal.plots_within_farms,
    "many short series": no_signal.short_series,
}


def study(design, side, seed):
    with tempfile.TemporaryDirectory() as folder:
        dataset = DESIGNS[design](np.random.default_rng(seed), Path(folder))
    result = evaluate(dataset, Settings.of(changes={"seed": seed, "cube.grid": [side] * 3}))
    chance = 0.5 if dataset.classes else result.baselines[0].scores["rmse"]
    low, high = result.model.intervals[result.main_score] or (np.nan, np.nan)
    return low <= chance <= high, "beats chance" in result.verdict, "useful" in result.verdict


if __name__ == "__main__":
    count, first, side = [*map(int, sys.argv[1:4]), *(400, 0, 6)[len(sys.argv) - 1 :]]
    os.environ["NEUCUBE_THREADS"] = "1"
    with ProcessPoolExecutor() as pool:
        for design in DESIGNS:
            if sys.argv[4:] and not any(word in design for word in sys.argv[4:]):
                continue
            seeds = range(first, first + count)
            found = list(pool.map(partial(study, design, side), seeds, chunksize=10))
            held, claimed, ranked = np.mean(found, axis=0)
            report(f"{design}: the interval holds chance", f"{held:.1%}", "93%", held >= 0.93)
            report("  said to beat chance", f"{claimed:.1%}", "5% at most", claimed <= 0.05)
            report("  said to rank usefully", f"{ranked:.1%}")
            sys.stdout.flush()
