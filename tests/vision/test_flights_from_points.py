"""Simulated 2D points, which need no rendering and so can span an hour."""

import numpy as np
from pytest import approx

from tests.vision.test_flights import assert_good
from wingtrace.demo.cave import Scene
from wingtrace.vision.files.lenses import lenses_json
from wingtrace.vision.smoothing import local_fit


def sighted(folder, **settings):
    scene = Scene(size=(1920, 1080), **settings)
    scene.sightings().select("camera", "frame", "u", "v").write_csv(folder / "points.csv")
    (folder / "lenses.json").write_bytes(lenses_json(scene.lenses()))
    for name in ("distances", "truth_paths", "truth_cameras"):
        getattr(scene, name)().write_csv(folder / f"{name}.csv")
    return {
        "detections": folder / "points.csv",
        "detections__fps": 60,
        "lenses": folder / "lenses.json",
        "distances": folder / "distances.csv",
    }


def test_clocks_that_drift_are_followed_to_bats_an_hour_later(run, tmp_path):
    result = run("flights", **sighted(tmp_path, pause_s=3600, drift_ppm=(0, 40, -25), moths=0, light_s=6, missed=0.05))
    assert_good(result.score(tmp_path))
    assert result["cameras"]["drift_ppm"].to_list() == approx([0, 40, -25], abs=0.2)


def test_orange_s_smoothing_is_an_option_and_the_stated_error_is_of_the_true_size(run, tmp_path):
    given = sighted(tmp_path, pixel_noise=1, lens_error=0, tape_error_m=0, light_s=6, cameras=4)
    results = {name: run("flights", **given, smoothing=name) for name in ("quadratic", "lowess", "none")}
    errors = {name: result.score(tmp_path)["median_error_cm"] for name, result in results.items()}
    assert errors["quadratic"] < min(errors["lowess"], errors["none"])
    for name in ("quadratic", "none"):
        assert 0.5 < 100 * results[name]["paths"]["error_m"].median() / errors[name] < 2.5


def test_speed_and_curvature_of_a_helix():
    time = np.arange(200) / 60
    places = np.column_stack([2 * np.cos(2 * time), 2 * np.sin(2 * time), time])
    motion = local_fit(np.tile(np.eye(3), (200, 1, 1)), places, 2, 10.8)[0][20:-20]
    velocity, acceleration = motion[:, 1] * 60, motion[:, 2] * 3600
    speed = np.linalg.norm(velocity, axis=1)
    assert speed == approx(np.sqrt(17), rel=0.01)
    assert np.linalg.norm(np.cross(velocity, acceleration), axis=1) / speed**3 == approx(8 / 17, rel=0.02)


def test_first_order_smoothing_is_lowess():
    values, reach = np.random.default_rng(0).normal(size=(40, 3)), 5.0
    lever = np.arange(40) - 20
    weights = np.clip(1 - np.abs(lever / reach) ** 3, 0, None) ** 3
    slope, level = np.polyfit(lever, values, 1, w=np.sqrt(weights))
    assert local_fit(np.tile(np.eye(3), (40, 1, 1)), values, 1, reach)[0][20, :2] == approx(
        np.array([level, slope]), abs=1e-5
    )
