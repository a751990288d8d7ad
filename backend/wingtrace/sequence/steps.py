"""Tracks or flight paths as steps at a regular interval, split at their gaps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wingtrace import limits
from wingtrace.arrays import SECOND, Bools, Floats, Ints
from wingtrace.errors import InputError
from wingtrace.sequence.courses import Courses
from wingtrace.trajectory.kinematics import WGS84, geodesics, lon_lat


@dataclass(frozen=True)
class Steps:
    geographic: bool
    interval: int
    unit: Ints
    time: Ints
    place: Floats
    """Longitude and latitude, or metres."""
    step: Floats
    """Metres east and north, or along each axis, from the place before. Zero where `first`."""
    first: Bools
    """True at the start of each unbroken stretch."""

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def before(self) -> Ints:
        """How many steps of its stretch lie before each place."""
        return np.asarray(np.arange(len(self)) - np.flatnonzero(self.first)[np.cumsum(self.first) - 1])

    @cached_property
    def after(self) -> Ints:
        ends = np.append(np.flatnonzero(self.first)[1:], len(self)) - 1
        return np.asarray(ends[np.cumsum(self.first) - 1] - np.arange(len(self)))

    @cached_property
    def speed(self) -> Floats:
        return np.where(self.first, np.nan, np.linalg.norm(self.step, axis=1) / (self.interval / SECOND))

    @cached_property
    def turn(self) -> Floats:
        """Radians to the left between the last two steps, seen from above; NaN if either has no length."""
        level = np.where(self.step[:, :2].any(axis=1), self.step[:, 0] + 1j * self.step[:, 1], np.nan)
        return np.asarray(np.angle(level * np.roll(level, 1).conj()))

    def rows(self, kept: Bools) -> Steps:
        first = (self.first | ~np.roll(kept, 1))[kept]
        first[:1] = True
        return Steps(
            self.geographic,
            self.interval,
            self.unit[kept],
            self.time[kept],
            self.place[kept],
            self.step[kept] * ~first[:, None],
            first,
        )

    @cached_property
    def last_rows(self) -> Ints:
        """Each unit's last place."""
        return np.flatnonzero(np.diff(self.unit, append=-1))

    def covering(self, courses: Courses) -> Ints:
        """For each position that these were made of, the row whose step holds it; -1 if its stretch has no step."""
        last = np.flatnonzero(self.after == 0)[np.cumsum(courses.breaks(self.interval)) - 1]
        back = np.minimum(
            (self.time[last] - courses.time + self.interval // 100) // self.interval, self.before[last] - 1
        )
        return np.where(back < 0, -1, last - back)

    @classmethod
    def of(cls, courses: Courses, interval: int) -> Steps:
        """Each stretch is counted back from its last position, which a forecast then starts from exactly."""
        starts = np.flatnonzero(breaks := courses.breaks(interval))
        ends = np.append(starts[1:], len(courses.time)) - 1
        counts = (courses.time[ends] - courses.time[starts] + interval // 100) // interval + 1
        if counts.sum() > limits.MODEL_STEPS:
            raise InputError(
                f"That interval gives more than {limits.MODEL_STEPS:,} steps. Choose a longer one, or fewer tracks."
            )
        stretch = np.repeat(np.arange(len(starts)), counts)
        back = (np.cumsum(counts)[stretch] - 1 - np.arange(len(stretch))) * interval
        # One clock that runs through all the stretches, a tick apart, lets one interpolation serve them all.
        clock = np.cumsum(np.where(breaks, interval, np.diff(courses.time, prepend=0)))
        at = np.maximum(clock[ends][stretch] - back, clock[starts][stretch])
        place = np.column_stack([np.interp(at, clock, axis) for axis in courses.xyz.T])
        place = np.column_stack(lon_lat(place)) if courses.geographic else place
        first = np.diff(stretch, prepend=-1) > 0
        step = arriving(place, first, courses.geographic)
        step[np.abs(step) < 1e-6] = 0
        return cls(
            courses.geographic,
            interval,
            courses.unit[ends][stretch],
            courses.time[ends][stretch] - back,
            place,
            step,
            first,
        )


def between(start: Floats, end: Floats, geographic: bool) -> Floats:
    """Metres from places to places: east and north along the geodesic, or along each axis. They are broadcast."""
    if not geographic:
        return end - start
    start, end = np.broadcast_arrays(start, end)
    length, bearing = geodesics(*start.reshape(-1, 2).T, *end.reshape(-1, 2).T)
    return np.reshape(
        length[:, None] * np.column_stack([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))]), end.shape
    )


def arriving(place: Floats, first: Bools, geographic: bool) -> Floats:
    """The step to each place from the one before; zero where `first`."""
    return between(np.roll(place, 1, axis=0), place, geographic) * ~first[:, None]


def moved(place: Floats, step: Floats, geographic: bool) -> Floats:
    if not geographic:
        return place + step
    lon, lat, _ = WGS84.fwd(place[:, 0], place[:, 1], np.degrees(np.arctan2(*step.T)), np.hypot(*step.T))
    return np.column_stack([lon, lat])


def held_out(steps: Steps, owner: Ints, seed: int) -> tuple[list[Bools], str]:
    """The rows to learn from, to stop by and to test on, and what was held out.

    Each of the last two has a tenth of the animals. With fewer than three, they have the end of each track.
    """
    animal = owner[steps.unit]
    sizes = np.bincount(animal, ~steps.first)
    usable = np.random.default_rng(seed).permutation(
        np.flatnonzero(sizes >= np.median(sizes[sizes > 0]) / 3 if sizes.any() else [])
    )
    if len(usable) >= 3:
        count = max(1, round(len(usable) / 10))
        part = np.isin(animal, usable[:count]) + 2 * np.isin(animal, usable[count : 2 * count])
        return [part == n for n in range(3)], "animals"
    lengths = np.bincount(steps.unit)
    part = np.digitize(
        (np.arange(len(steps)) - (np.cumsum(lengths) - lengths)[steps.unit]) / lengths[steps.unit], [0.7, 0.85]
    )
    return [part == n for n in range(3)], "ends of the tracks"
