import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import fixes_of, shared
from wingtrace.arrays import MINUTE
from wingtrace.errors import InputError
from wingtrace.trajectory.cleaning import SPIKE, TOO_FAST, Rules, clean
from wingtrace.trajectory.homes import find_homes
from wingtrace.trajectory.kinematics import WGS84
from wingtrace.trajectory.paths import Paths
from wingtrace.trajectory.read import read_tracks
from wingtrace.trajectory.resampling import gaps, resample
from wingtrace.trajectory.stays import slow_runs, stay_runs, stay_table
from wingtrace.trajectory.trips import split_trips


def flags(lon, lat, **rules):
    return clean(fixes_of(np.arange(len(lon)) * 600, lon, lat), Rules(**rules))[0]["flag"].to_list()


def trips_of(fixes, inner_km=1, return_km=5, colony=None):
    paths = Paths(fixes)
    homes = find_homes(paths, 1000 * inner_km, colony)
    return split_trips(paths, homes, 1000 * inner_km, 1000 * return_km, 1).table, homes.table


def test_one_spike_takes_no_good_fix_with_it():
    fixes, _ = clean(fixes_of(np.arange(5) * 600, [10, 10, 11, 10, 10], 54 + np.arange(5) / 100), Rules(30))
    assert fixes["flag"].to_list() == ["", "", TOO_FAST, "", ""]
    assert fixes["step_m"].sum() == approx(4452.2, abs=0.1)
    assert fixes["speed_ms"].drop_nulls().to_list() == approx([1.855] * 3, abs=1e-3)


@pytest.mark.parametrize("wild", [[0], [9], [0, 1], [3, 4, 5], [2, 4], [1]])
def test_wild_fixes_anywhere(wild):
    lon = np.full(10, 10.0)
    lon[wild] = 30
    assert np.flatnonzero(flags(lon, 54 + np.arange(10) / 100)).tolist() == wild


def test_a_spike_within_the_speed_limit_but_not_a_slow_turn():
    assert flags([10, 10, 10.2, 10, 10], 54 + np.arange(5) / 1000, max_speed_ms=30) == ["", "", SPIKE, "", ""]
    assert not any(flags([10, 10, 10.05, 10, 10], 54 + np.arange(5) / 1000, max_speed_ms=30))


def test_cleaning_again_replaces_the_flags():
    strict, _ = clean(fixes_of(np.arange(5) * 600, [10, 10, 10.05, 10, 10], 54), Rules(1))
    assert [fixes["flag"][2] for fixes in (strict, clean(strict, Rules(50))[0])] == [TOO_FAST, ""]


def test_a_place_that_is_only_passed_is_no_home():
    day = np.concatenate([np.zeros(72), 0.85 * np.sin(np.linspace(0, np.pi, 72))])
    trips, homes = trips_of(fixes_of(np.arange(440) * 600, 10 + np.resize(day, 440), -40), 10, 15)
    assert (homes["lon"][0], len(trips)) == (approx(10), 3)


def test_scatter_near_home_is_no_trip():
    assert trips_of(fixes_of(np.arange(9) * 3600, [0, 0, 0, 0.02, 0, 0, 0.2, 0, 0], 0))[0]["fixes"].to_list() == [3]


def test_a_nest_in_the_wrong_hemisphere_is_refused():
    fixes = fixes_of(np.arange(5) * 600, 10, -40).with_columns(nest_lon=10.0, nest_lat=40.0)
    with pytest.raises(InputError, match="'A' never comes within"):
        trips_of(fixes)


def test_penguins_share_their_colony_or_are_named():
    paths = Paths(clean(read_tracks(shared("data/tracks/adelie_penguin")).fixes, Rules())[0])
    homes = find_homes(paths, 5000)
    others = homes.table.filter(~pl.col("individual").is_in(homes.apart))
    assert "ADPE48" in homes.apart and len(homes.apart) <= 3
    assert (others["lat"] + 62.175).abs().max() < 0.1


def test_poor_fixes(read):
    rows = "".join(
        f"2021-06-01 10:0{n},1,2,{cells}\n" for n, cells in enumerate(["0,1,3", "2,1,3", "8,25,3", "8,1,Z", "8,1,B"])
    )
    fixes, _ = clean(read("time,lon,lat,gps:satellite-count,HDOP,argos:lc\n" + rows).fixes, Rules())
    assert fixes["flag"].to_list() == ["", "too few satellites", "high dilution of precision", "poor Argos class", ""]


def test_resampling_never_fills_a_gap():
    paths = Paths(fixes_of(np.array([0, 1, 337, 338]) * 3600, [20, 20.1, 25, 25.1], -40), 360)
    fixes = resample(paths, 30 * MINUTE, [])
    assert fixes["segment"].to_list() == [1, 1, 1, 2, 2, 2]
    assert paths.numbers("step_m")[~paths.breaks].sum() == approx(17_078.8, abs=0.1)
    assert gaps(paths)["jump_m"].to_list() == approx([418_377.2], abs=0.1)


def test_resampling_across_the_date_line():
    lon, lat = resample(Paths(fixes_of([0, 1800], [179.9, -179.9], -44)), 15 * MINUTE, [])["lon", "lat"].row(1)
    assert (abs(lon), lat) == approx((180, -44.00004), abs=5e-6)


def find_stays(paths, limit, minutes, find=stay_runs):
    return stay_table(paths, find(paths, limit, minutes))


def test_stays_are_those_of_the_plain_definition():
    random = np.random.default_rng(0)
    seconds = np.cumsum(random.choice([20, 60, 90, 3000], 3000, p=[0.3, 0.49, 0.2, 0.01]))
    paths = Paths(fixes_of(seconds, 5, np.cumsum(random.normal(0, 0.0012, 3000))), 10)
    expected, first = [], 0
    while first < 3000:
        ends = paths.breaks[first + 1 :] | (np.linalg.norm(paths.xyz[first + 1 :] - paths.xyz[first], axis=1) > 300)
        last = first + np.append(ends, True).argmax()
        if seconds[last] - seconds[first] >= 600:
            expected.append((first, last))
            first = last
        first += 1
    assert len(expected) > 30
    assert list(zip(*stay_runs(paths, 300, 10)[:2], strict=True)) == expected


def test_a_slow_drift_is_a_stay_by_speed_but_a_gap_is_not():
    lat = np.cumsum([0, 0.02, *[0.001] * 12, 0.02, 0, 0.02])  # 1.8 m/s for twelve minutes, and later a still gap
    paths = Paths(fixes_of(60 * np.array([*range(15), 200, 201]), 5, lat), 10)
    assert find_stays(paths, 2.5, 10, slow_runs)["minutes", "fixes"].rows() == [(12, 13)]
    assert find_stays(paths, 500, 10).is_empty()


def test_a_gap_is_not_a_stay():
    assert find_stays(Paths(fixes_of([0, 72 * 3600, 72 * 3600 + 300], [5, 5.0001, 5.2], 53), 60), 100, 30).is_empty()
    stays = find_stays(
        Paths(fixes_of(np.arange(7) * 900, [179, 179.9999, -179.9999, 179.9999, -179.9999, -179, -178], 53)), 100, 30
    )
    assert (stays["minutes"].to_list(), abs(stays["lon"][0])) == ([45], approx(180))


@pytest.mark.parametrize("colony", [(-5.7, -16), None])
def test_a_burrow_nester_has_two_trips(colony):
    lat = [-16, -16.2, -16.5, -16.03, -16.04, -16.3, -16]
    trips, _ = trips_of(fixes_of(np.array([0, 2, 4, 6, 54, 56, 58]) * 3600, -5.7, lat), colony=colony)
    assert trips.select("max_range_km", "complete", "duration_h", "bearing_deg").rows() == [
        (approx(55.33, abs=0.01), True, 6, approx(180)),
        (approx(33.20, abs=0.01), True, 4, approx(180)),
    ]


def test_a_trip_that_never_returns_is_marked():
    trips, _ = trips_of(fixes_of(np.arange(6) * 3600, 0, [0, 0.2, 0, 0, 0.3, 0.6]))
    assert trips["complete"].to_list() == [True, False]
    assert trips["length_km"].to_list() == approx([44.23, 66.34], abs=0.01)


def test_masked_boobies_find_their_own_colony():
    fixes = read_tracks(shared("data/tracks/masked_booby_st_helena/boobies.csv.gz")).fixes
    given, _ = trips_of(fixes)
    found, homes = trips_of(fixes.drop("lon_colony", "lat_colony"))
    assert max(WGS84.inv(lon, lat, -5.73, -16.01)[2] for lon, lat in homes["lon", "lat"].rows()) < 1500
    assert len(found) == approx(len(given), rel=0.05)
    assert found["complete"].mean() > 0.85
    assert found["individual"].n_unique() >= 41


def test_red_footed_boobies_nest_where_their_metadata_says_and_not_at_the_field_station():
    trips, homes = trips_of(read_tracks(shared("data/tracks/red_footed_booby_igotu")).fixes)
    nests = [(72.4347, -7.2386), (72.4347, -7.2386), (72.3165, -5.6812)]
    assert max(WGS84.inv(*home, *nest)[2] for home, nest in zip(homes["lon", "lat"].rows(), nests, strict=True)) < 1500
    assert trips.filter("complete", pl.col("max_range_km") > 20)["individual"].n_unique() == 3


def test_argos_penguins_lose_their_outliers_and_keep_their_trips():
    raw = read_tracks(shared("data/tracks/chinstrap_penguin_ocean/satellite_tracking_data_30_06_20.csv")).fixes
    fixes, limit = clean(raw, Rules())
    used = fixes.filter(flag="")
    assert raw["speed_ms"].max() > 1000 and used["speed_ms"].max() <= limit * 1.001 < 10
    assert used["lat"].is_between(-65, -50).all()
    assert len(used) > 0.7 * len(raw)
    trips, _ = trips_of(fixes, 5, 15)
    assert trips.filter("complete", pl.col("max_range_km") > 15)["individual"].n_unique() >= 18
