import json

import cv2
import numpy as np
import polars as pl
import pytest
import yaml

from tests.helpers import shared, write
from tests.vision.files_helpers import read
from wingtrace.analysis.sorting import sort_sources
from wingtrace.cli.main import main
from wingtrace.errors import InputError, Question
from wingtrace.tables.sources import local_sources, unpack
from wingtrace.vision.equipment import cameras_for
from wingtrace.vision.files.options import RigOptions
from wingtrace.vision.files.rigs import read_rig
from wingtrace.vision.files.stereo_rigs import stereo_yaml

TURN = np.array([[0.02], [-0.08], [0.01]])
PAIR = {
    "M1": np.array([[900.0, 0, 630], [0, 905, 365], [0, 0, 1]]),
    "D1": np.array([[-0.2, 0.05, 0.001, -0.002, 0.01]]),
    "M2": np.array([[910.0, 0, 655], [0, 912, 350], [0, 0, 1]]),
    "D2": np.array([[-0.18, 0.04, 0, 0.001, 0]]),
    "R": cv2.Rodrigues(TURN)[0],
    "T": np.array([[-0.4], [0.01], [0.02]]),
}
POINTS = np.random.default_rng(0).uniform([-0.6, -0.4, 2], [0.6, 0.4, 4], (20, 3))
PIXELS = np.array(
    [
        cv2.projectPoints(POINTS, turn, shift, PAIR[f"M{n}"], PAIR[f"D{n}"])[0].reshape(-1, 2)
        for n, turn, shift in [(1, np.zeros(3), np.zeros(3)), (2, TURN, PAIR["T"])]
    ]
)


def stored(path, values=PAIR):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key, value in values.items():
        storage.write(key, value)
    storage.release()
    return path


def is_the_pair(rig):
    assert ([camera.name for camera in rig.cameras], rig.up) == (["left", "right"], "-y")
    return np.abs([camera.project(POINTS) for camera in rig.cameras] - PIXELS).max() < 1e-6


def kinds(*files):
    return sorted((kind, len(group)) for kind, group in sort_sources(local_sources(files)))


@pytest.mark.parametrize("ending", ["yml", "xml", "json"])
@pytest.mark.parametrize(
    "names",
    [
        "M1 D1 M2 D2 R T",
        "K0 D0 K1 D1 rot trans",
        "cameraMatrix1 distCoeffs1 cameraMatrix2 distCoeffs2 R T",
        "K_left D_left K_right D_right rotation_matrix translation_vector",
        "mtxL distL mtxR distR Rot Trns",
        "left_camera_matrix left_distortion right_camera_matrix right_distortion R T",
    ],
)
def test_opencv_s_own_files(tmp_path, ending, names):
    path = stored(tmp_path / f"pair.{ending}", dict(zip(names.split(), PAIR.values(), strict=True)))
    assert is_the_pair(read("rig", path))
    assert kinds(path) == [("rig", 1)]


def test_intrinsics_and_extrinsics(tmp_path):
    lenses = stored(tmp_path / "intrinsics.yml", {key: PAIR[key] for key in ("M1", "D1", "M2", "D2")})
    pose = stored(tmp_path / "extrinsics.yml", {"R": TURN, "T": PAIR["T"], "R1": np.eye(3), "P1": np.eye(3, 4)})
    assert is_the_pair(read("rig", lenses, pose))
    assert (kinds(tmp_path), kinds(lenses)) == ([("rig", 2)], [("lenses", 1)])
    for half, message in [(lenses, "no R"), (pose, "not two lenses")]:
        with pytest.raises(InputError, match=message):
            read("rig", half)


def test_an_archive_of_numpy_s_with_a_pickle_and_a_shape_as_its_size(tmp_path):
    np.savez(tmp_path / "pair.npz", **PAIR, image_size=(720, 1280), views=np.array([{}]), map=np.zeros((9, 9)))
    sources = unpack(local_sources([tmp_path / "pair.npz"]), tmp_path)
    rig = read_rig(sources, RigOptions())
    assert is_the_pair(rig)
    assert (rig.sized, rig.cameras[0].lens.width) == (True, 1280)
    assert [kind for kind, _ in sort_sources(sources)] == ["rig"]


def test_nested_json(tmp_path):
    lists = {key: value.tolist() for key, value in PAIR.items()}
    sides = {side: {"K": lists[f"M{n}"], "dist": lists[f"D{n}"]} for n, side in [(2, "right"), (1, "left")]}
    path = write(tmp_path / "pair.json", json.dumps(sides | {"stereo": {"R": lists["R"], "T": lists["T"]}}))
    assert is_the_pair(read("rig", path))


def test_ros(tmp_path):
    found = cv2.stereoRectify(*list(PAIR.values())[:4], (1280, 720), PAIR["R"], PAIR["T"])
    for n, side in enumerate(["left", "right"]):
        matrices = {"camera_matrix": PAIR[f"M{n + 1}"], "distortion_coefficients": PAIR[f"D{n + 1}"]}
        matrices |= {"rectification_matrix": found[n], "projection_matrix": found[n + 2]}
        document = {key: {"data": value.ravel().tolist()} for key, value in matrices.items()}
        write(tmp_path / f"{side}.yaml", yaml.dump(document | {"image_width": 1280, "image_height": 720}))
    assert is_the_pair(read("rig", tmp_path / "right.yaml", tmp_path / "left.yaml"))
    assert (kinds(tmp_path), kinds(tmp_path / "left.yaml")) == ([("rig", 2)], [("lenses", 1)])
    with pytest.raises(InputError, match="Give both"):
        read("rig", tmp_path / "right.yaml")


def test_shared_files():
    kitti = read("rig", shared("data/video/kitti-2012/calib/000027.txt"))
    assert cameras_for(["left", "right"], [(1241, 376)] * 2, kitti)[1].position == pytest.approx(
        (0.537, 0, 0), abs=1e-3
    )
    path = shared("data/video/stereo/stereo.yml")
    assert read("rig", path).notes[0].startswith("The cameras are 0.3 m apart")
    assert list(read("lenses", path, width=1280, height=720).lenses) == ["1", "2"]


def test_units(tmp_path):
    path = stored(tmp_path / "pair.yml", PAIR | {"T": 1000 * PAIR["T"]})
    with pytest.raises(Question, match=r"400\.6 apart.*baseline_m"):
        read("rig", path)
    assert is_the_pair(read("rig", path, unit="mm"))
    assert is_the_pair(read("rig", path, baseline_m=np.linalg.norm(PAIR["T"])))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"T": np.zeros(3)}, "no baseline"), ({"R": 2 * np.eye(3)}, "not a rotation"), ({"D1": np.ones(4)}, "model")],
)
def test_refusals(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read("rig", stored(tmp_path / "pair.yml", PAIR | change))


def test_the_size_comes_from_the_video_only_if_it_fits(tmp_path):
    def focal(size, **options):
        lens = cameras_for(["left", "right"], [size] * 2, read("rig", stored(tmp_path / "p.yml"), **options))[0].lens
        assert (lens.width, lens.height) == size
        return lens.fx, lens.fy

    assert focal((1280, 720)) == (900, 905)
    assert focal((640, 720)) == focal((640, 720), width=1280, height=720) == (450, 905)
    assert focal((640, 360), width=1280, height=720) == (450, 452.5)
    for size in [(640, 360), (1920, 1080), (1280, 960)]:
        with pytest.raises(InputError, match=r"about 1286 by 716.*calibration\.width="):
            focal(size)


def test_opencv_reads_what_is_written(tmp_path):
    rig = read("rig", stored(tmp_path / "in.yml"), width=1280, height=720)
    (path := tmp_path / "out.yml").write_bytes(stereo_yaml(rig))
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    assert all(np.allclose(storage.getNode(key).mat(), value) for key, value in PAIR.items())
    assert read("rig", path).cameras[1].lens == rig.cameras[1].lens


def test_flights_and_exports_level_the_pair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = [f"rig={stored(tmp_path / 'pair.yml')}", "rig.width=1280", "rig.height=720"]
    rise = np.linspace([0, 0.4, 3], [0, -0.4, 3], 30)
    rows = [
        (frame, camera.name, "bat", *pixel)
        for camera in read("rig", tmp_path / "pair.yml").cameras
        for frame, pixel in enumerate(camera.project(rise))
    ]
    pl.DataFrame(rows, ["frame", "camera", "point", "u", "v"], orient="row").write_csv("seen.csv")
    assert main(["run", "flights", "detections=seen.csv", "detections.fps=30", *given, "--out", "flown"]) == 0
    flown = pl.read_csv("flown/paths.csv")["x", "y", "z"].to_numpy()
    assert flown[-1] - flown[0] == pytest.approx([0, 0, 0.8], abs=0.005)
    pl.DataFrame(rise, ["x", "y", "z"]).with_columns(time_s=np.arange(30) / 30).write_csv("own.csv")
    assert main(["run", "export-paths", "paths=own.csv", *given, "--out", "dlt"]) == 0
    assert pl.read_csv("dlt/paths_xyzpts.csv").to_numpy() == pytest.approx(flown, abs=0.005)
    assert (tmp_path / "dlt/dltCoefs.csv").read_text() == (tmp_path / "flown/dltCoefs.csv").read_text()
