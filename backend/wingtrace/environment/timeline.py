"""When a grid's steps apply."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wingtrace.arrays import DAY, HOUR, Bools, Floats, Ints, kernel
from wingtrace.environment.options import Period

# A step covers start..end; both equal its time where it is an instant. `lag` is how far the real calendar has
# run ahead of a model's, so that a day which the model lacks is not taken for a gap.
STEP = np.dtype([("time", "i8"), ("start", "i8"), ("end", "i8"), ("lag", "i8")])
Steps = NDArray[np.void]

_FOREVER = 2**61
_LONGEST_BRIDGE = 32 * DAY


def instants(times: Ints) -> Steps:
    steps = np.zeros(len(times), STEP)
    steps["time"] = steps["start"] = steps["end"] = times
    return steps


def static_step() -> Steps:
    return np.array([(0, -_FOREVER, _FOREVER, 0)], STEP)


def is_static(steps: Steps) -> bool:
    return bool(steps["end"][0] == _FOREVER)


def calendar_period(times: Ints, period: Period) -> tuple[Ints, Ints]:
    """The start and end of the UTC day or month around each time."""
    one = np.timedelta64(1, "D") if period == "day" else np.timedelta64(1, "M")
    floor = times.astype("M8[us]").astype("M8[D]" if period == "day" else "M8[M]")
    return floor.astype("M8[us]").astype(np.int64), (floor + one).astype("M8[us]").astype(np.int64)


def spaced_by(times: Ints, period: Period) -> bool:
    """Whether each step is in a day or month of its own, and mostly in the one after the last."""
    starts, ends = calendar_period(times, period)
    shortest = 23 * HOUR if period == "day" else 27 * DAY
    distinct = (np.diff(starts) > 0).all() and (np.diff(times) >= shortest).all()
    return bool(distinct and (len(times) == 1 or (starts[1:] == ends[:-1]).mean() >= 0.5))


@dataclass(frozen=True)
class Moments:
    """For each time, the step before it (-1 if none applies) and the weight of the step after that one."""

    step: Ints
    weight: Floats


class Timeline:
    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self.times, self.starts, self.ends = (np.ascontiguousarray(steps[name]) for name in ("time", "start", "end"))
        self.static = is_static(steps)
        self.linked = np.append(self._links(), False)
        """Whether values are interpolated between a step and the next."""

    def _links(self) -> Bools:
        if len(self.steps) == 1:
            return np.zeros(0, bool)
        lacking = np.maximum(np.diff(self.steps["lag"]), 0)
        spacing = np.diff(self.times) - lacking
        usual = np.sort(spacing)[(len(spacing) - 1) // 2]
        length = self.ends - self.starts
        # A mean stamped at the edge of its period would lean half a period into the next if it were interpolated.
        centred = np.abs(2 * self.times - self.starts - self.ends) <= 0.8 * length
        periods = (length[:-1] > 0) & (length[1:] > 0)
        touching = self.starts[1:] - self.ends[:-1] - lacking <= 0.05 * length[:-1]
        regular = spacing <= min(1.5 * usual, _LONGEST_BRIDGE)
        return np.where(periods, touching & centred[:-1] & centred[1:], regular)

    def locate(self, times: Ints, nearest: bool) -> Moments:
        return Moments(*_locate(self.times, self.starts, self.ends, self.linked, times, nearest))

    def spans(self) -> tuple[Ints, Ints]:
        """From when and until when each step is the nearest one that applies."""
        handover = np.where(self.ends[:-1] > self.times[:-1], self.ends[:-1], (self.times[:-1] + self.times[1:]) // 2)
        starts, ends = self.starts.copy(), self.ends.copy()
        links = np.flatnonzero(self.linked)
        ends[links] = starts[links + 1] = handover[links]
        return starts, ends


@kernel
def _locate(times: Ints, starts: Ints, ends: Ints, linked: Bools, at: Ints, nearest: bool) -> tuple[Ints, Floats]:
    step, weight = np.full(len(at), -1, np.int32), np.zeros(len(at))
    last = len(times) - 1
    before = -1
    for n in range(len(at)):
        time = at[n]
        if not (0 <= before < last and times[before] <= time < times[before + 1]):
            before = int(np.searchsorted(times, time, side="right")) - 1
        if before >= 0 and time == times[before]:
            step[n] = before
        elif before >= 0 and linked[before]:
            share = (time - times[before]) / (times[before + 1] - times[before])
            if nearest:
                step[n] = before + int(time >= ends[before] if ends[before] > times[before] else share > 0.5)
            else:
                step[n], weight[n] = before, share
        elif before < last and time >= starts[before + 1]:
            step[n] = before + 1
        elif before >= 0 and time < ends[before]:
            step[n] = before
    return step, weight
