"""Where and when a study needs weather."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from wingtrace.arrays import bounds_of

Box = tuple[int, int, int, int]
"""West, south, east and north, in whole degrees. East exceeds 180 where the box crosses the date line."""

ONE_DAY = timedelta(days=1)
CELLS_PER_DEGREE = 4
"""Of every product on offer."""

_MARGIN_DEG = 1
_LONG_BREAK = timedelta(days=30)


@dataclass(frozen=True)
class Days:
    """From the first day to the last, both included."""

    first: date
    last: date

    def __len__(self) -> int:
        return max(0, (self.last - self.first).days + 1)

    def __and__(self, other: Days) -> Days:
        return Days(max(self.first, other.first), min(self.last, other.last))

    def without(self, other: Days) -> list[Days]:
        parts = Days(self.first, other.first - ONE_DAY), Days(other.last + ONE_DAY, self.last)
        return [self & part for part in parts if self & part]

    def split(self, length: int) -> list[Days]:
        spans = ((start, min(start + length, len(self)) - 1) for start in range(0, len(self), length))
        return [Days(self.first + ONE_DAY * first, self.first + ONE_DAY * last) for first, last in spans]

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


def box_around(fixes: pl.DataFrame) -> Box:
    west, south, east, north = bounds_of(fixes["lon"].to_numpy(), fixes["lat"].to_numpy())
    west, south = (math.floor(edge - _MARGIN_DEG) for edge in (west, south))
    east, north = (math.ceil(edge + _MARGIN_DEG) for edge in (east, north))
    if east - west >= 360:
        west, east = -180, 180
    elif west < -180:
        west, east = west + 360, east + 360
    return west, max(south, -90), east, min(north, 90)


def seasons_of(fixes: pl.DataFrame) -> list[Days]:
    """The stretches of tracking between long breaks, with a day to spare at each end."""
    day = pl.col("time")
    days = fixes.select(day.dt.date().unique().sort())
    seasons = days.group_by(season=(day.diff() > _LONG_BREAK).fill_null(False).cum_sum(), maintain_order=True)
    ends = seasons.agg(first=day.min(), last=day.max())
    return [Days(first - ONE_DAY, last + ONE_DAY) for _, first, last in ends.iter_rows()]
