"""Holds on to one face from picture to picture."""

import math
from dataclasses import replace

from ..audio.spectra import Array
from ..geometry.optics import Point
from .face_detection import Detector, Face

_PATIENCE_SECONDS = 0.7
_PROOF = 2  # sightings in a row; false faces seldom come twice
_SIZE_PREFERENCE = 0.1  # of the picture's width, for each doubling of size


class FaceTracker:
    def __init__(self, detector: Detector) -> None:
        self.detector = detector
        self.held: Face | None = None
        self._sightings, self._seen = 0, 0.0

    def let_go(self) -> None:
        self.held = None

    def follow(
        self,
        pixels: Array,
        now: float,
        expected: Point | None = None,
        columns: tuple[float, float] | None = None,
    ) -> Face | None:
        """The held face, if this picture shows it.

        `expected` is where the camera's own movement has put it. A new face is chosen from
        between the `columns`, the nearer to their middle the better.
        """
        if self.held is None:
            width = pixels.shape[1]
            face = _choose(self.detector.search(pixels), columns or (0, width), width)
            self._sightings = 0
        else:
            face = self._again(pixels, replace(self.held, centre=expected or self.held.centre))
        if face is None:
            if self._sightings < _PROOF or now - self._seen > _PATIENCE_SECONDS:
                self.let_go()
            return None
        self.held, self._seen, self._sightings = face, now, self._sightings + 1
        return face if self._sightings >= _PROOF else None

    def _again(self, pixels: Array, expected: Face) -> Face | None:
        def distance(face: Face) -> float:
            return math.dist(face.centre, expected.centre)

        face = min(self.detector.find_again(pixels, expected), key=distance, default=None)
        return face if face is not None and distance(face) < expected.size else None


def _choose(faces: list[Face], columns: tuple[float, float], width: int) -> Face | None:
    """Size counts too, so that a face printed on a shirt loses to its wearer's."""

    def cost(face: Face) -> float:
        off = abs(face.centre[0] - sum(columns) / 2) / width
        return off - _SIZE_PREFERENCE * math.log2(max(face.size, 1))

    inside = (face for face in faces if columns[0] <= face.centre[0] <= columns[1])
    return min(inside, key=cost, default=None)
