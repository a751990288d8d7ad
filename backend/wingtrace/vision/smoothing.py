"""Locally weighted polynomials through a path's rays."""

import numpy as np

from wingtrace.arrays import Floats, kernel


@kernel
def local_fit(matrices: Floats, vectors: Floats, order: int, reach: float) -> tuple[Floats, Floats]:
    """LOWESS with tricube weights out to `reach` ticks, on each tick's least squares as observations.pulls gives them.

    So a tick counts by how well it is known in each direction, and a single ray still counts across itself. Returns
    position, velocity and acceleration in ticks, and the position's standard error.
    """
    count, size = len(vectors), 3 * (order + 1)
    motion, error = np.zeros((count, 3, 3)), np.zeros(count)
    known = np.flatnonzero(matrices[:, 0, 0] + matrices[:, 1, 1] > 0)
    for n in range(count):
        # In a gap it reaches on to the other side.
        after = min(int(np.searchsorted(known, n)), len(known) - 1)
        width = reach + max(abs(known[after] - n), abs(n - known[max(after - 1, 0)]) * (known[after] != n))
        width += max(0.0, reach / 2 - min(n, count - 1 - n))
        normal, square, right = np.zeros((size, size)), np.zeros((size, size)), np.zeros(size)
        for m in range(max(0, n - int(width)), min(count, n + int(width) + 1)):
            lever = (m - n) / width
            weight = (1 - abs(lever) ** 3) ** 3
            for i in range(size):
                factor = weight * lever ** (i // 3)
                right[i] += factor * vectors[m, i % 3]
                for j in range(size):
                    term = factor * lever ** (j // 3) * matrices[m, i % 3, j % 3]
                    normal[i, j] += term
                    square[i, j] += term * weight
        scale = np.trace(normal[:3, :3])
        for i in range(size):  # too few ticks give a slower, straighter answer, and no failure
            normal[i, i] += scale * (1e-13 if i < 3 else 1e-8 if i < 6 else 1e-6) + 1e-200
        inverse = np.linalg.inv(normal)
        terms = (inverse * right).sum(axis=1)
        for power in range(min(order, 2) + 1):
            motion[n, power] = terms[3 * power : 3 * power + 3] * max(power, 1) / width**power
        variance = 0.0
        for k in range(3):
            variance += (square * np.outer(inverse[k], inverse[k])).sum()
        error[n] = np.sqrt(abs(variance))
    return motion, error
