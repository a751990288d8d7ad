"""On a real file system of 240 MB, which holds the data folder and SQLite."""

import os
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

from harness.deployment import Deployment
from tests.helpers import lon_lat_grid, write
from wingtrace.client.connection import ServerError


@pytest.fixture
def cramped(tmp_path):
    """The server runs in a mount namespace of its own; the path leads into that."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    (tmp_path / "data").mkdir()
    mount = f"mount -t tmpfs -o size=240m none '{tmp_path}/data'"
    if os.name != "posix" or subprocess.run(f'{" ".join(private)} "{mount}"', shell=True).returncode:
        pytest.skip("this machine cannot mount a small file system")
    with Deployment(tmp_path) as lab:
        server = lab.serve(launcher=[*private, f'{mount} && exec "$@"', "sh"])
        yield lab, Path(f"/proc/{server.process.pid}/root{lab.data}")


def test_a_full_disk_is_named_and_harms_nothing(cramped, tmp_path):
    lab, disk = cramped
    study = lab.lab().create_study("Cramped")
    small = write(tmp_path / "a.csv", "time,lon,lat\n2021-06-01 10:00,1,2\n2021-06-01 11:00,1,3\n")
    tracks = study.upload_tracks(small)

    (tmp_path / "large.csv").write_bytes(bytes(60 * 10**6))
    with pytest.raises(ServerError, match=r"large\.csv: The server's disk has no room"):
        study.upload_tracks(tmp_path / "large.csv")
    grid = lon_lat_grid(tmp_path / "a.nc", np.arange(1440) / 4, np.arange(720) / 4 - 90, {"a": 1}, hours=range(70))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding.txt", os.urandom(4 * 10**6))
        archive.write(grid, "a.nc")
    with pytest.raises(ServerError, match="disk has no room"):  # the upload fits, and the job does not
        study.upload_grid(tmp_path / "a.zip")

    with pytest.raises(OSError), (disk / "filler").open("wb", buffering=0) as filler:  # by another program
        while True:
            filler.write(bytes(1 << 20))
    with pytest.raises(ServerError, match="disk has no room"):
        study.run("fixes", tracks=tracks)
    with pytest.raises(ServerError, match="disk has no room"):
        tracks.tables.save("fixes", tmp_path / "out.csv")
    with pytest.raises(ServerError, match="disk has no room"):
        for _ in range(10_000):
            study.edits.label("a", "2021-06-01", "2021-06-02", "rest")
    assert len(study.datasets()) == 1

    (disk / "filler").unlink()
    assert study.run("fixes", tracks=tracks).wait().tables["fixes"]["lat"].tolist() == [2, 3]
    assert [dataset.id for dataset in study.datasets()] == [tracks.id]
