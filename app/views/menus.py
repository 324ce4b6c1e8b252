"""The menu bar."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from ..engine.data.examples import EXAMPLES
from ..engine.study.workflow import GROUPS
from .commands import Commands
from .files import forget_recent_files, recent_files
from .panels.steps import TITLES
from .session import Session
from .theme import THEMES, apply_theme

_ABOUT = (
    "NeuCube GUI {}\n\nAn independent implementation of the NeuCube architecture, for research "
    "and not for diagnosis. It is not made or endorsed by KEDRI, which describes NeuCube as "
    "patent protected."
)


def build_menus(window: QMainWindow, session: Session, commands: Commands) -> None:
    bar = window.menuBar()
    file = bar.addMenu("&File")
    file.addActions([commands.open_folder, commands.open_file, commands.open_model])
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(lambda: _list_recent(recent, session))
    examples = file.addMenu("E&xamples")
    for example in EXAMPLES:
        opener = partial(session.open_example, example)
        examples.addAction(commands.add(example.title, example.description, opener))
    _add_section(file, commands.save_model, commands.load_settings, commands.save_settings)
    _add_section(file, commands.export_validation, commands.export_recall)
    _add_section(file, _action(file, "&Quit", window.close, "Ctrl+Q"))

    run = bar.addMenu("&Run")
    run.addAction(commands.run_all)
    for step in GROUPS:
        runner, keys = partial(session.run, step), f"Ctrl+{step + 1}"
        run.addAction(commands.add(*TITLES[step], runner, lambda w: w.dataset is not None, keys))
    _add_section(run, commands.all_baselines)
    _add_section(run, commands.recall_folder, commands.recall_file)

    _add_themes(bar.addMenu("&View").addMenu("&Theme"))

    help_menu = bar.addMenu("&Help")
    about = partial(QMessageBox.about, window, "About", _ABOUT.format(version("neucube-gui")))
    help_menu.addAction(_action(help_menu, "&About", about))


def chosen_theme() -> str:
    return str(QSettings().value("theme", THEMES[0]))


def _add_section(menu: QMenu, *actions: QAction) -> None:
    menu.addSeparator()
    menu.addActions(actions)


def _action(menu: QMenu, text: str, run: Callable[[], object], keys: str = "") -> QAction:
    action = QAction(text, menu)
    action.setShortcut(keys)
    action.triggered.connect(lambda: run())
    return action


def _list_recent(menu: QMenu, session: Session) -> None:
    menu.clear()
    for path in recent_files():
        action = _action(menu, path.name.replace("&", "&&"), partial(session.open, path))
        action.setEnabled(not session.busy)
        menu.addAction(action)
    _add_section(menu, _action(menu, "Clear this list", forget_recent_files))


def _add_themes(menu: QMenu) -> None:
    def choose(name: str) -> None:
        QSettings().setValue("theme", name)
        apply_theme(name)

    group = QActionGroup(menu)
    for name in THEMES:
        action = group.addAction(_action(menu, name, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == chosen_theme())
        menu.addAction(action)
