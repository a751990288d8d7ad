"""From a stereo pair's world, which is its left camera's frame, to one with z up."""

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.vision.frames import level_axes, middle, moved
from wingtrace.vision.rig import Rig

LEVELLED = (
    "Positions have z up as the left camera sees it, so they tilt as it does. x runs toward the right camera, and the "
    "origin is 1 m in front of the cameras' middle."
)


def level_frame(rig: Rig) -> tuple[Floats, Floats]:
    """Axes and origin. DLT coefficients cannot describe a camera that has the origin beside it."""
    return level_axes(rig.cameras, np.array([0.0, -1, 0])), middle(rig.cameras) + rig.cameras[0].matrix[2]


def levelled(rig: Rig) -> Rig:
    cameras = moved(rig.cameras, *level_frame(rig))
    return rig.model_copy(update={"cameras": cameras, "up": "z", "notes": [*rig.notes, LEVELLED]})
