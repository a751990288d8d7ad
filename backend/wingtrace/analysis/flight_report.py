"""The result of either pipeline from video."""

from collections.abc import Sequence

import polars as pl

from wingtrace.analysis.contract import Result
from wingtrace.analysis.figures import count, histogram
from wingtrace.analysis.rig_report import error_figure, plan_figure, rig_files
from wingtrace.corrections import Correction
from wingtrace.errors import listed
from wingtrace.vision.paths import FlightPaths
from wingtrace.vision.reconstruction import Reconstruction
from wingtrace.vision.rig import Rig


def lost_notes(lost: Sequence[Correction]) -> list[str]:
    where = listed([f"{one.action} in {one.camera} at {one.time_s:.2f} s" for one in lost]) if lost else ""
    return [
        f"{count(len(lost), 'correction')} found nothing to apply to, or would join two that fly at once: {where}."
    ] * bool(lost)


def flights_result(
    rig: Rig, found: Reconstruction, errors: pl.DataFrame | None, notes: list[str], new_rig: bool
) -> Result:
    flights, paths = found.flights, found.paths
    cameras = rig.table()
    if errors is None:  # a saved rig's own errors say nothing of this recording
        errors = found.detections.select("camera", error_px="residual_px").drop_nulls()
        means = dict(errors.group_by("camera").mean().iter_rows())
        cameras = cameras.with_columns(
            reprojection_px=pl.Series([means.get(name) for name in cameras["camera"]], dtype=pl.Float64)
        )
    summary = {
        "paths": len(flights),
        "points": len(paths),
        "reprojection_px": errors["error_px"].mean(),
        "median_error_m": paths["error_m"].median(),
        "median_speed_ms": paths["speed_ms"].median(),
        "doubts": len(found.doubts),
    }
    headline = f"No animal was seen by {'both' if len(rig.cameras) == 2 else f'two of the {len(rig.cameras)}'} cameras."
    if len(flights):
        speed, error = paths.select(pl.median("speed_ms"), 100 * pl.median("error_m")).row(0)
        headline = (
            f"{count(len(flights), 'path')} from {len(rig.cameras)} cameras, at a median of {speed:.1f} "
            f"m/s and with a standard error of {error:.1f} cm."
        )
    return Result(
        headline=headline,
        summary=summary,
        tables={
            "paths": paths,
            "flights": flights,
            "cameras": cameras,
            "detections": found.detections,
            "doubts": found.doubts,
        },
        figures=[
            plan_figure(rig, paths),
            *[error_figure(errors)] * bool(len(errors)),
            *histogram(paths["speed_ms"], "Speed", "m/s", "Points"),
        ],
        datasets=({"flights": FlightPaths(paths, up=rig.up)} if len(paths) else {}) | ({"rig": rig} if new_rig else {}),
        files=rig_files(rig),
        notes=notes,
    )
