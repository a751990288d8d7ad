"""Pictures and sound from a video file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError
from wingtrace.vision.recording import Picture

SOUND_HZ = 16_000
# Playlists and the like would have FFmpeg open other files or addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,asf", "protocol_whitelist": "file"}
_LUMA_FIRST = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12", "gray")


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        with av.open(f"file:{path}", options=_CONTAINERS) as container:
            if not container.streams.video:
                raise InputError("it has no picture. Give the camera's own video file.")
            yield container
    except av.FFmpegError as error:
        raise InputError(
            f"it is not a video, or is cut short or damaged ({error.strerror}). Copy it from the card again. If the "
            "battery ran out, put the card back in the camera, which mends its last file."
        ) from error


def decode(path: Path, wanted: Ints, rotation: int) -> Iterator[Picture]:
    """The consecutive frames with these timestamps. If any is missing it raises, so that no later one gets its time."""
    with opened(path) as container:
        stream, found = container.streams.video[0], 0
        stream.cctx.thread_type = "AUTO"
        container.seek(int(wanted[0]), stream=stream)
        for frame in container.decode(stream):
            if frame.pts is None or frame.pts > wanted[found]:
                break
            if frame.pts == wanted[found]:
                yield np.rot90(_grey(frame), rotation // 90)
                if (found := found + 1) == len(wanted):
                    return
        seconds = float(wanted[found] * (stream.time_base or 0))
    raise InputError(f"its frame at {seconds:.2f} s cannot be decoded. Copy the file from the card again.")


def _grey(frame: av.VideoFrame) -> Picture:
    if frame.format.name not in _LUMA_FIRST:
        frame = frame.reformat(format="yuv420p")
    plane = frame.planes[0]
    levels: Picture = np.frombuffer(plane, np.uint8)
    return levels.reshape(-1, plane.line_size)[: plane.height, : plane.width]


def sound(path: Path) -> Iterator[tuple[float, Floats]]:
    """Blocks of one channel at SOUND_HZ, each with its time on the file's clock."""
    with opened(path) as container:
        resampler = av.AudioResampler("flt", "mono", SOUND_HZ, frame_size=SOUND_HZ)
        for frame in chain(container.decode(container.streams.audio[0]), [None]):
            for block in resampler.resample(frame):
                yield block.time or 0.0, block.to_ndarray()[0]
