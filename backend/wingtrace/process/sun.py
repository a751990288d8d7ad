"""Where the sun stands, by the Astronomical Almanac's short formulas (good to 0.01° from 1950 to 2050)."""

import numpy as np
import polars as pl

from wingtrace.arrays import DAY, SECOND, Floats, Ints
from wingtrace.trajectory.kinematics import cartesian, lon_lat
from wingtrace.trajectory.paths import Paths

_PIECE_S = 600
_MOST_PIECES = 5_000_000
_J2000_DAYS = 10957.5
HORIZON_DEG = -0.833
"""The elevation at sunrise, allowing for refraction and the sun's radius."""


def sun_elevation(lon: Floats, lat: Floats, time: Ints) -> Floats:
    """Degrees above the horizon, without refraction."""
    days = time / DAY - _J2000_DAYS
    anomaly = np.radians(357.528 + 0.9856003 * days)
    ecliptic = np.radians(280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    tilt = np.radians(23.439 - 4e-7 * days)
    declination = np.arcsin(np.sin(tilt) * np.sin(ecliptic))
    ascension = np.arctan2(np.cos(tilt) * np.sin(ecliptic), np.cos(ecliptic))
    hour_angle = np.radians(280.46061837 + 360.98564736629 * days + lon) - ascension
    north = np.radians(lat)
    sine = np.sin(north) * np.sin(declination) + np.cos(north) * np.cos(declination) * np.cos(hour_angle)
    return np.asarray(np.degrees(np.arcsin(np.clip(sine, -1, 1))))


def daylight(elevation: Floats, night_deg: float) -> pl.Series:
    return pl.Series(["night", "twilight", "day"]).gather(np.digitize(elevation, [night_deg, HORIZON_DEG]))


def hours_of_light(paths: Paths, elevation: Floats, night_deg: float) -> pl.DataFrame:
    """individual, daylight and hours. A long step is followed in pieces, as the sun moves on between its fixes."""
    long = paths.step_s > _PIECE_S
    weights = np.convolve(paths.step_s * ~long, [0.5, 0.5])[1:]
    ends = np.flatnonzero(long)
    longest = max(_PIECE_S, float(paths.step_s[ends].sum()) / _MOST_PIECES)
    counts = np.ceil(paths.step_s[ends] / longest).astype(np.int64)
    rows, pieces = ends.repeat(counts), counts.repeat(counts)
    back = (np.cumsum(counts).repeat(counts) - np.arange(len(rows)) - 0.5) / pieces
    start, end = (cartesian(paths.lon[at], paths.lat[at]) for at in (rows - 1, rows))
    time = paths.time[rows] - (back * paths.step_s[rows] * SECOND).astype(np.int64)
    between = sun_elevation(*lon_lat(end + back[:, None] * (start - end)), time)
    timed = {
        "individual": paths.names.gather(np.append(paths.animal, paths.animal[rows])),
        "daylight": daylight(np.append(elevation, between), night_deg),
        "hours": np.append(weights, paths.step_s[rows] / pieces) / 3600,
    }
    return pl.DataFrame(timed).group_by("individual", "daylight").sum().sort("individual", "daylight")
