from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

import numpy as np
import polars as pl
import pytest
from pyproj import Proj
from pytest import approx
from scipy.ndimage import gaussian_filter1d

from tests.helpers import shared
from tests.running import Refused
from wingtrace.demo.cave import Scene
from wingtrace.demo.followers import Followers
from wingtrace.demo.simulate import simulate_birds
from wingtrace.interaction.party import Party
from wingtrace.interaction.verdict import Settings, judge

FOLLOWING = Followers(following=0.95, bent=True)


@pytest.fixture
def lead(run, tmp_path, capsys):
    numbers = count()

    def lead(table, key="paths", **parameters):
        table.write_csv(path := tmp_path / f"{next(numbers)}.csv")
        result = run("leadership", **{key: path}, **parameters)
        result.headline, result.notes = capsys.readouterr().out, " ".join(result.summary["notes"])
        return result

    return lead


def p_values(make, sets):
    return np.array([judge(Party.of(make(seed)), Settings()).forward.p_value for seed in range(sets)])


def flock(delays, length=3000, seed=0, spacing=(0, 4), turning=1.2):
    """At 5 Hz and 15 m/s. Each bird repeats the first one's heading this many fixes later, with errors of its own."""
    rng, parts = np.random.default_rng(seed), []
    heading = np.cumsum(gaussian_filter1d(rng.normal(0, turning / 4, length + 50), 3))
    for number, delay in enumerate(delays):
        own = heading[50 - delay :][:length] + gaussian_filter1d(rng.normal(0, 0.1, length), 2)
        places = np.cumsum(3 * np.column_stack([np.cos(own), np.sin(own)]), axis=0) + number * np.array(spacing)
        table = pl.DataFrame(places + rng.normal(0, 0.05, places.shape), ["x", "y"], orient="row")
        parts.append(table.with_columns(path=pl.lit("DBCAE"[number]), time_s=np.arange(length) / 5))
    return pl.concat(parts)


def test_ten_pairs_that_follow(lead):
    result = lead(FOLLOWING.paths(1).drop("pair"))
    pairs, summary = result["pairs"], result.summary
    assert pairs.columns[:5] == ["pair", "front", "rear", "delay_s", "leader"]
    assert pairs["front"].to_list() == [f"{n:02}a" for n in range(1, 11)]
    assert (pairs["leader"] == pairs["front"]).sum() >= 8 and not (pairs["leader"] == pairs["rear"]).any()
    assert summary["p_value"] < 0.001 and 0 < summary["low_bits"] < summary["te_bits"] < summary["high_bits"]
    assert pairs["delay_s"].to_list() == approx((pairs["separation_m"] / pairs["rear_speed_ms"]).to_list())
    assert "the rear animals follow the front ones" in result.headline and "95% interval" in result.headline


@pytest.mark.parametrize("settings", [{}, {"copies": "reaction"}, {"two_way": True}], ids=str)
def test_it_finds_following(settings):
    assert (p_values(Followers(following=0.7, bent=True, **settings).paths, 6) < 0.05).sum() >= 5


def test_a_shared_bend_is_not_following():
    found = p_values(Followers(bent=True).paths, 30)
    assert (found < 0.05).sum() <= 4 and 0.35 < found.mean() < 0.65


def test_a_rear_animal_can_lead(lead):
    result = lead(replace(FOLLOWING, copies="rear").paths(2))
    pairs = result["pairs"]
    assert (pairs["leader"] == pairs["rear"]).sum() >= 5 and not (pairs["leader"] == pairs["front"]).any()
    assert "the front animals follow the rear ones" in result.headline


def test_units_axes_row_order_and_names_change_nothing(lead):
    paths = Followers(following=0.7).paths(3)
    turned = paths.select(
        "pair",
        "time_s",
        path=pl.col("path").str.tail(1),
        x=-1000 * pl.col("y"),
        y=-1000 * pl.col("z"),
        z=1000 * pl.col("x"),
    )
    together = turned.with_columns(pl.col("time_s") % 60).sample(fraction=1, shuffle=True, seed=0)
    assert lead(together).summary["te_bits"] == approx(lead(paths).summary["te_bits"], rel=1e-3)


def test_too_few_pairs_have_no_test_unless_lone_animals_stand_in(lead):
    paths = replace(FOLLOWING, pairs=30).paths(4)
    result = lead(paths.filter(pl.col("pair") <= "02"))
    assert result.summary["p_value"] is None and result["pairs"]["leader"].is_null().all()
    assert result.headline.startswith("No test is possible with 2 pairs")
    result = lead(paths.filter((pl.col("pair") <= "02") | pl.col("path").str.ends_with("a")).drop("pair"))
    assert result.summary["p_value"] < 0.05 and result.summary["pairs"] == 2 and "so few short paths" in result.notes


def test_one_long_pair_in_a_passage_has_no_test(lead):
    paths = Followers(pairs=1, seconds=30, bent=True).paths(5)
    assert "so they would in a passage" in lead(paths).headline
    assert lead(paths, open_space="true").summary["p_value"] < 0.05


def test_short_independent_series_are_found_no_more_often_than_chance():
    def walks(seed):
        return pl.concat(
            flock([0], 100 + 200 * (seed % 2), 100 * seed + n).with_columns(path=pl.lit(str(n)), pair=n // 2)
            for n in range(10)
        )

    assert (p_values(walks, 20) < 0.05).sum() <= 3


def test_the_network_of_a_flock_from_gps(lead):
    paths = flock([0, 2, 4, 7])
    lon, lat = Proj(proj="aeqd", lon_0=180, lat_0=47)(paths["x"].to_numpy(), paths["y"].to_numpy(), inverse=True)
    times = [datetime(2024, 5, 1) + timedelta(seconds=one) for one in paths["time_s"]]
    tracks = pl.DataFrame({"individual": paths["path"], "timestamp": times, "lon": lon, "lat": lat})
    with pytest.raises(Refused, match=r"in 6 the two have a third animal.*alone=false"):
        lead(tracks, "tracks")
    result = lead(tracks, "tracks", alone="false")
    delays = {
        (one, other): delay for one, other, delay in result["network"]["leader", "follower", "heading_delay_s"].rows()
    }
    expected = {("D", "B"): 0.4, ("D", "C"): 0.8, ("D", "A"): 1.4, ("B", "C"): 0.4, ("B", "A"): 1, ("C", "A"): 0.6}
    assert delays == approx(expected, abs=0.05) and result["ranks"]["path"].to_list() == list("DBCA")
    assert result.headline.startswith("D heads the group: it leads 3 and follows 0.")
    assert result["network"]["lag_s"].to_list() == approx(result["network"]["heading_delay_s"].to_list(), rel=0.35)
    assert result.summary["null"] == "shifted" and "shifted in time" in result.notes


def test_bats_that_only_circle_in_one_room_have_no_leader(lead):
    result = lead(pl.read_csv(shared("data/video/stereo/truth_paths.csv")))
    assert result["network"].is_empty() and "there is no clear evidence" in result.headline


def test_oncoming_animals_are_no_pair(lead):
    paths = flock([0, 3, 0], 400, turning=0.1)
    paths = paths.with_columns(time_s=pl.when(path="C").then(79.8 - pl.col("time_s")).otherwise("time_s"))
    result = lead(paths, alone="false", open_space="true")
    assert (
        sorted(result["ranks"]["path"]) == ["B", "D"] and "2 possible pairs left out, as the two head" in result.notes
    )


def test_neighbours_on_their_nests_are_no_pairs(lead):
    birds = simulate_birds(3).filter(pl.col("individual").str.contains("10[1-6]"))
    east, north = np.random.default_rng(0).normal(0, 1e-4, (2, len(birds)))
    birds = birds.with_columns(pl.col("lon") + east, pl.col("lat") + north)
    with pytest.raises(Refused, match="No pair qualifies"):
        lead(birds, "tracks", alone="false")
    assert lead(birds, "tracks", alone="false", rest_m=0).summary["pairs"] > 0


def test_animals_that_turn_at_the_same_moment_have_no_leader(lead):
    result = lead(flock([0, 0, 0], 1500, spacing=(5, 3)), alone="false", open_space="true")
    assert result["network"].is_empty() and result.summary["p_value"] > 0.05 and "at the same moment" in result.notes


def test_smooth_flight_round_a_bend_at_the_pair_s_own_speed_is_not_following():
    assert (p_values(Followers(bent=True, weave_m=0.02).paths, 20) < 0.05).sum() <= 3


def test_a_slower_camera_s_path_is_no_row_of_gaps_and_the_longest_lag_holds(lead):
    paths = FOLLOWING.paths(1)
    result = lead(paths.filter(pl.col("path").str.ends_with("a") | (pl.int_range(pl.len()) % 6 == 0)))
    assert result.summary["pairs"] == 10 and result.summary["p_value"] < 0.05
    assert lead(paths, longest_lag_s=0.1)["pairs"]["lag_s"].max() <= 0.101


def test_gaps_are_not_bridged_and_given_pairs_are_taken(lead):
    paths = flock([0, 3, 6], 1500).filter(~pl.col("time_s").is_between(100, 130) | (pl.col("path") != "B"))
    result = lead(paths, pairs="B,D", estimator="gaussian")
    assert result["pairs"]["leader", "frames"].rows() == [("D", 1349)]
    assert result["series"].filter(pl.col("time_s").is_between(100.1, 129.9), path="B").is_empty()
    with pytest.raises(Refused, match="does not name two paths"):
        lead(paths, pairs="B,Z")


def test_the_thesis_s_analysis(lead):
    result = lead(Followers(following=1, bent=True, pairs=12).paths(6), method="orange")
    modalities, pairs = result["modalities"], result["pairs"]
    assert dict(modalities["modality"].value_counts().rows()) == {
        "RF": 12,
        "FR": 12,
        "FR with delay": 12,
        "Shuffled": 1000,
    }
    assert pairs["shift"].to_list() == [round(40 * delay) + 1 for delay in pairs["delay_s"]]
    delayed = modalities.filter(modality="FR with delay").row(0, named=True)
    mapped = result["maps"].filter(pair=delayed["pair"], direction="FR", bins=10, rate_hz=40, shift=delayed["shift"])
    assert mapped["te_bits"].to_list() == approx([delayed["te_bits"]]) and set(result["maps"]["bins"]) == {9, 10, 11}
    more, *_, p = result["comparisons"].filter(modality="FR with delay", against="Shuffled").row(0)[2:]
    assert (result.summary["te_bits"], result.summary["p_value"]) == approx((more, p if more > 0 else 1))


def test_the_thesis_s_suggestions(lead):
    paths = Followers(following=1, pairs=12, noise_m=0.001).paths(7)
    result = lead(paths, method="orange", binning="adaptive", pooled="true", dirichlet=0.01)
    assert result.summary["bins"] == 3 and result.summary["p_value"] < 0.01
    with pytest.raises(Refused, match="does not use pooled"):
        lead(paths, pooled="true")
    with pytest.raises(Refused, match="outside the thesis's bins"):
        lead(paths.with_columns(pl.col("x", "y", "z") * 1000), method="orange")


def test_the_ants_leaders_are_found_from_the_entropy(lead):
    ants = pl.read_csv(shared("data/paths/tandem-ants/pairs.csv"))
    rng = np.random.default_rng(0)
    names = dict(zip(ants["path"].unique().sort(), (f"ant {n}" for n in rng.permutation(20)), strict=True))
    result = lead(ants.with_columns(pl.col("path").replace(names)))
    assert len(set(result["pairs"]["leader"]) & {new for old, new in names.items() if old.endswith("leader")}) >= 9
    assert result.summary["estimator"] == "kraskov" and result.summary["reverse_p_value"] > 0.05


@pytest.mark.parametrize("name", ["lone_open", "lone_obstacles"])
def test_lone_bats_paired_at_random_do_not_follow(name):
    bats = pl.read_csv(shared(f"data/paths/gray-bats/{name}.csv")).partition_by("path")

    def paired(seed):
        order = np.random.default_rng(seed).permutation(len(bats))[:20]
        return pl.concat(
            bats[bat].with_columns(pl.col("time_s") - pl.min("time_s"), pair=n // 2) for n, bat in enumerate(order)
        )

    assert (p_values(paired, 15) < 0.05).sum() <= 3


@pytest.mark.parametrize(("name", "frames"), [("group_open", 28), ("group_obstacles", 37)])
def test_no_two_gray_bats_are_alone_for_long_enough(run, name, frames):
    with pytest.raises(Refused, match=f"share fewer than 50 frames, and .* third animal.* best has {frames} frames"):
        run("leadership", paths=shared(f"data/paths/gray-bats/{name}.csv"))


def test_one_oncoming_pair_does_not_speak_for_the_short_ones(run):
    with pytest.raises(Refused, match=r"in 323 the two share fewer .* in 1 the two head opposite ways. Lower `min_fr"):
        run("leadership", paths=shared("data/paths/gray-bats/group_open.csv"), alone="false")


@pytest.mark.parametrize("kept", [[], ["pair"]])
def test_animals_of_different_nights_are_no_pairs(run, tmp_path, kept):
    nights = [tmp_path / f"night{n}.csv" for n in (1, 2)]
    for seed, night in enumerate(nights):
        replace(FOLLOWING, pairs=5).paths(seed).select(*kept, "path", "time_s", "x", "y", "z").write_csv(night)
    apart = [
        (f"{night.stem} {front}", f"{night.stem} {rear}")
        for night in nights
        for front, rear in run("leadership", paths=night)["pairs"]["front", "rear"].rows()
    ]
    for given in ({"paths": nights}, {"paths": nights[0], "more_paths": nights[1]}):
        pairs = run("leadership", **given)["pairs"]
        assert pairs.select(pl.col("front", "rear").str.replace(r".*(night.)\.csv", "${1}")).rows() == apart
        assert pairs["pair"].n_unique() == 10
    assert run("leadership", paths=nights[0], more_paths=nights[0]).summary["pairs"] == 5


def test_a_file_for_each_animal_is_one_recording(run, tmp_path):
    for (name,), path in flock([0, 3], 400).partition_by("path", as_dict=True).items():
        path.write_csv(tmp_path / f"{name}.csv")
    files = sorted(tmp_path.glob("*.csv"))
    assert run("leadership", paths=files)["network"]["leader", "follower"].rows() == [("D", "B")]
    with pytest.raises(Refused, match="of one `recording`"):
        run("leadership", paths=files, paths__recordings="each")


@pytest.mark.parametrize("heading", ["recording", "Recording", "RECORDING ID"])
def test_a_column_of_recordings_keeps_them_apart_however_it_is_headed(lead, heading):
    nights = pl.col("path").replace({"D": "1.1", "B": "1.10"}).alias(heading)
    with pytest.raises(Refused, match="of one `recording`"):
        lead(flock([0, 3], 400).with_columns(nights))


def test_from_videos_to_who_leads(run, tmp_path):
    scene = Scene(bats=17, spread_s=14, size=(480, 270), fps=40, moths=0, seed=3)
    scene.write(tmp_path)
    flights = run("flights", videos=tmp_path, lenses=tmp_path / "lenses.json", distances=tmp_path / "distances.csv")
    starts = flights["flights"].sort("start_s")

    def path_of(bat):
        return starts["path"][int((starts["start_s"] - bat.start_s).abs().arg_min())]

    pairs = [(path_of(front), path_of(rear)) for front, rear in zip(scene.flock[::3], scene.flock[1::3], strict=True)]
    result = run("leadership", paths=flights.out, pairs=[",".join(pair) for pair in pairs])
    assert result["pairs"]["front", "rear"].rows() == pairs and result.summary["p_value"] < 0.05


def test_a_pair_that_is_tested_but_too_short_to_measure_is_named(lead):
    result = lead(FOLLOWING.paths(1).filter((pl.col("pair") != "01") | (pl.col("time_s") < 1.39)))
    short = result["pairs"].row(0, named=True)
    assert (short["pair"], short["te_bits"], short["p_value"] > 0) == (1, None, True)
    assert "too short for the window at which te_bits is measured: 01." in result.notes
