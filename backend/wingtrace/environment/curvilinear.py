"""Grids whose every node has its own longitude and latitude: projected, rotated and ocean-model grids."""

from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.ndimage import map_coordinates
lazy from scipy.spatial import KDTree

from wingtrace.arrays import Bounds, Floats, Ints, bounds_of, kernel
from wingtrace.environment.geometry import EDGE, Geometry, Places


class Curvilinear(Geometry):
    """Works with unit vectors, so that neither the date line nor a pole is special."""

    def __init__(self, lon: Floats, lat: Floats) -> None:
        self.lon, self.lat = lon, lat
        self.shape = (lon.shape[0], lon.shape[1])
        edges = _unit_vectors(lon[:, [0, 1, -1]], lat[:, [0, 1, -1]])
        seam, cell = (np.linalg.norm(edges[:, 0] - edges[:, n], axis=-1) for n in (2, 1))
        self.wraps = bool(self.shape[1] > 3 and np.mean(seam < 2.5 * cell) > 0.9)

    @cached_property
    def _nodes(self) -> Floats:
        return _unit_vectors(self.lon, self.lat)

    @cached_property
    def _index(self) -> tuple[Any, Ints, float]:
        """A tree of the nodes, their flat indices, and the farthest that a point inside can be from one."""
        known = np.flatnonzero(np.isfinite(self.lon + self.lat))
        sides = [np.nanquantile(np.linalg.norm(np.diff(self._nodes, axis=a), axis=-1), 0.99) for a in (0, 1)]
        tree = KDTree(self._nodes.reshape(-1, 3)[known], balanced_tree=False, compact_nodes=False)
        return tree, known, 2 * float(np.hypot(sides[0], sides[1]))

    @cached_property
    def _x_axis(self) -> tuple[Floats, Floats]:
        """The cosine and sine of the angle from east to the direction of rising columns."""
        along = np.gradient(self._nodes, axis=1, edge_order=2 if self.shape[1] > 2 else 1)
        lon, lat = np.radians(self.lon), np.radians(self.lat)
        east = along[..., 1] * np.cos(lon) - along[..., 0] * np.sin(lon)
        north = along[..., 2] * np.cos(lat) - (along[..., 0] * np.cos(lon) + along[..., 1] * np.sin(lon)) * np.sin(lat)
        angle = np.arctan2(north, east)
        return np.cos(angle), np.sin(angle)

    def locate(self, lon: Floats, lat: Floats, margin: float = EDGE) -> Places:
        tree, known, reach = self._index
        points = _unit_vectors(lon, lat)
        _, nearest = tree.query(np.nan_to_num(points, nan=9.0), distance_upper_bound=reach, workers=-1)
        return Places(*_walk(self._nodes, points, np.append(known, -1)[nearest], self.wraps, margin))

    def bounds(self) -> Bounds:
        known = np.isfinite(self.lon + self.lat)
        west, south, east, north = bounds_of(self.lon[known], self.lat[known])
        return (-180.0, south, 180.0, north) if self.wraps or east - west > 350 else (west, south, east, north)

    def east_north(self, places: Places, along_x: Floats, along_y: Floats) -> tuple[Floats, Floats]:
        at = np.nan_to_num([places.y, places.x])
        cos, sin = (map_coordinates(part, at, order=1, mode="nearest") for part in self._x_axis)
        size = np.hypot(cos, sin)
        return (along_x * cos - along_y * sin) / size, (along_x * sin + along_y * cos) / size

    def is_turned(self) -> bool:
        return bool(np.nanmin(self._x_axis[0]) < np.cos(np.radians(0.5)))


def _unit_vectors(lon: Floats, lat: Floats) -> Floats:
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


@kernel
def _within_cell(nodes: Floats, point: Floats, row: int, column: int) -> tuple[float, float]:
    """Invert the bilinear map of a cell on the plane that touches the globe at `point`."""
    px, py, pz = point[0], point[1], point[2]
    ex, ey, ez = (-py, px, 0.0) if abs(pz) < 0.9 else (0.0, -pz, py)
    nx, ny, nz = py * ez - pz * ey, pz * ex - px * ez, px * ey - py * ex

    def flat(down: int, right: int) -> complex:
        node = nodes[row + down, (column + right) % nodes.shape[1]]
        along = complex(node[0] * ex + node[1] * ey + node[2] * ez, node[0] * nx + node[1] * ny + node[2] * nz)
        return along * float(1 / (node[0] * px + node[1] * py + node[2] * pz))

    origin = flat(0, 0)
    side_a, side_b = flat(0, 1) - origin, flat(1, 0) - origin
    twist = flat(1, 1) - origin - side_a - side_b
    a = b = 0.5
    for _ in range(8):
        miss = origin + a * side_a + b * side_b + a * b * twist
        by_a, by_b = side_a + b * twist, side_b + a * twist
        area = (by_a.conjugate() * by_b).imag
        change_a, change_b = (miss.conjugate() * by_b).imag / area, (by_a.conjugate() * miss).imag / area
        a, b = a - change_a, b - change_b
        if abs(change_a) + abs(change_b) < 1e-7:
            break
    return a, b


@kernel
def _walk(nodes: Floats, points: Floats, nearest: Ints, wraps: bool, margin: float) -> tuple[Floats, Floats]:
    """From each point's nearest node, step from cell to cell until one holds the point."""
    rows, columns = nodes.shape[0], nodes.shape[1]
    last_column = columns - (1 if wraps else 2)
    x, y = np.full(len(points), np.nan), np.full(len(points), np.nan)
    for n in range(len(points)):
        if nearest[n] < 0:
            continue
        row, column = min(nearest[n] // columns, rows - 2), min(nearest[n] % columns, last_column)
        for _ in range(12):
            a, b = _within_cell(nodes, points[n], row, column)
            if not np.isfinite(a + b):
                break
            to_row = min(max(row + int(b > 1 + EDGE) - int(b < -EDGE), 0), rows - 2)
            to_column = column + int(a > 1 + EDGE) - int(a < -EDGE)
            to_column = to_column % columns if wraps else min(max(to_column, 0), last_column)
            if to_row == row and to_column == column:
                # A global ocean grid folds onto itself along its last row, leaving a slit that is no real edge.
                beyond = 0.6 if wraps else margin
                if -margin <= a <= 1 + margin and -margin <= b <= 1 + beyond:
                    x[n], y[n] = column + min(max(a, 0.0), 1.0), row + min(max(b, 0.0), 1.0)
                break
            row, column = to_row, to_column
    return x, y
