"""The menu bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from ...common.formats import APP_VERSION
from ...engine.importing.examples import EXAMPLES
from ...engine.model.steps import GROUPS
from ...engine.workflow.workflow import Workflow
from ..panels.steps import TITLES
from ..state.session import Session
from ..state.study_saving import StudySaver
from ..widgets.file_dialogs import forget_recent_files, recent_files
from ..widgets.theme import THEMES, apply_theme
from .actions import Commands
from .analysis_actions import AnalysisCommands
from .command_set import has_data

_ABOUT = (
    "NeuCube GUI {}\n\nAn independent implementation of the NeuCube architecture, for research "
    "and not for diagnosis. It is not made or endorsed by KEDRI, which describes NeuCube as "
    "patent protected."
)


def build_menus(
    window: QMainWindow,
    session: Session,
    commands: Commands,
    analysis: AnalysisCommands,
    saver: StudySaver,
    show_help: Callable[[], object],
    fill: Callable[[], object],
) -> None:
    bar = window.menuBar()
    file = bar.addMenu("&File")
    file.addActions([*commands.openers, commands.open_model, commands.open_study])
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(lambda: _list_recent(recent, session))
    examples = file.addMenu("E&xamples")
    for example in EXAMPLES:
        opener = partial(session.open_example, example)
        examples.addAction(commands.add(example.title, example.description, opener))
    help = "Keep the data, settings, results and views."
    save_study = commands.add("&Save the study", help, saver.save, _has_work, "Ctrl+S")
    save_as = commands.add(
        "Save the study &as…", "Keep them under a new name.", partial(saver.save, True), _has_work
    )
    _add_section(file, save_study, save_as, commands.save_model)
    _add_section(file, commands.load_settings, commands.save_settings)
    _add_section(file, analysis.report)
    export = file.addMenu("&Export")
    export.addActions([analysis.findings_figure, analysis.findings_table])
    _add_section(export, analysis.scores, commands.export_validation, commands.export_subjects)
    export.addActions([commands.export_forecasts, commands.export_predictions])
    _add_section(export, *analysis.statistics)
    _add_section(export, analysis.learning_movie, analysis.playback_movie)
    _add_section(export, commands.m1_folder, commands.m1_dataset, commands.m1_parameters)
    file.addSeparator()
    file.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)

    run = bar.addMenu("&Run")
    run.addAction(commands.run_all)
    for step in GROUPS:
        runner, keys = partial(session.run, step), f"Ctrl+{step + 1}"
        run.addAction(commands.add(*TITLES[step], runner, has_data, keys))
    _add_section(run, commands.all_baselines, analysis.permutation)
    _add_section(run, commands.predict_folder, commands.predict_file)
    _add_section(run, commands.teach_folder, commands.teach_file)

    bar.addMenu("&Analyse").addActions([analysis.timeline, analysis.mapping, *analysis.windows])
    view = bar.addMenu("&View")
    view.addAction("Let the cube &fill the window", QKeySequence("F11"), fill)
    _add_themes(view.addMenu("&Theme"))

    help_menu = bar.addMenu("&Help")
    manual = help_menu.addAction("&Manual", QKeySequence("F1"), show_help)
    manual.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
    about = partial(QMessageBox.about, window, "About", _ABOUT.format(APP_VERSION))
    help_menu.addAction("&About", about)


def _has_work(workflow: Workflow) -> bool:
    return bool(workflow.variables or workflow.results)


def chosen_theme() -> str:
    return str(QSettings().value("theme", THEMES[0]))


def _add_section(menu: QMenu, *actions: QAction) -> None:
    menu.addSeparator()
    menu.addActions(actions)


def _list_recent(menu: QMenu, session: Session) -> None:
    menu.clear()
    for path in recent_files():
        action = menu.addAction(path.name.replace("&", "&&"), partial(session.open, path))
        action.setEnabled(not session.busy)
    menu.addSeparator()
    menu.addAction("Clear this list", forget_recent_files)


def _add_themes(menu: QMenu) -> None:
    def choose(name: str) -> None:
        QSettings().setValue("theme", name)
        apply_theme(name)

    group = QActionGroup(menu)
    for name in THEMES:
        action = group.addAction(menu.addAction(name, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == chosen_theme())
