import math

import cv2
import numpy as np
import pytest

from neucube_gui.common.errors import InputError
from neucube_gui.hardware.geometry.pose import AHEAD, Pose
from neucube_gui.hardware.simulation.room import TRUTH
from neucube_gui.hardware.simulation.scenery import photograph
from neucube_gui.hardware.vision.face_detection import ViolaJones, YuNet
from neucube_gui.hardware.vision.face_tracker import FaceTracker
from support.head_onnx import white_patch_finder
from support.head_scenes import darkened, frames_of


def followed(frames, **options):
    tracker = FaceTracker(ViolaJones())
    return [tracker.follow(frame, number / 30, **options) for number, frame in enumerate(frames)]


@pytest.mark.parametrize("roll", [-45, -25, 0, 35])
def test_a_tilted_face_is_found_and_its_tilt_measured(roll):
    turn = cv2.getRotationMatrix2D((320, 240), -roll, 1)
    face = followed(12 * [cv2.warpAffine(photograph(AHEAD, [AHEAD], TRUTH), turn, (640, 480))])[-1]
    assert math.dist(face.centre, (320, 240)) < 12
    assert face.roll == pytest.approx(roll, abs=15)


def test_one_face_is_held_while_another_is_more_central_and_through_a_blink():
    people = (
        [[Pose(-20)]] * 3 + [[Pose(-20), Pose(3)]] * 5 + [[Pose(3)]] * 5 + [[Pose(-19), Pose(3)]]
    )
    faces = followed([photograph(AHEAD, each, TRUTH) for each in people])
    assert [face is not None for face in faces] == [False] + 7 * [True] + 5 * [False] + [True]
    assert all(face.centre[0] < 160 for face in faces if face)


def test_an_empty_room_has_no_face():
    assert not any(followed([photograph(Pose(pan), [], TRUTH) for pan in range(0, 120, 10)]))


@pytest.mark.parametrize(
    ("clip", "columns", "place"),
    [
        ("book.mkv", None, (297, 134)),
        ("again.mkv", None, (320, 114)),  # not the face printed on the shirt
        ("two_people_tilting.gif", (0, 240), (70, 118)),
        ("two_people_tilting.gif", (240, 480), (338, 105)),
    ],
)
@pytest.mark.slow
def test_the_chosen_face_is_held_in_real_clips(reference, clip, columns, place):
    faces = followed(frames_of(reference / "head" / "faces" / clip), columns=columns)
    held = [face for face in faces if face]
    assert len(held) >= 0.9 * len(faces)
    assert max(math.dist(face.centre, place) for face in held) < 50


def test_a_yunet_file_runs_and_its_boxes_are_scaled_to_the_picture(tmp_path):
    (path := tmp_path / "modèle.onnx").write_bytes(white_patch_finder())
    net, pixels = YuNet(path), np.zeros((720, 1280, 3), np.uint8)
    assert net.search(pixels) == []
    pixels[128:192, 640:704] = 255
    [face] = net.search(pixels)
    assert (*face.centre, face.size, face.roll) == pytest.approx((672, 160, 128, 0), abs=1)


@pytest.mark.parametrize(
    "content", [b"", b"not a network", white_patch_finder().replace(b"cls_8", b"cat_8")], ids=len
)
def test_what_is_not_yunet_is_refused(tmp_path, content):
    (path := tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(InputError, match="not a YuNet face model"):
        YuNet(path)


@pytest.mark.parametrize(("light", "face_alone"), [(0.15, False), (0.2, True)])
def test_a_darkened_face_is_found_and_darkness_itself_holds_none(light, face_alone):
    bright = photograph(AHEAD, [AHEAD], TRUTH)
    [face] = ViolaJones().search(bright)
    frames = [darkened(bright, light, face if face_alone else None, seed) for seed in range(3)]
    assert math.dist(followed(frames)[-1].centre, face.centre) < 10
    empty = (darkened(photograph(Pose(pan), [], TRUTH), 0.03, seed=pan) for pan in range(20))
    assert not any(followed(empty))
