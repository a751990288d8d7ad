import polars as pl

from wingtrace.demo.chamber import Chamber


def test_a_simulated_side_by_side_video_is_reviewed_stage_by_stage(http, study, tmp_path):
    Chamber(size=(480, 270), frames=70, bats=1).write(tmp_path, side_by_side=True)
    videos, rig = study.upload_videos(tmp_path / "both.mp4"), study.upload_rig(tmp_path / "stereo.yml")
    root, given = f"/api/studies/{study.id}", {"left": videos.id, "calibration": rig.id}
    mask = {"action": "mask", "camera": "both (right)", "outline": "0 0 9 0 0 9"}
    assert http.post(f"{root}/datasets/{videos.id}/corrections", json=[mask]).status_code == 201
    job = study.run("stereo-flights", **given)
    assert list(job.wait().tables["edits_corrections"]["camera"]) == ["both (right)"]

    seen = http.get(f"{root}/jobs/{job.id}/review/sightings").json()
    for marks in (seen["left"], seen["right"]):
        both = pl.DataFrame(marks["detections"]).join(pl.DataFrame(marks["reprojections"]), on=["frame", "path"])
        assert len(both) > 10 and (both["u"] - both["u_right"]).abs().median() < 1
    paths = next(one for one in study.datasets() if one.kind == "paths")
    assert {http.get(f"{root}/{of}/review").json()["up"] for of in (f"jobs/{job.id}", f"datasets/{paths.id}")} == {"-y"}

    def stages(**more):
        return http.get(f"{root}/stages", params=given | {"time_s": 0.9} | more, timeout=120)

    first, second = stages(result=job.id, count=2, method="ardakani").json()
    assert (first["frame"], second["frame"]) == (54, 55) and all(one["used"] for one in first["pictures"])
    left, top, right, bottom = first["focus"]
    ((u, v),) = pl.DataFrame(seen["left"]["reprojections"]).filter(frame=54).select("u", "v").rows()
    assert left - 15 < u < right + 15 and top - 15 < v < bottom + 15 and right - left < 120
    for wrong in ({"count": 6}, {"time_s": 9}, {"body": "motion", "flow": "none"}, {"gamma": 0}):
        assert stages(**wrong).status_code == 422
    assert stages(calibration=videos.id).status_code == 404
