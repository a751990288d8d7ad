"""2D points in tables: a row for each sighting, or a row for each moment with columns for each camera."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.tables.names import ask_column, bare, find_column
from wingtrace.tables.sources import Source
from wingtrace.tables.table import TextTable
from wingtrace.vision.files import text
from wingtrace.vision.files.options import PointOptions, ask_fps
from wingtrace.vision.files.text import FRAME, SECONDS, UNIT, column_like

CAMERA = "(cam|camera)(id|name|number|no|index)?|cid"
_PIXEL = "(?:px|pix|pixels?|index|image|img)?"
_PAIRS = (("u", "v"), ("x", "y"), ("col(?:umn)?", "row"))
_NEEDS = "a frame and the pixels u and v (or x and y), or columns such as x1, y1, x2 and y2 for the cameras"


def pixel_columns(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """By camera number, or under "" where the table has only one pair. With a z beside them, x and y are not pixels."""
    for across, down in _PAIRS:
        u, v = (column_like(names, f"{_PIXEL}{axis}{_PIXEL}") for axis in (across, down))
        if u and v and not (across == "x" and column_like(names, f"z{UNIT}?")):
            return {"": (u, v)}
    for across, down in _PAIRS:
        us, vs = (_by_camera(names, axis) for axis in (across, down))
        if len(us) > 1 and us.keys() == vs.keys() and not (across == "x" and _by_camera(names, "z")):
            return {camera: (us[camera], vs[camera]) for camera in us}
    return {}


def names_points(names: Sequence[str]) -> bool:
    pixels = pixel_columns(names)
    return bool(pixels) and ("" not in pixels or bool(column_like(names, f"{FRAME}|{SECONDS}(ms)?")))


def read_point_table(source: Source, options: PointOptions, notes: list[str]) -> pl.DataFrame:
    """camera, point, u, v; frame or time_s or both; and x, y, z if it is surveyed."""
    table = text.table_in(source, names_points, _NEEDS)
    names = table.cells.columns
    pixels = pixel_columns(names)
    rows = {camera: (text.floats(table, u), text.floats(table, v)) for camera, (u, v) in pixels.items()}
    seen = pl.DataFrame({str(n): u.is_not_null() for n, (u, _) in enumerate(rows.values())}).max_horizontal()
    shared = _survey(table, [name for pair in pixels.values() for name in pair])
    if frame := column_like(names, FRAME):
        shared["frame"] = text.filled(table, text.frames(table, frame), seen)
    if time := column_like(names, f"({SECONDS})(ms)?"):
        # Beside frames, a time of day is only a label.
        if not frame or not table.cells[time].str.contains(":", literal=True).any():
            shared["time_s"] = text.filled(table, text.seconds(table, time), seen & (not frame))
    elif not frame:
        shared["frame"] = pl.int_range(len(seen), eager=True)
    point = find_column(names, options.point or "point")
    if options.point and not point:
        raise ask_column(f"it has no column '{options.point}'. Which one names the points?", "point", names)
    shared["point"] = table.cells[point] if point else pl.repeat(None if "" in pixels else "pt1", len(seen), eager=True)
    if dummy := column_like(names, "(is)?(dummy|interpolated|predicted)"):
        real = ~table.cells[dummy].str.contains(r"(?i)^(true|t|yes|y|1(\.0*)?|wahr|vrai)$").fill_null(False)
        if not real.all():
            notes.append(f"{(~real).sum():,} rows of {source.stem} are marked as {dummy}, and are not sightings.")
        seen &= real
    column = column_like(names, CAMERA)
    own = text.filled(table, table.cells[column], seen).str.replace(r"^(\d+)\.0+$", "${1}") if column else source.stem
    parts = [
        pl.DataFrame(shared | {"camera": camera or own, "u": text.filled(table, u, v.is_not_null())})
        .with_columns(pl.col("point").cast(pl.String), v=text.filled(table, v, u.is_not_null()))
        .filter(seen & u.is_not_null())
        for camera, (u, v) in rows.items()
    ]
    return pl.concat(parts)


def with_frames(table: pl.DataFrame, fps: float | None, notes: list[str]) -> tuple[pl.DataFrame, float | None]:
    """Frames from times, or the frame rate from both."""
    if "time_s" not in table.columns:
        return table, fps
    if "frame" in table.columns:
        return table.drop("time_s"), fps or _rate_of_frames(table, notes)
    times = table["time_s"].unique().sort().to_numpy()
    if not (rate := fps or frame_rate(times)):
        raise ask_fps("Its times are not those of evenly spaced frames")
    start = times[0] - round(times[0] * rate) / rate
    table = table.with_columns(frame=((pl.col("time_s") - start) * rate).round().cast(pl.Int64))
    if (table.group_by("camera", "frame").agg(pl.col("time_s").n_unique())["time_s"] > 1).any():
        raise InputError(f"At {rate:g} frames a second, different times fall in one frame. Check the option fps.")
    return table.drop("time_s"), rate


def _rate_of_frames(table: pl.DataFrame, notes: list[str]) -> float | None:
    slope = pl.cov("frame", "time_s") / pl.col("frame").var()
    fits = (
        table.drop_nulls("time_s")
        .group_by("camera")
        .agg(step=slope, start=pl.mean("time_s") - slope * pl.mean("frame"), rows=pl.len())
        .filter(pl.col("step").is_finite() & (pl.col("step") > 0))
        .sort("rows", "camera", descending=True)
    )
    if fits.is_empty():
        return None
    steps = fits.filter(pl.col("rows") >= min(20, fits["rows"][0]))["step"].to_numpy()
    if np.ptp(steps) > 0.01 * steps[0]:
        raise InputError(
            f"The cameras have different frame rates, from {1 / steps.max():.2f} to {1 / steps.min():.2f}, and points "
            "share one. Give the videos instead."
        )
    if np.ptp(fits["start"].to_numpy()) > steps[0] / 2:
        notes.append("The cameras' times differ at the same frame. Only the frames and the frame rate are used.")
    return float(f"{1 / steps[0]:.7g}")


def frame_rate(times: Floats) -> float | None:
    """That of the frames which these sorted, distinct times fall on, however many are missing."""
    if len(steps := np.diff(times)) == 0:
        return None
    step = steps[steps < 1.5 * np.quantile(steps, 0.1)].mean()
    frames = np.r_[0, np.cumsum(np.round(steps / step))]
    step, start = np.polyfit(frames, times, 1)
    return float(f"{1 / step:.7g}") if np.abs(start + step * frames - times).max() < step / 4 else None


def _by_camera(names: Sequence[str], axis: str) -> dict[str, str]:
    pattern = rf"{axis}(?:cam(?:era)?)?0*(\d+){_PIXEL}|cam(?:era)?0*(\d+){axis}{_PIXEL}"
    return {found[1] or found[2]: name for name in names if (found := re.fullmatch(pattern, bare(name)))}


def _survey(table: TextTable, taken: Sequence[str]) -> dict[str, pl.Series]:
    names = [name for name in table.cells.columns if name not in taken]
    for axes in (("east(ing)?", "north(ing)?", "up|height|elevation"), ("x", "y", "z")):
        if len(found := [name for axis in axes if (name := column_like(names, f"({axis}){UNIT}?"))]) == 3:
            return {axis: text.metres(table, name) for axis, name in zip("xyz", found, strict=True)}
    return {}
