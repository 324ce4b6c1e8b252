"""Movies of learning and of playback."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...common.atomic import atomic_write
from ...common.errors import InputError
from ...common.progress import Progress
from ...engine.analysis.inspector import CubeInspector
from ...engine.model import stages
from ...engine.snn.settings import Settings
from ...engine.snn.simulator.observer import Frame
from ..cube.camera import Viewpoint
from ..cube.display_modes import Look, live_scene, scene_of
from ..cube.painting import Picture
from ..cube.scene import Scene
from ..widgets.theme import LIGHT

_WIDTH, _HEIGHT, _SCALE = 768, 432, 5 / 3
_FRAMES_PER_SECOND = 15
_MOST_FRAMES = 300
_GOLDEN = (5**0.5 - 1) / 2
# H.264 would play everywhere, but OpenCV's wheels cannot write it.
_CODECS = {".mp4": "mp4v", ".webm": "VP80"}


class _Sampler:
    """Keeps frames from all over a run whose length is not known beforehand.

    A fixed gap could fall on the same step of every sample. Turns by the golden ratio never do.
    """

    def __init__(self, dress: Callable[[Frame], Scene]) -> None:
        self.scenes: dict[float, Scene] = {}
        self._dress, self._turn, self._share = dress, 0.0, 1.0

    def watching(self) -> bool:
        return True

    def show(self, frame: Callable[[], Frame]) -> None:
        if self._turn < self._share:
            self.scenes[self._turn] = self._dress(frame())
        self._turn = (self._turn + _GOLDEN) % 1
        if len(self.scenes) > _MOST_FRAMES:
            self._share /= 2
            self.scenes = {turn: each for turn, each in self.scenes.items() if turn < self._share}


def save_learning(
    wired: stages.CubeState,
    settings: Settings,
    look: Look,
    camera: Viewpoint,
    path: Path,
    progress: Progress,
) -> None:
    names, look = wired.encoded.dataset.variables, replace(look, colours=LIGHT)
    sampler = _Sampler(lambda frame: live_scene(frame, names, look))
    stages.train_cube(wired, settings, progress.part(0.4), sampler)
    _save(sampler.scenes.values(), len(sampler.scenes), camera, path, progress.part(0.6))


def save_playback(
    inspector: CubeInspector, look: Look, camera: Viewpoint, path: Path, progress: Progress
) -> None:
    length = int(inspector.samples.spikes.lengths[look.selection.sample])
    steps: Sequence[int] = range(0, length, -(-length // (4 * _MOST_FRAMES)))
    look = replace(look, content="playback", colours=LIGHT)
    scenes = (
        scene_of(inspector, replace(look, selection=replace(look.selection, step=s))) for s in steps
    )
    _save(scenes, len(steps), camera, path, progress)


def _save(
    scenes: Iterable[Scene], count: int, camera: Viewpoint, path: Path, progress: Progress
) -> None:
    import cv2

    if not count:
        raise InputError(
            "With these settings the cube does not learn, so there is nothing to film."
        )
    size, ending = (round(_WIDTH * _SCALE), round(_HEIGHT * _SCALE)), path.suffix.lower()
    with TemporaryDirectory() as folder:
        draft = Path(folder, f"movie{ending}")
        codec = cv2.VideoWriter.fourcc(*_CODECS.get(ending, "mp4v"))
        writer = cv2.VideoWriter(str(draft), codec, _FRAMES_PER_SECOND, size)
        if not writer.isOpened():
            raise InputError(
                f"A movie named “{path.name}” cannot be written on this computer. "
                f"Choose another ending: {' or '.join(each for each in _CODECS if each != ending)}."
            )
        try:
            for scene in scenes:
                image = Picture(scene, camera, LIGHT, _WIDTH, _HEIGHT).image(_SCALE)
                pixels = np.array(image.constBits()).reshape(size[1], size[0], 4)
                writer.write(pixels[:, :, :3].copy())
                progress.part(1, "Drawing the movie").advance(1 / count)
        finally:
            writer.release()
        with draft.open("rb") as source, atomic_write(path) as file:
            shutil.copyfileobj(source, file)
