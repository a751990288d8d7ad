"""A rig from 2D points that are already matched: a light's, a wand's, fixed or surveyed ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision import frames
from wingtrace.vision.bundle import Freedom, Knowledge
from wingtrace.vision.calibration import CALIBRATED, UNKNOWN, Calibration, calibrate, guessed_lens, unplaced
from wingtrace.vision.equipment import lenses_for, tapes_for
from wingtrace.vision.inputs import Distances, Lenses, Points
from wingtrace.vision.names import pair_up
from wingtrace.vision.observations import Observations
from wingtrace.vision.rig import Camera, Rig


@dataclass(frozen=True)
class Aids:
    """What fixes the scale and the axes, and any further points to adjust by."""

    distances: Distances | None = None
    wand_m: float | None = None
    background: Points | None = None
    throw: Points | None = None
    plane: Points | None = None
    origin: Points | None = None


@dataclass(frozen=True)
class Calibrated:
    rig: Rig
    calibration: Calibration
    sightings: pl.DataFrame
    """set, frame, point, camera, u, v, kept, error_px, and the point's x, y and z."""
    figures: dict[str, Any] = field(default_factory=dict)


def rig_from_points(points: Points, lenses: Lenses | None, aids: Aids, refine_lenses: bool = True) -> Calibrated:
    names, notes = points.info.cameras, []
    parts = [points, *filter(None, [aids.background])]
    table = _numbered(
        pl.concat([_in_cameras(part, names).with_columns(part=n) for n, part in enumerate(parts)], how="diagonal")
    )
    lenses = lenses or (Lenses(lenses=points.info.lenses) if points.info.lenses else None)
    if lenses:
        optics = lenses_for(names, [points.info.sizes.get(name) for name in names], lenses)
    else:
        reach = dict(table.group_by("camera").agg(pl.concat_list(pl.max("u"), pl.max("v")).first()).iter_rows())
        optics = [
            guessed_lens(*points.info.sizes.get(name) or np.ceil(reach.get(name, [1, 1])).astype(int).tolist())
            for name in names
        ]
        notes.append("No lenses were given, so they were estimated too. A low error then does not prove a true shape.")
    known = Knowledge(
        [unplaced(*pair) for pair in zip(names, optics, strict=True)], tapes=tapes_for(names, aids.distances)
    )
    if is_wand := len(points.info.names) == 2 and not points.info.surveyed and aids.wand_m is not None:
        ends = table.filter(part=0).group_by("frame", maintain_order=True).agg(pl.col("id").unique().sort())["id"]
        known = replace(
            known,
            wands=np.array([pair for pair in ends.to_list() if len(pair) == 2], int).reshape(-1, 2),
            wand_m=aids.wand_m or 1,
        )
    elif aids.wand_m is not None:
        raise InputError(
            f"A wand has two ends, and these points have {len(points.info.names)} names. Leave `wand_m` out."
        )
    if points.info.surveyed:
        known = replace(
            known, surveyed=table.group_by("id").agg(pl.col("x", "y", "z").first()).sort("id")["x", "y", "z"].to_numpy()
        )
    table = table.filter((pl.len().over("id") >= 2) | (pl.col("x").is_not_null() if points.info.surveyed else False))
    found = calibrate(
        _observations(table), known, UNKNOWN if not lenses else CALIBRATED if refine_lenses else Freedom()
    )
    metric = bool(is_wand or known.tapes or points.info.surveyed)
    cameras, figures = (found.cameras, {}) if points.info.surveyed else _aligned(found.cameras, aids, metric, notes)
    places = found.seen[found.kept].triangulate(cameras, len(found.points))
    found = replace(found, cameras=cameras, points=places)
    figures |= _checks(table, found, known, len(points.info.names) == 2 and not points.info.surveyed)
    errors = found.seen.errors(cameras, places)
    sightings = table.select(
        pl.col("part").replace_strict({0: "points", 1: "background"}).alias("set"), "frame", "point", "camera", "u", "v"
    ).with_columns(
        kept=found.kept,
        error_px=np.where(np.isfinite(errors), errors, np.nan),
        **dict(zip("xyz", places[found.seen.point].T, strict=True)),
    )
    return Calibrated(
        Rig(cameras=cameras, metric=metric, notes=notes + found.notes), found, sightings.fill_nan(None), figures
    )


def _in_cameras(points: Points, names: Sequence[str]) -> pl.DataFrame:
    places = dict(zip(points.info.cameras, pair_up(points.info.cameras, names, "`points`"), strict=True))
    index = pl.col("camera").replace_strict(places, return_dtype=pl.Int64)
    return points.table.with_columns(
        index=index, camera=index.replace_strict(dict(enumerate(names)), return_dtype=pl.String)
    )


def _numbered(table: pl.DataFrame) -> pl.DataFrame:
    """With an id for each point. A camera that has several of one name in a frame cannot say which is meant."""
    key = [name for name in ("part", "frame", "point") if name in table.columns]
    clear = table.filter(pl.len().over(*key, "camera") == 1).sort(*key, "index")
    if len(clear) < len(table) / 2:
        raise InputError(
            "Most frames have several points in a camera, with nothing to say which is which. Give one point a frame "
            "or name them. To calibrate by unnamed animals, give them to `flights` as `detections`."
        )
    return clear.with_columns(id=pl.struct(key).rle_id().cast(pl.Int64))


def _observations(table: pl.DataFrame) -> Observations:
    return Observations.still(
        table["id"].to_numpy(), table["index"].to_numpy(), table["u", "v"].to_numpy().astype(float)
    )


def locate(points: Points, cameras: Sequence[Camera]) -> tuple[Floats, Floats]:
    """The frame and the place of each point."""
    table = _numbered(_in_cameras(points, [camera.name for camera in cameras]))
    frame = table.unique("id", maintain_order=True)["frame"].to_numpy()
    return frame.astype(float), _observations(table).agreeing(cameras, len(frame), 8)[1]


def _aligned(cameras: list[Camera], aids: Aids, metric: bool, notes: list[str]) -> tuple[list[Camera], dict[str, Any]]:
    up, figures = frames.cameras_up(cameras), {}
    if aids.throw:
        if not aids.throw.info.fps:
            raise InputError("The throw needs its frame rate. Read it again with the option fps.")
        frame, places = locate(aids.throw, cameras)
        pull = frames.fall(frame / aids.throw.info.fps, places)
        up, gravity = -pull / np.linalg.norm(pull), float(np.linalg.norm(pull))
        figures = {"gravity_ms2": gravity} if metric else {}
        if metric and abs(gravity / frames.GRAVITY_MS2 - 1) > 0.12:
            raise InputError(
                f"The thrown object falls at {gravity:.1f} m/s², not {frames.GRAVITY_MS2}. Check its frame rate, the "
                "wand's length or the tapes, and that its frames are all of free flight."
            )
    elif aids.plane:
        up = frames.plane_up(cameras, locate(aids.plane, cameras)[1])
    else:
        notes.append(frames.BY_CAMERAS)
    origin = frames.middle(cameras)
    if aids.origin and not np.isfinite(origin := locate(aids.origin, cameras)[1][0]).all():
        raise InputError("Two cameras must agree on the first point of `origin`. Click the same spot in each.")
    if not metric:
        notes.append(
            "No length was given, so the first two cameras are 1 apart. Give `distances` or `wand_m` for metres."
        )
    scale = 1 if metric else 1 / float(np.linalg.norm(cameras[1].centre - cameras[0].centre))
    return frames.moved(cameras, frames.level_axes(cameras, up), origin, scale), figures


def _checks(table: pl.DataFrame, found: Calibration, known: Knowledge, two_ended: bool) -> dict[str, Any]:
    """From points that are triangulated afresh, free of the wand and the survey."""
    if known.surveyed is not None:
        return {"survey_difference_m": float(np.nanmedian(np.linalg.norm(found.points - known.surveyed, axis=1)))}
    ends = table.filter(part=0).group_by("frame").agg(pl.col("id").unique())["id"].to_list() if two_ended else []
    pairs = np.array([pair for pair in ends if len(pair) == 2], int).reshape(-1, 2)
    lengths = np.linalg.norm(found.points[pairs[:, 0]] - found.points[pairs[:, 1]], axis=1)
    lengths = lengths[np.isfinite(lengths)]
    if len(lengths) < 5:
        return {}
    usual = lengths[np.abs(lengths / np.median(lengths) - 1) < 0.1]
    if len(known.wands) and len(usual) < 0.6 * len(lengths):
        raise InputError("The wand's length varies by more than a tenth. Check that its two ends are not mixed up.")
    return {
        "wand_length": float(usual.mean()),
        "wand_score": float(100 * usual.std(ddof=1) / usual.mean()),
        "wands": len(usual),
    }
