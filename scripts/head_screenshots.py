"""Takes the pictures of the Head tab for the manual: uv run python scripts/head_screenshots.py"""

import gc
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings

from neucube_gui.hardware.control.controller import Mode
from neucube_gui.views.widgets.theme import apply_theme
from neucube_gui.views.window.application import create_application
from neucube_gui.views.window.main_window import MainWindow

PROJECT = Path(__file__).parents[1]
sys.path.insert(0, str(PROJECT / "tests"))

from support.display import virtual_display  # noqa: E402
from support.head_window import Demonstrator  # noqa: E402
from support.user import pause  # noqa: E402


def photograph(folder):
    window = MainWindow()
    window.show()
    user = Demonstrator(window)
    tab = window.head
    apply_theme("Light")
    user.click("Start")
    for direction in (45, -50, 20):
        user.type(tab.room.direction, direction)
        user.wait_until(lambda at=direction: abs(tab.link.facing.pan - at) < 1)
        pause(1500)
    user.wait_until(lambda: tab.link.status.mode == Mode.TRACKING)
    user.screenshot().save(str(folder / "head-tab.png"))

    user.click("Stop")
    user.type(tab.room.direction, 0)
    apply_theme("Dark")
    user.tab(tab.side, "Settings")
    user.tab(tab.below, "Hearing maps")
    pause(1500)
    user.screenshot().save(str(folder / "head-maps.png"))
    window.shut_down()


if __name__ == "__main__":
    with virtual_display(), TemporaryDirectory() as settings:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        gc.disable()  # Qt's objects must not be collected on another thread
        application = create_application()
        (images := PROJECT / "docs" / "images").mkdir(parents=True, exist_ok=True)
        photograph(images)
