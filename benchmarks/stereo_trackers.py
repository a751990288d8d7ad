"""Ardakani's Tables 2.1 and 2.2 and Figures 2.13 and 2.14, on the rendered chamber. The plots go to dist/trackers."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import cv2
import numpy as np
import polars as pl

from benchmarks.data import Data
from benchmarks.measure import Row
from benchmarks.stereo import SCENE, flights, streams_of
from harness.deployment import ROOT
from wingtrace.analysis.contract import Figure, Result
from wingtrace.analysis.figures import category, figure, number
from wingtrace.analysis.report import write_result
from wingtrace.arrays import Floats
from wingtrace.vision.observations import Observations
from wingtrace.vision.recording import Stream
from wingtrace.vision.rig import RIG_FILE, SIDES, Camera, Rig
from wingtrace.vision.stereo.enhancing import enhance
from wingtrace.vision.stereo.stages import Look

_TRACKERS = ("Boosting", "CSRT", "KCF", "MedianFlow", "MIL", "MOSSE", "TLD")
"""OpenCV no longer has GOTURN."""
_BOX_M = 0.25


def run(data: Data) -> Iterator[Row]:
    streams = streams_of(SCENE, data.folder / "trackers")
    bats = pl.read_csv(SCENE / "truth_paths.csv").partition_by("path")
    times, places = bats[0]["time_s"].to_numpy(), np.array([bat["x", "y", "z"].to_numpy() for bat in bats])
    ours = {}
    for name, method in {"Wingtrace": "auto", "Wingtrace, ardakani": "ardakani"}.items():
        out = flights(SCENE, data.folder, f"method={method}")
        ours[name] = _nearest_paths(pl.read_csv(out / "paths.csv"), times, places)
    cameras = Rig.model_validate_json((out / RIG_FILE).read_bytes()).cameras
    truth = _boxes(cameras, places)
    found = {name: (_boxes(cameras, points), points) for name, points in ours.items()}
    pictures = [_enhanced(stream, stream.frame_at(times[0]), len(times)) for stream in streams]
    for name in _TRACKERS:
        with ThreadPoolExecutor(2) as pool:
            boxes = np.array(list(pool.map(partial(_tracked, name), pictures, truth[:, :, 0])))
        found[name] = boxes, _triangulated(cameras, boxes)
    curves: list[tuple[str, str, str, float, float]] = []
    for name, (boxes, points) in found.items():
        overlap, off = _overlap(boxes, truth), np.linalg.norm(boxes[..., :2] - truth[..., :2], axis=-1)
        error = 100 * np.linalg.norm(points - places, axis=-1)
        known = error[np.isfinite(error)]
        curves += _curves(name, overlap, off)
        yield Row(
            f"Tracker: {name}",
            f"IOU {overlap.mean():.2f}, above 0 in {(overlap > 0).mean():.0%}; centre {np.nanmean(off):.1f} px, "
            f"within 50 in {(off < 50).mean():.0%}",
            f"3D error {known.mean():.1f} ± {known.std():.1f} cm, median {np.median(known):.1f}, in "
            f"{len(known) / error.size:.0%} of frames",
        )
    table = pl.DataFrame(curves, ["plot", "camera", "tracker", "threshold", "share"], orient="row")
    plots = [_plot(rows, *key) for key, rows in table.group_by("plot", "camera", maintain_order=True)]
    result = Result("Trackers on the rendered chamber, started from the true boxes.", {}, {"curves": table}, plots)
    write_result(result, "Success and precision", {}, ROOT / "dist/trackers")


def _nearest_paths(paths: pl.DataFrame, times: Floats, places: Floats) -> Floats:
    """For each bat, the one path that is with it longest."""
    options = np.full((paths["path"].n_unique(), len(times), 3), np.nan)
    for option, path in zip(options, paths.partition_by("path"), strict=True):
        at = np.round((path["time_s"].to_numpy() - times[0]) / np.diff(times).mean()).astype(int)
        inside = (at >= 0) & (at < len(times))
        option[at[inside]] = path["x", "y", "z"].to_numpy()[inside]
    return np.array([options[(np.linalg.norm(options - bat, axis=2) < _BOX_M).sum(axis=1).argmax()] for bat in places])


def _boxes(cameras: Sequence[Camera], points: Floats) -> Floats:
    """By camera, bat and frame: the centre, the width and the height."""
    flat = points.reshape(-1, 3)
    boxes = [np.column_stack([one.project(flat), *[one.lens.fx * _BOX_M / flat[:, 2]] * 2]) for one in cameras]
    return np.reshape(boxes, (2, *points.shape[:2], 4))


def _enhanced(stream: Stream, first: int, count: int) -> list[Any]:
    pictures = (enhance(picture, Look(size="full")).denoised for picture in stream.pictures(first, first + count))
    return [cv2.cvtColor(cv2.convertScaleAbs(picture), cv2.COLOR_GRAY2BGR) for picture in pictures]


def _tracked(name: str, pictures: Sequence[Any], starts: Floats) -> Floats:
    boxes = np.full((len(starts), len(pictures), 4), np.nan)
    for own, start in zip(boxes, starts, strict=True):
        tracker, own[0] = getattr(cv2.legacy, f"Tracker{name}_create")(), start
        tracker.init(pictures[0], (*(start[:2] - start[2:] / 2), *start[2:]))
        for frame, picture in enumerate(pictures[1:], 1):
            held, (x, y, width, height) = tracker.update(picture)
            own[frame] = (x + width / 2, y + height / 2, width, height) if held else np.nan
    return boxes


def _triangulated(cameras: Sequence[Camera], boxes: Floats) -> Floats:
    pixels, count = boxes[..., :2].reshape(-1, 2), boxes[0, ..., 0].size
    seen = Observations.still(np.tile(np.arange(count), 2), np.repeat([0, 1], count), pixels)
    return seen[np.isfinite(pixels[:, 0])].triangulate(cameras, count).reshape(*boxes.shape[1:3], 3)


def _overlap(one: Floats, other: Floats) -> Floats:
    """Eq. 2.61. It is 0 where a tracker has given up."""
    low, high = ([box[..., :2] + sign * box[..., 2:] / 2 for box in (one, other)] for sign in (-1, 1))
    shared = (np.minimum(*high) - np.maximum(*low)).clip(0).prod(axis=-1)
    return np.asarray(np.nan_to_num(shared / (one[..., 2:].prod(axis=-1) + other[..., 2:].prod(axis=-1) - shared)))


def _curves(name: str, overlap: Floats, off: Floats) -> Iterator[tuple[str, str, str, float, float]]:
    for side, camera in enumerate(SIDES):
        yield from (("Success", camera, name, at, (overlap[side] > at).mean()) for at in np.linspace(0, 1, 41))
        yield from (("Precision", camera, name, at, (off[side] <= at).mean()) for at in np.linspace(0, 50, 51))


def _plot(rows: pl.DataFrame, plot: object, camera: object) -> Figure:
    return figure(
        f"{plot}, {camera} camera",
        rows,
        "line",
        220,
        x=number("threshold", "Overlap above" if plot == "Success" else "Centre within (px)"),
        y=number("share", "Share of frames"),
        color=category("tracker", sort=None, scale={"scheme": "tableau10"}),
    )
