"""What the simulated camera sees: a wall, and portraits in front of it."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from ..audio.spectra import Array
from ..geometry.optics import View
from ..geometry.pose import Pose
from ..profile import HeadSettings

SHAPE = (480, 640)
_FACE_IN_PORTRAIT = (111, 116)
_WALL_PIXELS_PER_DEGREE = 4


def photograph(pose: Pose, people: Iterable[Pose], optics: HeadSettings) -> Array:
    view, wall, portrait = View(pose, SHAPE, optics), _wall(), _portrait()
    pans = np.array([view.bearing((x, 0)).pan for x in range(0, SHAPE[1], 2)])
    tilts = np.array([view.bearing((0, y)).tilt for y in range(0, SHAPE[0], 2)])
    rows = np.rint(-tilts * _WALL_PIXELS_PER_DEGREE).astype(int)
    columns = np.rint(pans * _WALL_PIXELS_PER_DEGREE).astype(int)
    pixels = cv2.resize(wall.take(rows, 0, mode="wrap").take(columns, 1, mode="wrap"), SHAPE[::-1])
    for person in people:
        place = np.column_stack([np.eye(2), np.subtract(view.point(person), _FACE_IN_PORTRAIT)])
        cv2.warpAffine(portrait, place, SHAPE[::-1], pixels, borderMode=cv2.BORDER_TRANSPARENT)
    return np.asarray(pixels)


@cache
def _portrait() -> Array:
    stored = (files("neucube_gui.resources") / "head" / "portrait.jpg").read_bytes()
    return np.asarray(cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_COLOR))


@cache
def _wall() -> Array:
    """Blocks of uneven shade all round, so that turning can be seen and measured."""
    random = np.random.default_rng(0)
    shades = random.uniform(0.86, 1.1, (18, 36, 1)).repeat(3, axis=1)
    for row, line in enumerate(shades):
        shades[row] = np.roll(line, random.integers(3), axis=0)
    size = (360 * _WALL_PIXELS_PER_DEGREE, 90 * _WALL_PIXELS_PER_DEGREE)
    blocks = (shades * (190, 200, 208)).astype(np.uint8)
    return np.asarray(cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST))
