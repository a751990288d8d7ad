"""A recording's pictures. Only grey levels and times leave here, and nothing of a file's metadata."""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, Field

from wingtrace.api.access import Access, Editor, Viewer
from wingtrace.errors import InputError
from wingtrace.store.analysing import originals
from wingtrace.store.models import Dataset
from wingtrace.vision.follow import Followed, Spot, follow
from wingtrace.vision.recording import Recording, Stream
from wingtrace.vision.stepping import Frames
lazy from wingtrace.vision.showing import as_jpeg

router = APIRouter(prefix="/studies/{study_id}/datasets/{dataset_id}", tags=["review"])

Seconds = Annotated[float, Query(ge=-1e10, le=1e10)]
_MOST_TIMES = 100_000
_frames = Frames()


class Jpeg(Response):
    media_type = "image/jpeg"


class FrameTimes(BaseModel):
    first: int
    times: list[float]
    """Of the frames from `first` on, on the camera's own clock."""


class Trail(BaseModel):
    camera: str
    spots: list[Spot] = Field(min_length=1, max_length=10)
    """A click, or the last few spots that were followed."""


@router.get("/frame.jpg", response_class=Jpeg)
def frame_picture(
    dataset_id: str,
    access: Viewer,
    camera: str,
    frame: Annotated[int, Query(ge=0)] = 0,
    width: Annotated[int | None, Query(ge=16, le=16_384, description="At most this wide.")] = None,
    stretch: Annotated[bool, Query(description="Spread its grey levels from black to white.")] = False,
) -> Jpeg:
    stream = recording_of(access, dataset_id).stream(camera)
    _check_frame(stream, frame)
    picture = as_jpeg(_frames.picture(stream, frame), width, stretch)
    return Jpeg(picture, headers={"Cache-Control": "private, max-age=600"})


@router.get("/frame-times")
def frame_times(dataset_id: str, access: Viewer, camera: str, start: Seconds = 0, end: Seconds = 60) -> FrameTimes:
    """Those from `start` to `end`, and one more on each side."""
    times = recording_of(access, dataset_id).stream(camera).times
    first, last = np.searchsorted(times, [start, end]).tolist()
    if last - first > _MOST_TIMES:
        raise InputError(f"That is more than {_MOST_TIMES:,} frames. Ask for a shorter time.")
    return FrameTimes(first=max(first - 1, 0), times=times[max(first - 1, 0) : last + 1].tolist())


@router.post("/follow")
def follow_animal(dataset_id: str, body: Trail, access: Editor) -> Followed:
    """Follows an animal for a few more frames. Nothing is stored."""
    stream = recording_of(access, dataset_id).stream(body.camera)
    if any(one.frame >= later.frame for one, later in pairwise(body.spots)):
        raise InputError("The spots are out of order. Give one for each frame, the earliest first.")
    _check_frame(stream, body.spots[-1].frame)
    return follow(lambda frame: _frames.picture(stream, frame), stream.times, body.spots)


def recording_of(access: Access, dataset_id: str) -> Recording:
    store = access.server.store
    with store.read() as session:
        files = originals(store, session.get_one(Dataset, access.dataset(dataset_id, "recording").id))
    return _open(store.dataset_path(access.study_id, dataset_id), tuple(files.items()))


@lru_cache(maxsize=4)
def _open(folder: Path, files: tuple[tuple[str, Path], ...]) -> Recording:
    return Recording.load(folder, dict(files))


def _check_frame(stream: Stream, frame: int) -> None:
    if frame >= stream.info.frames:
        raise HTTPException(404, f"The last frame of {stream.info.name} is {stream.info.frames - 1}.")
