"""A tiny, a usual and a tenfold input for each analysis. A Path among the values is an input's file or folder."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.data import SHARED, write_weather
from benchmarks.measure import analyse
from wingtrace.analysis.catalogue import catalogue
from wingtrace.demo.cave import Scene
from wingtrace.demo.chamber import Chamber
from wingtrace.demo.followers import Followers
from wingtrace.trajectory.read import read_tracks

SIZES = ("tiny", "usual", "tenfold")
Cases = dict[str, dict[str, Any]]
_VIDEO = SHARED / "data/video"


def cases(folder: Path, size: str) -> Cases:
    folder.mkdir()
    return _of_tracks(folder, size) | _of_paths(folder, size) | _of_cameras(folder, size)


def _of_tracks(folder: Path, size: str) -> Cases:
    """Masked boobies, with made-up sexes and labels, under simulated weather."""
    fixes = read_tracks(next(SHARED.glob("data/tracks/masked_booby_st_helena/*.gz"))).fixes.filter(flag="")
    bird = pl.col("individual").rank("dense")
    fixes = fixes.select(
        "individual", "time", "lon", "lat", sex=bird % 2, label=pl.when(bird % 4 == 0).then(pl.col("speed_ms") > 3)
    )
    if size == "tiny":
        fixes = fixes.filter(bird <= 8).group_by("individual", maintain_order=True).head(1500)
    if size == "tenfold":
        fixes = pl.concat(
            fixes.with_columns(pl.col("lon") + copy / 50, individual=f"{copy} " + pl.col("individual"))
            for copy in range(10)
        )
    fixes.write_csv(tracks := folder / "tracks.csv")
    area = {"type": "Polygon", "coordinates": [[[-6.2, -16.4], [-5.5, -16.4], [-5.5, -15.5], [-6.2, -16.4]]]}
    (shapes := folder / "area.geojson").write_text(json.dumps(area), encoding="utf-8")
    analyse("train-movement", folder, tracks=tracks, steps=100)
    more: Cases = {
        "annotate": {"grids": write_weather(fixes, folder, 6)},
        "inside": {"shapes": shapes},
        "topics": {"topics": 2},
        "train-movement": {"steps": 100},
        "forecast": {"model": folder / "model"},
        "simulate": {"model": folder / "model", "count": {"tiny": 3, "usual": 100, "tenfold": 1000}[size], "hours": 24},
    }
    names = [
        name for name, one in catalogue().items() if "tracks" in one.parameters.input_kinds() and name != "leadership"
    ]
    return {name: {"tracks": tracks} | more.get(name, {}) for name in names}


def _of_paths(folder: Path, size: str) -> Cases:
    Followers(pairs={"tiny": 4, "usual": 20, "tenfold": 200}[size]).paths(7).with_columns(
        (pl.col("time_s") * 60).round() / 60
    ).write_csv(paths := folder / "paths.csv")
    return {
        "leadership": {"paths": paths},
        "passes": {"paths": paths, "x_m": 3, "forward_x": 1},
        "export-paths": {"paths": paths},
    }


def _of_cameras(folder: Path, size: str) -> Cases:
    """There is no tenfold footage, which would take longer to render than all the rest takes to run."""
    if size == "tenfold":
        return {}
    cave, stereo, photos = _VIDEO / "cave", _VIDEO / "stereo", _VIDEO / "gopro-chessboard"
    points = _VIDEO / "svoboda-2010"
    if size == "tiny":
        for own in (cave := folder / "cave", stereo := folder / "stereo", few := folder / "photos"):
            own.mkdir()
        Scene(seed=7).write(cave)
        Chamber(seed=7).write(stereo)
        for photo in np.array(sorted(photos.iterdir()))[::4]:
            shutil.copy(photo, few)
        photos = few
    return {
        "flights": {
            "videos": sorted(cave.glob("*.mp4")),
            "lenses": cave / "lenses.json",
            "distances": cave / "distances.csv",
        },
        "stereo-flights": {
            "left": stereo / "left.mp4",
            "right": stereo / "right.mp4",
            "calibration": stereo / "stereo.yml",
        },
        "calibrate-lens": {"photos": photos},
        "calibrate-rig": {"points": points},
    }
