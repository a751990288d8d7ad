"""Tile schemes: which longitude and latitude each point of a tile shows."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pyproj

from wingtrace.arrays import Floats

TILE_PIXELS = 256
MAX_ZOOM = 22
Projection = Literal["WebMercatorQuad", "UPSArcticWGS84Quad", "UPSAntarcticWGS84Quad"]
"""Tile matrix sets, by their OGC names."""

_POLES = {"UPSArcticWGS84Quad": 1, "UPSAntarcticWGS84Quad": -1}
_UPS_SIDE_M = 32_881_518.700504
_UPS_POLE_M = 2_000_000


@cache
def _from_ups(pole: int) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(5041 if pole > 0 else 5042, 4326, always_xy=True)


class Tile(NamedTuple):
    projection: Projection
    z: int
    x: int
    y: int

    @property
    def pole(self) -> int:
        """1 or -1 if the map has the north or the south pole at its centre; 0 if it repeats to the east and west."""
        return _POLES.get(self.projection, 0)

    def lon_lat(self, shares: Floats) -> tuple[Floats, Floats]:
        """The lattice at these shares of the tile's side, row by row from its top left corner."""
        right, up = (self.x + shares) / 2**self.z - 0.5, 0.5 - (self.y + shares) / 2**self.z
        if self.pole:
            x, y = np.meshgrid(_UPS_POLE_M + right * _UPS_SIDE_M, _UPS_POLE_M + up * _UPS_SIDE_M)
            lon, lat = _from_ups(self.pole).transform(x.ravel(), y.ravel())
            return lon, lat
        lat = np.degrees(np.arctan(np.sinh(2 * np.pi * up)))
        return np.tile(360 * right, len(shares)), np.repeat(lat, len(shares))

    def turned(self, lon: Floats, east: Floats, north: Floats) -> tuple[Floats, Floats]:
        """Vectors at these longitudes as their parts rightward and upward on the tile. Every scheme keeps angles."""
        if not self.pole:
            return east, north
        vectors = (east + 1j * north) * np.exp(1j * self.pole * np.radians(lon))
        return vectors.real, vectors.imag
