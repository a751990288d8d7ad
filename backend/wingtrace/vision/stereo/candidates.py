"""Each way in which a body in the left picture and one in the right can be the same animal."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.vision.observations import same_key_pairs
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.search import DRIFT
from wingtrace.vision.views import View

_LEAST_DISPARITY_PX = 2
_NARROWEST = 0.025
"""In wingspans. Two specks far apart in one row would make a tiny thing close by."""
_FRAME_ROWS = 1e6
"""One number holds a frame and a row."""
_ROW_SLACK = 0.0012
"""The angle by which a calibration may put one row above the other."""


@dataclass(frozen=True)
class Candidates:
    """In the order of time."""

    frame: Ints
    """The left camera's."""
    time: Floats
    rows: Ints
    """In the left view and in the right one."""
    place: Floats
    """The mean rectified column and row, and the disparity."""
    sigma: Floats
    """How far each of these may be off."""
    drift: Floats
    """How fast they change, where the scene flow says."""
    rise: Floats
    """By how many rows the right picture has it higher than the left."""
    merit: Floats
    """About the log of the odds that it is an animal, from this frame alone."""
    lesser: Bools
    """Whether it may well be a wing or a shadow."""
    smooth: Bools
    """Whether each camera by itself sees it on a smooth line."""

    def __getitem__(self, rows: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, one.name)[rows] for one in fields(self)))

    def points(self, rectified: Rectified) -> Floats:
        disparity = self.place[:, 2]
        return rectified.points(self.place[:, :2] + np.outer(disparity / 2, [1, 0]), disparity)

    def __len__(self) -> int:
        return len(self.frame)


def pair_bodies(views: Sequence[View], rectified: Rectified, wingspan_m: float, leeway: float = 0) -> Candidates:
    """All that lie in one row, or within the angle `leeway` of it, each with the right camera's frame that is "
    "nearest in time.

    Those that the dense stages have paired, which have a `twin`, stay as they are.
    """
    (left, right), cameras = views, rectified.cameras
    times = [view.common_times(camera.clock) for view, camera in zip(views, cameras, strict=True)]
    frames, starts = np.unique(right["frame"], return_index=True)
    shown = cameras[1].clock.common(right.times[starts])
    nearest = np.searchsorted((shown[1:] + shown[:-1]) / 2, cameras[0].clock.common(left.times))
    here, rows = rectified.pixels(0, left.uv), rectified.pixels(1, right.uv)[:, 1]
    a, b = same_key_pairs(
        (frames[nearest] if len(frames) else nearest) * _FRAME_ROWS + np.nan_to_num(here[:, 1], nan=-5e4),
        right["frame"] * _FRAME_ROWS + np.nan_to_num(rows, nan=-4e4),
        8 * left.sigma + (0.015 + leeway) * rectified.focal,
    )
    wait = times[0][a] - times[1][b]
    here, there = here[a], rectified.pixels(1, right.uv[b] + right.velocity[b] * wait[:, None])
    disparity, rise = (here - there).T
    # A body's place has heavier tails than its sigma says.
    sigma = 1.5 * np.sqrt((left.sigma**2 - left.wander**2)[a] + (right.sigma**2 - right.wander**2)[b])
    told, twin = left["by_hand"][a] | right["by_hand"][b], left["twin"][a]
    rise = np.where(twin < 0, rise, 0)
    fits = (np.abs(rise) < 3 * np.hypot(sigma, _ROW_SLACK * rectified.focal) + leeway * rectified.focal) & (
        (twin == right["twin"][b]) | told
    )
    fits &= (disparity > _LEAST_DISPARITY_PX) & (np.abs(wait) < 0.75 * right.step_s)
    width = 2 * np.maximum(left.radius[a], right.radius[b]) * rectified.baseline / (wingspan_m * disparity)
    fits &= ((width < 1) & ((width > _NARROWEST) | (twin >= 0))) | told
    clarity, lesser = np.minimum(left["clarity"][a], right["clarity"][b]), (left["lesser"][a] + right["lesser"][b]) > 0
    unlike = sum(np.abs(np.log(left[size][a] / right[size][b])) for size in ("width", "height"))
    astray = np.abs(rise) / sigma
    merit = np.minimum(np.log(clarity / 4), 1.5) + 2 - 2.8 * astray**2 / (1 + astray) - unlike - lesser
    smooth = (left["chain"][a] >= 0) & (right["chain"][b] >= 0)
    wander = np.maximum(left.wander[a], right.wander[b])
    return Candidates(
        frame=left["frame"][a],
        time=times[0][a],
        rows=np.column_stack([a, b]),
        place=np.column_stack([(here + there) / 2, disparity]),
        sigma=np.column_stack([np.hypot(sigma, wander), 1.5 * np.hypot(sigma, wander), sigma]),
        drift=np.column_stack([left[name][a] for name in DRIFT]).astype(float),
        rise=rise,
        merit=np.where(told, 6, merit),
        lesser=lesser & ~told,
        smooth=smooth | told,
    )[fits]
