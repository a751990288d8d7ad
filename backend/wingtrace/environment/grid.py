"""A converted grid: plain arrays on disk that any number of threads can map and read.

A grid's folder holds grid.json, geometry-G.npz for each distinct geometry, and for each field F its steps-F.npy
and values-F-C.npy. Each chunk C holds whole steps as float32 (step, row, column).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from wingtrace.arrays import Bounds, Ints
from wingtrace.environment.curvilinear import Curvilinear
from wingtrace.environment.geometry import Geometry, Rectilinear
from wingtrace.environment.timeline import Timeline
from wingtrace.environment.variables import Variable, Vector


class FieldInfo(BaseModel):
    variable: Variable
    geometry: int
    shape: tuple[int, int]
    bounds: Bounds
    steps: int
    steps_per_chunk: int
    start: datetime | None
    """None for a static field."""
    end: datetime | None
    low: float
    """With `high`, the range that holds all but the extreme 1% of values on each side."""
    high: float


class GridInfo(BaseModel):
    fields: list[FieldInfo]
    vectors: list[Vector]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Field:
    variable: Variable
    geometry: Geometry
    timeline: Timeline
    chunks: Sequence[Path]
    chunk_of: Ints
    """For each step, its chunk; `slot_of` is its place there."""
    slot_of: Ints

    def continues(self, other: Field) -> bool:
        """Whether the two are parts of one series."""
        same = self.variable.model_dump(include={"name", "units", "level"})
        if same != other.variable.model_dump(include=set(same)) or self.timeline.static or other.timeline.static:
            return False
        return self.geometry.matches(other.geometry) and not np.isin(self.timeline.times, other.timeline.times).any()

    def adjoins(self, other: Field) -> bool:
        """Whether the two are one variable at the same times, over areas that at most touch."""
        if self.variable != other.variable or not np.array_equal(self.timeline.times, other.timeline.times):
            return False
        (west, south, east, north), (left, bottom, right, top) = self.geometry.bounds(), other.geometry.bounds()
        shared = max(min(east, right + turn) - max(west, left + turn) for turn in (-360, 0, 360))
        return not self.variable.grid_relative and min(shared, min(north, top) - max(south, bottom)) < 1e-3

    def joined(self, other: Field) -> Field:
        steps = np.concatenate([self.timeline.steps, other.timeline.steps])
        order = np.argsort(steps["time"])
        chunk_of = np.concatenate([self.chunk_of, other.chunk_of + len(self.chunks)])[order]
        slot_of = np.concatenate([self.slot_of, other.slot_of])[order]
        chunks = [*self.chunks, *other.chunks]
        return Field(self.variable, self.geometry, Timeline(steps[order]), chunks, chunk_of, slot_of)


class Grid:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info = GridInfo.model_validate_json((folder / "grid.json").read_bytes())
        geometries = {number: self._geometry(number) for number in {info.geometry for info in self.info.fields}}
        self.fields = []
        for number, info in enumerate(self.info.fields):
            chunk_of, slot_of = np.divmod(np.arange(info.steps), info.steps_per_chunk)
            chunks = [chunk_path(folder, number, chunk) for chunk in range(chunk_of[-1] + 1)]
            timeline = Timeline(np.load(folder / f"steps-{number}.npy"))
            self.fields.append(Field(info.variable, geometries[info.geometry], timeline, chunks, chunk_of, slot_of))

    def _geometry(self, number: int) -> Geometry:
        with np.load(self.folder / f"geometry-{number}.npz") as nodes:
            lon, lat = nodes["lon"], nodes["lat"]
        return Rectilinear(lon, lat) if lon.ndim == 1 else Curvilinear(lon, lat)


def chunk_path(folder: Path, field: int, chunk: int) -> Path:
    return folder / f"values-{field}-{chunk}.npy"
