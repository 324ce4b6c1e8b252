"""inspect, evaluate, train, predict, teach and report."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.errors import InputError, listing
from ..engine.evaluation.cross_validation import evaluate
from ..engine.evaluation.executors import workers_at
from ..engine.evaluation.fit_and_score import Comparison
from ..engine.events.course import Course
from ..engine.importing.load import read_for_prediction
from ..engine.importing.load_labelled import read_as_class, read_labelled
from ..engine.model.model import Model
from ..engine.model.stages import partial_fit
from ..engine.model.steps import Step
from ..engine.model.teaching import Lesson
from ..engine.outlook.forecasts import Forecasts, has_forecasts
from ..engine.reporting import summaries
from ..engine.reporting.event_tables import (
    bids_text,
    event_facts,
    required_courses,
    save_events,
)
from ..engine.reporting.forecast_tables import describe_threshold_of, score_facts, score_tables
from ..engine.reporting.prediction_tables import (
    csv_text,
    describe_declined,
    describe_reading,
    outlook_columns,
    overall_columns,
    prediction_columns,
    rows_of,
    save_csv,
    subject_columns,
)
from ..engine.storage.m1.cube import open_any_model
from ..engine.storage.model_file import MODEL_SUFFIX, is_model_file, load_model, save_model
from ..engine.storage.settings_file import save_settings
from ..engine.storage.study_file import is_study_file, load_study
from ..engine.studies.permutation import permutation_test
from ..engine.workflow.workflow import Workflow
from .options import (
    Commands,
    add_cluster_option,
    add_import_options,
    add_recipe_options,
    prepare,
    read_data,
    recipe_answers,
)
from .output import aligned, note, progress_line, show, show_evaluation

_COMPARISONS = {comparison.name.lower(): comparison for comparison in Comparison}


def add_commands(commands: Commands) -> None:
    inspect = commands.add("inspect", _inspect, "show what data, a model or a study hold", "data")
    add_import_options(inspect)
    inspect.add_argument(
        "--save-recipe", dest="output", type=Path, metavar="FILE", help="to edit, or for --recipe"
    )
    validate = commands.training("evaluate", _evaluate, "cross-validated scores beside baselines")
    validate.add_argument("--baselines", choices=_COMPARISONS, default="basic")
    validate.add_argument(
        "--permutations", type=int, default=0, metavar="N", help="also run a permutation test"
    )
    add_cluster_option(validate)
    train = commands.training("train", _train, "train on all samples and save the model", False)
    predict = commands.add(
        "predict", _predict, "predict samples with a saved model", "model", "data"
    )
    extend = commands.add("teach", _teach, "add samples and classes to a model", "model", "data")
    rows = predict.add_mutually_exclusive_group()
    rows.add_argument(
        "--overall", action="store_true", help="one row for each recording or subject"
    )
    rows.add_argument("--events", action="store_true", help="one row for each event, as in BIDS")
    help = "only the coming steps of a forecast, the most likely outbreaks first"
    rows.add_argument("--outlook", action="store_true", help=help)
    help = "give a forecast's chance of passing this value"
    predict.add_argument("--threshold", type=float, metavar="VALUE", help=help)
    for parser in (train, predict):
        help = "answer with the class to detect from this risk, such as 0.2"
        parser.add_argument("--risk-threshold", type=float, metavar="RISK", help=help)
    for parser in (predict, extend):
        add_recipe_options(parser)
    validate.add_argument("--overall", action="store_true", help="with -o, a row for each subject")
    extend.add_argument(
        "--label", metavar="CLASS", help="the class of all these files: the model's, or a new one"
    )
    help = "also teach recordings without marks, and samples unlike all that the model knows"
    extend.add_argument("--anyway", action="store_true", help=help)
    report = commands.training("report", _report, "write methods, scores and figures as HTML")
    for parser, name, help in (
        (validate, "FILE", "save the predictions"),
        (predict, "FILE", "default: print CSV"),
        (train, "MODEL", ""),
        (extend, "MODEL", ""),
        (report, "FILE.html", ""),
    ):
        parser.add_argument("-o", "--output", type=Path, metavar=name, help=help, required=not help)
    for parser, kind in (
        (inspect, ".json"),
        (train, MODEL_SUFFIX),
        (extend, MODEL_SUFFIX),
        (report, ".html"),
    ):
        parser.set_defaults(writes=(kind,))


def _inspect_saved(options: argparse.Namespace, path: Path) -> None:
    if options.output or len(options.data) > 1:
        raise InputError(f"“{path.name}” is not data. Name it alone, without --save-recipe.")
    kind = "study" if is_study_file(path) else "model"
    flow = load_study(path).workflow if kind == "study" else Workflow.of_model(load_model(path))
    (verdict, basis), lines = summaries.describe_score(flow), summaries.describe_workflow(flow)
    facts: dict[str, Any] = {"kind": kind, "verdict": verdict, "variables": flow.variables}
    if (model := flow.model) is not None:
        facts |= {"classes": model.classes, "time_points": model.time_points}
        facts |= {"sampling_rate": model.sampling_rate, "choices": model.choices}
        facts |= {"positive_class": model.positive_class, "threshold": model.threshold}
        lines += ["", *aligned(list(map(list, model.score.table)))] if model.score else []
    if flow.dataset is not None:
        facts |= summaries.data_facts(flow.dataset)
        lines += ["", *filter(None, (verdict, basis))]
    show(options, facts | {"settings": flow.settings.model_dump(mode="json")}, lines)


def _inspect(options: argparse.Namespace) -> None:
    if is_study_file(path := options.data[0]) or is_model_file(path):
        _inspect_saved(options, path)
        return
    dataset = read_data(options)
    if options.output:
        if dataset.recipe is None:
            raise InputError("Only tables and recordings have a recipe. Leave out --save-recipe.")
        save_settings(dataset.recipe, options.output)
    show(options, summaries.data_facts(dataset), summaries.describe_data(dataset))


def _evaluate(options: argparse.Namespace) -> None:
    if options.overall and not options.output:
        raise InputError("--overall says what -o saves. Add -o FILE, or leave it out.")
    dataset, settings = prepare(options)
    baselines = _COMPARISONS[options.baselines]
    with workers_at(options.cluster) as workers:
        result = evaluate(dataset, settings, baselines, progress_line(), workers)
    if options.output:
        columns = prediction_columns(dataset, result.prediction, result.tested)
        if options.overall and not (columns := subject_columns(dataset, result)):
            raise InputError("No subject has several samples. Leave out --overall.")
        save_csv(rows_of(columns), options.output)
    lines, facts = list[str](), dict[str, Any]()
    if options.permutations > 0:
        test = permutation_test(dataset, settings, options.permutations, progress_line())
        lines, facts = [test.description], {"p_value": test.p_value}
    if has_forecasts(dataset):
        held_out = Forecasts.by_horizon(dataset, result.prediction, result.tested)
        facts |= score_facts(held_out)
        lines += ["", f"An outbreak is a value above {describe_threshold_of(held_out)}."]
        for table in score_tables(held_out).values():
            lines += ["", *aligned(table)] * (len(table) > 2)
    show_evaluation(options, result, *lines, **facts)


def _train(options: argparse.Namespace) -> None:
    dataset, settings = prepare(options)
    trained = Workflow(dataset, settings).run(Step.TRAIN_CLASSIFIER, progress_line())
    model = _with_threshold(trained.required_model, options)
    if trained.advice:
        note(trained.advice)
    save_model(model, options.output)
    facts = {"model": str(options.output), "task": dataset.task, "choices": model.choices}
    lines = [*model.choices, summaries.describe_threshold(model), f"Saved {options.output}"]
    show(options, facts | {"threshold": model.threshold}, list(filter(None, lines)))


def _with_threshold(model: Model, options: argparse.Namespace) -> Model:
    risk = options.risk_threshold
    return model if risk is None else model.with_threshold(risk)


def _warning_above(model: Model, threshold: float | None) -> Model:
    if threshold is None:
        return model
    recipe = model.recipe
    slides = recipe and recipe.windows.layout == "sliding" and recipe.windows.horizon
    if model.classes or recipe is None or not slides:
        raise InputError(
            "Only a table's forecast of a value, from sliding windows, can take --threshold. "
            "Leave it out."
        )
    changes = {"windows.threshold": threshold, "windows.threshold_of": "all"}
    return replace(model, recipe=recipe.changed(changes))


def _predict(options: argparse.Namespace) -> None:
    model = open_any_model(options.model, options.data)
    model = _warning_above(_with_threshold(model, options), options.threshold)
    dataset = read_for_prediction(
        options.data, model.reading_with(recipe_answers(options)), progress_line()
    )
    prediction = model.predict(dataset, progress=progress_line())
    for remark in filter(None, (describe_reading(dataset), describe_declined(dataset, prediction))):
        note(remark)
    if options.events:
        _show_events(options, required_courses(model, dataset, prediction))
        return
    table = overall_columns if options.overall else prediction_columns
    columns = (outlook_columns if options.outlook else table)(dataset, prediction)
    if not columns:
        raise InputError(
            "These samples have no subjects, or each has an answer of its own, as in a forecast. "
            "Leave out --overall."
        )
    header, *rows = rows_of(columns)
    if options.output:
        save_csv([header, *rows], options.output)
        note(f"Saved {options.output}")
    if options.json:
        named = (dict(zip(header, row, strict=True)) for row in rows)
        answers = [row | {"problem": row.get("problem") or None} for row in named]
        print(json.dumps({"predictions": answers, "threshold": model.threshold}))
    elif not options.output:
        print(csv_text([header, *rows]), end="")


def _show_events(options: argparse.Namespace, courses: list[Course]) -> None:
    if options.output:
        save_events(courses, options.output)
        note(f"Saved {options.output}")
    if options.json:
        threshold = None if courses[0].quiet is None else courses[0].threshold
        print(json.dumps({"events": event_facts(courses), "threshold": threshold}))
    elif not options.output:
        print(bids_text(courses), end="")


def _teach(options: argparse.Namespace) -> None:
    model = open_any_model(options.model)
    reader = model.reading_with(recipe_answers(options))
    if options.label is not None:
        dataset = read_as_class(options.data, reader, options.label, progress_line())
    else:
        dataset, unknown = read_labelled(options.data, reader, progress_line())
        if unknown:
            raise InputError(
                f"The folder {listing(unknown)} is not one of the model's classes "
                f"({listing(model.classes)}). Say which class the files belong to with --label; "
                "a new name adds a class."
            )
    lesson = Lesson.of(model, dataset)
    if lesson.doubts and not options.anyway:
        raise InputError(f"{' '.join(lesson.doubts)} If the files are right, add --anyway.")
    if lesson.left_out:
        note(lesson.left_out)
    model = partial_fit(model, lesson.samples, progress_line())
    save_model(model, options.output)
    show(options, {"classes": model.classes}, [model.choices[-1], f"Saved {options.output}"])


def _report(options: argparse.Namespace) -> None:
    from ..views.export.report import report_without_window

    verdict = report_without_window(Workflow(*prepare(options)), options.output, progress_line())
    show(options, {"verdict": verdict}, [verdict, f"Saved {options.output}"])
