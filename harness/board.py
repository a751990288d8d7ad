"""A simulated board that is waved before a stereo pair."""

from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from wingtrace.arrays import Floats
from wingtrace.vision.lens import Lens
from wingtrace.vision.recording import Picture
from wingtrace.vision.rig import Camera, Rig

SQUARE_M = 0.05
LENSES = [
    Lens(width=480, height=360, fx=300, fy=300, cx=243, cy=177, distortion=(-0.1, 0.02)),
    Lens(width=480, height=360, fx=306, fy=306, cx=236, cy=183, distortion=(-0.12, 0.03)),
]
TURN, SHIFT = Rotation.from_rotvec([0.02, 0.12, -0.03]).as_matrix(), np.array([-0.1, 0.004, 0.01])
TRUTH = Rig.pair(LENSES[0], LENSES[1], TURN, SHIFT)
CHESSBOARD = np.kron(np.indices((5, 7)).sum(axis=0) % 2 * 255, np.ones((40, 40))).astype(np.uint8)


def pose(time_s: float) -> tuple[Floats, Floats]:
    """Of a board of 7 x 5 squares that is waved about."""
    turn = Rotation.from_rotvec(0.5 * np.sin(np.array([2.3, 1.7, 0.7]) * time_s + [0, 1, 2]))
    middle = [0.02, 0, 0.48] + np.array([0.17, 0.14, 0.04]) * np.sin(np.array([1.3, 2.1, 0.9]) * time_s)
    return turn.as_matrix(), middle - turn.apply([3.5 * SQUARE_M, 2.5 * SQUARE_M, 0])


@cache
def _rays(camera: Camera) -> Floats:
    return camera.rays(np.mgrid[:480, :360].T.reshape(-1, 2)).astype("f4")


def render(camera: Camera, time_s: float, print_: Picture = CHESSBOARD) -> Picture:
    turn, shift = pose(time_s)
    start, along = ((camera.centre - shift) @ turn).astype("f4"), _rays(camera) @ turn.astype("f4")
    at = (start[:2] - along[:, :2] * start[2] / along[:, 2:]) * 40 / SQUARE_M + 39.5
    padded = cv2.GaussianBlur(np.pad(print_, 40, constant_values=255), (0, 0), 0.9)
    across, down = at.T.reshape(2, 360, 480)
    return np.asarray(cv2.remap(padded, across, down, cv2.INTER_LINEAR, borderValue=(170,)), np.uint8)


def film(path: Path, pictures: list[Picture], fps: int) -> Path:
    with av.open(str(path), "w") as video:
        height, width = pictures[0].shape
        stream = video.add_stream("mpeg4", fps, width=width, height=height, bit_rate=20_000_000)
        for picture in pictures:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        video.mux(stream.encode())
    return path
