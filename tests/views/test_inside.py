"""The views that look inside the cube, for every preset."""

import numpy as np
import pyqtgraph as pg
from numpy.testing import assert_array_equal
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QDialog, QGraphicsTextItem, QLabel

from neucube_gui.engine.analysis.output_layer import first_spike_times, input_order
from neucube_gui.views.charts.drawing import Canvas
from neucube_gui.views.cube.display_modes import CONTENTS
from neucube_gui.views.cube.view import CubeView
from neucube_gui.views.widgets.theme import BLUE, ORANGE, current_colours, rgba
from support.user import cells, count_like


def click_neuron(view, neuron):
    x, y, _ = view.picture.project(view.scene.positions[[neuron]])[0]
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))


def lone_neuron(view):
    """One that no other hides."""
    places = view.picture.project(view.scene.positions).round()
    return next(int(n) for n in view.scene.neurons if view.neuron_at(QPointF(*places[n, :2])) == n)


def colourful(user, widget):
    return int((np.ptp(user.pixels(widget), axis=2) > 40).sum())


def test_every_view_of_the_cube_and_every_tab_draws(trained):
    bench, pictures = trained.window.workbench, []
    trained.choose(bench.cube.content, "Connections")
    trained.wait()
    neuron = lone_neuron(bench.cube.view)
    click_neuron(bench.cube.view, neuron)
    for title in CONTENTS.values():
        trained.choose(bench.cube.content, title)
        trained.wait()
        assert bench.cube.view.scene is not None, bench.cube.view.placeholder
        pictures.append(trained.pixels(bench.cube.view).tobytes())
    assert len(set(pictures)) == len(CONTENTS)
    results = bench.results
    for page in (
        results.samples,
        results.roc,
        results.encoding,
        results.playback,
        results.emitted,
        results.neuron,
    ):
        trained.page(page.title)
        trained.wait()
        assert colourful(trained, page) > 150, page.title
    assert results.neuron.name.text().startswith(f"Neuron {neuron + 1} at")
    assert results.neuron.potential.chart.title == f"Potential of neuron {neuron + 1}"


def test_threshold_slice_and_viewpoint(trained):
    panel, weight = trained.window.workbench.cube, trained.workflow.cube.weight
    limit = float(f"{np.sort(abs(weight))[-40]:.5f}")
    trained.choose(panel.content, "Connections")
    trained.click("More")
    trained.type(panel.threshold, limit)
    trained.wait()
    assert len(panel.view.scene.links) == (abs(weight) > limit).sum()
    trained.choose(panel.axis, "Slice z")
    panel.position.setValue(0)
    trained.choose(panel.viewpoint, "Top")
    trained.wait()
    scene = panel.view.scene
    assert set(scene.positions[scene.neurons, 2]) == {10} and panel.view.camera.elevation == 90
    trained.click("Own window")
    [window] = [d for d in panel.findChildren(QDialog) if d.isVisible()]
    assert window.findChild(CubeView).scene is scene and colourful(trained, window) > 100
    assert window.findChild(QComboBox).currentText() == "Top"
    panel.view.set_camera(panel.view.camera.turned(30, -20))
    assert panel.viewpoint.currentText() == ""


def test_playback_follows_the_slider_and_the_raster(trained):
    bench = trained.window.workbench
    page, view = bench.results.playback, bench.cube.view
    trained.page("Playback")
    trained.type(page.sample, 3)
    page.slider.setValue(25)
    trained.wait()
    raster = trained.window.selection.inspector.replay(2).raster[0]
    assert "sam3 at 25 points" in view.scene.note
    assert_array_equal(view.scene.sizes > 3.5, raster[25, view.scene.neurons] > 0)
    exported = pg.GraphicsLayoutWidget()
    page.chart.chart.draw(Canvas(exported.ci, current_colours()))
    assert exported.getItem(0, 0).items[-1].value() == 25
    trained.click("Play")
    trained.wait_until(lambda: page.play.text() == "Play")
    assert page.slider.value() == 39


def test_the_output_layer_shows_a_sample_or_a_class_on_the_cube(trained):
    bench = trained.window.workbench
    output, colours = bench.output, []
    trained.tab(bench.side, "Output layer")
    for title in ("True answer", "Potential", "Predicted in validation"):
        trained.choose(output.colouring, title)
        trained.wait()
        colours.append(len(np.unique(output.grid.colours, axis=0)))
    assert colours[0] == colours[2] == 2 and colours[1] > 2
    fifth = output.grid.box_of(4).center().toPoint()
    QTest.mouseClick(output.grid, Qt.MouseButton.LeftButton, pos=fifth)
    trained.wait()
    assert "Sample sam5. Inputs first fired" in bench.cube.view.scene.note
    inspector = trained.window.selection.inspector
    sent = inspector.samples.spikes.counts[4].any(axis=1)
    order = dict(input_order(inspector, first_spike_times(inspector, 4)))
    assert [order[name] for name in inspector.variables] == sent.argmax(axis=0).tolist()
    item = output.classes.item(1)
    QTest.mouseClick(
        output.classes.viewport(),
        Qt.MouseButton.LeftButton,
        pos=output.classes.visualItemRect(item).center(),
    )
    trained.wait()
    assert f"Mean of class {item.text()}" in bench.cube.view.scene.note


def test_network_analysis_and_the_selected_variable(trained):
    main_view = trained.window.workbench.cube.view
    chosen = trained.workflow.cube.input_neurons[1]
    trained.choose(trained.window.workbench.cube.content, "Connections")
    trained.wait()
    assert "not a finding" in main_view.scene.note
    click_neuron(main_view, chosen)
    trained.wait()
    assert main_view.scene.ringed == (chosen,)
    assert trained.window.workbench.results.encoding.variable.currentText() == "=1+1"
    dialog = trained.analyse("Network analysis")
    assert "untested" in dialog.caution.text() and dialog.variable.currentText() == "=1+1"
    for basis in ("Spikes sent", "Connection weight"):
        trained.tab(dialog.tabs, "Clusters")
        trained.choose(dialog.basis, basis)
        trained.wait()
        assert (
            dialog.clusters.scene.ringed == (chosen,)
            and colourful(trained, dialog.proportions) > 3000
        )
    trained.tab(dialog.tabs, "Interactions")
    trained.wait()
    assert "shuffled data give" in dialog.shuffled.message.text()
    assert (
        count_like(trained.pixels(dialog.ring), ORANGE) > 50
        and colourful(trained, dialog.matrix) > 3000
    )
    trained.tab(dialog.tabs, "Routes")
    trained.wait()
    scene = dialog.routes.scene
    assert np.allclose(scene.link_colours, rgba(scene.legend[1].colour))
    trained.choose(dialog.variable, "All")
    for route in ("Spreading level", "Information amount", "Busiest sender"):
        trained.choose(dialog.route, route)
        trained.wait()
        assert len(dialog.routes.scene.links) > 5
    dialog.close()
    trained.click("More baselines")
    trained.wait()
    assert len(cells(trained.window.workbench.results.scores.table)) >= 13
    assert "with it" in trained.analyse("Network analysis").caution.text()


def test_brain_regions(user, tmp_path):
    np.savez(
        tmp_path / "eeg.npz",
        X=np.random.default_rng(0).normal(size=(4, 20, 3)),
        channels=["O1", "Cz", "F4"],
    )
    user.file_command(tmp_path / "eeg.npz", "File", "Open a file…")
    user.menu("Run", "Initialise")
    user.wait()
    described = user.window.workbench.cube.view.describe(user.workflow.cube.input_neurons[0])
    assert described.startswith("O1") and "left occipital, Brodmann area 1" in described
    dialog = user.analyse("Network analysis")
    user.tab(dialog.tabs, "Brain regions")
    user.wait()
    assert count_like(user.pixels(dialog.regions), BLUE) > 3000
    assert "not where signals arise" in dialog.caution.text()


def test_what_matters(trained):
    dialog = trained.analyse("What matters")
    trained.click(dialog.start)
    trained.wait()
    assert colourful(trained, dialog.variables) > 500 and dialog.times.chart.title
    assert len(cells(dialog.table)) == 2
    trained.window.session.edit("seed", 9)
    assert not cells(dialog.table) and not dialog.variables.chart.title


def test_input_mapping(trained, tmp_path):
    seen = {}

    def edit(dialog):
        trained.wait()
        seen["first"] = dialog.mapping.inputs
        for title in ("Redraw", "Shuffle", "Match"):
            trained.click(title, dialog)
            trained.wait()
        assert dialog.mapping.rule == "sites" and set(dialog.mapping.inputs) != set(seen["first"])
        trained.choose(dialog.similarity, "Signal correlation")
        trained.wait()
        dialog.table.setCurrentCell(1, 0)
        trained.wait()
        seen["picked"] = lone_neuron(dialog.cube)
        click_neuron(dialog.cube, seen["picked"])
        trained.wait()
        dialog.table.item(2, 0).setText("216")
        trained.wait()
        dialog.table.item(0, 1).setText("ten")
        assert "not a number" in dialog.banner.message.text()
        if dialog.table.columnCount() == 5:
            dialog.table.item(0, 4).setText("50")
            trained.wait()
        seen["last"] = dialog.mapping.inputs
        trained.next_file(tmp_path / "mapping.csv")
        trained.click(dialog.save_button)
        trained.wait()
        trained.click("Redraw", dialog)
        trained.wait()
        trained.next_file(tmp_path / "mapping.csv")
        trained.click("Load…", dialog)
        trained.wait()
        trained.click("OK", dialog)

    trained.next_dialog(edit)
    trained.menu("Analyse", "Input mapping…")
    trained.run_all()
    assert_array_equal(trained.workflow.cube.input_neurons, seen["last"])
    assert list(seen["last"][1:]) == [seen["picked"], 215]
    assert trained.workflow.encoded.spikes.counts[..., 0].any() == (
        trained.workflow.settings.preset != "m1"
    )


def test_names_stay_text_in_labels(trained):
    results = trained.window.workbench.results
    trained.page("Encoding")
    trained.wait()
    texts = [
        i.toPlainText()
        for i in results.encoding.chart.graphics.scene().items()
        if isinstance(i, QGraphicsTextItem)
    ]
    assert "<b>x</b>" in [text.strip() for text in texts]
    marked = [
        each
        for each in trained.window.findChildren(QLabel)
        if "<i>" in each.text() or "=fast" in each.text()
    ]
    assert marked and all(each.textFormat() == Qt.TextFormat.PlainText for each in marked)
