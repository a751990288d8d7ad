"""Exact DBSCAN on a grid, in time and memory that grow with the points and not with their neighbours.

A cell's diagonal is the radius, so all its points are neighbours. A heavy cell is then all core without a single
distance, and two cells join as soon as one pair of their core points is found within the radius.
"""

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints, kernel

NOISE = -1


def dbscan(xyz: Floats, weights: Floats, radius: float, least: float) -> tuple[Ints, Bools]:
    """Each point's cluster, and whether it is core: whether the weight within the radius, with its own, is `least`.

    A border point joins its nearest core point. On the Earth, the radius must be 15 m or more for the cells' numbers.
    """
    if not len(xyz):
        return np.empty(0, np.int64), np.empty(0, bool)
    keys, rows, columns = cell_keys(xyz, radius / np.sqrt(3) * (1 - 1e-9))
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.append(np.flatnonzero(np.diff(keys, prepend=-1)), len(keys))
    points, reach = xyz.take(order, axis=0), float(radius) ** 2
    boxes = np.stack([edge.reduceat(points, starts[:-1]) for edge in (np.minimum, np.maximum)], axis=1)
    ends, near = _adjacent(keys[starts[:-1]], rows, columns)
    core = _cores(points, weights[order].astype(float), starts, boxes, ends, near, reach, float(least))
    labels, is_core = np.empty(len(xyz), np.int64), np.empty(len(xyz), bool)
    labels[order], is_core[order] = _clusters(points, core, starts, boxes, ends, near, reach), core
    return labels, is_core


@kernel
def cell_keys(xyz: Floats, side: float) -> tuple[Ints, int, int]:
    """A number for each point's cube, and what a step along x and along y adds to it. Two empty layers lie around."""
    low, high = xyz[0].copy(), xyz[0].copy()
    for n in range(len(xyz)):
        for axis in range(3):
            low[axis], high[axis] = min(low[axis], xyz[n, axis]), max(high[axis], xyz[n, axis])
    counts = ((high - low) / side).astype(np.int64) + 5
    keys = np.zeros(len(xyz), np.int64)
    for n in range(len(xyz)):
        for axis in range(3):
            keys[n] = keys[n] * counts[axis] + int((xyz[n, axis] - low[axis]) / side) + 2
    return keys, counts[1] * counts[2], counts[2]


@kernel
def _adjacent(keys: Ints, row: int, column: int) -> tuple[Ints, Ints]:
    """The other cells within two of each: near[ends[cell] : ends[cell + 1]]. The keys rise, and so do 25 cursors."""
    ends, near = np.zeros(len(keys) + 1, np.int64), np.empty(16 * len(keys) + 125, np.int64)
    cursors, count = np.zeros(25, np.int64), 0
    for cell in range(len(keys)):
        if count + 125 > len(near):
            near = np.concatenate((near, near))
        for line in range(25):
            middle = keys[cell] + (line // 5 - 2) * row + (line % 5 - 2) * column
            while cursors[line] < len(keys) and keys[cursors[line]] < middle - 2:
                cursors[line] += 1
            other = cursors[line]
            while other < len(keys) and keys[other] <= middle + 2:
                near[count] = other
                count += other != cell
                other += 1
        ends[cell + 1] = count
    return ends, near


@kernel
def _apart(points: Floats, a: int, b: int) -> float:
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    return float(x * x + y * y + z * z)


@kernel
def _to_box(points: Floats, n: int, boxes: Floats, cell: int) -> float:
    squares = 0.0
    for axis in range(3):
        squares += max(boxes[cell, 0, axis] - points[n, axis], points[n, axis] - boxes[cell, 1, axis], 0.0) ** 2
    return squares


@kernel
def _cores(
    points: Floats, weights: Floats, starts: Ints, boxes: Floats, ends: Ints, near: Ints, reach: float, least: float
) -> Bools:
    core = np.empty(len(points), np.bool_)
    for cell in range(len(starts) - 1):
        own = weights[starts[cell] : starts[cell + 1]].sum()
        for n in range(starts[cell], starts[cell + 1]):
            total, at = own, ends[cell]
            while total < least and at < ends[cell + 1]:
                other, at = near[at], at + 1
                if _to_box(points, n, boxes, other) <= reach:
                    for m in range(starts[other], starts[other + 1]):
                        total += weights[m] * (_apart(points, n, m) <= reach)
                        if total >= least:
                            break
            core[n] = total >= least
    return core


@kernel
def _root(parents: Ints, cell: int) -> int:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@kernel
def _touch(points: Floats, core: Bools, starts: Ints, boxes: Floats, a: int, b: int, reach: float, spare: Ints) -> bool:
    count = -1
    for n in range(starts[a], starts[a + 1]):
        if core[n] and _to_box(points, n, boxes, b) <= reach:
            if count < 0:
                count = 0
                for m in range(starts[b], starts[b + 1]):
                    if core[m] and _to_box(points, m, boxes, a) <= reach:
                        if _apart(points, n, m) <= reach:
                            return True
                        spare[count], count = m, count + 1
            for k in range(count):
                if _apart(points, n, spare[k]) <= reach:
                    return True
    return False


@kernel
def _clusters(points: Floats, core: Bools, starts: Ints, boxes: Floats, ends: Ints, near: Ints, reach: float) -> Ints:
    cells = len(starts) - 1
    parents, spare = np.arange(cells), np.empty(len(points), np.int64)
    has_core = np.array([core[starts[cell] : starts[cell + 1]].any() for cell in range(cells)])
    # Cells that abut go first: they join at once, which spares most of the searches between those farther apart.
    for gap in (reach / 4, reach):
        for cell in range(cells):
            for at in range(ends[cell], ends[cell + 1] if has_core[cell] else 0):
                other = near[at]
                if other > cell and has_core[other] and _root(parents, cell) != _root(parents, other):
                    squares = 0.0
                    for axis in range(3):
                        squares += max(boxes[cell, 0, axis] - boxes[other, 1, axis], 0.0) ** 2
                        squares += max(boxes[other, 0, axis] - boxes[cell, 1, axis], 0.0) ** 2
                    if squares <= gap and _touch(points, core, starts, boxes, cell, other, reach, spare):
                        parents[_root(parents, other)] = _root(parents, cell)
    numbers, count = np.full(cells, NOISE), 0
    for cell in range(cells):
        root = _root(parents, cell)
        if has_core[cell] and numbers[root] == NOISE:
            numbers[root], count = count, count + 1
        numbers[cell] = numbers[root]
    labels = np.empty(len(points), np.int64)
    for cell in range(cells):
        for n in range(starts[cell], starts[cell + 1]):
            labels[n], best = numbers[cell], reach
            for at in range(ends[cell] - 1, ends[cell] - 1 if core[n] else ends[cell + 1]):
                other = cell if at < ends[cell] else near[at]
                if has_core[other] and _to_box(points, n, boxes, other) <= best:
                    for m in range(starts[other], starts[other + 1]):
                        if core[m] and _apart(points, n, m) <= best:
                            labels[n], best = numbers[other], _apart(points, n, m)
    return labels
