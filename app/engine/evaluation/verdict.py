"""One plain sentence on what a result shows. It says nothing that the table beside it does not."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model.model import BEATS_CHANCE
from ..snn.wiring.base import NO_RECURRENCE, NO_STDP
from .baselines import CALENDAR, GAPS, LARGEST_CLASS, LAST_VALUE, MEAN, NO_CUBE
from .fit_and_score import MODEL
from .intervals import Interval, widened_interval
from .metrics import Estimate, Scorer, format_score, main_score_name

GLOBAL, UNTUNED = "global model", "untuned"

_RIVALS = {
    LAST_VALUE: "repeating the last value",
    CALENDAR: "the calendar alone",
    GAPS: "going by which values are missing",
    GLOBAL: "the global model",
    UNTUNED: "with the untuned settings",
}
_NEGLIGIBLE = 0.1  # of the way from chance to a perfect score


@dataclass(frozen=True)
class Contest:
    """The model against the other methods, by the main score."""

    estimates: Mapping[str, Mapping[str, Estimate]]  # by method and score
    scorer: Scorer

    @property
    def chance(self) -> float | None:
        if not self.scorer.class_count:
            return self._main(MEAN).value if MEAN in self.estimates else None
        guessing = 1 / len(np.unique(self.scorer.truth))
        # Across folds the largest class can score below guessing, which would flatter the model.
        return max(guessing, self._main(LARGEST_CLASS).value if self._has(LARGEST_CLASS) else 0)

    def lead(self, rival: str) -> Interval | None:
        """The 95 % interval of how much better the model is."""
        own, chance = self._main(MODEL), self.chance
        if rival == LARGEST_CLASS and chance is not None:
            return own.interval and (own.interval[0] - chance, own.interval[1] - chance)
        gains = self._sign * (own.resampled - self._main(rival).resampled)
        # Two learners share the luck of the folds, so it leaves their difference alone.
        inflation = self.scorer.inflation if rival == MEAN else 1
        span = widened_interval(gains, self.scorer.unit_count, inflation)
        # A rival that fell below chance was unlucky, and beating it shows no skill.
        unlucky = self.scorer.class_count and chance and self._main(rival).value < chance
        if span and unlucky and (over_chance := self.lead(LARGEST_CLASS)):
            return min(span[0], over_chance[0]), span[1]
        return span

    def verdict(self, unit_name: str, doubt: str = "") -> str:
        """`doubt` is a reason why no claim can be made."""
        classes, own = self.scorer.class_count, self._shown(MODEL)
        opening = (
            f"With {own} balanced accuracy" if classes else f"With a typical error (RMSE) of {own}"
        )
        if doubt:
            return f"No claim can be made: {doubt}"
        if self._main(MODEL).interval is None:
            return f"{opening} from so few {unit_name}, the result cannot be told from luck."
        if (chance := self.chance) is None:
            return f"{opening}, the model was not compared with any baseline."
        level = format_score(main_score_name(bool(classes)), chance)
        low, high = self.lead(LARGEST_CLASS if classes else MEAN) or (0, np.inf)
        if low > 0:
            return f"{opening}, the model {BEATS_CHANCE} ({level}){self._against_rivals()}."
        ranking = self.estimates[MODEL].get("auc")
        if ranking and ranking.interval and ranking.interval[0] > 0.5:
            return (
                f"{opening}, the model's answers cannot yet be told from chance ({level}), though "
                f"its risks put the samples in a useful order (AUC {ranking.value:.2f})."
            )
        if better := next((n for n in _RIVALS if self._has(n) and self._is_beaten_by(n)), None):
            return (
                f"{opening}, the model has not beaten chance ({level}), and does worse than "
                f"{_RIVALS[better]} ({self._shown(better)})."
            )
        if high <= _NEGLIGIBLE * (1 - chance if classes else chance):
            return f"{opening}, the model is no better than chance ({level})."
        return (
            f"{opening}, the model cannot yet be told from chance ({level}): "
            f"{self.scorer.unit_count:,} {unit_name} are too few to show or rule out a gain."
        )

    def stdp_verdict(self) -> str:
        if not self._has(NO_STDP):
            return ""
        # STDP must beat the better of random links and none.
        controls = filter(self._has, (NO_STDP, NO_RECURRENCE))
        best = max(controls, key=lambda name: self._sign * self._main(name).value)
        figures = f"{self._shown(MODEL)} with it, {self._shown(best)} without"
        if self._beats(best):
            return f"STDP helped this model's score ({figures})."
        return (
            f"STDP did not measurably help this model's score ({figures}): read connections warily."
        )

    def _against_rivals(self) -> str:
        rivals = list(filter(self._has, _RIVALS))
        telling = [name for name in rivals if not self._beats(name)]
        telling += [name for name in rivals if name in (GLOBAL, UNTUNED)]
        joint, cube = self._on_the_cube()
        if not telling:
            return f", {joint} the {cube}" * bool(cube)
        how = "but is not clearly" if self._is_ahead_of(name := telling[0]) else "but is no"
        how = f"{'and does' if self._beats(name) else how} better"
        how = "but does worse" if self._is_beaten_by(name) else how
        also = f". The {cube}" * bool(cube and name == UNTUNED)
        return f", {how} than {_RIVALS[name]} ({self._shown(name)}){also}"

    def _on_the_cube(self) -> tuple[str, str]:
        """A conjunction, and what follows “the”."""
        if not self._has(NO_CUBE):
            return "", ""
        bare = f"({self._shown(NO_CUBE)} without it)"
        if self._is_ahead_of(NO_CUBE) and self._shown(NO_CUBE) != self._shown(MODEL):
            if self._beats(NO_CUBE):
                return "and", f"cube helps {bare}"
            return "but", f"cube's gain could be luck {bare}"
        if self._is_beaten_by(NO_CUBE):
            return "but", f"cube makes it worse {bare}"
        return "but", f"cube adds nothing here {bare}"

    @property
    def _sign(self) -> int:
        return 1 if self.scorer.class_count else -1

    def _has(self, method: str) -> bool:
        return method in self.estimates

    def _main(self, method: str) -> Estimate:
        return self.estimates[method][main_score_name(bool(self.scorer.class_count))]

    def _shown(self, method: str) -> str:
        name = main_score_name(bool(self.scorer.class_count))
        return format_score(name, self._main(method).value)

    def _beats(self, rival: str) -> bool:
        span = self.lead(rival)
        return span is not None and span[0] > 0

    def _is_beaten_by(self, rival: str) -> bool:
        span = self.lead(rival)
        return span is not None and span[1] < 0

    def _is_ahead_of(self, rival: str) -> bool:
        return self._sign * (self._main(MODEL).value - self._main(rival).value) > 0
