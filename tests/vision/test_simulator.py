import json
from dataclasses import replace

import av
import cv2
import numpy as np
import polars as pl
import pytest

from wingtrace.demo.cave import Scene

SMALL = Scene(cameras=2, size=(320, 180), fps=(30, 59.94), offsets_s=(0, -0.31), light_s=1, bats=0, moths=0)


def shown(*chapters):
    frames = []
    for path in chapters:
        with av.open(path) as file:
            frames += [np.rot90(f.to_ndarray()[: f.height], f.rotation // 90) for f in file.decode(video=0)]
    return np.array(frames, float)


def bright_spot(picture, walls):
    weights = ((picture - walls) / (255 - walls)).clip(0.3) - 0.3
    return np.array([(weights * axis).sum() for axis in np.indices(picture.shape)[::-1]]) / weights.sum()


@pytest.mark.parametrize("lens", ["fisheye", "pinhole"])
def test_the_light_is_drawn_where_the_written_truth_puts_it(tmp_path, lens):
    scene = replace(SMALL, lens=lens, lens_error=0, readout_s=0.03, drift_ppm=(0, 5000), sound="none")
    frames = shown(scene.write(tmp_path)[1])
    camera = pl.read_csv(tmp_path / "truth_cameras.csv").row(1)
    lens = json.loads((tmp_path / "lenses.json").read_text())["cam2"]
    matrix = np.array([[lens["fx"], 0, lens["cx"]], [0, lens["fy"], lens["cy"]], [0, 0, 1]])
    project = cv2.fisheye.projectPoints if lens["model"] == "fisheye" else cv2.projectPoints
    for frame in range(70, 115, 5):
        spot = bright_spot(frames[frame], frames[0])
        time = camera[4] + frame / 59.94 * 1.005 + (spot[1] / 180 - 0.5) * 0.03
        place = scene.light.path(np.array([time])) - camera[1:4]
        expected = project(place[None], np.array(camera[5:]), np.zeros(3), matrix, np.array(lens["distortion"]))[0]
        assert spot == pytest.approx(expected.ravel(), abs=0.3)


def test_a_faulty_camera_shows_what_its_sightings_say(tmp_path):
    scene = replace(SMALL, upside_down=True, hevc=True, chapters=2, bumped_s=1, stops_s=1.4, pixel_noise=0)
    _, *chapters = scene.write(tmp_path)
    assert chapters == [tmp_path / "cam2/GX010042.MP4", tmp_path / "cam2/GX020042.MP4"]
    frames, seen = shown(*chapters), scene.sightings().filter(camera="cam2")
    assert len(frames) == seen["frame"].max() + 1 == 103
    last, unbumped = seen.row(-1)[3:5], replace(scene, bumped_s=None).sightings().filter(camera="cam2").row(-1)[3:5]
    assert bright_spot(frames[-1], np.median(frames[-20:], axis=0)) == pytest.approx(last, abs=0.4)
    assert np.hypot(*np.subtract(last, unbumped)) > 3


def test_claps_are_heard_after_their_travel(tmp_path):
    for path, camera in zip(SMALL.write(tmp_path), SMALL.rig, strict=True):
        with av.open(path) as file:
            blocks = list(file.decode(audio=0))
        sound = np.concatenate([block.to_ndarray()[0] for block in blocks])
        loud = blocks[0].time + np.flatnonzero(np.abs(sound) > 0.08) / 48_000
        expected = [time + np.linalg.norm(at - camera.position) / 343 - camera.offset_s for time, at in SMALL.claps]
        assert loud[np.diff(loud, prepend=-1) > 0.3] == pytest.approx(expected, abs=3e-4)


def test_a_crowd_flies_at_a_bats_speed_and_is_the_same_each_time():
    scene = Scene(cameras=12, bats=12)
    step = sum(pl.col(axis).diff().over("path") ** 2 for axis in "xyz").sqrt()
    assert scene.truth_paths().select((60 * step).is_between(4, 7).all() & (pl.col("views").min() >= 2)).item()
    assert scene.sightings()["truth"].n_unique() == 14
    assert scene.sightings().equals(replace(scene).sightings())
