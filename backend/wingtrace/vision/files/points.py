"""Reads 2D points from any program's files."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from wingtrace import limits
from wingtrace.errors import InputError, listed
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable
from wingtrace.vision.files import dltdv, selfcal
from wingtrace.vision.files.options import PointOptions
from wingtrace.vision.files.point_tables import read_point_table, with_frames
from wingtrace.vision.files.text import head_rows, read_each
from wingtrace.vision.inputs import Points, PointsInfo
from wingtrace.vision.lens import Lens
from wingtrace.vision.names import natural_order


def read_points(sources: Sequence[Source], options: PointOptions) -> Points:
    notes: list[str] = []
    sizes: dict[str, tuple[int, int]] = {}
    lenses: dict[str, Lens] = {}
    if any(selfcal.file_name(source) == selfcal.POINTS for source in sources):
        table, sizes, lenses = selfcal.read_selfcal(sources, options)
    else:
        found = read_each(sources, lambda source: _read(source, options, notes), "2D points")
        table = _joined({source: table for source, table in found.items() if table is not None and len(table)})
    if table.is_empty():
        raise InputError(f"{listed([one.name for one in sources])}: no point is seen by any camera.")
    cameras = natural_order(table["camera"].unique())
    if len(cameras) > limits.CAMERAS:
        raise InputError(f"The points are of {len(cameras):,} cameras, and the limit is {limits.CAMERAS}.")
    table, fps = with_frames(table, options.fps, notes)
    if options.width and options.height:
        sizes = dict.fromkeys(cameras, (options.width, options.height))
    if options.origin == "bottom":
        heights = {camera: options.known("height", sizes.get(camera, (0, 0))[1]) for camera in cameras}
        table = table.with_columns(v=pl.col("camera").replace_strict(heights) - pl.col("v"))
    _check_inside(table, options)
    table = _with_whole_survey(table, notes)
    if len(twice := table.drop_nulls("point").filter(pl.struct("frame", "camera", "point").is_duplicated())):
        frame, camera, point = twice.select("frame", "camera", "point").row(0)
        raise InputError(f"Camera {camera} has the point '{point}' twice in frame {frame}. Keep one, or rename one.")
    survey = ["x", "y", "z"] * ("z" in table.columns)
    info = PointsInfo(
        points=len(table),
        cameras=cameras,
        sizes=sizes,
        fps=fps,
        names=natural_order(table["point"].drop_nulls().unique()),
        surveyed=bool(survey),
        lenses=lenses,
        notes=notes,
    )
    table = table.select(pl.col("frame").cast(pl.Int64), "camera", "point", "u", "v", *survey)
    return Points(table.sort("frame", pl.col("camera").cast(pl.Enum(cameras)), "point", "u", "v"), info)


def _read(source: Source, options: PointOptions, notes: list[str]) -> pl.DataFrame | None:
    rows, part = head_rows(source), dltdv.part_of(source)[1]
    if part == "offsets":
        notes += dltdv.offsets_note(source)
        return None
    if part.startswith("xyz"):
        raise NotATable("it is of 3D points. Give the xypts file, or import this one as paths.")
    is_bare = dltdv.is_bare(rows) and (not source.bundled or "pts" in source.stem.lower())
    if is_bare or any(map(dltdv.names_xypts, rows)):
        table = dltdv.read_xypts(source, options.cameras)
        options.known_origin()
    else:
        table = read_point_table(source, options, notes)
    if options.origin == "bottom":
        options.known("height")
    return table


def _joined(tables: dict[Source, pl.DataFrame]) -> pl.DataFrame:
    """Files of the same cameras, such as a wand's and a background's, keep their points apart by name."""
    if not tables:
        return pl.DataFrame()
    if len({("frame" in table.columns) for table in tables.values()}) > 1:
        raise InputError(f"{listed([one.name for one in tables])}: some have frames and some only times. Use one.")
    files = Counter(camera for table in tables.values() for camera in table["camera"].unique())
    if shared := [camera for camera, count in files.items() if count > 1]:
        when = "frame" if "frame" in next(iter(tables.values())).columns else "time_s"
        unnamed = [table.filter(pl.col("point").is_null()).select("camera", when).unique() for table in tables.values()]
        if pl.concat(unnamed).is_duplicated().any():
            raise InputError(
                f"{listed([one.name for one in tables])} have the same frames of camera {min(shared)}. Give one "
                "recording's points at a time, and name each camera's file differently."
            )
        tables = {one: table.with_columns(point=f"{one.stem} " + pl.col("point")) for one, table in tables.items()}
    return pl.concat(tables.values(), how="diagonal")


def _check_inside(table: pl.DataFrame, options: PointOptions) -> None:
    """Points from which distortion has been removed can lie a little outside the picture."""
    for axis, side, size in (("u", "width", options.width), ("v", "height", options.height)):
        if size and (outside := int(((table[axis] - size / 2).abs() > 0.55 * size).sum())) > 0.05 * len(table):
            raise InputError(f"{outside:,} points lie outside a picture of {side} {size}. Check the option {side}.")


def _with_whole_survey(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    if "z" not in table.columns:
        return table
    whole = table.drop_nulls(["x", "y", "z"])
    if whole.is_empty():
        return table.drop("x", "y", "z")
    if len(whole) < len(table):
        notes.append(f"{len(table) - len(whole):,} sightings have no surveyed position, and are left out.")
    return whole
