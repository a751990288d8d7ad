"""Writes tables that have a geometry as GeoParquet, GeoPackage and GeoJSON."""

import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import polars.selectors as cs
lazy import pyogrio
lazy import shapely

from wingtrace.tables.export import has_microseconds, iso_time, iso_times
from wingtrace.tables.geometry import GEOMETRY, LAT, LON, PLACED, attributes, has_shapes, shapes, wkb

RENAMED = "WINGTRACE_COLUMNS"
"""The metadata of a GeoPackage layer that gives the true name of each column that could not keep it."""

_BLOCK = 100_000


def write_geoparquet(table: pl.DataFrame, path: Path) -> None:
    rows = attributes(table)
    name = _unused(GEOMETRY, rows.columns)
    about = {"encoding": "WKB", "geometry_types": _types(table)}  # with no crs, it is longitude and latitude on WGS84
    geo = {"version": "1.1.0", "primary_column": name, "columns": {name: about}}
    rows.with_columns(wkb(table).alias(name)).write_parquet(path, metadata={"geo": json.dumps(geo)})


def write_geopackage(table: pl.DataFrame, path: Path, layer: str) -> None:
    rows = attributes(table)
    # The format's own times stop at milliseconds.
    too_fine = [time.name for time in rows.select(has_microseconds(cs.datetime().as_expr())) if time.item()]
    rows = rows.with_columns(iso_time(pl.col(name)) for name in too_fine)
    names: dict[str, str] = {}
    for name in rows.columns:  # to SQLite, 'Time' is 'time'
        names[_unused(name, names)] = name
    geometry, fid = _unused("geom", names), _unused("fid", names)
    rows = rows.rename({old: new for new, old in names.items()}).with_columns(wkb(table).alias(geometry))
    types = _types(table)
    pyogrio.write_arrow(
        rows.to_arrow(compat_level=pl.CompatLevel.oldest()),
        path,
        layer=layer,
        driver="GPKG",
        geometry_name=geometry,
        geometry_type=types[0] if len(types) == 1 else "Unknown",
        crs="EPSG:4326",
        layer_metadata={RENAMED: json.dumps({new: old for new, old in names.items() if new != old})},
        layer_options={"GEOMETRY_NAME": geometry, "FID": fid},
    )


def write_geojson(table: pl.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write('{"type":"FeatureCollection","features":[')
        for index, block in enumerate(table.iter_slices(_BLOCK)):
            rows = iso_times(attributes(block).lazy()).collect()
            properties = rows.to_struct().struct.json_encode() if rows.width else "{}"
            features = '\n{"type":"Feature","geometry":' + _json_shapes(block) + ',"properties":' + properties + "}"
            stream.write("," * bool(index) + features.str.join(",").item())
        stream.write("\n]}\n")


def _json_shapes(table: pl.DataFrame) -> pl.Series:
    if has_shapes(table.schema):
        text = shapely.to_geojson(shapely.orient_polygons(shapes(table[GEOMETRY])))  # RFC 7946's right-hand rule
        return pl.Series(text.tolist(), dtype=pl.String).fill_null("null")
    point = pl.concat_str(pl.lit('{"type":"Point","coordinates":['), LON, pl.lit(","), LAT, pl.lit("]}"))
    return table.select(pl.when(PLACED).then(point).otherwise(pl.lit("null"))).to_series()


def _types(table: pl.DataFrame) -> list[str]:
    if not has_shapes(table.schema):
        return ["Point"]
    return sorted({shape.geom_type + " Z" * shape.has_z for shape in shapes(table[GEOMETRY].drop_nulls())})


def _unused(name: str, taken: Iterable[str]) -> str:
    lower = {other.lower() for other in taken}
    while name.lower() in lower:
        name += "_"
    return name
