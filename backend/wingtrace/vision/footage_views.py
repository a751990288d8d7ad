"""Makes each camera's view, from its detections or from another tool's 2D points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.corrections import Correction
from wingtrace.errors import InputError
from wingtrace.vision.corrected import correct_detections
from wingtrace.vision.inputs import Points
from wingtrace.vision.recording import Stream
from wingtrace.vision.steadiness import BUMP
from wingtrace.vision.views import GLOWS, IS_LIGHT, View

Polarity = Literal["auto", "bright", "dark", "both"]
_HANDLING_S = 10
_LARGEST = 0.004
"""The share of the picture above which a patch is a person or a machine."""


def view_of_stream(
    stream: Stream, table: pl.DataFrame, corrections: Sequence[Correction]
) -> tuple[View, list[Correction]]:
    """`table` is what `detect` gave, with time_s."""
    info = stream.info
    blobs = table.drop_nulls("u").drop("brightening", "shift_px")
    large = pl.col("area") > _LARGEST * info.width * info.height
    blobs, lost = correct_detections(blobs.filter(~large | GLOWS), stream.times, info.width, corrections)
    return View.of(info.name, (info.width, info.height), 1 / info.fps, info.duration_s, blobs, info.rotation), lost


def view_of_points(
    points: Points, name: str, size: tuple[int, int], corrections: Sequence[Correction]
) -> tuple[View, list[Correction]]:
    if not (fps := points.info.fps):
        raise InputError(
            "The 2D points need their frame rate. Read them again with the option fps, as in detections.fps=59.94."
        )
    times = np.arange(points.table.select(pl.max("frame")).item() + 1) / fps
    table = points.table.filter(camera=name).select("frame", "point", "u", "v", time_s=pl.col("frame") / fps)
    table, lost = correct_detections(table, times, size[0], corrections)
    # Other tools give no size. How much the wings shake a point shows how far it may be off.
    rough = View.of(name, size, 1 / fps, len(times) / fps, table.with_columns(area=np.pi * (size[0] / 200) ** 2))
    shake = pl.sum_horizontal(pl.col(axis).diff().truediv(pl.col("frame").diff()).diff() ** 2 for axis in "uv").sqrt()
    radius = 2.2 * shake.replace(0, None).rolling_median(11, min_samples=1, center=True).over("chain")
    radius = pl.when(pl.col("chain") >= 0).then(radius).fill_null(size[0] / 400).clip(1, size[0] / 80)
    return replace(rough, table=rough.table.with_columns(area=np.pi * radius**2)), lost


def with_polarity(views: Sequence[View], polarity: Polarity) -> list[View]:
    """Shadows and ghosts have the other sign than the animals, so only one sign may start a path."""
    if polarity == "auto":
        moving = pl.concat(view.table.filter(pl.col("chain") >= 0, ~IS_LIGHT).select("contrast") for view in views)
        polarity = (
            "bright" if moving.select((pl.col("contrast") * pl.col("contrast").abs()).sum()).item() >= 0 else "dark"
        )
    sign = pl.col("contrast").mean().over("chain") * (1 if polarity == "bright" else -1)
    wanted = (sign > 0) | IS_LIGHT | pl.col("by_hand").any().over("chain")
    return [view if polarity == "both" else view.linked_only(wanted) for view in views]


def steady_period(name: str, width: int, duration_s: float, table: pl.DataFrame, wanted: Floats) -> tuple[float, float]:
    """The part of `wanted` in which a camera stood still, on its own clock. Only its first and last seconds, when
    someone pressed its button, may be left out."""
    checks = table.drop_nulls("shift_px").drop_nans("shift_px").filter(pl.col("time_s").is_between(*wanted))
    if len(checks) < 5:
        return wanted[0], wanted[1]
    times, shift = (
        checks["time_s"].to_numpy(),
        checks["shift_px"].rolling_median(3, min_samples=1, center=True).to_numpy(),
    )
    away = np.abs(shift - np.median(shift)) > max(BUMP * width, 1)
    edge = min(_HANDLING_S, duration_s / 10)
    if (inner := away & (times > edge) & (times < duration_s - edge)).any():
        changes = np.flatnonzero(np.diff(away))
        when = times[changes[np.abs(changes - inner.argmax()).argmin()] + 1] if len(changes) else times[0]
        raise InputError(
            f"{name} was moved by {np.abs(shift - np.median(shift))[inner].max():.0f} px at about {when:.1f} s of "
            f"its own video, or "
            "filmed with stabilisation on. Use the time before and the time after apart, with `end_s` and `start_s`, "
            "or leave that camera out."
        )
    return times[away & (times <= edge)].max(initial=wanted[0] - 0.3) + 0.3, times[away & (times > edge)].min(
        initial=wanted[1] + 0.3
    ) - 0.3
