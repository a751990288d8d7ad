"""From the rendered cave's videos to paths."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import SHARED, Data
from benchmarks.measure import Row, best_of, command, figures_of
from harness.deployment import COMMAND
from wingtrace.files import sha256
from wingtrace.tables.sources import local_sources
from wingtrace.vision.detection import detect
from wingtrace.vision.read_recording import read_recording
from wingtrace.vision.recording import Recording, Stream

_CAVE = SHARED / "data/video/cave"
_MOG2_FRAMES = 300


def run(data: Data) -> Iterator[Row]:
    sources = local_sources([_CAVE])
    read_recording(sources, data.folder / "cave", lambda done: None)
    streams = Recording.load(data.folder / "cave", {sha256(one.path): one.path for one in sources}).streams
    frames = sum(stream.info.frames for stream in streams)
    decoding = best_of(2, lambda: [sum(1 for _ in stream.pictures()) for stream in streams])
    ours = frames / best_of(2, lambda: [detect(stream, 0, stream.info.frames) for stream in streams])
    theirs = _MOG2_FRAMES / best_of(2, lambda: _mog2(streams[0]))
    yield Row(
        "Detection at 1080p, with decoding",
        f"{ours:.0f} frames/s",
        f"OpenCV MOG2 and components {theirs:.0f}: **{ours / theirs:.1f}x**. Decoding alone: {frames / decoding:.0f}",
        "5x",
    )
    out = data.folder / "flights"
    inputs = [f"videos={_CAVE}", f"lenses={_CAVE / 'lenses.json'}", f"distances={_CAVE / 'distances.csv'}"]
    whole = best_of(2, lambda: command(COMMAND, "run", "flights", *inputs, "--out", out))
    score = figures_of(
        Path(sys.executable), SHARED / "tools/score_flights.py", _CAVE, out / "paths.csv", out / "cameras.csv"
    )
    yield Row(
        "`wingtrace run flights` on four videos of 16 s",
        f"{whole:.1f} s, with a median error of {score['median_error_cm']:.2f} cm",
        f"Decoding alone {decoding:.1f} s: **{whole / decoding:.1f}x** that",
        "5x at most",
    )


def _mog2(stream: Stream) -> None:
    model = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    for picture in islice(stream.pictures(), _MOG2_FRAMES):
        cv2.connectedComponentsWithStats(model.apply(np.ascontiguousarray(picture)))
