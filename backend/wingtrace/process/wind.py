"""What the wind means to a moving animal."""

import numpy as np

from wingtrace.arrays import Floats, kernel

OF_TRAVEL = ("wind_support_ms", "crosswind_ms", "airspeed_ms")
"""These mean nothing for an animal at rest, whose heading is the scatter of its fixes."""


def direction_from(east: Floats, north: Floats) -> Floats:
    """Where the wind comes from, in degrees clockwise from north; NaN in a calm."""
    degrees: Floats = np.arctan2(east, north) * (180 / np.pi) + 180
    degrees[degrees == 360] = 0
    degrees[(east == 0) & (north == 0)] = np.nan
    return degrees


def wind_columns(east: Floats, north: Floats, speed: Floats, heading_deg: Floats) -> dict[str, Floats]:
    """Support is positive for a tailwind, and crosswind positive towards the animal's right.

    An animal that has not moved has no heading, hence neither of those, and its airspeed is the wind's speed.
    """
    half = np.tan(heading_deg * (np.pi / 360))  # one tangent costs far less than a sine and a cosine
    wind_speed, support, crosswind, airspeed = _triangle(east, north, np.array(speed), half)
    return {
        "wind_east_ms": east,
        "wind_north_ms": north,
        "wind_speed_ms": wind_speed,
        "wind_from_deg": direction_from(east, north),
        "wind_support_ms": support,
        "crosswind_ms": crosswind,
        "airspeed_ms": airspeed,
    }


@kernel
def _triangle(east: Floats, north: Floats, speed: Floats, half: Floats) -> Floats:
    """Rows of wind speed, support, crosswind and airspeed, given the tangent of half the heading."""
    out = np.empty((4, len(east)))
    for n in range(len(east)):
        scale = 2 / (1 + half[n] ** 2)
        sin, cos = half[n] * scale, scale - 1
        support, crosswind = east[n] * sin + north[n] * cos, east[n] * cos - north[n] * sin
        out[0, n], out[1, n], out[2, n] = np.sqrt(east[n] ** 2 + north[n] ** 2), support, crosswind
        out[3, n] = np.sqrt((speed[n] - support) ** 2 + crosswind**2) if speed[n] else out[0, n]
    return out
