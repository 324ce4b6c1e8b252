"""locate, and the check of an installation."""

import argparse
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from .options import add_command
from .output import aligned, show

_LARGEST_HEAD_ERROR = 2


def add_commands(commands: Any) -> None:
    locate = add_command(
        commands, "locate", _locate, "the direction of the sound in a stereo file", "wav"
    )
    locate.add_argument("--lookup", type=Path, metavar="FILE", help="SOFA, .npz or a head profile")
    locate.add_argument("--window", type=float, metavar="SECONDS")
    add_command(commands, "check", _check, "run an example in the window, and the simulated head")


def _locate(options: argparse.Namespace) -> None:
    from ..hardware.localisation.wav_file import locate_file

    windows = locate_file(options.wav, options.lookup, options.window)
    rows = [
        [
            f"{w['start']:.2f}",
            "none" if w["azimuth"] is None else f"{w['azimuth']:.1f}",
            f"{w['confidence']:.2f}",
        ]
        for w in windows
    ]
    show(
        options,
        {"windows": windows},
        aligned([["Start (s)", "Azimuth (degrees, right +)", "Confidence"], *rows]),
    )


def _check(options: argparse.Namespace) -> None:
    from ..hardware.simulation.run import final_error
    from ..views.window.launch import run_example

    (verdict, opengl), error = run_example(), final_error()
    if error > _LARGEST_HEAD_ERROR:
        raise InputError(
            f"The simulated head missed by {error:.0f} degrees. Install the app again."
        )
    lines = [
        f"The example ran: {verdict}",
        "The cube is drawn with OpenGL." if opengl else "There is no OpenGL, so the cube is 2D.",
        f"The simulated head ended {error:.1f} degrees from the speaker.",
    ]
    show(options, {"example": verdict, "opengl": opengl, "head_error": error}, lines)
