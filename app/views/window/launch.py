"""Starts the application."""

import os
import sys
from pathlib import Path

from ...common.errors import InputError


def run_window(path: Path | None) -> int:
    _require_display()
    from .application import create_application, open_window

    application = create_application()
    window = open_window()
    if path is not None:
        window.session.open(path)
    return application.exec()


def run_example() -> tuple[str, bool]:
    """Shows every tab, runs the first example, and returns its verdict and whether OpenGL works."""
    _require_display()
    from PySide6.QtCore import QTimer

    from ...engine.importing.examples import EXAMPLES
    from .application import create_application, open_window

    application, window = create_application(), open_window(recover=False)
    session = window.session
    faults: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: faults.append(error)
    for place in range(window.tabs.count()):
        window.tabs.setCurrentIndex(place)
    session.worker.settled.connect(lambda: session.busy or QTimer.singleShot(300, application.exit))
    session.open_example(EXAMPLES[0])
    application.exec()
    window.shut_down()
    if faults:
        raise InputError(f"A part of the window failed ({faults[0]!r}). Install the app again.")
    if session.workflow.evaluation is None:
        raise InputError(f"The example did not run. {window.banner.message.text()}")
    return session.workflow.evaluation.verdict, window.workbench.cube.view.uses_opengl


def _require_display() -> None:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise InputError("The window needs a display. Without one, see neucube-gui --help.")
