"""A grid's values at given places and times. Annotation, tiles and the map's readout all come through here."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.environment.geometry import EDGE, Geometry, Places
from wingtrace.environment.grid import Field
from wingtrace.environment.timeline import Moments

Method = Literal["linear", "nearest"]
STATUSES = ("", "partial", "missing", "outside area", "outside time")
_WHOLE, _PARTIAL, _MISSING, _OUTSIDE_AREA, _OUTSIDE_TIME = range(len(STATUSES))


@dataclass(frozen=True)
class Sample:
    values: Floats
    status: Ints
    """Indices into STATUSES. A partial value comes from the neighbours that have one, such as sea cells by a coast."""

    def or_else(self, other: Sample) -> Sample:
        """This sample, and the other where a point lies outside this one's area."""
        outside = self.status == _OUTSIDE_AREA
        return Sample(np.where(outside, other.values, self.values), np.where(outside, other.status, self.status))


class Sampler:
    """Samples any number of fields at one set of points, locating the points once for each geometry.

    With `as_cells`, each node stands for its whole cell, as it should in a picture: the grid reaches half a cell past
    its outer nodes, and a missing node blanks its own cell.
    """

    def __init__(self, lon: Floats, lat: Floats, method: Method = "linear", as_cells: bool = False) -> None:
        # Plain writable arrays, or numba would compile each kernel again for every other kind.
        self.lon, self.lat = np.array(lon, np.float64), np.array(lat, np.float64)
        self.nearest, self.as_cells = method == "nearest", as_cells
        self._places: dict[Geometry, Places] = {}

    def places(self, geometry: Geometry) -> Places:
        if geometry not in self._places:
            self._places[geometry] = geometry.locate(self.lon, self.lat, 0.5 if self.as_cells else EDGE)
        return self._places[geometry]

    def sample(self, field: Field, times: Ints | int) -> Sample:
        places = self.places(field.geometry)
        nearest = self.nearest or field.variable.discrete
        moments = field.timeline.locate(np.array(np.broadcast_to(times, self.lon.shape), np.int64), nearest)
        total, weight = np.zeros(len(self.lon)), np.zeros(len(self.lon))
        status = np.zeros(len(self.lon), np.uint8)
        for chunk in _chunks_in_use(field, moments):
            values = np.asarray(np.load(field.chunks[chunk], mmap_mode="r"))
            slots = np.where(field.chunk_of == chunk, field.slot_of, -1)
            _gather(
                values,
                slots,
                moments.step,
                moments.weight,
                places.x,
                places.y,
                nearest,
                self.as_cells,
                total,
                weight,
                status,
            )
        _finish(total, weight, status, moments.step, places.x, places.y)
        return Sample(total, status)

    def east_north(self, u: Field, along_x: Floats, along_y: Floats) -> tuple[Floats, Floats]:
        """Sampled components of the vector whose first field is `u`, as east and north."""
        if not u.variable.grid_relative:
            return along_x, along_y
        return u.geometry.east_north(self.places(u.geometry), along_x, along_y)

    def vector(self, u: Field, v: Field, times: Ints | int) -> tuple[Floats, Floats]:
        return self.east_north(u, self.sample(u, times).values, self.sample(v, times).values)


def _chunks_in_use(field: Field, moments: Moments) -> list[int]:
    if len(field.chunks) == 1:
        return [0]
    used = np.zeros(len(field.chunk_of) + 1, bool)  # the spare last place takes the step -1
    used[moments.step] = used[moments.step[moments.weight > 0] + 1] = True
    return np.unique(field.chunk_of[used[:-1]]).tolist()  # type: ignore[no-any-return]


@kernel
def _gather(
    values: Floats,
    slots: Ints,
    step: Ints,
    later: Floats,
    x: Floats,
    y: Floats,
    nearest: bool,
    as_cells: bool,
    total: Floats,
    weight: Floats,
    status: Ints,
) -> None:
    """Add what one chunk's steps contribute to each point."""
    rows, columns = values.shape[1], values.shape[2]
    for n in range(len(step)):
        if step[n] < 0 or np.isnan(x[n] + y[n]):
            continue
        row, column = min(int(y[n]), rows - 2), min(int(x[n]), columns - 1)
        a, b = x[n] - column, y[n] - row
        right = column + 1 if column + 1 < columns else 0  # its weight is 0 unless the grid wraps
        shares = ((1 - a) * (1 - b), a * (1 - b), (1 - a) * b, a * b)
        for side in range(2):
            share_of_step = later[n] if side else 1 - later[n]
            slot = slots[step[n] + side] if share_of_step > 0 else -1
            if slot < 0:
                continue
            corners = (
                values[slot, row, column],
                values[slot, row, right],
                values[slot, row + 1, column],
                values[slot, row + 1, right],
            )
            value = shares[0] * corners[0] + shares[1] * corners[1] + shares[2] * corners[2] + shares[3] * corners[3]
            if nearest or np.isnan(value):
                own = int(a > 0.5) + 2 * int(b > 0.5)
                value = known = largest = closest = 0.0
                for corner in range(4):
                    if not np.isnan(corners[corner]):
                        value += shares[corner] * corners[corner]
                        known += shares[corner]
                        if shares[corner] > largest:
                            largest, closest = shares[corner], corners[corner]
                if known < 1e-9 or (as_cells and np.isnan(corners[own])):
                    continue
                value = closest if nearest else value / known
                if np.isnan(corners[own]) if nearest else known < 1 - EDGE:
                    status[n] = _PARTIAL
            total[n] += share_of_step * value
            weight[n] += share_of_step


@kernel
def _finish(total: Floats, weight: Floats, status: Ints, step: Ints, x: Floats, y: Floats) -> None:
    """Where one of two steps has no value, the other stands in only if it is the nearer."""
    for n in range(len(total)):
        if weight[n] < 0.5:
            total[n] = np.nan
            status[n] = _OUTSIDE_AREA if np.isnan(x[n] + y[n]) else _OUTSIDE_TIME if step[n] < 0 else _MISSING
        elif weight[n] < 1 - 1e-9:
            total[n] /= weight[n]
            status[n] = _PARTIAL
