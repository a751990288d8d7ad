"""Tracks and flight paths in one form, with the interval that suits them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from wingtrace.arrays import MINUTE, SECOND, Bools, Floats, Ints
from wingtrace.errors import InputError
from wingtrace.trajectory.paths import NO_STEPS, gap_limit
from wingtrace.trajectory.tracks import RESUMES, first_rows, truth
from wingtrace.trajectory.units import Units
from wingtrace.vision.paths import FlightPaths, Up

_ROUND_S = np.array(
    [1, 2, 5, 10, 15, 20, 30, *60 * np.array([1, 2, 3, 5, 10, 15, 20, 30]), *3600 * np.array([1, 2, 3, 4, 6, 12, 24])]
)
SPARSE_INTERVALS = 1.55
GAP_INTERVALS = 3.05
"""A longer silence is a gap: a model would learn the straight line across it as the way that animals move."""


@dataclass(frozen=True)
class Courses:
    """Positions in metres: from the Earth's centre if `geographic`, and otherwise in two or three axes with z up."""

    geographic: bool
    names: pl.Series
    owner: Ints
    """Each unit's animal."""
    unit: Ints
    time: Ints
    xyz: Floats
    starts: Bools
    """True where a unit begins, or resumes after fixes that a selection has dropped."""
    max_gap: int | None

    @classmethod
    def of_tracks(cls, units: Units, max_gap_minutes: float | None = None) -> Courses:
        resumes = units.table.select(truth(units.table.schema, RESUMES)).to_series().to_numpy()
        starts = (np.diff(units.animal, prepend=-1) > 0) | resumes
        return cls(
            True, units.names, units.owner, units.animal, units.time, units.xyz, starts, _micros(max_gap_minutes)
        )

    @classmethod
    def of_paths(cls, paths: FlightPaths, max_gap_minutes: float | None = None) -> Courses:
        if (table := paths.table).is_empty():
            raise InputError("There are no paths in this dataset. Choose another.")
        offsets, time = first_rows(table["path"]), np.round(table["time_s"].to_numpy() * SECOND).astype(np.int64)
        unit = np.repeat(owner := np.arange(len(offsets) - 1), np.diff(offsets))
        xyz = table.select(axis for axis in "xyz" if axis in table.columns).to_numpy(order="c").astype(float)
        names, starts = table["path"].gather(offsets[:-1]), np.diff(unit, prepend=-1) > 0
        return cls(
            False, names, owner, unit, time, xyz @ upright(paths.up, xyz.shape[1]), starts, _micros(max_gap_minutes)
        )

    @property
    def dimensions(self) -> int:
        return 2 if self.geographic else self.xyz.shape[1]

    def rows(self, kept: Bools) -> Courses:
        """What is dropped leaves a gap."""
        starts = (self.starts | ~np.roll(kept, 1))[kept]
        return replace(self, unit=self.unit[kept], time=self.time[kept], xyz=self.xyz[kept], starts=starts)

    def gap(self, interval: int) -> int:
        return self.max_gap or round(GAP_INTERVALS * interval)

    def breaks(self, interval: int) -> Bools:
        return np.asarray(self.starts | (np.diff(self.time, prepend=0) > self.gap(interval)))

    @cached_property
    def recorded(self) -> tuple[Ints, Ints]:
        """The duration of each step that is no gap by its own logger's measure, and its unit."""
        steps = []
        for time in np.split(self.time, np.flatnonzero(self.starts)[1:]):
            own = np.diff(time)
            limit = gap_limit(time) if self.geographic else 4 * np.median(own) if len(own) else 0
            steps.append(own[own <= (self.max_gap or limit)])
        if not any(map(len, steps)):
            raise InputError(NO_STEPS)
        return np.concatenate(steps), self.unit[self.starts].repeat(list(map(len, steps)))

    def usual(self, share: float) -> int:
        """So much of the recorded time is in steps no longer than this."""
        ordered = np.sort(self.recorded[0])
        return int(ordered[np.searchsorted(np.cumsum(ordered), share * ordered.sum())])

    def sparse(self, interval: int) -> Bools:
        """The units most of whose steps of this length would be interpolated."""
        steps, unit = self.recorded
        return np.asarray(
            np.bincount(unit, np.where(steps > SPARSE_INTERVALS * interval, steps, -steps), len(self.names)) > 0
        )

    def interval(self, coarse: bool = False) -> int:
        """A round one that suits all but the sparsest loggers.

        With `coarse`, plentiful and frequent positions give a longer one, so that a window covers more of a track.
        """
        usual, durations = self.usual(0.8), np.bincount(self.recorded[1], self.recorded[0])
        wanted = max(usual, coarse * min(2 * MINUTE, float(np.median(durations)) / 500, durations.sum() / 50_000))
        nearest = _ROUND_S[np.abs(np.log(_ROUND_S * SECOND / wanted)).argmin()] * SECOND
        return int(nearest if self.geographic and 0.7 < nearest / wanted < 1.5 else usual * round(wanted / usual))


def upright(up: Up, dimensions: int) -> Floats:
    """Rows of a dataset's positions times this have z up. Its transpose turns them back."""
    return np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]) if (up, dimensions) == ("-y", 3) else np.eye(dimensions)


def _micros(minutes: float | None) -> int | None:
    return None if minutes is None else round(minutes * MINUTE)
