"""Writes a simulated camera's pictures and sound as an MP4 file."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from wingtrace.arrays import Floats
from wingtrace.demo.cave_render import SOUND_HZ
from wingtrace.vision.recording import Picture

_H264 = {"preset": "ultrafast", "g": "60", "threads": "1"}
_HEVC = {"preset": "ultrafast", "x265-params": "qp=25:keyint=60:log-level=none"}


def write_video(
    path: Path,
    pictures: Iterable[Picture],
    sound: Floats | None,
    size: tuple[int, int],
    rate: Fraction,
    *,
    hevc: bool = False,
    upside_down: bool = False,
    quantiser: int = 25,
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", format="mp4") as file:
        h264 = _H264 | {"qp": str(quantiser)}
        video = file.add_stream("libx265", rate, _HEVC) if hevc else file.add_stream("libx264", rate, h264)
        assert isinstance(video, av.VideoStream)
        video.cctx.width, video.cctx.height = width, height = size
        video.cctx.pix_fmt = "yuv420p"
        if upside_down:
            video.set_display_rotation(180)
        if sound is not None:
            audio = file.add_stream("aac", SOUND_HZ, {"aac_coder": "fast", "b": "96000"}, layout="mono")
            samples = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            samples.sample_rate, samples.pts = SOUND_HZ, 0
            file.mux([*audio.encode(samples), *audio.encode()])
        planes = np.full((height * 3 // 2, width), 128, np.uint8)
        for number, picture in enumerate(pictures):
            planes[:height] = picture[::-1, ::-1] if upside_down else picture
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = number
            file.mux(video.encode(frame))
        file.mux(video.encode())
