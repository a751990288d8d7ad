"""Calibrated cameras: where each stands, where it looks, and how its clock runs."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, Field

from wingtrace.arrays import Floats
from wingtrace.vision.lens import Lens
from wingtrace.vision.paths import Up

Triple = tuple[float, float, float]
RIG_FILE = "rig.json"
SIDES = ["left", "right"]
"""The names of a stereo pair's cameras."""


def shutter_phase(uv: Floats, size: tuple[int, int], rotation: int) -> Floats:
    """How far the rolling shutter has come at these pixels of a picture that was turned by `rotation` degrees."""
    axis = 0 if rotation % 180 else 1
    share = (uv[:, axis] + 0.5) / size[axis]
    return 1 - share if rotation >= 180 else share


class Clock(BaseModel):
    """From a camera's own time, which is 0 at its first frame, to the first camera's."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    offset_s: float = 0
    drift: float = 0
    """Seconds gained for each of its own."""
    readout_s: float = 0
    """From the first row that the shutter exposes to the last. A frame's time is that of its middle row."""

    def common(self, own: Floats, phase: Floats | float = 0.5) -> Floats:
        """`phase` is the share of the readout that has passed."""
        return self.offset_s + own * (1 + self.drift) + self.readout_s * (phase - 0.5)

    def own(self, common: Floats) -> Floats:
        return (common - self.offset_s) / (1 + self.drift)


class Camera(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    lens: Lens
    position: Triple
    rotation: tuple[Triple, Triple, Triple]
    """From the world's axes to the camera's, by rows. One from DLT coefficients also holds their skew."""
    clock: Clock = Clock()
    error_px: float | None = None
    """The mean reprojection error of its calibration."""
    picture: str | None = Field(None, max_length=500_000)
    """A small JPEG of its view, in Base64, by which a later recording shows whether it was moved."""

    @property
    def centre(self) -> Floats:
        return np.array(self.position)

    @property
    def matrix(self) -> Floats:
        return np.array(self.rotation)

    def placed(self, matrix: Floats, centre: Floats) -> Self:
        return self.model_copy(
            update={"rotation": tuple(map(tuple, matrix.tolist())), "position": tuple(centre.tolist())}
        )

    def project(self, points: Floats) -> Floats:
        return self.lens.project((points - self.centre) @ self.matrix.T)

    def rays(self, pixels: Floats) -> Floats:
        """Unit vectors in the world, from its centre."""
        rays = self.lens.rays(pixels) @ np.linalg.inv(self.matrix).T
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


class Rig(BaseModel):
    """It is its own description, as a dataset."""

    kind: ClassVar[Literal["rig"]] = "rig"

    format: Literal[1] = 1
    cameras: Annotated[list[Camera], Field(min_length=2)]
    metric: bool = True
    """Whether its unit is the metre. Without a known length, the first two cameras are 1 apart."""
    up: Up = "z"
    sized: bool = True
    """Whether the size of its pictures is known. If not, each lens holds a guess from the principal points."""
    notes: list[str] = []

    @classmethod
    def pair(cls, left: Lens, right: Lens, turn: Floats, shift: Floats) -> Self:
        """As OpenCV gives it: a point x in the left camera's frame is `turn @ x + shift` in the right one's."""
        first = Camera(name="left", lens=left, position=(0, 0, 0), rotation=((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        second = first.model_copy(update={"name": "right", "lens": right}).placed(turn, -turn.T @ shift)
        return cls(cameras=[first, second], up="-y")

    def table(self) -> pl.DataFrame:
        return pl.DataFrame(
            {"camera": one.name, **dict(zip("xyz", one.position, strict=True)), "offset_s": one.clock.offset_s}
            | {"drift_ppm": 1e6 * one.clock.drift, "readout_s": one.clock.readout_s, "focal_px": one.lens.fx}
            | {"reprojection_px": one.error_px}
            for one in self.cameras
        )

    def save(self, folder: Path) -> Self:
        folder.mkdir()
        (folder / RIG_FILE).write_text(self.model_dump_json(indent=1), encoding="utf-8")
        return self

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / RIG_FILE).read_bytes())
