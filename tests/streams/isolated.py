"""Real LSL streams. test_own_network.py runs these where no packet can leave the computer."""

import signal

import pandas as pd
import psutil
import pytest

from neucube_gui.cli import main
from neucube_gui.engine.storage.model_file import save_model
from support.head_rigs import eventually
from support.monitoring import attack_model, open_monitor
from support.streams import Monitor, is_isolated, start_outlet


@pytest.fixture
def outlets():
    assert is_isolated()
    started = []
    yield lambda *arguments: started.append(start_outlet(*arguments)) or started[-1]
    for each in started:
        each.kill()
        each.communicate()


@pytest.fixture
def model(tmp_path):
    save_model(attack_model(), path := tmp_path / "model.neucube")
    return path


def said(words):
    return lambda line: words in (line["problem"] or "")


def judged(line):
    return line["risk"] is not None


def test_a_stream_is_followed_through_a_gap_a_stall_a_kill_and_an_attack(outlets, model, tmp_path):
    name, log = "Bed's <1>", tmp_path / "log.csv"
    outlets("another", 100, "C3,O2")
    with Monitor(model, f"lsl:{name}", "--log", log) as monitor:
        monitor.until(said("There are: another"))
        outlet = outlets(name, 200, "Fz,o2,C3")  # another rate, order and spelling
        assert monitor.until(judged)["prediction"] == "background"
        outlet.send_signal(signal.SIGUSR1)
        monitor.until(said("gap"))
        monitor.until(judged)
        outlet.send_signal(signal.SIGSTOP)
        monitor.until(said("stalled"))
        outlet.kill()
        monitor.until(said("was lost"))
        assert not any(line["alarm"] for line in monitor.lines)
        outlets(name, 100, "C3,O2", 0)
        assert monitor.until(lambda line: line["alarm"])["prediction"] == "attack"
        helpers = psutil.Process(monitor.process.pid).children()
    times = [line["time"] for line in monitor.lines]
    assert times == sorted(times)
    assert all(
        line["risk"] is line["prediction"] is None for line in monitor.lines if line["problem"]
    )
    events = pd.read_csv(log)["event"].tolist()  # of a monitor that was killed
    assert events.count("alarm") == 1 and events.count("risk") >= 4 and "stopped" not in events
    eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in helpers))


def test_a_stream_without_the_models_channels_is_refused(outlets, model, capsys):
    outlets("cap", 100, "C3,Pz")
    assert main(["monitor", str(model), "lsl:cap"]) == 2
    assert "needs the channels O2" in capsys.readouterr().err


def test_the_window_lists_streams_and_watches_one(outlets, sound_server, user):
    outlets("cap", 100, "C3,O2", 0)
    outlets("other", 100, "C3")
    tab = open_monitor(user, attack_model())
    user.choose(tab.source.kind, "A live stream (LSL)")
    while tab.source.streams.count() < 2:
        user.click("Look for streams")
        user.wait()
    assert not tab.source.network.isChecked()
    user.choose(tab.source.streams, "cap: 2 channels, 100 Hz")
    user.click("Start", tab)
    user.wait_until(lambda: tab.status.headline.text() == "ALARM: attack")
    user.click("Stop", tab)
    user.wait_until(lambda: not tab.link.running)
