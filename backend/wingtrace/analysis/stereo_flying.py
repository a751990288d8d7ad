"""The work of `stereo-flights`."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from wingtrace.analysis.catalogue.stereo_flights import StereoParameters
from wingtrace.analysis.context import Context, depends_on
from wingtrace.analysis.contract import Result
from wingtrace.analysis.flight_report import flights_result, lost_notes
from wingtrace.analysis.stereo_setup import Setup
from wingtrace.corrections import Correction
from wingtrace.errors import InputError
from wingtrace.vision import sync
from wingtrace.vision.clocks import BLIND_REACH_S, Timing
from wingtrace.vision.detection import stretch_cuts
from wingtrace.vision.footage_views import steady_period
from wingtrace.vision.measures import Finish
from wingtrace.vision.names import camera_index, find_camera
from wingtrace.vision.recording import Stream
from wingtrace.vision.rig import SIDES, Camera, Rig
from wingtrace.vision.stereo.agreement import settle
from wingtrace.vision.stereo.drawing import draw_stages
from wingtrace.vision.stereo.flights import LONGEST_FILL_S, Following, reconstruct_pair
from wingtrace.vision.stereo.search import search
from wingtrace.vision.stereo.sightings import as_animals, kind_of, view_of
from wingtrace.vision.stereo.stages import Stages
from wingtrace.vision.views import View

_FOOTAGE = ("left", "right", "side_by_side")


def run_stereo(parameters: StereoParameters, context: Context) -> Result:
    setup = _setup(parameters, context)
    streams, heard = setup.streams, _heard(parameters, context, setup)
    guess = setup.cameras(False, parameters.offset_s or next(iter(heard), 0))
    table = _searched(parameters, context, setup, guess)
    context.progress(0.85, "Setting the clocks")
    finish = Finish(parameters.smoothing, parameters.window_s, longest_fill_s=LONGEST_FILL_S)
    following = Following(parameters.longest_gap_s, parameters.shortest_s, parameters.wingspan_m, finish)
    views, lost = _views(parameters, context, setup, table, guess, dense=False)
    cameras, notes = settle(views, setup.orders, _timing(parameters, setup, heard, views, table), following)
    if setup.stages.dense and not _alike(cameras, guess, views[0]):
        table = _searched(parameters, context, setup, cameras)
    if setup.stages.dense or cameras[0].name != guess[0].name:
        views, lost = _views(parameters, context, setup, table, cameras, setup.stages.dense)
    views = [_while_steady(parameters, views[n], streams[n], cameras[n], table.filter(side=n)) for n in (0, 1)]
    context.progress(0.92, "Following the animals")
    found = reconstruct_pair(views, cameras, following, _corrections(parameters, context, setup, cameras))
    notes = [*setup.rig.notes * (setup.rig.up != "z"), *notes, *_unshared(setup, cameras), *found.notes]
    rig = Rig(cameras=sorted(cameras, key=lambda camera: camera.name), up="-y")
    result = flights_result(rig, found, None, notes + lost_notes(lost + found.lost), new_rig=False)
    footage = {
        camera.name: {"input": key, "camera": stream.info.name}
        for camera, key, stream in zip(cameras, setup.inputs, streams, strict=True)
    }
    more = {"offset_s": cameras[1].clock.offset_s, "footage": footage, "stages": setup.stages.model_dump()}
    return replace(result, summary=result.summary | more, files=result.files | _pictures(parameters, setup, cameras))


def _setup(parameters: StereoParameters, context: Context) -> Setup:
    left, right = context.recording(parameters.left), parameters.right and context.recording(parameters.right)
    return Setup.of(parameters, left, right or None, Rig.load(context.inputs[parameters.calibration].folder))


@depends_on(*_FOOTAGE)
def listen(parameters: StereoParameters, context: Context, side: Any) -> pl.DataFrame:
    return pl.DataFrame({"power": sync.loudness(_setup(parameters, context).streams[side])})


@depends_on(*_FOOTAGE, "calibration", "method", *Stages.model_fields)
def search_pair(parameters: StereoParameters, context: Context, item: Any) -> pl.DataFrame:
    setup = _setup(parameters, context)
    return search(setup.streams, [range(*span) for span in item["spans"]], setup.stages, setup.cameras(*item["as"]))


def _is_timed(parameters: StereoParameters, setup: Setup) -> bool:
    return parameters.sync == "none" or parameters.offset_s is not None or setup.streams[0].columns is not None


def _heard(parameters: StereoParameters, context: Context, setup: Setup) -> list[float]:
    if _is_timed(parameters, setup) or not all(stream.info.sound for stream in setup.streams):
        return []
    return sync.offsets(*(sync.onsets(one["power"].to_numpy()) for one in context.map(listen, [0, 1])))


def _timing(
    parameters: StereoParameters, setup: Setup, heard: list[float], views: Sequence[View], table: pl.DataFrame
) -> Timing:
    if _is_timed(parameters, setup):
        return Timing(lambda first, second: [[parameters.offset_s or 0]], exact=parameters.sync == "none")
    scenes = [
        table.filter(side=side).select("brightening", time_s=pl.col("frame") * view.step_s)
        for side, view in enumerate(views)
    ]
    lit = sync.offsets(*map(sync.flashes, views, scenes, strict=True))
    return Timing(lambda first, second: [heard, lit], heard=bool(heard or lit))


def _searched(parameters: StereoParameters, context: Context, setup: Setup, cameras: Sequence[Camera]) -> pl.DataFrame:
    (left, right), clock = setup.streams, cameras[1].clock
    wanted = np.array([parameters.start_s, parameters.end_s or np.inf])
    first, end = np.searchsorted(left.times, wanted)
    if end - first < 2:
        raise InputError(
            f"There are no frames from `start_s` to `end_s`. {left.info.name} lasts {left.info.duration_s:.1f} s."
        )
    cuts = stretch_cuts(first, end)
    # The offset is not known yet, so the right video is searched a little further each way.
    moments = [wanted[0] - BLIND_REACH_S if wanted[0] else -np.inf, *left.times[cuts[1:-1]], wanted[1] + BLIND_REACH_S]
    theirs = np.searchsorted(right.times, clock.own(np.array(moments)) - 0.5 / right.info.fps)
    taken = [cameras[0].name != SIDES[0], clock.offset_s, clock.drift] if setup.stages.dense else [False, 0]
    items = [
        {"spans": spans, "as": taken} for spans in zip(pairwise(cuts.tolist()), pairwise(theirs.tolist()), strict=True)
    ]
    return pl.concat(context.map(search_pair, items))


def _alike(cameras: Sequence[Camera], others: Sequence[Camera], view: View) -> bool:
    """Whether they pair the same frames."""
    ends = np.array([0, view.duration_s])
    apart = np.abs(cameras[1].clock.own(ends) - others[1].clock.own(ends)).max()
    return cameras[0].name == others[0].name and bool(apart < 0.1 * view.step_s)


def _views(
    parameters: StereoParameters,
    context: Context,
    setup: Setup,
    table: pl.DataFrame,
    cameras: Sequence[Camera],
    dense: bool,
) -> tuple[list[View], list[Correction]]:
    """Of the bodies, or of what the dense stages have paired."""
    kind = (
        "markers"
        if parameters.method == "markers"
        else kind_of(table)
        if parameters.animals == "auto"
        else parameters.animals
    )
    animals = as_animals(table, kind).filter(pl.col("twin").is_not_null() == dense)
    corrections = _corrections(parameters, context, setup, cameras)
    views: list[View] = []
    lost: list[Correction] = []
    for side, (stream, camera) in enumerate(zip(setup.streams, cameras, strict=True)):
        own = [one for one in corrections if one.camera == camera.name]
        view, missed = view_of(camera.name, stream, animals.filter(side=side), own)
        views, lost = [*views, view], lost + missed
    return views, lost


def _while_steady(
    parameters: StereoParameters, view: View, stream: Stream, camera: Camera, table: pl.DataFrame
) -> View:
    scenes = table.filter(pl.col("u").is_null())
    scenes = scenes.with_columns(time_s=stream.times[scenes["frame"].to_numpy()])
    wanted = camera.clock.own(np.array([parameters.start_s, parameters.end_s or np.inf]) - [view.step_s / 2, 0])
    return view.between(*steady_period(stream.info.name, stream.info.width, view.duration_s, scenes, wanted))


def _corrections(
    parameters: StereoParameters, context: Context, setup: Setup, cameras: Sequence[Camera]
) -> list[Correction]:
    """With the names that the result has for the cameras. Theirs are the videos' own, or else left and right."""
    prints = [context.inputs[getattr(parameters, key)].fingerprint for key in setup.inputs]

    def side(name: str, recording: str) -> str:
        names = [
            stream.info.name if recording in ("", own) else ""
            for stream, own in zip(setup.streams, prints, strict=True)
        ]
        found = find_camera(name, names)
        return SIDES[camera_index(name, SIDES, "a correction")] if found is None else cameras[found].name

    return [
        one.model_copy(
            update={
                "camera": side(one.camera, one.recording),
                "to_camera": one.to_camera and side(one.to_camera, one.recording),
            }
        )
        for one in context.edits.corrections
        if one.recording in ("", *prints)
    ]


def _unshared(setup: Setup, cameras: Sequence[Camera]) -> list[str]:
    (left, right), start = (stream.info for stream in setup.streams), cameras[1].clock.offset_s
    first, last = max(start, 0), min(left.duration_s, start + right.duration_s)
    if last - first > max(left.duration_s, right.duration_s) - 1.5 / left.fps:
        return []
    return [
        f"The videos last {left.duration_s:.2f} and {right.duration_s:.2f} s, and the second starts at {start:.3f} s. "
        + (f"Only {first:.2f} to {last:.2f} s, which both show, has paths." if last > first else "They share no time.")
    ]


def _pictures(parameters: StereoParameters, setup: Setup, cameras: Sequence[Camera]) -> dict[str, bytes]:
    if parameters.show_s is None:
        return {}
    (drawn,) = draw_stages(setup.streams, cameras, setup.stages, parameters.show_s, 1)
    parts = [(one.stage, *one.image.removeprefix("data:image/").split(";base64,")) for one in drawn.pictures]
    return {f"stage-{stage}.{kind}": base64.b64decode(content) for stage, kind, content in parts}
