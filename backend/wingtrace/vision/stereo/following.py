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
    joiner, strings = Joiner(found, rectified, longest_gap_s), string_together(found, rectified)
    for run in (1, 4):  # a wrong scrap on an end blocks a join, so it is tried again without
        strings = joiner.whole([piece for rows in strings if len(piece := _trimmed(found, rows, run)) >= 3])
    whole = (found[rows] for rows in strings)
    return [one for one in whole if np.ptp(one.time) >= shortest_s and _is_animal(one, rectified, wingspan_m)]


def _trimmed(found: Candidates, rows: Ints, run: int) -> Ints:
    """From its first `run` of sound candidates close together to its last. Noise can lead into an animal's string."""
    sound = np.flatnonzero(found.smooth[rows] & (found.merit[rows] > 0))
    frames = found.frame[rows[sound]]
    starts = np.flatnonzero(frames[run - 1 :] - frames[: max(len(frames) - run + 1, 0)] < 2 * run)
    return rows[sound[starts[0]] : sound[starts[-1] + run - 1] + 1] if len(starts) else rows[:0]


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


def _is_animal(one: Candidates, rectified: Rectified, wingspan_m: float) -> bool:
    """Noise lines up for a moment, a lamp or a resting animal's wing stays put, and a shadow has the wrong sign."""
    sure, points = one.merit[~one.lesser], one.points(rectified)
    unsure_m = 2 * np.median(points[:, 2] * one.sigma[:, 2] / one.place[:, 2])
    travel = np.maximum(np.ptp(np.quantile(points, [0.05, 0.95], axis=0), axis=0) - [0, 0, unsure_m], 0)
    seen = len(one) >= _LEAST_SEEN * np.ptp(one.frame) and one.smooth.mean() > 0.4 and len(sure) >= len(one) / 10
    return bool(seen and sure.sum() >= _LEAST_MERIT and sure.mean() > 0.3 and np.linalg.norm(travel) > wingspan_m)
