"""Distances, 2D points and paths."""

import numpy as np
import polars as pl
import pytest

from tests.helpers import shared, write
from tests.vision.files_helpers import read
from wingtrace.analysis.sorting import sort_sources
from wingtrace.errors import InputError, Question
from wingtrace.tables.sources import local_sources
from wingtrace.vision.names import pair_up

BOTTOM = {"origin": "bottom", "height": 512}


@pytest.mark.parametrize(
    "text",
    [
        "camera_a,camera_b,metres\ncam1,cam2,12.95\ncam1,cam3,5\n",
        "Tape, 3 May\n\nFrom;To;Distance (cm);Who\ncam1;cam2;1295,0;Ai\ncam1;cam3;500;\n",
        "cam1,cam2,12.95\r\ncam1,cam3,5\r\n",
        'cam1,cam2,"12,95"\ncam1,cam3,5\n',
        "cam1\tcam2\t12,95 m\ncam1\tcam3\t5000mm\n",
        "cam1 cam2 12.95\ncam1  cam3  5\n",
        "distance_mm,camera 1,camera 2\n12950,cam1,cam2\n5000,cam1,cam3\n",
        "a,b,distance,unit\ncam1,cam2,12.95,m\ncam1,cam3,500,cm\n",
        "one,other,how far in cm\ncam1,cam2,1295\ncam1,cam3,500\n",
    ],
)
def test_distances_as_people_type_them(tmp_path, text):
    tapes = read("distances", write(tmp_path / "a.csv", text)).tapes
    assert [(one.camera_a, one.camera_b, round(one.metres, 9)) for one in tapes] == [
        ("cam1", "cam2", 12.95),
        ("cam1", "cam3", 5),
    ]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("distances", "a,b,metres\ncam1,cam2,12,95\n", "line 2 has more fields"),
        ("distances", "a,b,metres\ncam1,cam2,far\n", "line 2 has 'far'"),
        ("distances", "a,b,metres\ncam1,cam1,3\n", "line 2 does not name two"),
        ("distances", "cam1,cam2,far\ncam1,cam3,5\n", "line 1 has 'far'"),
        ("distances", "a,b,distance (yd)\ncam1,cam2,3\n", "unit"),
        ("points", "frame,camera,u,v\n0,a,1,2\n1,a,x,2\n", "line 3 has 'x'"),
        ("points", "frame,camera,u,v\n0,a,1,2\n1.5,a,1,2\n", "line 3 has the frame 1.5"),
        ("points", "frame,camera,u,v\n0,a,1,2\n1,,1,2\n", "line 3 has no 'camera'"),
        ("points", "frame,camera,point,u,v\n0,a,tip,1,2\n0,a,tip,3,4\n", "'tip' twice in frame 0"),
        ("points", "frame,x,y,z\n0,1,2,3\n", "it needs a frame and the pixels"),
        ("points", "pt1_cam1_X,pt1_cam1_Y,pt1_cam2_X,pt1_cam2_Y\n1,2,3,4\n1,2\n", "line 3 has 2 fields"),
        ("points", "title\n9\t4\t4\n1\t1\t5.5\n1\t2\t6.5\n", "2 of the 4 entries"),
        ("paths", "path,time_s,x,y\na,0,1,2\na,0,3,4\n", "two positions at 0 s"),
        ("paths", 'path,time_s,x,y\na,0,"1,234",2\na,1,3.5,4\n', "separators of thousands"),
        ("points", 'frame,u,v\n980,1,2\n"1,000",1,2\n', "line 3 has '1,000'"),
        ("paths", "pt1_X,pt1_Y,pt1_Z\n#DIV/0!,1,2\n1,2,3\n", "line 2 has '#DIV/0!'"),
        ("paths", "path,time_s,x,y\na,0,1,2\nTotal,0,1,2\n", "line 3 is a row of totals"),
        ("paths", "path,frame,x,y\na,0,1,2\n", "frame rate is needed"),
        ("paths", "path,time_s,x (px),y (px)\na,0,1,2\n", "unit"),
    ],
)
def test_refusals(tmp_path, kind, text, message):
    with pytest.raises(InputError, match=message):
        read(kind, write(tmp_path / "a.csv", text))


@pytest.mark.parametrize(
    ("file", "options", "points", "cameras", "names"),
    [
        ("ushichka/2018-07-28/wand_xypts.csv", BOTTOM, 466, "123", 2),
        ("ushichka/2018-07-28/background_xypts.csv", BOTTOM, 161, "123", 1),
        ("ushichka/2018-07-28/gravity_xypts.csv", BOTTOM, 81, "123", 1),
        ("ushichka/2018-07-28/detections_35000.csv", {}, 318, ["K1", "K2", "K3"], 0),
        ("ushichka/2018-07-28/detections_97000.csv", {}, 1110, ["K1", "K2", "K3"], 0),
        ("ushichka/2018-08-17/bats_xypts.csv", BOTTOM, 1732, "123", 15),
        ("ushichka/2018-08-17/tracks2d_7000.csv", {}, 6297, "123", 0),
        ("ushichka/2018-08-17/matched_7000.csv", BOTTOM | {"point": "point_id"}, 430, "123", 13),
        ("easywand-sample/wandpts.csv", {"origin": "top", "cameras": 3}, 300, "123", 2),
        ("easywand-sample/bkgdPts.csv", {"origin": "top"}, 30, "123", 1),
        ("turbine-thermal/drone_points.csv", {}, 12036, "12", 1),
        ("svoboda-2010", {}, 3914, "1234", 1),
    ],
)
def test_real_points(file, options, points, cameras, names):
    found = read("points", shared(f"data/video/{file}"), **options)
    assert (len(found.table), found.info.cameras, len(found.info.names)) == (points, list(cameras), names)
    assert found.table.drop("point").null_count().sum_horizontal().item() == 0


def test_the_two_origins_meet_on_real_bats():
    folder = shared("data/video/ushichka/2018-08-17")
    tracked, matched = (
        read("points", folder / "tracks2d_7000.csv"),
        read("points", folder / "matched_7000.csv", **BOTTOM),
    )
    pairs = matched.table.with_row_index().join(tracked.table, ["frame", "camera"])
    apart = (pl.col("u") - pl.col("u_right")).abs() + (pl.col("v") - pl.col("v_right")).abs()
    assert pairs.group_by("index").agg(apart.min())["u"].median() < 0.5


def test_a_surveyed_table_with_times_and_a_file_for_each_camera():
    folder = shared("data/video/turbine-thermal")
    drone = read("points", folder / "drone_points.csv")
    assert (drone.info.surveyed, round(drone.info.fps, 3), drone.table["frame"].max()) == (True, 15, 7185)
    assert drone.table.row(3) == (9, "2", "pt1", 382.14, 463.04, -10.431, -68.332, 33.6)
    cameras = read("points", folder / "detections_cam2.csv", folder / "detections_cam1.csv").info.cameras
    assert (cameras, pair_up(cameras, drone.info.cameras, "It")) == (["detections_cam1", "detections_cam2"], [0, 1])


def test_xypts_in_every_form(tmp_path):
    header = "pt1_cam1_X,pt1_cam1_Y,pt1_cam2_X,pt1_cam2_Y\n"
    body = "NaN,NaN,NaN,NaN\n1.5,2,NaN,NaN\nNaN,NaN,NaN,NaN\n3,4,5,6\n"
    forms = [
        header + body,
        f"{header}-,-,-,-\n{body}",
        f"frame,{header[:-1]},note\n1,１.５,2,,,blurred\n3,3,4,5,6,\n",
        body,
        header.replace("pt1_cam", "Track 1_cam_").lower() + body.replace("NaN", "0"),
        (header + body).replace("NaN", "").replace(",", ";").replace(".", ","),
        "xypts\n4\t4\t6\n2\t1\t1.5\n4\t1\t3\n2\t2\t2\n4\t2\t4\n4\t3\t5\n4\t4\t6\n",
    ]
    for text in forms:
        path = write(tmp_path / "a_xypts.csv", text)
        with pytest.raises(Question, match=r"a_xypts.csv: .*which edge"):
            read("points", path)
        table = read("points", path, origin="bottom", height=10).table
        assert table.drop("point").rows() == [(1, "1", 1.5, 8), (3, "1", 3, 6), (3, "2", 5, 4)]
    offsets = write(tmp_path / "a_offsets.csv", "cam1_offset,cam2_offset\n0,-3\n0,-3\n")
    assert "-3 for camera 2" in read("points", path, offsets, origin="top").info.notes[0]


def test_headerless_columns_can_be_shared_out_in_several_ways():
    with pytest.raises(Question) as asked:
        read("points", shared("data/video/easywand-sample/wandpts.csv"), origin="top")
    assert (asked.value.option, list(asked.value.choices)) == ("cameras", ["2", "3", "6"])


def test_files_of_the_same_cameras_keep_their_points_apart():
    folder = shared("data/video/ushichka/2018-07-28")
    names = read("points", folder / "wand_xypts.csv", folder / "gravity_xypts.csv", **BOTTOM).info.names
    assert names == ["gravity_xypts pt1", "wand_xypts pt1", "wand_xypts pt2"]
    with pytest.raises(InputError, match="the same frames of camera K1"):
        read("points", *folder.glob("detections*"))


def test_a_selfcal_folder_with_lenses(tmp_path):
    write(tmp_path / "points.dat", "1 2\n3 4\n1 1\nnan 6\nnan 8\nnan 1\n")
    write(tmp_path / "IdMat.dat", "1 0\n0 1\n")
    write(tmp_path / "Res.dat", "640 480\n752 480\n")
    for number in (1, 2):
        terms = f"K11 = {number}00\nK22 = 500\nK13 = 320\nK23 = 240\n\nkc1 = -0.3\nkc2 = 0.1\nkc3 = 0\nkc4 = 0.002\n"
        write(tmp_path / f"basename{number}.rad", terms)
    found = read("points", tmp_path)
    assert found.table.rows() == [(0, "1", "pt1", 1, 3), (1, "2", "pt1", 6, 8)]
    lens = found.info.lenses["2"]
    assert (lens.fx, lens.width, lens.distortion) == (200, 752, (-0.3, 0.1, 0, 0.002))


def test_spreadsheets(tmp_path):
    def sheet(**columns):
        pl.DataFrame(columns).write_excel(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    assert read("distances", sheet(camera_a=[1], camera_b=[2], cm=[350])).tapes[0].metres == 3.5
    assert read("points", sheet(frame=[4], camera=[2], u=[1.5], v=[3])).table.rows() == [(4, "2", None, 1.5, 3)]
    clicked = sheet(pt1_X=[1, None, 4], pt1_Y=[2, None, 5], pt1_Z=[3, None, 6])
    assert read("paths", clicked, fps=2).table.rows() == [("pt1", 0, 1, 2, 3, 0), ("pt1", 1, 4, 5, 6, 2)]


def test_real_paths():
    sizes = {"group_open": 121, "group_obstacles": 100, "lone_open": 37, "lone_obstacles": 41, "pairs": 20, "paths": 14}
    found = {file.stem: read("paths", file).table for file in shared("data/paths").glob("*/*.csv")}
    assert {name: table["path"].n_unique() for name, table in found.items()} == sizes
    assert found["pairs"].columns == ["path", "time_s", "x", "y", "pair"]
    assert read("paths", shared("data/paths/gray-bats")).table["path"].n_unique() == 299
    folder = shared("data/video/ushichka/2018-08-17")
    clicked = read("paths", *folder.glob("bats_*"), fps=25).table
    ours, theirs = (
        table.sort("time_s", "x")["time_s", "x", "y", "z"].to_numpy() for table in (clicked, found["paths"])
    )
    assert np.abs(ours - theirs).max() < 1e-4


def test_units_frames_and_other_columns_of_paths(tmp_path):
    path = write(tmp_path / "a.csv", "Track;Frame;X;Y;pair;mass\n007;2;10,5;20;01;9,5\n007;1;0;0;01;9,5\n007;3;;;01;\n")
    assert read("paths", path, fps=50, unit="cm").table.rows() == [
        ("007", 0.02, 0, 0, 1, "01", 9.5),
        ("007", 0.04, 0.105, 0.2, 2, "01", 9.5),
    ]
    path = write(tmp_path / "b.csv", "time (ms),x_mm,y_mm,z_mm\n500,1000,2000,3000\n")
    assert read("paths", path).table.rows() == [("b", 0.5, 1, 2, 3)]


def test_dropped_files_are_sorted_by_their_look(tmp_path):
    files = {
        "recording": dict.fromkeys(["GX010001.MP4", "GX010001.THM", "GL010001.LRV", "b.mov"], "\0"),
        "photos": dict.fromkeys(["1.JPG", "2.png"], "\0"),
        "lenses": {"a.json": '{"fx": 1}', "b.yml": "%YAML:1.0\ncamera_matrix: !!opencv-matrix"},
        "rig": {"r.json": '{"cameras": [{"name": "1", "lens": {"fx": 1}}]}'},
        "distances": {"d.csv": "camera_a,camera_b,metres\n1,2,3\n"},
        "points": {"c1.csv": "frame,x,y\n1,2,3\n", "c2.csv": "frame,x,y\n1,2,3\n"},
        "paths": {"p.csv": "path,time_s,x,y,z\na,0,1,2,3\n"},
        "sensors": {"s.csv": "time,x,y,z\n2021-06-01 10:00,1,2,3\n"},
        "shapes": {"area.json": '{"type": "FeatureCollection", "features": [{"properties": {"fx": 1}}]}'},
        "tracks": {
            "t.csv": "path,frame,time,lon,lat,x,y\na,1,2021-06-01 10:00,1,2,3,4\n",
            "utm.csv": "path,time,x,y\na,2021-06-01 10:00,500000,4000000\n",
            "camera tag.csv": "id,camera,frame,time,x,y\na,on,1,2021-06-01 10:00,500000,4000000\n",
        },
    }
    for name, text in (pair for group in files.values() for pair in group.items()):
        write(tmp_path / name, text)
    found = sorted(
        (kind, sorted(one.path.name for one in group)) for kind, group in sort_sources(local_sources([tmp_path]))
    )
    assert found == sorted((kind, sorted(group)) for kind, group in files.items())


def test_real_folders_are_sorted():
    def kinds(folder):
        return sorted(
            (kind, len(group)) for kind, group in sort_sources(local_sources([shared(f"data/video/{folder}")]))
        )

    assert kinds("svoboda-2010") == [("points", 3)]
    assert kinds("easywand-sample") == [("lenses", 1), ("points", 1), ("points", 1)]
    assert kinds("ushichka/2018-08-17") == [("paths", 2), ("points", 1), ("points", 1), ("points", 2), ("rig", 1)]
