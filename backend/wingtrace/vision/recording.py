"""The cameras of one recording, each as one stream of frames however many files it is in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from wingtrace.arrays import Floats
from wingtrace.errors import InputError, listed, reading
lazy from wingtrace.vision.decoding import decode

Picture = NDArray[np.uint8]
"""Grey levels by row and column, turned as a player would show them."""


class Chapter(BaseModel):
    file: str
    sha256: str
    frames: int
    start_s: float


class Footage(BaseModel):
    """One camera's. It holds nothing that says where or whose the camera was."""

    name: str
    width: int
    height: int
    fps: float
    frames: int
    duration_s: float
    codec: str
    rotation: int = 0
    """Degrees counterclockwise by which the stored picture is turned to be shown."""
    sound: bool
    readout_s: float | None = None
    stabilised: bool = False
    chapters: list[Chapter]


class RecordingInfo(BaseModel):
    cameras: list[Footage]
    notes: list[str]


@dataclass(frozen=True)
class Stream:
    info: Footage
    files: list[Path]
    stamps: Path
    columns: tuple[int, int] | None = None
    """The part of the video's width that it is, if the video holds two cameras side by side."""

    def halves(self) -> tuple[Stream, Stream]:
        width = self.info.width // 2
        left, right = (
            replace(
                self,
                info=self.info.model_copy(update={"name": f"{self.info.name} ({side})", "width": width}),
                columns=(start, start + width),
            )
            for side, start in (("left", 0), ("right", self.info.width - width))
        )
        return left, right

    @cached_property
    def _stamps(self) -> NDArray[np.void]:
        return np.load(self.stamps)  # type: ignore[no-any-return]

    @property
    def times(self) -> Floats:
        """Of each frame, from its timestamp, in seconds since the first."""
        return self._stamps["time"]

    def frame_at(self, time_s: float) -> int:
        """The nearest."""
        after = int(np.clip(np.searchsorted(self.times, time_s), 1, len(self.times) - 1))
        return after - int(time_s - self.times[after - 1] < self.times[after] - time_s) if len(self.times) > 1 else 0

    def pictures(self, start: int = 0, end: int | None = None) -> Iterator[Picture]:
        """Exactly these frames. A picture may share its memory with the decoder, so it is not to be written to."""
        first, end = 0, self.info.frames if end is None else end
        for chapter, path in zip(self.info.chapters, self.files, strict=True):
            wanted = self._stamps["pts"][max(start, first) : max(0, min(end, first + chapter.frames))]
            first += chapter.frames
            if len(wanted):
                with reading(chapter.file):
                    for picture in decode(path, wanted, self.info.rotation):
                        yield picture[:, slice(*self.columns)] if self.columns else picture


@dataclass(frozen=True)
class Recording:
    info: RecordingInfo
    streams: list[Stream]

    def stream(self, camera: str) -> Stream:
        """By its name, or that of a half."""
        for stream in (*self.streams, *self.streams[0].halves()):
            if stream.info.name == camera:
                return stream
        names = listed([stream.info.name for stream in self.streams])
        raise InputError(f"This recording has no camera '{camera}'. It has: {names}.")

    @classmethod
    def load(cls, folder: Path, originals: Mapping[str, Path]) -> Recording:
        """`originals` are the files that it was read from, by their SHA-256.

        Only those from a zip are in its folder.
        """
        info = RecordingInfo.model_validate_json((folder / "recording.json").read_bytes())
        files = {path.stem: path for path in folder.glob("*.video")} | dict(originals)
        return cls(
            info,
            [
                Stream(one, [files[chapter.sha256] for chapter in one.chapters], folder / f"stamps-{number}.npy")
                for number, one in enumerate(info.cameras)
            ],
        )


def refuse_stabilised(streams: Sequence[Stream]) -> None:
    if shaky := [stream.info.name for stream in streams if stream.info.stabilised]:
        raise InputError(
            f"{listed(shaky)} filmed with stabilisation on, which moves the picture about, so no calibration holds. "
            "Leave that camera out if you have enough others, and turn HyperSmooth or stabilisation off next time."
        )
