"""A new table gives the answers of its clean twin, or says why it cannot. All are simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neucube_gui import Settings, read_for_model
from neucube_gui.cli import main
from neucube_gui.common.errors import InputError
from neucube_gui.engine.importing.load_labelled import read_labelled
from neucube_gui.engine.importing.tables.datetimes import Times
from neucube_gui.engine.importing.tables.resample import recorded_steps
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.stages import partial_fit
from neucube_gui.engine.model.teaching import Lesson
from neucube_gui.engine.outlook.outlook import coming_forecasts
from neucube_gui.engine.storage.model_file import save_model
from support.raw_files import imported, saved, stays, weather

SMALL = Settings.of(changes={"cube.grid": (5, 5, 5)})


def lengthened(table):
    keys = ["patient", "time", "sex", "outcome"]
    return table.melt(keys, ["pulse", "temp"], "parameter", "value").sort_values(keys[:2])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fit_model(imported(saved(stays(40), tmp_path_factory.mktemp("stays") / "t.csv")), SMALL)


@pytest.fixture
def said(tmp_path):
    def predict(model, table):
        return model.predict(read_for_model(saved(table, tmp_path / "new.csv"), model))

    return predict


@given(st.lists(st.integers(1, 39), min_size=1, max_size=200))
def test_rows_in_quick_succession_take_the_time_that_they_span(minutes):
    times = np.cumsum([0, *minutes]) / 60
    steps, places = recorded_steps(np.zeros(len(times), int), Times(times, "number"), None, 1)
    assert abs(np.arange(len(steps))[places] - times).max() <= 0.5 + 1e-5


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(sex=t.sex.map({"M": "Male", "F": "female"})),
        lambda t: t.assign(oxygen=t.oxygen.map({"yes": "Y", "no": "N"})),
        lambda t: t.assign(time=t.time.dt.strftime("%d%b%Y:%H:%M:%S").str.upper()),
        lambda t: t.assign(outcome=t.outcome.where(t.index % 24 > 12, "survived")),
        lambda t: pd.concat(
            [t, *(t[3:14].assign(time=t.time + pd.Timedelta(minutes=m)) for m in (-20, 20))]
        ),
    ],
)
def test_another_way_of_writing_changes_no_answer(change, model, said):
    clean = said(model, stays(6))
    assert said(model, change(stays(6))).outputs == pytest.approx(clean.outputs)
    assert not "".join(clean.problems)


@pytest.mark.parametrize(
    ("column", "codes", "words"),
    [
        ("sex", {"M": "M", "F": "W"}, "sex is “W”, but the model knows only F, M."),
        ("sex", {"M": 1, "F": 2}, "sex is “2”"),
        ("oxygen", {"no": 1, "yes": 2}, "oxygen averages 1."),
    ],
)
def test_a_code_that_the_model_never_saw_gets_no_answer(column, codes, words, model, said):
    table = stays(6)
    assert (
        said(model, table.assign(**{column: table[column].map(codes)}))
        .problems[0]
        .startswith(words)
    )


def test_a_patient_who_never_needs_oxygen_gets_an_answer(model, said):
    assert not "".join(said(model, stays(6).assign(oxygen="no")).problems)


def test_a_rare_count_may_reach_two_and_a_flag_is_no_variable(model, said):
    table = stays(6).assign(oxygen=lambda t: (t.oxygen == "yes") * 1)
    table.loc[3, ["oxygen", "temp"]] = 2, np.nan
    table.loc[3, "temp (flag)"] = "probe off"
    assert not "".join(said(model, table).problems)


@pytest.mark.parametrize("names", [("1.1", "1.01"), ("A-B1", "AB-1"), ("カトウ", "ガトウ")])
def test_patients_with_near_names_stay_apart(names, tmp_path):
    table = stays(12).replace({"patient": dict(zip(("P00", "P02"), names, strict=True))})
    assert len(imported(saved(table, tmp_path / "t.csv"))) == 12


def test_initials_and_words_are_one_category(tmp_path):
    table = stays(40)
    mixed = table.assign(
        sex=table.sex.where(table.index < 480, table.sex.map({"M": "Male", "F": "Female"}))
    )
    assert imported(saved(mixed, tmp_path / "t.csv")).variables[-2:] == ("sex: F", "sex: M")


def test_other_variables_of_a_long_table_change_nothing_or_are_named(said, tmp_path):
    model = fit_model(imported(saved(lengthened(stays(40)), tmp_path / "t.csv")), SMALL)
    table = lengthened(stays(6))
    early = table[::48].assign(parameter="weight", time=lambda t: t.time - pd.Timedelta(hours=30))
    assert said(model, pd.concat([early, table])).outputs == pytest.approx(
        said(model, table).outputs
    )
    late = (table.parameter == "temp") & (table.time.dt.hour > 12)
    with pytest.raises(InputError, match="both “temp” and “Temp"):
        said(model, table.assign(parameter=table.parameter.mask(late, "Temp (°C)")))


def test_predict_takes_a_date_order_and_tells_what_it_combined(model, said, tmp_path, capsys):
    save_model(model, path := tmp_path / "model.neucube")
    table = pd.concat([stays(6), stays(6)[:1]])
    table["time"] = table.time.dt.strftime("%m/%d/%Y %H:%M")
    command = ["predict", str(path), str(saved(table, tmp_path / "us.csv"))]
    assert main(command) and "--date-order" in capsys.readouterr().err
    assert not main([*command, "--date-order", "month"])
    printed = capsys.readouterr()
    assert f"{said(model, stays(6)).outputs[0, 0]:.6f}"[:-1] in printed.out
    assert "1 rows share a time step" in printed.err


def test_a_sites_forecast_survives_a_lost_accent_and_a_fraction_elsewhere(tmp_path):
    table = weather()
    model = fit_model(imported(saved(table, tmp_path / "t.csv")), SMALL)

    def chances(table):
        new = read_for_model(saved(table, tmp_path / "new.csv"), model)
        coming = coming_forecasts(new, model.predict(new))
        return coming.chances[coming.history.names[coming.history.site[coming.step]] != "Lund"]

    site, target = model.recipe.tables[0].one("subject"), model.recipe.tables[0].one("target")
    changed = table.astype({target: float})
    changed.loc[changed.index[changed[site] == "Lund"], target] += 0.5
    changed.loc[changed.index[changed[site] == "Malmö"][-5:], site] = "Malmo"
    assert chances(changed) == pytest.approx(chances(table))


def test_a_file_that_was_taught_already_is_doubted(model, tmp_path):
    new = read_labelled([saved(stays(6), tmp_path / "new.csv")], model)[0]
    first = Lesson.of(model, new)
    again = Lesson.of(partial_fit(model, first.samples), new)
    assert not first.doubts and "would count twice" in again.doubts[0]
