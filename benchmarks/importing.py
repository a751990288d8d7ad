"""Import with kinematics. Each measurement is a fresh process, so that its peak memory is its own."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.data import Data
from benchmarks.measure import Row, best_of, figures_of, peak_bytes, peer
from wingtrace.trajectory.kinematics import geodesics
from wingtrace.trajectory.read import read_tracks


def run(data: Data) -> Iterator[Row]:
    def ours(path: Path) -> dict[str, float]:
        runs = (figures_of(sys.executable, "-m", __name__, path) for _ in range(3))
        return min(runs, key=lambda figures: figures["seconds"])

    def floor() -> None:
        lon, lat = (column.to_numpy() for column in pl.read_csv(data.tracks, try_parse_dates=True)["lon", "lat"])
        geodesics(lon[:-1], lat[:-1], lon[1:], lat[1:])

    once, theirs, least = ours(data.tracks)["seconds"], peer("kinematics", data.tracks)["seconds"], best_of(3, floor)
    beside = f"MovingPandas {theirs:.0f} s: **{theirs / once:.0f}x**. A bare parse and the geodesics: {least:.2f} s"
    yield Row("Import with kinematics, 1.6 million fixes", f"{once:.2f} s", beside, "50x")
    tenfold = ours(data.tenfold)
    figures = f"{tenfold['seconds']:.1f} s, {tenfold['gigabytes']:.1f} GB"
    yield Row(
        "The same, 16 million fixes", figures, f"**{tenfold['seconds'] / once:.1f}x** the time", "12x at most, 4 GB"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        seconds = best_of(1, lambda: read_tracks(sys.argv[1]).save(Path(folder, "tracks")))
    print(json.dumps({"seconds": seconds, "gigabytes": peak_bytes() / 1e9}))
