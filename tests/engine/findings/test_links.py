from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from neucube_gui import Settings, make_dataset
from neucube_gui.engine.findings.links.search import find_links
from neucube_gui.engine.importing.examples import simulated_clinic
from support import no_signal, planted


def lags_in(dataset, settings=None):
    return {link.ends: link.lag for link in find_links(dataset, settings or Settings.of()).pooled}


@pytest.mark.parametrize("kind", ["straight", "U-shaped", "saturating", "slow variables"])
def test_planted_links_are_found_with_direction_and_lag(kind):
    values, lags = planted.linked(1, **planted.LINK_KINDS[kind])
    assert lags_in(planted.one_series(values)) == lags


def test_what_never_moves_within_a_sample_has_no_links():
    values, woman = np.random.default_rng(1).normal(size=(40, 30, 5)), np.arange(40) // 2 % 2
    values[:, :, 3:] = np.eye(2)[woman][:, None]
    values[1::2, :, 0] += np.arange(30) / 40
    assert not lags_in(make_dataset(values, np.arange(40) % 2, groups=np.arange(40)))


def test_m1s_spikes_show_links_too():
    values, lags = planted.linked(1)
    found = lags_in(planted.one_series(values), Settings.of("m1"))
    assert len(found) >= 6 and found.items() <= lags.items()


@pytest.mark.parametrize(
    ("bend", "shape"),
    [(np.positive, "rising"), (np.negative, "falling"), (np.abs, "U-shaped"), (np.cos, "arched")],
)
def test_a_link_has_its_shape(bend, shape):
    values = np.random.default_rng(0).normal(size=(900, 3))
    values[4:, 2] += bend(values[:-4, 0])
    [link] = find_links(planted.one_series(values), Settings.of()).pooled
    assert (link.ends, link.lag, link.shape) == ((0, 2), 4, shape)
    assert abs(link.profile).argmax() == 3
    assert np.corrcoef(link.response.y, bend(link.response.x))[0, 1] > 0.8


def test_a_longer_lag_is_found_on_request():
    values = np.random.default_rng(0).normal(size=(900, 2))
    values[30:, 1] += values[:-30, 0]
    data = planted.one_series(values)
    assert not lags_in(data)
    assert lags_in(data, Settings.of(changes={"findings.longest_lag": 40})) == {(0, 1): 30}


def test_windows_trials_gaps_and_a_season_leave_the_links_as_they_are():
    (values, lags), random = planted.linked(2), np.random.default_rng(0)
    windows = np.lib.stride_tricks.sliding_window_view(values, 20, axis=0).swapaxes(1, 2)
    season = 3 * np.sin(2 * np.pi * (np.arange(1800)[:, None] / 365 + random.random(8)))
    for samples in (
        windows,
        random.permutation(values.reshape(60, 30, 8)),
        np.where(random.random(values.shape) < 0.1, np.nan, values)[None],
        (values + season)[None],
    ):
        assert lags_in(make_dataset(samples)) == lags


@examples(max_examples=8)
@given(st.permutations(range(8)), st.floats(1e-6, 1e6), st.floats(-100, 100))
def test_the_order_and_unit_of_the_variables_do_not_matter(order, scale, offset):
    values, lags = planted.linked(3)
    found = lags_in(planted.one_series(scale * (values[:, order] + offset)))
    assert {(order[a], order[b]): lag for (a, b), lag in found.items()} == lags


def turned_sources(random):
    memory = random.uniform(0, 0.9, 8)
    sources = planted.noise(random, (1, 1800, 8), memory)[0] / np.sqrt(1 - memory**2)
    return planted.one_series(sources @ np.linalg.qr(random.normal(size=(8, 8)))[0])


def short_seasonal_windows(random):
    season = 3 * np.sin(2 * np.pi * (np.arange(1800)[:, None] / 52 + random.random(6)))
    values = season + no_signal.slow(random, (1800, 6), 0.5)
    return make_dataset(random.permutation(values.reshape(60, 30, 6)))


TRAPS = {
    "mixing": lambda random, _: planted.mixed(random.integers(1000)),
    "mixing that leaves no correlation": lambda random, _: turned_sources(random),
    "season": lambda random, _: planted.shared_season(random.integers(1000)),
    "season in short windows": lambda random, _: short_seasonal_windows(random),
    "evoked response": lambda random, _: planted.evoked(random.integers(1000)),
    "random walks": lambda random, _: planted.one_series(random.normal(size=(600, 5)).cumsum(0)),
    "drift": lambda random, _: no_signal.pieces(random),
    "sites that share weather": lambda *given: no_signal.shared_weather("values", *given),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_what_merely_seems_to_lead_is_not_a_link(trap, tmp_path):
    runs = [lags_in(TRAPS[trap](np.random.default_rng(seed), tmp_path)) for seed in range(12)]
    assert sum(map(bool, runs)) <= 2


def test_links_in_each_class_and_their_difference():
    data = simulated_clinic()
    found, place = find_links(data, Settings.of()), data.variables.index
    [differing] = found.differences
    assert (differing.ends, differing.lag) == ((place("P3"), place("F3")), 4)
    assert (differing.label, differing.change, len(differing.by_unit)) == ("patient", -1, 40)
    own = {link.label: link.strength for link in found.by_class if link.ends == differing.ends}
    assert own["control"] > 2 * own["patient"]
    sham = np.where(np.arange(len(data)) // 12 % 2, "patient", "control")
    assert not find_links(replace(data, targets=sham), Settings.of()).differences


@pytest.mark.parametrize("shape", [(5, 1, 3), (1, 20, 3), (4, 100, 1)])
def test_too_little_gives_a_reason_and_no_links(shape):
    found = find_links(make_dataset(np.random.default_rng(0).normal(size=shape)), Settings.of())
    assert not found.pooled and "not sought" in found.method
