"""Which video is which camera's, how their clocks differ, and whether the calibration still holds.

All three show in whether the cameras see an animal in the same row. A camera that has tipped can pass for one that is
out of step, which would falsify every depth, so each guess at the clocks is tried with the tip that suits it best.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from wingtrace.errors import InputError
from wingtrace.vision.bundle import Knowledge
from wingtrace.vision.clocks import Timing, tune_clocks
from wingtrace.vision.reconstruction import time_saved_rig
from wingtrace.vision.rig import Camera
from wingtrace.vision.stereo.candidates import Candidates, pair_bodies
from wingtrace.vision.stereo.flights import Following, animals_in
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.views import View

_PLAIN_SHARE, _LEAST_SHARE = 0.7, 0.25
_SURE_SLIP = 4
_WORST_SCATTER = 0.6
"""Of the rows, at the median and in the candidates' sigmas."""
_ODD_TIP, _WORST_TIP, _WIDEST_TIP = 0.001, 0.004, 0.05
"""In radians."""


@dataclass(frozen=True)
class _Trial:
    cameras: list[Camera]
    animals: list[Candidates]
    tip: float
    told: bool
    """Whether its clocks were not fitted: they are in step, or as the user said."""

    @property
    def merit(self) -> float:
        """A shared trigger is preferred unless the rows speak against it, and a small tip to a large one."""
        total = sum(one.merit.sum() for one in self.animals) * (0.8 if abs(self.tip) > _WORST_TIP else 1)
        return float(total * (1 if not self.told else 1.1 if abs(self.slip) < _SURE_SLIP else 0.9))

    @property
    def slip(self) -> float:
        """By how many standard errors the rows part when an animal climbs or sinks, as they do out of step."""
        parts = [
            (np.gradient(one.place[:, 1], one.time), one.rise, one.sigma[:, 2] * (1 + 9 * one.lesser))
            for one in self.animals
        ]
        climb, rise, sigma = np.hstack([np.ones((3, 1)), *parts])
        terms = (climb - np.average(climb, weights=sigma**-2)) / sigma * (rise / sigma).clip(-1, 1)
        return float(terms.sum() / (np.linalg.norm(terms) + 1e-9))

    @property
    def scatter(self) -> np.ndarray:
        parts = (np.abs(one.rise / one.sigma[:, 2])[~one.lesser] for one in self.animals)
        return np.concatenate([np.zeros(0), *parts])


def settle(
    views: Sequence[View], orders: Sequence[Sequence[Camera]], timing: Timing, following: Following
) -> tuple[list[Camera], list[str]]:
    """From the cameras as given and then swapped, to those of the views with their clocks; and notes."""
    views = [view.linked_only(pl.col("lesser").mean().over("chain") < 0.5) for view in views]
    moving = [
        replace(view, table=view.table.filter(pl.col("chain") >= 0, pl.len().over("chain") >= 8)) for view in views
    ]
    # Both see an animal in the same row, so it says nothing of their shutters.
    timing = replace(timing, readout_s=0)
    tried: list[_Trial] = []
    for cameras in orders:
        tried += _trials(views, moving, cameras, timing, following)
        best = max(tried, key=lambda one: one.merit)
        plain = len(best.scatter) > _PLAIN_SHARE * min(len(view.table) for view in moving)
        if plain and abs(best.tip) < _WORST_TIP and np.median(best.scatter) < _WORST_SCATTER:
            break
    chances, paired = min(view.table["frame"].n_unique() for view in moving), best.scatter
    if (chances > 60 and len(paired) < _LEAST_SHARE * chances) or (
        len(paired) > 30 and np.median(paired) > _WORST_SCATTER
    ):
        raise InputError(
            "Things move in both videos, but not in the same rows. The calibration is of another pair or another "
            "resolution, or a camera was moved since, or the videos are of different moments. Calibrate again, or "
            + ("use sync=auto." if timing.exact else "give `offset_s` if they start over 3 s apart.")
        )
    notes = []
    if best.cameras[0].name != orders[0][0].name:
        notes.append("The videos were swapped: the one given as left is the calibration's right. It was taken as that.")
    if best.animals and len(paired) < 60 and not timing.exact:
        notes.append(
            "Too little moves to check the clocks, so the second video is taken to start at "
            f"{best.cameras[1].clock.offset_s:.3f} s. If it does not, the depths are wrong."
        )
    return best.cameras, notes + _check_tip(best)


def _trials(
    views: Sequence[View], moving: Sequence[View], given: Sequence[Camera], timing: Timing, following: Following
) -> Iterator[_Trial]:
    """With the clocks that the core's search finds, with the likeliest ones, and with those as they are."""
    known, tick_s = Knowledge(given), views[0].step_s
    likeliest = time_saved_rig(views, known, replace(timing, exact=True))
    starts = [] if timing.exact else [likeliest]
    with suppress(InputError):
        found = time_saved_rig(views, known, timing)
        starts = [found, *starts[: int(_apart_s(found, likeliest) > tick_s / 2)]] if starts else []
    for cameras in starts:
        tip = 0.0
        for _ in range(2):
            more = _tip(moving, cameras, following)
            cameras, tip = tune_clocks(views, _tipped(cameras, more), known, timing.freedom, tick_s), tip + more
        yield _Trial(cameras, animals_in(views, cameras, following), tip, told=False)
    cameras = likeliest if timing.exact else list(given)
    cameras = _tipped(cameras, tip := _tip(moving, cameras, following))
    yield _Trial(cameras, animals_in(views, cameras, following), tip, told=True)


def _apart_s(cameras: Sequence[Camera], others: Sequence[Camera]) -> float:
    return abs(cameras[1].clock.offset_s - others[1].clock.offset_s)


def _tip(moving: Sequence[View], cameras: Sequence[Camera], following: Following) -> float:
    """The commonest angle between the rows of the two cameras' bodies."""
    rectified = Rectified(cameras)
    rises, reach = pair_bodies(moving, rectified, following.wingspan_m, _WIDEST_TIP).rise, _WIDEST_TIP * rectified.focal
    counts, edges = np.histogram(rises, int(8 * reach), (-reach, reach))
    near = rises[np.abs(rises - edges[gaussian_filter1d(counts * 1.0, 3).argmax()]) < 2]
    return float(np.median(near)) / rectified.focal if len(near) >= 30 else 0.0


def _tipped(cameras: Sequence[Camera], angle: float) -> list[Camera]:
    """The right camera, turned about the baseline. The left one's frame is the result's, so it stays."""
    across, right = Rectified(cameras).axes[0], int(cameras[1].name == "right")
    turn = Rotation.from_rotvec(across * angle * (1 if right else -1)).as_matrix()
    return [one.placed(one.matrix @ turn, one.centre) if side == right else one for side, one in enumerate(cameras)]


def _check_tip(best: _Trial) -> list[str]:
    """A camera that has tipped has most likely turned sideways too, which falsifies depth unseen."""
    if not best.animals:
        return []
    rise = abs(best.tip) * best.cameras[0].lens.fx
    disparity = np.median(np.concatenate([one.place[:, 2] for one in best.animals]))
    said = (
        f"The cameras see the animals {rise:.1f} px apart in height, where the calibration says none. As much sideways "
        f"would put depths off by {rise / disparity:.1%}."
    )
    if abs(best.tip) > _WORST_TIP and rise > 2:
        raise InputError(f"{said} A camera was moved, or the calibration is of another mode. Calibrate again.")
    return [f"{said} Calibrate again if that matters."] * (abs(best.tip) > _ODD_TIP and rise > 0.7)
