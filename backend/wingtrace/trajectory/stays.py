"""Where animals stop."""

import numpy as np
import polars as pl

from wingtrace.arrays import MINUTE, Bools, Floats, Ints, kernel, runs
from wingtrace.trajectory.kinematics import DIAMETER, lon_lat
from wingtrace.trajectory.paths import Paths, times

Runs = tuple[Ints, Ints, Floats]
"""The first and the last row of each stay, and its mean position."""


def stay_runs(paths: Paths, radius_m: float, min_minutes: float) -> Runs:
    """Runs of fixes that keep within the radius of their first for long enough. A gap ends a run."""
    chord = DIAMETER * np.sin(min(radius_m / DIAMETER, np.pi / 2))
    first, last = _within(paths.xyz, paths.time, paths.breaks, chord**2, round(min_minutes * MINUTE)).T
    return first, last, _means(paths.xyz, first, last)


def slow_runs(paths: Paths, slow_ms: float, min_minutes: float) -> Runs:
    """Runs of steps that are all slower than a threshold, for long enough. A gap is no step."""
    start, end = runs((paths.numbers("speed_ms") < slow_ms) & ~paths.breaks).T
    long = paths.time[end - 1] - paths.time[start - 1] >= round(min_minutes * MINUTE)
    first, last = start[long] - 1, end[long] - 1
    return first, last, _means(paths.xyz, first, last)


def stay_table(paths: Paths, stays: Runs) -> pl.DataFrame:
    first, last, centres = stays
    lon, lat = lon_lat(centres)
    return pl.DataFrame(
        {
            "individual": paths.table["individual"].gather(first),
            "start": times(paths.time[first]),
            "end": times(paths.time[last]),
            "lon": lon,
            "lat": lat,
            "minutes": (paths.time[last] - paths.time[first]) / MINUTE,
            "fixes": last - first + 1,
        }
    )


@kernel
def _within(xyz: Floats, time: Ints, breaks: Bools, reach: float, shortest: int) -> Ints:
    found, count, first, due = np.empty((len(time) // 2 + 1, 2), np.int64), 0, 0, 0

    def near(row: int) -> bool:
        x, y, z = xyz[row, 0] - xyz[first, 0], xyz[row, 1] - xyz[first, 1], xyz[row, 2] - xyz[first, 2]
        return bool(x * x + y * y + z * z <= reach)

    while first < len(time):
        # The first fix that would make it long enough rules most runs out at once, however close the fixes are.
        due = max(due, first + 1)
        while due < len(time) and not breaks[due] and time[due] - time[first] < shortest:
            due += 1
        if due < len(time) and not breaks[due] and near(due):
            last = first
            while last + 1 < len(time) and not breaks[last + 1] and near(last + 1):
                last += 1
            if last >= due:
                found[count, 0], found[count, 1] = first, last
                count, first = count + 1, last
        first += 1
    return found[:count]


@kernel
def _means(xyz: Floats, first: Ints, last: Ints) -> Floats:
    out = np.zeros((len(first), 3))
    for n in range(len(first)):
        for row in range(first[n], last[n] + 1):
            for axis in range(3):
                out[n, axis] += xyz[row, axis] / (last[n] - first[n] + 1)
    return out
