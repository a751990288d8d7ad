"""Applies people's corrections: first to the detections, and after tracking to the flights."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import shapely

from wingtrace.corrections import Correction
from wingtrace.vision.names import camera_index
from wingtrace.vision.scene import Flight, Scene
from wingtrace.vision.tracking import join

_REACH = 1 / 60
"""A click counts within this share of the picture's width."""


def correct_detections(
    table: pl.DataFrame, times: np.ndarray, width: int, corrections: Sequence[Correction]
) -> tuple[pl.DataFrame, list[Correction]]:
    """One camera's, where `times` are those of its frames. Also returns the corrections that found nothing."""
    table, lost = table.with_columns(by_hand=False), []
    for one in (one for one in corrections if one.action == "mask"):
        area = shapely.make_valid(shapely.Polygon(np.array((one.outline or "").split(), float).reshape(-1, 2)))
        table = table.filter(~shapely.intersects_xy(area, table["u"].to_numpy(), table["v"].to_numpy()))
    edits = [
        (one, int(np.abs(times - one.time_s).argmin()))
        for one in corrections
        if one.action in ("add", "move", "delete")
    ]
    touched = pl.col("frame").is_in([frame for _, frame in edits])
    rows = table.filter(touched).to_dicts()
    for one, frame in edits:
        off = {n: np.hypot(row["u"] - one.u, row["v"] - one.v) for n, row in enumerate(rows) if row["frame"] == frame}
        nearest = min(off, key=off.__getitem__, default=None)
        old = (
            rows.pop(nearest)
            if nearest is not None and off[nearest] <= width * _REACH / (1 + 3 * (one.action == "add"))
            else None
        )
        if old and "lesser" in old:  # or the path would take the same patch's wing instead
            reach = 3 + 2 * np.sqrt(old["area"] or 0)
            rows = [
                r
                for r in rows
                if not (
                    r["frame"] == frame and r.get("lesser") and np.hypot(r["u"] - old["u"], r["v"] - old["v"]) < reach
                )
            ]
            old["lesser"] = 0
        if one.action != "delete":
            u, v = (one.u, one.v) if one.action == "add" else (one.to_u, one.to_v)
            rows.append((old or {}) | {"frame": frame, "time_s": float(times[frame]), "u": u, "v": v, "by_hand": True})
        elif old is None:
            lost.append(one)
    return pl.concat([table.filter(~touched), pl.DataFrame(rows, table.schema)]), lost


def correct_flights(
    scene: Scene, flights: Sequence[Flight], corrections: Sequence[Correction]
) -> tuple[list[Flight], list[Correction]]:
    flights, lost = list(flights), []
    for one in corrections:
        if one.action not in ("split", "join", "remove"):
            continue
        flight, time = _passing(scene, flights, one.camera, one.time_s, one.u, one.v)
        other = (
            _passing(scene, flights, one.to_camera, one.to_time_s or 0, one.to_u or 0, one.to_v or 0)[0]
            if one.to_camera
            else None
        )
        if flight is None or (one.action == "join" and (other is None or _clash(flight, other))):
            lost += [one] * (flight is None or flight is not other)
            continue
        flights = [kept for kept in flights if kept not in (flight, other)]
        if one.action == "split":
            before = np.round(scene.time[flight.detections] / scene.tick_s) < round(time / scene.tick_s)
            flights += filter(None, (scene.flight(flight.detections[part], flight) for part in (before, ~before)))
        elif other:
            flights += filter(None, [join([flight, other])])
    return sorted(flights, key=lambda flight: flight.first), lost


def _clash(one: Flight, other: Flight) -> bool:
    """Two that are seen together for long are two animals."""
    return len(np.intersect1d(one.times[one.views >= 2], other.times[other.views >= 2])) * one.scene.tick_s > 0.15


def _passing(
    scene: Scene, flights: Sequence[Flight], name: str, time_s: float, u: float, v: float
) -> tuple[Flight | None, float]:
    camera = scene.cameras[camera_index(name, [camera.name for camera in scene.cameras], "a correction")]
    time = camera.clock.common(np.array([time_s]))
    there = [one for one in flights if one.times[0] - 2 * scene.tick_s <= time[0] <= one.times[-1] + 2 * scene.tick_s]
    off = np.nan_to_num([np.hypot(*(camera.project(one.at(time)[0])[0] - (u, v))) for one in there], nan=np.inf)
    # Either half of a split goes on to the click, so the one that is there at that time comes first.
    off += [3 * max(one.times[0] - time[0], time[0] - one.times[-1], 0) / scene.tick_s for one in there]
    return there[int(off.argmin())] if len(off) and off.min() <= camera.lens.width * _REACH else None, float(time[0])
