"""Turns the inputs of `flights` into views, with the decoding spread over the workers and kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from wingtrace.analysis.catalogue.flights import FlightsParameters
from wingtrace.analysis.context import Context, depends_on
from wingtrace.corrections import Correction
from wingtrace.errors import InputError
from wingtrace.vision import sync
from wingtrace.vision.clocks import Timing
from wingtrace.vision.detection import detect, stretches
from wingtrace.vision.footage_views import view_of_stream, with_polarity
from wingtrace.vision.names import camera_index
from wingtrace.vision.recording import Recording, refuse_stabilised
from wingtrace.vision.views import View


@dataclass(frozen=True)
class Filmed:
    views: list[View]
    scenes: list[pl.DataFrame]
    """Each camera's rows about the whole picture."""
    timing: Timing
    lost: list[Correction]


@depends_on("videos", "sensitivity")
def search_stretch(parameters: FlightsParameters, context: Context, item: Any) -> pl.DataFrame:
    """An item with no frames is the camera's sound."""
    stream = context.recording(parameters.videos or "").streams[item["camera"]]
    if "frames" not in item:
        return pl.DataFrame({"power": sync.loudness(stream)})
    start, end = item["frames"]
    return detect(stream, start, end, parameters.sensitivity)


def film(
    parameters: FlightsParameters, context: Context, recording: Recording, corrections: Sequence[Correction]
) -> Filmed:
    streams = recording.streams
    refuse_stabilised(streams)
    cameras = [{"camera": number, "file": stream.info.chapters[0].sha256} for number, stream in enumerate(streams)]
    items = [
        one | {"frames": list(part)} for one, stream in zip(cameras, streams, strict=True) for part in stretches(stream)
    ]
    outputs = context.map(search_stretch, items + cameras)
    views: list[View] = []
    scenes: list[pl.DataFrame] = []
    lost: list[Correction] = []
    for number, stream in enumerate(streams):
        table = pl.concat(output for item, output in zip(items, outputs, strict=False) if item["camera"] == number)
        table = table.with_columns(time_s=stream.times[table["frame"].to_numpy()])
        view, missed = view_of_stream(
            stream, table, own_corrections(corrections, number, [one.info.name for one in streams])
        )
        views, scenes, lost = [*views, view], [*scenes, table.filter(pl.col("u").is_null())], lost + missed
    sounds = [sync.onsets(output["power"].to_numpy()) for output in outputs[len(items) :]]
    lights = [sync.flashes(view, scene) for view, scene in zip(views, scenes, strict=True)]

    @cache
    def suggest(first: int, second: int) -> list[list[float]]:
        return [sync.offsets(signals[first], signals[second]) for signals in (sounds, lights)]

    return Filmed(
        with_polarity(views, parameters.animals), scenes, told_timing(parameters, len(views)) or Timing(suggest), lost
    )


def own_corrections(corrections: Sequence[Correction], camera: int, names: Sequence[str]) -> list[Correction]:
    return [one for one in corrections if camera_index(one.camera, names, "a correction") == camera]


def told_timing(parameters: FlightsParameters, cameras: int) -> Timing | None:
    if parameters.offsets_s and len(parameters.offsets_s) != cameras:
        raise InputError(
            f"`offsets_s` has {len(parameters.offsets_s)} values for {cameras} cameras. Give one for each, the "
            f"first's too."
        )
    if not parameters.offsets_s and parameters.sync == "auto":
        return None
    starts = np.array(parameters.offsets_s or [0.0] * cameras)
    return Timing(lambda first, second: [[float(starts[second] - starts[first])]], exact=parameters.sync == "none")
