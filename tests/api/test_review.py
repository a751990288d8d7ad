import cv2
import numpy as np
import polars as pl
import pytest

from tests.filmed import film
from tests.helpers import shared, write
from wingtrace.demo.cave import Scene
from wingtrace.vision.decoding import opened

SCENE = Scene(cameras=2, size=(480, 270), light_s=0, sound="none", claps_s=(), bats=1, moths=0, chapters=2)
SPLIT = {"action": "split", "camera": "cam1", "time_s": 0.5, "u": 10, "v": 20}


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    return folder, SCENE.write(folder)


@pytest.fixture
def videos(study, footage):
    return f"/api/studies/{study.id}/datasets/{study.upload_videos(footage[0]).id}"


def picture(reply):
    assert reply.headers["content-type"] == "image/jpeg"
    return cv2.imdecode(np.frombuffer(reply.content, np.uint8), cv2.IMREAD_GRAYSCALE).astype(float)


def test_a_frame_is_exact_in_any_order_and_across_chapters(http, videos, footage):
    truth = []
    for path in (path for path in footage[1] if path.parent.name == "cam2"):
        with opened(path) as file:
            truth += [frame.to_ndarray()[:270] for frame in file.decode(video=0)]
    truth, half = np.array(truth, np.float32), len(truth) // 2
    for frame in [half - 2, half - 1, half, half + 1, len(truth) - 1, len(truth) - 2, half + 9, half + 8]:
        shown = picture(http.get(f"{videos}/frame.jpg", params={"camera": "cam2", "frame": frame}))
        assert np.square(truth - shown).mean(axis=(1, 2)).argmin() == frame
    small = picture(http.get(f"{videos}/frame.jpg?camera=cam2&width=160&stretch=true"))
    assert small.shape == (90, 160) and small.std() > 1.5 * truth[0].std()
    times = http.get(f"{videos}/frame-times?camera=cam2&start=0.51&end=0.56").json()
    assert times == {"first": 30, "times": pytest.approx(np.arange(30, 35) / 60, abs=1e-3)}
    assert http.get(f"{videos}/frame.jpg?camera=cam2&frame={len(truth)}").status_code == 404
    assert "It has: cam1, cam2" in http.get(f"{videos}/frame.jpg?camera=cam9").text


def test_a_simulated_bat_is_followed(http, videos):
    truth = SCENE.sightings().filter(camera="cam1", truth=SCENE.flock[0].name).select("frame", "u", "v")
    click = truth.row(len(truth) // 3, named=True)
    answer = http.post(f"{videos}/follow", json={"camera": "cam1", "spots": [click]}).json()
    assert answer["lost"] is None and len(answer["spots"]) == 13
    for spot in answer["spots"]:
        assert (spot["u"], spot["v"]) == pytest.approx(truth.filter(frame=spot["frame"]).row(0)[1:], abs=2.5)
    assert http.post(f"{videos}/follow", json={"camera": "cam1", "spots": [click, click]}).status_code == 422


def test_corrections_keep_their_order_are_undone_by_stroke_and_outlast_an_upload(http, study, videos, footage):
    added = [SPLIT | {"action": "add", "camera": "2", "u": u} for u in range(30)]
    stroke = http.post(f"{videos}/corrections", json=added).json()["stroke"]
    http.post(f"{videos}/corrections", json=[SPLIT])
    listed = http.get(f"{videos}/corrections").json()
    assert [(one["camera"], one["u"]) for one in listed] == [*(("cam2", u) for u in range(30)), ("cam1", 10)]
    for wrong in ({"camera": "cam9"}, {"action": "join"}, {"action": "mask", "outline": "1 2"}):
        assert http.post(f"{videos}/corrections", json=[SPLIT, SPLIT | wrong]).status_code == 422
    http.delete(f"/api/studies/{study.id}/corrections/{stroke}")
    again, other = study.upload_videos(footage[0]), study.upload_videos(footage[0] / "cam1")
    kept = [http.get(f"/api/studies/{study.id}/datasets/{one.id}/corrections").json() for one in (again, other)]
    assert kept == [listed[-1:], []]


def test_corrections_leave_tracks_and_their_results_alone(http, study, videos, tmp_path):
    tracks = study.upload_tracks(write(tmp_path / "a.csv", "time,lon,lat\n2021-06-01 10:00,1,2\n"))
    http.post(f"{videos}/corrections", json=[SPLIT])
    output = http.get(f"/api/studies/{study.id}/jobs/{(job := study.run('fixes', tracks=tracks)).id}?wait_s=30").json()
    assert "edits_corrections" not in job.wait().tables and output["output"]["provenance"]["edits"] == ""


def test_uploaded_paths_open_in_3d(http, study, tmp_path):
    paths = study.upload_paths(write(tmp_path / "p.csv", "path,time_s,x,y,z\na,0,1,2,3\na,1,2,2,3\nb,90,0,0,0\n"))
    review = f"/api/studies/{study.id}/datasets/{paths.id}/review"
    assert [http.get(review).json()[key] for key in ("paths", "end_s", "cameras")] == [2, 90, []]
    assert http.get(f"{review}/paths").json() == [
        {"path": "a", "time_s": [0, 1], "x": [1, 2], "y": [2, 2], "z": [3, 3]}
    ]


def test_a_real_gopro_frame_carries_no_metadata(http, study):
    dataset = study.upload_videos(shared("data/video/gopro-files/max-heromode.mp4"))
    reply = http.get(f"/api/studies/{study.id}/datasets/{dataset.id}/frame.jpg?camera=max-heromode&frame=314")
    assert picture(reply).shape == (480, 848)
    header, markers = reply.content[2:], set()
    while header[1] != 0xDA:
        markers.add(header[1])
        header = header[2 + int.from_bytes(header[2:4]) :]
    assert markers == {0xE0, 0xDB, 0xC0, 0xC4}  # JFIF, the picture's size and its coding tables


def test_a_result_is_drawn_where_its_cameras_saw_it_and_obeys_each_correction(http, study, tmp_path):
    files, rig = film(tmp_path / "cave")
    videos, rig = study.upload_videos(files), study.upload_rig(rig)

    def run(*corrections):
        if corrections:
            study.edits.correct(videos, list(corrections))
        job = study.run("flights", videos=videos, rig=rig, sync="none")
        return job.wait().tables, f"/api/studies/{study.id}/jobs/{job.id}/review"

    def marks(camera, kind):
        return pl.DataFrame(seen[camera][kind]).drop_nulls().with_columns(time_s=pl.col("frame") / 30)

    tables, review = run()
    seen = http.get(f"{review}/sightings?start=0&end=9").json()
    for camera in seen:
        both = marks(camera, "detections").join(marks(camera, "reprojections"), on=["frame", "path"])
        assert len(both) > 10 and (both["u"] - both["u_right"]).abs().median() < 1
    rings = marks("cam1", "reprojections").with_columns(camera=pl.lit("cam1")).to_dicts()
    early, middle, late = (rings[len(rings) * n // 4] for n in (1, 2, 3))
    (curve,) = http.get(f"{review}/epipolar", params=middle).json()["cam2"]
    there = marks("cam2", "reprojections").filter(frame=middle["frame"]).select("u", "v").row(0)
    assert np.linalg.norm(np.array(curve) - there, axis=1).min() < 2
    assert [one["reason"] for one in http.get(f"{review}/doubts").json()] == list(tables["doubts"]["reason"])
    assert http.get(f"{review}/sightings?start=0&end=3600").status_code == 422

    join = early | {"action": "join"} | {f"to_{key}": value for key, value in late.items()}
    moved = early | {"action": "move", "to_u": 7, "to_v": 8}
    mask = {"action": "mask", "camera": "cam3", "outline": "-1 -1 999 -1 999 999 -1 999"}
    tables, _ = run(middle | {"action": "split"}, join, moved, middle | {"action": "delete"}, mask)
    first = tables["detections"].query("camera == 'cam1'").set_index("frame")
    assert (len(tables["flights"]), set(tables["detections"]["camera"])) == (1, {"cam1", "cam2"})
    assert list(first.loc[early["frame"], ["u", "v"]]) == [7, 8] and middle["frame"] not in first.index
    tables, review = run(late | {"action": "remove"})
    assert (http.get(review).json()["paths"], len(tables["edits_corrections"])) == (0, 6)
