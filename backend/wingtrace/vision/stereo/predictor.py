"""Strings candidates together by a Kalman filter in column, row and disparity, whose limits are those of flight."""

import numpy as np

from wingtrace.arrays import Floats, Ints, grouped, kernel
from wingtrace.vision.stereo.candidates import Candidates
from wingtrace.vision.stereo.rectification import Rectified

SPEED_MS, SWERVE_MS2 = 5, 20
"""The spread of an animal's velocity and acceleration along each axis."""
_LONGEST_SKIP = 4
"""In frames."""
_GATE = 22
_SURE = 25
"""The score above which one string has no more claim to a candidate than another."""
_FLOW_ERROR_MS = 3
PLACE, RATE, VARIANCE, COVARIANCE, RATE_VARIANCE = range(5)


def string_together(found: Candidates, rectified: Rectified) -> list[Ints]:
    """Strings of three or more, the best first. They share no candidate, but may share a body."""
    disparity = found.place[:, 2]
    across = disparity / rectified.baseline
    per_metre = np.column_stack([across, across, across * disparity / rectified.focal])
    before, totals = _best_pasts(found.frame, found.time, found.place, found.sigma, found.drift, per_metre, found.merit)
    string = _trace(before, np.argsort(-totals, kind="stable"))
    return [rows for rows in grouped(np.arange(len(string)), string) if len(rows) >= 3]


@kernel
def _best_pasts(
    frame: Ints, time: Floats, place: Floats, sigma: Floats, drift: Floats, per_metre: Floats, merit: Floats
) -> tuple[Ints, Floats]:
    """Each candidate takes over the filter of the earlier one that foretells it best."""
    count, earliest = len(frame), 0
    filters, before = np.zeros((count, 3, 5)), np.full(count, -1)
    scores, totals, trial = merit.copy(), merit.copy(), np.empty((3, 5))
    for n in range(count):
        for axis in range(3):
            flowing = np.isfinite(drift[n, axis]) and axis < 2
            own = filters[n, axis]
            own[PLACE], own[VARIANCE], own[RATE] = place[n, axis], sigma[n, axis] ** 2, drift[n, axis] if flowing else 0
            own[RATE_VARIANCE] = ((_FLOW_ERROR_MS if flowing else SPEED_MS) * per_metre[n, axis]) ** 2
        while frame[earliest] < frame[n] - _LONGEST_SKIP:
            earliest += 1
        best = -np.inf
        for m in range(earliest, n):
            if frame[m] == frame[n]:
                break
            off = surprise = 0.0
            for axis in range(3):
                noise = sigma[n, axis] ** 2
                miss, spread = _step(
                    filters[m, axis], time[n] - time[m], per_metre[m, axis], place[n, axis], noise, trial[axis]
                )
                off, surprise = off + miss**2 / spread, surprise + np.log(spread / noise) / 2
                if off > _GATE:
                    break
            gain = merit[n] + 5 - off / 3 - surprise / 2 - (frame[n] - frame[m] - 1)
            if off <= _GATE and scores[m] + gain > max(best, merit[n] - 3):
                best, before[n], totals[n] = scores[m] + gain, m, totals[m] + gain
                for axis, part in np.ndindex(trial.shape):  # assigning a whole array takes seconds to compile
                    filters[n, axis, part] = trial[axis, part]
                scores[n] = min(best, _SURE + gain)
        scores[n] = min(scores[n], _SURE)
    return before, totals


@kernel
def _step(old: Floats, wait: float, per_metre: float, seen: float, noise: float, new: Floats) -> tuple[float, float]:
    """Predicts and corrects one axis. Returns the miss and its variance."""
    push = (SWERVE_MS2 * per_metre * wait) ** 2
    variance = old[VARIANCE] + wait * (2 * old[COVARIANCE] + wait * (old[RATE_VARIANCE] + push / 3))
    covariance = old[COVARIANCE] + wait * (old[RATE_VARIANCE] + push / 2)
    miss, spread = seen - old[PLACE] - wait * old[RATE], variance + noise
    new[PLACE], new[RATE] = seen - miss * noise / spread, old[RATE] + miss * covariance / spread
    new[VARIANCE], new[COVARIANCE] = variance * noise / spread, covariance * noise / spread
    new[RATE_VARIANCE] = old[RATE_VARIANCE] + push - covariance**2 / spread
    return miss, spread


@kernel
def _trace(before: Ints, ends: Ints) -> Ints:
    string, strings = np.full(len(before), -1), 0
    for n in ends:
        strings += string[n] < 0
        while n >= 0 and string[n] < 0:
            string[n], n = strings, before[n]
    return string
