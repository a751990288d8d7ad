import json
from functools import cache

import av
import cv2
import numpy as np
import polars as pl
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from tests.helpers import shared
from wingtrace.cli.main import main
from wingtrace.errors import InputError
from wingtrace.tables.sources import local_sources
from wingtrace.vision.boards import Charuco, Chessboard, View, identify
from wingtrace.vision.files.lenses import read_lenses
from wingtrace.vision.files.options import LensOptions
from wingtrace.vision.files.photos import read_photos
from wingtrace.vision.lens import Lens
from wingtrace.vision.lens_fit import fit_lens
from wingtrace.vision.photos import Photos

WIDE = Lens(model="fisheye", width=640, height=480, fx=300, fy=300, cx=325, cy=236, distortion=(0.05, 0.01, 0, 0))
GRID = np.mgrid[:8, :6].T.reshape(-1, 2).astype(float)


def pose(moment, tilt=0.55, sway=0.42):
    """A simulated board of about 9 x 7 squares, waved about. From its own axes to the camera's."""
    aim = Rotation.from_rotvec([0.65 * sway * np.sin(1.7 * moment), 1.25 * sway * np.sin(moment), 0])
    turn = (aim if tilt else Rotation.identity()) * Rotation.from_rotvec(
        tilt * np.array([np.sin(2.3 * moment), np.cos(3.1 * moment), 0.3 * np.sin(moment)])
    )
    return turn.as_matrix(), aim.apply([0, 0, 10.5]) - turn.apply([4.5, 3.5, 0])


def views(moments, noise=0.2, **waving):
    random, found = np.random.default_rng(1), []
    for moment in moments:
        turn, shift = pose(moment, **waving)
        pixels = WIDE.project(np.c_[GRID + 1, np.zeros(48)] @ turn.T + shift)
        found.append(View(f"{moment:.2f}", GRID, pixels + random.normal(0, noise, pixels.shape)))
    return found


@cache
def rays():
    return WIDE.rays(np.mgrid[:640, :480].T.reshape(-1, 2))


def render(print_, moment):
    """`print_` has 40 pixels to a square."""
    turn, shift = pose(moment)
    start, along = -shift @ turn, rays() @ turn
    at = (start[:2] - along[:, :2] * start[2] / along[:, 2:]) * 40 - 0.5
    at = np.where(along[:, 2:] > 0, at, -9).reshape(480, 640, 2).astype("f4")
    padded = cv2.GaussianBlur(np.pad(print_, 40, constant_values=255), (0, 0), 0.8)
    return cv2.remap(padded, at + 40, None, cv2.INTER_LINEAR, borderValue=170)


def worst_miss(lens):
    pixels = np.mgrid[120:521:50, 100:381:40].reshape(2, -1).T
    return np.abs(lens.project(WIDE.rays(pixels)) - pixels).max()


def calibrate(tmp_path, photos, *more):
    assert main(["run", "calibrate-lens", f"photos={photos}", *more, "--out", str(tmp_path / "out")]) == 0
    lenses = read_lenses(local_sources([tmp_path / "out/lenses.json"]), LensOptions()).lenses
    return lenses, json.loads((tmp_path / "out/summary.json").read_text())


def test_real_gopro_photos(tmp_path):
    lenses, summary = calibrate(tmp_path, shared("data/video/gopro-chessboard"), "model=pinhole")
    assert (summary["views"], round(summary["error_px"], 2)) == (30, 0.56)
    lens = lenses["camera"]
    assert [lens.fx, lens.fy, lens.cx, lens.cy] == pytest.approx([559.7, 560.8, 651.2, 498.8], abs=0.2)
    assert "too little of the board: GOPR0055.jpg." in summary["notes"][0]


def test_real_gopro_photos_with_the_other_models():
    files = sorted(shared("data/video/gopro-chessboard").glob("*.jpg"))
    found = [view for file in files if (view := Chessboard(8, 6).find(file.name, cv2.imread(str(file), 0)))]
    assert fit_lens(found, 1280, 960, "rational").error_px < 0.445
    chosen = fit_lens(found, 1280, 960)
    assert (chosen.model, chosen.reach) == ("fisheye", 1)
    assert chosen.error_px < 0.56


@pytest.mark.parametrize(("camera", "error", "focal"), [("left", 0.20, 532.8), ("right", 0.21, 537.5)])
def test_real_corners(camera, error, focal):
    table = pl.read_csv(shared("data/video/chessboard-corners/corners.csv")).filter(camera=camera)
    found = [
        View(str(name), one["col", "row"].to_numpy(), one["x", "y"].to_numpy()) for name, one in table.group_by("view")
    ]
    fit = fit_lens(found, 640, 480)
    assert (len(fit.views), round(fit.error_px, 2), round(fit.lens.fx, 1)) == (13, error, focal)


def test_the_same_corners_give_the_same_lens_in_any_order():
    found = views(np.arange(20) * 0.61)
    assert fit_lens(found, 640, 480).lens == fit_lens(found[::-1], 640, 480).lens


def test_the_sampling_step_does_not_matter():
    video = views([0.0] * 300 + list(np.arange(300) * 0.04))  # it starts with the board held still
    for step in (1, 3, 5):
        fit = fit_lens(video[::step], 640, 480, "fisheye")
        assert fit.error_px == pytest.approx(0.28, abs=0.02)
        assert worst_miss(fit.lens) < 1


def test_a_view_with_wrong_corners_is_left_out():
    found = views(np.arange(20) * 0.61)
    found[4].pixels[8:16] = found[4].pixels[8:16] + np.array([9, -7])
    fit = fit_lens(found, 640, 480)
    assert {view.name for view in found} - {view.name for view in fit.views} == {found[4].name}
    assert worst_miss(fit.lens) < 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"noise": 28}, r"misses the corners by [34]\d\.\d px.*flat, stiff board"),
        ({"sway": 0.1}, "covers .* each edge and corner"),
        ({"tilt": 0, "sway": 0.6}, "faces the same way.*tilted"),
        ({"tilt": 0, "sway": 0}, "seen in 1 different poses"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        fit_lens(views(np.arange(12) * 0.61, **settings), 640, 480)


def test_a_simulated_video_of_a_chessboard(tmp_path):
    print_ = np.kron(np.indices((7, 9)).sum(axis=0) % 2 * 255, np.ones((40, 40))).astype(np.uint8)
    with av.open(tmp_path / "cam2.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 30, width=640, height=480, bit_rate=20_000_000)
        for moment in np.arange(20) * 0.61:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(render(print_, moment), "gray")))
        video.mux(stream.encode())
    lenses, _ = calibrate(tmp_path, tmp_path / "cam2.mp4")
    assert worst_miss(lenses["cam2"]) < 1


def test_simulated_charuco_photos(tmp_path):
    print_ = Charuco("4X4_1000", 9, 7, 0.7).pattern().generateImage((360, 280))
    (tmp_path / "in").mkdir()
    for number in range(14):
        Image.fromarray(render(print_, number * 0.61)).save(tmp_path / f"in/{number}.png")
    lenses, _ = calibrate(tmp_path, tmp_path / "in")
    assert pl.read_csv(tmp_path / "out/lenses.csv")["board"][0].startswith("ChArUco board of 9 x 7 squares, DICT_4X4")
    assert worst_miss(lenses["camera"]) < 2


@pytest.mark.parametrize(
    "board", [("5X5_1000", 5, 7, 0.5, False), ("6X6_1000", 8, 6, 0.8, True), ("4X4_1000", 11, 8, 0.75, False)]
)
def test_a_charuco_board_is_identified(board):
    board = Charuco(*board)
    found = identify([board.pattern().generateImage((900, 900), marginSize=40)])
    assert (str(found), found.legacy) == (str(board), board.legacy)
    assert found.marker == pytest.approx(board.marker, abs=0.03)


def test_pictures_without_a_board(tmp_path, capsys):
    Image.new("L", (64, 48)).save(tmp_path / "dark.png")
    assert main(["run", "calibrate-lens", f"photos={tmp_path / 'dark.png'}", "--out", str(tmp_path / "out")]) == 2
    assert "no chessboard or ChArUco board was found" in capsys.readouterr().err


def test_pictures_are_all_turned_as_most_of_them_ask(tmp_path):
    stored = np.zeros((16, 32), np.uint8)
    stored[:8, :8] = 255
    for number, orientation in enumerate([6, 1, 6]):
        exif = Image.Exif()
        exif[274] = orientation
        Image.fromarray(stored).save(tmp_path / f"{number}.jpg", exif=exif)
    read_photos(local_sources(sorted(tmp_path.glob("*.jpg"))), tmp_path / "out", lambda done: None)
    for number in range(3):
        assert np.array_equal(Photos.load(tmp_path / "out").picture(number) > 128, np.rot90(stored, -1) > 128)
