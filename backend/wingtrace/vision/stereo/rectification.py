"""Two ideal cameras in the places of the real ones, which see each point in the same row.

A point's disparity is its column in the left picture less its column in the right one, and is positive.
"""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.rig import Camera

Box = tuple[int, int, int, int]
"""Left, top, right and bottom. The last two are outside it."""
_WIDEST = 2.0
"""The tangent of the angle from the axis past which a fisheye's picture is left out."""
_COARSE = 8


class Rectified:
    def __init__(self, cameras: Sequence[Camera], shrink: int = 1) -> None:
        """Its pixels are `shrink` times as large as the cameras' own."""
        self.cameras, self.shrink = cameras, shrink
        across = cameras[1].centre - cameras[0].centre
        self.baseline = float(np.linalg.norm(across))
        down = np.cross(cameras[0].matrix[2] + cameras[1].matrix[2], across)
        if np.linalg.norm(down) <= self.baseline:
            raise InputError(
                "The calibration's cameras do not stand side by side and look the same way. Use `flights` for these."
            )
        across, down = across / self.baseline, down / np.linalg.norm(down)
        self.axes = np.array([across, down, np.cross(across, down)])
        self.focal = float(np.mean([camera.lens.fx for camera in cameras])) / shrink
        grid = np.mgrid[0:1:21j, 0:1:21j].reshape(2, -1).T
        seen = np.concatenate([self._tangents(one, grid * (one.lens.width, one.lens.height)) for one in cameras])
        low, high = np.nanmin(seen, axis=0).clip(-_WIDEST), np.nanmax(seen, axis=0).clip(None, _WIDEST)
        self.centre = -self.focal * low
        self.width, self.height = np.ceil(self.focal * (high - low)).astype(int).tolist()

    def pixels(self, side: int, uv: Floats) -> Floats:
        """From a camera's own."""
        return np.asarray(self.focal * self._tangents(self.cameras[side], uv) + self.centre)

    def own_pixels(self, side: int, pixels: Floats) -> Floats:
        camera = self.cameras[side]
        return camera.project(camera.centre + self._rays(pixels) @ self.axes)

    def points(self, pixels: Floats, disparity: Floats) -> Floats:
        """Eq. 2.57, with y down: metres from the left ideal camera."""
        return np.asarray(self._rays(pixels) * (self.focal * self.baseline / disparity)[:, None])

    def cut(self, side: int, picture: np.ndarray, box: Box | None = None) -> np.ndarray:
        """Part of the rectified picture, from a camera's own at the working size."""
        left, top, right, bottom = box or (0, 0, self.width, self.height)
        where = self._maps[side][top:bottom, left:right]
        return np.asarray(cv2.remap(picture, where, None, cv2.INTER_LINEAR))

    @cached_property
    def _maps(self) -> list[Floats]:
        """Worked out on a coarse grid, since a lens bends smoothly."""
        columns, rows = (side // _COARSE + 3 for side in (self.width, self.height))
        nodes = (np.mgrid[:rows, :columns][::-1].reshape(2, -1).T - 0.5) * _COARSE - 0.5
        maps: list[np.ndarray] = []
        for side in (0, 1):
            own = np.nan_to_num((self.own_pixels(side, nodes) + 0.5) / self.shrink - 0.5, nan=-1e6)
            fine = cv2.resize(own.reshape(rows, columns, 2).astype(np.float32), None, fx=_COARSE, fy=_COARSE)
            maps.append(fine[_COARSE : _COARSE + self.height, _COARSE : _COARSE + self.width])
        return maps

    def _rays(self, pixels: Floats) -> Floats:
        return np.column_stack([(pixels - self.centre) / self.focal, np.ones(len(pixels))])

    def _tangents(self, camera: Camera, uv: Floats) -> Floats:
        rays = camera.rays(uv) @ self.axes.T
        return np.where(rays[:, 2:] > 0, rays[:, :2] / rays[:, 2:], np.nan)
