"""Tells the calibration light from the animals."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from wingtrace.vision.measures import wingbeat_hz
from wingtrace.vision.scene import Flight, Scene

_LEAST_S = 1.5


def find_lights(scene: Scene, flights: Sequence[Flight]) -> list[Flight]:
    """`flights` are in the order of their starts."""
    if not scene.filmed:
        return _opening(flights)
    lit = [one for one in flights if scene.glows[one.detections].mean() > 0.7 and not wingbeat_hz(one)]
    # Reflective markers and hot animals glow too, but come in company, or in brief passes.
    if (
        any(_keep_company(*pair) for pair in combinations(lit, 2))
        or max((np.ptp(one.times) for one in lit), default=0) < _LEAST_S
    ):
        return []
    return lit


def _opening(flights: Sequence[Flight]) -> list[Flight]:
    """Where nothing is known of how things look: what opens the recording, alone, and lasts far longer than the
    rest.
    """
    for count in range(min(len(flights) - 1, 5), 0, -1):
        first, rest = flights[:count], flights[count:]
        alone = all(one.last < other.first for one, other in zip(first, flights[1:], strict=False))
        usual = np.median([np.ptp(one.times) for one in rest])
        if (
            alone
            and np.ptp(first[-1].times) > max(1.5 * usual, _LEAST_S)
            and first[-1].times[-1] - first[0].times[0] > 1.8 * usual
        ):
            return list(first)
    return []


def _keep_company(one: Flight, other: Flight) -> bool:
    """Whether two are there at once, and not as a wand's two ends."""
    times = np.intersect1d(one.times, other.times)
    if len(times) * one.scene.tick_s < 0.3:
        return False
    apart = np.linalg.norm(one.at(times)[0] - other.at(times)[0], axis=1)
    return bool(apart.std() > 0.03 * apart.mean())
