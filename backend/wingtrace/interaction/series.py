"""From positions to velocity and acceleration, and from those to the series that entropy is measured on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import CubicSpline

from wingtrace.arrays import Floats
from wingtrace.interaction.records import Record, stretches

Measure = Literal["curvature", "tangential", "acceleration", "speed", "turning"]
MEASURES: dict[Measure, str] = {
    "curvature": "curvature_per_m",
    "tangential": "tangential_ms2",
    "acceleration": "acceleration_ms2",
    "speed": "speed_ms",
    "turning": "turning_per_m",
}
SHORTEST_REACH, LONGEST_REACH = 3, 150


def local_motion(places: Floats, reach: int, order: int = 2) -> Floats:
    """Position, velocity and acceleration in ticks, by a polynomial with tricube weights out to `reach` ticks."""
    motion = np.full((len(places), 3, places.shape[1]), np.nan)
    for run in stretches(np.isfinite(places[:, 0]), 3):
        part, own = places[run] - places[run.start], motion[run]
        width = min(2 * reach + 1, len(part))
        fits, half = _fits(width, reach, order), width // 2
        own[half : half + len(part) - width + 1] = (sliding_window_view(part, width, axis=0) @ fits[half].T).swapaxes(
            1, 2
        )
        own[:half], own[len(part) - width + half + 1 :] = fits[:half] @ part[:width], fits[half + 1 :] @ part[-width:]
        own[:, 0] += places[run.start]
    return motion


@lru_cache(maxsize=256)
def _fits(width: int, reach: int, order: int) -> Floats:
    """For each place in a window, the weights that give position, velocity and acceleration there."""
    lever = np.arange(width) - np.arange(width)[:, None]
    span = np.maximum(np.abs(lever).max(axis=1, keepdims=True), reach) + 1
    powers = (lever / span)[..., None] ** np.arange(order + 1)
    weighted = (powers * ((1 - np.abs(lever / span) ** 3) ** 3)[..., None]).swapaxes(1, 2)
    fits = np.zeros((width, 3, width))
    fits[:, : order + 1] = np.linalg.solve(weighted @ powers, weighted)
    return np.asarray(fits * ([1, 1, 2] / span ** np.arange(3))[..., None])


def spline_motion(places: Floats, ticks: Floats) -> Floats:
    """The thesis's: a cubic spline through the positions, and its derivatives, at these ticks."""
    motion = np.full((len(ticks), 3, places.shape[1]), np.nan)
    for run in stretches(np.isfinite(places[:, 0]), 4):
        spline = CubicSpline(np.arange(run.start, run.stop), places[run])
        inside = slice(*np.searchsorted(ticks, [run.start - 1e-6, run.stop - 1 + 1e-6]))
        motion[inside] = np.stack([spline(ticks[inside], order) for order in range(3)], axis=1)
    return motion


def measure(motion: Floats, name: Measure, tick_s: float, up: Floats) -> Floats:
    """In metres and seconds; NaN where it has no meaning, as for the curvature of an animal at rest."""
    velocity, acceleration = motion[:, 1] / tick_s, motion[:, 2] / tick_s**2
    speed = np.linalg.norm(velocity, axis=1)
    moving = np.where(speed > 1e-9 * np.nanmax(speed, initial=0), speed, np.nan)
    along = (acceleration * velocity).sum(axis=1) / moving
    match name:
        case "speed":
            return np.asarray(speed)
        case "acceleration":
            return np.asarray(np.linalg.norm(acceleration, axis=1))
        case "tangential":
            return np.asarray(along)
        case "turning":
            return np.asarray(sideways(motion, up)[:, 0] / tick_s**2 / moving**2)
    normal = acceleration - (along / moving)[:, None] * velocity  # Eqs. 2.1 and 2.2
    return np.asarray(np.linalg.norm(normal, axis=1) / moving**2)


def sideways(motion: Floats, up: Floats) -> Floats:
    """The acceleration to the animal's left and, in 3D, toward its back."""
    ahead, acceleration = unit(motion[:, 1]), motion[:, 2]
    if ahead.shape[1] == 2:
        return np.asarray(ahead[:, :1] * acceleration[:, 1:] - ahead[:, 1:] * acceleration[:, :1])
    left = unit(np.cross(up, ahead))
    return np.column_stack([(acceleration * axis).sum(axis=1) for axis in (left, np.cross(ahead, left))])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300))


def up_of(records: Sequence[Record]) -> Floats:
    """z, unless they move along it much more than along another axis, as before a stereo pair, whose up is -y."""
    moves = np.nansum(np.concatenate([np.diff(one.places[::4], axis=0) for one in records]) ** 2, axis=0)
    if len(moves) == 2 or moves[2] < 0.25 * moves.sum():
        return np.array([0.0, 0, 1])
    return np.array([0.0, -1, 0]) if moves[1] <= moves[0] else np.array([1.0, 0, 0])


def quiet_reach(records: Sequence[Record]) -> int:
    """The least smoothing at which the positions' noise is under a third of the variance of the turning."""
    jitter = np.concatenate([np.diff(one.places[:2000], 4, axis=0) for one in records])
    noise = np.nanmedian(jitter**2) / 0.455 / 70 if np.isfinite(jitter).any() else 0
    reach, longest, up = (
        SHORTEST_REACH,
        min(np.median([one.seen.sum() for one in records]) // 5, LONGEST_REACH),
        up_of(records),
    )
    while reach < longest:
        turning = np.concatenate([sideways(local_motion(one.places[:2000], reach), up) for one in records])
        if np.nanmedian(turning**2) / 0.455 >= 3 * noise * (_fits(2 * reach + 1, reach, 2)[reach, 2] ** 2).sum():
            break
        reach = max(reach + 1, round(1.25 * reach))
    return reach
