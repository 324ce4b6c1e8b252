"""explain and why."""

import argparse
from pathlib import Path

from ..engine.findings.explain import explain
from ..engine.findings.reasons import explain_answer
from ..engine.importing.load import read_for_prediction
from ..engine.reporting.finding_tables import finding_facts, finding_rows
from ..engine.reporting.finding_words import cautions, describe_nothing, statements
from ..engine.reporting.prediction_tables import case_named, save_csv
from ..engine.reporting.reason_words import reason_facts, reason_lines
from ..engine.storage.m1.cube import open_any_model
from .options import Commands, prepare
from .output import note, progress_line, show


def add_commands(commands: Commands) -> None:
    summary = "effects and links that pass their tests; labels are optional"
    findings = commands.training("explain", _explain, summary, folds=False)
    findings.add_argument("-o", "--output", type=Path, metavar="FILE", help="save them as CSV")
    why = commands.add("why", _why, "what moved a model's answer for one case", "model", "data")
    help = "a sample, subject or file as `predict` names it; needed if there are several"
    why.add_argument("--case", default="", metavar="NAME", help=help)


def _explain(options: argparse.Namespace) -> None:
    findings = explain(*prepare(options), progress_line())
    if options.output:
        save_csv(finding_rows(findings), options.output)
        note(f"Saved {options.output}")
    told = [f"{s.text} (size {s.size:.2f}, p = {s.p:.2g})" for s in statements(findings)]
    show(
        options,
        finding_facts(findings),
        [*(told or [describe_nothing(findings)]), "", *cautions(findings)],
    )


def _why(options: argparse.Namespace) -> None:
    model = open_any_model(options.model, options.data)
    dataset = read_for_prediction(options.data, model, progress_line())
    name, case = case_named(dataset, options.case)
    reasons = explain_answer(model, case, progress_line())
    facts = {"case": name} | reason_facts(reasons, model)
    show(options, facts, [f"{name}:", *reason_lines(reasons, model)])
