"""Paths in metres and seconds, from video or from a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import polars as pl
from pydantic import BaseModel

from wingtrace.errors import InputError, listed

Up = Literal["z", "-y"]
"""A stereo pair's world is its left camera's frame, in which y points down."""


class PathsInfo(BaseModel):
    paths: int
    points: int
    dimensions: int
    start_s: float | None
    end_s: float | None
    columns: list[str]
    up: Up = "z"
    span_m: float | None = None
    speed_ms: float | None = None
    """The median. With the span, it shows a wrong unit."""
    notes: list[str]


@dataclass(frozen=True)
class FlightPaths:
    kind: ClassVar[Literal["paths"]] = "paths"

    table: pl.DataFrame
    """path, time_s, x, y, z if they are 3D, and then any other columns; sorted by path and time."""
    notes: list[str] = field(default_factory=list)
    up: Up = "z"

    def save(self, folder: Path) -> PathsInfo:
        folder.mkdir()
        self.table.write_parquet(folder / "paths.parquet")
        start, end = self.table.select(pl.min("time_s"), end=pl.max("time_s")).row(0)
        axes = [pl.col(axis) for axis in "xyz" if axis in self.table.columns]
        speed = pl.sum_horizontal(axis.diff() ** 2 for axis in axes).sqrt() / pl.col("time_s").diff()
        span, usual = self.table.select(
            span=pl.max_horizontal(axis.max() - axis.min() for axis in axes),
            speed=speed.filter(pl.col("path") == pl.col("path").shift(), speed.is_finite()).median(),
        ).row(0)
        return PathsInfo(
            paths=self.table["path"].n_unique(),
            points=len(self.table),
            dimensions=2 + ("z" in self.table.columns),
            start_s=start,
            end_s=end,
            columns=self.table.columns,
            up=self.up,
            span_m=span,
            speed_ms=usual,
            notes=self.notes,
        )

    @classmethod
    def load(cls, folder: Path) -> FlightPaths:
        return cls(pl.read_parquet(folder / "paths.parquet", glob=False))


def joined(named: Sequence[tuple[str, pl.DataFrame]], apart: bool) -> FlightPaths:
    """Several tables of paths as one. With `apart`, each was filmed on a clock of its own, which `recording` names."""
    names, notes = [name for name, _ in named], []
    if len({"z" in table.columns for _, table in named}) > 1:
        raise InputError(f"{listed(names)}: some are 2D and some 3D. Take them one at a time.")
    clash = max(Counter(path for _, table in named for path in table["path"].unique()).values(), default=0) > 1
    if (clash or apart) and len(set(names)) < len(names):
        raise InputError(f"Several are called '{Counter(names).most_common(1)[0][0]}'. Rename them.")
    if clash:
        named = [(name, table.with_columns(path=f"{name} " + pl.col("path"))) for name, table in named]
        notes.append("Several use the same names for paths, so each name starts with its file's or dataset's.")
    if apart:
        named = [(name, table.with_columns(recording=_within(name, table))) for name, table in named]
    return FlightPaths(pl.concat((table for _, table in named), how="diagonal_relaxed").sort("path", "time_s"), notes)


def _within(name: str, table: pl.DataFrame) -> pl.Expr:
    own = ["recording"] * ("recording" in table.columns)
    return pl.concat_str(pl.lit(name), *own, separator=" ", ignore_nulls=True)
