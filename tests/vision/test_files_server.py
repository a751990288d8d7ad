"""Every kind through the notebook client, and through a study's archive."""

import pandas as pd
import pytest
from PIL import Image

from tests.helpers import shared, write
from wingtrace.errors import Question


def test_uploads_an_analysis_and_an_archive(server, study, tmp_path):
    folder = shared("data/video/ushichka/2018-08-17")
    for camera, name in (("north", "1.png"), ("south", "2.png")):
        Image.new("L", (8, 8)).save(write(tmp_path / "board" / camera / name, ""))
    assert study.upload_photos(tmp_path / "board").info["cameras"] == ["north", "south"]
    assert study.upload_videos(folder.parent / "2018-07-28/three_views_97000.mp4").info["cameras"][0]["frames"] == 76
    assert len(study.upload_lenses(shared("data/video/cave/lenses.json")).info["lenses"]) == 4
    tapes = pd.DataFrame({"camera_a": ["1"], "camera_b": ["2"], "metres": [3.5]})
    assert study.upload_distances(tapes).info["tapes"][0]["metres"] == 3.5
    assert len(study.upload_points(shared("data/video/svoboda-2010")).tables["points"]) == 3914
    rig = study.upload_rig(folder / "dltCoefs.csv", origin="bottom", width=640, height=512)
    with pytest.raises(Question, match="Set fps"):
        study.upload_paths(folder / "bats_xyzpts.csv")
    paths = study.upload_paths(folder / "bats_xyzpts.csv", fps=25)
    assert len(paths.tables["paths"]) == 606

    study.run("export-paths", paths=paths, rig=rig).wait().save("paths_xypts.csv", tmp_path / "xypts.csv")
    assert pd.read_csv(tmp_path / "xypts.csv").shape == (376, 14 * 6)

    copy = server.lab().import_study(study.export(tmp_path / "study.zip"))
    assert {one.kind: one.info for one in copy.datasets()} == {one.kind: one.info for one in study.datasets()}
