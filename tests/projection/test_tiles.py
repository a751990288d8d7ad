import io

import numpy as np
import pyproj
import pytest
from PIL import Image
from pytest import approx

from tests.helpers import by_step, lon_lat_grid, micros, sample
from wingtrace.environment.sampling import Sampler
from wingtrace.errors import InputError
from wingtrace.projection.colours import NO_DATA, Style
from wingtrace.projection.layers import Frame, layers_of
from wingtrace.projection.tiles import arrow_tile, colour_tiles, vector_tiles
from wingtrace.projection.tiling import Tile

MERCATOR = pyproj.Transformer.from_crs(4326, 3857, always_xy=True)
UNIT = Style("viridis", 0, 1)


def pixel_of(lon, lat, z):
    x, y = np.array(MERCATOR.transform(lon, lat)) / 40075016.68557849
    return (0.5 + x) * 256 * 2**z, (0.5 - y) * 256 * 2**z


def frame(grid, time="2021-06-01", aggregate=None):
    return Frame.of(grid, layers_of(grid.info)[0], micros(time), aggregate)


def levels(grid, z, x, y, style=UNIT, method="linear"):
    return np.array(
        Image.open(io.BytesIO(colour_tiles(frame(grid), [Tile("WebMercatorQuad", z, x, y)], style, method)))
    )


def level_at(grid, lon, lat, z, style=UNIT):
    (x, column), (y, row) = (divmod(int(part), 256) for part in pixel_of(lon, lat, z))
    return levels(grid, z, x, y, style)[row, column]


def test_a_large_grid_is_reprojected_and_not_stretched(tmp_path, convert):
    lat = np.arange(30.25, 70, 0.5)
    grid = convert(lon_lat_grid(tmp_path / "a.nc", [-170, -150, -130, -110], lat, {"a": (lat > 50)[:, None]}))
    column = levels(grid, 2, 0, 0)[:, 128].tolist() + levels(grid, 2, 0, 1)[:, 128].tolist()
    drawn = np.flatnonzero(np.array(column) != NO_DATA)
    top, bottom, change = drawn[0], drawn[-1] + 1, next(row for row in drawn if column[row] < 127)
    assert [top, change, bottom] == approx([pixel_of(0, edge, 2)[1] for edge in (70, 50, 30)], abs=0.51)
    assert (change - top) / (bottom - top) == approx(0.611, abs=0.01)


@pytest.mark.parametrize(("lon", "lat"), [(20.25, 70), (179.75, 70), (-179.75, -44)])
def test_one_cell_lands_on_its_own_pixels(tmp_path, convert, lon, lat):
    steps = np.arange(-4, 5) * 0.25
    grid = convert(
        lon_lat_grid(tmp_path / "a.nc", (lon + steps) % 360, lat - steps, {"a": np.outer(steps == 0, steps == 0)})
    )
    x, y = (int(part // 256) for part in pixel_of(lon, lat, 6))
    rows, columns = np.nonzero(levels(grid, 6, x, y, method="nearest") == 254)
    corners = [*pixel_of(lon - 0.125, lat + 0.125, 6), *pixel_of(lon + 0.125, lat - 0.125, 6)]
    found = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) + 256 * np.array([x, y, x, y])
    assert found == approx(corners, abs=0.51)
    assert level_at(grid, lon + 0.6 - 360 * (lon > 179), lat, 6) == 0


def test_either_order_of_latitudes_gives_the_same_pixels_and_they_match_annotation(tmp_path, convert):
    north, south = (
        convert(
            lon_lat_grid(tmp_path / f"{way}.nc", [0, 1], [52, 51, 50][::way], {"a": np.array([[2], [4], [10]])[::way]})
        )
        for way in (1, -1)
    )
    style = Style("viridis", 0, 10)
    assert (levels(north, 5, 16, 10, style) == levels(south, 5, 16, 10, style)).all()
    assert level_at(north, 0.5, 49.9, 8, style) == 254
    assert level_at(north, 0.5, 50.25, 10, style) / 25.4 == approx(sample(north, 0.5, 50.25), abs=0.03)


def test_land_is_transparent(tmp_path, convert):
    grid = convert(lon_lat_grid(tmp_path / "a.nc", [0, 1], [50, 51], {"a": np.array([[1, 1], [1, np.nan]])}))
    assert [level_at(grid, *at, 8) for at in ((0.4, 50.9), (0.6, 50.9))] == [254, NO_DATA]
    tile = colour_tiles(frame(grid), [Tile("WebMercatorQuad", 1, 0, 1)], UNIT)
    assert np.array(Image.open(io.BytesIO(tile)).convert("RGBA"))[..., 3].max() == 0


def test_scales():
    assert Style("viridis", 1, 100, "log").levels(np.array([0, 1, 10, 1e3, np.nan])).tolist() == [
        0,
        0,
        127,
        254,
        NO_DATA,
    ]
    with pytest.raises(InputError, match="above zero"):
        Style("viridis", 0, 1, "log")


def test_arrows_point_where_the_wind_goes(tmp_path, convert):
    wind = frame(convert(lon_lat_grid(tmp_path / "a.nc", [-90, 0, 90], [-80, 80], {"u10": 3, "v10": -4})))
    tile = Tile("WebMercatorQuad", 4, 8, 5)
    assert np.frombuffer(vector_tiles(wind, [tile]), "<f4").reshape(-1, 2) == approx(np.tile([3, -4], (33 * 33, 1)))
    ink = np.array(Image.open(io.BytesIO(arrow_tile(wind, tile, Style("viridis", 0, 5)))))[:32, :32, 3]
    down, right = np.nonzero(ink > 127)
    assert np.polyfit(down, right, 1)[0] == approx(0.75, abs=0.15)
    assert right.mean() > 16 and down.mean() > 16  # the head, which has most of the ink, is to the south-east


def test_means_over_time(tmp_path, convert):
    grid = convert(lon_lat_grid(tmp_path / "a.nc", [0, 1], [0, 1], {"a": by_step(1, 3, np.nan, 8)}, [0, 12, 24, 36]))
    asked = [
        ("2021-06-01T20:00", "day"),
        ("2021-06-02", "day"),
        ("2021-06-09", "day"),
        ("2021-06-09", "month"),
        ("1999-01-01", "all"),
    ]
    found = [frame(grid, *when).values(Sampler(np.array([0.5]), np.array([0.5])))[0] for when in asked]
    assert found == approx([2, 8, np.nan, 4, 4], nan_ok=True)


@pytest.mark.parametrize(("z", "side"), [(0, 256), (2, 128), (5, 64)])
def test_a_quick_strip_is_the_tiles_with_fewer_pixels(convert, tmp_path, z, side):
    lon, lat = np.arange(0, 360, 4), np.arange(-88, 89, 4)
    waves = 0.5 + np.outer(np.cos(np.radians(9 * lat)), np.sin(np.radians(7 * lon))) / 2
    picture = frame(convert(lon_lat_grid(tmp_path / "a.nc", lon, lat, {"a": waves})))
    tiles = [Tile("WebMercatorQuad", z, x, 2**z // 2) for x in (2**z // 2, 0)]
    full, quick = (Image.open(io.BytesIO(colour_tiles(picture, tiles, UNIT, quick=quick))) for quick in (False, True))
    assert np.array_equal(np.array(full)[256:], Image.open(io.BytesIO(colour_tiles(picture, tiles[1:], UNIT))))
    assert quick.size == (side, 2 * side)
    stretched = Image.fromarray(np.array(quick)[:side]).resize((256, 256), Image.Resampling.BILINEAR)
    assert np.abs(np.array(stretched, int) - np.array(full)[:256])[4:-4, 4:-4].max() <= 4  # of 255 levels
