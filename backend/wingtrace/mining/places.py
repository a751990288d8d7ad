"""Key points: the places that several animals share, and the place that any fix is at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.spatial import cKDTree

from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError
from wingtrace.mining.clustering import cluster, thinned
from wingtrace.mining.options import PlaceOptions
from wingtrace.mining.scales import Scales
from wingtrace.saved_model import Arrays, unpacking
from wingtrace.trajectory.kinematics import lon_lat
from wingtrace.trajectory.stays import stay_runs
from wingtrace.trajectory.units import Units

NOWHERE = -1
_ARRAYS = ("centres", "levels", "shared", "anchors", "anchored")


class NoPlaces(InputError):
    """The tracks have no key points."""


@dataclass(frozen=True, eq=False)
class Places:
    """They are numbered from 0, the most widely shared first. Users see those numbers plus one."""

    scales: Scales
    centres: Floats
    levels: Ints
    shared: Ints
    """The animals whose fixes or stays made each."""
    anchors: Floats
    """Points that cover the places, a third of a radius apart."""
    anchored: Ints
    """Each anchor's place."""
    clusters: int
    """How many there were before the widely shared ones were chosen."""

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def table(self) -> pl.DataFrame:
        lon, lat = lon_lat(self.centres)
        return pl.DataFrame(
            {
                "key_point": np.arange(len(self)) + 1,
                "level": self.levels + 1,
                "lon": lon,
                "lat": lat,
                "individuals": self.shared,
            }
        )

    def of(self, xyz: Floats) -> Ints:
        """The place of the nearest anchor, at the finest level that has one within its radius; else NOWHERE."""
        place, left = np.full(len(xyz), NOWHERE), np.arange(len(xyz))
        for level in np.unique(self.levels):
            own = self.levels[self.anchored] == level
            tree = cKDTree(self.anchors[own], balanced_tree=False)
            nearest = tree.query(xyz[left], distance_upper_bound=self.scales.radius_m * 2.0**level, workers=-1)[1]
            place[left] = np.append(self.anchored[own], NOWHERE)[nearest]
            left = left[nearest == tree.n]
        return place

    def arrays(self) -> Arrays:
        own = {name: getattr(self, name) for name in _ARRAYS}
        return own | {"scales": self.scales.array(), "clusters": np.array([self.clusters])}

    @classmethod
    def restore(cls, arrays: Arrays) -> Places:
        with unpacking():
            parts = {name: arrays[name] for name in _ARRAYS}
            places = cls(Scales(*arrays["scales"].tolist()), clusters=int(arrays["clusters"][0]), **parts)
            places.of(places.centres[: len(places.table)])
            return places


def find_places(units: Units, options: PlaceOptions) -> Places:
    scales = Scales.of(units, options)
    xyz, unit, weights, least = _points(units, scales, options)
    if not len(xyz):
        raise NoPlaces("The animals never slow down or stay, so there are no key points. Raise slow_ms or radius_m.")
    labels, levels = cluster(xyz, weights, scales.radius_m, least, options)
    member = labels >= 0
    xyz, labels, weights, animals = xyz[member], labels[member], weights[member], units.owner.max() + 1
    shared = np.bincount(np.unique(labels * animals + units.owner[unit[member]]) // animals, minlength=len(levels))
    mass = np.bincount(labels, weights, len(levels))
    needed = options.min_animals or (1 if animals < 5 else max(2, round(animals / 100)))
    kept = np.lexsort((-mass, -shared))[: min(options.max_places, int((shared >= needed).sum()))]
    if not len(kept):
        found = (
            f"None of the {len(levels):,} clusters is shared by {needed} animals"
            if len(levels)
            else "No spot is used enough"
        )
        raise NoPlaces(f"{found}, so there are no key points. Raise radius_m, or lower min_animals or min_points.")
    centres = np.column_stack([np.bincount(labels, weights * axis)[kept] for axis in xyz.T]) / mass[kept, None]
    number = np.full(len(levels), NOWHERE)
    number[kept] = np.arange(len(kept))
    anchors = []
    for level in np.unique(levels[kept]):
        rows = np.flatnonzero(((number >= 0) & (levels == level))[labels])
        anchors.append(rows[thinned(xyz[rows], max(scales.radius_m * 2.0**level / 3, 7))[0]])
    rows = np.concatenate(anchors)
    return Places(scales, centres, levels[kept], shared[kept], xyz[rows], number[labels[rows]], len(levels))


def _points(units: Units, scales: Scales, options: PlaceOptions) -> tuple[Floats, Ints, Floats, float]:
    """What is clustered: positions, their units and weights, and the weight that makes a core point."""
    if options.source == "stays":
        first, _, xyz = stay_runs(units, scales.radius_m / 3, scales.linger_s / 60)
        return xyz, units.animal[first], np.ones(len(first)), options.min_points or 2
    rows = np.flatnonzero(units.speed < (scales.slow_ms if options.source == "slow" else np.inf))
    if options.min_points:
        return units.xyz[rows], units.animal[rows], np.ones(len(rows)), options.min_points
    # Time counts, not fixes, but one fix alone makes no place.
    return units.xyz[rows], units.animal[rows], np.minimum(units.weights[rows], scales.linger_s / 2), scales.linger_s
