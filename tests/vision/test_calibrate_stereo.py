"""All boards here are simulated, but for the corners from OpenCV's samples."""

import json
from dataclasses import replace

import cv2
import numpy as np
import polars as pl
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from harness.board import LENSES, SHIFT, SQUARE_M, TRUTH, TURN, film, pose, render
from tests.helpers import shared
from tests.vision.files_helpers import read
from wingtrace.cli.main import main
from wingtrace.errors import InputError
from wingtrace.vision.boards import Charuco, Chessboard, View
from wingtrace.vision.files.lenses import lenses_json
from wingtrace.vision.lens_fit import fit_lens
from wingtrace.vision.photos import Photo, PhotosInfo
from wingtrace.vision.rig import Rig
from wingtrace.vision.stereo.calibrating import check_lens, check_pair, fit_pair, solve
from wingtrace.vision.stereo.photo_pairs import pairings, two_cameras


def corners(rig=TRUTH, columns=6, rows=4):
    random, grid = np.random.default_rng(0), np.mgrid[:columns, :rows].T.reshape(-1, 2).astype(float)
    pairs = []
    for number in range(14):
        turn, shift = pose(0.61 * number)
        points = np.c_[grid + 1, np.zeros(len(grid))] * SQUARE_M @ turn.T + shift
        pairs.append(
            [View(str(number), grid, one.project(points) + random.normal(0, 0.1, grid.shape)) for one in rig.cameras]
        )
    return pairs


def calibrate(tmp_path, *given):
    assert main(["run", "calibrate-stereo", *given, f"square_m={SQUARE_M}", "--out", str(tmp_path / "out")]) == 0
    return read("rig", tmp_path / "out/stereo.yml"), json.loads((tmp_path / "out/summary.json").read_text())


def assert_is(rig, truth=TRUTH, metres=0.002, degrees=0.3):
    assert rig.cameras[1].position == pytest.approx(truth.cameras[1].position, abs=metres)
    assert Rotation.from_matrix(rig.cameras[1].matrix.T @ truth.cameras[1].matrix).magnitude() < np.radians(degrees)


def test_real_corners():
    table = pl.read_csv(shared("data/video/chessboard-corners/corners.csv")).sort("view", maintain_order=True)
    sides = [
        [
            View(str(name), one["col", "row"].to_numpy(), one["x", "y"].to_numpy())
            for name, one in table.filter(camera=side).group_by("view", maintain_order=True)
        ]
        for side in ("left", "right")
    ]
    lenses = [fit_lens(views, 640, 480).lens for views in sides]
    fixed = fit_pair(list(zip(*sides, strict=True)), lenses, Chessboard(9, 6))
    for fit in (fixed, solve(fixed.pairs, lenses, refine=True)):
        baseline = np.linalg.norm(fit.rig(1).cameras[1].position)
        assert (len(fit.pairs), round(fit.error_px, 2), round(baseline, 2), fit.is_swapped) == (13, 0.22, 3.33, False)


def test_unsynchronised_videos_given_the_wrong_way_round(tmp_path):
    left = film(tmp_path / "a.mp4", [render(TRUTH.cameras[0], time) for time in np.arange(90) / 15], 15)
    right = film(tmp_path / "b.mp4", [render(TRUTH.cameras[1], time) for time in 0.83 + np.arange(120) / 20], 20)
    rig, summary = calibrate(tmp_path, f"left={right}", f"right={left}", "corners=6x4", "model=pinhole")
    assert_is(rig, metres=0.001, degrees=0.15)
    assert summary["offset_s"] == pytest.approx(0.83, abs=0.001)
    assert summary["baseline_m"] == pytest.approx(np.linalg.norm(SHIFT), rel=0.01)
    assert "a stands on the left" in summary["notes"][-1]
    assert rig.sized
    assert rig.cameras[1].lens == read("rig", tmp_path / "out").cameras[1].lens


def test_a_squeezed_side_by_side_video_with_known_lenses(tmp_path):
    both = [np.hstack([render(camera, time) for camera in TRUTH.cameras]) for time in np.arange(10) * 0.61]
    video = film(tmp_path / "both.mp4", [cv2.resize(one, (480, 360), interpolation=cv2.INTER_AREA) for one in both], 2)
    (tmp_path / "lenses.json").write_bytes(lenses_json({"right": LENSES[1], "left": LENSES[0]}))
    rig, _ = calibrate(tmp_path, f"left={video}", "side_by_side=true", f"lenses={tmp_path / 'lenses.json'}")
    assert_is(rig)
    assert rig.cameras[1].lens.fx == 153


def test_charuco_photos_paired_by_number(tmp_path):
    print_ = Charuco("4X4_1000", 7, 5).pattern().generateImage((280, 200))
    (tmp_path / "in").mkdir()
    for camera, missing in zip(TRUTH.cameras, (2, 7), strict=True):
        for number in set(range(14)) - {missing}:
            Image.fromarray(render(camera, number * 0.61, print_)).save(tmp_path / f"in/{camera.name}{number}.png")
    rig, summary = calibrate(tmp_path, f"photos={tmp_path / 'in'}", "model=pinhole")
    assert_is(rig)
    assert "left7.png" in summary["notes"][-2]


@pytest.mark.parametrize("size", [(6, 4), (5, 5)])
def test_any_numbering_an_outlier_a_fisheye_and_a_camera_upside_down(size):
    lenses = [LENSES[0], LENSES[1].model_copy(update={"model": "fisheye"})]
    over = np.diag([-1.0, -1, 1])
    truth, board = Rig.pair(*lenses, over @ TURN, over @ SHIFT), Chessboard(*size)
    pairs = corners(truth, *size)
    for number, pair in enumerate(pairs):
        pair[1] = (board.readings(pair[1]) * 7)[number]
    pairs[3][0] = replace(pairs[3][0], board=pairs[3][0].board * [-1, 1] + [size[0] - 1, 0])
    pairs[5][1] = pairs[9][1]
    pairs[6][1] = replace(pairs[6][1], pixels=pairs[6][1].pixels + 4)
    fit = fit_pair(pairs, lenses, board)
    assert {str(number) for number in range(14)} - {left.name for left, _ in fit.pairs} == {"5", "6"}
    assert_is(fit.rig(SQUARE_M), truth, 0.001, 0.1)


def test_refusals():
    left, right = zip(*corners(), strict=True)
    for second, lenses, message in [
        (right[1:], LENSES, "same moments"),
        (left, LENSES[:1] * 2, "same place"),
        (right[:4], LENSES, "in 4 different poses"),
    ]:
        with pytest.raises(InputError, match=message):
            check_pair(fit_pair(list(zip(left, second, strict=False)), lenses, Chessboard(6, 4)), "")
    with pytest.raises(InputError, match="given lens misses"):
        check_lens(LENSES[0].model_copy(update={"fx": 150}), left)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("/1_R.png /2_R.png /3_R.png /02_L.png /03_L.png", [[(3, 1), (4, 2)]]),
        ("/cam1_1.png /cam1_2.png /cam2_1.png /cam2_2.png", [[(0, 2), (1, 3)]]),
        ("a/GOPR31.JPG a/GOPR32.JPG b/GOPR32.JPG b/GOPR33.JPG", [[(1, 2)], [(0, 2), (1, 3)]]),
    ],
)
def test_photo_names(names, expected):
    files = [name.split("/") for name in names.split()]
    photos = [Photo(camera=folder, name=name, width=1, height=1) for folder, name in files]
    info = PhotosInfo(photos=photos, cameras=sorted({folder for folder, _ in files}), notes=[])
    assert pairings(info, list(two_cameras(info).values())) == expected
