import cv2
import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.spatial.distance import pdist

from tests.running import Refused
from wingtrace.demo.cave import Scene
from wingtrace.vision.files.lenses import lenses_json
from wingtrace.vision.lens import Lens

SCENE = Scene(size=(1920, 1080), offsets_s=0, readout_s=0, light_s=8, bats=0, moths=0, flash="none")
LIGHT = SCENE.sightings().select("frame", "camera", "u", "v")
THIRD = pl.col("frame") // 20 % 3


@pytest.fixture
def calibrate(run, tmp_path):
    def calibrate(points, scene=SCENE, **more):
        points.write_csv(tmp_path / "points.csv")
        (tmp_path / "lenses.json").write_bytes(lenses_json(scene.lenses()))
        scene.distances().write_csv(tmp_path / "distances.csv")
        return run(
            "calibrate-rig",
            points=tmp_path / "points.csv",
            lenses=tmp_path / "lenses.json",
            distances=tmp_path / "distances.csv",
            **more,
        )

    return calibrate


def assert_placed(result):
    assert pdist(result["cameras"]["x", "y", "z"]) == approx(pdist(SCENE.truth_cameras()["x", "y", "z"]), abs=0.02)


@pytest.mark.parametrize(
    ("model", "terms"),
    [("pinhole", (-0.25, 0.06, 1e-3, -2e-3, 0.01, 0.02, 0.01, 0.003)), ("fisheye", (0.05, 0.01, -0.004, 5e-4))],
)
def test_a_lens_agrees_with_opencv_and_inverts(model, terms):
    lens, points = (
        Lens(model=model, width=1920, height=1080, fx=900, fy=910, cx=950, cy=530, distortion=terms),
        np.random.default_rng(0).uniform([-1, -0.6, 1], [1, 0.6, 2], (200, 3)),
    )
    project = cv2.projectPoints if model == "pinhole" else cv2.fisheye.projectPoints
    expected = project(
        points[:, None],
        np.zeros(3),
        np.zeros(3),
        np.array([[900.0, 0, 950], [0, 910, 530], [0, 0, 1]]),
        np.array(terms),
    )[0][:, 0]
    assert lens.project(points) == approx(expected, abs=1e-8)
    assert lens.rays(expected) == approx(points / np.linalg.norm(points, axis=1, keepdims=True), abs=1e-9)


def test_wrong_points_are_left_out_and_twice_gives_the_same(calibrate):
    wrong = np.random.default_rng(0).random(len(LIGHT)) < 0.15
    points = LIGHT.with_columns(u=np.where(wrong, np.random.default_rng(1).uniform(0, 1920, len(LIGHT)), LIGHT["u"]))
    first, second = calibrate(points), calibrate(points)
    assert_placed(first)
    assert first["cameras"].equals(second["cameras"])
    assert first.summary["reprojection_px"] < 0.3 and 0.75 < first.summary["inlier_share"] < 0.88


def test_cameras_that_hardly_overlap_are_chained_through_another(calibrate):
    hidden = ((pl.col("camera") == "cam1") & (THIRD == 0)) | ((pl.col("camera") == "cam3") & (THIRD != 0))
    assert_placed(calibrate(LIGHT.filter(~hidden | (pl.col("frame") % 97 == 0))))
    assert_placed(calibrate(LIGHT.filter(~hidden)))  # by the tapes alone


def test_a_camera_that_shares_too_little_is_named_with_the_overlaps(calibrate):
    with pytest.raises(
        Refused, match=r"cam3 cannot be placed.*cam1 and cam2 \d{3}; cam1 and cam3 \d; cam2 and cam3 \d\."
    ):
        calibrate(LIGHT.filter((pl.col("camera") != "cam3") | (pl.col("frame") % 100 == 0)))


@pytest.mark.parametrize("fault", ["noise", "out of step"])
def test_a_bad_calibration_is_refused(calibrate, fault):
    noise = np.random.default_rng(0).normal(0, 30, (2, len(LIGHT)))
    faults = {
        "noise": {"u": pl.col("u") + noise[0], "v": pl.col("v") + noise[1]},
        "out of step": {"frame": pl.col("frame") + 12 * (pl.col("camera") == "cam2")},
    }
    with pytest.raises(Refused, match=r"cam\d"):
        calibrate(LIGHT.with_columns(**faults[fault]))


def test_a_level_surface_and_an_origin_set_the_axes(calibrate, tmp_path):
    floor = np.array([[3.0, 0, 0.5], [4, 0.8, 0.5], [2.5, -0.7, 0.5], [4.5, -0.5, 0.5]])
    marks = [
        pl.DataFrame(camera.project(floor, np.zeros(4)), ["u", "v"], orient="row")
        .with_row_index("frame")
        .with_columns(camera=pl.lit(camera.name))
        for camera in SCENE.rig
    ]
    pl.concat(marks).write_csv(tmp_path / "floor.csv")
    cameras = calibrate(LIGHT, plane=tmp_path / "floor.csv", origin=tmp_path / "floor.csv")["cameras"]
    truth = SCENE.truth_cameras()["x", "y", "z"].to_numpy() - floor[0]
    assert cameras["z"].to_numpy() == approx(truth[:, 2], abs=0.03)
    assert np.hypot(cameras["x"], cameras["y"]).to_numpy() == approx(np.hypot(*truth[:, :2].T), abs=0.03)
