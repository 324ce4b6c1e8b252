"""Options that several commands share, and the data and settings that they name."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, get_args

from ..common.errors import InputError, UnclearDates, UnknownRate, listing
from ..common.settings import declared_settings
from ..engine.data.dataset import Dataset
from ..engine.data.make_dataset import with_positive_class
from ..engine.data.recipe import FOR_ANY_DATA, Recipe, RecipeOverrides, Role
from ..engine.data.targets import Task
from ..engine.importing.load import are_raw, read_files
from ..engine.readers.formats import RECORDINGS, SAMPLE_SETS, TABLES
from ..engine.reporting import summaries
from ..engine.snn.settings import Preset, Settings
from ..engine.storage.m1.parameters import read_any_settings
from ..engine.storage.model_file import MODEL_SUFFIX
from ..engine.storage.settings_file import read_recipe
from ..engine.storage.study_file import STUDY_SUFFIX
from .output import note, progress_line

_RECIPE = dict(declared_settings(Recipe))
_COLUMN_OPTIONS: dict[str, tuple[Role, str]] = {
    "target": ("target", "what to predict"),
    "time": ("time", "when each row was measured; repeat it for year and week"),
    "group": ("subject", "the subject or site"),
    "whose": ("person", "whose each visit or recording is"),
    "centre": ("centre", "the hospital, farm or year to hold out whole"),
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
    "axes": ("reading.axes", str, "ORDER"),
    "rate": ("signals.recorded_rate", float, "HERTZ"),
    "epoch": ("signals.length", float, "SECONDS"),
}

_READ = (*TABLES, *RECORDINGS)
_KNOWN_ENDINGS = (*_READ, *SAMPLE_SETS, MODEL_SUFFIX, STUDY_SUFFIX, ".pdf", ".docx")

Run = Callable[[Namespace], None]


class Commands:
    def __init__(self, parser: ArgumentParser) -> None:
        self.parsers = parser.add_subparsers(metavar="COMMAND", required=True, prog=parser.prog)

    def add(self, name: str, run: Run, summary: str, *paths: str) -> ArgumentParser:
        parser: ArgumentParser = self.parsers.add_parser(name, help=summary, description=summary)
        for path in paths:
            count = "+" if path == "data" else None
            parser.add_argument(path, type=Path, metavar=path.upper(), nargs=count)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.set_defaults(run=run, writes=(".csv", ".tsv", ".tab", ".txt"))
        return parser

    def training(self, name: str, run: Run, summary: str, folds: bool = True) -> ArgumentParser:
        """Adds a command that trains on data."""
        parser = self.add(name, run, summary, "data")
        add_import_options(parser)
        parser.add_argument("--preset", choices=get_args(Preset))
        help = "JSON, as the window saves"
        parser.add_argument("--settings", type=Path, metavar="FILE", help=help)
        parser.add_argument("--seed", type=int, metavar="N")
        help = "change one setting, such as cube.reach=0.5 (see docs/settings.md)"
        add_repeated(parser, "--set", "NAME=VALUE", help)
        if folds:
            help = "default 5; 1 leaves one out"
            parser.add_argument("--folds", type=int, metavar="K", help=help)
        return parser


def add_repeated(parser: Any, option: str, metavar: str, help: str = "may repeat") -> None:
    parser.add_argument(option, action="append", default=[], metavar=metavar, help=help)


def add_cluster_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cluster", default="", metavar="ADDRESS", help="a Dask scheduler that you trust"
    )


def add_recipe_options(parser: Any, options: Iterable[str] = ("date-order", "rate")) -> None:
    """By default, what a new file may leave open, though the model has a recipe."""
    for option in options:
        path, kind, name = _RECIPE_OPTIONS[option]
        parser.add_argument(f"--{option}", type=kind, metavar=name, help=_RECIPE[path].help)


def recipe_answers(options: Namespace) -> dict[str, object]:
    """What was said of those open questions, as changes to the recipe."""
    given = {UnclearDates.path: options.date_order, UnknownRate.path: options.rate}
    return {path: value for path, value in given.items() if value is not None}


def add_import_options(parser: ArgumentParser) -> None:
    parser.add_argument("--task", choices=get_args(Task), help="default: decided by the targets")
    parser.add_argument("--positive", metavar="CLASS", help="of two classes, the one to detect")
    group = parser.add_argument_group("tables and recordings (see docs/importing.md)")
    for option, (_, help) in _COLUMN_OPTIONS.items():
        add_repeated(group, f"--{option}", "COLUMN", help)
    add_recipe_options(group, _RECIPE_OPTIONS)
    add_repeated(group, "--header", "NAME", "a cell of the row that names the columns; may repeat")
    help = "what names a person: file, folder, or parts of the files' names such as 2 or 1,3"
    group.add_argument("--people", metavar="WHAT", help=help)
    group.add_argument("--recipe", type=Path, metavar="FILE", help="as the import dialog saves it")
    help = "change one choice of the recipe, such as windows.layout=crossover"
    add_repeated(group, "--import", "NAME=VALUE", help)


def assignments(words: Sequence[str]) -> dict[str, Any]:
    changes = {}
    for assignment in words:
        name, _, text = assignment.partition("=")
        try:
            changes[name] = json.loads(text)
        except json.JSONDecodeError:
            changes[name] = text
    return changes


def _overrides(options: Namespace) -> RecipeOverrides:
    given = vars(options)
    roles = {name: role for option, (role, _) in _COLUMN_OPTIONS.items() for name in given[option]}
    changes = {
        path: value
        for option, (path, *_) in _RECIPE_OPTIONS.items()
        if (value := given[option.replace("-", "_")]) is not None
    }
    if options.people is not None and options.people[:1].isdecimal():
        changes |= {"signals.subjects": "parts", "signals.name_parts": options.people.split(",")}
    elif options.people is not None:
        changes["signals.subjects"] = options.people
    if options.header:
        changes["reading.headers"] = options.header
    if options.threshold is not None:
        changes["windows.outcome"] = "above"
    if options.epoch is not None and options.recipe is None:
        changes["signals.epochs"] = "fixed"
    return RecipeOverrides(roles, changes | assignments(given["import"]))


def chosen_settings(options: Namespace, dataset: Dataset) -> Settings:
    changes = read_any_settings(options.settings, dataset.variables) if options.settings else {}
    if options.preset and changes.get("preset", options.preset) != options.preset:
        raise InputError(
            f"“{options.settings.name}” is for the preset {changes['preset']}. Leave out --preset."
        )
    typed = assignments(options.set)
    changes |= typed
    if options.seed is not None:
        changes["seed"] = options.seed
    if (folds := getattr(options, "folds", None)) == 1:
        changes["validation.scheme"] = "leave_one_out"
    elif folds is not None:
        changes |= {"validation.scheme": "folds", "validation.folds": folds}
    settings = Settings.of(options.preset, changes)
    for path, declared in declared_settings(Settings):
        if path in typed and not declared.applies(settings):
            needed = (f"{name}={listing(map(str, n))}" for name, n in declared.when.items())
            note(f"{path} plays no part here. It needs {' and '.join(needed)}.")
    return settings


def read_data(options: Namespace, shortened: bool = False) -> Dataset:
    """Samples that will be `shortened` are filtered so that their start knows nothing later."""
    overrides = _overrides(options)
    cutting = overrides.roles or overrides.changes.keys() - FOR_ANY_DATA
    if (options.recipe or cutting) and not are_raw(options.data):
        raise InputError(
            f"“{options.data[0]}” is cut into samples already. Leave out the import options."
        )
    if options.recipe and overrides.roles:
        raise InputError(
            "A recipe names its own columns. Leave out --recipe, or the column options."
        )
    how = read_recipe(options.recipe).changed(overrides.changes) if options.recipe else overrides
    dataset = read_files(options.data, how, options.task, progress_line())
    if dataset.recipe is not None and dataset.recipe.signals.looks_ahead and shortened:
        forward = dataset.recipe.changed({"signals.forward_only": True})
        dataset = read_files(options.data, forward, options.task, progress_line())
    return dataset if options.positive is None else with_positive_class(dataset, options.positive)


def prepare(options: Namespace, shortened: bool = False) -> tuple[Dataset, Settings]:
    dataset = read_data(options, shortened)
    settings = chosen_settings(options, dataset)
    ahead = dataset.recipe is not None and dataset.recipe.signals.looks_ahead
    if ahead and (settings.encoding.training_length < 1 or 0 < settings.validation.length < 1):
        dataset = read_data(options, shortened=True)
    lines = (summaries.describe_task(dataset), summaries.describe_people(dataset), *dataset.notes)
    note("\n".join(filter(None, lines)))
    return dataset, settings


def check_output(options: Namespace) -> None:
    """Fails before the work, not after it."""
    output = vars(options).get("output")
    if output is None:
        return
    if output.is_dir() or not output.resolve().parent.is_dir():
        raise InputError(f"“{output}” cannot be written. Name a file in a folder that exists.")
    inputs = [*options.data, *(vars(options).get(name) for name in ("model", "settings", "recipe"))]
    given, ending = {path.resolve() for path in inputs if path}, output.suffix.lower()
    if output.resolve() in given:
        raise InputError(f"“{output}” is one of this command's inputs. Choose another name.")
    if output.exists() and ending in _READ and given & {*output.resolve().parents}:
        raise InputError(
            f"“{output}” lies in a folder that this command reads, and may be data. Write it "
            "elsewhere."
        )
    if ending in _KNOWN_ENDINGS and ending not in options.writes:
        raise InputError(
            f"This command cannot write a {ending} file. Name it {output.stem}{options.writes[0]}."
        )
