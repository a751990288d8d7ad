"""Tells a dark animal's shadow, which looks and moves like another animal, by the lamp that casts it."""

from collections.abc import Sequence

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.vision.observations import intersect, pulls
from wingtrace.vision.scene import Flight

_FEWEST_TICKS = 20


def find_shadows(flights: Sequence[Flight]) -> list[Flight]:
    firsts, lasts = np.reshape([(one.first, one.last) for one in flights], (-1, 2)).T
    shadows = []
    for one in flights:
        shared = np.minimum(lasts, one.last) - np.maximum(firsts, one.first)
        for other in (
            flights[n] for n in np.flatnonzero(shared >= max(_FEWEST_TICKS, (one.last - one.first) / 2)).tolist()
        ):
            times = np.intersect1d(one.times[one.views >= 2], other.times[other.views >= 2])
            if other is not one and len(times) >= _FEWEST_TICKS and _casts(other.at(times)[0], one.at(times)[0]):
                shadows.append(one)
                break
    return shadows


def _casts(animal: Floats, shadow: Floats) -> bool:
    """Whether all the lines from the one through the other meet in a point.

    So they would for two that fly straight and side by side at different speeds, and a straight flight is let be.
    """
    apart = np.linalg.norm(shadow - animal, axis=1)
    rays, sizes = (
        (shadow - animal) / (apart[:, None] + 1e-9),
        np.linalg.svd(animal - animal.mean(axis=0), compute_uv=False),
    )
    (lamp,) = intersect(*pulls(np.zeros(len(rays), int), 1, animal, rays, np.ones(len(rays))))
    near, far = (np.linalg.norm(one - lamp, axis=1) for one in (animal, shadow))
    if not (sizes[1] > 0.1 * sizes[0] and np.median(far / near) > 1.1):
        return False
    off = np.linalg.norm(lamp + (shadow - lamp) * (near / far)[:, None] - animal, axis=1)
    return bool(np.quantile(off, 0.8) < 0.05 * sizes[0] / np.sqrt(len(animal)))
