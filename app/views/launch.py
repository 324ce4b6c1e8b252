"""Starts the application."""

import os
import sys
from pathlib import Path

from ..engine.errors import InputError


def run_window(path: Path | None) -> int:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise InputError("The window needs a display. Without one, see neucube-gui --help.")
    from .application import create_application, open_window

    application = create_application()
    window = open_window()
    if path is not None:
        window.session.open(path)
    return application.exec()
