"""Where one animal was when it passed the places of another, and whether the place leaves them any choice."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from wingtrace.arrays import Floats, Ints
from wingtrace.interaction.series import unit

_ALIKE = 0.5
"""The least cosine between two headings on one route."""
_PROBES = 300


class Route:
    def __init__(self, motion: Floats, lever_m: float) -> None:
        """A difference of heading counts as if at the end of this lever, which tells the way out from the way back."""
        self.motion, self.heading = motion, unit(motion[:, 1])
        self._lever_m = lever_m
        self.ticks = np.flatnonzero(np.isfinite(motion[:, 0, 0]))
        self.points = np.hstack([motion[:, 0], lever_m * self.heading])
        self._tree = KDTree(self.points[self.ticks])

    def passing(self, other: Route) -> Floats:
        """For each of the other's ticks, its own at that place, or NaN.

        All are NaN unless they share much of a route.
        """
        found, probes = np.full(len(other.motion), np.nan), other.ticks[:: len(other.ticks) // _PROBES + 1]
        at = self._nearest(other, probes)
        shared = np.flatnonzero(np.isfinite(at))
        if len(shared) < 8 or len(shared) / len(probes) * len(other.ticks) < 0.4 * min(
            len(self.ticks), len(other.ticks)
        ):
            return found
        # On one route, each goes on steadily as the other does.
        both = slice(shared[0], shared[-1] + 1)
        pace = np.diff(at[both]) / np.diff(probes[both])
        aside = (
            self.motion[at[shared].round().astype(int).clip(0, len(self.motion) - 1), 0]
            - other.motion[probes[shared], 0]
        )
        length_m = np.nansum(np.linalg.norm(other.motion[:, 1], axis=1))
        near = np.nanmedian(np.linalg.norm(aside, axis=1)) <= max(
            1.5 * self._lever_m, min(length_m / 2, 10 * self._lever_m)
        )
        if near and ((pace > 0) & (pace < 4)).mean() >= 0.8:
            found[other.ticks] = at if len(probes) == len(other.ticks) else self._nearest(other, other.ticks)
        return found

    def _nearest(self, other: Route, ticks: Ints) -> Floats:
        near = self.ticks[self._tree.query(other.points[ticks])[1]]
        exact = near + 0.0
        for _ in range(3):  # slides to where the other is square across its way
            place, velocity = self.motion[near, 0], self.motion[near, 1]
            exact = near + ((other.motion[ticks, 0] - place) * velocity).sum(axis=1) / (
                (velocity**2).sum(axis=1) + 1e-300
            )
            near = self.ticks[np.searchsorted(self.ticks, np.round(exact)).clip(0, len(self.ticks) - 1)]
        alike = (self.heading[near] * other.heading[ticks]).sum(axis=1) > _ALIKE
        return np.where(alike & (np.abs(exact - near) < 2), exact, np.nan)


def ground(
    motions: Sequence[Floats], starts: Sequence[int], reach_m: float, wait: float
) -> Literal["open", "channel", "unknown"]:
    """By the headings at places that are visited again, by another party or more than `wait` ticks later.

    `starts` put each motion on a clock on which separate parties are far apart.
    """
    every = sum(map(len, motions)) // 4000 + 1
    rows = np.concatenate([motion[::every] for motion in motions])
    ticks = np.concatenate([start + np.arange(len(one))[::every] for start, one in zip(starts, motions, strict=True)])
    speed = np.linalg.norm(rows[:, 1], axis=1)
    rows, ticks = rows[moving := speed > 0.3 * np.nanmedian(speed)], ticks[moving]
    apart, near = KDTree(rows[:, 0]).query(rows[:, 0], 30, distance_upper_bound=reach_m)
    again = np.isfinite(apart) & (np.abs(ticks[near % len(rows)] - ticks[:, None]) > wait)
    if (revisited := again.any(axis=1)).sum() < 20:
        return "unknown"
    heading, other = unit(rows[:, 1]), near[np.arange(len(near)), again.argmax(axis=1)][revisited]
    crossing = np.abs((heading[revisited] * heading[other]).sum(axis=1)) < 0.8
    return "open" if crossing.mean() > 0.2 else "channel" if revisited.mean() > 0.3 else "unknown"
