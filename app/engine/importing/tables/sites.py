"""Sets sites side by side as the inputs of one series, placed as they lie on the map."""

import numpy as np

from ....common.errors import InputError, listing
from ...utils.arrays import Array
from ..job import ImportJob
from .align import Panel, gathered
from .datetimes import Times
from .resample import recorded_steps

_LOW, _HIGH = 10.0, 130.0  # the extent of the default grid
_LEAST_REPORTED = 0.9  # of the sites, each counting by the usual size of its target


def side_by_side(
    panel: Panel, columns: dict[str, Array], job: ImportJob
) -> tuple[Panel, Array | None]:
    """The new panel, and where each of its inputs enters the cube."""
    old = panel.steps
    if len(panel.names) < 2:
        raise InputError("There is only one site. Choose the “Subject or site” column first.")
    steps, places = recorded_steps(old.series * 0, Times(old.stamps, old.clock), None, old.spacing)
    too_many = len(steps) > 1.5 * np.ptp(old.stamps) / old.spacing + 1
    if too_many or np.ptp(old.stamps - steps.stamps[places]):
        raise InputError(
            "The sites were measured at different times. Choose a time step, such as weeks."
        )
    places = np.arange(len(old))[places] if isinstance(places, slice) else places
    inputs = {}
    for number, site in enumerate(panel.names):
        own = old.series == number
        for name, column in columns.items():
            inputs[f"{name} at {site}"] = gathered(column[own], places[own], len(steps), "mean")
    target = None if panel.target is None else _combined(panel, places, len(steps), job)
    recorded = np.bincount(places, panel.recorded, len(steps)) > 0
    merged = Panel(steps, inputs, recorded, np.array([""]), None, {}, panel.target_name, target)
    return merged, _positions(panel, len(columns))


def _combined(panel: Panel, places: Array, count: int, job: ImportJob) -> Array:
    """A sum is unknown where sites that matter are silent, or that would pass for a fall."""
    how, site = job.recipe.windows.summary, panel.steps.series
    combined = gathered(np.asarray(panel.target), places, count, how)
    if not job.predicting:
        job.notes.append(f"The target is the {how} over {len(panel.names):,} sites.")
    if how != "sum" or (target := panel.numeric_target) is None:
        return combined
    sizes = np.nan_to_num(gathered(abs(target), site, len(panel.names), "mean"))
    reported = np.bincount(places, sizes[site] * ~np.isnan(target), count)
    partial = (reported < _LEAST_REPORTED * sizes.sum()) & ~np.isnan(combined)
    if partial.any():
        job.notes.append(
            f"The sum is unknown at {partial.sum():,} steps that lack some sites. To keep those, "
            "combine the targets by their mean."
        )
    return np.where(partial, np.nan, combined)


def _positions(panel: Panel, layers: int) -> Array | None:
    """East is x and north is y; each variable has a layer of its own."""
    if panel.places is None:
        return None
    north, east = panel.places.T
    if (wrong := (np.abs(north) > 90) | (np.abs(east) > 360)).any():
        raise InputError(
            f"The latitude or longitude of {listing(panel.names[wrong])} is not in degrees. "
            "Correct it, or swap the two columns' roles."
        )
    flat = np.column_stack([east * np.cos(np.radians(np.nanmean(north))), north])
    flat -= (np.nanmin(flat, axis=0) + np.nanmax(flat, axis=0)) / 2
    flat = (_LOW + _HIGH) / 2 + flat * (_HIGH - _LOW) / 2 / (np.nanmax(np.abs(flat)) or 1)
    heights = np.tile(np.linspace(_HIGH, _LOW, layers), len(flat))
    points = np.column_stack([np.repeat(flat, layers, axis=0), heights])
    return np.where(np.isnan(points).any(axis=1, keepdims=True), np.nan, points)
