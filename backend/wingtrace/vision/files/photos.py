"""Reads pictures or videos of a calibration board. Each video, and each folder of pictures, is one camera's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ExifTags, Image, ImageOps
lazy import cv2

from wingtrace import limits
from wingtrace.errors import InputError, reading
from wingtrace.files import sha256
from wingtrace.tables.sources import Source
from wingtrace.vision.files.selfcal import file_name
from wingtrace.vision.gopro import SIDE_FILES
from wingtrace.vision.names import natural_order
from wingtrace.vision.photos import Photos, PhotosInfo
from wingtrace.vision.read_recording import is_video, read_recording
from wingtrace.vision.recording import Picture, Recording, Stream

PICTURES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP"]
_FRAMES = 120
"""How many are kept of a video: the sharpest of each stretch."""


def read_photos(sources: Sequence[Source], folder: Path, progress: Callable[[float], None]) -> PhotosInfo:
    videos = [one for one in sources if is_video(one)]
    others = [one for one in sources if not is_video(one) and not file_name(one).endswith(SIDE_FILES)]
    pictures = {one.name: one for one in others if not one.bundled or file_name(one).endswith(PICTURES)}
    if not videos and not 0 < len(pictures) <= limits.BOARD_PHOTOS:
        raise InputError(f"Give 1 to {limits.BOARD_PHOTOS:,} JPEG, PNG or TIFF pictures, or a video, of the board.")
    if videos and pictures:
        raise InputError("A camera's photos and videos see different parts of its sensor. Give only one or the other.")
    folder.mkdir()
    photos = Photos(PhotosInfo(photos=[], cameras=[], notes=[]), folder)
    cameras = defaultdict(list)
    for name in natural_order(pictures):
        cameras[PurePosixPath(name).parent].append(pictures[name])
    names = [parent.name or "camera" for parent in cameras]
    for parent, files in cameras.items():
        camera = "camera" if len(names) == 1 else str(parent) if len(set(names)) < len(names) else parent.name
        for source, picture in zip(files, _upright(files), strict=True):
            progress(len(photos.info.photos) / len(pictures))
            photos.add(camera or "camera", PurePosixPath(source.name).name, picture)
    if videos:
        with TemporaryDirectory(dir=folder.parent) as scratch:
            read_recording(videos, stamps := Path(scratch) / "stamps", lambda done: None)
            streams = Recording.load(stamps, {sha256(one.path): one.path for one in videos}).streams
            for number, stream in enumerate(streams):
                if stream.info.stabilised:
                    raise InputError(f"{stream.info.name} was filmed with stabilisation on. Film again with it off.")
                for frame, picture in _sharpest(stream):
                    progress((number + frame / stream.info.frames) / len(streams))
                    photos.add(stream.info.name, f"frame {frame}", picture)
    return photos.finish()


@contextmanager
def _opened(source: Source) -> Iterator[Image.Image]:
    with reading(source.name):
        try:
            with Image.open(source.path, formats=_FORMATS) as image:
                if image.width * image.height > limits.VIDEO_PIXELS:
                    raise InputError(f"it has more than {limits.VIDEO_PIXELS:,} pixels, which is the limit.")
                yield image
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError("it is not a JPEG, PNG or TIFF picture, or is damaged. Copy it again.") from error


def _upright(sources: Sequence[Source]) -> Iterator[Picture]:
    """All are turned as most of them ask, so that a pixel is the same spot on the sensor in each."""
    turns: Counter[int] = Counter()
    for source in sources:
        with _opened(source) as image:
            turns[image.getexif().get(ExifTags.Base.Orientation, 1)] += 1
    for source in sources:
        with _opened(source) as image:
            image.getexif()[ExifTags.Base.Orientation] = turns.most_common(1)[0][0]
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode[0] in "IF":  # more than 8 bits, as from a thermal camera
                deep = np.nan_to_num(np.asarray(image, float))
                yield ((deep - deep.min()) * 255 / (np.ptp(deep) or 1)).astype(np.uint8)
            else:
                yield np.asarray(image.convert("L"))


def _sharpest(stream: Stream) -> Iterator[tuple[int, Picture]]:

    def sharpness(frame: tuple[int, Picture]) -> float:
        small = cv2.resize(frame[1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return float(cv2.norm(cv2.Laplacian(small, cv2.CV_16S)))

    for _, stretch in groupby(enumerate(stream.pictures()), lambda frame: frame[0] * _FRAMES // stream.info.frames):
        yield max(stretch, key=sharpness)
