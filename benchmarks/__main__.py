"""Prints a Markdown table. Name benchmarks to run only those: make bench ARGS="annotating serving"."""

import importlib
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import SHARED, Data
from benchmarks.measure import Row

NAMES = (
    "importing",
    "annotating",
    "processing",
    "serving",
    "sharing",
    "filming",
    "stereo",
    "stereo_trackers",
    "stereo_real",
    "leading",
    "mining",
    "classifying",
    "forecasting",
    "networks",
    "starting",
    "interfaces",
)

if not (SHARED / "data/tracks/abc2018").exists():
    sys.exit("The benchmarks need the ABC2018 tracks in ../shared.")
print(f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}\n")
print(Row("Job", "Wingtrace", "Beside it", "Target"), Row("---", "---", "---", "---"), sep="\n")
with TemporaryDirectory() as folder:
    data = Data(Path(folder))
    for name in sys.argv[1:] or NAMES:
        for row in importlib.import_module(f"benchmarks.{name}").run(data):
            print(row, flush=True)
