"""Where a grid's nodes lie. A geometry turns longitude and latitude into fractional column and row."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from wingtrace import limits
from wingtrace.arrays import Bounds, Floats, Ints, kernel
from wingtrace.errors import InputError

# Coordinates are often stored in single precision, so a point this near the edge, in cells, is on it.
EDGE = 1e-3


@dataclass(frozen=True)
class Places:
    """Fractional columns and rows, NaN outside the grid."""

    x: Floats
    y: Floats


class Geometry(ABC):
    lon: Floats
    lat: Floats
    shape: tuple[int, int]
    wraps: bool
    """Whether the last column is followed by the first."""

    @abstractmethod
    def locate(self, lon: Floats, lat: Floats, margin: float = EDGE) -> Places:
        """Points up to `margin` cells beyond the outermost nodes count as on them."""

    @abstractmethod
    def bounds(self) -> Bounds: ...

    def east_north(self, places: Places, along_x: Floats, along_y: Floats) -> tuple[Floats, Floats]:
        """Turn components along the grid's axes to east and north."""
        return along_x, along_y

    def is_turned(self) -> bool:
        """Whether the grid's axes stray from east and north."""
        return False

    def matches(self, other: Geometry) -> bool:
        return self is other or (
            (self.lon.shape, self.lat.shape) == (other.lon.shape, other.lat.shape)
            and np.allclose(self.lon, other.lon, rtol=0, atol=1e-4, equal_nan=True)
            and np.allclose(self.lat, other.lat, rtol=0, atol=1e-4, equal_nan=True)
        )


@dataclass(frozen=True)
class Layout:
    """A geometry, and how to rearrange a file's rows and columns to fit it."""

    geometry: Geometry
    flip_rows: bool = False
    columns: Ints | slice | None = None


class Rectilinear(Geometry):
    """Rising latitudes, and longitudes that rise from the western edge, past 180 if need be."""

    def __init__(self, lon: Floats, lat: Floats) -> None:
        self.lon, self.lat = lon, lat
        self.shape = (len(lat), len(lon))
        self.wraps = bool(lon[0] + 360 - lon[-1] < 1.5 * np.median(np.diff(lon)))
        self._lon_nodes = np.append(lon, lon[0] + 360) if self.wraps else lon

    def locate(self, lon: Floats, lat: Floats, margin: float = EDGE) -> Places:
        return Places(_position(self._lon_nodes, lon, margin, True), _position(self.lat, lat, margin, False))

    def bounds(self) -> Bounds:
        west, east = (-180.0, 180.0) if self.wraps else (float(self.lon[0]), float(self.lon[-1]))
        return west, float(self.lat[0]), east, float(self.lat[-1])


def check_shape(rows: int, columns: int, most: int = limits.GRID_CELLS) -> None:
    if min(rows, columns) < 2:
        raise InputError(f"the grid is {columns} by {rows} cells, and needs at least 2 by 2. Download a larger area.")
    if rows * columns > most:
        raise InputError(f"the grid has more than {most:,} cells in one step, which is the limit. Crop it.")


def rectilinear_layout(lon: Floats, lat: Floats) -> Layout:
    """Order axes that run either way and in either convention, dropping a repeated first column."""
    check_shape(len(lat), len(lon))
    steps = np.diff(lat)
    if not (np.abs(lat) <= 90.001).all() or not (np.abs(lon) <= 720).all():
        raise InputError("its coordinates are not degrees of longitude and latitude. Export the grid in degrees.")
    if not ((steps > 0).all() or (steps < 0).all()):
        raise InputError("its latitudes neither rise nor fall steadily. Sort the grid by latitude.")
    east, columns = eastward_order(lon)
    check_shape(len(lat), len(east))
    in_order = len(east) == len(lon) and (np.diff(columns) == 1).all()
    return Layout(Rectilinear(east, np.sort(lat)), bool(steps[0] < 0), None if in_order else columns)


def eastward_order(lon: Floats) -> tuple[Floats, Ints]:
    """The distinct longitudes from the western edge eastward, and where each stands in `lon`."""
    signed = lon - 360 * np.floor((lon + 180) / 360)
    _, columns = np.unique(np.round(signed, 4), return_index=True)
    gaps = np.diff(signed[columns], append=signed[columns[0]] + 360)
    if len(gaps) > 1 and gaps.max() > 1.5 * np.sort(gaps)[(len(gaps) - 1) // 2]:
        columns = np.roll(columns, -(int(gaps.argmax()) + 1))
    ordered = signed[columns]
    return np.where(ordered < ordered[0], ordered + 360, ordered), columns


@kernel
def _position(nodes: Floats, values: Floats, margin: float, circular: bool) -> Floats:
    last = len(nodes) - 1
    low = nodes[0] - margin * (nodes[1] - nodes[0])
    high = nodes[last] + margin * (nodes[last] - nodes[last - 1])
    turn = nodes[0] if nodes[last] - nodes[0] > 359.999 else low
    per_degree = last / (nodes[last] - nodes[0])
    out = np.empty(len(values))
    for n in range(len(values)):
        value = values[n]
        if circular and not turn <= value < turn + 360:
            value = turn + (value - turn) % 360
        if not low <= value <= high:
            out[n] = np.nan
            continue
        cell = min(max(int((value - nodes[0]) * per_degree), 0), last - 1)  # right at once on an even axis
        while cell > 0 and value < nodes[cell]:
            cell -= 1
        while cell < last - 1 and value > nodes[cell + 1]:
            cell += 1
        out[n] = cell + min(max((value - nodes[cell]) / (nodes[cell + 1] - nodes[cell]), 0.0), 1.0)
    return out
