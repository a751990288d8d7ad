"""Defaults that a first run on real data would otherwise get wrong."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import lon_lat_grid, shared
from tests.running import Refused
from wingtrace.trajectory.read import read_tracks


def nesting(name, sex, speed_ms=10):
    """Five hours of scatter at the nest, and then an hour's flight east along the equator."""
    east, north = np.random.default_rng(0).normal(0, 5e-5, (2, 360))
    east[300:] += np.arange(60) * speed_ms * 60 / 111_319.5
    times = np.datetime64("2021-06-01", "us") + np.arange(360) * np.timedelta64(60, "s")
    return pl.DataFrame({"individual": name, "time": times, "lon": 10 + east, "lat": north, "sex": sex})


def test_wind_support_is_that_of_the_flight_and_unknown_is_no_sex(run, tmp_path):
    sexes = ["f", "f", "m", "m", "unknown", "unknown"]
    pl.concat(nesting(f"bird{n}", sex, 10 + n) for n, sex in enumerate(sexes)).write_csv(birds := tmp_path / "a.csv")
    lon_lat_grid(wind := tmp_path / "wind.nc", [0, 120, 240], [-80, 80], {"u10": 3, "v10": 0})
    annotated = run("annotate", tracks=birds, grids=wind)
    travelling = annotated.summary["travelling"]
    assert (travelling["wind_support_ms"], travelling["airspeed_ms"]) == approx((3, 12.5 - 3), abs=0.05)
    compared = run("compare", tracks=annotated.out / "fixes.csv", columns="airspeed_ms")
    assert compared["tests"]["mean_a", "mean_b"].rows() == [approx((7.5, 9.5), abs=0.05)]
    assert compared.summary["skipped"] == ["bird4", "bird5"]


def test_a_zone_for_one_file_does_not_shift_another_that_is_named_utc():
    folder = shared("data/tracks/cpforager_boobies")
    starts = [read_tracks(folder, **zone).animals()["start"] for zone in ({"timezone": "America/Noronha"}, {})]
    assert (starts[0] - starts[1]).dt.total_hours().to_list() == [2, 0]


def test_a_piece_of_a_trip_has_a_range_but_no_trips(run):
    track = shared("data/tracks/yellow_nosed_albatross_wind/albatross_track.csv")
    assert run("ranges", tracks=track)["ranges"]["area_km2"].min() > 0
    with pytest.raises(Refused, match="piece of one trip"):
        run("trips", tracks=track)
