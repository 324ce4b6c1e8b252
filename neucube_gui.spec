"""The one-folder app. Build it with scripts/build_app.sh, which makes the install that it needs."""

import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.building.utils import process_collected_binary
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ICON = "resources/icon.png"
UNUSED_MODULES = [
    *("tkinter", "IPython", "pytest", "setuptools", "distributed", "dask", "matplotlib", "PIL"),
    *("sqlalchemy", "alembic", "pyqtgraph.examples", "mne.gui", "mne.commands", "mne.report"),
    *(f"PySide6.Qt{name}" for name in ("Qml", "Quick", "Network", "Sql", "Designer", "DBus")),
]
UNUSED_FILES = (
    *("Qt6Qml", "Qt6Quick", "Qt6Pdf", "Qt6VirtualKeyboard", "Qt6Designer", "Qt6EglFS"),
    *("Qt/translations", "egldeviceintegrations", "libqeglfs", "libqvnc", "libqlinuxfb", "libqpdf"),
    *("libqtvirtualkeyboard", "libqgtk3", "mne/data/helmets", "sklearn/datasets/"),
    *("fsaverage-head", "-bem.fif"),  # but SNIRF files need the landmarks beside these
    # The system's graphics drivers need the system's own versions of these.
    *("libstdc++.so", "libgcc_s.so", "libGL.so", "libEGL.so", "libGLX", "libGLdispatch", "libdrm"),
)
MNE_PARTS = (
    "io",
    "_fiff",
    "utils",
    "channels",
    "preprocessing",
    "html_templates",
    "time_frequency",
)


def needed(entries):
    return [e for e in entries if not any(part in Path(e[0]).as_posix() for part in UNUSED_FILES)]


def without_orphans(binaries):
    """Leaves out the libraries that only unused files link to, such as all of GTK."""
    links = {
        Path(n).name: {Path(i).name for i, _ in get_imports(source)} for n, source, _ in binaries
    }

    def reached(names):
        while more := {each for name in names for each in links.get(name, ())} - names:
            names |= more
        return names

    kept = {Path(entry[0]).name for entry in needed(binaries)}
    wanted = reached(kept - reached(links.keys() - kept))
    return [entry for entry in needed(binaries) if Path(entry[0]).name in wanted]


def without_symbols(name, source, kind):
    """Stripping damages the libraries that a wheel's maker patched, which lie in *.libs."""
    if sys.platform != "linux" or kind == "SYMLINK" or ".libs/" in source or "PySide6" in source:
        return name, source, kind
    return name, process_collected_binary(source, name, use_strip=True), kind


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, version("neucube-gui").split(".")), 0)
    texts = {"ProductName": "NeuCube GUI", "FileVersion": version("neucube-gui")}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table])])


data = (
    collect_data_files("neucube_gui")
    + collect_data_files("mne")
    + collect_data_files("pylsl", includes=["lib/*lsl.so", "lib/*lsl.dll", "lib/*lsl.dylib"])
    + collect_data_files("cv2", includes=["data/*frontalface_alt2*"])
)
for name in ("neucube-gui", "numpy", "scipy", "numba", "scikit-learn", "mne"):
    data += copy_metadata(name)
# MNE imports its parts lazily, where PyInstaller cannot follow.
lazy = collect_submodules(
    "mne", lambda name: name.count(".") < 2 or name.split(".")[1] in MNE_PARTS
)

analysis = Analysis(
    ["app/__main__.py"],
    datas=data,
    hiddenimports=[
        *collect_submodules("neucube_gui"),
        *lazy,
        "python_calamine",
        "pymatreader",
        *collect_submodules("pyreadstat"),
    ],
    excludes=UNUSED_MODULES,
    runtime_hooks=["scripts/frozen_start.py"],
    # numba keys its cache on the source file, and otherwise on the working directory.
    module_collection_mode={"neucube_gui": "py"},
)
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        modules,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else ICON,
        version=windows_version() if sys.platform == "win32" else None,
    )


# A windowed program on Windows cannot print, so there the commands get a program of their own.
programs = [program("neucube-gui", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("NeuCube GUI", console=False))
binaries = (without_orphans if sys.platform == "linux" else needed)(analysis.binaries)
binaries = [without_symbols(*entry) for entry in binaries]
folder = COLLECT(*programs, binaries, needed(analysis.datas), name="neucube-gui")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="NeuCube GUI.app",
        icon=ICON,
        bundle_identifier="org.neucube-gui.app",
        version=version("neucube-gui"),
        info_plist={
            "LSMinimumSystemVersion": "12.0",
            "NSCameraUsageDescription": "The robotic head uses the camera to follow a face.",
            "NSMicrophoneUsageDescription": "The robotic head listens, to turn toward a voice.",
            "NSLocalNetworkUsageDescription": "The monitor looks for live streams when you ask.",
        },
    )
