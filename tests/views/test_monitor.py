"""The Monitor tab, worked by mouse and keyboard."""

import time

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QPushButton

from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.hardware.devices.microphones import SoundCard
from neucube_gui.views.monitor.status import ALARM, UNKNOWN
from neucube_gui.views.widgets.theme import BLUE, ORANGE
from support.head_rigs import INPUT
from support.monitoring import SMALL, attack_model, open_monitor
from support.raw_files import imported, saved, weather, write_attacks, write_edf
from support.user import cells, count_like, pause


def start(user, tab, path, speed=None):
    user.next_file(path)
    user.click("Choose a file…")
    if speed is not None:
        user.type(tab.source.speed_box, speed)
    user.click("Start", tab)


def test_an_alarm_is_seen_and_heard_until_acknowledged_and_can_be_taught(
    sound_server, user, tmp_path
):
    tab = open_monitor(user)
    assert tab.status.headline.text() == "There is no model yet"
    open_monitor(user, attack_model())
    ear = SoundCard(INPUT)  # it hears what is played
    start(user, tab, write_attacks(tmp_path / "new.edf", [60], 6000, False), 10)
    user.wait_until(lambda: tab.status.headline.text().startswith("Risk of attack: "))
    user.wait_until(lambda: count_like(user.pixels(tab.cube), ORANGE) > 100)
    assert len(tab.signal.handle) == 2 and np.ptp(tab.signal.handle[0].yData) > 0.3
    user.tab(user.window.tabs, "Model")
    user.wait_until(tab.isVisible)
    assert (tab.status.headline.text(), tab.status.colour) == ("ALARM: attack", ALARM)
    user.wait_until(lambda: abs(ear.listen()).max(initial=0) > 0.2)
    user.wait_until(lambda: tab.link.alarms[0].ended)
    assert tab.siren.sounding and tab.status.colour == ALARM
    assert count_like(user.pixels(tab.risks), BLUE) > 100
    ear.close()

    user.click("Acknowledge")
    assert not tab.siren.sounding and tab.status.headline.text().startswith("Risk of")
    user.click("Confirm")
    user.click("Teach the model")
    user.wait()
    assert user.workflow.model.added_samples >= 9 and tab.link.watch.model is user.workflow.model
    assert cells(tab.alarms.table)[0][1] == "confirmed, taught" and tab.isVisible()
    user.next_answer("No")
    assert not user.window.close() and tab.link.running
    user.click("Stop", tab)
    user.wait_until(lambda: tab.status.headline.text() == "Not watching")
    events = pd.read_csv(tab.link.watch.log.path)["event"]
    assert events[~events.isin(["risk", "changed"])].tolist() == [
        *("started", "alarm", "alarm ended", "acknowledged", "confirmed", "taught", "stopped")
    ]


def test_unusable_signal_and_a_wrong_file_never_read_as_low_risk(sound_server, user, tmp_path):
    tab = open_monitor(user, attack_model())
    start(user, tab, write_edf(tmp_path / "other.edf", labels=("Cz",)))
    user.wait_until(lambda: "no channel C3" in tab.status.detail.text())
    start(user, tab, write_edf(tmp_path / "flat.edf", np.zeros((2, 90_000)), ("C3", "O2")), 20)
    user.wait_until(lambda: "flat" in tab.status.detail.text())
    assert (tab.status.headline.text(), tab.status.colour) == ("No risk is known", UNKNOWN)
    user.wait_until(lambda: count_like(user.pixels(tab.risks), ORANGE) > 500)


def test_a_growing_table_is_watched_site_by_site(sound_server, user, tmp_path):
    rows = weather(200).sort_values("date", kind="stable")
    tab = open_monitor(user, fit_model(imported(saved(rows, tmp_path / "known.csv")), SMALL))
    user.choose(tab.source.kind, "A table that keeps growing")
    start(user, tab, path := saved(rows[:100], tmp_path / "logger.csv"))
    user.wait_until(tab.site.isVisible)
    user.choose(tab.site, "Lund")
    assert " at Lund: " in tab.status.headline.text() or tab.link.alarms
    user.click(tab.rule.by_level)
    user.type(tab.rule.level, 5)
    rows[100:102].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(lambda: tab.status.headline.text().startswith("ALARM: a value above 5 at"))
    assert {row[2] for row in cells(tab.alarms.table)} == {"Lund", "Malmö"}


def watch_for_values_above_5(user, tmp_path):
    rows = weather(200).sort_values("date", kind="stable")
    tab = open_monitor(user, fit_model(imported(saved(rows, tmp_path / "known.csv")), SMALL))
    user.choose(tab.source.kind, "A table that keeps growing")
    user.click(tab.rule.by_level)
    user.type(tab.rule.level, 90000)  # so that the rows that are there already raise no alarm
    start(user, tab, path := saved(rows[:100], tmp_path / "logger.csv"))
    user.wait_until(tab.site.isVisible)
    user.type(tab.rule.level, 5)
    return tab, rows, path


def test_a_site_that_falls_silent_or_fails_is_named(sound_server, user, tmp_path):
    tab, rows, path = watch_for_values_above_5(user, tmp_path)
    user.type(tab.rule.level, 90000)
    later = rows[100:][rows[100:].site == "Lund"]
    later[:4].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(lambda: "No risk is known now at Malmö" in tab.status.detail.text())
    assert " at Lund: " in tab.status.headline.text()
    user.choose(tab.site, "Malmö")
    assert tab.status.headline.text() == "No risk is known at Malmö"
    rows[100:][rows[100:].site == "Malmö"][:4].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(lambda: " at Malmö: " in tab.status.headline.text())
    assert "No risk is known" not in tab.status.detail.text()


def test_an_alarm_that_is_not_shown_yet_is_not_acknowledged(sound_server, user, tmp_path):
    tab, rows, path = watch_for_values_above_5(user, tmp_path)
    rows[100:101].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(lambda: tab.link.unacknowledged)
    rows[101:102].to_csv(path, mode="a", header=False, index=False)
    acknowledge = next(b for b in tab.findChildren(QPushButton) if b.text() == "Acknowledge")
    while len(tab.link.watch.alarms.raised) < 2:  # the window is held up meanwhile
        time.sleep(0.01)
    acknowledge.click()
    user.wait_until(lambda: len(cells(tab.alarms.table)) == 2)
    assert [row[1] for row in cells(tab.alarms.table)] == ["NOT ACKNOWLEDGED", "acknowledged"]
    assert tab.alarms.table.horizontalScrollBar().maximum() == 0


def test_an_alarm_keeps_the_level_that_it_was_raised_for(sound_server, user, tmp_path):
    tab, rows, path = watch_for_values_above_5(user, tmp_path)
    rows[100:102].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(lambda: len(tab.link.alarms) == 2)
    user.type(tab.rule.level, 7)
    user.wait_until(lambda: tab.link.watch.rule.level == 7)
    pause(300)
    assert tab.status.headline.text().startswith("ALARM: a value above 5 at")


def test_risks_of_another_level_are_not_shown_as_this_one_s(sound_server, user, tmp_path):
    tab, rows, path = watch_for_values_above_5(user, tmp_path)
    user.type(tab.rule.level, 80000)
    user.choose(tab.site, "Lund")

    def drawn():
        heights = tab.risks.handle[-1].getData()[1]
        return [] if heights is None else heights[np.isfinite(heights)].tolist()

    rows[100:104].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(lambda: len(drawn()) == 2)
    assert max(drawn()) < 10
    user.type(tab.rule.level, 5)
    user.wait_until(lambda: not drawn())
    assert tab.status.headline.text().startswith("Risk of a value above 80000 at Lund")
    rows[104:106].to_csv(path, mode="a", header=False, index=False)
    user.wait_until(drawn)
    assert len(drawn()) == 1 and drawn()[0] > 90


def test_another_model_starts_without_the_last_ones_watch(sound_server, user, tmp_path):
    tab = open_monitor(user, attack_model())
    start(user, tab, write_attacks(tmp_path / "new.edf", [], 60, False), 0)
    user.wait_until(lambda: tab.link.watch and not tab.link.running)
    assert tab.link.readings and tab.source.speed_box.isEnabled()
    open_monitor(user, fit_model(imported(saved(weather(), tmp_path / "t.csv")), SMALL))
    assert not tab.link.readings and tab.status.headline.text() == "Not watching"
    assert not tab.source.speed_box.isEnabled()


def test_a_running_watch_says_that_it_keeps_its_own_model(sound_server, user, tmp_path):
    tab = open_monitor(user, attack_model())
    start(user, tab, write_attacks(tmp_path / "new.edf", [], 600, False), 2)
    user.wait_until(lambda: tab.link.readings)
    open_monitor(user, fit_model(imported(saved(weather(), tmp_path / "t.csv")), SMALL))
    user.wait_until(lambda: "the model that it began with" in tab.alarms.note.text())
    user.click("Stop", tab)
    user.wait_until(lambda: not tab.link.running)


def test_a_replay_that_could_not_be_judged_says_so_at_its_end(sound_server, user, tmp_path):
    tab, signals = (
        open_monitor(user, attack_model()),
        np.random.default_rng(0).normal(size=(2, 2000)),
    )
    start(user, tab, write_edf(tmp_path / "big.edf", 400 * signals, ("C3", "O2")), 100)
    user.wait_until(lambda: "It has ended" in tab.status.detail.text())
    assert "10 of 10 windows could not be judged" in tab.status.detail.text()
    assert "Check its unit" in tab.status.detail.text() and tab.status.colour == UNKNOWN
