"""Grey pictures of a calibration board, by camera. They keep nothing of the originals' metadata."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import BaseModel

from wingtrace.vision.recording import Picture


class Photo(BaseModel):
    camera: str
    name: str
    """Its file's, or its place in a video."""
    width: int
    height: int


class PhotosInfo(BaseModel):
    photos: list[Photo]
    cameras: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Photos:
    info: PhotosInfo
    folder: Path

    def picture(self, index: int) -> Picture:
        with Image.open(self.folder / f"{index}.png", formats=["PNG"]) as image:
            return np.asarray(image.convert("L"))

    def add(self, camera: str, name: str, picture: Picture) -> None:
        Image.fromarray(picture).save(self.folder / f"{len(self.info.photos)}.png", compress_level=1)
        self.info.photos.append(Photo(camera=camera, name=name, width=picture.shape[1], height=picture.shape[0]))
        if camera not in self.info.cameras:
            self.info.cameras.append(camera)

    def finish(self) -> PhotosInfo:
        (self.folder / "photos.json").write_text(self.info.model_dump_json(), encoding="utf-8")
        return self.info

    @classmethod
    def load(cls, folder: Path) -> Photos:
        return cls(PhotosInfo.model_validate_json((folder / "photos.json").read_bytes()), folder)
