"""Which detections in different cameras are one animal at one moment, and which moments are one flight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.observations import Observations
from wingtrace.vision.rig import Camera
from wingtrace.vision.views import View

_LONG_RUN_S = 0.25
_LEAST_ANGLE = 0.0025
"""A calibration is less good away from its own points than its error says."""


def gate_px(view: View, camera: Camera) -> Floats:
    """How far from where it is expected each detection may lie."""
    return np.asarray(np.hypot(2.5 * view.sigma, max(1.5, _LEAST_ANGLE * camera.lens.fx, 3 * (camera.error_px or 1))))


@dataclass(frozen=True)
class Matches:
    seen: Observations
    row: Ints
    """For each observation, its detection in its camera's view."""
    fragment: Ints
    """For each point. A fragment is a run of points through which two cameras' chains go on unbroken."""


def match(views: Sequence[View], cameras: Sequence[Camera], tick_s: float) -> Matches:
    parts = [view.at_ticks(camera.clock, tick_s) for view, camera in zip(views, cameras, strict=True)]
    firsts = np.cumsum([0, *(part.chain.max(initial=0) + 1 for part in parts)])
    order = np.argsort(np.concatenate([part.tick for part in parts]), kind="stable")

    def gathered(arrays: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[order]

    everything = list(zip(parts, views, cameras, strict=True))
    tick, row = gathered([part.tick for part in parts]), gathered([part.row for part in parts])
    camera = gathered([np.full(len(part.tick), index) for index, part in enumerate(parts)])
    chain = gathered([part.chain + first for part, first in zip(parts, firsts, strict=False)])
    rays = gathered([one.rays(part.uv) for part, _, one in everything])
    slack = gathered([gate_px(view, one)[part.row] / one.lens.fx for part, view, one in everything])
    centres = np.array([one.position for one in cameras])

    pairs = _meeting(tick, camera, centres, rays, slack)
    runs = _runs(pairs, tick, chain, round(_LONG_RUN_S / tick_s))
    pairs, runs = pairs[runs > 0], runs[runs > 0]
    members, scores = _gather_views(pairs, tick, camera, centres, rays, slack)
    scores += np.minimum(runs * tick_s, 1) * 1.5
    best = np.argsort(-scores, kind="stable")
    point = _claim(members[best], len(tick))
    used = point >= 0
    samples = Observations.joined([view.observations(part, n, tick_s) for n, (part, view, _) in enumerate(everything)])
    samples = replace(samples[order], point=point)
    return Matches(samples[used], row[used], _fragments(point[used], tick[used], chain[used]))


@kernel
def _meeting(tick: Ints, camera: Ints, centres: Floats, rays: Floats, slack: Floats) -> Ints:
    """The pairs of rays that pass within their slack of each other, in front of both cameras."""
    found = []
    for i in range(len(tick)):
        for j in range(i + 1, np.searchsorted(tick, tick[i], side="right")):
            if (
                camera[i] != camera[j]
                and _crossing(centres[camera[i]], rays[i], slack[i], centres[camera[j]], rays[j], slack[j])[3] < 1
            ):
                found.append((i, j))
    pairs = np.empty((len(found), 2), np.int64)
    for n, (i, j) in enumerate(found):
        pairs[n, 0], pairs[n, 1] = i, j
    return pairs


@kernel
def _crossing(
    p: Floats, a: Floats, slack_a: float, q: Floats, b: Floats, slack_b: float
) -> tuple[float, float, float, float]:
    """Where two rays come nearest, and by what share of their slack they miss."""
    cosine = along_a = along_b = 0.0
    for k in range(3):
        cosine, along_a, along_b = cosine + a[k] * b[k], along_a + (q[k] - p[k]) * a[k], along_b + (q[k] - p[k]) * b[k]
    s, t = (along_a - cosine * along_b) / (1 - cosine**2), (cosine * along_a - along_b) / (1 - cosine**2)
    if not (s > 0 and t > 0):
        return 0.0, 0.0, 0.0, np.inf
    x, y, z = p[0] + s * a[0], p[1] + s * a[1], p[2] + s * a[2]
    dx, dy, dz = q[0] + t * b[0] - x, q[1] + t * b[1] - y, q[2] + t * b[2] - z
    near, far = (s * slack_a) ** 2, (t * slack_b) ** 2
    share = near / (near + far)
    return x + share * dx, y + share * dy, z + share * dz, np.sqrt((dx * dx + dy * dy + dz * dz) / (near + far))


def _runs(pairs: Ints, tick: Ints, chain: Ints, long: int) -> Ints:
    """For how many ticks on end each pair's chains meet. It is 0 where they part again at once, as strangers do."""
    a, b, when = chain[pairs[:, 0]], chain[pairs[:, 1]], tick[pairs[:, 0]]
    order = np.lexsort((when, b, a))
    fresh = (
        (np.diff(a[order], prepend=-1) != 0)
        | (np.diff(b[order], prepend=-1) != 0)
        | (np.diff(when[order], prepend=0) > 3)
    )
    run = np.empty(len(pairs), np.int64)
    run[order] = np.cumsum(fresh) - 1
    lengths = np.bincount(run)[run]
    start, end = np.full(chain.max(initial=0) + 1, 2**62), np.full(chain.max(initial=0) + 1, -(2**62))
    np.minimum.at(start, chain, tick)
    np.maximum.at(end, chain, tick)
    together = np.minimum(end[a], end[b]) - np.maximum(start[a], start[b]) + 1
    return np.where(lengths >= np.maximum(np.minimum(0.7 * together, long), 2), lengths, 0)


@kernel
def _gather_views(
    pairs: Ints, tick: Ints, camera: Ints, centres: Floats, rays: Floats, slack: Floats
) -> tuple[Ints, Floats]:
    """For each pair, the ray of each camera that passes through its point, or -1; and how well they agree."""
    members, scores = np.full((len(pairs), len(centres)), -1), np.zeros(len(pairs))
    for n in range(len(pairs)):
        i, j = pairs[n, 0], pairs[n, 1]
        x, y, z, miss = _crossing(centres[camera[i]], rays[i], slack[i], centres[camera[j]], rays[j], slack[j])
        misses = np.full(len(centres), 1.5)
        for k in range(np.searchsorted(tick, tick[i]), np.searchsorted(tick, tick[i], side="right")):
            c = camera[k]
            dx, dy, dz = x - centres[c, 0], y - centres[c, 1], z - centres[c, 2]
            cosine = (dx * rays[k, 0] + dy * rays[k, 1] + dz * rays[k, 2]) / np.sqrt(dx * dx + dy * dy + dz * dz)
            off = (
                miss
                if k in (i, j)
                else np.inf
                if c in (camera[i], camera[j])
                else np.arccos(min(cosine, 1.0)) / slack[k]
            )
            if off < misses[c]:
                misses[c], members[n, c] = off, k
        scores[n] = (1.5 - misses).sum() / 1.5 + 0.5 * (members[n] >= 0).sum()
    return members, scores


@kernel
def _claim(members: Ints, count: int) -> Ints:
    """The best go first, and take the rays that are left if at least two are."""
    point, points = np.full(count, -1), 0
    for rays in members:
        free = [ray for ray in rays if ray >= 0 and point[ray] < 0]
        if len(free) >= 2:
            for ray in free:
                point[ray] = points
            points += 1
    return point


def _fragments(point: Ints, tick: Ints, chain: Ints) -> Ints:
    count, order = point.max(initial=-1) + 1, np.lexsort((tick, chain))
    goes_on = (np.diff(chain[order]) == 0) & (np.diff(tick[order]) <= 2)
    steps = sparse.coo_array(
        (np.ones(goes_on.sum()), (point[order][:-1][goes_on], point[order][1:][goes_on])), (count, count)
    )
    steps.sum_duplicates()
    early, late = (ends[steps.data >= 2] for ends in steps.coords)
    sole = (np.bincount(early, minlength=count)[early] == 1) & (np.bincount(late, minlength=count)[late] == 1)
    links = sparse.coo_array((np.ones(sole.sum()), (early[sole], late[sole])), (count, count))
    return np.asarray(connected_components(links, directed=False)[1])
