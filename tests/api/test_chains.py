"""One analysis on the tracks that another has made."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import fixes_of, write

DAY = np.concatenate([np.zeros(72), np.sin(np.linspace(0, np.pi, 72))])


@pytest.fixture
def birds(study, tmp_path):
    """Six birds that each make three trips. One's sex is typed in lower case."""
    parts = [
        fixes_of(np.arange(440) * 600, 10 + np.resize(DAY, 440) * (0.5 + n / 10), -40 + n / 1e4, name).with_columns(
            Sex=pl.lit(sex)
        )
        for n, (name, sex) in enumerate(zip("ABCDEG", "FFfMMM", strict=True))
    ]
    pl.concat(parts).select("individual", "time", "lon", "lat", "Sex").write_csv(tmp_path / "six.csv")
    return study.upload_tracks(tmp_path / "six.csv")


@pytest.fixture
def in_trips(study, birds):
    return study.run("trips", tracks=birds).wait().datasets["in trips"]


def sizes(study, tracks, **parameters):
    tests = study.run("compare", tracks=tracks, **parameters).wait().tables["tests"]
    return {*tests["n_a"], *tests["n_b"]}


def test_trips_are_the_unit_of_one_analysis_only(study, in_trips):
    windowed = study.run("window", tracks=in_trips, unit="trip").wait().datasets["speed_ms_variance"]
    assert (sizes(study, windowed), sizes(study, windowed, unit="trip")) == ({3}, {3})
    assert sizes(study, windowed, unit="trip", animal="individual") == {9}


def test_exported_trips_can_be_compared(study, in_trips, tmp_path):
    study.run("fixes", tracks=in_trips).wait().tables["fixes"].pipe(pl.from_pandas).write_csv(tmp_path / "again.csv")
    assert sizes(study, study.upload_tracks(tmp_path / "again.csv"), columns=["trip_range_km"]) == {3}


def test_trips_made_before_an_edit_must_be_made_again(study, birds, in_trips, tmp_path):
    study.upload_table(write(tmp_path / "mass.csv", "animal,mass\nA,500\n"))
    study.edits.label("A", "2021-06-01", "2021-06-02", "rest")
    assert sizes(study, in_trips) == {3}
    study.edits.overrule(birds.tables["fixes"].query("individual == 'A' and lon > 10.3"), use=False)
    with pytest.raises(Exception, match="Run `trips` again"):
        sizes(study, in_trips)
    with pytest.raises(Exception, match="Run `trips` again"):
        study.dataset(in_trips.id).tables["fixes"]
    renewed = study.run("trips", tracks=in_trips).wait().datasets["in trips"]
    values = study.run("compare", tracks=renewed, columns=["trip_range_km"]).wait().tables["values"]
    assert values.set_index("individual")["value"]["A"] == approx(25, abs=1)


def test_resampled_tracks_are_no_new_version(http, study, birds, in_trips):
    study.run("groups", tracks=in_trips).wait()
    study.run("trips", tracks=birds).wait()
    replaces = {one["name"]: one["replaces"] for one in http.get(f"/api/studies/{study.id}/datasets").json()}
    assert [replaces[f"{name} · six"] for name in ("in trips", "in trips 2", "with neighbours")] == [
        birds.id,
        birds.id,
        None,
    ]


@pytest.mark.parametrize(
    ("name", "parameters"), [("compare", {"columns": ["heading_deg"]}), ("window", {"column": "heading_deg"})]
)
def test_directions_are_not_plain_numbers(study, birds, name, parameters):
    with pytest.raises(Exception, match="is a direction"):
        study.run(name, tracks=birds, **parameters).wait()


@pytest.mark.parametrize(
    "text",
    [
        "time,state\n2021-06-01 09:31,wet\n2021-06-01 10:28,dry\n2021-06-01 10:28:30,wet\n2021-06-01 15:00,dry\n"
        "2021-06-01 15:01,wet\n",
        "Migrate Technology Ltd logger\nMODE: 6\nYYYY/MM/DD HH:MM:SS\tduration\tstate\n2021/06/01 10:28:00\t3420\twet\n"
        "2021/06/01 10:28:30\t30\tdry\n2021/06/01 15:00:00\t16290\twet\n2021/06/01 15:01:00\t60\tdry\n",
    ],
)
def test_a_state_holds_until_the_next(study, birds, tmp_path, text):
    sensors = study.upload_sensors(write(tmp_path / "A.deg", text))
    result = study.run("window", tracks=birds, sensors=sensors, column="state", statistic="mean").wait()
    wet = result.tables["fixes"].query("individual == 'A'")["state_mean"]
    assert (wet[60], wet[72]) == approx((1 - 30 / 3540, 1))
    assert np.isnan(wet[120])
