"""Where paths pass through a plane."""

import numpy as np
import polars as pl

from wingtrace.arrays import Floats


def positions(paths: pl.DataFrame) -> Floats:
    """2D paths lie at z = 0."""
    return np.asarray(paths.select("x", "y", z=pl.col("z") if "z" in paths.columns else 0.0).to_numpy(), float)


def main_direction(paths: pl.DataFrame) -> Floats:
    """The axis along which they move most, pointing the way that more of them go."""
    moves = np.diff(positions(paths), axis=0)[(paths["path"] == paths["path"].shift()).to_numpy()[1:].astype(bool)]
    axis = np.linalg.eigh(moves.T @ moves)[1][:, -1]
    return np.asarray(axis * (np.sign(moves.sum(axis=0) @ axis) or np.sign(axis[np.abs(axis).argmax()])))


def crossings(paths: pl.DataFrame, point: Floats, normal: Floats, margin: float) -> pl.DataFrame:
    """path, time_s, direction, x, y, z, speed_ms, and step_s, the time between the positions on either side.

    A pass goes from further than `margin` on one side to further than that on the other, so jitter makes none.
    """
    at, times, path = positions(paths), paths["time_s"].to_numpy(), paths["path"].rle_id().to_numpy()
    ahead = (at - point) @ normal / np.linalg.norm(normal)
    clear = np.flatnonzero(np.abs(ahead) > margin)
    start, end = clear[:-1], clear[1:]
    passes = (path[start] == path[end]) & ((ahead[start] > 0) != (ahead[end] > 0))
    start, end = start[passes], end[passes]
    steps = np.flatnonzero(np.diff(ahead > 0))
    step = steps[(np.searchsorted(steps, start) + np.searchsorted(steps, end)) // 2]  # the middle one of several
    share = ahead[step] / (ahead[step] - ahead[step + 1])
    move, lasts = at[step + 1] - at[step], times[step + 1] - times[step]
    return pl.DataFrame(
        {"path": paths["path"].gather(step), "time_s": times[step] + share * lasts}
        | {"direction": pl.Series(np.where(ahead[end] > 0, "forward", "back").tolist(), dtype=pl.String)}
        | dict(zip("xyz", (at[step] + share[:, None] * move).T, strict=True))
        | {"speed_ms": np.linalg.norm(move, axis=1) / lasts, "step_s": lasts}
    ).sort("time_s", "path")
