"""Surfaces on a kernel lattice as a map layer and as GeoTIFF."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from scipy.ndimage import map_coordinates
lazy from rasterio.io import MemoryFile
lazy from rasterio.transform import from_origin

from wingtrace.arrays import Floats, bounds_of
from wingtrace.environment.convert import write_grid
from wingtrace.environment.geometry import Layout, rectilinear_layout
from wingtrace.environment.grid import GridInfo
from wingtrace.environment.options import GridOptions
from wingtrace.environment.raw import RawField
from wingtrace.environment.timeline import static_step
from wingtrace.environment.variables import Variable
from wingtrace.errors import InputError
from wingtrace.process.kernels import EqualArea, Lattice, narrowest_bandwidth
from wingtrace.trajectory.paths import Paths

_FAINTEST = 0.02


@dataclass(frozen=True)
class Surfaces:
    kind: ClassVar[Literal["grid"]] = "grid"

    plane: EqualArea
    lattice: Lattice
    layers: dict[str, Floats]
    units: str

    def geotiff(self) -> bytes:
        """One band for each layer, in the equal-area projection."""
        x, y, cell = self.lattice.x, self.lattice.y, self.lattice.cell
        place = {
            "crs": self.plane.crs.to_wkt(),
            "transform": from_origin(x[0] - cell / 2, y[-1] + cell / 2, cell, cell),
        }
        shape = {"width": len(x), "height": len(y), "count": len(self.layers), "dtype": "float32"}
        with MemoryFile() as file:
            with file.open(driver="GTiff", compress="deflate", nodata=np.nan, **place, **shape) as raster:
                raster.write(np.array(list(self.layers.values()), np.float32)[:, ::-1])
                raster.descriptions, raster.units = list(self.layers), [self.units] * len(self.layers)
            return bytes(file.read())

    def save(self, folder: Path) -> GridInfo:
        """As a static grid of longitude and latitude, whose tiles are the quickest to draw."""
        x, y, cell = self.lattice.x, self.lattice.y, self.lattice.cell
        lon, lat = (
            v.ravel() for v in self.plane.unproject(*np.meshgrid(*(np.linspace(v[0], v[-1], 200) for v in (x, y))))
        )
        west, south, east, north = bounds_of(lon[np.isfinite(lon)], lat[np.isfinite(lon)])
        layout = rectilinear_layout(
            np.linspace(west, east, min(len(x), 1500)), np.linspace(south, north, min(len(y), 1500))
        )
        across, up = self.plane.project(*np.meshgrid(layout.geometry.lon, layout.geometry.lat))
        at = np.nan_to_num([(up - y[0]) / cell, (across - x[0]) / cell], posinf=-1, neginf=-1)

        def read(values: Floats, steps: slice, rows: slice) -> Floats:
            return np.array([map_coordinates(values, at[:, rows], order=1, cval=np.nan)])

        fields = [
            RawField(
                "", Variable(name=name, units=self.units), Layout(layout.geometry), static_step(), partial(read, values)
            )
            for name, values in self.layers.items()
        ]
        return write_grid(fields, GridOptions(), folder)


def heatmap(paths: Paths, name: str, values: Floats, circular: bool, total: bool) -> Surfaces:
    """The values' kernel-weighted mean around each place or, with `total`, their sum over time for each km²."""
    paths.require_steps()
    known = np.isfinite(values) & (paths.weights > 0)
    if not known.any():
        raise InputError(f"No fix has a value of {name}. Widen the window or the radius.")
    plane = EqualArea(paths.lon[known], paths.lat[known])
    x, y = plane.project(paths.lon[known], paths.lat[known])
    lattice = Lattice(x, y, 10 * narrowest_bandwidth(x, y))
    weights, values = paths.weights[known], values[known]

    def smooth(factor: Floats | float) -> Floats:
        return lattice.total([lattice.smooth(x, y, weights * factor)])

    time = smooth(1)
    visited = time > _FAINTEST * np.median(weights) * (lattice.cell / lattice.bandwidth) ** 2
    if circular:
        surface = np.degrees(np.arctan2(smooth(np.sin(np.radians(values))), smooth(np.cos(np.radians(values))))) % 360
    else:
        surface = smooth(values) / (3600 * lattice.cell**2 / 1e6 if total else np.where(visited, time, 1))
    return Surfaces(
        plane, lattice, {name: np.where(visited, surface, np.nan)}, "× h/km²" if total and not circular else ""
    )
