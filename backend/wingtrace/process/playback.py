"""Fixes as the map and the dashboard need them: by time window, and no finer than a screen can show."""

import copy
import math
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
import polars as pl
import polars.selectors as cs
from pydantic import BaseModel
lazy import shapely

from wingtrace.arrays import Bools, Bounds, Floats, Ints, from_micros, kernel, runs
from wingtrace.errors import InputError
from wingtrace.process.series import ColumnInfo, encode, thin_series
from wingtrace.trajectory.deployments import LOGGED_AS
from wingtrace.trajectory.edits import LABEL, Label, Overrule, label_column
from wingtrace.trajectory.paths import gap_limit
from wingtrace.trajectory.tracks import IN_USE, first_rows

MOST_POINTS = 400_000
_MOST_FLAGGED = 50_000


class Stretch(BaseModel):
    individual: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Window:
    """Times in microseconds: since 1970, or since each animal's first fix if `aligned`."""

    start: int = -(2**61)
    end: int = 2**61
    aligned: bool = False
    zoom: float = 22
    view: Bounds = (-180, -90, 180, 90)
    interval: int = 0
    """Keep one fix in each interval of this length."""


class Playback:
    """The fixes in use of one set of tracks. Animals are numbered as in its TracksInfo."""

    def __init__(self, table: pl.LazyFrame) -> None:
        self._all, self._fixes = table, table.filter(IN_USE)
        fixes = self._fixes.select("individual", "time", "lon", "lat").collect()
        self.offsets = first_rows(fixes["individual"])
        self.time = fixes["time"].to_physical().to_numpy(writable=True)
        self.lon, self.lat = (fixes[name].to_numpy(writable=True) for name in ("lon", "lat"))
        self.usual_gap = np.full(len(self.offsets) - 1, 0)
        for animal, (first, end) in enumerate(zip(self.offsets, self.offsets[1:], strict=False)):
            lon = self.lon[first:end]
            lon[1:] -= 360 * np.round(np.diff(lon) / 360).cumsum()  # no jump at the date line
            self.usual_gap[animal] = gap_limit(self.time[first:end])
        self.names = fixes["individual"].gather(self.offsets[:-1])
        self._stored_column = lru_cache(maxsize=6)(self._column)
        self._labels: list[Label] = []

    def with_labels(self, labels: list[Label]) -> Playback:
        labelled = copy.copy(self)
        labelled._labels = labels
        return labelled

    def column(self, name: str) -> tuple[Floats, ColumnInfo]:
        if name != LABEL or not self._labels:
            return self._stored_column(name)
        known = cs.by_name("individual", "time", LOGGED_AS, LABEL, require_all=False)
        return encode(label_column(self._fixes.select(known).collect(), self._labels))

    def window(self, window: Window, column: str | None = None, gap: int | None = None) -> pl.DataFrame:
        """The fixes in the window and one on each side. `gap` is true where the step to a fix is not to be drawn."""
        limits = self.usual_gap if gap is None else np.full_like(self.usual_gap, gap)
        pixel = 360 / (256 * 2.0**window.zoom)
        view = np.array(window.view, float)
        for coarser in range(40):
            rows, gaps = _thin(
                self.time, self.lon, self.lat, self.offsets, limits, window.start, window.end, window.aligned,
                pixel * 2.0 ** (coarser - 1), view, window.interval,
            )  # fmt: skip
            if len(rows) <= MOST_POINTS:
                break
        points = {
            "animal": (np.searchsorted(self.offsets, rows, side="right") - 1).astype(np.uint32),
            "time": self.time[rows] / 1000,
            "lon": self.lon[rows],
            "lat": self.lat[rows],
            "gap": gaps.view(np.uint8),
        }
        return pl.DataFrame(points | ({"value": self.column(column)[0][rows]} if column else {}))

    def series(self, animal: int, column: str, bins: int, gap: int | None = None) -> pl.DataFrame:
        """One animal's column over time, with NaN across gaps. A long one keeps the extremes of each of `bins`."""
        rows = self._rows(animal)
        return thin_series(self.time[rows], self.column(column)[0][rows], bins, gap)

    def flagged(self) -> pl.DataFrame:
        """The fixes that are left out, with why; evenly thinned if there are very many."""
        fixes = self._all.filter(~IN_USE).select("individual", "time", "lon", "lat", "flag").collect()
        return fixes.gather_every(len(fixes) // _MOST_FLAGGED + 1).with_columns(
            pl.col("time").dt.to_string("iso:strict")
        )

    def nearest_fix(self, animal: int, time: int) -> Overrule:
        rows = self._rows(animal)
        row = int(rows.start + np.abs(self.time[rows] - time).argmin())
        name, when, lon, lat = self._fixes.select("individual", "time", "lon", "lat").slice(row, 1).collect().row(0)
        return Overrule(time=when, lon=lon, lat=lat, use=True, individual=name)

    def within(self, outline: list[tuple[float, float]], animals: list[int]) -> list[Stretch]:
        """The runs of these animals' fixes inside an outline of longitudes and latitudes."""
        lon, lat = np.array(outline).T
        lon = np.unwrap(np.append(lon, lon[0]), period=360)
        ring = np.column_stack([lon, np.append(lat, lat[0])])
        if abs(lon[-1] - lon[0]) > 180:  # it goes round a pole
            ring = np.vstack([ring, [[end, np.copysign(90, lat.mean())] for end in lon[[-1, 0]]]])
        area = shapely.make_valid(shapely.Polygon(ring))
        shapely.prepare(area)
        stretches = []
        for animal in animals:
            rows = self._rows(animal)
            inside = shapely.intersects_xy(area, lon.min() + (self.lon[rows] - lon.min()) % 360, self.lat[rows])
            for first, end in runs(inside):
                start, stop = map(from_micros, self.time[rows][[first, end - 1]])
                stretches.append(Stretch(individual=self.names[animal], start=start, end=stop))
        return stretches

    def _rows(self, animal: int) -> slice:
        if not 0 <= animal < len(self.names):
            raise InputError(f"There is no animal number {animal} in these tracks.")
        return slice(self.offsets[animal], self.offsets[animal + 1])

    def _column(self, name: str) -> tuple[Floats, ColumnInfo]:
        if name not in self._fixes.collect_schema():
            raise InputError(f"These tracks have no column '{name}'.")
        return encode(self._fixes.select(name).collect().to_series())


@kernel
def _thin(
    time: Ints,
    lon: Floats,
    lat: Floats,
    offsets: Ints,
    gap_limits: Ints,
    start: int,
    end: int,
    aligned: bool,
    tolerance: float,
    view: Floats,
    interval: int,
) -> tuple[Ints, Bools]:
    """Drop fixes within `tolerance` (degrees of longitude on the map) of the last one kept; far more out of view.

    The fix before a jump and both ends of a gap are kept, so that the animal still leaves when it did.
    """
    keep, gap = np.zeros(len(time), np.bool_), np.zeros(len(time), np.bool_)
    width = view[2] - view[0]
    for animal in range(len(offsets) - 1):
        own = time[offsets[animal] : offsets[animal + 1]]
        shift = own[0] if aligned else 0
        if own[0] > end + shift or own[-1] < start + shift:
            continue
        first = offsets[animal] + max(np.searchsorted(own, start + shift, side="right") - 1, 0)
        last = offsets[animal] + min(np.searchsorted(own, end + shift), len(own) - 1)
        keep[first] = keep[last] = True
        kept, stretch, seen = first, 1 / math.cos(math.radians(lat[first])), True
        for n in range(first + 1, last + 1):
            gap[n] = time[n] - time[n - 1] > gap_limits[animal]
            was_seen, seen = seen, (lon[n] - view[0]) % 360 <= width and view[1] <= lat[n] <= view[3]
            reach = tolerance if seen or was_seen else 32 * tolerance
            away = max(abs(lon[n] - lon[kept]), abs(lat[n] - lat[kept]) * stretch)
            due = interval == 0 or (time[n] - shift) // interval > (time[n - 1] - shift) // interval
            if gap[n] or (due and away > reach):
                keep[n - 1] |= gap[n] or (interval == 0 and away > 2 * reach)
                keep[n], kept, stretch = True, n, 1 / math.cos(math.radians(lat[n]))
    rows = np.flatnonzero(keep)
    return rows, gap[rows]
