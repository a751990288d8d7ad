"""The figures of ../shared/data/video/README.md."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.spatial.distance import pdist

from tests.helpers import shared, write
from tests.running import Refused
from tests.vision.test_flights import assert_good, inputs
from wingtrace.files import sha256
from wingtrace.tables.sources import local_sources
from wingtrace.vision.read_recording import read_recording
from wingtrace.vision.recording import Recording


def video(path):
    return shared(f"data/video/{path}")


def from_the_bottom(*keys):
    return {f"{key}__{option}": value for key in keys for option, value in (("origin", "bottom"), ("height", 512))}


def test_the_rendered_cave(run):
    assert_good(run("flights", **inputs(video("cave"))).score(video("cave")), error_cm=0.9)


def test_svoboda_s_light(run):
    result = run("calibrate-rig", points=video("svoboda-2010"))
    whole = result["sightings"].group_by("frame").agg(pl.col("kept").all())["kept"].mean()
    assert result.summary["reprojection_px"] <= 0.57 and whole >= 523 / 563


def test_the_ushichka_wand(run):
    night = video("ushichka/2018-07-28")
    files = {
        "points": "wand_xypts.csv",
        "background": "background_xypts.csv",
        "throw": "gravity_xypts.csv",
        "lenses": "profile.txt",
    }
    result = run(
        "calibrate-rig",
        **{k: night / v for k, v in files.items()},
        **from_the_bottom(*files),
        throw__fps=25,
        wand_m=0.66,
    )
    ends = result["sightings"].filter(
        "kept", ~(pl.col("frame") + 1).is_in([12, 25, 50, 66, 72, 73, 77, 78]), set="points"
    )
    pairs = ends.unique(["frame", "point"]).filter(pl.len().over("frame") == 2).sort("frame")["x", "y", "z"].to_numpy()
    lengths = np.linalg.norm(pairs[::2] - pairs[1::2], axis=1)
    assert (len(lengths), lengths.mean()) == (80, approx(0.66, abs=0.001))
    assert round(100 * lengths.std(ddof=1) / lengths.mean(), 2) <= 0.95
    assert pdist(result["cameras"]["x", "y", "z"]) == approx([4.72, 5.20, 3.23], abs=0.03)
    assert (
        result.summary["gravity_ms2"] == approx(10.03, abs=0.1) and round(result.summary["reprojection_px"], 2) <= 0.38
    )


def test_the_easywand_sample(run):
    folder, options = video("easywand-sample"), {"points__cameras": 3, "background__cameras": 3}
    files = {"points": "wandpts.csv", "background": "bkgdPts.csv", "lenses": "RGBsetup_profile.txt"}
    result = run(
        "calibrate-rig",
        **{k: folder / v for k, v in files.items()},
        **{f"{k}__origin": "top" for k in files},
        **options,
        wand_m=1,
    )
    assert (result.summary["wands"], result.summary["wand_score"] <= 1) == (50, True)
    assert result["sightings"].filter(pl.col("error_px") > 5).unique(["set", "frame", "point"]).height <= 33


def test_the_two_paths_at_the_turbine(run, tmp_path):
    folder, lens = video("turbine-thermal"), {"width": 640, "height": 480, "fx": 1176, "fy": 1176, "cx": 320, "cy": 240}
    rig = run(
        "calibrate-rig",
        points=folder / "drone_points.csv",
        lenses=write(tmp_path / "lens.json", json.dumps({"both": lens | {"model": "pinhole"}})),
    )
    assert (
        pdist(rig["cameras"]["x", "y", "z"]) == approx([15.5], abs=0.2) and rig.summary["survey_difference_m"] <= 0.64
    )
    paths = run("flights", videos=folder, rig=rig.out, sync="none")["paths"].with_columns(
        frame=(15 * pl.col("time_s")).round()
    )
    high, low = paths.partition_by("path", maintain_order=True)
    assert high.filter(pl.col("frame").is_in([12.0, 216.0]))["x", "y", "z"].to_numpy() == approx(
        np.array([[41, 2, 98], [5, -39, 89]]), abs=2
    )
    assert low["z"].median() == approx(30, abs=1) and low["frame"].is_between(99, 137).sum() >= 20


def test_the_identities_of_the_cave_bats_across_cameras(run):
    night = video("ushichka/2018-08-17")
    rig = [night / "dltCoefs.csv", video("ushichka/2018-07-28/profile.txt")]
    ours = run(
        "flights",
        detections=night / "tracks2d_7000.csv",
        detections__fps=25,
        rig=rig,
        **from_the_bottom("rig"),
        sync="none",
    )["detections"]
    theirs = pl.read_csv(night / "matched_7000.csv", null_values="nan").drop_nulls(["point_id", "x"])
    theirs = theirs.select("point_id", "x", row=512 - pl.col("y"), camera="cid", frame=pl.col("frame").cast(int))
    both = theirs.join(ours, on=["camera", "frame"]).filter(
        ((pl.col("x") - pl.col("u")) ** 2 + (pl.col("row") - pl.col("v")) ** 2) < 4
    )
    both = both.filter(pl.col("camera").n_unique().over("point_id", "frame") > 1)
    placed = both.drop_nulls("path")
    assert placed["point_id"].n_unique() == both["point_id"].n_unique() and len(placed) > 0.9 * len(both)
    assert placed.group_by("point_id").agg(pl.n_unique("path"))["path"].max() == 1


def test_dltdv_s_own_triangulation(run):
    night = video("ushichka/2018-08-17")
    given = {
        "detections": night / "bats_xypts.csv",
        "rig": night / "dltCoefs.csv",
        "rig__width": 640,
        "detections__fps": 25,
    }
    paths = run("flights", **given, **from_the_bottom("detections", "rig"), smoothing="none", triangulation="dlt")[
        "paths"
    ]
    theirs = pl.read_csv(night / "bats_xyzpts.csv", null_values="NaN", infer_schema_length=None)
    expected = [
        [theirs[f"{name}_{axis}"][round(25 * time)] for axis in "XYZ"] for name, time in paths["path", "time_s"].rows()
    ]
    assert (len(paths), paths["x", "y", "z"].to_numpy()) == (606, approx(np.array(expected), abs=1e-5))


def test_gopro_files_open_whole_and_keep_their_place_secret(run, tmp_path):
    sources = local_sources([video("gopro-files")])
    info = read_recording(sources, tmp_path / "recording", lambda done: None)
    recording = Recording.load(tmp_path / "recording", {sha256(one.path): one.path for one in sources})
    assert [sum(1 for _ in stream.pictures()) for stream in recording.streams] == [362, 315]
    karma, max_ = info.cameras
    assert (karma.duration_s, karma.fps, karma.readout_s) == (approx(12.08, abs=0.005), approx(30000 / 1001), None)
    assert (max_.readout_s, max_.stabilised, karma.stabilised) == (approx(0.0206, abs=1e-5), True, False)
    assert recording.streams[0].times[-1] == approx(361 * 1001 / 30000)
    assert not [secret for secret in ("33.12", "117.32", "C3353") if secret in info.model_dump_json()]
    lens = {"any": {"model": "fisheye", "width": 848, "height": 480, "fx": 400, "fy": 400, "cx": 424, "cy": 240}}
    tape = write(tmp_path / "tape.csv", "camera_a,camera_b,metres\nkarma,max-heromode,3\n")
    with pytest.raises(Refused, match="max-heromode filmed with stabilisation on"):
        run(
            "flights",
            videos=video("gopro-files"),
            lenses=write(tmp_path / "lens.json", json.dumps(lens)),
            distances=tape,
        )
