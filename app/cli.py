"""The command line: arguments in, engine calls, text or JSON out."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args

from .engine.data.dataset import Dataset
from .engine.data.m1_saved import read_structs
from .engine.data.reading import are_raw, read_files, read_for_recall
from .engine.data.recipe import Recipe, Role, Wishes, recipe_from
from .engine.data.targets import Task
from .engine.declaration import declared_settings
from .engine.errors import InputError, explain
from .engine.progress import SILENT, Progress, Total
from .engine.snn.settings import Preset, Settings
from .engine.snn.stages import fit_model
from .engine.storage.m1_cube import M1_SUFFIXES, m1_model
from .engine.storage.m1_parameters import read_any_settings
from .engine.storage.model_file import is_model_file, load_model, save_model
from .engine.storage.settings_file import read_settings, save_settings
from .engine.storage.tables import csv_text, prediction_columns, rows_of, save_csv
from .engine.study import summaries
from .engine.study.evaluation import evaluate
from .engine.study.folds import Comparison

_COMPARISONS = {comparison.name.lower(): comparison for comparison in Comparison}
_RECIPE = dict(declared_settings(Recipe))
_COLUMN_OPTIONS: dict[str, tuple[Role, str]] = {
    "target": ("target", "what to predict"),
    "time": ("time", "when each row was measured; repeat it for year and week"),
    "group": ("subject", "the subject or site"),
    "input": ("input", "use a column that would be left out; may repeat"),
    "static": ("static", "one value for each subject; may repeat"),
    "ignore": ("ignore", "leave a column out; may repeat"),
}
_RECIPE_OPTIONS: dict[str, tuple[str, type, str]] = {
    "window": ("windows.length", int, "ROWS"),
    "horizon": ("windows.horizon", int, "ROWS"),
    "threshold": ("windows.threshold", float, "VALUE"),
    "missing": ("reading.missing", str, "MARKS"),
    "date-order": ("reading.date_order", str, "day|month"),
    "epoch": ("signals.length", float, "SECONDS"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = _parser()
    try:
        if not words or (len(words) == 1 and words[0] not in commands and words[0][:1] != "-"):
            return _open_window(Path(words[0]) if words else None)
        options = parser.parse_args(words)
        options.run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; the final flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, MemoryError) as error:
        _note(f"neucube-gui: {explain(error)}")
        return 2
    return 0


def _open_window(path: Path | None) -> int:
    if path is not None and not path.exists():
        raise InputError(f"“{path}” is neither a file nor a command. See neucube-gui --help.")
    from .views.launch import run_window

    return run_window(path)


def _parser() -> tuple[argparse.ArgumentParser, Sequence[str]]:
    parser = argparse.ArgumentParser(
        prog="neucube-gui",
        usage="%(prog)s [PATH]\n       %(prog)s COMMAND ...",
        description="With no command, opens the window, and PATH (data or a model) in it.",
    )
    parser.add_argument("--version", action="version", version=version("neucube-gui"))
    commands = parser.add_subparsers(metavar="COMMAND", required=True, prog="neucube-gui")

    def command(name: str, run: Any, summary: str, *paths: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        for path in paths:
            sub.add_argument(
                path, type=Path, metavar=path.upper(), nargs="+" if path == "data" else None
            )
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        sub.set_defaults(run=run)
        return sub

    inspect = command("inspect", _inspect, "show what was read", "data")
    validate = command("evaluate", _evaluate, "cross-validated scores beside baselines", "data")
    train = command("train", _train, "train on all samples and save the model", "data")
    predict = command("predict", _predict, "predict samples with a saved model", "model", "data")
    for sub in (inspect, validate, train):
        sub.add_argument("--task", choices=get_args(Task), help="default: decided by the targets")
        _add_import_options(sub)
    inspect.add_argument(
        "--save-recipe", dest="output", type=Path, metavar="FILE", help="to edit, or for --recipe"
    )
    for sub in (validate, train):
        _add_model_options(sub)
    validate.add_argument("--folds", type=int, metavar="K", help="default 5; 1 leaves one out")
    validate.add_argument("--baselines", choices=_COMPARISONS, default="basic")
    validate.add_argument("-o", "--output", type=Path, metavar="FILE", help="save predictions")
    train.add_argument("-o", "--output", type=Path, metavar="MODEL", required=True)
    predict.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: print CSV")
    return parser, list(commands.choices)


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", choices=get_args(Preset))
    parser.add_argument("--settings", type=Path, metavar="FILE", help="JSON, as the window saves")
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change one setting, such as cube.radius=3 (see docs/settings.md)",
    )


def _add_import_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tables and recordings (see docs/importing.md)")
    for option, (_, help) in _COLUMN_OPTIONS.items():
        group.add_argument(f"--{option}", action="append", default=[], metavar="COLUMN", help=help)
    for option, (path, kind, name) in _RECIPE_OPTIONS.items():
        group.add_argument(f"--{option}", type=kind, metavar=name, help=_RECIPE[path].help)
    group.add_argument("--recipe", type=Path, metavar="FILE", help="as the import dialog saves it")
    group.add_argument(
        "--import",
        dest="choices",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change one choice of the recipe, such as windows.layout=crossover",
    )


def _assignments(words: Sequence[str]) -> dict[str, Any]:
    changes = {}
    for assignment in words:
        name, _, text = assignment.partition("=")
        try:
            changes[name] = json.loads(text)
        except json.JSONDecodeError:
            changes[name] = text
    return changes


def _wishes(options: argparse.Namespace) -> Wishes:
    given = vars(options)
    roles = {name: role for option, (role, _) in _COLUMN_OPTIONS.items() for name in given[option]}
    changes = {
        path: value
        for option, (path, *_) in _RECIPE_OPTIONS.items()
        if (value := given[option.replace("-", "_")]) is not None
    }
    if options.threshold is not None:
        changes["windows.outcome"] = "above"
    if options.epoch is not None and options.recipe is None:
        changes["signals.epochs"] = "fixed"
    return Wishes(roles, changes | _assignments(options.choices))


def _settings(options: argparse.Namespace, dataset: Dataset) -> Settings:
    changes = read_any_settings(options.settings, dataset.variables) if options.settings else {}
    changes |= _assignments(options.set)
    if options.seed is not None:
        changes["seed"] = options.seed
    if (folds := getattr(options, "folds", None)) == 1:
        changes["validation.scheme"] = "leave_one_out"
    elif folds is not None:
        changes |= {"validation.scheme": "folds", "validation.folds": folds}
    return Settings.of(options.preset, changes)


def _read(options: argparse.Namespace) -> Dataset:
    wishes = _wishes(options)
    if (options.recipe or wishes != Wishes()) and not are_raw(options.data):
        raise InputError(
            f"“{options.data[0]}” is cut into samples already. Leave out the import options."
        )
    if options.recipe is None:
        return read_files(options.data, wishes, options.task, _progress())
    if wishes.roles:
        raise InputError(
            "A recipe names its own columns. Leave out --recipe, or the column options."
        )
    recipe = recipe_from(read_settings(options.recipe), options.recipe.name)
    return read_files(options.data, recipe.changed(wishes.changes), options.task, _progress())


def _prepare(options: argparse.Namespace) -> tuple[Dataset, Settings]:
    dataset = _read(options)
    settings = _settings(options, dataset)
    _note("\n".join([summaries.describe_task(dataset), *dataset.notes]))
    return dataset, settings


def _inspect(options: argparse.Namespace) -> None:
    _check_output(options)
    dataset = _read(options)
    if options.output:
        if dataset.recipe is None:
            raise InputError("Only tables and recordings have a recipe. Leave out --save-recipe.")
        save_settings(dataset.recipe, options.output)
    _show(options, summaries.data_facts(dataset), summaries.describe_data(dataset))


def _evaluate(options: argparse.Namespace) -> None:
    _check_output(options)
    dataset, settings = _prepare(options)
    result = evaluate(dataset, settings, _COMPARISONS[options.baselines], _progress())
    if options.output:
        columns = prediction_columns(dataset, result.prediction, result.tested)
        save_csv(rows_of(columns), options.output)
    table = _aligned(summaries.score_table(result))
    lines = [result.verdict, "", *table, "", *summaries.describe_method(result)]
    _show(options, summaries.evaluation_facts(result), lines)


def _train(options: argparse.Namespace) -> None:
    _check_output(options)
    dataset, settings = _prepare(options)
    model = fit_model(dataset, settings, _progress())
    save_model(model, options.output)
    facts = {"model": str(options.output), "task": dataset.task, "choices": model.choices}
    _show(options, facts, [*model.choices, f"Saved {options.output}"])


def _predict(options: argparse.Namespace) -> None:
    _check_output(options)
    if options.model.suffix.lower() in M1_SUFFIXES and not is_model_file(options.model):
        model, _ = m1_model(read_structs(options.model), options.model, options.data)
    else:
        model = load_model(options.model)
    dataset = read_for_recall(options.data, model, _progress())
    prediction = model.predict(dataset, progress=_progress())
    header, *rows = rows_of(prediction_columns(dataset, prediction))
    if options.output:
        save_csv([header, *rows], options.output)
        _note(f"Saved {options.output}")
    if options.json:
        print(json.dumps({"predictions": [dict(zip(header, row, strict=True)) for row in rows]}))
    elif not options.output:
        print(csv_text([header, *rows]), end="")


def _check_output(options: argparse.Namespace) -> None:
    """Fails before the work, not after it."""
    output = options.output
    if output is None:
        return
    if output.is_dir() or not output.resolve().parent.is_dir():
        raise InputError(f"“{output}” cannot be written. Name a file in a folder that exists.")
    inputs = [*options.data, *(vars(options).get(name) for name in ("model", "settings", "recipe"))]
    if any(path is not None and path.resolve() == output.resolve() for path in inputs):
        raise InputError(f"“{output}” is one of this command's inputs. Choose another name.")


def _show(options: argparse.Namespace, facts: dict[str, Any], lines: list[str]) -> None:
    print(json.dumps(facts) if options.json else "\n".join(lines))


def _aligned(table: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def _note(text: str) -> None:
    print(("\r\033[K" if sys.stderr.isatty() else "") + text, file=sys.stderr)


def _progress() -> Progress:
    if not sys.stderr.isatty():
        return SILENT
    total = Total()

    def show(gain: float, label: str) -> None:
        done = total.add(gain)
        text = f"{label} {done:.0%}" if done < 0.995 else ""
        print(f"\r\033[K{text}\r", end="", file=sys.stderr)

    return Progress(show)
