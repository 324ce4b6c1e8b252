"""locate, and the check of an installation."""

import argparse
from pathlib import Path

from ..common.errors import InputError
from .options import Commands
from .output import aligned, show

_LARGEST_HEAD_ERROR = 2


def add_commands(commands: Commands) -> None:
    locate = commands.add("locate", _locate, "the direction of the sound in a stereo file", "wav")
    locate.add_argument("--lookup", type=Path, metavar="FILE", help="SOFA, .npz or a head profile")
    locate.add_argument("--window", type=float, metavar="SECONDS")
    commands.add("check", _check, "run an example in the window, and the simulated head")


def _locate(options: argparse.Namespace) -> None:
    from ..hardware.localisation.wav_file import locate_file

    windows = locate_file(options.wav, options.lookup, options.window)
    table = [["Start (s)", "Azimuth (degrees, right +)", "Confidence"]]
    for window in windows:
        azimuth = "none" if window["azimuth"] is None else f"{window['azimuth']:.1f}"
        table.append([f"{window['start']:.2f}", azimuth, f"{window['confidence']:.2f}"])
    show(options, {"windows": windows}, aligned(table))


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
