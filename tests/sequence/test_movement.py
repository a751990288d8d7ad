import numpy as np
import polars as pl
import pytest
import shapely

from tests.helpers import lon_lat_grid
from tests.mining.colony import saved
from tests.running import Ran, Refused
from tests.sequence.planted import METRES, SMALL, STATES, fork, helices, switching, walked
from wingtrace.cli.main import main

FORK = fork(start=179.99)  # the males cross the date line
BEFORE = "2021-06-01T00:06Z"


def trained(folder, fixes, **values):
    pairs = [f"{key}={value}" for key, value in (SMALL | values).items()]
    assert (
        main(["run", "train-movement", f"tracks={saved(fixes, folder / 'birds.csv')}", *pairs, "--out", str(folder)])
        == 0
    )
    return Ran(folder)


@pytest.fixture(scope="module")
def forked(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("fork"), FORK, by="sex", cells="arrival", steps=700)


@pytest.fixture(scope="module")
def switched(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("states"), switching(), knows_place=False, steps=400)


def east_m(table):
    return ((table["lon"].to_numpy() - 179.99 + 180) % 360 - 180) * METRES


def ends(table, *keys):
    return table.group_by(*keys, maintain_order=True).last()


def test_a_forecast_finds_both_arms_of_a_fork_and_nothing_between(run, forked, tmp_path):
    bird = saved(FORK.filter(individual="b01").drop("sex"), tmp_path / "bird.csv")
    found = run("forecast", model=forked.out / "model", tracks=bird, at=BEFORE, minutes=14, samples=400)
    east = east_m(ends(found["samples"], "sample"))
    assert min((east < -3000).mean(), (east > 3000).mean()) > 0.3
    assert (np.abs(east) < 2000).mean() < 0.08
    regions = dict(
        zip(found["regions"]["percent"], shapely.from_wkt(found["regions"]["geometry"].to_numpy()), strict=True)
    )
    assert not regions[50].contains(shapely.Point(179.99, 10_240 / METRES))
    assert regions[50].area < regions[90].area < 0.05
    assert found["forecasts"]["real_distance_m"][0] == pytest.approx(np.hypot(4243, 2400 + 4243), rel=0.03)
    assert "does without the sex" in str(found.summary["notes"])


def test_a_forecast_reads_nothing_after_its_moment_and_ends_on_time(run, forked, tmp_path):
    two = FORK.filter(pl.col("individual") < "b02")
    values = {"model": forked.out / "model", "minutes": 2.5, "samples": 3}
    whole = run("forecast", tracks=saved(two, tmp_path / "a.csv"), at="2021-06-01T09:06:30+09:00", **values)["samples"]
    cut = run("forecast", tracks=saved(two.filter(pl.col("time").dt.minute() <= 6), tmp_path / "b.csv"), **values)
    assert whole.equals(cut["samples"])
    assert whole.columns == ["individual", "sample", "time", "lon", "lat"]
    assert whole["time"].to_list() == [f"2021-06-01T00:{time}Z" for time in ("07:00", "08:00", "08:30")] * 6
    assert np.median(ends(whole, "individual", "sample")["lat"]) * 110_574 == pytest.approx(8.5 * 600, rel=0.04)


@pytest.mark.parametrize(("sex", "side"), [("Male", 1), ("female", -1)])
def test_simulated_trips_go_the_way_of_their_sex_and_say_that_they_are_simulated(run, forked, sex, side):
    found = run("simulate", model=forked.out / "model", like=sex, count=50)
    table = found["simulated"]
    assert (side * east_m(ends(table, "individual")) > 3000).mean() > 0.85
    assert table["individual"].str.starts_with("simulated").all()
    assert table["simulated", "sex"].unique().rows() == [("yes", sex.lower())]
    assert found.summary["ratio"]["mean_speed_ms"] == pytest.approx(1, abs=0.1)


def test_cells_steer_primed_trips(run, forked, tmp_path):
    bird = saved(FORK.filter(individual="b01").head(10).drop("sex"), tmp_path / "bird.csv")
    through = f"{179.99 - 4000 / METRES}, {10_000 / 110_574}"
    found = run("simulate", model=forked.out / "model", tracks=bird, through=through, count=50, hours=0.25)
    assert (east_m(ends(found["simulated"], "individual")) < -3000).mean() > 0.8
    assert found["simulated"]["time", "primed_by"].row(0) == ("2021-06-01T00:09:00Z", "b01")
    assert found["habits"]["reached"].mean() > 0.5


def test_outside_its_area_it_goes_by_the_movement_alone(run, forked, tmp_path):
    ones = [
        run("forecast", model=forked.out / "model", tracks=saved(fork(1, lon).head(4), tmp_path / "a.csv"), minutes=4)
        for lon in (179, 179.5)
    ]
    assert "outside the area" in str(ones[0].summary["notes"])
    assert [one["forecasts"]["median_distance_m"][0] for one in ones] == pytest.approx([2400, 2400], rel=0.1)


def test_it_learns_to_drift_with_the_wind(run, tmp_path):
    random = np.random.default_rng(0)
    winds = 8 * np.sign(random.normal(size=301))
    grid = lon_lat_grid(
        tmp_path / "wind.nc", [-5, 5], [-5, 5], {"u10": winds[:, None, None], "v10": 0}, np.arange(301) / 60
    )
    birds = pl.concat(
        walked(f"b{n}", 60 * winds[:300] + [1, 1j] @ random.normal(0, 20, (2, 300)), n / 9) for n in range(4)
    )
    model = trained(tmp_path, birds, grids=grid, knows_place=False, steps=200).out / "model"
    values = {"model": model, "tracks": tmp_path / "birds.csv", "at": "2021-06-01T01:00Z", "minutes": 10, "samples": 50}
    other = lon_lat_grid(tmp_path / "other.nc", [-5, 5], [-5, 5], {"uwnd": 8, "vwnd": 0}, [0, 2])
    assert run("forecast", grids=other, **values)["forecasts"]["median_distance_m"].min() > 4000
    assert run("forecast", grids=grid, **values).summary["score_m"] < 250
    with pytest.raises(Refused, match="learned with wind_east_ms"):
        run("forecast", **values)


@pytest.mark.parametrize("view", ["pca", "tsne"])
def test_both_segmentations_recover_planted_states(run, switched, monkeypatch, view):
    monkeypatch.setattr("wingtrace.analysis.segmenting._SHOWN", 400)
    found = run("segment", tracks=switched.out / "birds.csv", model=switched.out / "model", truth="doing", view=view)
    assert found.summary["hmm"]["accuracy"] > 0.99
    assert found.summary["network"]["accuracy"] > 0.85
    assert found["hmm"]["step_mean_m", "concentration"].to_numpy() == pytest.approx(
        np.array([*STATES.values()]), rel=0.12, abs=0.1
    )
    fixes = found["fixes"]
    assert (fixes["hmm_state"].replace(["state 1", "state 2", "state 3"], list(STATES)) == fixes["doing"]).mean() > 0.99


def test_a_model_says_whether_it_beats_the_baselines(forked, tmp_path, capsys):
    assert forked.summary["beats_baselines"]
    random = np.random.default_rng(0)
    noise = trained(
        tmp_path, pl.concat(walked(f"b{n}", [1, 1j] @ random.normal(0, 99, (2, 40))) for n in range(5)), steps=5
    )
    assert not noise.summary["beats_baselines"]
    assert capsys.readouterr().out.startswith("It is no better than")


def test_the_recorded_steps_repeat_a_timed_run_and_a_search_keeps_its_best(run, tmp_path):
    values = SMALL | {"tracks": saved(fork(10), tmp_path / "birds.csv")}
    timed = run("train-movement", max_minutes=0.003, **values)
    again = run("train-movement", steps=timed.summary["steps"], **values)
    assert timed["errors"].equals(again["errors"])
    searched = run("train-movement", steps=3, search=2, **values)
    assert searched["losses"]["held_out"].min() == searched["trials"]["loss"].min()
    again = dict(pair.split("=") for pair in searched.summary["notes"][-1].partition("give ")[2][:-1].split())
    assert run("train-movement", **values | again)["errors"].equals(searched["errors"])
    assert searched["trials"]["trial"].sort().to_list() == [0, 1, 2]


@pytest.mark.parametrize(
    "values",
    [
        {"kind": "mixture", "cell": "gru", "layers": 2},
        {"kind": "mixture", "peepholes": True, "cells": "thesis", "optimiser": "rmsprop"},
        {"kind": "predictor", "cell": "bilstm", "layers": 2},
        {"kind": "predictor", "decoder": "unconditional", "dropout": 0.05},
        {"kind": "autoencoder", "cell": "gru"},
        {"kind": "autoencoder", "reverse": False, "decoder": "unconditional"},
    ],
    ids=lambda values: "-".join(map(str, values.values())),
)
def test_every_network_learns_3d_paths(run, tmp_path, values):
    helices().write_csv(paths := tmp_path / "bats.csv")
    found = run("train-movement", paths=paths, steps=120, **SMALL | {"history": 8} | values)
    scores, given = found.summary["score_m"], {"model": found.out / "model", "paths": paths}
    assert scores["this model"] < 0.4 * scores["staying put"]
    if values["kind"] == "autoencoder":
        with pytest.raises(Refused, match="does not look ahead"):
            run("forecast", **given)
        return
    futures = run("forecast", at_s=1, seconds=0.3, samples=20, individuals="bat 3", **given)["samples"]
    assert futures.columns == ["path", "sample", "time_s", "x", "y", "z"]
    assert ends(futures, "sample")["time_s", "z"].median().row(0) == pytest.approx((1.3, 0.65), abs=0.06)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("forecast", {"tracks": FORK.filter(pl.col("time").dt.minute() % 5 == 0)}, "would be made up"),
        ("forecast", {"tracks": FORK, "at": "2020-01-01"}, "Choose a time from 2021-06-01 00:00"),
        ("forecast", {"tracks": FORK, "individuals": "x"}, "There is no x"),
        ("forecast", {"tracks": FORK, "samples": 100_000, "minutes": 60}, "The limit is"),
        ("forecast", {}, "either `tracks` or `paths`"),
        ("simulate", {"like": "chick"}, "female, male"),
        ("simulate", {"through": "0.05 179.99"}, "not a place"),
        ("simulate", {"through": "10 10"}, "outside the area"),
        ("segment", {"tracks": FORK, "interval_s": 120}, "reads steps of 1 min"),
    ],
)
def test_refusals(run, forked, tmp_path, name, values, message):
    values = {key: saved(one, tmp_path / "birds.csv") if key == "tracks" else one for key, one in values.items()}
    with pytest.raises(Refused, match=message):
        run(name, model=forked.out / "model", **values)


def test_loggers_with_sparser_fixes_set_the_interval_or_are_named(run, tmp_path):
    fixes, sparse = switching(6, 200), pl.col("time").dt.minute() % 5 == 0
    mixed = run("segment", tracks=saved(fixes.filter(sparse | (pl.col("individual") < "b4")), tmp_path / "a.csv"))
    assert (mixed.summary["interval_s"], mixed["budget"]["individual"].n_unique()) == (300, 6)
    one = run("segment", tracks=saved(fixes.filter(sparse | (pl.col("individual") < "b5")), tmp_path / "b.csv"))
    assert (one.summary["interval_s"], one.summary["skipped"]) == (60, ["b5"])
    assert "count as gaps: b5" in str(one.summary["notes"])
