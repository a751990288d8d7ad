"""Array types, time units and the geometry of longitudes, shared by the science folders."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
lazy import numba

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Bounds = tuple[float, float, float, float]
"""West, south, east, north. East exceeds 180 where the box crosses the date line."""

# Arrays hold times as microseconds since 1970 in UTC.
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_BLOCK = 50_000


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop with numba. The result is cached on disk and runs without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def loose_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose sums may be taken in any order, so that dot products use the processor's vectors."""
    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    return cast(Function, numba.njit(**options)(function))


def runs(mask: Bools) -> Ints:
    """A row for each run of true values: its start, and its end, which is not part of it."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def grouped(values: Ints, keys: Ints) -> list[Ints]:
    """The values of each key, by rising key."""
    order = np.argsort(keys, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(keys[order])) + 1)


def in_blocks(length: int, work: Callable[[slice], None]) -> None:
    """Share rows among the cores, in blocks whose temporary arrays stay in the processor's cache."""
    blocks = [slice(start, start + _BLOCK) for start in range(0, length, _BLOCK)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list((pool.map if len(blocks) > 1 else map)(work, blocks))


def to_micros(time: datetime) -> int:
    """A time with no zone is taken as UTC."""
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)


def from_micros(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=int(micros))


def wrap_longitude(lon: Floats) -> Floats:
    """Bring longitudes into -180..180, leaving those already there untouched to the last bit."""
    return lon - 360 * np.round(lon / 360)


def bounds_of(lon: Floats, lat: Floats) -> Bounds:
    """The narrowest box around the points, going across the date line where that is shorter."""
    lon = wrap_longitude(lon)
    west, east = float(lon.min()), float(lon.max())
    if east - west > 180:
        ordered = np.unique(lon)
        gaps = np.diff(ordered)
        widest = int(gaps.argmax())
        if gaps[widest] > 360 - (east - west):
            west, east = float(ordered[widest + 1]), float(ordered[widest]) + 360
    return west, float(lat.min()), east, float(lat.max())
