"""The world's axes: where the origin is, and which way is up."""

from collections.abc import Sequence

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.rig import Camera

GRAVITY_MS2 = 9.81
BY_CAMERAS = "Up is taken from how the cameras were held, which is good to a few degrees."


def moved(
    cameras: Sequence[Camera], axes: Floats | None = None, origin: Floats | None = None, scale: float = 1
) -> list[Camera]:
    """In a world whose axes are the rows of `axes`."""
    axes, origin = np.eye(3) if axes is None else axes, np.zeros(3) if origin is None else origin
    return [camera.placed(camera.matrix @ axes.T, scale * axes @ (camera.centre - origin)) for camera in cameras]


def middle(cameras: Sequence[Camera]) -> Floats:
    """The default origin. DLT coefficients cannot describe a camera that stands at the origin."""
    return np.asarray(np.mean([camera.position for camera in cameras], axis=0))


def level_axes(cameras: Sequence[Camera], up: Floats) -> Floats:
    """z is up, and x runs from the first camera toward the second."""
    along = cameras[1].centre - cameras[0].centre
    if np.linalg.norm(np.cross(up, along)) < 0.1 * np.linalg.norm(along):  # one is above the other
        along = cameras[0].matrix[0]
    y = np.cross(up, along) / np.linalg.norm(np.cross(up, along))
    return np.array([np.cross(y, up), y, up])


def cameras_up(cameras: Sequence[Camera]) -> Floats:
    """People tilt a camera freely but keep its horizon level, so up is square to the cameras' rows above all."""
    right, down, forward = np.array([camera.matrix for camera in cameras]).transpose(1, 0, 2)
    up = np.linalg.eigh(right.T @ right + 0.02 * forward.T @ forward)[1][:, 0]
    if np.abs(down @ up).mean() < 0.3:  # they look straight up or down, where that rule says nothing
        up = down.sum(axis=0) / np.linalg.norm(down.sum(axis=0))
    return np.asarray(up * -np.sign(np.median(down @ up)))


def plane_up(cameras: Sequence[Camera], points: Floats) -> Floats:
    """The normal of a level surface, on the side of most cameras."""
    points = points[np.isfinite(points[:, 0])]
    sizes, axes = (
        np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[1:]
        if len(points) >= 3
        else (np.zeros(3), np.eye(3))
    )
    if sizes[1] <= 0.05 * sizes[0] or sizes[2] > 0.2 * sizes[1]:
        raise InputError(
            "The points of `plane` do not span a plane. Give three or more, far apart, on a level surface."
        )
    return np.asarray(axes[2] * np.sign(np.median([(camera.centre - points[0]) @ axes[2] for camera in cameras])))


def fall(times: Floats, points: Floats) -> Floats:
    """The acceleration of a thrown object."""
    placed = np.isfinite(points[:, 0])
    if placed.sum() < 6:
        raise InputError(f"Two cameras see the thrown object in only {placed.sum()} frames. Give at least 6.")
    return np.asarray(2 * np.polyfit(times[placed] - times[placed].mean(), points[placed], 2)[0])
