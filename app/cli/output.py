"""Results to standard output; notes and progress to standard error."""

import argparse
import json
import sys
from typing import Any

from ..common.progress import SILENT, Progress, Total
from ..engine.evaluation.cross_validation import Evaluation
from ..engine.evaluation.score_table import score_table
from ..engine.reporting import summaries


def show(options: argparse.Namespace, facts: dict[str, Any], lines: list[str]) -> None:
    print(json.dumps(facts) if options.json else "\n".join(lines))


def aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def note(text: str) -> None:
    print(("\r\033[K" if sys.stderr.isatty() else "") + text, file=sys.stderr)


def progress_line() -> Progress:
    if not sys.stderr.isatty():
        return SILENT
    total = Total()

    def show(gain: float, label: str) -> None:
        done = total.add(gain)
        text = f"{label} {done:.0%}" if done < 0.995 else ""
        print(f"\r\033[K{text}\r", end="", file=sys.stderr)

    return Progress(show)


def show_evaluation(
    options: argparse.Namespace, result: Evaluation, *lines: str, **facts: Any
) -> None:
    """`lines` and `facts` are whatever the command adds."""
    scores, method = aligned(score_table(result)), summaries.describe_method(result)
    report = [result.verdict, "", *scores, "", *method, *lines]
    show(options, summaries.evaluation_facts(result) | facts, report)
