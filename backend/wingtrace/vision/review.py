"""What the review page draws of paths and cameras. Tables are scanned, as a night's can have millions of rows."""

import math
from itertools import groupby

import numpy as np
import polars as pl
from pydantic import BaseModel

from wingtrace.arrays import Floats
from wingtrace.vision.paths import Up
from wingtrace.vision.rig import Camera, Clock, Triple, shutter_phase

_MOST_POINTS = 30_000
_BARS = 240


class Viewpoint(BaseModel):
    name: str
    position: Triple
    corners: list[Triple]
    """The directions of its picture's corners, clockwise from the top left."""
    clock: Clock


class Overview(BaseModel):
    paths: int = 0
    start_s: float = 0
    end_s: float = 0
    step_s: float = 1
    """The usual time between a path's points."""
    low: Triple = (0, 0, 0)
    high: Triple = (0, 0, 0)
    """With `low`, a box around nearly all points."""
    activity: list[int] = []
    """How many paths there are in each equal part of the time."""
    cameras: list[Viewpoint] = []
    metric: bool = True
    up: Up = "z"


class Line(BaseModel):
    path: str
    time_s: list[float]
    x: list[float]
    y: list[float]
    z: list[float]


class Marks(BaseModel):
    """Places in one camera's frames, in the order of the frames."""

    frame: list[int]
    u: list[float]
    v: list[float]
    path: list[str | None]


def overview(paths: pl.LazyFrame) -> Overview:
    paths = _in_space(paths)
    time, axes = pl.col("time_s"), pl.col("x", "y", "z")
    spans = paths.group_by("path").agg(start=time.min(), end=time.max(), step=time.diff().median()).collect()
    if spans.is_empty():
        return Overview()
    starts, ends = np.sort(spans["start"]), np.sort(spans["end"])
    edges = np.linspace(starts[0], ends[-1], _BARS + 1)
    return Overview(
        paths=len(spans),
        start_s=starts[0],
        end_s=ends[-1],
        step_s=spans.select(pl.median("step")).item() or 1,
        low=paths.select(axes.quantile(0.002)).collect().row(0),
        high=paths.select(axes.quantile(0.998)).collect().row(0),
        activity=(np.searchsorted(starts, edges[1:], "right") - np.searchsorted(ends, edges[:-1])).tolist(),
    )


def viewpoint(camera: Camera) -> Viewpoint:
    size = np.array([camera.lens.width, camera.lens.height])
    for share in (1, 0.8, 0.6, 0.3):  # a fisheye's corners can lie outside its image circle
        corners = camera.rays(size / 2 + share * size / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]))
        if np.isfinite(corners).all():
            break
    return Viewpoint(
        name=camera.name, position=camera.position, corners=np.nan_to_num(corners).tolist(), clock=camera.clock
    )


def lines(paths: pl.LazyFrame, start: float, end: float) -> list[Line]:
    """Thinned if there are many points, with each path's ends kept."""
    part = _in_space(paths).filter(pl.col("time_s").is_between(start, end)).collect()
    row, every = pl.int_range(pl.len()), max(1, math.ceil(len(part) / _MOST_POINTS))
    part = part.filter(((row % every == 0) | (row == pl.len() - 1)).over("path"))
    grouped = part.with_columns(pl.col("x", "y", "z").round(4)).group_by("path", maintain_order=True).agg(pl.all())
    return [Line(**one) for one in grouped.iter_rows(named=True)]


def detected(detections: pl.LazyFrame, camera: str, frames: range) -> Marks:
    own = detections.filter(pl.col("camera") == camera, pl.col("frame").is_between(frames.start, frames.stop - 1))
    return _marks(own.collect())


def reprojected(paths: pl.LazyFrame, camera: Camera, frames: range, times: Floats, rotation: int = 0) -> Marks:
    """Where each path is in these frames, whose own times are given, at the moment when its row was exposed."""
    if not len(times):
        return Marks(frame=[], u=[], v=[], path=[])
    common, parts = camera.clock.common(times), []
    near = _in_space(paths).filter(pl.col("time_s").is_between(common[0] - 0.5, common[-1] + 0.5)).collect()
    for (name,), path in near.group_by("path", maintain_order=True):
        time, places = path["time_s"].to_numpy(), path.select("x", "y", "z").to_numpy()
        slack = float(np.median(np.diff(time))) / 2 if len(time) > 1 else 0
        (during,) = np.nonzero((common >= time[0] - slack) & (common <= time[-1] + slack))
        if not len(during):
            continue
        pixels = camera.project(_at(common[during], time, places))
        phase = shutter_phase(pixels, (camera.lens.width, camera.lens.height), rotation).clip(0, 1)
        pixels = camera.project(_at(camera.clock.common(times[during], phase), time, places))
        part = pl.DataFrame({"frame": frames.start + during, "u": pixels[:, 0], "v": pixels[:, 1], "path": name})
        parts.append(part.filter(camera.lens.shows(pixels)))
    return _marks(pl.concat(parts)) if parts else Marks(frame=[], u=[], v=[], path=[])


def epipolar_curves(source: Camera, pixel: Floats, other: Camera) -> list[list[tuple[float, float]]]:
    """Where in the other camera's picture something can be that the source sees at this pixel."""
    (ray,) = source.rays(pixel)
    towards = source.centre - other.centre
    towards /= np.linalg.norm(towards)
    # Seen from the other camera, the ray is an arc from the source to its vanishing point.
    arc = np.linspace(0, np.arccos(np.clip(towards @ ray, -1, 1)), 400)[:, None]
    pixels = other.project(other.centre + np.sin(arc[::-1]) * towards + np.sin(arc) * ray)
    size = np.array([other.lens.width, other.lens.height])
    near = (np.abs(pixels - size / 2) < 0.55 * size).all(axis=1)
    runs = groupby(zip(near, pixels.round(1).tolist(), strict=True), key=lambda pair: pair[0])
    return [[(u, v) for _, (u, v) in run] for shown, run in runs if shown]


def _in_space(paths: pl.LazyFrame) -> pl.LazyFrame:
    """2D paths lie on the ground."""
    z = pl.col("z") if "z" in paths.collect_schema() else pl.lit(0.0).alias("z")
    placed = paths.select(pl.col("path").cast(pl.String), "time_s", "x", "y", z)
    return placed.filter(pl.all_horizontal(pl.col("x", "y", "z").is_finite()))


def _at(moments: Floats, time: Floats, places: Floats) -> Floats:
    """Carries on straight past a path's ends, which need not fall on another camera's frames."""
    if len(time) == 1:
        return np.repeat(places, len(moments), axis=0)
    after = np.clip(np.searchsorted(time, moments), 1, len(time) - 1)
    share = (moments - time[after - 1]) / (time[after] - time[after - 1])
    return np.asarray(places[after - 1] + share[:, None] * (places[after] - places[after - 1]))


def _marks(table: pl.DataFrame) -> Marks:
    columns = table.select("frame", pl.col("u", "v").cast(pl.Float64).round(2), pl.col("path").cast(pl.String))
    return Marks(**columns.sort("frame", maintain_order=True).to_dict(as_series=False))
