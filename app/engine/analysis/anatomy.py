"""Names the brain region of each neuron, in cubes that are shaped like a brain."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..data.montage import Brain, brain
from ..utils.arrays import Array

CAUTION = "Brain regions show where electrodes sit, not where signals arise."

_NEAR = 12  # mm
_LEAST_SHARE = 0.85


@dataclass(frozen=True)
class RegionSums:
    lobes: tuple[str, ...]
    hemispheres: tuple[str, ...]
    sums: Array  # lobes x hemispheres


def anatomy_of(positions: Array) -> Brain | None:
    """The template's regions at these positions, if they fill it and stay within it."""
    template = brain()
    if not np.allclose(np.ptp(positions, axis=0), np.ptp(template.positions, axis=0), rtol=0.25):
        return None
    distance, nearest = scipy.spatial.KDTree(template.positions).query(positions)
    if (distance <= _NEAR).mean() < _LEAST_SHARE:
        return None
    sides = np.array(["left", "midline", "right"])[np.sign(positions[:, 0]).astype(int) + 1]
    return Brain(positions, sides, template.lobes[nearest], template.areas[nearest])


def region_name(anatomy: Brain, neuron: int) -> str:
    area = f", Brodmann area {anatomy.areas[neuron]}" if anatomy.areas[neuron] else ""
    return f"{anatomy.hemispheres[neuron]} {anatomy.lobes[neuron]}{area}"


def sum_by_region(anatomy: Brain, per_neuron: Array) -> RegionSums:
    lobes, lobe = np.unique(anatomy.lobes, return_inverse=True)
    sides, side = np.unique(anatomy.hemispheres, return_inverse=True)
    sums = np.zeros((len(lobes), len(sides)))
    np.add.at(sums, (lobe, side), per_neuron)
    return RegionSums(tuple(lobes.tolist()), tuple(sides.tolist()), sums)
