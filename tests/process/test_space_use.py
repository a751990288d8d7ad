import numpy as np
import polars as pl
import pytest
import rasterio
import shapely
from pytest import approx

from tests.helpers import fixes_of, sample
from wingtrace.environment.grid import Grid
from wingtrace.process.ranges import SpaceUse
from wingtrace.process.rasters import heatmap
from wingtrace.trajectory.kinematics import WGS84
from wingtrace.trajectory.paths import Paths, groups
from wingtrace.trajectory.trips import away_from_home

SIGMA_M = 20_000


def cloud(lon, lat, count, name="A", seed=0, seconds=None):
    east, north = np.random.default_rng(seed).normal(0, SIGMA_M, (2, count))
    x, y, _ = WGS84.fwd(
        np.full(count, lon), np.full(count, lat), np.degrees(np.arctan2(east, north)), np.hypot(east, north)
    )
    return fixes_of(np.arange(count) * 60 if seconds is None else seconds, x, y, name)


def use_of(fixes, by=None, bandwidth_m=None):
    paths = Paths(fixes)
    return SpaceUse(paths, groups(fixes, by), away_from_home(paths), bandwidth_m)


@pytest.mark.parametrize(("lon", "lat"), [(0, 0), (40, -70), (180, -70), (10, -89.9)])
def test_a_normal_cloud_has_its_analytic_areas(lon, lat):
    ranges = use_of(cloud(lon, lat, 200_000)).ranges([50, 95], pooled=True)
    analytic = [-2 * np.pi * np.log(1 - share) * SIGMA_M**2 / 1e6 for share in (0.5, 0.95)]
    assert ranges["area_km2"].to_list() == approx(analytic, rel=0.03)
    outline = shapely.from_wkb(ranges["geometry"][1])
    assert outline.is_valid and outline.intersects(shapely.Point(lon - 0.01, lat))
    assert abs(WGS84.geometry_area_perimeter(shapely.orient_polygons(outline))[0]) / 1e6 == approx(
        ranges["area_km2"][1], rel=1e-3
    )


@pytest.mark.parametrize("count", [1000, 5000, 20_000])
def test_the_default_bandwidth_does_not_inflate_smaller_clouds(count):
    areas = [use_of(cloud(40, -70, count, seed=seed)).ranges([95], pooled=True)["area_km2"][0] for seed in range(8)]
    assert np.mean(areas) == approx(2 * np.pi * np.log(20) * SIGMA_M**2 / 1e6, rel=0.03)


def test_the_kernel_has_the_width_asked_for():
    area = use_of(fixes_of(np.arange(9) * 60, 5, 50), bandwidth_m=1000).ranges([95], pooled=True)["area_km2"][0]
    assert area == approx(2 * np.pi * np.log(20), rel=0.04)


def test_fixes_count_by_time_and_the_colony_does_not():
    seconds = np.concatenate([np.arange(3000) * 10, 30_000 + np.arange(1000) * 30])
    two = fixes_of(
        seconds, np.concatenate([cloud(0, 0, 3000)["lon"], cloud(3, 0, 1000)["lon"]]), cloud(0, 0, 4000)["lat"]
    )
    use = use_of(two)
    middle, _ = use.plane.project(1.5, 0)
    assert use.pooled["all"][:, use.lattice.x < middle].sum() == approx(0.5, abs=0.01)
    nesting = fixes_of(np.arange(600) * 60, np.tile(np.r_[np.zeros(150), np.linspace(0.1, 1, 50)], 3), 0)
    assert away_from_home(Paths(nesting)).sum() == 150


def test_a_rest_at_sea_is_no_home_but_a_shared_start_is():
    one_way = np.r_[np.zeros(150), np.linspace(0.1, 3, 450)]
    first, second = (fixes_of(np.arange(600) * 60, way * one_way, 0, name) for name, way in (("A", 1), ("B", -1)))
    assert away_from_home(Paths(first)).all()
    assert away_from_home(Paths(pl.concat([first, second]))).sum() == 900


def test_overlap_and_saturation():
    birds = [cloud(0.36 * (n % 2), 0, 3000, f"B{n:02}", n).with_columns(sex=pl.lit("fm"[n % 2])) for n in range(12)]
    use = use_of(pl.concat(birds), "sex", 4000)
    apart = WGS84.inv(0, 0, 0.36, 0)[2]
    assert use.overlaps([95])["bhattacharyya"][0] == approx(
        np.exp(-(apart**2) / (8 * (SIGMA_M**2 + 4000**2))), abs=0.01
    )
    curve = use.saturation(95, 0).filter(group="f")
    assert curve["others_inside"][-2] == approx(0.95, abs=0.01)
    assert curve["area_km2"][-1] == approx(use.ranges([95], pooled=True)["area_km2"][0], rel=0.01)


def test_the_geotiff_is_in_place_and_sums_to_one():
    use = use_of(cloud(139, 38, 5000))
    with rasterio.MemoryFile(use.surfaces(100).geotiff()) as file, file.open() as raster:
        density = raster.read(1)
        assert density.sum() * raster.res[0] ** 2 / 1e6 == approx(1, abs=1e-3)
        row, column = (
            np.average(np.arange(size), weights=density.sum(axis=1 - axis)) for axis, size in enumerate(density.shape)
        )
        assert use.plane.unproject(*raster.xy(row, column)) == approx((139, 38), abs=0.02)


def test_a_heatmap_shows_the_values_of_each_place(tmp_path):
    fixes = fixes_of(np.arange(4000) * 60, np.linspace(179, 181, 4000) - 360 * (np.arange(4000) >= 2000), 60)
    heatmap(Paths(fixes), "v", np.repeat([1.0, 5], 2000), circular=False, total=False).save(tmp_path / "grid")
    assert [sample(Grid(tmp_path / "grid"), lon, 60) for lon in (179.5, -179.5)] == approx([1, 5])
