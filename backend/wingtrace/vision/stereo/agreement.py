"""Which video is which camera's, how their clocks differ, and whether the calibration still holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.bundle import Knowledge
from wingtrace.vision.clocks import Timing
from wingtrace.vision.reconstruction import time_saved_rig
from wingtrace.vision.rig import Camera, Clock
from wingtrace.vision.stereo.candidates import Candidates
from wingtrace.vision.stereo.flights import Following, animals_in
from wingtrace.vision.views import View

_TRIGGERED = 0.06
"""Clocks within this share of a frame, which is about what can be measured, are taken to share a trigger."""
_PLAIN_SHARE, _LEAST_SHARE = 0.7, 0.25
_ODD_RISE, _WORST_RISE = 0.001, 0.003
"""Angles between the rows in which the two cameras see an animal."""


@dataclass(frozen=True)
class Agreement:
    cameras: list[Camera]
    """In the order of the views, with their clocks."""
    animals: list[Candidates]
    timed: bool

    @property
    def merit(self) -> float:
        return sum(one.merit.sum() for one in self.animals)

    @property
    def rises(self) -> Floats:
        return np.concatenate([np.zeros(0), *(one.rise[~one.lesser] for one in self.animals)])


def settle(
    views: Sequence[View], orders: Sequence[Sequence[Camera]], timing: Timing, following: Following
) -> tuple[Agreement, list[str]]:
    """`orders` are the cameras as given, and then swapped. Also returns notes."""
    views = [view.linked_only(pl.col("lesser").mean().over("chain") < 0.5) for view in views]
    moving = [view.linked_only(pl.len().over("chain") >= 10).table.filter(pl.col("chain") >= 0) for view in views]
    chances, notes = min(one["frame"].n_unique() for one in moving), []
    tried = [_attempt(views, orders[0], timing, following)]
    if len(tried[0].rises) < _PLAIN_SHARE * min(map(len, moving)) or not tried[0].animals:
        tried += [_attempt(views, cameras, timing, following) for cameras in orders[1:]]
    best = max(tried, key=lambda one: one.merit)
    if chances > 60 and len(best.rises) < _LEAST_SHARE * chances:
        raise InputError(
            "Things move in both videos, but hardly ever in the same row. The calibration is of another pair or "
            "another resolution, or a camera was moved since, or the videos are of different moments. Calibrate "
            "again, or " + ("use sync=auto." if timing.exact else "give `offset_s` if they start over 3 s apart.")
        )
    if best is not tried[0]:
        notes.append("The videos were swapped: the one given as left is the calibration's right. It was taken as that.")
    if best.animals and not best.timed:
        notes.append(
            f"Too little moves to check the clocks, so the second video is taken to start at "
            f"{best.cameras[1].clock.offset_s:.3f} s. If it does not, the depths are wrong."
        )
    return best, notes + _check_rows(best)


def _attempt(views: Sequence[View], cameras: Sequence[Camera], timing: Timing, following: Following) -> Agreement:
    # Both see an animal in the same row, so it says nothing of their shutters.
    known, timing, timed = Knowledge(cameras), replace(timing, readout_s=0), True
    try:
        cameras = time_saved_rig(views, known, timing)
    except InputError:
        cameras, timed = time_saved_rig(views, known, replace(timing, exact=True)), False
    clock = cameras[1].clock
    if (
        np.abs(clock.common(ends := views[1].times[[0, -1]] if len(views[1].times) else np.zeros(1)) - ends).max()
        < (_TRIGGERED * views[0].step_s)
        and not timing.exact
    ):
        cameras[1] = cameras[1].model_copy(update={"clock": Clock(readout_s=clock.readout_s)})
    return Agreement(cameras, animals_in(views, cameras, following), timed)


def _check_rows(best: Agreement) -> list[str]:
    """A camera that has tipped up or down has most likely turned sideways too, which falsifies depth unseen."""
    if len(rises := best.rises) < 30:
        return []
    rise, focal = abs(float(np.median(rises))), best.cameras[0].lens.fx
    disparity = np.median(np.concatenate([one.place[:, 2] for one in best.animals]))
    said = (
        f"The cameras see the animals {rise:.1f} px apart in height, where the calibration says none. As much sideways "
        f"would put depths off by {rise / disparity:.1%}."
    )
    if rise > max(_WORST_RISE * focal, 2):
        raise InputError(f"{said} A camera was moved, or the calibration is of another mode. Calibrate again.")
    return [f"{said} Calibrate again if that matters."] * (rise > max(_ODD_RISE * focal, 0.7))
