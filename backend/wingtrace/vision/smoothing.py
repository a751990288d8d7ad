"""Smooth curves through a path's rays."""

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from wingtrace.arrays import Floats, kernel

SPLINE_WINDOW_S = 0.3
_JERK_M2S5 = 1000
"""By how much the variance of an animal's acceleration grows in a second, at that window."""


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
        scale = normal[0, 0] + normal[1, 1] + normal[2, 2]
        for i in range(size):  # too few ticks give a slower, straighter answer, and no failure
            normal[i, i] += scale * (1e-13 if i < 3 else 1e-8 if i < 6 else 1e-6) + 1e-200
        inverse = np.linalg.inv(normal)
        variance = 0.0
        for j in range(size):
            for i in range(min(size, 9)):
                motion[n, i // 3, i % 3] += inverse[i, j] * right[j] * max(i // 3, 1) / width ** (i // 3)
            for i in range(3 * size):
                variance += square[i // 3, j] * inverse[i % 3, i // 3] * inverse[i % 3, j]
        error[n] = np.sqrt(abs(variance))
    return motion, error


def least_jerk(
    matrices: Floats, vectors: Floats, tick_s: float, window_s: float = SPLINE_WINDOW_S
) -> tuple[Floats, Floats]:
    """A smoothing spline on the same least squares, with the same results as `local_fit`.

    A direction is smoothed the more the less it is known, so a stereo pair's depth is steadied without the sharper
    directions being blurred or pulling on it. `window_s` is about the reach in a direction that is known to 3 cm.
    """
    jerk = _JERK_M2S5 * (SPLINE_WINDOW_S / window_s) ** 6 * tick_s**5
    count, rows = len(vectors), np.arange(len(vectors))
    middle = np.linalg.lstsq(matrices.sum(axis=0), vectors.sum(axis=0))[0]
    bands = np.zeros((10, count, 3))
    for i, j in zip(*np.tril_indices(3), strict=True):
        bands[i - j, :, j] = matrices[:, i, j]
    for stencil, weight in (([-1, 3, -3, 1], 1 / jerk), ([1, -2, 1], 1e-5 / jerk)):  # the second settles short paths
        for i, j in zip(*np.tril_indices(len(stencil)), strict=True):
            bands[3 * (i - j), rows[j : max(count - len(stencil) + 1, 0) + j]] += weight * stencil[i] * stencil[j]
    bands[0] += 1e-9
    factor = cholesky_banded(bands.reshape(10, -1), lower=True)
    places = middle + cho_solve_banded((factor, True), (vectors - matrices @ middle).ravel()).reshape(-1, 3)
    motion = [places]
    for _ in range(2):
        motion.append(np.gradient(motion[-1], axis=0, edge_order=2 if count > 2 else 1) if count > 1 else 0 * places)
    return np.stack(motion, axis=1), np.sqrt(_inverse_diagonal(factor).reshape(-1, 3).sum(axis=1))


@kernel
def _inverse_diagonal(factor: Floats) -> Floats:
    """Of a banded matrix, from its Cholesky factor, by Takahashi's recurrence."""
    width, size = factor.shape
    inverse = np.zeros((width, size + width))
    for i in range(size - 1, -1, -1):
        for j in range(min(width, size - i) - 1, -1, -1):
            total = 0.0 if j else 1 / factor[0, i]
            for k in range(1, min(width, size - i)):
                total -= factor[k, i] * inverse[abs(k - j), i + min(k, j)]
            inverse[j, i] = total / factor[0, i]
    return inverse[0, :size]
