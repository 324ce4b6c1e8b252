"""The manual's walkthroughs, as clicks. The tests run them, and so does the screenshot script."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from neucube_gui.views.dialogs.timeline import TimelineDialog
from neucube_gui.views.importing.dialog import ImportDialog


class Importer:
    """A user at the import dialog."""

    def __init__(self, user, path=None):
        self.user = user
        if path is not None:
            user.next_file(path)
            user.click("Open a folder…" if path.is_dir() else "Open a file…")
        user.wait()
        self.dialog = QApplication.activeModalWidget()
        assert isinstance(self.dialog, ImportDialog), user.error_message
        self.dialog.activateWindow()
        self.choices, self.preview = self.dialog.choices, self.dialog.preview
        user.wait()

    @property
    def summary(self):
        return self.preview.summary.toPlainText()

    @property
    def error_message(self):
        return self.dialog.banner.message.text()

    def tab(self, title):
        self.user.tab(self.choices, title)

    def control(self, path):
        [found] = [w for w in self.dialog.findChildren(QWidget, path) if w.isVisible()]
        return found

    def choose(self, box, text):
        self.user.choose(self.control(box) if isinstance(box, str) else box, text)
        self.user.wait()

    def type(self, box, text):
        box = self.control(box) if isinstance(box, str) else box
        box.setFocus()
        self.user.type(box, text)
        self.user.wait()

    def click(self, target, path=None):
        if path is not None:
            self.user.next_file(path)
        self.user.click(target, self.dialog)
        self.user.wait()

    def select(self, view, text):
        model = view.model()
        [index] = [
            i for row in range(model.rowCount()) if (i := model.index(row, 0)).data() == text
        ]
        view.scrollTo(index)
        QTest.mouseClick(
            view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center()
        )

    def tick(self, view, text):
        self.select(view, text)
        QTest.keyClick(view, Qt.Key.Key_Space)
        self.user.wait()

    def rename(self, names):
        self.click("Rename or merge classes…")
        dialog = QApplication.activeModalWidget()
        for label, name in names.items():
            self.user.type(dialog.fields[label], name)
        self.user.click("OK", dialog)
        self.user.wait()

    def assign(self, column, role):
        self.select(self.choices.columns.list, column)
        self.choose(self.choices.columns.role, role)


def aphids(user, data, look):
    at = Importer(user, data / "aphids/datForApp.csv")
    at.click("Add a folder…", data / "aphids/prism")
    at.tab("Columns")
    at.choose(at.choices.columns.table, at.choices.columns.table.itemText(1))
    at.assign("ppt (inches)", "Input, summed")
    user.tab(at.preview.tabs, "First rows")
    look("columns", at)
    at.tab("Samples")
    user.tab(at.preview.tabs, "Resulting samples")
    at.type("windows.length", 8)
    at.type("windows.horizon", 4)
    at.type("windows.stride", 4)
    at.choose("windows.outcome", "Above a threshold")
    at.type("windows.threshold", 100)
    look("samples", at)
    return at


def dengue(user, data, look):
    at = Importer(user, data / "dengai/dengue_features_train.csv")
    at.click("Add files…", data / "dengai/dengue_labels_train.csv")
    at.type("windows.horizon", 4)
    look("samples", at)
    return at


def ewars(user, data, look):
    at = Importer(user, data / "forecasts/ewars_dengue.xlsx")
    at.type("windows.horizon", 4)
    look("samples", at)
    return at


def chicago(user, data, look):
    at = Importer(user, data / "chicago-nmmaps/chicagoNMMAPS.csv")
    at.choose("windows.layout", "Case-crossover")
    at.type("windows.threshold", 140)
    at.type("windows.control_count", 2)
    at.tab("Columns")
    for column in ("cvd", "resp"):
        at.assign(column, "Not used")
    at.tab("Samples")
    look("samples", at)
    return at


def intensive_care(user, data, look):
    at = Importer(user, data / "physionet2012")
    at.tab("Columns")
    at.select(at.choices.columns.list, "Survival")
    look("samples", at)
    return at


def oddball(user, data, look):
    at = Importer(user, data / "recordings/muse-p300")
    at.rename({"marker 1": "non-target", "marker 2": "target"})
    look("samples", at)
    return at


def motor_imagery(user, data, look):
    at = Importer(user, data / "recordings/motor-imagery")
    at.tick(at.choices.annotations, "T0 (45)")
    at.rename({"T1": "left", "T2": "right"})
    look("samples", at)
    return at


def blinks(user, data, look):
    at = Importer(user, data / "recordings/eeglab/eeglab_data.set")
    at.tab("Cleaning")
    QTest.keyClick(at.control("signals.blinks"), Qt.Key.Key_Space)
    user.wait()
    at.choose(at.preview.signal.view, "Both")
    look("samples", at)
    return at


def seizure(user, data, look):
    at = Importer(user, data / "recordings/seizure/train")
    at.choose(at.preview.signal.seconds, "60 s")
    QTest.keyClick(at.preview.signal.time, Qt.Key.Key_End)
    user.wait()
    look("samples", at)
    return at


def show_waves(user, data):
    user.page("Average waves")
    user.choose(user.window.workbench.results.waves.variable, "TP10")
    user.wait()
    return user.window


def find_seizure(user, data):
    user.file_command(data / "recordings/seizure/new", "Run", "Predict a folder…")
    return user.window.analysis.dialogs[TimelineDialog]


def validate(at):
    at.click("Import")
    at.user.click("Run all")
    at.user.wait()
    assert not at.user.error_message
    return at.user.workflow


WALKTHROUGHS = {
    "aphids": aphids,
    "dengue": dengue,
    "ewars": ewars,
    "chicago": chicago,
    "intensive-care": intensive_care,
    "oddball": oddball,
    "motor-imagery": motor_imagery,
    "blinks": blinks,
    "seizure": seizure,
}
ENDINGS = {"oddball": show_waves, "seizure": find_seizure}
"""What follows Run all. Each returns the window to look at."""


def walk(user, reference, name):
    def look(_, at):
        assert not at.error_message
        assert at.dialog.width() <= 1366 and at.dialog.height() <= 728

    return validate(WALKTHROUGHS[name](user, reference, look))
