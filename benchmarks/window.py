"""The window: start-up, pauses during training, turning, and how soon each view appears.

Needs a display; without one, run it under `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import reference_data, report, seconds
from large_studies import write_nights
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.cube.display_modes import CONTENTS
from neucube_gui.views.dialogs.network import NetworkDialog
from neucube_gui.views.importing.dialog import ImportDialog
from neucube_gui.views.widgets.turns import awaits_turn
from neucube_gui.views.widgets.worker import Worker
from neucube_gui.views.window.application import create_application, open_window

FIRST_FRAME = """
import os
from PySide6.QtCore import QTimer
from neucube_gui import cli
from neucube_gui.views.panels.start_page import StartPage
StartPage.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
raise SystemExit(cli.main([]))
"""
FIRST_RESULT = """
import os
from neucube_gui import cli
from neucube_gui.engine.importing.examples import EXAMPLES
from neucube_gui.views.window import application
cli.compile_simulator_alongside()
program, window = application.create_application(), application.open_window(recover=False)
session = window.session
session.worker.settled.connect(lambda: session.workflow.evaluation and os._exit(0))
session.worker.failed.connect(lambda: os._exit(1))
session.open_example(EXAMPLES[0])
program.exec()
"""


def first_start(what, *arguments):
    """With nothing compiled yet, as after installing."""
    with tempfile.TemporaryDirectory() as cache:
        command, fresh = [sys.executable, *arguments], os.environ | {"NUMBA_CACHE_DIR": cache}
        took = [seconds(lambda: subprocess.check_output(command, env=fresh)) for _ in range(2)]
    report(f"{what}: later {took[1]:.1f} s; first start", f"{took[0]:.1f} s", "10 s", took[0] <= 10)


def spin(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def settle(window):
    """Until all is worked out, and every chart has been built and painted."""
    workers = window.findChildren(Worker)
    spin(1)
    while any(worker.busy for worker in workers) or awaits_turn(window):
        spin(3)
    spin(1)


@contextmanager
def pauses():
    """Collects the gaps between the ticks of a 5 ms timer."""
    ticks, gaps, timer = [time.perf_counter()], [], QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield gaps
    timer.stop()
    gaps += [later - earlier for earlier, later in pairwise([*ticks, time.perf_counter()])]


def train(window, what):
    with pauses() as gaps:
        took = seconds(lambda: (window.session.run_all(), settle(window)))
    assert not window.banner.isVisible(), window.banner.message.text()
    report(
        f"{what}: Run all took {took:.1f} s; longest pause",
        f"{1e3 * max(gaps):.0f} ms",
        "100 ms",
        max(gaps) <= 0.1,
    )


def turn(window, what, frames=90):
    view = window.workbench.cube.view

    def next_frame():
        view.set_camera(view.camera.turned(2, 0))
        view.repaint()
        QApplication.processEvents()

    rate = frames / seconds(lambda: [next_frame() for _ in range(frames)])
    report(f"{what}: turning", f"{rate:.0f} frames/s", "30", rate >= 30)


def views(window, what, limit):
    bench, times = window.workbench, {}

    def appear(name, show):
        times[name] = seconds(lambda: (show(), settle(window)))

    window.selection.select(neuron=700)
    settle(window)
    with pauses() as gaps:
        for content, title in CONTENTS.items():
            appear(title, lambda content=content: bench.cube.show_content(content))
        bench.cube.show_content("connections")
        settle(window)
        for page in bench.results.pages:
            appear(page.title, lambda page=page: bench.results.show_page(page))
        bench.results.setCurrentIndex(0)
        appear("Clusters", lambda: window.analysis.open_dialog(NetworkDialog))
        network = window.analysis.dialogs[NetworkDialog]
        appear("Clusters by spikes", lambda: network.basis.setCurrentIndex(1))
        for place in (1, 3, 2):
            appear(
                network.tabs.tabText(place), lambda place=place: network.tabs.setCurrentIndex(place)
            )
        for place in (1, 2):
            appear(
                network.route.itemText(place),
                lambda place=place: network.route.setCurrentIndex(place),
            )
        network.close()
        for control in (network.basis, network.tabs, network.route):
            control.setCurrentIndex(0)
    slow = sorted(times, key=times.get, reverse=True)
    print("   ", ", ".join(f"{name} {times[name]:.2f}" for name in slow[:6]))
    report(
        f"{what}: slowest of {len(times)} views",
        f"{times[slow[0]]:.2f} s",
        f"{limit} s",
        times[slow[0]] <= limit,
    )
    report(
        f"{what}: longest pause meanwhile", f"{1e3 * max(gaps):.0f} ms", "100 ms", max(gaps) <= 0.1
    )


def scroll(window):
    """Through a simulated night of eight hours, with filters."""
    with tempfile.TemporaryDirectory() as folder:
        write_nights(Path(folder), 1)
        filters = RecipeOverrides(changes={"signals.high_pass": 0.5, "signals.low_pass": 35})
        window.session.import_again([Path(folder)], filters)
        for _ in range(3):
            settle(window)
        dialog = window.findChild(ImportDialog)
        viewer = dialog.preview.signal
        for page in (30, 300):
            viewer.seconds.setCurrentIndex(viewer.seconds.findText(f"{page} s"))
            places, times = np.random.default_rng(0).integers(viewer.time.maximum(), size=60), []
            with pauses() as gaps:
                for place in places.tolist():
                    times.append(seconds(lambda p=place: (viewer.time.setValue(p), settle(dialog))))
            what = f"Signal viewer, {page} s a page: {1e3 * np.median(times):.0f} ms a jump"
            report(
                f"{what}; longest pause", f"{1e3 * max(gaps):.0f} ms", "100 ms", max(gaps) <= 0.1
            )
        dialog.reject()


def main():
    took = seconds(lambda: subprocess.run([sys.executable, "-c", FIRST_FRAME], check=True), 5)
    report("From the command to the first frame", f"{took:.2f} s", "2 s", took <= 2)
    first_start("To the first example's result", "-c", FIRST_RESULT)
    wrist = reference_data() / "kedri/wrist_movement_eeg"
    first_start("The command evaluate", "-m", "neucube_gui", "evaluate", wrist)
    application, window = create_application(), open_window(recover=False)
    with pauses() as gaps:
        spin(200)
        took = seconds(lambda: settle(window))
    report(f"Warming up took {took:.1f} s; longest pause", f"{1e3 * np.max(gaps[10:]):.0f} ms")
    window.session.open(wrist)
    settle(window)
    large = {"cube.shape": "grid", "cube.grid": [27, 27, 28], "cube.inputs": "matching"}
    for size, changes, limit in (("brain", {}, 0.3), ("20,412 neurons", large, 3)):
        for preset in ("recommended", "m1"):
            window.session.change_settings({"preset": preset} | changes)
            settle(window)
            train(window, f"{preset}, {size}")
            for content in ("findings", "connections"):
                window.workbench.cube.show_content(content)
                settle(window)
                turn(window, f"{preset}, {size}, {content}")
            views(window, f"{preset}, {size}", limit)
    window.session.keep(
        Workflow(read_dataset(reference_data() / "eeg-alzheimer/ad_vs_control.npz"))
    )
    train(window, "Alzheimer's")
    turn(window, "Alzheimer's findings")
    window.workbench.cube.fill.toggle()
    settle(window)
    turn(window, "Alzheimer's findings, filling the window")
    scroll(window)
    window.shut_down()
    application.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        main()
