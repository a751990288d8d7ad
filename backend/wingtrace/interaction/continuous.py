"""Transfer entropy of measurements, in bits: by a Gaussian model, and by Kraskov's nearest neighbours.

Each takes matching rows of the target now, the target's past and the source, with a column for each component.
"""

import numpy as np
from scipy.special import digamma

from wingtrace.arrays import Floats, Ints, kernel

NEIGHBOURS = 4


@kernel
def correlations(now: Floats, past: Floats, source: Floats) -> tuple[float, float]:
    """Between the target and the source: given the target's past, and plain.

    The components share their coefficients.
    """
    count = len(now)
    xx = xp = xs = pp = ps = ss = 0.0
    for c in range(now.shape[1]):
        mean_x = mean_p = mean_s = 0.0
        for t in range(count):
            mean_x, mean_p, mean_s = mean_x + now[t, c], mean_p + past[t, c], mean_s + source[t, c]
        for t in range(count):
            x, p, s = now[t, c] - mean_x / count, past[t, c] - mean_p / count, source[t, c] - mean_s / count
            xx, xp, xs, pp, ps, ss = xx + x * x, xp + x * p, xs + x * s, pp + p * p, ps + p * s, ss + s * s
    pp += 1e-300
    spread = (xx - xp * xp / pp) * (ss - ps * ps / pp)
    if spread <= 1e-12 * xx * ss:
        return 0.0, 0.0
    return (xs - xp * ps / pp) / np.sqrt(spread), xs / np.sqrt(xx * ss)


def gaussian_bits(correlation: Floats | float, components: int) -> Floats:
    return np.asarray(-components / 2 * np.log2(1 - np.minimum(np.square(correlation), 1 - 1e-12)))


def gaussian(now: Floats, past: Floats, source: Floats) -> float:
    return float(gaussian_bits(correlations(now, past, source)[0], now.shape[1]))


def kraskov(now: Floats, past: Floats, source: Floats, window: int = 0, seed: int = 0) -> float:
    """Frenzel and Pompe's conditional form. Rows within `window` of each other are no neighbours.

    A negative value is the estimator's own scatter, and is kept so that it can be set against a null.
    """
    rng = np.random.default_rng(seed)
    parts = [(part - part.mean(axis=0)) / (part.std(axis=0) + 1e-300) for part in (now, past, source)]
    # Ties would make neighbours at no distance.
    points = np.hstack(parts) + 1e-8 * rng.standard_normal((len(now), sum(part.shape[1] for part in parts)))
    counts = _neighbours(np.ascontiguousarray(points.T), now.shape[1], now.shape[1] + past.shape[1], window)
    return float((digamma(NEIGHBOURS) + (digamma(counts + 1) @ [1, -1, -1]).mean()) / np.log(2))


@kernel
def _neighbours(axes: Floats, first_past: int, first_source: int, window: int) -> Ints:
    """For each point, how many are nearer than its last neighbour: in the past alone, with now, and with the source."""
    count = axes.shape[1]
    counts, apart, nearest = np.zeros((count, 3), np.int64), np.empty((3, count)), np.empty(NEIGHBOURS)
    now, past, source = apart[0], apart[1], apart[2]
    for i in range(count):
        apart[:] = 0
        for axis in range(len(axes)):
            own, values = apart[(axis >= first_past) + (axis >= first_source)], axes[axis]
            for j in range(count):
                own[j] = max(own[j], abs(values[j] - values[i]))
        past[max(i - window, 0) : i + window + 1] = np.inf
        nearest[:] = np.inf
        for j in range(count):
            far = max(now[j], past[j], source[j])
            if far < nearest[NEIGHBOURS - 1]:
                k = NEIGHBOURS - 1
                while k and nearest[k - 1] > far:
                    nearest[k], k = nearest[k - 1], k - 1
                nearest[k] = far
        reach, a, b, c = nearest[NEIGHBOURS - 1], 0, 0, 0
        for j in range(count):
            inside = past[j] < reach
            a, b, c = a + inside, b + (inside & (now[j] < reach)), c + (inside & (source[j] < reach))
        counts[i, 0], counts[i, 1], counts[i, 2] = a, b, c
    return counts
