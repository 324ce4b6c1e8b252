"""One plain sentence on what a result shows."""

import numpy as np

from ..snn.wiring.base import NO_RECURRENCE, NO_STDP
from ..utils.arrays import Array
from .baselines import CALENDAR, LARGEST_CLASS, LAST_VALUE, MEAN, NO_CUBE
from .fit_and_score import MODEL
from .metrics import Scorer, format_score, interval, main_score_name

GLOBAL, UNTUNED = "global model", "untuned"

_RIVALS = {
    LAST_VALUE: "repeating the last value",
    CALENDAR: "the calendar alone",
    GLOBAL: "the global model",
    UNTUNED: "with the untuned settings",
}


def verdict(resamples: dict[str, dict[str, Array]], scorer: Scorer, unit_name: str) -> str:
    """A method is better only if the 95 % interval of the paired difference says so."""
    score = main_score_name(bool(scorer.class_count))
    sign = 1 if scorer.class_count else -1
    rivals = {name: scores[score] for name, scores in resamples.items()}
    own = rivals.pop(MODEL)
    opening = (
        f"With {format_score(score, own[0])} balanced accuracy"
        if scorer.class_count
        else f"With a typical error (RMSE) of {format_score(score, own[0])}"
    )
    if len(own) == 1:
        return f"{opening} from so few {unit_name}, the result cannot be told from luck."

    def beats(other: Array) -> bool:
        span = interval(sign * (own - other))
        return span is not None and span[0] > 0

    if scorer.class_count:
        # Across folds the largest class can score below guessing, which would flatter the model.
        guessing = np.full(len(own), 1 / len(np.unique(scorer.truth)))
        chance = np.maximum(guessing, rivals.get(LARGEST_CLASS, guessing))
    elif MEAN in rivals:
        chance = rivals[MEAN]
    else:
        return f"{opening}, the model was not compared with any baseline."
    if not beats(chance):
        return f"{opening}, the model is no better than chance ({format_score(score, chance[0])})."
    sentence = f"{opening}, the model beats chance ({format_score(score, chance[0])})"
    for name, words in _RIVALS.items():
        if name in rivals and not beats(rivals[name]):
            theirs = format_score(score, rivals[name][0])
            if sign * (own[0] - rivals[name][0]) > 0:
                return f"{sentence}, but is not clearly better than {words} ({theirs})."
            return f"{sentence}, but is no better than {words} ({theirs})."
    for name in (GLOBAL, UNTUNED):
        if name in rivals:
            theirs = format_score(score, rivals[name][0])
            return f"{sentence}, and does better than {_RIVALS[name]} ({theirs})."
    if NO_CUBE not in rivals:
        return f"{sentence}."
    bare = f"{format_score(score, rivals[NO_CUBE][0])} without it"
    if beats(rivals[NO_CUBE]):
        return f"{sentence}, and the cube helps ({bare})."
    if sign * (own[0] - rivals[NO_CUBE][0]) > 0:
        return f"{sentence}, but the cube's gain could be luck ({bare})."
    return f"{sentence}, but the cube adds nothing here ({bare})."


def stdp_verdict(resamples: dict[str, dict[str, Array]], scorer: Scorer) -> str:
    if NO_STDP not in resamples:
        return ""
    score, sign = main_score_name(bool(scorer.class_count)), 1 if scorer.class_count else -1
    # STDP must beat the better of random links and none.
    controls = (resamples[name][score] for name in (NO_STDP, NO_RECURRENCE) if name in resamples)
    own, without = resamples[MODEL][score], max(controls, key=lambda values: sign * values[0])
    figures = f"{format_score(score, own[0])} with it, {format_score(score, without[0])} without"
    span = interval(sign * (own - without))
    if span is not None and span[0] > 0:
        return f"STDP helped this model's score ({figures})."
    return f"STDP did not measurably help this model's score ({figures}): read connections warily."
