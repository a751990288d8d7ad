"""What each stage of `stereo-flights` makes of a few frames. Nothing is stored."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from wingtrace.analysis.catalogue.stereo_flights import ANALYSIS, StereoParameters
from wingtrace.api.access import Access, Viewer
from wingtrace.api.review import result_folder, rig_of
from wingtrace.api.review_frames import recording_of
from wingtrace.errors import InputError
from wingtrace.store.models import Job
from wingtrace.vision.recording import Stream
from wingtrace.vision.rig import Camera, Rig
from wingtrace.vision.stereo.shown import StagedFrame
from wingtrace.vision.stereo.stages import Stages
lazy from wingtrace.analysis.stereo_setup import Setup
lazy from wingtrace.vision.stereo.drawing import draw_stages

router = APIRouter(prefix="/studies/{study_id}", tags=["review"])

_drawer = ThreadPoolExecutor(1, "stages")
"""One drawing uses every core. Requests wait here, where they hold none of the threads that answer others."""


class Trial(StereoParameters):
    time_s: float = Field(0, ge=-1e7, le=1e7, description="Of the first frame, on the left video's clock.")
    count: int = Field(1, ge=1, le=5, description="How many frames.")
    result: str | None = Field(
        None,
        description="A run of these videos, whose clocks and order of cameras to use. Without one they are taken as "
        "given, `offset_s` apart.",
    )


@router.get("/stages")
async def stages(trial: Annotated[Trial, Query()], access: Viewer) -> list[StagedFrame]:
    """Takes the parameters of `stereo-flights`."""
    prepared = await run_in_threadpool(_prepared, trial, access)
    return await asyncio.wrap_future(_drawer.submit(_drawn, trial, *prepared))


def _prepared(trial: Trial, access: Access) -> tuple[tuple[Stream, Stream], list[Camera], Stages]:
    left, right = recording_of(access, trial.left), recording_of(access, trial.right) if trial.right else None
    rig = Rig.load(access.server.store.dataset_path(access.study_id, access.dataset(trial.calibration, "rig").id))
    setup = Setup.of(trial, left, right, rig)
    cameras = setup.cameras(False, trial.offset_s or 0)
    if trial.result:
        job = access.get(Job, trial.result, whole=True)
        if job.name != ANALYSIS.name or any(job.parameters[key] != getattr(trial, key) for key in ("left", "right")):
            raise InputError(f"That result is not a run of {ANALYSIS.name} on these videos. Leave `result` out.")
        found = rig_of(result_folder(access, job.id)).cameras
        first = {"input": setup.inputs[0], "camera": setup.streams[0].info.name}
        swapped = job.output["summary"]["footage"][found[0].name] != first
        clock = found[0 if swapped else 1].clock
        cameras = setup.cameras(swapped, clock.offset_s, clock.drift)
    for stream, camera in zip(setup.streams, cameras, strict=True):
        start, end = camera.clock.common(stream.times[[0, -1]])
        if not start - 1 / stream.info.fps < trial.time_s < end + 1 / stream.info.fps:
            raise InputError(f"{stream.info.name} films only from {start:.2f} to {end:.2f} s. Choose a time in that.")
    return setup.streams, cameras, setup.stages


def _drawn(trial: Trial, streams: tuple[Stream, Stream], cameras: list[Camera], chosen: Stages) -> list[StagedFrame]:
    return draw_stages(streams, cameras, chosen, trial.time_s, trial.count)
