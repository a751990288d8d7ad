"""Points to clusters, by each of the methods of Ardakani's 3.2.2 and 4.4.2."""

import warnings

import numpy as np
lazy from sklearn.cluster import Birch, KMeans, MiniBatchKMeans, SpectralClustering

from wingtrace.arrays import Floats, Ints
from wingtrace.mining.dbscan import NOISE, cell_keys, dbscan
from wingtrace.mining.options import PlaceOptions

_WIDEST_RADII = 10
_MOST_SPECTRAL = 2000


def cluster(xyz: Floats, weights: Floats, radius: float, least: float, options: PlaceOptions) -> tuple[Ints, Ints]:
    """Each point's cluster, or NOISE, and each cluster's level from 0."""
    if options.clustering != "dbscan":
        first, cell = thinned(xyz, radius)
        found = _partition(xyz[first] - xyz.mean(axis=0), np.bincount(cell, weights).astype(float), radius, options)
        labels = np.unique(found, return_inverse=True)[1][cell]
        return labels, np.zeros(labels.max() + 1, np.int64)
    labels, levels = np.full(len(xyz), NOISE), list[int]()
    for level in range(options.levels):
        left = np.flatnonzero(labels == NOISE)
        found = dbscan(xyz[left], weights[left], radius * 2**level, least)[0]
        left, found = left[found != NOISE], found[found != NOISE]
        if options.split_wide and len(left):
            first, cell = thinned(xyz[left], radius * 2**level / 2)  # a cell lies within one cluster, but for borders
            found = _halved(xyz[left[first]], found[first], _WIDEST_RADII * radius * 2**level)[cell]
        labels[left] = found + len(levels)
        levels += [level] * (found.max(initial=-1) + 1)
    return labels, np.array(levels, np.int64)


def thinned(xyz: Floats, side: float) -> tuple[Ints, Ints]:
    """One point of each cube, and each point's cube."""
    keys = cell_keys(xyz, side)[0]
    moves = np.diff(keys, prepend=-1) != 0
    _, first, cell = np.unique(keys[moves], return_index=True, return_inverse=True)
    return np.flatnonzero(moves)[first], cell[np.cumsum(moves) - 1]


def _halved(xyz: Floats, labels: Ints, widest: float) -> Ints:
    """Clusters cut across their longest axis until each lies within `widest` of its middle along it."""
    order = np.argsort(labels, kind="stable")
    waiting = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    out, count = np.empty_like(labels), 0
    while waiting:
        rows = waiting.pop()
        centred = xyz[rows] - xyz[rows].mean(axis=0)
        along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
        if np.abs(along).max() > widest:
            waiting += [rows[along < 0], rows[along >= 0]]
        else:
            out[rows], count = count, count + 1
    return out


def _partition(points: Floats, weights: Floats, radius: float, options: PlaceOptions) -> Ints:
    wanted = min(max(2, options.max_places // 10), len(points) // 3)
    if wanted < 2:
        return np.arange(len(points))
    if options.clustering == "birch":
        return np.asarray(Birch(threshold=_WIDEST_RADII / 2 * radius, n_clusters=None).fit_predict(points))
    if options.clustering == "kmeans":
        return np.asarray(KMeans(wanted, random_state=options.seed).fit_predict(points, sample_weight=weights))
    node = np.arange(len(points))
    if len(points) > _MOST_SPECTRAL:
        coarse = MiniBatchKMeans(_MOST_SPECTRAL, init="random", n_init=1, random_state=options.seed).fit(points)
        points, node = coarse.cluster_centers_, coarse.labels_
    spectral = SpectralClustering(
        wanted, affinity="nearest_neighbors", n_neighbors=min(10, len(points) - 1), random_state=options.seed
    )
    with warnings.catch_warnings(action="ignore"):  # it warns of separate groups, which are what it should find
        return np.asarray(spectral.fit_predict(points)[node])
