"""Redraws the manual's pictures of the main window and its analyses, from simulated data.

xvfb-run -s "-screen 0 1366x768x24" uv run scripts/screenshots.py
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from neucube_gui.engine.importing.examples import simulated_clinic, simulated_traps
from neucube_gui.views.dialogs.reasons import ReasonsDialog
from neucube_gui.views.export.panels import findings_figure
from neucube_gui.views.widgets.turns import at_once

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from neucube_gui import make_dataset  # noqa: E402
from neucube_gui.engine.importing.examples import simulated_eeg, simulated_outbreak  # noqa: E402
from neucube_gui.engine.workflow.workflow import Workflow  # noqa: E402
from neucube_gui.views.window.application import create_application, open_window  # noqa: E402
from support import planted  # noqa: E402
from support.no_signal import people, write_visits  # noqa: E402
from support.user import User  # noqa: E402
from support.walkthroughs import Importer  # noqa: E402


def save(user, name, widget=None):
    user.wait()
    keep(user.screenshot(widget), name)


def keep(picture, name):
    picture.save(str(path := ROOT / f"docs/images/{name}.png"))
    Image.open(path).convert("RGB").quantize(
        255, Image.Quantize.MAXCOVERAGE, 2, dither=Image.Dither.NONE
    ).save(path, optimize=True)


def start(user, dataset):
    user.window.session.keep(Workflow(dataset))
    user.run_all()


def findings(user, home):
    start(user, simulated_clinic())
    user.page("Of the finding")
    save(user, "window-eeg")
    figure = at_once(findings_figure(user.workflow).image(1100))
    keep(figure, "findings-figure")
    new = simulated_clinic(1)[np.arange(6, 12)]
    np.savez(home / "new.npz", X=new.values, channels=new.variables, subject=new.groups, sfreq=128)
    user.file_command(home / "new.npz", "Run", "Predict a file…")
    user.click("Why?")
    save(user, "why", dialog := user.window.findChild(ReasonsDialog))
    dialog.close()
    start(user, replace(planted.forecast(planted.weather(0, 0, 5, 0.5)), title="Simulated weather"))
    user.page("Of the finding")
    save(user, "forecast-findings")


def forecasts(user):
    start(user, simulated_traps())
    save(user, "forecast")
    user.page("Warnings")
    save(user, "forecast-warnings")


def inside(user):
    start(user, simulated_eeg())
    bench = user.window.workbench
    for name, content, tab, selection in (
        ("encoding", "Connections", "Encoding", {}),
        ("weight-change", "Weight change", "ROC", {}),
        ("playback", "Playback", "Playback", {"variable": 3, "step": 60}),
        ("activation", "Activation level", "Spikes emitted", {"variable": None}),
        ("neuron", "One neuron's links", "Neuron", {"neuron": 400}),
        ("output-weights", "Output weights", "Information", {"neuron": None, "sample": 2}),
        ("first-spikes", "First-spike order", "By sample", {}),
    ):
        user.window.selection.select(**selection)
        user.choose(bench.cube.content, content)
        user.tab(bench.side, "Output layer")
        user.page(tab)
        save(user, name)
    user.choose(bench.cube.content, "Connections")

    def show_mapping(dialog):
        save(user, "mapping", dialog)
        dialog.reject()

    user.next_dialog(show_mapping)
    user.menu("Analyse", "Input mapping…")
    dialog = user.analyse("Network analysis")
    for place, name in enumerate(("clusters", "interactions", "routes", "regions")):
        dialog.tabs.setCurrentIndex(place)
        user.window.selection.select(variable=3 if name == "routes" else None)
        save(user, name, dialog)
    dialog.close()


def studies(user):
    start(user, simulated_outbreak())
    for name, title, starter in (
        ("matters", "What matters", "Find what matters"),
        ("early", "How early, how accurate", "Predict early"),
        ("personal", "Personalised modelling", "Make this person's model"),
        ("optimiser", "Optimiser", "Start"),
    ):
        dialog = user.analyse(title)
        if name == "optimiser":
            user.type(user.setting("trials", dialog), 10)
        user.click(starter, dialog)
        save(user, name, dialog)
        dialog.close()


def clinical(user, home):
    random = np.random.default_rng(0)
    values, _, person = people(random, 120, 4)
    ill = (random.random(120) < 0.25)[person]
    values[ill, :, 0] += 1.6
    labels, groups = np.where(ill, "ill", "well"), np.char.mod("P%03d", person + 1)
    start(user, make_dataset(values, labels, groups=groups, title="Simulated patients"))
    for name, tab in (("by-subject", "By subject"), ("risk", "Risk")):
        user.page(tab)
        save(user, name)
    user.window.session.open(
        write_visits(random, home / "simulated", "{label}/{surname}_visit{visit}")
    )
    at = Importer(user)
    user.tab(at.preview.tabs, "People")
    save(user, "who-is-who", at.dialog)
    at.dialog.reject()


with tempfile.TemporaryDirectory() as home:
    os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
    application, person = create_application(), User(open_window())
    person.wait()
    findings(person, Path(home))
    forecasts(person)
    inside(person)
    studies(person)
    clinical(person, Path(home))
    person.window.shut_down()
