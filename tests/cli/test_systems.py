"""The commands on other systems, and on a broken install."""

import os
import subprocess
import sys

import numpy as np
import pytest

from support.samples import waves


def run(*words, before="", **environment):
    program = f"import sys; {before}from neucube_gui.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, *map(str, words)]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, timeout=280)


def test_any_name_can_be_written_where_the_system_would_choose_cp1252(tmp_path):
    values, labels = waves()
    np.savez(path := tmp_path / "a.npz", X=values, y=labels, channels=["Ōtautahi", "b", "c"])
    assert "Ōtautahi" in run("inspect", path, PYTHONIOENCODING="cp1252").stdout.decode()


def test_check_fails_if_a_tab_does(tmp_path):
    broken = "sys.modules['neucube_gui.views.monitor.tab'] = None; "
    home = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    done = run("check", before=broken, QT_QPA_PLATFORM="offscreen", **home)
    assert done.returncode == 2 and b"A part of the window failed" in done.stderr


@pytest.mark.slow
def test_with_no_folder_for_compiled_code_it_is_compiled_anew(tmp_path):
    values, labels = waves()
    np.savez(path := tmp_path / "a.npz", X=values, y=labels)
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    done = run("train", path, "-o", model := tmp_path / "m.neucube", **nowhere)
    assert done.returncode == 0 and model.exists(), done.stderr


@pytest.mark.slow
def test_a_second_process_compiles_the_very_simulator_that_the_first_needs(tmp_path):
    values, labels = waves()
    np.savez(path := tmp_path / "a.npz", X=values, y=labels)
    afterwards = (
        "from neucube_gui.engine.snn.simulator.kernel import run_steps as k; import atexit; "
        "atexit.register(lambda: print(len(k.stats.cache_hits), len(k.stats.cache_misses))); "
    )
    fresh = {"NUMBA_CACHE_DIR": str(tmp_path), "NEUCUBE_THREADS": "2"}
    done = run("train", path, "-o", tmp_path / "m.neucube", before=afterwards, **fresh)
    assert done.stdout.split()[-2:] == [b"1", b"0"], done.stderr


def test_kernels_for_another_processor_do_not_pass_for_this_ones(tmp_path):
    compile_one = (
        "import numpy as np; from neucube_gui.engine.utils.jit import awaits_compiling; "
        "from neucube_gui.engine.snn.readouts.views import _add_products as k; "
        "print(awaits_compiling(k)); k(np.zeros((1, 1)), np.zeros((1, 1)), np.zeros(1, 'u4'), 1.0)"
    )

    def awaited(**processor):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | processor
        return subprocess.check_output([sys.executable, "-c", compile_one], env=environment).strip()

    assert [awaited(NUMBA_CPU_NAME="generic"), awaited(), awaited()] == [b"True", b"True", b"False"]


def test_mne_stays_quiet_outside_the_calls_that_silence_it():
    afterwards = (
        "import atexit; "
        "atexit.register(lambda: __import__('mne').filter.create_filter(None, 100.0, 1, 30)); "
    )
    done = run("--version", before=afterwards)
    assert len(done.stdout.splitlines()) == 1 and not done.stderr
