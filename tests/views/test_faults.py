"""Random use, cancelling at every stage, bad files and help."""

import logging
import re
from pathlib import Path
from threading import Event

import pytest
from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

from neucube_gui import views
from neucube_gui.common.progress import Cancelled, Progress
from neucube_gui.engine.model.steps import GROUPS, Step
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.widgets.worker import Worker
from neucube_gui.views.window.help import STEP_PAGES, manual_folder
from support.monkey import Monkey
from support.samples import small, wave_dataset


def test_random_use_breaks_nothing(user, tmp_path, caplog):
    Monkey(user, tmp_path, seed=0).run(400)
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


@pytest.mark.parametrize("preset", ["recommended", "m1"])
@pytest.mark.parametrize("step", GROUPS, ids=lambda step: step.name)
def test_every_step_can_be_cancelled_and_then_run(step, preset):
    flow = Workflow(wave_dataset(), small(preset)).run(Step.VALIDATE)
    before = flow.results

    def stop(gain, label):
        if gain:
            raise Cancelled

    with pytest.raises(Cancelled):
        flow.run(step, Progress(stop))
    assert list(map(id, flow.results)) == list(map(id, before))
    assert flow.run(step).run(Step.VALIDATE).evaluation.verdict == flow.evaluation.verdict


@pytest.mark.parametrize(
    ("name", "command"),
    [("a.neucube", "Open a model…"), ("a.neustudy", "Open a study…"), ("a.npz", "Open a file…")],
)
def test_a_damaged_file_is_explained_and_loses_nothing(loaded, tmp_path, name, command):
    before = loaded.workflow
    (tmp_path / name).write_bytes(b"PK\x03\x04 and then nothing")
    loaded.file_command(tmp_path / name, "File", command)
    assert (
        name in loaded.error_message
        and "damaged" in loaded.error_message
        and loaded.workflow is before
    )


def test_f1_opens_the_page_of_the_current_step(loaded):
    window = loaded.window
    for step, card in window.workbench.steps.cards.items():
        window.activateWindow()
        loaded.wait_until(window.isActiveWindow)
        loaded.click(card.header)
        QTest.keyClick(window, Qt.Key.Key_F1)
        pages, (page, _, section) = window.manual.pages, STEP_PAGES[step].partition("#")
        assert pages.source().fileName() == f"{page}.md" and len(pages.toPlainText()) > 500
        if section:
            title = pages.document().find(QRegularExpression(f"^{section.replace('-', ' ')}$"))
            assert pages.viewport().rect().contains(pages.cursorRect(title).center())
        window.manual.close()


def test_every_window_names_a_page_that_exists():
    sources = "".join(path.read_text("utf-8") for path in Path(views.__file__).parent.rglob("*.py"))
    pages = re.findall(r'help_page = (?:".*", )?"(.+)"', sources)
    assert len(pages) > 5 and all((manual_folder() / f"{page}.md").is_file() for page in pages)


def test_closing_a_window_in_the_middle_of_its_work_stops_the_work(user):
    dialog, began, stopped = QDialog(user.window), Event(), Event()

    def endless(progress):
        began.set()
        try:
            while True:
                progress.advance(0)
        finally:
            stopped.set()

    Worker(dialog).start(endless)
    user.wait_until(began.is_set)
    dialog.deleteLater()
    user.wait_until(stopped.is_set)
