"""Splits tracks into trips from a central place."""

from dataclasses import dataclass

import numpy as np
import polars as pl
lazy from scipy.spatial import KDTree

from wingtrace.arrays import HOUR, Bools
from wingtrace.trajectory.cleaning import is_argos
from wingtrace.trajectory.homes import Homes, NeverHome, find_homes
from wingtrace.trajectory.kinematics import cartesian, geodesics
from wingtrace.trajectory.paths import Paths, times

TRIP = "trip"
TRIP_MEASURES = {"trip_duration_h": "duration_h", "trip_range_km": "max_range_km", "trip_length_km": "length_km"}


@dataclass(frozen=True)
class Trips:
    table: pl.DataFrame
    of_fixes: pl.DataFrame
    """For each fix in use, the number of its trip, whether that is complete, and TRIP_MEASURES; null off a trip."""
    too_short: int


def default_radii_km(argos: bool) -> tuple[float, float]:
    """The inner and the return radius. Argos fixes of a bird on its nest scatter over kilometres."""
    return (5, 15) if argos else (1, 5)


def split_trips(paths: Paths, homes: Homes, inner_m: float, return_m: float, min_hours: float) -> Trips:
    """A trip is a run of fixes beyond the inner radius, with the fix at home on either side unless a gap parts them.

    A silence of an hour or more between two fixes within the return radius is a visit to a burrow, and ends a trip.
    One or two fixes that stay within that radius are scatter, and no trip.
    """
    time, distance = paths.time, homes.distance
    away, near = distance > inner_m, distance <= return_m
    parted = paths.breaks & near & np.roll(near, 1)
    resumed = np.flatnonzero(paths.breaks)
    silences = time[resumed] - time[resumed - 1]
    parted[resumed[silences < HOUR]] = False
    parted[paths.offsets[:-1]] = True
    parted[1:] |= (homes.lon[1:] != homes.lon[:-1]) | (homes.lat[1:] != homes.lat[:-1])
    ends_here, joined = np.append(parted[1:], True), ~(paths.breaks | parted)
    out = np.flatnonzero(away & (parted | ~np.roll(away, 1)))
    back = np.flatnonzero(away & (ends_here | ~np.roll(away, -1)))
    first, last = out - joined[out], back + np.append(joined[1:], False)[back]
    jitter = (back - out < 2) & near[out] & near[back]
    long_enough = (time[last] - time[first] >= min_hours * HOUR) & ~jitter
    out, back, first, last = (rows[long_enough] for rows in (out, back, first, last))

    farthest = np.array([a + distance[a : b + 1].argmax() for a, b in zip(out, back, strict=True)], int)
    reach, bearing = geodesics(homes.lon[farthest], homes.lat[farthest], paths.lon[farthest], paths.lat[farthest])
    animal = np.searchsorted(paths.offsets, first, "right") - 1
    number = np.arange(len(first)) - np.searchsorted(animal, animal) + 1
    unobserved = np.append(0, np.cumsum(silences))[np.searchsorted(resumed, [first, last], "right")]
    steps = paths.table["step_m"]
    table = pl.DataFrame(
        {
            "individual": paths.names.gather(animal),
            TRIP: number,
            "start": times(time[first]),
            "end": times(time[last]),
            "max_range_km": reach / 1000,
            "length_km": np.array([steps[a + 1 : b + 1].sum() for a, b in zip(first, last, strict=True)], float) / 1000,
            "complete": near[first] & near[last],
            "duration_h": (time[last] - time[first]) / HOUR,
            "bearing_deg": bearing,
            "fixes": last - first + 1,
            "gap_h": (unobserved[1] - unobserved[0]) / HOUR,
            "start_km": distance[first] / 1000,
            "end_km": distance[last] / 1000,
        }
    )
    row = np.full(len(time), -1, np.int32)
    for index, (a, b) in enumerate(zip(first, last, strict=True)):
        row[a : b + 1] = index
    carried, rows = table.select(TRIP, trip_complete="complete", **TRIP_MEASURES), pl.Series(row).replace(-1, None)
    return Trips(table, carried.select(pl.all().gather(rows)), int((~long_enough).sum()))


def away_from_home(paths: Paths) -> Bools:
    """Which fixes are on a trip. Without trips, those beyond the inner radius of a home that the animal really has.

    That is a given one, or one that it returns to or shares, and that takes a twentieth of its time though it ranges
    ten times as far.
    """
    if TRIP in paths.table.columns and "colony_km" in paths.table.columns:
        return paths.table[TRIP].is_not_null().to_numpy()

    inner = 1000 * default_radii_km(is_argos(paths.table))[0]
    try:
        homes = find_homes(paths, inner)
    except NeverHome:  # a piece of a trip, or a mistyped home
        homes = find_homes(paths, inner, places=())
    at_home = homes.distance <= inner
    share = np.bincount(paths.animal, paths.weights * at_home) / np.maximum(np.bincount(paths.animal, paths.weights), 1)
    starts, far = paths.offsets[:-1], homes.distance >= 10 * inner
    gone = np.cumsum(far)
    returns = np.maximum.reduceat(gone * at_home, starts) > np.minimum.reduceat(np.where(at_home, gone, np.inf), starts)
    places = cartesian(homes.lon[starts], homes.lat[starts])
    shared = KDTree(places).query_ball_point(places, 2 * inner, return_length=True) > 1
    found = (share >= 0.05) & np.logical_or.reduceat(far, starts) & (returns | shared)
    return np.asarray(~(at_home & (homes.given | found[paths.animal])))
