"""Figures and files that describe a rig and what it saw."""

from contextlib import suppress

import polars as pl

from wingtrace.analysis.contract import Figure
from wingtrace.analysis.figures import category, number
from wingtrace.errors import InputError
from wingtrace.vision.files.dlt import camera_profile, dlt_coefficients
from wingtrace.vision.files.stereo_rigs import STEREO_FILE, stereo_yaml
from wingtrace.vision.rig import RIG_FILE, Rig

_MOST_POINTS = 4000
_WIDTH = 340


def rig_files(rig: Rig) -> dict[str, bytes]:
    files = {RIG_FILE: rig.model_dump_json(indent=1).encode()}
    if rig.up == "-y":
        files[STEREO_FILE] = stereo_yaml(rig)
    for name, write in {"dltCoefs.csv": dlt_coefficients, "profile.txt": camera_profile}.items():
        with suppress(InputError):  # a profile cannot hold a fisheye, for one
            files[name] = write(rig, "top")
    return files


def error_figure(sightings: pl.DataFrame) -> Figure:
    """Orange's Figure 1.4, from a table of camera and error_px."""
    error = pl.col("error_px")
    spread = error.std().fill_null(0)
    rows = sightings.group_by("camera", maintain_order=True).agg(
        mean=error.mean(), low=(error.mean() - spread).clip(0), high=error.mean() + spread
    )
    x, title = category("camera", sort=None, axis={"labelAngle": 0}), "Reprojection error (px)"
    layers = [
        {"mark": {"type": "bar", "tooltip": True}, "encoding": {"x": x, "y": number("mean", title)}},
        {
            "mark": {"type": "rule", "color": "gray", "size": 2},
            "encoding": {"x": x, "y": number("low", title), "y2": {"field": "high"}},
        },
    ]
    return {
        "title": "Error of each camera (mean ± SD)",
        "height": 180,
        "data": {"values": rows.to_dicts()},
        "layer": layers,
    }


def plan_figure(rig: Rig, points: pl.DataFrame) -> Figure:
    """From above, at one scale on both axes. Points with a `path` are drawn as lines."""
    lines, ahead = "path" in points.columns, "y" if rig.up == "z" else "z"
    points = (
        points.select("x", ahead, *["path", "time_s"] * lines)
        .drop_nulls()
        .gather_every(len(points) // _MOST_POINTS + 1)
    )
    cameras = rig.table().select("camera", "x", ahead)
    (west, south), (east, north) = (
        getattr(pl.concat([points["x", ahead], cameras["x", ahead]]), end)().row(0) for end in ("min", "max")
    )
    unit = 1.15 * max((east - west) / _WIDTH, (north - south) / 320)
    height = max(160, round(1.15 * (north - south) / unit))

    def axis(name: str, middle: float, pixels: int) -> dict[str, object]:
        domain = [middle - unit * pixels / 2, middle + unit * pixels / 2]
        return number(
            name, f"{name} (m)" if rig.metric else name, scale={"domain": domain, "nice": False, "zero": False}
        )

    place = {"x": axis("x", (west + east) / 2, _WIDTH), "y": axis(ahead, (south + north) / 2, height)}
    legend = {"orient": "bottom", "columns": 5} if lines and points["path"].n_unique() <= 10 else None
    along = {"color": category("path", legend=legend), "order": {"field": "time_s"}} if lines else {}
    mark = {"type": "line", "tooltip": True} if lines else {"type": "circle", "size": 8}
    stands = {"data": {"values": cameras.to_dicts()}}
    layers = [
        {"data": {"values": points.to_dicts()}, "mark": mark, "encoding": place | along},
        stands | {"mark": {"type": "square", "size": 70, "color": "gray"}, "encoding": place},
        stands
        | {"mark": {"type": "text", "dy": -12, "color": "gray"}, "encoding": place | {"text": {"field": "camera"}}},
    ]
    return {"title": "From above", "width": _WIDTH, "height": height, "layer": layers}
