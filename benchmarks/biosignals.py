"""The defaults on ten sets of EEG, EMG and fMRI, beside each paradigm's specialist and MiniRocket.

Arguments name the sets to run. By default, all. Scores are balanced accuracies within each session,
averaged over the sessions and three seeds.
"""

import sys
import time
from dataclasses import dataclass

import numpy as np
from common import peer_on, reference_data, report
from sklearn.metrics import balanced_accuracy_score

from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.model.pipeline import Pipeline, fit_model
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.wiring.base import wiring_of
from neucube_gui.engine.workflow.warm_up import warm_up

SEEDS = (0, 1, 2)
SPECIALISTS = {
    "mi_openbci": ("filter bank",),
    "erp_n170_muse": ("xDAWN", "shrinkage LDA"),
    "erp_p300_muse": ("xDAWN", "shrinkage LDA"),
    "ssvep_exo": ("CCA", "filter bank"),
    "ssvep_muse": ("CCA", "filter bank"),
    "clinical_florida_ad": ("filter bank",),
    "state_arithmetic": ("filter bank",),
    "seizure_delhi": ("filter bank",),
    "emg_myo": ("tangent space",),
    "fmri_haxby": ("block mean",),
}


@dataclass
class Protocol:
    """One set with its given folds. Each session is trained and scored by itself."""

    name: str

    def __post_init__(self):
        self.stored = stored = dict(np.load(reference_data() / f"biosignals/{self.name}.npz"))
        self.sessions = stored.get("session", np.zeros(len(stored["y"])))
        self.groups = stored.get("run", None if "session" in stored else stored.get("subject"))
        pairs = [(s, f) for s in np.unique(self.sessions) for f in np.unique(stored["fold"])]
        self.tests = np.array([(self.sessions == s) & (stored["fold"] == f) for s, f in pairs])
        self.trains = np.array([(self.sessions == s) & (stored["fold"] != f) for s, f in pairs])

    def dataset(self, rows, labelled=True):
        stored = self.stored
        return make_dataset(
            stored["X"][rows],
            stored["y"][rows] if labelled else None,
            task="classification" if labelled else None,
            variables=stored["channels"],
            sampling_rate=stored["sfreq"],
            groups=self.groups[rows] if labelled and self.groups is not None else None,
            input_coordinates=stored.get("coordinates"),
        )

    def splits(self):
        for train, test in zip(self.trains, self.tests, strict=True):
            yield self.dataset(train), self.dataset(test, labelled=False)

    def score(self, answers):
        """From each split's answers."""
        said, y = np.empty_like(self.stored["y"]), self.stored["y"]
        for test, own in zip(self.tests, answers, strict=True):
            said[test] = own
        within = (self.sessions == session for session in np.unique(self.sessions))
        return np.mean([balanced_accuracy_score(y[rows], said[rows]) for rows in within])


def ours(protocol, seed):
    """The score, those of the controls and of no cube, and the seconds to train and predict."""
    settings, answers, took = Settings.of(changes={"seed": seed}), [], 0
    controls = [settings.changed(each) for each in wiring_of(settings).controls.values()]
    for train, test in protocol.splits():
        start = time.perf_counter()
        said = fit_model(train, settings).predict_all(test).answers
        took += time.perf_counter() - start
        pipeline = Pipeline(train, settings)
        models = [*(pipeline.under(each).model() for each in controls), pipeline.model(cube=False)]
        answers.append([said, *(model.predict_all(test).answers for model in models)])
    return [*map(protocol.score, zip(*answers, strict=True)), took]


def peers(protocol):
    """Each peer's score, and MiniRocket's seconds."""
    job = {key: protocol.stored[key] for key in ("X", "y", "sfreq")}
    splits = {"trains": protocol.trains, "tests": protocol.tests}
    said = peer_on(job | splits, "specialists.py", *SPECIALISTS[protocol.name])
    scores = {name: protocol.score(answers) for name, answers in said.items()}
    count = len(protocol.tests)
    splits = {key: np.tile(flags, (len(SEEDS), 1)) for key, flags in splits.items()}
    rocket = peer_on(job | splits | {"seeds": np.repeat(SEEDS, count)}, "minirocket.py")
    by_seed = (rocket["predictions"][n * count : (n + 1) * count] for n in range(len(SEEDS)))
    scores["MiniRocket"] = np.mean([protocol.score(answers) for answers in by_seed])
    return scores, sum(rocket["seconds"]) / len(SEEDS)


def main(names):
    titles = ("NeuCube", *wiring_of(Settings.of()).controls, "no cube", "seconds")
    titles += ("MiniRocket's", "best peer")
    print(" " * 20 + "".join(f"{title:>14}" for title in titles))
    rows = []
    for name in names:
        protocol = Protocol(name)
        scores, seconds = peers(protocol)
        own = np.mean([ours(protocol, seed) for seed in SEEDS], axis=0)
        rows.append([*own, seconds, max(scores.values())])
        rivals = ", ".join(f"{peer} {score:.3f}" for peer, score in scores.items())
        print(f"{name:<20}" + "".join(f"{value:14.3f}" for value in rows[-1]), "", rivals)
    own, *_, no_cube, seconds, rocket_seconds, _ = means = np.mean(rows, axis=0)
    print(f"{'mean':<20}" + "".join(f"{value:14.4f}" for value in means))
    behind = max(row[-1] - row[0] for row in rows)
    report("mean", f"{own:.3f}", "0.79", own >= 0.79)
    report("furthest behind a set's best peer", f"{behind:+.3f}", "0.03", behind <= 0.03)
    report("against no cube", f"{own - no_cube:+.3f}", "0.03", own - no_cube >= 0.03)
    share = seconds / rocket_seconds
    report("share of MiniRocket's time", f"{share:.2f}", "0.5", share <= 0.5)


if __name__ == "__main__":
    warm_up(SILENT)
    main(sys.argv[1:] or SPECIALISTS)
