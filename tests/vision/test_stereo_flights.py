import re
from dataclasses import asdict, replace
from functools import cache
from itertools import islice

import av
import cv2
import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import shared, write
from tests.running import Refused
from wingtrace.demo.cave_flyers import Flyer, bat_shape
from wingtrace.demo.cave_video import write_video
from wingtrace.demo.chamber import Chamber

SMALL = Chamber(size=(640, 360), frames=130, empty_s=0.1, seed=11)


@pytest.fixture(scope="module")
def chamber(tmp_path_factory):
    @cache
    def chamber(side_by_side=False, **settings):
        return replace(SMALL, **settings).write(tmp_path_factory.mktemp("chamber"), side_by_side)

    return chamber


def inputs(scene):
    return {"left": scene / "left.mp4", "right": scene / "right.mp4", "calibration": scene / "stereo.yml"}


def assert_good(score, error_cm=2):
    assert score["median_error_cm"] <= error_cm and score["identity_switches"] == 0, score
    assert score["recall"] >= 0.92 and score["precision"] >= 0.97, score


def refilmed(path, change):
    """The right camera's video, changed."""
    write_video(path, change(SMALL.pictures(SMALL.rig[1])), None, SMALL.size, SMALL.rig[1].rate)
    return path


def calibration(scene, path, **changes):
    old, new = cv2.FileStorage(str(scene / "stereo.yml"), 0), cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key in ("M1", "D1", "M2", "D2", "R", "T"):
        new.write(key, changes.get(key, lambda same: same)(old.getNode(key).mat()))
    new.release()
    return path


@pytest.mark.parametrize(("method", "error_cm"), [("auto", 1.5), ("ardakani", 2)])
def test_the_rendered_chamber(run, method, error_cm):
    scene = shared("data/video/stereo")
    assert_good(run("stereo-flights", **inputs(scene), method=method).score(scene, rigid=False), error_cm)


@pytest.mark.parametrize(
    ("settings", "parameters"),
    [
        ({"noise": 7, "empty_s": 0}, {}),
        ({"one_circle": True, "seed": 12}, {}),
        ({"wall_grey": (60, 140), "bat_grey": 35, "bats": 4, "seed": 13}, {}),
        (
            {"markers": True, "one_height": True, "bats": 3, "bat_grey": 35, "seed": 14},
            {"method": "markers"},
        ),
        ({}, {"disparity": "sgbm", "flow": "dis"}),
    ],
    ids=["noisy, there from the start", "head on", "four dark bats", "markers in one row", "OpenCV's stages"],
)
def test_a_scene(run, chamber, settings, parameters):
    scene = chamber(**settings)
    assert_good(
        run("stereo-flights", **inputs(scene), **parameters).score(scene, rigid=False),
        2.5 if "flow" in parameters else 2,
    )


def test_what_it_measures_and_shows(run, chamber):
    result = run("stereo-flights", **inputs(chamber()), show_s=1, start_s=0.5, end_s=2)
    assert sorted(result["flights"]["wingbeat_hz"]) == approx(sorted(bat.wingbeat_hz for bat in SMALL.flock), abs=0.3)
    assert result["paths"].select(pl.min("time_s"), end=pl.max("time_s")).row(0) == approx((0.5, 2), abs=0.03)
    assert result.summary["offset_s"] == 0
    assert cv2.imread(str(result.out / "stage-disparity.png")).any() and len(list(result.out.glob("stage-*"))) == 8


@pytest.mark.parametrize("method", ["auto", "ardakani"])
def test_swapped_videos_that_start_apart(run, chamber, method):
    scene = chamber(late_s=0.29)
    files = inputs(scene) | {"left": scene / "right.mp4", "right": scene / "left.mp4"}
    result = run("stereo-flights", **files, method=method)
    assert result.summary["offset_s"] == approx(-0.29, abs=0.002) and "swapped" in " ".join(result.summary["notes"])
    assert result.summary["footage"]["left"] == {"input": "right", "camera": "left"}
    result["paths"].with_columns(pl.col("time_s") + 0.29).write_csv(result.out / "paths.csv")
    assert_good(result.score(scene, rigid=False), 2 if method == "auto" else 3)
    with pytest.raises(Refused, match="sync=auto"):
        run("stereo-flights", **inputs(scene), sync="none")


def test_one_video_with_both_pictures(run, chamber):
    scene = chamber(side_by_side=True)
    result = run("stereo-flights", left=scene / "both.mp4", calibration=scene / "stereo.yml")
    assert_good(result.score(scene, rigid=False))
    with pytest.raises(Refused, match="only one video"):
        run("stereo-flights", left=chamber() / "left.mp4", calibration=scene / "stereo.yml")


def test_videos_of_unequal_length(run, chamber, tmp_path):
    short = refilmed(tmp_path / "left.mp4", lambda film: islice(film, 90))  # and of one name
    result = run("stereo-flights", **inputs(chamber()) | {"right": short})
    assert "Only 0.00 to 1.50 s" in " ".join(result.summary["notes"])
    assert result["flights"]["end_s"].to_list() == approx([1.485] * 2, abs=0.04)


def test_a_calibration_for_another_resolution(run, chamber, tmp_path):
    def doubled(matrix):
        return np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ matrix

    files = inputs(chamber()) | {"calibration": calibration(chamber(), tmp_path / "large.yml", M1=doubled, M2=doubled)}
    with pytest.raises(Refused, match=r"looks made for about 12\d\d by 7\d\d"):
        run("stereo-flights", **files)
    assert_good(
        run("stereo-flights", **files, calibration__width=1280, calibration__height=720).score(chamber(), rigid=False)
    )


@pytest.mark.parametrize(
    ("degrees", "said"), [(0.12, "px apart in height"), (0.35, "Calibrate again"), (2, "Calibrate again")]
)
def test_a_camera_that_tipped_since_its_calibration(run, chamber, tmp_path, degrees, said):
    turn = cv2.Rodrigues(np.radians([degrees, 0, 0]))[0]
    files = inputs(chamber()) | {"calibration": calibration(chamber(), tmp_path / "old.yml", R=lambda was: turn @ was)}
    if degrees < 0.2:
        result = run("stereo-flights", **files)
        assert said in " ".join(result.summary["notes"]) and result.summary["offset_s"] == 0
        assert_good(result.score(chamber(), rigid=False))
    else:
        with pytest.raises(Refused, match=said):
            run("stereo-flights", **files)


def test_a_bump_while_filming_is_named_and_the_time_before_it_can_be_used(run, chamber, tmp_path):
    bumped = refilmed(
        tmp_path / "right.mp4", lambda film: (np.roll(one, 3 * (n > 85), 1) for n, one in enumerate(film))
    )
    with pytest.raises(Refused) as refusal:
        run("stereo-flights", **inputs(chamber()) | {"right": bumped})
    assert re.search(r"right was moved by [23] px at about 1\.[4-7] s", str(refusal.value))
    assert len(run("stereo-flights", **inputs(chamber()) | {"right": bumped}, end_s=1.3)["flights"]) == 2


@pytest.mark.parametrize("method", ["auto", "ardakani", "markers"])
def test_no_animal_gives_no_paths(run, chamber, method):
    result = run("stereo-flights", **inputs(chamber(bats=0, noise=6, frames=70)), method=method)
    assert result.summary["paths"] == 0 and result["paths"].columns[:5] == ["path", "time_s", "x", "y", "z"]


def test_corrections(run, chamber, tmp_path):
    one, other = SMALL.truth_paths().filter(pl.col("time_s").is_between(0.995, 1.005)).iter_rows(named=True)
    text = "action,camera,time_s,u,v\n"
    text += (
        f"split,left,1.001,{one['left_u']},{one['left_v']}\nremove,right,1.001,{other['right_u']},{other['right_v']}\n"
    )
    result = run("stereo-flights", **inputs(chamber()), left__corrections=write(tmp_path / "edits.csv", text))
    assert result["flights"]["start_s"].to_list() == approx([0.1, 1.001], abs=0.02)
    assert result["paths"].filter(path="path2").row(0, named=True)["z"] == approx(one["z"], abs=0.06)


def test_stages_that_cannot_go_together_are_named(run, chamber):
    with pytest.raises(Refused, match="needs the scene flow"):
        run("stereo-flights", **inputs(chamber()), body="motion", flow="none")


def staged(folder, flyers, **settings):
    """A chamber with these flyers: each a path, when it starts and ends, and its grey."""

    class Staged(Chamber):
        flock = tuple(
            Flyer(f"bat{n}", *when, path, grey, bat_shape(0.28), 9 + n) for n, (path, when, grey) in enumerate(flyers)
        )

    return inputs(Staged(**asdict(replace(SMALL, **settings))).write(folder))


def test_a_dropped_frame_is_named(run, chamber, tmp_path):
    dropped = refilmed(tmp_path / "right.mp4", lambda film: (one for n, one in enumerate(film) if n != 70))
    with pytest.raises(Refused, match=r"fall out of step at about 1\.[0-3] s"):
        run("stereo-flights", **inputs(chamber()) | {"right": dropped})


def test_a_level_flight_cannot_set_the_clocks(run, tmp_path):
    def level(times):
        return np.column_stack([3 + 0 * times, 2.5 - 2.5 * times, 1.2 + 0 * times])

    class Gliding(Chamber):
        flock = (Flyer("bat", 0, 9, level, 62, bat_shape(0.28)[1:2]),)

    files = inputs(Gliding(**asdict(replace(SMALL, late_s=0.05))).write(tmp_path))
    with pytest.raises(Refused, match="too straight or too briefly"):
        run("stereo-flights", **files)
    result = run("stereo-flights", **files, offset_s=0.05)
    assert result.summary["offset_s"] == 0.05 and result["paths"]["z"].median() == approx(3, abs=0.05)


def test_one_that_leaves_the_picture_is_not_the_next_that_comes_in(run, tmp_path):
    def out(times):
        return np.column_stack([3 + 0 * times, -3.5 * times, 1.2 + 0.1 * np.sin(6 * times)])

    def back(times):
        return out(1.6 - times) + np.array([0.3, 0, 0.1])

    files = staged(tmp_path, [(out, (0, 0.8), 62), (back, (0.8, 1.7), 62)], frames=100)
    assert len(run("stereo-flights", **files, sync="none")["flights"]) == 2


def test_a_dark_bat_s_shadow_is_left_out(run, tmp_path):
    bat, lamp = SMALL.flock[0].path, np.array([-2, 0.2, 0.8])

    def shadow(times):
        return lamp + (bat(times) - lamp) * 7.5 / (bat(times) - lamp)[:, :1]

    result = run("stereo-flights", **staged(tmp_path, [(bat, (0, 9), 30), (shadow, (0, 9), 50)], wall_grey=(100, 140)))
    assert len(result["flights"]) == 1 and result["paths"]["z"].max() < 5
    assert "shadows of others: 1" in " ".join(result.summary["notes"])


def test_the_specks_of_compression_are_no_animals(run, chamber, tmp_path):
    empty = replace(SMALL, bats=0, noise=2.5, wall_grey=(26, 34), frames=200)
    for camera in empty.rig:
        with av.open(str(tmp_path / f"{camera.name}.mp4"), "w") as file:
            video = file.add_stream("libx264", camera.rate, {"crf": "20", "preset": "veryfast"}, width=640, height=360)
            for picture in empty.pictures(camera):
                file.mux(video.encode(av.VideoFrame.from_ndarray(picture, format="gray")))
            file.mux(video.encode())
    assert run("stereo-flights", **inputs(tmp_path) | {"calibration": chamber() / "stereo.yml"}).summary["paths"] == 0


@pytest.mark.parametrize("method", ["auto", "ardakani"])
def test_paths_go_on_from_one_stretch_of_a_long_video_to_the_next(run, chamber, monkeypatch, method):
    monkeypatch.setattr("wingtrace.vision.detection.STRETCH_FRAMES", 50)
    scene = chamber(late_s=0.29)
    assert_good(run("stereo-flights", **inputs(scene), method=method).score(scene, rigid=False), 3)


def test_videos_that_share_no_time_say_so(run, chamber):
    result = run("stereo-flights", **inputs(chamber()), offset_s=100, sync="none", end_s=1)
    assert result.summary["paths"] == 0 and "They share no time" in " ".join(result.summary["notes"])
