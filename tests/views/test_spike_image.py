import numpy as np
import pytest
from PySide6.QtCore import QRectF

from neucube_gui.views.charts.drawing import Chart
from neucube_gui.views.charts.spike_image import SpikeImage, pooled
from neucube_gui.views.export.figures import figure_image
from support.user import pixels_of


@pytest.mark.parametrize("seed", range(8))
def test_a_lone_spike_shows_among_more_rows_than_pixels(user, seed):
    density = np.zeros((3000, 2000))
    density[tuple(np.random.default_rng(seed).integers(density.shape))] = -1

    def draw(canvas):
        canvas.plot("", "").addItem(SpikeImage(pooled(density), QRectF(0, 0, 3000, 2000)))

    pixels = pixels_of(figure_image(Chart("", "", draw), 900, 300)).astype(int)
    assert (pixels[..., 0] - pixels[..., 2] > 20).any()


def test_opposite_spikes_do_not_cancel():
    assert pooled(np.array([[1], [-1], [-1], [0]]), columns=2).tolist() == [[1], [-0.5]]
