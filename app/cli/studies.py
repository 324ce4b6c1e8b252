"""optimise, early, personalise and cohorts."""

import argparse
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..common.errors import InputError
from ..engine.data.dataset import spelled_as
from ..engine.data.recipe import RecipeOverrides
from ..engine.evaluation.cross_validation import evaluate
from ..engine.evaluation.executors import workers_at
from ..engine.evaluation.fit_and_score import Comparison
from ..engine.evaluation.metrics import TITLES, format_score
from ..engine.importing.load import read_files
from ..engine.reporting import personal_words, summaries
from ..engine.snn.settings import SETTINGS_FORMAT
from ..engine.storage.settings_file import save_settings
from ..engine.studies import cohorts
from ..engine.studies.early_prediction import study_earliness
from ..engine.studies.personalised import compare_with_global, personalise
from ..engine.studies.similarity import Condition, Personalising, details_of, traits_of
from ..engine.tuning.cost import SearchCost
from ..engine.tuning.optimiser import Optimiser, best_of
from ..engine.tuning.search_space import Range, Search, proposed_ranges
from ..engine.tuning.strategies import SEARCHERS
from .options import Commands, add_cluster_option, add_repeated, assignments, prepare
from .output import aligned, note, progress_line, show, show_evaluation


def add_commands(commands: Commands) -> None:
    search = commands.training(
        "optimise", _optimise, "search for better settings, and score the search"
    )
    search.add_argument("--trials", type=int, metavar="N", help=f"default {Search().trials}")
    help = "try as many settings as fit in this time, in place of --trials"
    search.add_argument("--minutes", type=float, metavar="N", help=help)
    search.add_argument("--method", choices=SEARCHERS, default=Search().method)
    add_repeated(search, "--vary", "NAME=LOW:HIGH[:POINTS]")
    add_repeated(search, "--search", "NAME=VALUE", "such as folds=2 or population=10")
    search.add_argument("-o", "--output", type=Path, metavar="FILE", help="save the best settings")
    search.set_defaults(writes=(".json",))
    early = commands.training("early", _early, "score against lead time")
    early.add_argument(
        "--level", type=float, help="the balanced accuracy in per cent (80), or RMSE, to reach"
    )
    personal = commands.training("personalise", _personalise, "models made from similar people")
    personal.add_argument("--person", metavar="NAME", help="default: compare with the global model")
    personal.add_argument(
        "--new", type=Path, nargs="+", metavar="DATA", help="where --person is found"
    )
    help = "learn only from the nearest N (0 is a third), or from all alike; default: lean"
    personal.add_argument("--neighbours", metavar="N|all", help=help)
    add_repeated(personal, "--cohort", "NAME=A,B|LOW:HIGH")
    for parser in (search, early, personal):
        add_cluster_option(parser)
    compare = commands.training("cohorts", _cohorts, "compare cohorts with t-tests")
    compare.add_argument("--by", required=True, metavar="NAME", help="a static variable, or season")
    compare.add_argument("--bands", default="", metavar="A,B", help="where to cut a number")
    compare.add_argument(
        "--measure", default=cohorts.OUTCOME, help="outcome, performance, a class or a variable"
    )


def _range(text: str) -> Range:
    path, _, numbers = text.partition("=")
    limits = dict(zip(("low", "high", "points"), numbers.split(":"), strict=False))
    try:
        return Range.model_validate({"path": path, **limits})
    except ValueError:
        raise InputError(f"--vary {text} is not a range. Write it as cube.reach=0.1:1.") from None


def _optimise(options: argparse.Namespace) -> None:
    dataset, settings = prepare(options)
    search = Search(method=options.method).changed(assignments(options.search))
    if options.trials is not None:
        search = search.changed({"trials": options.trials})
        search = search.changed({"generations": -(-search.trials // search.population)})
    ranges = tuple(map(_range, options.vary)) or proposed_ranges(settings)
    search = search.changed({"ranges": ranges})
    search, cost, seconds = search.checked(settings), SearchCost.of(dataset, settings), None
    if options.minutes is not None:
        if options.trials is not None or options.method != Search().method:
            raise InputError(
                "--minutes chooses the trials itself. Leave out --trials and --method."
            )
        search = cost.fitted(search, seconds := 60 * options.minutes)
    note(cost.describe(search))
    with workers_at(options.cluster) as workers:
        result = Optimiser(dataset, settings, search, seconds=seconds).run(workers, progress_line())
    if options.output:
        save_settings(result.best, options.output)
    best = SETTINGS_FORMAT.stamped(result.best.model_dump(mode="json"))
    description, score = summaries.describe_best(result), best_of(result.trials).score
    show_evaluation(options, result.evaluation, description, settings=best, search_score=score)


def _early(options: argparse.Namespace) -> None:
    dataset, settings = prepare(options, shortened=True)
    with workers_at(options.cluster) as workers:
        early = study_earliness(dataset, settings, progress_line(), workers)
    level = early.usual_level if options.level is None else options.level
    cut, name = early.earliest(level), early.score_name
    facts = {
        "lead_times": early.leads.tolist(),
        "unit": early.axis.unit,
        "score": name,
        "scores": early.scores.tolist(),
        "intervals": [row.tolist() if np.isfinite(row).all() else None for row in early.intervals],
        "earliest": None if cut is None else float(early.leads[cut]),
    }
    table = [[early.axis.title("Time ahead"), TITLES[name], "95% interval"]]
    for lead, score, span in zip(early.leads, early.scores, early.intervals, strict=True):
        interval = " to ".join(format_score(name, end) for end in span)
        table.append([f"{lead:.4g}", format_score(name, score), interval])
    show(options, facts, [early.words(level), "", *aligned(table)])


def _condition(text: str) -> Condition:
    with suppress(ValueError):
        low, high = map(float, text.split(":"))
        return low, high
    return tuple(text.split(","))


def _personalise(options: argparse.Namespace) -> None:
    if options.new and options.person is None:
        raise InputError("--new needs --person, to say whose model to make.")
    dataset, settings = prepare(options)
    conditions = (each.partition("=") for each in options.cohort)
    cohort = {
        spelled_as(name, traits_of(dataset)): _condition(text) for name, _, text in conditions
    }
    nearest = {"method": "nearest", "neighbours": options.neighbours}
    who = {None: {}, "all": {"method": "cohort"}}.get(options.neighbours, nearest)
    chosen = Personalising().changed(who | {"cohort": cohort})
    if options.person is None:
        with workers_at(options.cluster) as workers:
            result = compare_with_global(dataset, settings, chosen, progress_line(), workers)
        show_evaluation(options, result)
        return
    how = dataset.recipe or RecipeOverrides()
    new = read_files(options.new, how, predicting=True) if options.new else None
    personal = personalise(dataset, options.person, settings, chosen, new, progress_line())
    facts: dict[str, Any] = {
        "neighbours": personal.neighbourhood.people.tolist(),
        "weights": personal.neighbourhood.weights,
        "classes": personal.prediction.classes,
        "outputs": personal.risk.tolist(),
    }
    facts["rivals"] = {
        name: said.outputs.mean(axis=0).tolist() for name, said in personal.rivals.items()
    }
    facts["details"] = details_of(personal.own, 0)
    lines = [
        personal_words.describe_details(personal),
        *aligned(personal_words.risk_rows(personal)),
    ]
    lines += [personal_words.describe_person(personal), personal_words.describe_likeness(personal)]
    show(options, facts, lines)


def _cohorts(options: argparse.Namespace) -> None:
    dataset, settings = prepare(options)
    scored = options.measure == cohorts.PERFORMANCE
    result = evaluate(dataset, settings, Comparison.NONE, progress_line()) if scored else None
    title, measure = cohorts.measure_of(dataset, options.measure, result)
    found = cohorts.compare_cohorts(dataset, options.by, measure, cohorts.bands_in(options.bands))
    facts = {"measure": title, "differences": list(map(asdict, found))}
    show(options, facts, [title, *aligned(summaries.cohort_table(found))])
