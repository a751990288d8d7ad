"""The map interface: XYZ tiles of grids, their TileJSON, and the values under a point."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path as Folder
from typing import Annotated, Literal, get_args
from urllib.parse import urlencode

import numpy as np
from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from wingtrace.api.access import Access, TileViewer, tile_key
from wingtrace.api.identity import Caller
from wingtrace.arrays import Bounds, to_micros
from wingtrace.environment.grid import Grid
from wingtrace.environment.means import Aggregate
from wingtrace.environment.sampling import Method, Sampler
from wingtrace.errors import InputError
from wingtrace.process.wind import direction_from
from wingtrace.projection.colours import ColourMap, Scale, Style, palette
from wingtrace.projection.layers import Frame, Layer, layers_of
from wingtrace.projection.tiles import arrow_tile, colour_tiles, vector_tiles
from wingtrace.projection.tiling import MAX_ZOOM, Projection, Tile
from wingtrace.store.models import Dataset

router = APIRouter(tags=["map"])
_LAYER = "/studies/{study_id}/datasets/{dataset_id}/layers/{layer_id}"
_NEVER_CHANGES = {"Cache-Control": "private, max-age=86400, immutable"}


class When(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    time: datetime | None = Field(
        None, description="ISO 8601, in UTC unless it says otherwise. Default: the first step."
    )
    aggregate: Aggregate | None = Field(None, description="The mean over the day or month of `time`, or of all steps.")


class Look(When):
    draw: Literal["colours", "arrows"] | None = Field(None, description="Default: arrows for a vector.")
    colormap: ColourMap | None = None
    min: float | None = None
    max: float | None = None
    scale: Scale = "linear"
    method: Method = "linear"


class Strip(When):
    tiles: str = Field(pattern=r"^\d{1,7}\.\d{1,7}(_\d{1,7}\.\d{1,7}){0,31}$", description="x.y_x.y, up to 32.")

    def at(self, projection: Projection, z: int) -> list[Tile]:
        return [_tile_at(projection, z, *map(int, place.split("."))) for place in self.tiles.split("_")]


class StripLook(Strip, Look):
    quick: bool = Field(False, description="Allows smaller tiles where the grid is coarse.")


class Point(When):
    lon: float
    lat: float = Field(ge=-90, le=90)


class Steps(BaseModel):
    """In milliseconds since 1970: each step's time, and from and until when it is the nearest that applies."""

    times: list[float]
    starts: list[float]
    ends: list[float]


class TileJson(BaseModel):
    tilejson: Literal["3.0.0"] = "3.0.0"
    name: str
    tiles: list[str]
    minzoom: int = 0
    maxzoom: int = MAX_ZOOM
    bounds: Bounds
    steps: Steps | None


class Reading(BaseModel):
    value: float | None
    from_deg: float | None = None


@dataclass(frozen=True)
class OpenLayer:
    access: Access
    grid: Grid
    layer: Layer

    def frame(self, when: When) -> Frame:
        return Frame.of(self.grid, self.layer, to_micros(when.time) if when.time else None, when.aggregate)

    def style(self, look: Look) -> Style:
        high = self.layer.high if look.max is None else look.max
        low = self.layer.low if look.scale == "linear" or self.layer.low > 0 else high / 100
        return Style(look.colormap or self.layer.colormap, low if look.min is None else look.min, high, look.scale)

    def require_vector(self) -> None:
        if self.layer.kind == "scalar":
            raise InputError(f"'{self.layer.id}' is not a vector, so it has no direction to draw.")


@lru_cache(maxsize=32)
def _open_grid(folder: Folder) -> tuple[Grid, dict[str, Layer]]:
    grid = Grid(folder)
    return grid, {layer.id: layer for layer in layers_of(grid.info)}


def _layer(dataset_id: str, layer_id: str, access: TileViewer) -> OpenLayer:
    if access.get(Dataset, dataset_id).kind != "grid":
        raise HTTPException(404, "This dataset is not a grid.")
    grid, layers = _open_grid(access.server.store.dataset_path(access.study_id, dataset_id))
    if layer_id not in layers:
        raise HTTPException(404, f"This grid has no layer '{layer_id}'. It has: {', '.join(layers)}.")
    return OpenLayer(access, grid, layers[layer_id])


_Zoom = Annotated[int, Path(ge=0, le=MAX_ZOOM)]


async def _tile(projection: Projection, z: _Zoom, x: int, y: int) -> Tile:
    return _tile_at(projection, z, x, y)


def _tile_at(projection: Projection, z: int, x: int, y: int) -> Tile:
    tile = Tile(projection, z, x % 2**z, y)
    if not 0 <= y < 2**z or (tile.pole and x != tile.x):
        raise HTTPException(404, f"This tile lies beyond {'the edge of the map' if tile.pole else 'a pole'}.")
    return tile


_Layer = Annotated[OpenLayer, Depends(_layer)]
_Tile = Annotated[Tile, Depends(_tile)]


@router.get("/colormaps")
def colour_maps(_: Caller) -> dict[ColourMap, list[str]]:
    return {name: [f"#{row.tobytes().hex()}" for row in palette(name)] for name in get_args(ColourMap)}


@router.get(_LAYER + "/{projection}/tilejson.json")
def tilejson(
    dataset_id: str, projection: Projection, request: Request, found: _Layer, look: Annotated[Look, Query()]
) -> TileJson:
    """Its tile address carries a key, so that QGIS or ipyleaflet can use it as it is."""
    found.style(look)
    server = found.access.server
    query = look.model_dump(mode="json", exclude_defaults=True) | {
        "key": tile_key(server, found.access.user, dataset_id)
    }
    base = server.link(request).removesuffix("tilejson.json")
    west, south, east, north = found.layer.bounds
    line = found.grid.fields[found.layer.fields[0]].timeline
    times, starts, ends = ((part / 1000).tolist() for part in (line.times, *line.spans()))
    return TileJson(
        name=found.layer.title,
        tiles=[f"{base}{{z}}/{{x}}/{{y}}.png?{urlencode(query)}"],
        bounds=(west, south, east, north) if east <= 180 else (-180, south, 180, north),  # TileJSON cannot wrap
        steps=None if line.static else Steps(times=times, starts=starts, ends=ends),
    )


@router.get(_LAYER + "/{projection}/{z}/{x}/{y}.png", response_class=Response)
def image_tile(found: _Layer, tile: _Tile, look: Annotated[Look, Query()]) -> Response:
    if look.draw == "arrows" or (look.draw is None and found.layer.kind != "scalar"):
        found.require_vector()
        image = arrow_tile(found.frame(look), tile, found.style(look))
    else:
        image = colour_tiles(found.frame(look), [tile], found.style(look), look.method)
    return Response(image, headers=_NEVER_CHANGES, media_type="image/png")


@router.get(_LAYER + "/{projection}/{z}/{x}/{y}.f32", response_class=Response)
def components_tile(found: _Layer, tile: _Tile, when: Annotated[When, Query()]) -> Response:
    """Rightward and upward in m/s, as pairs of little-endian float32 on 33 by 33 nodes from the top left corner.

    In Web Mercator these are east and north.
    """
    found.require_vector()
    return Response(
        vector_tiles(found.frame(when), [tile]), headers=_NEVER_CHANGES, media_type="application/octet-stream"
    )


@router.get(_LAYER + "/{projection}/{z}/strip.png", response_class=Response)
def image_strip(found: _Layer, projection: Projection, z: _Zoom, look: Annotated[StripLook, Query()]) -> Response:
    """A view's tiles in colours, one below the other. Playback takes a frame in one request this way."""
    image = colour_tiles(found.frame(look), look.at(projection, z), found.style(look), look.method, look.quick)
    return Response(image, headers=_NEVER_CHANGES, media_type="image/png")


@router.get(_LAYER + "/{projection}/{z}/strip.f32", response_class=Response)
def components_strip(found: _Layer, projection: Projection, z: _Zoom, strip: Annotated[Strip, Query()]) -> Response:
    """The tiles' components, one after the other."""
    found.require_vector()
    components = vector_tiles(found.frame(strip), strip.at(projection, z))
    return Response(components, headers=_NEVER_CHANGES, media_type="application/octet-stream")


@router.get(_LAYER + "/value")
def value_at(found: _Layer, point: Annotated[Point, Query()]) -> Reading:
    frame, sampler = found.frame(point), Sampler(np.array([point.lon]), np.array([point.lat]))
    direction = np.nan if found.layer.kind == "scalar" else direction_from(*frame.vectors(sampler))[0]
    value, from_deg = (None if np.isnan(number) else float(number) for number in (frame.values(sampler)[0], direction))
    return Reading(value=value, from_deg=from_deg)
