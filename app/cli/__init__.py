"""The command line: arguments in, engine calls, text or JSON out."""

import argparse
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path

from ..common.errors import InputError, explain
from ..common.formats import APP_VERSION
from ..engine.snn.simulator.first_start import compile_simulator_alongside
from . import explaining, head, modelling, monitoring, studies
from .options import Commands, check_output
from .output import note


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = _parser()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # on Windows, a redirected one would be cp1252
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        if arguments is None:  # otherwise a script is calling
            # Threads share MNE's level, and one may restore it while another is at work.
            os.environ.setdefault("MNE_LOGGING_LEVEL", "ERROR")
            compile_simulator_alongside()
        if not words or (len(words) == 1 and words[0] not in commands and words[0][:1] != "-"):
            return _open_window(Path(words[0]) if words else None)
        options = parser.parse_args(words)
        check_output(options)
        options.run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; the final flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, MemoryError) as error:
        note(f"neucube-gui: {explain(error)}")
        return 2
    return 0


def _open_window(path: Path | None) -> int:
    if path is not None and not path.exists():
        raise InputError(f"“{path}” is neither a file nor a command. See neucube-gui --help.")
    from ..views.window.launch import run_window

    return run_window(path)


def _parser() -> tuple[argparse.ArgumentParser, Sequence[str]]:
    parser = argparse.ArgumentParser(
        prog="neucube-gui",
        usage="%(prog)s [PATH]\n       %(prog)s COMMAND ...",
        description="With no command, opens the window, and PATH (data, a model or a study) in it.",
    )
    parser.add_argument("--version", action="version", version=APP_VERSION)
    commands = Commands(parser)

    for module in (modelling, explaining, monitoring, studies, head):
        module.add_commands(commands)
    return parser, list(commands.parsers.choices)
