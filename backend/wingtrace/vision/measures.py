"""A flight's finished path, and what it says about the animal."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl
from scipy.signal import lombscargle

from wingtrace.arrays import Floats
from wingtrace.vision.observations import intersect
from wingtrace.vision.scene import Flight
from wingtrace.vision.smoothing import SPLINE_WINDOW_S, least_jerk, local_fit

_WINDOWS_S = {"lowess": 0.2, "spline": SPLINE_WINDOW_S}
_BEATS_HZ = (3, 25)


@dataclass(frozen=True)
class Finish:
    smoothing: Literal["quadratic", "lowess", "spline", "none"] = "quadratic"
    window_s: float | None = None
    triangulation: Literal["weighted", "dlt"] = "weighted"
    longest_fill_s: float = 0.15
    """A gap up to this long gets positions."""


def path_table(flight: Flight, finish: Finish) -> pl.DataFrame:
    tick_s, (matrices, vectors) = flight.scene.tick_s, flight.pulls(flight)
    if finish.triangulation == "dlt":
        places = _by_dlt(flight)
        matrices = matrices * np.isfinite(places[:, :1, None])
        vectors = np.einsum("nij,nj->ni", matrices, np.nan_to_num(places))
    window_s = finish.window_s or _WINDOWS_S.get(finish.smoothing, 0.36)
    reach = max(window_s / 2 / tick_s, 2.5)
    motion, error = (
        _spline(flight, window_s) if finish.smoothing == "spline" else local_fit(matrices, vectors, 2, reach)
    )
    if finish.smoothing == "lowess":
        straight, error = local_fit(matrices, vectors, 1, reach)
        motion[:, :2] = straight[:, :2]
    elif finish.smoothing == "none":
        motion[:, 0] = places if finish.triangulation == "dlt" else intersect(matrices, vectors)
        error = np.sqrt(np.trace(np.linalg.pinv(matrices, hermitian=True), axis1=1, axis2=2))
    velocity, acceleration = motion[:, 1] / tick_s, motion[:, 2] / tick_s**2
    speed = np.linalg.norm(velocity, axis=1)
    table = pl.DataFrame(
        {
            "time_s": flight.times,
            **dict(zip("xyz", motion[:, 0].T, strict=True)),
            "error_m": error,
            "views": flight.views,
            "speed_ms": speed,
            "acceleration_ms2": np.linalg.norm(acceleration, axis=1),
            "curvature_per_m": np.linalg.norm(np.cross(velocity, acceleration), axis=1) / (speed**3 + 1e-300),
            **{f"v{axis}_ms": part for axis, part in zip("xyz", velocity.T, strict=True)},
        }
    )
    fixed = pl.col("views") >= 2
    brief = pl.len().over(fixed.rle_id()) * tick_s <= finish.longest_fill_s if finish.smoothing != "none" else False
    return table.filter(fixed | brief).drop_nans("x")


def _spline(flight: Flight, window_s: float) -> tuple[Floats, Floats]:
    """Each round counts for less the detections that lie far from the last one's curve."""
    for _ in range(3):
        motion, error = least_jerk(*flight.pulls(flight), flight.scene.tick_s, window_s)
        flight = replace(flight, motion=motion)
    return motion, error


def _by_dlt(flight: Flight) -> Floats:
    """DLTdv's: unweighted, on the equations of the coefficients themselves, and taking each frame at its nearest
    tick.
    """
    scene, own = flight.scene, flight.detections
    normal = np.zeros((len(flight.views), 4, 4))
    for index, camera in enumerate(scene.cameras):
        theirs, lens = own[scene.camera[own] == index], camera.lens
        pose = np.column_stack([camera.matrix, -camera.matrix @ camera.centre])
        pose /= pose[2, 3] if abs(pose[2, 3]) > 1e-9 else 1
        rays = lens.rays(scene.uv[theirs])
        rows = (rays[:, :2, None] / rays[:, 2:, None] * pose[2] - pose[:2]) * np.array([[lens.fx], [lens.fy]])
        np.add.at(
            normal,
            np.round(scene.time[theirs] / scene.tick_s).astype(int) - flight.first,
            rows.transpose(0, 2, 1) @ rows,
        )
    return intersect(normal[:, :3, :3], -normal[:, :3, 3])


def wingbeat_hz(flight: Flight) -> float | None:
    """From how the wings swing each patch's centre about the body. None unless one rate stands out over four beats."""
    scene, own = flight.scene, flight.detections
    swing = (scene.patch_uv[own] - scene.uv[own] + flight.misses()) / scene.radius[own, None]
    rates = np.arange(_BEATS_HZ[0], min(_BEATS_HZ[1], 0.45 / scene.tick_s), 0.05)
    power, weight = np.zeros(len(rates)), 0
    for index in np.unique(scene.camera[own]) if len(rates) else ():
        rows = np.flatnonzero(scene.camera[own] == index)
        times = scene.time[own[rows]]
        for piece in np.array_split(rows, int(np.ptp(times) // 1.5) + 1):  # the rate wanders
            if len(piece) >= 15 and (parts := np.clip(swing[piece] - np.median(swing[piece], axis=0), -1.5, 1.5)).any():
                spectrum = sum(
                    lombscargle(scene.time[own[piece]], part - part.mean(), 2 * np.pi * rates) for part in parts.T
                )
                power, weight = power + 2 * spectrum / parts.var(axis=0).sum(), weight + len(piece)
    if not weight:
        return None
    best = int(power.argmax())
    stands_out = power[best] > 0.15 * weight and power[best] > 6 * np.median(power) and 0 < best < len(rates) - 1
    return round(float(rates[best]), 2) if stands_out and rates[best] * np.ptp(flight.times) >= 4 else None
