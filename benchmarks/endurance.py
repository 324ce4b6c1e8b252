"""10,000 seeded random actions in the real window, watching its memory. Needs a display."""

import gc
import logging
import os
import sys
import tempfile
from pathlib import Path

import psutil
from common import report
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from neucube_gui.views.window.application import create_application, open_window
from support.monkey import Monkey
from support.user import User

with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
    os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    application, user, faults = create_application(), User(open_window()), []
    sys.excepthook = lambda *problem: logging.error("In a slot", exc_info=problem)
    logging.getLogger().addFilter(lambda record: faults.append(record) or True)
    monkey = Monkey(user, Path(folder), seed=int(sys.argv[1]) if sys.argv[1:] else 0)
    for _ in range(10):
        monkey.run(1000)
        for dialog in user.window.findChildren(QDialog):
            dialog.close()
        user.wait()
        gc.collect()
        size, widgets = psutil.Process().memory_info().rss / 1e6, len(QApplication.allWidgets())
        report(
            f"After {monkey.done:,} actions",
            f"{size:.0f} MB, {widgets} widgets, {len(gc.get_objects())} objects",
        )
    report(f"Faults, with {monkey.checked} results recomputed", str(len(faults)), "0", not faults)
    user.window.shut_down()
