"""The model's scores beside its baselines', as text."""

from .cross_validation import Evaluation
from .intervals import Interval
from .metrics import TITLES, format_score


def score_table(evaluation: Evaluation) -> list[list[str]]:
    """A header, then the model, its intervals and each baseline."""
    model, results = evaluation.model, (evaluation.model, *evaluation.baselines)
    rows = [["Method", *(TITLES[name] for name in model.scores)]]
    rows += [[r.name, *(format_score(*score) for score in r.scores.items())] for r in results]
    if any(spans := [_span(*interval) for interval in model.intervals.items()]):
        rows.insert(2, ["95% interval", *spans])
    if any(result.lead for result in results):
        leads = [_span(evaluation.main_score, result.lead) for result in evaluation.baselines]
        beside = 2 + list(model.scores).index(evaluation.main_score)
        for row, lead in zip(rows, ["Model's lead", *[""] * (1 + any(spans)), *leads], strict=True):
            row.insert(beside, lead)
    return rows


def _span(name: str, interval: Interval | None) -> str:
    ends = [(format_score(name, end), end) for end in interval or ()]
    # A lead that only just clears zero must not read as none.
    return " to ".join(f"{end:.3%}" if text == "0.0%" and end else text for text, end in ends)
