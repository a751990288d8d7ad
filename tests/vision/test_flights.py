"""From simulated videos to paths, scored against the truth."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import write
from tests.running import Refused
from wingtrace.demo.cave import Scene

SCENES = {
    "twelve bats and noise": {
        "size": (960, 540),
        "passage_m": (10, 4.5, 3.2),
        "bats": 12,
        "sensor_noise": 5,
        "moths": 5,
        "seed": 1,
        "light_s": 5,
    },
    "six cameras, dark bats, one that stops": {"cameras": 6, "dark_bats": True, "stops_s": 4.9, "seed": 2},
    "a flash and three frame rates": {"sound": "noise", "offsets_s": 2, "fps": (60, 30, 100), "seed": 4},
    "pinholes, chapters, HEVC, upside down": {
        "lens": "pinhole",
        "chapters": 3,
        "hevc": True,
        "upside_down": True,
        "seed": 5,
    },
    "neither sound nor flash": {"sound": "none", "flash": "none", "offsets_s": 1, "seed": 8},
}


def inputs(folder):
    return {"videos": folder, "lenses": folder / "lenses.json", "distances": folder / "distances.csv"}


def filmed(folder, **settings):
    folder.mkdir(exist_ok=True)
    Scene(**settings).write(folder)
    return inputs(folder)


def assert_good(score, error_cm=1.2):
    assert score["recall"] >= 0.95 and score["precision"] >= 0.98 and score["identity_switches"] == 0, score
    assert score["median_error_cm"] <= error_cm and score["worst_offset_ms"] <= 1 and score["worst_camera_cm"] <= 3, (
        score
    )


@pytest.fixture(scope="module")
def cave(tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("cave"))


@pytest.mark.parametrize("name", SCENES)
def test_a_scene(run, tmp_path, name):
    assert_good(run("flights", **filmed(tmp_path / "scene", **SCENES[name])).score(tmp_path / "scene"))


def test_by_the_animals_alone_it_is_right_or_says_that_it_cannot(run, tmp_path):
    """In the first scene two cameras look along the line of flight, and the search settles on wrong pairs."""
    hard, usual = (
        filmed(tmp_path / str(seed), light_s=0, cameras=4, bats=6, spread_s=2, seed=seed) for seed in (3, 31)
    )
    assert_good(run("flights", **usual).score(usual["videos"]))
    try:
        assert_good(run("flights", **hard).score(hard["videos"]))
    except Refused as refusal:
        assert "No light was seen" in str(refusal)


def test_what_it_measures_and_that_its_rig_serves_another_recording(run, cave, tmp_path):
    result, scene = run("flights", **cave), Scene()
    assert_good(result.score(cave["videos"]))
    flights, truth = result["flights"].sort("start_s"), scene.truth_paths().group_by("path").agg(start=pl.min("time_s"))
    beats = truth.join(scene.truth_bats(), on="path").sort("start")["wingbeat_hz"]
    assert flights["wingbeat_hz"].to_list() == approx(beats.to_list(), abs=0.3)
    assert result["cameras"]["readout_s"].to_list() == approx([0.012] * 3, abs=1e-3)
    heights = scene.truth_paths()["z"].mean() - scene.truth_cameras()["z"].mean()
    assert result["paths"]["z"].mean() == approx(heights, abs=0.25)
    assert result["detections"].drop_nulls("path")["residual_px"].median() < 0.6

    assert np.loadtxt(result.out / "dltCoefs.csv", delimiter=",").shape == (11, 3)

    later = filmed(tmp_path / "later", light_s=0, bats=4, spread_s=1, offsets_s=(0, 0.7, -0.25))
    assert_good(run("flights", videos=later["videos"], rig=result.out / "rig.json").score(later["videos"]))
    bumped = filmed(tmp_path / "bumped", light_s=0, bumped_s=-5, bump_degrees=0.7)
    with pytest.raises(Refused, match=r"cam2 was moved since the rig was calibrated: its view has shifted by [34] px"):
        run("flights", videos=[bumped["videos"] / f"cam{n}.mp4" for n in (1, 2)], rig=result.out / "rig.json")
    rig = json.loads((result.out / "rig.json").read_text())
    rig["cameras"][2]["position"][2] += 0.5
    with pytest.raises(Refused, match=r"cam3 .* moved since"):
        run("flights", videos=later["videos"], rig=write(tmp_path / "rig.json", json.dumps(rig)))


def test_an_empty_cave_has_no_paths(run, tmp_path):
    result = run("flights", **filmed(tmp_path / "scene", bats=0, moths=6))
    assert (result.summary["paths"], result["paths"].columns[:5]) == (0, ["path", "time_s", "x", "y", "z"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"walk": "flat"}, "in one plane"),
        ({"walk": "straight"}, "along one line"),
        ({"light_s": 0, "sound": "none", "offsets_s": (0, 5, -6)}, "No sound or flash ties cam2"),
    ],
)
def test_a_recording_that_cannot_be_calibrated(run, tmp_path, settings, message):
    with pytest.raises(Refused, match=message):
        run("flights", **filmed(tmp_path / "scene", **settings))


def test_a_bump_is_named_and_the_time_before_it_can_be_used(run, tmp_path):
    given = filmed(tmp_path / "scene", bumped_s=5.6, bump_degrees=1, offsets_s=(0, 0, 0), bats=6, spread_s=1.5)
    with pytest.raises(Refused, match=r"cam2 was moved by \d+ px at about 5\.\d s"):
        run("flights", **given)
    result = run("flights", **given, end_s=5.5)
    assert result["paths"]["time_s"].max() <= 5.51 and result.score(given["videos"])["precision"] > 0.98


def test_a_wrong_tape_or_lens_is_named(run, cave, tmp_path):
    tapes = Scene().distances()
    tapes.with_columns(pl.col("metres") * pl.Series([1.0, 1.1, 1])).write_csv(tmp_path / "tapes.csv")
    with pytest.raises(Refused, match=f"disagree: {tapes['camera_a'][1]} to {tapes['camera_b'][1]} is given as [^;]*$"):
        run("flights", **cave | {"distances": tmp_path / "tapes.csv"})
    tapes.with_columns(pl.col("metres") * 3.28).write_csv(tmp_path / "feet.csv")
    assert (
        "check the unit of the tapes"
        in run("flights", **cave | {"distances": tmp_path / "feet.csv"}).summary["notes"][-1]
    )
    lenses = json.loads(cave["lenses"].read_text())
    for change, message in (
        ({"fx": 330, "fy": 330}, "lens given for cam2 does not fit"),
        ({"height": 480}, "lens for cam2 is for"),
    ):
        with pytest.raises(Refused, match=message):
            run(
                "flights",
                **cave
                | {"lenses": write(tmp_path / "lenses.json", json.dumps(lenses | {"cam2": lenses["cam2"] | change}))},
            )


def test_corrections(run, cave, tmp_path):
    before = run("flights", **cave)
    seen = before["detections"].filter(camera="cam3").drop_nulls("path")
    one, two = (seen.filter(path=name).row(20, named=True) for name in ("path1", "path2"))
    after = seen.filter(path="path1").row(30, named=True)

    def corrected(*rows):
        table = pl.DataFrame(
            [
                {"action": action, **{k: at[k] for k in ("camera", "time_s", "u", "v")}, **more}
                for action, at, more in rows
            ]
        )
        table.write_csv(tmp_path / "corrections.csv")
        return run("flights", **cave, videos__corrections=tmp_path / "corrections.csv")

    split, rejoin = (
        ("split", seen.filter(path="path1").row(25, named=True), {}),
        {f"to_{k}": after[k] for k in ("camera", "time_s", "u", "v")},
    )
    result = corrected(split, ("remove", two, {}), ("delete", one | {"u": 1, "v": 1}, {}))
    assert sorted(result["flights"]["start_s"]) == approx(
        sorted([*before["flights"]["start_s"][[0, 2]], one["time_s"] + before["cameras"]["offset_s"][2] + 5 / 60]),
        abs=0.03,
    )
    assert "1 correction found nothing" in result.summary["notes"][-1]

    result = corrected(
        split, ("join", one, rejoin), ("move", two, {"to_u": two["u"] + 2, "to_v": two["v"]}), ("delete", after, {})
    )
    assert np.allclose(result["paths"]["x", "y", "z"], before["paths"]["x", "y", "z"], atol=0.02)
    now = result["detections"].filter(camera="cam3")
    assert now.filter(frame=two["frame"], path="path2")["u"].item() == approx(two["u"] + 2)
    assert after["u"] not in now.filter(frame=after["frame"])["u"]

    masked = corrected(
        ("mask", one, {"outline": f"{one['u'] - 9} 0 {one['u'] + 9} 0 {one['u'] + 9} 360 {one['u'] - 9} 360"})
    )
    assert masked["detections"].filter((pl.col("u") - one["u"]).abs() < 9, camera="cam3").is_empty()


def test_files_that_are_not_one_recording(run, cave, tmp_path):
    shutil.copy(cave["videos"] / "cam1.mp4", tmp_path / "cam2.mp4")
    (tmp_path / "cam3.mp4").write_bytes((cave["videos"] / "cam3.mp4").read_bytes()[:20_000])
    for name in ("GX010007.MP4", "GX030007.MP4"):
        shutil.copy(cave["videos"] / "cam1.mp4", tmp_path / name)
    first = cave["videos"] / "cam1.mp4"
    for videos, message in (
        ([first], "two cameras or more"),
        ([first, tmp_path / "cam2.mp4"], "copies of one file"),
        ([first, tmp_path / "cam3.mp4"], r"cam3\.mp4: .*cut short"),
        ([first, tmp_path / "GX*"], "a chapter is missing"),
    ):
        with pytest.raises(Refused, match=message):
            run("flights", **cave | {"videos": videos})
