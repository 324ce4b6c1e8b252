"""What is shown can be read on a laptop's screen."""

import re
from dataclasses import replace
from html import unescape
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from neucube_gui import make_dataset
from neucube_gui.engine.model import stages
from neucube_gui.engine.workflow.workflow import Workflow
from neucube_gui.views.charts.drawing import Chart, name_ticks
from neucube_gui.views.charts.encoding import encoding_chart
from neucube_gui.views.cube.camera import VIEWPOINTS
from neucube_gui.views.cube.view import opengl_body
from neucube_gui.views.export.figures import figure_image, vector_bytes
from neucube_gui.views.export.panels import findings_figure
from support import planted
from support.samples import small, waves
from support.user import cells, pixels_of


def words_in(figure):
    drawing = vector_bytes(figure, "svg", 900, 500).decode()
    return [unescape(each).strip() for each in re.findall(r"<text[^>]*>([^<]*)</text>", drawing)]


def test_labels_along_an_axis_do_not_overlap_and_large_numbers_are_written_out(user):
    boxes = []

    def draw(canvas):
        plot = canvas.plot("Input", "Spikes")
        plot.plot([-1, 14], [0, 2e6])
        name_ticks(plot, "bottom", [f"a long name {n}" for n in range(14)])
        paint = (axis := plot.getAxis("bottom")).drawPicture
        axis.drawPicture = lambda *parts: (boxes.append([t[0] for t in parts[-1]]), paint(*parts))

    assert "2,000,000" in words_in(Chart("", "", draw))
    assert len(boxes[-1]) >= 3 and not any(a.intersects(b) for a, b in combinations(boxes[-1], 2))


def test_an_svg_keeps_its_plain_tags_when_another_library_has_written_xml(user):
    ElementTree.register_namespace("", "urn:another")
    assert "Input" in words_in(Chart("", "", lambda canvas: canvas.plot("Input", "")))


def test_every_score_is_in_view(user):
    dataset = make_dataset(*waves(count=80), groups=np.arange(80) % 20)
    user.window.session.keep(Workflow(dataset, small("recommended")))
    user.run_all()
    user.page("Summary")
    user.wait()
    table = user.window.workbench.results.scores.table
    assert table.model().columnCount() == 9 and table.horizontalScrollBar().maximum() == 0


def test_rounding_in_a_steady_signal_is_not_blown_up(user):
    levels = np.random.default_rng(0).normal(1000, 100, (30, 1, 1)).repeat(12, axis=1)
    encoded = stages.encode(make_dataset(levels, list("ab" * 15)), small("recommended"))
    ticks = [float(each) for each in words_in(encoding_chart(encoded, 0, 0)) if each.isdigit()]
    assert np.ptp([each for each in ticks if each > 500]) >= 50


def test_an_electrode_with_a_finding_is_named_from_every_side(user):
    user.window.session.keep(Workflow(planted.brief_wave(0, "O1", 70, 9)))
    user.run_all()
    panels = findings_figure(user.workflow)
    front = replace(panels.cubes[0], camera=VIEWPOINTS["Front"])
    assert "O1" in words_in(front) and "O2" not in words_in(front)
    assert panels.caption.count("Grey is the finding") == 1


def test_axes_keep_their_weight_in_a_large_picture(user):
    chart = Chart("", "", lambda canvas: canvas.plot("", "").getAxis("left").setTicks([[]]))

    def width_of_the_axis(scale):
        image = figure_image(chart, 760 * scale, 400 * scale)
        greys = [255 - image.pixelColor(x, 200 * scale).red() for x in range(image.width())]
        return sum(greys)

    assert width_of_the_axis(4) == pytest.approx(4 * width_of_the_axis(1), rel=0.2)
    assert width_of_the_axis(1) > 0


def test_numbered_subjects_are_listed_in_order(user):
    values, labels = waves(48)
    data = make_dataset(values, labels, groups=[f"site {n // 4 + 1}" for n in range(48)])
    user.window.session.keep(Workflow(data, small("recommended")))
    user.run_all()
    user.page("By subject")
    table = user.window.workbench.results.page.table
    assert [row[0] for row in cells(table)] == [f"site {n}" for n in range(1, 13)]


@pytest.mark.parametrize("ratio", [1, 1.5])
def test_opengl_draws_each_neuron_where_it_is_picked_at_every_size(user, ratio):
    user.window.session.keep(Workflow(make_dataset(*waves()), small("recommended")))
    user.run_all()
    cube = user.window.workbench.cube
    cube.show_content("connections")
    user.wait()
    scene = cube.view.scene
    red = np.array([[1, 0, 0, 1]], np.float32)
    one = replace(scene, neurons=np.array([7]), colours=red, sizes=np.array([9.0]))
    one = replace(one, links=scene.links[:0], link_colours=scene.link_colours[:0])
    for width, height in ((700, 400), (400, 500), (700, 400)):
        picture = replace(cube.view.picture, scene=one, width=width, height=height)
        pixels = pixels_of(opengl_body().image(picture, ratio)).astype(int)
        assert pixels.shape[:2] == (height * ratio, width * ratio)
        y, x = np.nonzero(pixels[..., 0] - pixels[..., 1] > 40)
        wanted = picture.project(scene.positions[7])[:2] * ratio
        assert (x.mean(), y.mean()) == pytest.approx(wanted, abs=1.5)
