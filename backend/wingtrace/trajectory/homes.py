"""Each animal's central place: as given, from its nest or colony columns, or found from the track."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
lazy from scipy.spatial import KDTree

from wingtrace.arrays import MINUTE, Bools, Floats, Ints, kernel
from wingtrace.errors import InputError
from wingtrace.tables.names import bare
from wingtrace.trajectory.kinematics import cartesian, lon_lat
from wingtrace.trajectory.paths import Paths, metres

_CANDIDATES = 12
_COLONY_RADII = 5
_SURE_VISITS = 5
_NEVER_NEAR = 50
_SHORTEST_VISIT = 20 * MINUTE


class NeverHome(InputError):
    """An animal keeps far from the home that it is given."""


@dataclass(frozen=True)
class Homes:
    lon: Floats
    """For each fix, since an animal may change its nest between deployments."""
    lat: Floats
    distance: Floats
    given: Bools
    table: pl.DataFrame
    """individual, lon, lat, source."""
    apart: list[str]
    """The animals whose home was found away from a colony that most share."""


def place_columns(names: list[str], place: str) -> list[str]:
    """The longitude and latitude columns of a "nest" or a "colony", or none."""
    found = [
        next((name for name in names if re.fullmatch(f"{place}(?:{axis})|(?:{axis}){place}", bare(name))), "")
        for axis in ("longitude|long|lon|lng", "latitude|lat")
    ]
    return found if all(found) else []


def find_homes(
    paths: Paths, radius_m: float, colony: tuple[float, float] | None = None, places: Sequence[str] = ("nest", "colony")
) -> Homes:
    lon, lat = (np.full(len(paths.time), part) for part in colony or (np.nan, np.nan))
    source = np.zeros(len(paths.time), np.uint8)
    for number, place in enumerate(places, 1):
        if (names := place_columns(paths.table.columns, place)) and all(
            paths.table[n].dtype.is_numeric() for n in names
        ):
            east, north = map(paths.numbers, names)
            takes = np.isnan(lon) & np.isfinite(east + north)
            lon[takes], lat[takes], source[takes] = east[takes], north[takes], number
    apart: list[str] = []
    if (unknown := np.isnan(lon)).any():
        found = _search(paths, radius_m)
        outlying = np.linalg.norm(found - np.median(found, axis=0), axis=1) > 2 * radius_m
        if outlying.mean() < 0.5:
            apart = paths.names.filter(outlying & np.logical_or.reduceat(unknown, paths.offsets[:-1])).to_list()
        for rows, *home in zip(paths.animals(), *lon_lat(found), strict=True):
            takes = unknown[rows]
            lon[rows][takes], lat[rows][takes], source[rows][takes] = *home, 3
    changes = np.union1d(paths.offsets[:-1], np.flatnonzero((lon[1:] != lon[:-1]) | (lat[1:] != lat[:-1])) + 1)
    table = {
        "individual": paths.names.gather(paths.animal[changes]),
        "lon": lon[changes],
        "lat": lat[changes],
        "source": pl.Series(["given", "nest column", "colony column", "found"]).gather(source[changes]),
    }
    distance = _distances(paths.xyz, np.append(changes, len(lon)), cartesian(lon[changes], lat[changes]))
    nearest, farthest = (extreme.reduceat(distance, changes) for extreme in (np.minimum, np.maximum))
    misplaced = ~unknown[changes] & (nearest > np.maximum(_NEVER_NEAR * radius_m, farthest - nearest))
    if misplaced.any():
        row = int(misplaced.argmax())
        raise NeverHome(
            f"'{table['individual'][row]}' never comes within {nearest[row] / 1000:,.0f} km of its home "
            f"({table['source'][row]}: longitude {lon[changes[row]]:g}, latitude {lat[changes[row]]:g}). Check that "
            f"position, or leave the animal out. A piece of one trip needs no splitting."
        )
    return Homes(lon, lat, distance, ~unknown, pl.DataFrame(table).unique(maintain_order=True), apart)


def _search(paths: Paths, radius: float) -> Floats:
    """The place that each animal stays at on the most separate visits.

    Time alone would pick the field station, where the tag lay switched on. Failing any return, it is the first fix.
    """
    homes, visits = np.empty((len(paths.names), 3)), np.zeros(len(paths.names), int)
    for animal, rows in enumerate(paths.animals()):
        xyz, time = paths.xyz[rows], paths.time[rows]
        stride = len(time) // 2000 + 1
        cells = np.floor(xyz[::stride] / radius).astype(np.int64) @ [1, 2**21, 2**42]
        _, sample, cell = np.unique(cells, return_index=True, return_inverse=True)
        dwell = np.bincount(cell[1:], np.diff(time[::stride]) * (cell[1:] == cell[:-1]), len(sample))
        candidates = xyz[[*(stride * sample[np.argsort(-dwell)[:_CANDIDATES]]), 0, -1]]
        counts = _visits(xyz, time, candidates, radius, _shortest_visit(xyz[::stride], time[::stride], radius))
        visits[animal] = counts.max()
        best = candidates[counts.argmax()] if counts.max() > 1 else xyz[0]
        near = xyz[::stride][np.linalg.norm(xyz[::stride] - best, axis=1) <= radius]
        homes[animal] = np.median(near, axis=0) if len(near) else best
    return _join_colonies(paths, homes, visits, radius)


def _shortest_visit(xyz: Floats, time: Ints, radius: float) -> float:
    """Twice what it takes to cross the circle at the speed of travel, so that passing or turning there is no visit."""
    steps = np.linalg.norm(np.diff(xyz, axis=0), axis=1)
    if not steps.any():
        return _SHORTEST_VISIT
    speed = np.quantile(steps / np.maximum(np.diff(time), 1), 0.5, weights=steps, method="inverted_cdf")
    return max(_SHORTEST_VISIT, 4 * radius / float(speed))


def _join_colonies(paths: Paths, homes: Floats, visits: Ints, radius: float) -> Floats:
    """An animal takes a colony that many more share if it was tagged there, or if it has few returns of its own and
    comes near. One that never returns anywhere takes a colony within half its range.
    """
    tree, near = KDTree(homes), _COLONY_RADII * radius
    support, density = (tree.query_ball_point(homes, reach, return_length=True) for reach in (near, radius))
    colonies: list[int] = []
    for animal in np.lexsort((-density, -support)):
        apart = all(np.linalg.norm(homes[animal] - homes[other]) > 4 * near for other in colonies)
        if apart and len(colonies) < _CANDIDATES and (visits[animal] > 1 or support[animal] > 2):
            colonies.append(int(max(tree.query_ball_point(homes[animal], near), key=lambda other: density[other])))
    joined = homes.copy()
    for animal, rows in enumerate(paths.animals()):
        xyz, never = paths.xyz[rows], visits[animal] < 2
        remoteness = (radius + np.linalg.norm(homes[colonies] - homes[animal], axis=1)) / support[colonies]
        for colony in np.array(colonies, int)[np.argsort(remoteness)]:
            own = np.linalg.norm(homes[animal] - homes[colony]) <= 2 * radius
            if not never and (own or density[colony] < 5 * density[animal]):
                continue
            distances = np.linalg.norm(xyz - homes[colony], axis=1)
            reach = max(near, distances.max() / (2 if never else 10)) if visits[animal] < _SURE_VISITS else 0
            if distances.min() <= reach or (distances[0] <= radius and (distances <= radius).mean() >= 0.1):
                joined[animal] = homes[colony]
                break
    return joined


@kernel
def _distances(xyz: Floats, offsets: Ints, homes: Floats) -> Floats:
    out = np.empty(len(xyz))
    for home in range(len(homes)):
        for n in range(offsets[home], offsets[home + 1]):
            out[n] = metres(xyz[n], homes[home])
    return out


@kernel
def _visits(xyz: Floats, time: Ints, places: Floats, radius: float, shortest: float) -> Ints:
    """A visit ends well outside the radius, and counts if it is long or the track starts or ends with it."""
    counts = np.zeros(len(places), np.int64)
    last = len(time) - 1
    for place in range(len(places)):
        arrived, counted = -1, False
        for n in range(len(time)):
            distance = metres(xyz[n], places[place])
            if distance <= radius:
                arrived = n if arrived < 0 else arrived
                if not counted and (n in (0, last) or time[n + 1] - time[arrived] >= shortest):
                    counts[place] += 1
                    counted = True
            elif distance > 3 * radius:
                arrived, counted = -1, False
    return counts
