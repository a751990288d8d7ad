"""GeoPackages with a layer of points that have a time."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
lazy import pyogrio
lazy from pyogrio.errors import DataLayerError, DataSourceError

from wingtrace.errors import InputError
from wingtrace.tables.geo_export import RENAMED
from wingtrace.tables.sources import Source
from wingtrace.tables.table import TextTable, check_size
from wingtrace.trajectory.features import SAMPLE_ROWS, has_times, point_table, wkb_points

NAME = "GeoPackage"


def recognises(source: Source) -> bool:
    head = source.head(72)
    if not head.startswith(b"SQLite format 3\0") or head[68:70] != b"GP":
        return False
    with _opened(source) as address:
        return bool(_layers_of_fixes(address))


def read(source: Source) -> TextTable:
    with _opened(source) as address:
        layers = _layers_of_fixes(address)
        if len(layers) > 1:
            raise InputError(f"several layers hold fixes ({', '.join(layers)}). Save each as a file of its own.")
        about = pyogrio.read_info(address, layer=layers[0])
        check_size(about["features"], len(about["fields"]))
        names = json.loads((about["layer_metadata"] or {}).get(RENAMED, "{}"))
        columns, geometry = _read(address, layers[0])
    if (points := wkb_points(geometry)) is None:
        raise InputError(f"the layer '{layers[0]}' holds other shapes among its points. Save the points alone.")
    crs = None if "undefined" in (about["crs"] or "undefined").lower() else about["crs"]
    return point_table([column.alias(names.get(column.name, column.name)) for column in columns], *points, crs)


@contextmanager
def _opened(source: Source) -> Iterator[str]:
    """The address under which GDAL tries no driver but GeoPackage's, whatever the file holds."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*non conformant file extension")  # uploads are stored without one
            warnings.filterwarnings("ignore", "Non-conformant content.*successfully parsed")
            yield f'GPKG:"{source.path.absolute().as_posix()}"'
    except (DataSourceError, DataLayerError, json.JSONDecodeError) as error:
        raise InputError("the GeoPackage is cut short or damaged. Export it again.") from error


def _layers_of_fixes(address: str) -> list[str]:
    return [
        layer
        for layer, kind in pyogrio.list_layers(address)
        if kind
        and (kind.startswith("Point") or (kind == "Unknown" and wkb_points(_read(address, layer, columns=[])[1])))
        and has_times(_read(address, layer, max_features=SAMPLE_ROWS)[0])
    ]


def _read(address: str, layer: str, **options: Any) -> tuple[list[pl.Series], pl.Series]:
    """A layer's attributes and its WKB."""
    about, table = pyogrio.read_arrow(address, layer=layer, datetime_as_string=True, **options)
    columns = {name: pl.Series(name, table[name]) for name in table.column_names}
    geometry = columns.pop(about["geometry_name"] or "wkb_geometry")
    times = {name for name, dtype in zip(about["fields"], about["dtypes"], strict=True) if "datetime64" in dtype}
    return [_zoned(column) if name in times else column for name, column in columns.items()], geometry


def _zoned(column: pl.Series) -> pl.Series:
    """Times that all state their zone. GDAL would call the others UTC, so they stay text for the user's zone."""
    if column.dtype != pl.String:
        return column
    times = column.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%#z", time_unit="us", strict=False)
    return times if times.null_count() == column.null_count() else column
