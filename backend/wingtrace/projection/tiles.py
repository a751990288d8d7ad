"""Draws tiles. Every pixel is sampled at its own longitude and latitude, as a fix there would be."""

import io
import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image, ImageDraw

from wingtrace.arrays import Floats
from wingtrace.environment.geometry import Geometry
from wingtrace.environment.sampling import Method, Sampler
from wingtrace.projection.colours import NO_DATA, Style, palette
from wingtrace.projection.layers import Frame
from wingtrace.projection.tiling import TILE_PIXELS, Tile

VECTOR_NODES = 33
_KEPT_POINTS = 6_000_000
_PROBES, _PIXELS_PER_CELL = 9, 4
_ARROWS = 8
_SUPERSAMPLE = 2
# An arrow of length 1 that points along the real axis.
_ARROW = np.array([-0.5 - 0.05j, 0.1 - 0.05j, 0.1 - 0.2j, 0.5, 0.1 + 0.2j, 0.1 + 0.05j, -0.5 + 0.05j])


def colour_tiles(
    frame: Frame, tiles: Sequence[Tile], style: Style, method: Method = "linear", quick: bool = False
) -> bytes:
    """One image, with the tiles one below the other. With `quick`, it has no more pixels than the grid calls for."""
    smooth = method == "linear" and frame.fields and not frame.fields[0].variable.discrete
    side = _side_for(tuple(tiles), frame.fields[0].geometry) if quick and smooth else TILE_PIXELS
    sampler = _lattice(tuple(tiles), side, True, method, _geometry(frame))
    image = Image.fromarray(style.levels(frame.values(sampler)).reshape(-1, side))
    image.putpalette(palette(style.colormap).tobytes() + bytes(3))
    return _png(image, transparency=NO_DATA)


def arrow_tile(frame: Frame, tile: Tile, style: Style) -> bytes:
    """Arrows that point where the flow goes, with speed as colour and length."""
    shares = (np.arange(_ARROWS) + 0.5) / _ARROWS
    right, up = _flow(frame, [tile], _ARROWS, True)
    speed, side = np.hypot(right, up), TILE_PIXELS * _SUPERSAMPLE
    levels = style.levels(speed)
    image = Image.new("RGBA", (side, side))
    draw = ImageDraw.Draw(image)
    for index in np.flatnonzero(speed > 0):
        centre = side * complex(shares[index % _ARROWS], shares[index // _ARROWS])
        length = side / _ARROWS * (0.45 + 0.5 * levels[index] / NO_DATA)
        corners = centre + _ARROW * length * complex(right[index], -up[index]) / speed[index]
        draw.polygon([(c.real, c.imag) for c in corners], tuple(palette(style.colormap)[levels[index]].tolist()))
    return _png(image.reduce(_SUPERSAMPLE))


def vector_tiles(frame: Frame, tiles: Sequence[Tile]) -> bytes:
    """Rightward and upward in m/s as little-endian float32 pairs, on a lattice that includes each tile's edges."""
    return np.column_stack(_flow(frame, tiles, VECTOR_NODES, False)).astype("<f4").tobytes()


def _flow(frame: Frame, tiles: Sequence[Tile], side: int, centres: bool) -> tuple[Floats, Floats]:
    sampler = _lattice(tuple(tiles), side, centres, "linear", _geometry(frame))
    return tiles[0].turned(sampler.lon, *frame.vectors(sampler))


def _geometry(frame: Frame) -> Geometry | None:
    return frame.fields[0].geometry if frame.fields else None


@cached(LRUCache(_KEPT_POINTS, lambda sampler: len(sampler.lon)), lock=threading.Lock())
def _lattice(tiles: tuple[Tile, ...], side: int, centres: bool, method: Method, geometry: Geometry | None) -> Sampler:
    """Playback asks for the same tiles at every step, and a sampler remembers where its points lie in `geometry`."""
    shares = (np.arange(side) + 0.5) / side if centres else np.linspace(0, 1, side)
    lon, lat = map(np.concatenate, zip(*(tile.lon_lat(shares) for tile in tiles), strict=True))
    return Sampler(lon, lat, method, as_cells=True)


@lru_cache(maxsize=256)
def _side_for(tiles: tuple[Tile, ...], geometry: Geometry) -> int:
    """Enough pixels for a few in each of the grid's cells. Stretched smoothly, they look the same as more."""
    places = _lattice(tiles, _PROBES, False, "linear", geometry).places(geometry)
    nodes = np.stack([places.x, places.y]).reshape(2, len(tiles), _PROBES, _PROBES)
    steps = np.concatenate([np.hypot(*np.diff(nodes, axis=axis)).ravel() for axis in (2, 3)])
    if not len(known := steps[~np.isnan(steps)]):  # the grid is out of view, or smaller than a step
        return TILE_PIXELS
    cells = np.quantile(known, 0.9) * (_PROBES - 1)  # not the largest, which may be a jump across the grid's seam
    return int(np.clip(2 ** np.ceil(np.log2(1 + _PIXELS_PER_CELL * cells)), 64, TILE_PIXELS))


def _png(image: Image.Image, **options: int) -> bytes:
    out = io.BytesIO()
    image.save(out, "PNG", compress_level=1, **options)
    return out.getvalue()
