"""How long a search will take, from a timed trial on one fold."""

import time
from dataclasses import dataclass
from math import prod

from numba.core.event import install_recorder

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..evaluation.cross_validation import plan_validation
from ..evaluation.stage_cache import StageCache
from ..model import stages
from ..snn.settings import Settings
from .search_space import MOST_TRIALS, Search

_LEAST_TRIALS, _QUICK_SECONDS = 2, 3
_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


@dataclass(frozen=True)
class SearchCost:
    """Seconds for each sample that is learned from."""

    cube: float
    readout: float
    samples: int  # in all
    outer: int  # those that the validation's folds learn from, summed

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, progress: Progress = SILENT) -> "SearchCost":
        plan = plan_validation(dataset, settings)
        sizes = [len(train) for train, _ in plan.split.folds]
        fold = len(sizes) // 2

        def timed() -> tuple[float, float]:
            start = time.perf_counter()
            known, targets, unseen = StageCache(plan).features(fold, settings, progress)
            middle = time.perf_counter()
            stages.fit_readout(known, targets, settings).predict(unseen)
            return middle - start, time.perf_counter() - middle

        with install_recorder("numba:compile") as compiled:
            first = timed()
        # A first run also loads the kernels, or after installing even compiles them.
        cube, readout = timed() if compiled.buffer or sum(first) < _QUICK_SECONDS else first
        return cls(cube / sizes[fold], readout / sizes[fold], len(dataset), sum(sizes))

    def seconds(self, search: Search) -> float:
        trials = cubes = search.budget + 1
        early = [each for each in search.ranges if not each.path.startswith("readout.")]
        if search.method == "grid" or not early:  # one cube serves many readouts
            cubes = 1 + prod(len(each.grid()) for each in early)
        learned = (search.folds - 1) * (self.samples + self.outer)
        scoring = 2 * self.outer * (self.cube + self.readout)
        return learned * (cubes * self.cube + trials * self.readout) + scoring

    def fitted(self, search: Search, seconds: float) -> Search:
        """With as many trials as there is time for."""
        least, more = (self.seconds(search.changed({"trials": _LEAST_TRIALS + n})) for n in (0, 1))
        if not seconds >= least:
            raise InputError(
                f"Even the smallest search of these data takes {duration_words(least)}. Allow "
                "more time."
            )
        trials = min(MOST_TRIALS, _LEAST_TRIALS + (seconds - least) / (more - least))
        return search.changed({"trials": int(trials)})

    def describe(self, search: Search) -> str:
        return (
            f"{search.budget:,} trials, repeated inside each validation fold to score them fairly: "
            f"{duration_words(self.seconds(search))} on this computer."
        )


def duration_words(seconds: float) -> str:
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), _UNITS[-1])
    return f"about {max(2, float(f'{seconds / size:.2g}')):,.0f} {unit}"
