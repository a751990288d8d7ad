"""Routes as sequences of grid cells, which a mixture network can be told to follow."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.sequence.inputs import Scaling, heading

ACROSS = 28
"""Cells along the longer side of the training tracks' box, as in the thesis."""
NO_CELL = ACROSS**2
AHEAD = 3
WINDOW_CELLS = 24
FEATURES = 6


@dataclass(frozen=True)
class CellGrid:
    scaling: Scaling

    @property
    def side(self) -> float:
        """At least two usual steps, which could otherwise jump a cell."""
        return max(
            float(np.ptp(self.scaling.box, axis=0)[:2].max()) / ACROSS * (1 + 1e-9),
            2 * self.scaling.step_m * self._metre,
        )

    @property
    def side_m(self) -> float:
        return self.side / self._metre

    @property
    def _metre(self) -> float:
        return float(np.linalg.norm(self.scaling.axes[0]))

    def at(self, place: Floats) -> Floats:
        """In cells from the corner."""
        return np.asarray((self.scaling.flat(place)[:, :2] - self.scaling.box[0][:2]) / self.side)

    def holds(self, place: Floats) -> Bools:
        at, last = self.at(place), np.ptp(self.scaling.box, axis=0)[:2] // self.side
        return np.asarray(((at >= 0) & (at < last + 1)).all(axis=1))

    def ahead(self, at: Floats, step: Floats, cells: Ints) -> Floats:
        """How each of some cells lies from each place: the way to it, also from the heading, and how far it is."""
        offset = np.stack(np.divmod(cells, ACROSS), axis=-1) + 0.5 - at[:, None]
        far = np.linalg.norm(offset, axis=-1)
        (east, north), (x, y) = np.moveaxis(offset / (far[..., None] + 1e-3), -1, 0), heading(step).T[..., None]
        features = [east, north, x * east + y * north, x * north - y * east, np.minimum(far, 2) - 1, np.ones_like(far)]
        return np.asarray(np.stack(features, axis=-1) * (cells != NO_CELL)[..., None], np.float32)


def cell_of(at: Floats) -> Ints:
    return np.asarray(np.clip(at, 0, ACROSS - 1).astype(np.int64) @ [ACROSS, 1])


def coming(cell: Ints, unit: Ints, count: int) -> Ints:
    """For each place, its own cell and those that its track enters next."""
    enters = (np.diff(cell, prepend=-1) != 0) | (np.diff(unit, prepend=-1) != 0)
    visits = (np.cumsum(enters) - 1)[:, None] + np.arange(count)
    cells, units = (np.append(values[enters], [-1] * count) for values in (cell, unit))
    return np.where(units[visits] == unit[:, None], cells[visits], NO_CELL)


def reached(at: Floats, unit: Ints, waypoints: Floats) -> Ints:
    """How many of the waypoints' cells each unit entered in turn."""
    counts, since = np.zeros(unit[-1] + 1, np.int64), np.zeros(unit[-1] + 1, np.int64)
    for waypoint in np.floor(waypoints):
        rows = np.flatnonzero((np.floor(at) == waypoint).all(axis=1) & (np.arange(len(at)) >= since[unit]))
        arrived, first = np.unique(unit[rows], return_index=True)
        since[:], since[arrived] = len(at), rows[first]
        counts[arrived] += 1
    return counts


class Itineraries:
    """Each simulated animal's cells: the given ones, which it must enter in turn, and those on the lines between."""

    def __init__(self, starts: Floats, waypoints: Floats) -> None:
        routes = [self._route(np.vstack([start, np.floor(waypoints) + 0.5])) for start in starts]
        self.cells = np.full((len(starts), max(map(len, routes)) + WINDOW_CELLS), NO_CELL)
        self.needed = np.ones(self.cells.shape, bool)
        for n, route in enumerate(routes):
            self.cells[n, : len(route)], self.needed[n, : len(route)] = np.transpose(route)
        self.reached = np.zeros(len(starts), np.int64)

    def advance(self, at: Floats) -> Ints:
        """The next few cells. An animal that turns up in a later one skips those between, but never a given one."""
        rows, here = np.arange(len(at))[:, None], cell_of(at)[:, None]
        window = self.reached[:, None] + 1 + np.arange(2 * AHEAD)
        needed = self.needed[rows, window]
        found = (self.cells[rows, window] == here) & (np.cumsum(needed, axis=1) - needed == 0)
        self.reached += np.where(found.any(axis=1), found.argmax(axis=1) + 1, 0)
        return np.asarray(self.cells[rows, self.reached[:, None] + 1 + np.arange(AHEAD)])

    @staticmethod
    def _route(points: Floats) -> list[tuple[int, bool]]:
        route = [(int(cell_of(points[0])), False)]
        for start, end in pairwise(points):
            for cell in cell_of(np.linspace(start, end, 8 * ACROSS)).tolist():
                route += [(cell, False)] * (cell != route[-1][0])
            route[-1] = route[-1][0], True
        return route
