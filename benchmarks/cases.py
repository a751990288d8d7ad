"""A tiny, a usual and a tenfold input for each analysis. A Path among the values is an input's file or folder."""

import json
import shutil
from pathlib import Path
from typing import Any

import av
import numpy as np
import polars as pl

from benchmarks.data import SHARED, write_weather
from benchmarks.measure import analyse
from harness import board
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
    return (
        _of_tracks(folder, size) | _of_paths(folder, size) | _of_cameras(folder, size) | _of_calibrations(folder, size)
    )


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
    cave, stereo = (_VIDEO / name if size == "usual" else folder / name for name in ("cave", "stereo"))
    if size != "usual":
        for own, simulated, frames in ((cave, Scene(seed=7), 960), (stereo, Chamber(seed=7), 400)):
            own.mkdir()
            if size == "tiny":
                simulated.write(own)
                continue
            for file in (_VIDEO / own.name).iterdir():
                if file.suffix == ".mp4":
                    _ten_times(file, own / file.name, frames)
                else:
                    shutil.copy(file, own)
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
    }


def _ten_times(video: Path, longer: Path, frames: int) -> None:
    """It starts again every so many frames, without being encoded anew. The sound is there once."""
    with av.open(str(longer), "w") as out:
        for turn in range(10):
            with av.open(str(video)) as file:
                streams = (*file.streams.video, *file.streams.audio)
                copies = out.streams if turn else [out.add_stream_from_template(one) for one in streams]
                packets = [one for one in file.demux(streams[:1] if turn else streams) if one.size]
                pictures = [one for one in packets if one.stream_index == streams[0].index]
                keys = [n for n, one in enumerate(pictures) if one.is_keyframe]
                end = max(n for n in [*keys, len(pictures)] if n <= frames)
                for packet in [*pictures[:end], *(one for one in packets if one.stream_index != streams[0].index)]:
                    assert packet.pts is not None and packet.dts is not None
                    later = turn * frames * (pictures[0].duration or 0)
                    packet.pts, packet.dts = packet.pts + later, packet.dts + later
                    packet.stream = copies[packet.stream_index != streams[0].index]
                    out.mux(packet)


def _of_calibrations(folder: Path, size: str) -> Cases:
    (photos := folder / "photos").mkdir()
    for photo in sorted((_VIDEO / "gopro-chessboard").glob("*.[jJ][pP][gG]"))[:: 4 if size == "tiny" else 1]:
        for copy in range(10 if size == "tenfold" else 1):
            (photos / f"{copy} {photo.name}").write_bytes(photo.read_bytes() + bytes(copy))
    (points := folder / "points").mkdir()
    shutil.copy(_VIDEO / "svoboda-2010/Res.dat", points)
    for name in ("points.dat", "IdMat.dat"):
        values = np.loadtxt(_VIDEO / "svoboda-2010" / name)
        np.savetxt(points / name, {"tiny": values[:, ::4], "usual": values, "tenfold": np.tile(values, 10)}[size], "%g")
    times = np.arange({"tiny": 60, "usual": 300, "tenfold": 3000}[size]) / 15
    left, right = (
        board.film(folder / f"{camera.name}.mp4", [board.render(camera, time) for time in times], 15)
        for camera in board.TRUTH.cameras
    )
    return {
        "calibrate-lens": {"photos": photos},
        "calibrate-rig": {"points": points},
        "calibrate-stereo": {"left": left, "right": right, "square_m": board.SQUARE_M},
    }
