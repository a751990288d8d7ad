"""Contours as polygons, and polygons of a plane in degrees."""

from typing import Any

import numpy as np
import shapely

from wingtrace.process.kernels import EqualArea


def polygons(*outlines: Any) -> Any:
    """From a filled contour in contourpy's OuterOffset form."""
    rings = (np.split(points, offsets[1:-1]) for points, offsets in zip(*outlines, strict=True))
    return shapely.MultiPolygon([(outer, holes) for outer, *holes in rings])


def in_degrees(shape: Any, plane: EqualArea, detail_m: float) -> Any:
    """It is cut along the date line first, which also opens a ring around a pole."""
    west, south, east, north = shape.bounds
    lon, _ = plane.unproject(*np.meshgrid(np.linspace(west, east, 5), np.linspace(south, north, 5)))
    if np.ptp(lon) > 180:
        line = np.column_stack(plane.project(np.full(3601, 180.0), np.linspace(-90, 90, 3601)))
        slit = shapely.linestrings(line[np.isfinite(line).all(axis=1)]).buffer(detail_m / 1000)
        shape = shapely.segmentize(shape.difference(slit), detail_m)
    return shapely.transform(shape, plane.unproject, interleaved=False)
