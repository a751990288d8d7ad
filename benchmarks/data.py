"""The benchmarks' inputs: the ABC2018 shearwater fixes, and simulated hourly quarter-degree grids over them."""

import sys
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import command
from harness.deployment import ROOT
from wingtrace.demo.weather import write_grids

SHARED = ROOT.parent / "shared"


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        command(sys.executable, SHARED / "tools/abc_tracks.py", folder)
        self.tracks = folder / "tracks.csv"
        self.labels = folder / "labels.csv"

    @cached_property
    def tenfold(self) -> Path:
        path = self.folder / "tenfold.csv"
        table = pl.scan_csv(self.tracks, infer_schema=False)
        pl.concat(table.with_columns(individual=f"{copy}" + pl.col("individual")) for copy in range(10)).sink_csv(path)
        return path

    @cached_property
    def grids(self) -> list[Path]:
        return write_weather(pl.read_csv(self.tracks, try_parse_dates=True).rename({"timestamp": "time"}), self.folder)


def write_weather(fixes: pl.DataFrame, folder: Path, step_hours: int = 1) -> list[Path]:
    lon, lat = (
        np.arange(np.floor(v.min()), np.ceil(v.max()) + 0.1, 0.25) for v in map(np.asarray, fixes["lon", "lat"])
    )
    start, end = fixes.select(pl.min("time").dt.truncate("1h"), end=pl.max("time")).row(0)
    hours = np.arange(0, (end - start).total_seconds() / 3600 + step_hours, step_hours)
    return write_grids(folder, lon, lat, start.replace(tzinfo=None), hours, hours)
