"""The small datasets that go into a reconstruction: lenses, tape measurements and 2D points."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, Self

import polars as pl
from pydantic import BaseModel, Field

from wingtrace.vision.lens import Lens


class _Json(BaseModel):
    """A dataset that is its own description."""

    notes: list[str] = []

    def save(self, folder: Path) -> Self:
        folder.mkdir()
        (folder / "data.json").write_text(self.model_dump_json(indent=1), encoding="utf-8")
        return self

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / "data.json").read_bytes())


class Lenses(_Json):
    kind: ClassVar[Literal["lenses"]] = "lenses"

    lenses: dict[str, Lens] = Field(min_length=1)
    """By camera. A profile that numbers its cameras names them "1", "2" and so on, and a lone lens serves all."""


class Tape(BaseModel):
    camera_a: str
    camera_b: str
    metres: float = Field(gt=0, allow_inf_nan=False)


class Distances(_Json):
    kind: ClassVar[Literal["distances"]] = "distances"

    tapes: list[Tape] = Field(min_length=1)


class PointsInfo(BaseModel):
    points: int
    cameras: list[str]
    """In their order, of which the first keeps the time."""
    sizes: dict[str, tuple[int, int]] = {}
    """Width and height, where a file or an option gives them."""
    fps: float | None = None
    names: list[str] = []
    """Of the points that keep an identity across cameras, such as a wand's ends."""
    surveyed: bool = False
    lenses: dict[str, Lens] = {}
    """Any that came with the points."""
    notes: list[str] = []


@dataclass(frozen=True)
class Points:
    kind: ClassVar[Literal["points"]] = "points"

    table: pl.DataFrame
    """frame (Int64), camera, point (a name, or null), and u and v (pixels as Lens has them). Surveyed points also have
    x, y and z in metres. There are no other nulls."""
    info: PointsInfo

    def save(self, folder: Path) -> PointsInfo:
        folder.mkdir()
        self.table.write_parquet(folder / "points.parquet")
        (folder / "points.json").write_text(self.info.model_dump_json(), encoding="utf-8")
        return self.info

    @classmethod
    def load(cls, folder: Path) -> Points:
        info = PointsInfo.model_validate_json((folder / "points.json").read_bytes())
        return cls(pl.read_parquet(folder / "points.parquet", glob=False), info)
