import numpy as np
import polars as pl
import pytest
from scipy.spatial.transform import Rotation

from tests.helpers import shared, write
from tests.vision.files_helpers import read
from wingtrace.cli.main import main
from wingtrace.errors import InputError, Question
from wingtrace.vision.files.dlt import camera_profile, dlt_coefficients
from wingtrace.vision.lens import Lens
from wingtrace.vision.rig import Camera, Rig

THERMAL = {"origin": "bottom", "width": 640, "height": 512}
LENS = Lens(width=1280, height=720, fx=900, fy=905, cx=650, cy=340, distortion=(-0.2, 0.05, 0.003, -0.002, 0.01))
PLACES = np.random.default_rng(0).uniform(-1, 1, (20, 3))


def rig_of(lens=LENS, shift=(0, 0, 0)):
    turns = Rotation.from_rotvec([[0.1, 0.4, 0], [-0.2, -0.3, 0.1]]).as_matrix()
    return Rig(
        cameras=[
            Camera(name=str(n + 1), lens=lens, position=-6 * turn[2] + shift, rotation=turn.tolist())
            for n, turn in enumerate(turns)
        ]
    )


def linear_dlt(rig, points):
    """As DLTdv triangulates, from nothing but the rig's cameras."""
    rows = []
    for (frame, point), seen in points.table.group_by("frame", "point"):
        equations = []
        for name, u, v in seen["camera", "u", "v"].rows():
            camera = rig.cameras[int(name) - 1]
            ray = camera.lens.rays([u, v])[0]
            pose = np.column_stack([camera.matrix, -camera.matrix @ camera.centre])
            focal = np.array([[camera.lens.fx], [camera.lens.fy]])
            equations += list(focal * (pose[:2] - ray[:2, None] / ray[2] * pose[2]) / pose[2, 3])
        if len(seen) > 1:
            rows.append((point, frame, *np.linalg.lstsq(np.array(equations)[:, :3], -np.array(equations)[:, 3])[0]))
    return pl.DataFrame(rows, ["path", "frame", "x", "y", "z"], orient="row").sort("path", "frame")


def test_real_coefficients_give_dltdv_s_own_3d_points():
    folder = shared("data/video/ushichka/2018-08-17")
    rig = read("rig", folder / "dltCoefs.csv", **THERMAL)
    ours = linear_dlt(rig, read("points", folder / "bats_xypts.csv", **THERMAL))["x", "y", "z"].to_numpy()
    theirs = read("paths", folder / "bats_xyzpts.csv", fps=25).table["x", "y", "z"].to_numpy()
    assert len(ours) == 606
    assert np.abs(ours - theirs).max() < 1e-6
    assert all(camera.lens.shows(camera.project(ours)).mean() > 0.8 for camera in rig.cameras)
    again = np.loadtxt(dlt_coefficients(rig, "bottom").splitlines(), delimiter=",")
    assert again == pytest.approx(np.loadtxt(folder / "dltCoefs.csv", delimiter=","), rel=1e-9)


def test_real_coefficients_with_a_profile_measure_the_wand(tmp_path):
    folder = shared("data/video/ushichka/2018-07-28")
    refined = enumerate((-0.27875, -0.29141, -0.288), 1)
    profile = write(tmp_path / "p.txt", "".join(f"{n} 526 640 512 320 256 1 {k} 0.1134 0 0 0\n" for n, k in refined))
    rig = read("rig", folder / "dltCoefs.csv", profile, origin="bottom")
    a, b, c = (camera.centre for camera in rig.cameras)
    assert np.linalg.norm([a - b, a - c, b - c], axis=1) == pytest.approx([4.72, 5.20, 3.23], abs=0.005)
    ends = linear_dlt(rig, read("points", folder / "wand_xypts.csv", **THERMAL))
    ends = ends.filter(pl.len().over("frame") == 2, ~(pl.col("frame") + 1).is_in([12, 25, 50, 66, 72, 73, 77, 78]))
    lengths = np.linalg.norm(np.subtract(*np.split(ends["x", "y", "z"].to_numpy(), 2)), axis=1)
    assert (len(lengths), round(lengths.mean(), 3), round(lengths.std(), 3)) == (80, 0.660, 0.006)


def test_the_origin_is_asked_for_and_a_wrong_one_is_noticed():
    path = shared("data/video/ushichka/2018-07-28/dltCoefs.csv")
    with pytest.raises(Question, match="which edge"):
        read("rig", path)
    assert "left-handed" in read("rig", path, **THERMAL | {"origin": "top"}).notes[-1]
    assert "left-handed" not in read("rig", path, **THERMAL).notes[-1]


@pytest.mark.parametrize("origin", ["top", "bottom"])
@pytest.mark.parametrize("shift", [0, 20], ids=["origin in view", "origin behind"])
def test_a_rig_returns_through_coefficients_and_a_profile(tmp_path, origin, shift):
    rig, places = rig_of(shift=(0, 0, shift)), PLACES + np.array([0, 0, shift])
    (tmp_path / "coefs.csv").write_bytes(dlt_coefficients(rig, origin))
    (tmp_path / "profile.txt").write_bytes(camera_profile(rig, origin))
    for ours, theirs in zip(read("rig", tmp_path, origin=origin).cameras, rig.cameras, strict=True):
        assert ours.project(places) == pytest.approx(theirs.project(places), abs=1e-6)


def test_what_dlt_files_cannot_hold():
    with pytest.raises(InputError, match=r"cannot describe 1.*origin"):
        dlt_coefficients(rig_of(shift=-rig_of().cameras[0].centre), "top")
    with pytest.raises(InputError, match="1 has a fisheye lens"):
        camera_profile(rig_of(LENS.model_copy(update={"model": "fisheye", "distortion": ()})), "top")


def test_a_result_s_folder_is_a_rig(tmp_path):
    rig_of().save(tmp_path / "out")
    (tmp_path / "out/dltCoefs.csv").write_bytes(dlt_coefficients(rig_of(), "top"))
    write(tmp_path / "out/summary.json", "{}")
    assert read("rig", tmp_path / "out") == rig_of()


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_exported_paths_and_pixels_come_back(tmp_path, suffix):
    source, coefficients = (
        shared("data/paths/ushichka-bats/paths.csv"),
        shared("data/video/ushichka/2018-08-17/dltCoefs.csv"),
    )
    options = [f"rig.{key}={value}" for key, value in THERMAL.items()]
    given = [f"paths={source}", f"rig={coefficients}", *options, "origin=bottom"]
    assert main(["run", "export-paths", *given, "--out", str(tmp_path)]) == 0
    names = dict(pl.read_csv(tmp_path / "points.csv").rows())
    back = read("paths", tmp_path / f"paths_xyzpts.{suffix}", fps=25).table
    renamed, original = (
        back.with_columns(pl.col("path").replace(names)).sort("path", "time_s"),
        read("paths", source).table,
    )
    assert renamed["path", "frame"].equals(original["path", "frame"])
    assert renamed["time_s", "x", "y", "z"].to_numpy() == pytest.approx(original["time_s", "x", "y", "z"].to_numpy())
    rig = read("rig", tmp_path / "dltCoefs.csv", tmp_path / "profile.txt", origin="bottom")
    seen = linear_dlt(rig, read("points", tmp_path / f"paths_xypts.{suffix}", cameras=3, **THERMAL))
    both = seen.join(back, ["path", "frame"])
    assert len(both) > 590
    assert both["x", "y", "z"].to_numpy() == pytest.approx(both["x_right", "y_right", "z_right"].to_numpy(), abs=1e-6)


def test_a_fisheye_s_pixels_fit_the_coefficients_once_undistorted(tmp_path):
    rig_of(LENS.model_copy(update={"model": "fisheye", "distortion": (0.05,)})).save(tmp_path / "rig")
    pl.DataFrame(PLACES, list("xyz")).with_columns(time_s=np.arange(20) / 59.94).write_csv(tmp_path / "a.csv")
    given = [f"paths={tmp_path / 'a.csv'}", f"rig={tmp_path / 'rig'}", "undistorted=true"]
    out = tmp_path / "out"
    assert main(["run", "export-paths", *given, "--out", str(out)]) == 0
    rig = read("rig", out / "dltCoefs.csv", origin="top", width=1280, height=720)
    seen = linear_dlt(rig, read("points", out / "paths_xypts.csv", origin="top"))
    assert seen["x", "y", "z"].to_numpy() == pytest.approx(PLACES, abs=1e-6)
