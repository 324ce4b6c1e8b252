"""Face detectors: Viola-Jones, which comes with OpenCV, and YuNet, from a model file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import cv2.data
import numpy as np

from ...common.errors import reading
from ..audio.spectra import Array
from ..geometry.optics import Point

_SEARCH_WIDTH = 320
_SEARCH_ROLLS = (30, -30, 15, -15, 45, -45)
_ROLL_STEP, _MOST_ROLL = 15, 60
_PATCH, _PATCH_FACE = 100, 40  # pixels
_LEAST_VOTES = 3
_SHADOW_SHARE = 0.1  # of the mean brightness. What is darker is mostly the sensor's noise
_LOYALTY = 1.3  # to the present tilt, so that the box does not flicker between two


class _Sizes(NamedTuple):
    least: int
    most: int
    step: float


_ANY, _SIMILAR = _Sizes(22, 240, 1.2), _Sizes(30, 54, 1.05)


@dataclass(frozen=True)
class Face:
    centre: Point
    size: float  # pixels
    roll: float = 0  # degrees clockwise


class Detector(Protocol):
    def search(self, pixels: Array) -> list[Face]:
        """In the whole picture."""

    def find_again(self, pixels: Array, expected: Face) -> list[Face]:
        """Where a face is expected."""


class ViolaJones:
    """The cascade knows only upright faces, so the picture is turned to meet tilted ones."""

    def __init__(self) -> None:
        # Through memory, because OpenCV cannot open every path on Windows.
        text = Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml").read_text("utf-8")
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(storage.getFirstTopLevelNode())
        self._searches = 0

    def search(self, pixels: Array) -> list[Face]:
        """Upright every time, and at one more tilt in turn, which keeps a search short."""
        height, width = pixels.shape[:2]
        scale = min(1, _SEARCH_WIDTH / max(width, height))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        rolls = (0, _SEARCH_ROLLS[self._searches % len(_SEARCH_ROLLS)])
        self._searches += 1
        views = (Face((width / 2, height / 2), 1 / scale, roll) for roll in rolls)
        return _surest([hit for view in views for hit in self._detect(pixels, view, size, _ANY)])

    def find_again(self, pixels: Array, expected: Face) -> list[Face]:
        for steps in ((0, 1, -1), (2, -2)):
            views = (
                Face(expected.centre, expected.size / _PATCH_FACE, roll)
                for step in steps
                if abs(roll := expected.roll + step * _ROLL_STEP) <= _MOST_ROLL
            )
            hits = [
                (votes * (_LOYALTY if face.roll == expected.roll else 1), face)
                for view in views
                for votes, face in self._detect(pixels, view, (_PATCH, _PATCH), _SIMILAR)
            ]
            if hits:
                return _surest(hits)
        return []

    def _detect(
        self, pixels: Array, view: Face, size: tuple[int, int], sizes: _Sizes
    ) -> list[tuple[float, Face]]:
        """Faces with their votes. `view` places the patch; its size is that of one patch pixel."""
        turn = math.radians(view.roll)
        cos, sin = view.size * math.cos(turn), view.size * math.sin(turn)
        axes = np.array([[cos, -sin], [sin, cos]])
        to_picture = np.column_stack([axes, view.centre - axes @ size / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(
            pixels, to_picture, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        grey = _evenly_lit(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY))
        boxes, votes = self._cascade.detectMultiScale2(
            grey, sizes.step, _LEAST_VOTES, 0, (sizes.least,) * 2, (sizes.most,) * 2
        )
        return [
            (count, Face(tuple(to_picture @ (x + w / 2, y + h / 2, 1)), w * view.size, view.roll))
            for (x, y, w, h), count in zip(boxes, votes, strict=True)
        ]


def _evenly_lit(grey: Array) -> Array:
    """OpenCV passes over any window of little contrast, such as a dark face, or one in shadow.

    On a scale of logarithms, less light takes no contrast away.
    """
    floor = 1 + _SHADOW_SHARE * grey.mean()
    logs = np.log1p(np.arange(256) / floor)
    return np.asarray(
        cv2.LUT(grey, (255 * logs / logs[max(1, grey.max())]).clip(0, 255).astype(np.uint8))
    )


def _surest(hits: list[tuple[float, Face]]) -> list[Face]:
    """One face is often found at several tilts, and is placed best at the one with most votes."""
    kept: list[Face] = []
    for _, face in sorted(hits, key=lambda hit: -hit[0]):
        if all(math.dist(face.centre, other.centre) > other.size / 2 for other in kept):
            kept.append(face)
    return kept


class YuNet:
    _SIDE = 640  # the published files are made for this size

    def __init__(self, path: Path) -> None:
        advice = "Choose face_detection_yunet_2023mar.onnx from the OpenCV model zoo."
        with reading(path, "a YuNet face model", advice):
            model, size = np.fromfile(path, np.uint8), (self._SIDE, self._SIDE)
            self._net = cv2.FaceDetectorYN.create("onnx", model, np.empty(0, np.uint8), size, 0.7)
            self.search(np.zeros((*size, 3), np.uint8))  # other networks load, but fail here

    def search(self, pixels: Array) -> list[Face]:
        scale = self._SIDE / max(pixels.shape[:2])
        square = cv2.warpAffine(pixels, scale * np.eye(2, 3), (self._SIDE, self._SIDE))
        _, rows = self._net.detect(square)
        return [
            Face((x + w / 2, y + h / 2), w, math.degrees(math.atan2(y2 - y1, x2 - x1)))
            for x, y, w, h, x1, y1, x2, y2 in ([] if rows is None else rows[:, :8] / scale)
        ]

    def find_again(self, pixels: Array, expected: Face) -> list[Face]:
        return self.search(pixels)
