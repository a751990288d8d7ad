import io

import numpy as np
import pyproj
import pytest
from PIL import Image
from pytest import approx

from tests.helpers import lon_lat_grid
from tests.projection.test_tiles import UNIT, frame
from wingtrace.projection.colours import Style
from wingtrace.projection.tiles import arrow_tile, colour_tiles, vector_tiles
from wingtrace.projection.tiling import Tile

PLACES = [(20.25, 70), (-120, 80), (179.75, 65), (135, -66), (-58.5, -62), (-179.75, -77)]


def pixel_of(lon, lat, z):
    """From the top left corner and the cell size that OGC gives for the UPS tile matrix sets."""
    x, y = pyproj.Transformer.from_crs(4326, 5041 if lat > 0 else 5042, always_xy=True).transform(lon, lat)
    return np.array([x + 14440759.350252, 18440759.350252 - y]) / 128443.4324 * 2**z


def tile_at(lon, lat, z):
    x, y = (int(part) for part in pixel_of(lon, lat, z) // 256)
    return Tile("UPSArcticWGS84Quad" if lat > 0 else "UPSAntarcticWGS84Quad", z, x, y)


@pytest.mark.parametrize(("lon", "lat"), PLACES)
def test_one_cell_lands_on_its_own_pixels(tmp_path, convert, lon, lat):
    steps = np.arange(-4, 5) * 0.25
    cell = {"a": np.outer(steps == 0, steps == 0)}
    grid = convert(lon_lat_grid(tmp_path / "a.nc", (lon + steps) % 360, lat - steps, cell))
    corners = [(lon + east, lat + north) for east in (-0.125, 0.125) for north in (-0.125, 0.125)]
    found = []
    for tile in {tile_at(*corner, 7) for corner in corners}:
        rows, columns = np.nonzero(
            np.array(Image.open(io.BytesIO(colour_tiles(frame(grid), [tile], UNIT, "nearest")))) == 254
        )
        found += zip(columns + 0.5 + 256 * tile.x, rows + 0.5 + 256 * tile.y, strict=True)
    wanted = [pixel_of(*corner, 7) for corner in corners]
    assert np.mean(found, axis=0) == approx(pixel_of(lon, lat, 7), abs=0.51)
    assert np.ptp(found, axis=0) == approx(np.ptp(wanted, axis=0), abs=2.5)


@pytest.mark.parametrize(("lon", "lat"), PLACES)
def test_a_wind_points_where_it_would_carry_a_balloon(tmp_path, convert, lon, lat):
    wind = frame(convert(lon_lat_grid(tmp_path / "a.nc", np.arange(0, 360, 30), [-85, 85], {"u10": 3, "v10": -4})))
    carried = pyproj.Geod(ellps="WGS84").fwd(lon, lat, np.degrees(np.arctan2(3, -4)), 100)[:2]
    way = pixel_of(*carried, 12) - pixel_of(lon, lat, 12)
    way /= np.hypot(*way)
    tile = tile_at(lon, lat, 12)
    assert np.frombuffer(vector_tiles(wind, [tile]), "<f4").reshape(-1, 2).mean(axis=0) == approx(
        way * [5, -5], abs=0.02
    )
    ink = np.array(Image.open(io.BytesIO(arrow_tile(wind, tile, Style("viridis", 0, 5)))))[:32, :32, 3]
    points = np.argwhere(ink > 127)[:, ::-1] - 15.5
    assert abs(np.linalg.eigh(np.cov(points.T))[1][:, 1] @ way) > 0.99
    assert points.mean(axis=0) @ way > 0  # the head has most of the ink
