"""How fast animals travel, and below what speed they rest."""

import numpy as np

from wingtrace.arrays import Floats

_RESTING_MS = 2.5


def quantile(values: Floats, weights: Floats, level: float) -> float:
    return float(np.quantile(values, level, weights=weights, method="inverted_cdf"))


def by_distance(values: Floats, metres: Floats, level: float) -> float:
    """A quantile of steps, in which days on the nest do not count, and a wild fix counts as a long step at most."""
    return quantile(values, np.minimum(metres, np.quantile(metres, 0.99)) + 1e-9, level)


def resting_below(travelling_ms: float) -> float:
    """The thesis's 2.5 m/s, or a third of the travelling speed of slower animals."""
    return min(_RESTING_MS, float(f"{travelling_ms / 3:.2g}"))


def travelling_above(speed: Floats, metres: Floats) -> float:
    """The speed below which a step is rest or drift."""
    every = len(speed) // 50_000 + 1
    speed, metres = speed[::every], metres[::every]
    known = np.isfinite(speed) & (metres > 0)
    return resting_below(by_distance(speed[known], metres[known], 0.5)) if known.any() else _RESTING_MS
