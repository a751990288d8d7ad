"""What counts as near, slow and long for these tracks. For shearwaters at a fix a minute, they are the thesis's."""

from dataclasses import astuple, dataclass

import numpy as np

from wingtrace.arrays import SECOND, Floats
from wingtrace.mining.options import PlaceOptions
from wingtrace.trajectory.pace import by_distance, quantile
from wingtrace.trajectory.units import Units

_ROUND = np.array([1, 1.5, 2, 3, 5, 7, 10])
_RADII_ACROSS = 250


@dataclass(frozen=True)
class Scales:
    interval_s: float
    slow_ms: float
    fast_ms: float
    radius_m: float
    linger_s: float
    """The time within the radius that makes a place."""

    @property
    def flight_ms(self) -> float:
        return 1.25 * self.slow_ms

    def array(self) -> Floats:
        return np.array(astuple(self))

    @classmethod
    def of(cls, units: Units, options: PlaceOptions | None = None) -> Scales:
        """They are rounded, so that a few more tracks seldom change them."""
        options = options or PlaceOptions()
        units.require_steps()
        rows = np.flatnonzero(~units.breaks)
        rows = rows[:: len(rows) // 50_000 + 1]
        seconds, speed, xyz = units.step_s[rows], units.speed[rows], units.xyz[rows]
        interval, metres = quantile(seconds, seconds, 0.5), speed * seconds
        fast = _round(by_distance(speed, metres, 0.5), 0.001)
        slow = options.slow_ms or _round(max(min(2, fast / 5), quantile(speed, seconds, 0.25)), 0.0002)
        spread = by_distance(np.linalg.norm(xyz - np.median(xyz, axis=0), axis=1), metres, 0.9)
        drift = interval * float(np.median(speed[speed < slow])) if speed.min() < slow else 0
        duration = np.median(units.time[units.offsets[1:] - 1] - units.time[units.offsets[:-1]]) / SECOND
        return cls(
            interval_s=interval,
            slow_ms=slow,
            fast_ms=max(fast, slow),
            radius_m=options.radius_m or _round(max(spread / _RADII_ACROSS, drift), 15),
            linger_s=60 * _round(max(2.5 * interval, min(600, 600 * np.sqrt(interval / 60), duration / 50)) / 60, 0.01),
        )


def _round(value: float | Floats, least: float) -> float:
    size = max(float(value), least)
    choices = _ROUND * 10 ** np.floor(np.log10(size))
    return float(f"{choices[np.abs(np.log(choices / size)).argmin()]:.2g}")
