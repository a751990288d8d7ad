"""Where a table's rows are: at `lon` and `lat`, or in a `geometry` column of WKB. Both are WGS84."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
lazy import shapely

from wingtrace.errors import InputError

GEOMETRY = "geometry"
LON, LAT = pl.col("lon").cast(pl.Float64), pl.col("lat").cast(pl.Float64)
PLACED = (LON.is_finite() & LAT.is_finite()).fill_null(False)

_WKT_DECIMALS = 24  # GEOS writes only those that are needed, but its default stops one short
_WKB_POINT = np.dtype([("little_endian", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])


def has_shapes(schema: pl.Schema) -> bool:
    return schema.get(GEOMETRY) == pl.Binary


def check_geometry(schema: pl.Schema) -> None:
    if not has_shapes(schema) and not all(name in schema and schema[name].is_numeric() for name in ("lon", "lat")):
        raise InputError("This table has no positions to put on a map. Choose CSV, Excel or Parquet.")


def attributes(table: pl.DataFrame) -> pl.DataFrame:
    return table.drop(GEOMETRY) if has_shapes(table.schema) else table


def wkb(table: pl.DataFrame) -> pl.Series:
    """Each row's geometry, or null where it has none."""
    if has_shapes(table.schema):
        return table[GEOMETRY]
    points = np.ones(len(table), _WKB_POINT)
    points["x"], points["y"] = (axis.to_numpy() for axis in table.select(LON, LAT))
    packed = pa.FixedSizeBinaryArray.from_buffers(pa.binary(points.itemsize), len(table), [None, pa.py_buffer(points)])
    return table.select(pl.when(PLACED).then(pl.Series(GEOMETRY, packed.cast(pa.large_binary())))).to_series()


def shapes(column: pl.Series) -> Any:
    """WKB as an array of shapely geometries."""
    return shapely.from_wkb(column.to_numpy())


def shapes_as_text(table: pl.LazyFrame, brief: bool = False) -> pl.LazyFrame:
    """A `geometry` column as WKT with every digit, or if `brief` as the name of its type."""
    if not has_shapes(table.collect_schema()):
        return table

    def text(column: pl.Series) -> pl.Series:
        found = shapes(column)
        if brief:
            return pl.Series([None if shape is None else shape.geom_type for shape in found], dtype=pl.String)
        return pl.Series(shapely.to_wkt(found, rounding_precision=_WKT_DECIMALS).tolist(), dtype=pl.String)

    return table.with_columns(pl.col(GEOMETRY).map_batches(text, pl.String, is_elementwise=True))
