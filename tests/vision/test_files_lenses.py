import json

import cv2
import numpy as np
import pytest

from tests.helpers import shared, write
from tests.vision.files_helpers import read
from wingtrace.errors import InputError, Question

MATRIX = np.array([[800.0, 0, 650], [0, 810, 350], [0, 0, 1]])
RAYS = np.array([[0.3, 0.2, 1], [-0.5, 0.3, 1], [0.1, -0.35, 1]])
STILL = np.zeros(3)


def opencv_file(path, terms, **more):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    values = {"image_width": 1280, "image_height": 720, "camera_matrix": MATRIX, "distortion_coefficients": terms}
    for key, value in (values | more).items():
        storage.write(key, value)
    storage.release()
    return path


def only(lenses):
    (lens,) = lenses.lenses.values()
    return lens


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_opencv_files_project_as_opencv_does(tmp_path, suffix):
    terms = np.array([[-0.2, 0.05, 1e-5, -0.002, 0.01]])
    lens = read("lenses", opencv_file(tmp_path / f"left.{suffix}", terms)).lenses["left"]
    assert lens.project(RAYS) == pytest.approx(cv2.projectPoints(RAYS, STILL, STILL, MATRIX, terms)[0].reshape(-1, 2))
    lens = only(read("lenses", opencv_file(tmp_path / f"wide.{suffix}", terms[:, :4], fisheye_model=1)))
    expected = cv2.fisheye.projectPoints(RAYS[None], STILL, STILL, MATRIX, terms[:, :4].copy())[0]
    assert lens.project(RAYS) == pytest.approx(expected.reshape(-1, 2))


def test_four_terms_could_be_either_model(tmp_path):
    path = opencv_file(tmp_path / "a.yml", np.array([[0.05, 0.01, 0.002, 0]]))
    with pytest.raises(Question, match="four distortion terms"):
        read("lenses", path)
    assert only(read("lenses", path, model="fisheye")).model == "fisheye"


def test_a_script_s_json_has_no_size(tmp_path):
    path = write(tmp_path / "a.json", json.dumps({"mtx": MATRIX.tolist(), "dist": [[0.1, 0, 0, 0, 0]]}), "utf-16")
    with pytest.raises(Question, match="width"):
        read("lenses", path)
    assert only(read("lenses", path, width=1280, height=720)).cy == 350


def test_several_files_are_named_after_themselves(tmp_path):
    for number in (10, 2):
        opencv_file(tmp_path / f"cam{number}.yml", np.full((1, 5), number / 100))
    write(tmp_path / "notes.txt", "Calibrated on Monday")
    assert [(name, one.distortion[0]) for name, one in read("lenses", tmp_path).lenses.items()] == [
        ("cam2", 0.02),
        ("cam10", 0.1),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"cam1": {"fx": 8', "cut short"),
        ('{"cam1": {"fx": 800, "width": 640}}', "height"),
        ('{"fx": 800, "fy": 800, "cx": 1, "cy": 1, "width": 640, "height": 480, "k1": 0.1}', "has 'k1'"),
        ('{"K": [1,0,1,0,1,1,0,0,1], "width": 64, "height": 48}', "no distortion"),
        ('{"fisheye_params": {}, "digital_lens": "gopro_superview"}', "SuperView"),
        ('{"fisheye_params": {}}', "lacks 'calib_dimension'"),
        ("<a><b></a>", "damaged"),
        ("camera,focal\n1,800\n", "holds no lens"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=f"a.txt: .*{message}"):
        read("lenses", write(tmp_path / "a.txt", text))


def test_own_and_gyroflow_files():
    assert read("lenses", shared("data/video/cave/lenses.json")).lenses["cam2"].cx == pytest.approx(951.4008)
    found = read("lenses", shared("data/video/lens-profiles/gyroflow"))
    wide = found.lenses["GoPro_HERO10_Black_Wide_16by9"]
    assert (wide.model, wide.width, round(wide.fx, 1), wide.readout_s) == ("fisheye", 3840, 1796.3, None)
    assert found.lenses["GoPro_HERO5_Black_Wide_NO-EIS_16by9"].readout_s == pytest.approx(0.01668333)
    (note,) = found.notes
    assert "EIS-Y" in note and "stabilisation" in note


def test_argus_modes():
    table = shared("data/video/lens-profiles/argus/GoPro_Hero6_Black.csv")
    with pytest.raises(Question) as asked:
        read("lenses", table)
    assert (asked.value.option, len(asked.value.choices)) == ("mode", 12)
    lens = only(read("lenses", table, mode="1080-narrow"))
    assert (lens.fx, lens.cx, lens.cy, lens.distortion[:2]) == (2005, 960, 540, (-0.2728, 0.1051))
    with pytest.raises(InputError, match="wrong sign"):
        read("lenses", table, mode="2.7k-wide (Fisheye)")


def test_converted_argus_modes_agree_with_other_sources():
    table = shared("data/video/lens-profiles/argus/GoPro_Hero4_Black.csv")
    # The row's inverse polynomial, which the reader does not use, gives the radius for an elevation.
    inverse = [3.928536711933, 25.801577482894, 103.206799918244, 255.378726383932, 880.152554349658, 1032.908332215831]
    lens = only(read("lenses", table, mode="960p-60fps-wide (Fisheye)"))
    angles = np.array([0.2, 0.6, 1.0])
    across = lens.project(np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)]))[:, 0] - lens.cx
    assert across == pytest.approx(np.polyval(inverse, angles - np.pi / 2), abs=0.3)

    lens = only(read("lenses", table, mode="2.7k-wide (CMei)"))
    matrix = np.array([[2473.025, 0, 1349.735], [0, 2473.025, 747.710], [0, 0, 1]])
    terms = np.array([-0.0768333, 0.1031836, 0.00079, 0.0007055])
    rays = lens.rays(cv2.omnidir.projectPoints(RAYS[None], STILL, STILL, matrix, 1.0202515, terms)[0].reshape(-1, 2))
    unit = RAYS / np.linalg.norm(RAYS, axis=1, keepdims=True)
    assert rays @ rays.T == pytest.approx(unit @ unit.T, abs=3e-4)


def test_real_camera_profiles():
    short = read("lenses", shared("data/video/easywand-sample/RGBsetup_profile.txt")).lenses
    assert {name: lens.fy for name, lens in short.items()} == {"1": 2857, "2": 2857, "3": 4000}
    long = shared("data/video/ushichka/2018-07-28/profile.txt")
    with pytest.raises(Question, match="height 320") as asked:
        read("lenses", long)
    lens = read("lenses", long, height=asked.value.example).lenses["3"]
    assert (lens.height, lens.cy, lens.distortion[0]) == (512, 256, -0.3069)


def test_a_profile_from_the_bottom_is_the_same_lens_upside_down(tmp_path):
    path = write(tmp_path / "profile.txt", "1 500 640 480 322 250 1 -0.2 0.1 0.01 0.02 0\n")
    with pytest.raises(Question, match="which edge"):
        read("lenses", path)
    top, bottom = (only(read("lenses", path, origin=origin)) for origin in ("top", "bottom"))
    assert bottom.project(RAYS) == pytest.approx(top.project(RAYS * [1, -1, 1]) * [1, -1] + [0, 480])
