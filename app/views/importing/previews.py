"""Tables and charts that show raw files, and the samples made of them."""

from collections.abc import Sequence

import numpy as np

from ...engine.data.dataset import Dataset
from ...engine.readers.cells import as_text
from ...engine.readers.table import RawTable
from ...engine.utils.arrays import Array
from ..charts.drawing import Canvas, Chart, name_ticks
from ..widgets.theme import BLUE, ORANGE

_ROWS, _COLUMNS, _TRACES = 200, 100, 12


def first_rows(table: RawTable) -> dict[str, Sequence[object]]:
    frame = table.frame.iloc[:_ROWS, :_COLUMNS]
    cells = {
        str(name): list(map(as_text, column.astype(object).fillna("")))
        for name, column in frame.items()
    }
    return {"Row ": frame.index.tolist(), **cells}


def sample_columns(dataset: Dataset) -> dict[str, Array]:
    columns = {"Sample": dataset.sample_names, "Target": dataset.targets, "Subject": dataset.groups}
    static = {
        f"{name} ": np.where(column == column, column.astype(object), "")
        for name, column in dataset.static.items()
    }
    return {name: column for name, column in (columns | static).items() if column is not None}


def gap_columns(dataset: Dataset) -> dict[str, Sequence[object]]:
    points = int(dataset.lengths.sum())
    gaps = points - np.count_nonzero(dataset.values == dataset.values, axis=(0, 1))
    return {
        "Variable": dataset.variables,
        "Missing values": [f"{count:,}" for count in gaps],
        "Share": [f"{count / points:.1%}" for count in gaps],
    }


def sample_chart(dataset: Dataset, sample: int) -> Chart:
    values = dataset.values[sample, : dataset.lengths[sample], :_TRACES]
    time = np.arange(len(values)) / (dataset.sampling_rate or 1)
    shown = (
        f"The first {_TRACES} variables" if len(dataset.variables) > _TRACES else "The variables"
    )

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Time (s)" if dataset.sampling_rate else "Time step", "")
        for place, signal in enumerate(values.T):
            known = ~np.isnan(signal)
            low, span = (signal[known].min(), np.ptp(signal[known])) if known.any() else (0, 0)
            height = place + 0.4 - 0.8 * ((signal - low) / span if span else signal * 0 + 0.5)
            plot.plot(time, height, pen=BLUE, connect="finite", autoDownsample=True)
            if not known.all() and len(time) <= 500:
                dots = {"pen": None, "symbolPen": None, "symbolSize": 4}
                plot.plot(time[known], height[known], symbolBrush=BLUE, **dots)
                gap_heights = np.full((~known).sum(), place)
                plot.plot(time[~known], gap_heights, symbolBrush=ORANGE, symbol="s", **dots)
        plot.invertY()
        plot.setYRange(-0.5, values.shape[1] - 0.5, padding=0)
        plot.setMouseEnabled(y=False)
        name_ticks(plot, "left", dataset.variables[:_TRACES])

    reading = f"{shown}, on scales of their own. Orange marks a gap."
    return Chart(f"Sample {dataset.sample_names[sample]}", reading, draw)
