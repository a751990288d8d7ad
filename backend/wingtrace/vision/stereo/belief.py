"""Disparity by min-sum belief propagation (section 2.3.3), on the pixels that are asked for."""

from dataclasses import dataclass

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints, kernel
from wingtrace.vision.stereo.matching_costs import Costs, matching_costs

MOST_LABELS = 256
_SLOPE, _CEILING = 16, 130
"""Between neighbours: the cost of each pixel of difference, and the most that any difference costs."""


@dataclass(frozen=True)
class Disparity:
    """NaN where there is none."""

    pixels: Floats
    margin: Floats
    """By how much the best disparity beats the best one that is not next to it."""


def propagate(
    left: Floats,
    right: Floats,
    labels: Ints,
    *,
    active: Bools | None = None,
    noise: float = 1,
    smoothness: float = 1,
    iterations: int = 2,
    tolerance: int = 0,
    background: Floats | None = None,
    before: Floats | None = None,
) -> Disparity:
    """A left pixel in column x matches the right one in column x - d, for a d among the rising `labels`."""
    active = np.ones(left.shape, bool) if active is None else active
    pixels = np.ascontiguousarray(np.argwhere(active))
    found = Disparity(*np.full((2, *left.shape), np.nan, np.float32))
    if len(pixels) and len(labels):
        earlier = None if before is None else before[active]
        costs = matching_costs(left, right, pixels, labels, noise, tolerance, background, earlier)
        number = np.full(np.add(left.shape, 2), -1, np.int32)
        number[1:-1, 1:-1][active] = np.arange(len(pixels))
        edges = np.zeros((len(pixels), 2, len(labels)), np.uint8)
        best, margin = _sweep(costs, edges, pixels, number, left[active] / np.float32(noise), smoothness, iterations)
        found.pixels[active], found.margin[active] = np.interp(best, np.arange(len(labels)), labels), margin
    return found


@kernel
def _sweep(
    costs: Costs, edges: Costs, pixels: Ints, number: Ints, grey: Floats, smoothness: float, iterations: int
) -> tuple[Floats, Floats]:
    """Goes through the pixels and back again. Each holds the edges to its right and below it, and an edge holds only
    the message that crossed it last, which is the one that the next pixel to come needs."""
    count, labels = costs.shape
    belief, work = np.empty(labels, np.int16), np.empty(labels, np.int16)
    best, margin, silent = np.empty(count), np.empty(count), np.zeros(labels, np.uint8)
    for turn in range(2 * iterations):
        for step in range(count):
            n = count - 1 - step if turn % 2 else step
            y, x = pixels[n, 0] + 1, pixels[n, 1] + 1
            west, north = number[y, x - 1], number[y - 1, x]
            own, east_edge, south_edge = costs[n], edges[n, 0], edges[n, 1]
            west_edge, north_edge = edges[west, 0] if west >= 0 else silent, edges[north, 1] if north >= 0 else silent
            for k in range(labels):
                belief[k] = np.int16(own[k]) + east_edge[k] + south_edge[k] + west_edge[k] + north_edge[k]
            if turn == 2 * iterations - 1:
                label, margin[n] = _decide(belief)
                best[n] = label + _between_labels(costs, number, y, x, label)
            for way in range(2):
                other = (north if way else west) if turn % 2 else number[y + way, x + 1 - way]
                if other >= 0:
                    # Depth jumps where the picture does.
                    give = smoothness / (1 + abs(grey[n] - grey[other]) / 12)
                    edge = edges[other if turn % 2 else n, way]
                    _send(belief, edge, work, max(round(_SLOPE * give), 1), min(round(_CEILING * give), 255))
    return best, margin


@kernel
def _send(belief: Ints, edge: Costs, work: Ints, slope: int, ceiling: int) -> None:
    """The lower envelope of the cones (Eqs. 2.48 and 2.49), in one pass each way.

    Half the belief goes along the row and half along the column, as in Kolmogorov's tree-reweighted form. In full it
    would come back round each loop and count again, and the first guess would spread in streaks.
    """
    lowest, rising = np.int16(32000), 32000
    for k in range(len(belief)):
        work[k] = (belief[k] >> 1) - edge[k]
        lowest = min(lowest, work[k])
    for k in range(len(belief)):
        work[k] = rising = min(work[k], rising + slope)
    for k in range(len(belief) - 1, -1, -1):
        rising = min(work[k], rising + slope)
        edge[k] = min(rising - lowest, ceiling)


@kernel
def _decide(belief: Ints) -> tuple[int, int]:
    """Beliefs are costs, so the least wins."""
    best, rival = 0, 32000
    for k in range(len(belief)):
        best = k if belief[k] < belief[best] else best
    for k in range(len(belief)):
        rival = min(rival, belief[k] if abs(k - best) > 2 else rival)
    return best, rival - belief[best]


@kernel
def _between_labels(costs: Costs, number: Ints, y: int, x: int, best: int) -> float:
    """By a parabola through the nearby pixels' own costs. The messages would draw it toward whole labels."""
    low, high = np.int64(0), np.int64(0)
    if not 0 < best < costs.shape[1] - 1:
        return 0.0
    for j in range(y - 1, y + 2):
        for i in range(x - 1, x + 2):
            near = number[j, i]
            if near >= 0:
                low += np.int64(costs[near, best - 1]) - np.int64(costs[near, best])
                high += np.int64(costs[near, best + 1]) - np.int64(costs[near, best])
    return min(max(float(low - high) / float(2 * (low + high)), -0.5), 0.5) if low + high > 0 else 0.0
