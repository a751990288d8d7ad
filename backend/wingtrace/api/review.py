"""Paths for the review page, from a result or a dataset, and how a result's cameras saw them."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl
from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel

from wingtrace.api.access import Access, Viewer
from wingtrace.api.downloads import RowLimit, RowOffset, stored_table
from wingtrace.api.review_frames import Seconds, recording_of
from wingtrace.errors import InputError
from wingtrace.store.models import Dataset, Job
from wingtrace.vision import review
from wingtrace.vision.names import camera_index
from wingtrace.vision.recording import Stream
from wingtrace.vision.review import Line, Marks, Overview
from wingtrace.vision.rig import RIG_FILE, Rig

router = APIRouter(prefix="/studies/{study_id}", tags=["review"])

_LONGEST_WINDOW_S = 10
_Pixel = Annotated[float, Query(ge=-1e5, le=1e5)]


class Sightings(BaseModel):
    detections: Marks
    reprojections: Marks


class Doubt(BaseModel):
    time_s: float
    path: str | None
    reason: str
    score: float | None


@router.get("/datasets/{dataset_id}/review")
def dataset_overview(dataset_id: str, access: Viewer) -> Overview:
    up = access.get(Dataset, dataset_id, whole=True).info.get("up", "z")
    return _overview(_dataset(access, dataset_id)).model_copy(update={"up": up})


@router.get("/datasets/{dataset_id}/review/paths")
def dataset_paths(dataset_id: str, access: Viewer, start: Seconds = 0, end: Seconds = 60) -> list[Line]:
    return review.lines(_scan(_dataset(access, dataset_id), "paths"), start, end)


@router.get("/jobs/{job_id}/review")
def result_overview(job_id: str, access: Viewer) -> Overview:
    return _overview(result_folder(access, job_id))


@router.get("/jobs/{job_id}/review/paths")
def result_paths(job_id: str, access: Viewer, start: Seconds = 0, end: Seconds = 60) -> list[Line]:
    return review.lines(_scan(result_folder(access, job_id), "paths"), start, end)


@router.get("/jobs/{job_id}/review/sightings")
def sightings(job_id: str, access: Viewer, start: Seconds = 0, end: Seconds = 2) -> dict[str, Sightings]:
    """By camera, for its frames from `start` to `end` on the common clock, and one more on each side."""
    if end - start > _LONGEST_WINDOW_S:
        raise InputError(f"That is more than {_LONGEST_WINDOW_S} s. Ask for a shorter time.")
    folder, found = result_folder(access, job_id), {}
    job, paths, detections = access.get(Job, job_id, whole=True), _scan(folder, "paths"), _scan(folder, "detections")
    for camera in rig_of(folder).cameras:
        stream = _stream(access, job, camera.name)
        first, last = np.searchsorted(stream.times, camera.clock.own(np.array([start, end]))).tolist()
        frames = range(max(first - 1, 0), last + 1)
        times = stream.times[frames.start : frames.stop]
        found[camera.name] = Sightings(
            detections=review.detected(detections, camera.name, frames),
            reprojections=review.reprojected(paths, camera, frames, times, stream.info.rotation),
        )
    return found


@router.get("/jobs/{job_id}/review/epipolar")
def epipolar(
    job_id: str, access: Viewer, camera: str, u: _Pixel, v: _Pixel
) -> dict[str, list[list[tuple[float, float]]]]:
    """For each other camera, the curves on which it can see what this one sees at the pixel."""
    cameras = rig_of(result_folder(access, job_id)).cameras
    source = cameras[camera_index(camera, [one.name for one in cameras], "the request")]
    return {one.name: review.epipolar_curves(source, np.array([u, v]), one) for one in cameras if one is not source}


@router.get("/jobs/{job_id}/review/doubts")
def doubts(job_id: str, access: Viewer, offset: RowOffset = 0, limit: RowLimit = 200) -> list[Doubt]:
    """The least certain first."""
    rows = (
        _scan(result_folder(access, job_id), "doubts").slice(offset, limit).with_columns(pl.col("path").cast(pl.String))
    )
    return [Doubt(**row) for row in rows.collect().iter_rows(named=True)]


def _dataset(access: Access, dataset_id: str) -> Path:
    return access.server.store.dataset_path(access.study_id, access.dataset(dataset_id, "paths").id)


def result_folder(access: Access, job_id: str) -> Path:
    return access.server.store.result_path(access.study_id, access.get(Job, job_id).id)


def _stream(access: Access, job: Job, camera: str) -> Stream:
    """A stereo result calls its cameras left and right, whatever their videos are called."""
    source = job.output["summary"].get("footage", {}).get(camera, {"input": "videos", "camera": camera})
    if not (videos := job.parameters.get(source["input"])):
        raise HTTPException(404, "This result was not made from videos.")
    return recording_of(access, videos).stream(source["camera"])


def _scan(folder: Path, table: str) -> pl.LazyFrame:
    return pl.scan_parquet(stored_table(folder, table), glob=False)


def rig_of(folder: Path) -> Rig:
    if not (folder / RIG_FILE).exists():
        raise HTTPException(404, "This result has no calibrated cameras.")
    return Rig.load(folder)


@lru_cache(maxsize=32)
def _overview(folder: Path) -> Overview:
    overview = review.overview(_scan(folder, "paths"))
    if (folder / RIG_FILE).exists():
        rig = Rig.load(folder)
        overview.cameras, overview.metric = [review.viewpoint(one) for one in rig.cameras], rig.metric
        overview.up = rig.up
    return overview
