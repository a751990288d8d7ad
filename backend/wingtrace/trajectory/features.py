"""Rows of formats that have types and geometries, as the table that a track is read from."""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError
lazy import shapely

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.tables.export import iso_time
from wingtrace.tables.geometry import shapes
from wingtrace.tables.names import bare, find_column
from wingtrace.tables.table import FAULT, LINE, Header, TextTable, check_size, name_columns
from wingtrace.tables.time_columns import find_time_columns
from wingtrace.trajectory import movebank
from wingtrace.trajectory.tracks import COLUMNS, free_name

LON_LAT = "OGC:CRS84"
SAMPLE_ROWS = 200

_BLOCK = 100_000


def typed_table(columns: list[pl.Series]) -> TextTable:
    """A table whose columns keep their types. Its lines are the numbers of its rows."""
    check_size(len(columns[0]), len(columns))
    columns = [_storable(column) for column in columns]
    cells = pl.DataFrame({str(index): _text(column) for index, column in enumerate(columns)})
    cells = cells.with_row_index(LINE, 1).with_columns(pl.lit(None, pl.String).alias(FAULT))
    table = name_columns(cells, Header([column.name.strip() or "unnamed" for column in columns], 0))
    kept = (column if len(column) == len(table.lines) else column.gather(table.lines - 1) for column in columns)
    return replace(table, values=dict(zip(table.cells.columns, kept, strict=True)))


def point_table(columns: list[pl.Series], x: Floats, y: Floats, crs: Any) -> TextTable:
    """Points with their attributes. The geometry is the position, since a GIS leaves `lon` and `lat` as they were."""
    names = [column.name for column in columns]
    axes = ["lon", "lat"]
    if crs is None:
        axes = ["x", "y"]  # reading them asks for the system, unless they are degrees
    else:
        x, y = _degrees(x, y, crs)
        if find_column(names, movebank.NAMES["individual"]) and names[: len(COLUMNS)] != COLUMNS:
            axes = [find_column(names, movebank.NAMES[axis]) or movebank.NAMES[axis] for axis in axes]
    columns = list(columns)
    for axis, values in zip(axes, (x, y), strict=True):
        position = pl.Series(axis, values, nan_to_null=True)
        if axis not in names:
            columns.append(position)
            continue
        stated, columns[names.index(axis)] = columns[names.index(axis)], position
        if not stated.equals(position):
            columns.append(stated.alias(free_name(axis, names)))
    return typed_table(columns)


def has_times(columns: list[pl.Series]) -> bool:
    """Whether these first rows are those of fixes. A date alone, such as that of a nest's first egg, is not a time."""
    if [column.name for column in columns[: len(COLUMNS)]] == COLUMNS:
        return True
    if not columns:
        return False
    table = typed_table(columns)
    return any(
        re.search("time", bare(found.names[-1])) or found.text(table.cells).str.contains(r"\d:\d\d").any()
        for found in find_time_columns(table)
    )


def wkb_points(column: pl.Series) -> tuple[Floats, Floats] | None:
    """The coordinates, which are NaN for an empty geometry; or None if any geometry is not a point."""
    x, y = np.full(len(column), np.nan), np.full(len(column), np.nan)
    for start in range(0, len(column), _BLOCK):
        try:
            found = shapes(column.slice(start, _BLOCK))
        except shapely.errors.ShapelyError, NotImplementedError, TypeError:
            return None
        if (shapely.get_type_id(found) > shapely.GeometryType.POINT).any():
            return None
        coordinates, rows = shapely.get_coordinates(found, return_index=True)
        x[start + rows], y[start + rows] = coordinates.T
    return x, y


def _degrees(x: Floats, y: Floats, crs: Any) -> tuple[Floats, Floats]:
    try:
        system = CRS.from_user_input(crs)
        if not system.equals(LON_LAT, ignore_axis_order=True):
            x, y = Transformer.from_crs(system, LON_LAT, always_xy=True).transform(x, y)
    except ProjError as error:
        raise InputError("its coordinate system is not known. Save it again in WGS84 (EPSG:4326).") from error
    return x, y


def _storable(column: pl.Series) -> pl.Series:
    """Numbers, Booleans and times as they are, and anything else as text."""
    dtype = column.dtype
    if dtype == pl.Null or dtype.is_decimal():
        return column.cast(pl.Float64)
    if dtype.is_float():
        return column.fill_nan(None)
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return column.dt.convert_time_zone("UTC").dt.cast_time_unit("us")
    if dtype.is_nested():
        text = [None if value is None else json.dumps(value, default=str) for value in column.to_list()]
        return pl.Series(column.name, text, pl.String)
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    if dtype.is_temporal():
        return column.dt.to_string("iso")
    return column if dtype.is_numeric() or dtype == pl.Boolean else column.cast(pl.String)


def _text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Datetime:
        return pl.select(iso_time(pl.lit(column))).to_series()
    return column.str.strip_chars().replace("", None) if column.dtype == pl.String else column.cast(pl.String)
