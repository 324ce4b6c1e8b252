"""monitor."""

import argparse
import json
import math
from contextlib import closing
from pathlib import Path

from ..common.errors import InputError
from ..engine.model.model import Model
from ..engine.monitoring.feed import Feed
from ..engine.storage.m1.cube import open_any_model
from .options import Commands, add_recipe_options, recipe_answers
from .output import note

_STREAM = "lsl:"


def add_commands(commands: Commands) -> None:
    summary = "watch a source, with one JSON line for each new window; for research only"
    parser = commands.add("monitor", _monitor, summary, "model")
    parser.add_argument("source", metavar="SOURCE", help="a recording, a growing table or lsl:NAME")
    pace = parser.add_mutually_exclusive_group()
    help = "replay a file without waiting, and then end"
    pace.add_argument("--fast", dest="speed", action="store_const", const=math.inf, help=help)
    pace.add_argument("--speed", type=float, metavar="TIMES", help="replay it this much faster")
    parser.add_argument("--network", action="store_true", help="seek the stream on the network too")
    parser.add_argument("--log", type=Path, metavar="FILE", help="add risks and alarms to this CSV")
    parser.add_argument("--alarm-for", metavar="CLASS", help="default: the class to detect")
    help = "raise the alarm when a value is likely to pass this"
    parser.add_argument("--threshold", type=float, metavar="VALUE", help=help)
    help = "raise the alarm from this risk, such as 0.2"
    parser.add_argument("--risk-threshold", type=float, metavar="RISK", help=help)
    add_recipe_options(parser)


def _monitor(options: argparse.Namespace) -> None:
    from ..engine.monitoring.log import Log
    from ..engine.monitoring.rule import AlarmRule
    from ..engine.monitoring.watch import Watch

    model = open_any_model(options.model).reading_with(recipe_answers(options))
    rule = AlarmRule.of(model, options.alarm_for, options.threshold, options.risk_threshold)
    log = options.log and Log(options.log)
    if not rule.title:
        note(f"Nothing raises an alarm. Give {'--alarm-for' if model.classes else '--threshold'}.")
    told = ""
    with closing(_feed(model, options)) as feed, closing(Watch(model, feed, rule, log)) as watch:
        while not feed.finished:
            for reading in watch.step():
                print(json.dumps(reading.facts), flush=True)
            if (remark := (log and log.fault) or feed.remark) != told:
                note(told := remark)


def _feed(model: Model, options: argparse.Namespace) -> Feed:
    from ..engine.monitoring.sources import is_table, open_file
    from ..engine.monitoring.stream import Stream

    source, speed = options.source, options.speed
    if speed is not None and not speed > 0:
        raise InputError("The speed must be above 0. Give --speed 1 for real time.")
    if not source.lower().startswith(_STREAM):
        return open_file(model, Path(source), speed or (None if is_table(Path(source)) else 1))
    if speed is not None or source.lower() == _STREAM:
        raise InputError("Give a stream as lsl:NAME, and without --fast or --speed.")
    return Stream(model, source[len(_STREAM) :], options.network)
