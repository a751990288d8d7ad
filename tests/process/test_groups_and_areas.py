import json
import zipfile

import geopandas
import numpy as np
import polars as pl
import pytest
import shapely
from pytest import approx
from scipy import stats

from tests.helpers import fixes_of, micros, write
from wingtrace.arrays import MINUTE
from wingtrace.errors import InputError, Question
from wingtrace.process.comparison import _t_test, animal_values, compare, holm
from wingtrace.process.groups import Together
from wingtrace.process.inside import time_inside
from wingtrace.process.options import ShapeOptions
from wingtrace.process.shapes import read_shapes
from wingtrace.process.sun import daylight, sun_elevation
from wingtrace.tables.sources import local_sources, unpack
from wingtrace.trajectory.paths import Paths, groups
from wingtrace.trajectory.units import Units


def test_centroid_neighbours_and_encounters_across_the_date_line():
    seconds = np.arange(5) * 60
    birds = [
        fixes_of(seconds, 179.999, 0, "A"),
        fixes_of(seconds, [-179.999, -179.999, -179.9, -179.999, -179.9], 0, "B"),
        fixes_of([600], 0, 0, "C"),
    ]
    together = Together(pl.concat(birds).with_columns(group=pl.lit("all")), MINUTE)
    lon, animals, spread = together.centroids().select("lon", "animals", "spread_m").row(0)
    assert (abs(lon), animals, spread) == (approx(180), 2, approx(111.32, abs=0.01))
    nearest, metres = together.neighbours()
    assert (nearest[0], nearest[5], metres[0], nearest[10], metres[10]) == (
        "B",
        "A",
        approx(222.64, abs=0.01),
        None,
        None,
    )
    met = together.encounters(500, pl.Series([True] * 11))
    assert met.select("individual_a", "individual_b", "minutes").rows() == [("A", "B", 1), ("A", "B", 0)]


def test_groups_are_compared_with_one_value_for_each_animal():
    female, male = [3.0, 4, 5, 6.5], [1.0, 2, 2.5]
    birds = [
        fixes_of(np.arange(2 + 50 * n) * 60, 0, 0, f"{sex}{n}").with_columns(sex=pl.lit(sex), x=float(value))
        for sex, values in (("f", female), ("m", male))
        for n, value in enumerate(values)
    ]
    fixes = pl.concat(birds)
    (row,) = compare(animal_values(Units(fixes), groups(fixes, "sex"), ["x"], median=False)).to_dicts()
    assert (row["n_a"], row["n_b"], row["mean_a"]) == (4, 3, approx(4.625))
    assert (row["t_p"], row["ks_p"]) == approx((stats.ttest_ind(female, male, equal_var=False).pvalue, 2 / 35))
    assert row["hedges_g"] == approx(2.79167 / 1.25333 * 16 / 19, rel=1e-4)
    assert holm(np.array([0.04, 0.01, np.nan, 0.03])) == approx([0.06, 0.03, np.nan, 0.06], nan_ok=True)
    with pytest.raises(InputError, match="2 to 12 groups"):
        compare(animal_values(Units(fixes), groups(fixes, None), ["x"], median=True))


def test_an_animal_counts_once_however_many_tracks_it_has_and_is_paired_with_itself():
    day, night = [3.0, 4, 5, 6.5], [2.5, 3.8, 4.1, 6]
    fixes = pl.concat(
        fixes_of([0, 60], 0, 0, f"{n} {light} {copy}").with_columns(
            bird=pl.lit(f"b{n}"), light=pl.lit(light), x=value + copy
        )
        for light, values in (("day", day), ("night", night))
        for n, value in enumerate(map(float, values))
        for copy in (-1, 0, 1)
    )
    (row,) = compare(animal_values(Units(fixes), groups(fixes, "light"), ["x"], median=False)).to_dicts()
    paired = stats.ttest_rel(day, night)
    assert (row["n_a"], row["n_both"], row["ks_p"]) == (4, 4, None)
    assert (row["t_p"], row["difference_low"]) == approx((paired.pvalue, paired.confidence_interval().low))


def test_partly_paired_groups_raise_no_more_false_alarms_than_stated():
    random, alarms = np.random.default_rng(0), []
    for _ in range(2000):
        own = random.normal(size=(14, 1)) + random.normal(0, 0.5, (14, 2))
        spread, df = _t_test(own[:10, 0], own[4:, 1], own[4:10])
        alarms.append(abs(own[:10, 0].mean() - own[4:, 1].mean()) > stats.t.ppf(0.975, df) * spread)
    assert 0.025 < np.mean(alarms) <= 0.05


def test_an_animals_mean_speed_is_its_distance_over_its_time():
    fixes = fixes_of([0, 10, 20, 100], [0, 0.001, 0.002, 0.002], 0)
    assert animal_values(Units(fixes, 10), groups(fixes, None), ["speed_ms"], False)["value"][0] == approx(
        fixes["step_m"].sum() / 100
    )


def test_the_sun_agrees_with_the_nrel_example():
    # Reda and Andreas give a zenith angle of 50.1116° with 0.016° of refraction.
    elevation = sun_elevation(np.array([-105.1786]), np.array([39.742476]), np.array([micros("2003-10-17T19:30:30")]))
    assert elevation == approx([90 - 50.1116 - 0.016], abs=0.02)
    assert daylight(np.array([-7, -3, 0.0]), -6).to_list() == ["night", "twilight", "day"]


def shapes_in(path, tmp_path, **options):
    return read_shapes(unpack(local_sources([path]), tmp_path), ShapeOptions(**options))


@pytest.mark.parametrize("format", ["geojson", "gpkg", "shp"])
def test_time_inside_an_area_from_each_format(tmp_path, format):
    area = geopandas.GeoDataFrame(
        {"NAME": ["Île"]}, geometry=[shapely.box(10.25, 53, 11.5, 55).segmentize(0.01)], crs=4326
    )
    (area if format == "geojson" else area.to_crs(32632)).to_file(path := tmp_path / f"area.{format}")
    if format == "shp":
        with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
            for part in tmp_path.glob("area.*"):
                archive.write(part, part.name)
    paths = Paths(fixes_of(np.array([0, 1, 2, 3, 50, 51]) * 3600, [10, 11, 11, 11.25, 11.3, 11.7], 54), 120)
    table, where = time_inside(paths, shapes_in(path, tmp_path), 100)
    assert table.select("shape", "hours", "share", "fixes").rows() == [
        ("Île", approx(3.25, abs=1e-4), approx(3.25 / 4, abs=1e-4), 4)
    ]
    assert where.is_not_null().to_list() == [False, True, True, True, True, False]


def test_shapes_of_one_name_in_two_layers_stay_apart(tmp_path):
    for layer, names in {"mpa": ["Zone", "Zone"], "fishery": ["Zone", "Bank"]}.items():
        frame = geopandas.GeoDataFrame({"name": names}, geometry=[shapely.box(0, 0, 1, 1)] * 2, crs=4326)
        frame.to_file(tmp_path / "two.gpkg", layer=layer)
    names = shapes_in(tmp_path / "two.gpkg", tmp_path).table["name"]
    assert sorted(names) == ["Bank", "fishery: Zone", "mpa: Zone", "mpa: Zone"]


def test_an_area_across_the_date_line_and_a_nest(tmp_path):
    ring = [[179, -1], [-179, -1], [-179, 1], [179, 1], [179, -1]]
    geometries = [{"type": "Polygon", "coordinates": [ring]}, {"type": "Point", "coordinates": [178.5, 0]}]
    layer = {
        "type": "FeatureCollection",
        "features": [{"type": "Feature", "properties": {}, "geometry": one} for one in geometries],
    }
    shapes = shapes_in(write(tmp_path / "a.json", json.dumps(layer)), tmp_path)
    table, _ = time_inside(Paths(fixes_of([0, 4 * 3600], [178, -178], 0)), shapes, 11_131.9)
    assert table["hours"].to_list() == approx([2, 0.2], abs=1e-4)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_shapefile_without_its_projection_is_asked_about(tmp_path):
    (folder := tmp_path / "layer").mkdir()
    geopandas.GeoDataFrame(geometry=[shapely.Point(500_000, 0)]).to_file(folder / "a.shp")
    with pytest.raises(Question, match="coordinate system"):
        shapes_in(folder, tmp_path)
    assert shapes_in(folder, tmp_path, crs="EPSG:32631").geometries[0].x == approx(3)
    (folder / "a.shx").unlink()
    with pytest.raises(InputError, match="Zip them all together"):
        shapes_in(folder, tmp_path)
