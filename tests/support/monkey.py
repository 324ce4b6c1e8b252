"""Works the real window at random, through whatever dialogs open."""

import random
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from neucube_gui.engine.data.recipe import RecipeOverrides
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.findings.explain import explain
from neucube_gui.engine.importing.examples import simulated_traps
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.monitoring.sources import open_file
from neucube_gui.engine.reporting.finding_words import describe_nothing, statements
from neucube_gui.engine.reporting.personal_words import describe_person
from neucube_gui.engine.storage.model_file import save_model
from neucube_gui.engine.studies.personalised import personalise
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.cube.view import CubeView
from neucube_gui.views.dialogs.personalised import PersonalDialog
from neucube_gui.views.panels.neuron_grid import NeuronGrid

from .monitoring import attack_model, open_monitor
from .raw_files import write_attacks
from .samples import opposite_cohorts, small, wave_dataset, waves, write_folder

_CONTROLS = (
    QAbstractButton,
    QComboBox,
    QAbstractSpinBox,
    QSlider,
    QTabBar,
    QAbstractItemView,
    CubeView,
    NeuronGrid,
)
_PATIENT_TURNS = 150  # after which long work is cancelled, as a person would


class Monkey:
    """Stays inside `folder`, and on the tab that it is given. It opens no device or stream."""

    def __init__(self, user, folder, seed):
        self.user, self.window, self.folder = user, user.window, folder
        self.random = random.Random(seed)
        self.done = self.checked = self._waited = 0
        self._goal, self._verified, self._verified_person, self._told = 0, None, None, None
        write_folder(folder / "classes", *waves(count=12, steps=20))
        write_folder(
            folder / "values", *waves(count=10, steps=12, variables=2, labels=(0.5, 2.5, 4))
        )
        write_folder(folder / "unlabelled", waves(count=3, steps=20)[0])
        save_model(fit_model(wave_dataset(steps=20), small("m1")), folder / "model.neucube")
        (folder / "junk.npz").write_text("junk")
        self.window.session.keep(Workflow(opposite_cohorts(10), small("recommended")))

    def start_forecast(self):
        self.window.session.keep(Workflow(simulated_traps(), small("recommended")).run_all())
        self.window.workbench.cube.fill.setChecked(False)
        self.user.page("Outlook")

    def start_timeline(self):
        self.window.session.keep(Workflow.of_model(attack_model()))
        self.window.session.predict(write_attacks(self.folder / "new.edf", (50,), marked=False))

    def start_viewer(self):
        path = write_attacks(self.folder / "marked.edf", (30, 100))
        self.window.session.import_again([path], RecipeOverrides())

    def start_monitor(self):
        path = write_attacks(self.folder / "live.edf", (10, 100), marked=False)
        tab = open_monitor(self.user, attack_model())
        self.user.wait()
        tab.source.speed_box.setValue(30)
        tab.link.start(attack_model(), tab.rule.rule, partial(open_file, path=path, speed=1))

    def run(self, actions):
        self._goal = self.done + actions
        QTimer.singleShot(0, self._turn)
        while self.done < self._goal:
            before = self.done
            self.user.wait_until(lambda before=before: self.done > before)
        self.user.wait_until(lambda: QApplication.activeModalWidget() is None)
        self.window.session.worker.cancel()
        self.user.wait()

    def _turn(self):
        modal = QApplication.activeModalWidget()
        if self.done >= self._goal:
            if modal is not None:
                QTimer.singleShot(5, self._turn)
                modal.close()
            return
        # Planned first, because an action may not return until its dialog has been answered.
        QTimer.singleShot(2, self._turn)
        session = self.window.session
        self._waited = self._waited + 1 if session.busy else 0
        if self._waited > _PATIENT_TURNS:
            session.worker.cancel()
        if session.busy and modal is None and self.random.random() < 0.9:
            return
        self.done += 1
        if isinstance(modal, QFileDialog):
            self._answer(modal)
        elif modal is None and self.random.random() < 0.15:
            self._check()
            self._command()
        else:
            shown = [d for d in self.window.findChildren(QDialog) if d.isVisible()]
            self._check_person()
            self._use(modal or self.random.choice([self.window, self.window, *shown[-3:]]))

    def _answer(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"saved{self.done}.{dialog.defaultSuffix()}"
        else:
            wanted = dialog.fileMode() == QFileDialog.FileMode.Directory
            path = self.random.choice(
                sorted(p for p in self.folder.iterdir() if p.is_dir() == wanted)
            )
        if self.random.random() < 0.2:
            dialog.reject()
        else:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

    def _command(self):
        commands = self.window.commands
        actions = [a for a in self.window.findChildren(QAction) if a.statusTip() and a.isEnabled()]
        actions = [
            a for a in actions if "(simulated)" not in a.text() and "Seattle" not in a.text()
        ]
        if actions:
            self.random.choice(actions + [commands.run_all] * 8).trigger()

    def _use(self, top):
        controls = [
            each
            for each in top.findChildren(QWidget)
            if isinstance(each, _CONTROLS)
            and each.isVisible()
            and each.isEnabled()
            and each.window() is top
        ]
        barred = [self.window.tabs.tabBar()]
        if (monitor := self.window.monitor) is not None:  # these would reach beyond the app
            buttons = monitor.findChildren(QAbstractButton)
            barred += [monitor.source.kind, *(b for b in buttons if b.text() == "Show the log")]
        controls = [each for each in controls if each not in barred]
        if not controls:
            return
        control, pick = self.random.choice(controls), self.random.randrange
        if isinstance(control, QComboBox):
            control.setCurrentIndex(pick(max(1, control.count())))
        elif isinstance(control, QAbstractSpinBox):
            control.stepBy(self.random.choice([-3, -1, 1, 2]))
        elif isinstance(control, QSlider):
            control.setValue(pick(control.maximum() + 1))
        elif isinstance(control, QAbstractButton):
            if not getattr(control, "menu", lambda: None)():
                control.click()
        else:
            target = control.viewport() if isinstance(control, QAbstractItemView) else control
            place = QPoint(pick(max(1, target.width())), pick(max(1, target.height())))
            QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=place)
            QTest.keyClick(
                control, self.random.choice([Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Plus])
            )

    def _check_person(self):
        """So must a person's risk, under the name and the choices that stand beside it."""
        dialog, workflow = self.window.analysis.dialogs.get(PersonalDialog), self.user.workflow
        if dialog is None or not dialog.isVisible() or self.window.session.busy:
            return
        is_new, person = dialog.person.value() or (False, "")
        shown = dialog.risk.text()
        assert not shown or person in shown
        if shown and not is_new and self._verified_person is not dialog.personal:
            self._verified_person, self.checked = dialog.personal, self.checked + 1
            options = dialog.chosen_options()
            fresh = personalise(workflow.dataset, person, workflow.settings, options)
            assert shown == describe_person(fresh)

    def _check_findings(self):
        workflow, listed = self.user.workflow, self.window.workbench.findings.list
        shown = [listed.item(row).text() for row in range(listed.count())]
        if shown and shown != self._told and workflow.dataset and not self.window.session.busy:
            self._told, self.checked = shown, self.checked + 1
            fresh = explain(workflow.dataset, workflow.settings)
            assert shown == ([each.text for each in statements(fresh)] or [describe_nothing(fresh)])

    def _check(self):
        """A result shown as current must be what the present data and settings give."""
        assert "fault of its own" not in self.user.error_message
        self._check_person()
        self._check_findings()
        workflow, page = self.user.workflow, self.window.workbench.results.scores
        shown = workflow.evaluation
        if (
            self.window.session.busy
            or shown is None
            or workflow.dataset is None
            or not page.stale.isHidden()
        ):
            return
        assert page.verdict.text() == shown.verdict
        departures = self.window.workbench.steps.departures
        assert departures.isVisibleTo(self.window.workbench.steps) == bool(
            workflow.settings.departures()
        )
        if not workflow.current(workflow.tuning) and self._verified != (
            id(shown),
            workflow.settings,
        ):
            self._verified, self.checked = (id(shown), workflow.settings), self.checked + 1
            fresh = evaluate(workflow.dataset, workflow.settings, Comparison.NONE)
            np.testing.assert_array_equal(fresh.model.outputs, shown.model.outputs)
