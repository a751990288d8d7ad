"""From candidates to each animal's own. Time decides which of the pairs in one row are real."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from wingtrace.arrays import Ints
from wingtrace.vision.observations import same_key_pairs
from wingtrace.vision.stereo.candidates import Candidates
from wingtrace.vision.stereo.joining import Joiner, best_matching
from wingtrace.vision.stereo.predictor import string_together
from wingtrace.vision.stereo.rectification import Rectified

_MEMORY = 61
"""The frames over which a pair's merit is averaged."""
_LEAST_MERIT, _LEAST_SEEN = 12, 0.35


def follow(
    found: Candidates, rectified: Rectified, longest_gap_s: float, shortest_s: float, wingspan_m: float
) -> list[Candidates]:
    found = found[_real_pairs(found, rectified)]
    points, lesser, main = found.points(rectified), np.flatnonzero(found.lesser), np.flatnonzero(~found.lesser)
    wing, body = same_key_pairs(found.frame[lesser], found.frame[main])
    beside = np.linalg.norm(points[lesser[wing]] - points[main[body]], axis=1) < 0.7 * wingspan_m
    found = found[np.setdiff1d(np.arange(len(found)), lesser[wing[beside]])]
    whole = (found[rows] for rows in Joiner(found, rectified, longest_gap_s).whole(string_together(found, rectified)))
    return [one for one in whole if np.ptp(one.time) >= shortest_s and _is_animal(one)]


def _real_pairs(found: Candidates, rectified: Rectified) -> Ints:
    """Two animals in one row give two false pairs beside the true ones. Over time those look less alike."""
    worth = np.zeros(len(found))
    for rows in string_together(found, rectified):
        usual = uniform_filter1d(found.merit[rows], _MEMORY, mode="reflect")
        worth[rows] = usual + 0.1 * found.merit[rows] + np.log(min(len(rows), _MEMORY))
    possible = np.flatnonzero(worth > 1)
    # A slower right camera's body serves several frames.
    right = found.rows[possible, 1] * 8 + found.frame[possible] % 8
    return possible[best_matching(found.rows[possible, 0], right, worth[possible])]


def _is_animal(one: Candidates) -> bool:
    """Noise lines up for a moment, a lamp flickers on the spot, and a shadow always has the wrong sign."""
    travel = np.linalg.norm(np.ptp(one.place / one.sigma.mean(axis=0), axis=0))
    sure = one.merit[~one.lesser]
    if len(one) < _LEAST_SEEN * np.ptp(one.frame):
        return False
    return bool(sure.sum() >= _LEAST_MERIT and len(sure) >= len(one) / 10 and sure.mean() > 0.3 and travel > 12)
