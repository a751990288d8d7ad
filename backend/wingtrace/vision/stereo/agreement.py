"""Which video is which camera's, how their clocks differ, and whether the calibration still holds.

All three show in whether the cameras see an animal in the same row. A camera that has tipped can pass for one that is
out of step, which would falsify every depth, so each guess at the clocks is tried with the tip that suits it best.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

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
from wingtrace.vision.stereo.slips import Slips
from wingtrace.vision.views import CHAIN_REACH, View

_PLAIN_SHARE, _LEAST_SHARE = 0.7, 0.25
_SURE_SLIP = 4
_ODD_DOUBT, _WORST_DOUBT = 0.02, 0.08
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
        return float(total and total * (1 if not self.told else 1.3 if abs(self.slips.slip) < _SURE_SLIP else 0.9))

    @cached_property
    def slips(self) -> Slips:
        return Slips(self.animals)

    @property
    def scatter(self) -> np.ndarray:
        parts = (np.abs(one.rise / one.sigma[:, 2])[~one.lesser] for one in self.animals)
        return np.concatenate([np.zeros(0), *parts])


def settle(
    views: Sequence[View], orders: Sequence[Sequence[Camera]], timing: Timing, following: Following
) -> tuple[list[Camera], list[str]]:
    """From the cameras as given and then swapped, to those of the views with their clocks; and notes."""
    moving = list(map(_moving, views))
    # Both see an animal in the same row, so it says nothing of their shutters.
    timing = replace(timing, readout_s=0)
    tried: list[_Trial] = []
    for cameras in orders:
        tried += _trials(views, moving, cameras, timing, following)
        best = max(tried, key=lambda one: one.merit)
        plain = len(best.scatter) > _PLAIN_SHARE * min(len(view.table) for view in moving)
        if plain and abs(best.tip) < _WORST_TIP and np.median(best.scatter) < _WORST_SCATTER:
            break
    _check_rows(best, min(view.table["frame"].n_unique() for view in moving), timing)
    notes = []
    if best.animals and not timing.exact and best.slips.depth_doubt > _ODD_DOUBT:
        if best.slips.depth_doubt > _WORST_DOUBT:
            best = _as_told(tried, timing)
        notes.append(
            "The animals climb and sink too little to set the clocks well. The second video is taken to start at "
            f"{best.cameras[1].clock.offset_s:.4f} s, and a millisecond's error there is "
            f"{best.slips.harm / 10:.1f}% of depth."
        )
    if best.cameras[0].name != orders[0][0].name and best.animals:
        notes.append("The videos were swapped: the one given as left is the calibration's right. It was taken as that.")
    if best.animals and (when := best.slips.jump(views[0].step_s)) is not None:
        raise InputError(
            f"The videos fall out of step at about {when:.1f} s, as when a camera drops a frame. Use the time before "
            "and the time after apart, with `end_s` and `start_s`."
        )
    return best.cameras, notes + _check_tip(best)


def _moving(view: View) -> View:
    """What travels, and does not only flicker or flap."""
    travels = (pl.col("chain") >= 0) & (pl.len().over("chain") >= 8) & (view.size[0] / 50 < CHAIN_REACH)
    travels &= pl.col("lesser") == 0
    return replace(view, table=view.table.filter(travels))


def _check_rows(best: _Trial, chances: int, timing: Timing) -> None:
    """`chances` are the frames in which each camera sees something move."""
    paired = best.scatter
    if (chances > 60 and len(paired) < _LEAST_SHARE * chances) or (
        len(paired) > 30 and np.median(paired) > _WORST_SCATTER
    ):
        raise InputError(
            "Things move in both videos, but not in the same rows. The calibration is of another pair or another "
            "resolution, a camera was moved since or drops frames, or the videos are of different moments. Calibrate "
            "again, or "
            + ("use sync=auto." if timing.exact else "give `offset_s` if you know when the right one starts.")
        )


def _as_told(tried: Sequence[_Trial], timing: Timing) -> _Trial:
    """Any offset fits a straight or level flight, each with another depth."""
    told = max((one for one in tried if one.told), key=lambda one: one.merit)
    if not (timing.heard and told.animals):
        raise InputError(
            "The animals fly too straight or too briefly to show whether the cameras are in step, and the depths hang "
            "on that. Set sync=none if they share a trigger, or give `offset_s`."
        )
    return told


def _trials(
    views: Sequence[View], moving: Sequence[View], given: Sequence[Camera], timing: Timing, following: Following
) -> Iterator[_Trial]:
    """With the clocks that the core's search finds, with the likeliest ones, and with those as they are."""
    known, tick_s = Knowledge(given), views[0].step_s
    likeliest = time_saved_rig(views, known, replace(timing, exact=True))
    starts = [] if timing.exact else [likeliest]
    with suppress(InputError):
        found = time_saved_rig(moving, known, timing)
        starts = [found, *starts[: int(_apart_s(found, likeliest) > tick_s / 2)]] if starts else []
    for cameras in starts:
        tip = 0.0
        for _ in range(2):
            more = _tip(moving, cameras, following)
            cameras, tip = tune_clocks(moving, _tipped(cameras, more), known, timing.freedom, tick_s), tip + more
        yield _Trial(cameras, animals_in(views, cameras, following), tip, told=False)
    # A sound or a flash may mislead about cameras that share a trigger.
    also_in_step = not timing.exact and _apart_s(likeliest, given) > 0 and len(timing.suggest(0, 1)) > 1
    for cameras in [likeliest] + [list(given)] * also_in_step:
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
