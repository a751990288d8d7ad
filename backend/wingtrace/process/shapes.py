"""The user's own layers: areas, lines and points from GeoJSON, GeoPackage or a shapefile."""

import json
import re
import shutil
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Literal

import numpy as np
import polars as pl
import shapely
from pydantic import BaseModel
lazy import pyogrio
lazy from pyproj.exceptions import CRSError

from wingtrace.arrays import Bounds, bounds_of
from wingtrace.errors import InputError, Question, reading
from wingtrace.process.options import ShapeOptions
from wingtrace.tables.names import ask_column, bare, find_column
from wingtrace.tables.sources import Source

MOST_SHAPES = 200_000
SIDECARS = (".shx", ".dbf", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".qmd", ".xml")
_NAMES = ("name", "sitename", "origname", "areaname", "title", "label", "nest", "nestid", "individual", "id")
_MOST_DRAWN_POINTS = 200_000


class ShapesInfo(BaseModel):
    shapes: int
    names: list[str]
    """The first few."""
    columns: list[str]
    bounds: Bounds
    notes: list[str]


@dataclass(frozen=True)
class Shapes:
    kind: ClassVar[Literal["shapes"]] = "shapes"

    table: pl.DataFrame
    """name, geometry (WKB in degrees), and any other columns."""
    notes: Sequence[str] = ()

    @property
    def geometries(self) -> Any:
        return shapely.from_wkb(self.table["geometry"].to_numpy())

    def geojson(self) -> str:
        """Names and outlines for the map, simplified if they are very detailed."""
        shapes, tolerance = self.geometries, 1e-5
        while shapely.get_num_coordinates(shapes).sum() > max(_MOST_DRAWN_POINTS, 8 * len(shapes)) and tolerance < 1:
            shapes, tolerance = shapely.simplify(shapes, tolerance), tolerance * 4
        features = (
            f'{{"type":"Feature","properties":{{"name":{json.dumps(name)}}},"geometry":{shape}}}'
            for name, shape in zip(self.table["name"], shapely.to_geojson(shapes), strict=True)
        )
        return f'{{"type":"FeatureCollection","features":[{",".join(features)}]}}'

    def save(self, folder: Path) -> ShapesInfo:
        folder.mkdir()
        self.table.write_parquet(folder / "shapes.parquet")
        (folder / "shapes.geojson").write_text(self.geojson(), encoding="utf-8")
        return ShapesInfo(
            shapes=len(self.table),
            names=self.table["name"].unique(maintain_order=True).head(10).to_list(),
            columns=[name for name in self.table.columns if name != "geometry"],
            bounds=bounds_of(*shapely.get_coordinates(self.geometries).T),
            notes=list(self.notes),
        )

    @classmethod
    def load(cls, folder: Path) -> Shapes:
        return cls(pl.read_parquet(folder / "shapes.parquet", glob=False))

    @classmethod
    def of_points(cls, names: pl.Series, places: pl.DataFrame) -> Shapes:
        points = shapely.to_wkb(shapely.points(places.select("lon", "lat").to_numpy()))
        return cls(pl.DataFrame({"name": names, "geometry": pl.Series(points.tolist(), dtype=pl.Binary)}))


def shape_format(source: Source) -> str | None:
    """The ending under which GDAL should be shown the file, if it is of a kind that holds shapes."""
    head = source.head()
    if head.startswith(b"\x00\x00\x27\x0a") and not source.name.lower().endswith(".shx"):
        return ".shp"
    if head.startswith(b"SQLite format 3") and head[68:70] == b"GP":
        return ".gpkg"
    return ".geojson" if re.match(rb'(?s)\W{0,3}\s*\{.*"(Feature|FeatureCollection|(Multi)?Polygon)"', head) else None


def read_shapes(sources: Sequence[Source], options: ShapeOptions) -> Shapes:
    notes: list[str] = []
    tables = []
    for source in sources:
        with reading(source.name), TemporaryDirectory() as folder:
            if ending := shape_format(source):
                layers = _read(_alone(source, ending, sources, Path(folder)), source, options, notes)
                tables += [(layer if len(layers) > 1 else source.stem, table) for layer, table in layers]
    if not tables:
        raise InputError(f"{sources[0].name}: it holds no shapes. Give GeoJSON, a GeoPackage or a zipped shapefile.")
    # Shapes of one name are one area, but only within a layer.
    names = pl.concat(table["name"].unique() for _, table in tables)
    shared = pl.col("name").is_in(names.filter(names.is_duplicated()).implode())
    named = (
        table.with_columns(name=pl.when(shared).then(pl.lit(f"{layer}: ") + pl.col("name")).otherwise("name"))
        for layer, table in tables
    )
    return Shapes(pl.concat(named, how="diagonal_relaxed"), notes)


def _alone(source: Source, ending: str, sources: Sequence[Source], folder: Path) -> str:
    """A copy, with its sidecars, under a name that lets only the meant driver open it."""
    path = shutil.copyfile(source.path, folder / f"shapes{ending}")
    for other in sources if ending == ".shp" else ():
        name = PurePosixPath(other.name)
        if name.suffix.lower() in SIDECARS[:4] and name.with_suffix("") == PurePosixPath(source.name).with_suffix(""):
            shutil.copyfile(other.path, path.with_suffix(name.suffix.lower()))
    if ending == ".shp" and not path.with_suffix(".shx").exists():
        raise InputError("a shapefile needs its .shx, .dbf and .prj files. Zip them all together.")
    return f"GeoJSON:{path}" if ending == ".geojson" else str(path)


def _read(path: str, source: Source, options: ShapeOptions, notes: list[str]) -> list[tuple[str, pl.DataFrame]]:
    tables = {}
    try:
        for layer in (name for name, geometry_type in pyogrio.list_layers(path) if geometry_type):
            with warnings.catch_warnings(action="ignore"):
                frame = pyogrio.read_dataframe(path, layer, force_2d=True, max_features=MOST_SHAPES + 1)
            if len(frame) > MOST_SHAPES:
                raise InputError(f"it has more than {MOST_SHAPES:,} shapes, which is the limit. Crop it to the study.")
            if len(frame):
                frame = frame.set_crs(options.crs, allow_override=True) if options.crs else frame
                tables[layer] = _table(frame, source, options, notes)
    except CRSError as error:
        raise Question(
            f"'{options.crs}' is not a known coordinate system. Which is it?", "crs", example="EPSG:4326"
        ) from error
    except (RuntimeError, shapely.errors.ShapelyError) as error:
        raise InputError("it is cut short or damaged. Export it again from your GIS.") from error
    return [(layer, table) for layer, table in tables.items() if len(table)]


def _table(frame: Any, source: Source, options: ShapeOptions, notes: list[str]) -> pl.DataFrame:
    if frame.crs is None or (frame.crs.is_geographic and np.abs(frame.total_bounds[1::2]).max() > 90.001):
        raise Question("it does not state its coordinate system. Which is it?", "crs", example="EPSG:4326")
    empty = frame.geometry.isna() | frame.geometry.is_empty
    if empty.any():
        notes.append(f"{empty.sum()} features of {source.name} have no shape, and were left out.")
    frame = frame[~empty]
    if frame.crs.is_projected:  # straight edges there are curves in degrees
        frame = frame.set_geometry(
            frame.segmentize(max(np.ptp(frame.total_bounds[::2]), np.ptp(frame.total_bounds[1::2]), 1) / 200)
        )
    shapes = np.array(frame.to_crs(4326).geometry)
    shapes = shapely.make_valid(np.array([_unwrapped(shape) for shape in shapes], object))
    table = pl.DataFrame(
        {
            n: [None if v is None or v != v else str(v) for v in frame[n]]
            for n in frame.columns
            if n != frame.geometry.name
        },
        strict=False,
    )
    guess = next((name for wanted in _NAMES for name in table.columns if bare(name) == wanted), None)
    column = find_column(table.columns, options.name_column) if options.name_column else guess
    if options.name_column and not column:
        raise ask_column(
            f"there is no column '{options.name_column}'. Which one names the shapes?", "name_column", table.columns
        )
    numbered = pl.Series(
        [f"{source.stem} {n}" if len(shapes) > 1 else source.stem for n in range(1, len(shapes) + 1)], dtype=pl.String
    )
    names = table[column].cast(pl.String).fill_null(numbered) if column else numbered
    own = pl.DataFrame({"name": names, "geometry": pl.Series(shapely.to_wkb(shapes).tolist(), dtype=pl.Binary)})
    return own.hstack([table[name] for name in table.columns if name not in own.columns])


def _unwrapped(shape: Any) -> Any:
    """A shape whose edges jump across the date line goes on past 180 instead. Edges along -180 to 180 are meant."""
    outlines = shapely.get_parts(shape.boundary if "Polygon" in shape.geom_type else shape)
    jumps = (np.abs(np.diff(shapely.get_coordinates(outline)[:, 0])) for outline in outlines)
    if not any(((jump > 180) & (jump < 359.999)).any() for jump in jumps):
        return shape
    return shapely.transform(shape, lambda lon, lat: (lon % 360, lat), interleaved=False)
