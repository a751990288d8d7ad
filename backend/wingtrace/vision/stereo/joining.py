"""Who is who after a crossing or a loss, from how the animals fly both before and after it.

A filter that runs forward can slip from one animal to another where they meet. That leaves a kink, so strings are cut
at their kinks and all the ends are paired afresh.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.signal import find_peaks
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.vision.stereo.candidates import Candidates
from wingtrace.vision.stereo.predictor import SWERVE_MS2
from wingtrace.vision.stereo.rectification import Rectified

_END_S, _OVERLAP_S = 0.16, 0.35
_TRIMS, _TRIM_COST = (0, 4, 10), 0.4
_JERK_MS3, _SLACK_M = 120, 0.025
_BOB_M = 0.015
"""Wings throw the body about by this much."""
_KINK, _WORST_JOINS = 7, (8, 14, 20, 28)


def best_matching(first: Ints, second: Ints, worth: Floats) -> Ints:
    """Which of these links, each of a positive worth, are worth the most together and share no end."""
    if not len(worth):
        return np.zeros(0, int)
    (_, rows), (_, columns) = np.unique(first, return_inverse=True), np.unique(second, return_inverse=True)
    count, width, high = rows.max() + 1, columns.max() + 1, worth.max() + 1
    links = sparse.csr_array((high - worth, (rows, columns)), (count, width))
    graph = sparse.hstack([links, high * sparse.eye_array(count)], "csr")  # any may stay single
    return np.flatnonzero(min_weight_full_bipartite_matching(graph)[1][rows] == columns)


class _Ends(NamedTuple):
    """Straight lines through a few points each, in metres along the rectified axes."""

    time: Floats
    place: Floats
    velocity: Floats
    place_variance: Floats
    velocity_variance: Floats


class Joiner:
    """A string is an array of candidates' numbers, in the order of time."""

    def __init__(self, found: Candidates, rectified: Rectified, longest_gap_s: float) -> None:
        disparity, self._time, self._longest_gap_s = found.place[:, 2], found.time, longest_gap_s
        self._points, self._merit, error = found.points(rectified), found.merit, found.sigma / disparity[:, None]
        self._rectified = rectified
        self._variance = (self._points * error[:, 2:]) ** 2 + (rectified.baseline * error) ** 2 + _BOB_M**2

    def whole(self, strings: list[Ints]) -> list[Ints]:
        """The plainest joins come first, and make the ends longer and surer for the rest."""
        for worst in _WORST_JOINS:
            strings = self._joined([piece for string in strings for piece in self._cut_at_kinks(string)], worst)
        return self._joined(strings, _WORST_JOINS[-1])

    def _cut_at_kinks(self, string: Ints) -> list[Ints]:
        if len(at := np.arange(3, len(string) - 2)) == 0:
            return [string]
        costs = _mismatch(self._ends(string, at - 1, -1), self._ends(string, at, 1))[0]
        return np.split(string, at[find_peaks(np.pad(costs, 1), _KINK, distance=6)[0] - 1])

    def _ends(self, string: Ints, starts: Ints, way: int) -> _Ends:
        """Each from one of these places in the string, backward or forward."""
        reach = max(5, round(_END_S / np.diff(self._time[string]).min()))
        near = starts[:, None] + way * np.arange(reach)
        rows = string[near.clip(0, len(string) - 1)]
        time = self._time[rows]
        used = (
            (near >= 0) & (near < len(string)) & ((np.abs(time - time[:, :1]) <= 1.5 * _END_S) | (np.arange(reach) < 3))
        )
        weight, points = used[..., None] / self._variance[rows], self._points[rows]
        total = weight.sum(axis=1)
        middle = (weight * time[..., None]).sum(axis=1) / total
        lever = time[..., None] - middle[:, None]
        spread = (weight * lever**2).sum(axis=1)
        place, velocity = (weight * points).sum(axis=1) / total, (weight * lever * points).sum(axis=1) / spread
        return _Ends(middle, place, velocity, 1 / total, 1 / spread)

    def _joined(self, pieces: list[Ints], worst: float) -> list[Ints]:
        pieces = sorted(pieces, key=lambda piece: piece[0])
        if len(pieces) < 2:
            return pieces
        starts, stops = self._time[[piece[0] for piece in pieces]], self._time[[piece[-1] for piece in pieces]]
        first, last = (np.searchsorted(starts, stops + wait) for wait in (-_OVERLAP_S, self._longest_gap_s))
        early, late = (
            np.repeat(np.arange(len(pieces)), last - first),
            np.concatenate([*map(np.arange, first, last, strict=True)]),
        )
        onward = (late > early) & (stops[late] > stops[early])
        early, late = early[onward], late[onward]
        # An end is often spoilt by what hid the animal, so each is also tried with its last few points left off.
        trims = np.array([np.minimum(_TRIMS, max(len(piece) - 8, 0) // 2) for piece in pieces])
        tails = np.array([self._ends(one, len(one) - 1 - trim, -1) for one, trim in zip(pieces, trims, strict=True)])
        heads = np.array([self._ends(one, trim, 1) for one, trim in zip(pieces, trims, strict=True)])
        one, other = _Ends(*tails[early].swapaxes(0, 1)[:, :, :, None]), _Ends(*heads[late].swapaxes(0, 1)[:, :, None])
        costs = sum(_mismatch(one, other)) + _TRIM_COST * (trims[early, :, None] + trims[late, None])
        costs = np.where((other.time > one.time).all(axis=-1), costs, np.inf).reshape(len(early), len(_TRIMS) ** 2)
        wait = np.minimum(starts[late] - stops[early], _END_S)[:, None]
        in_view = self._in_view(tails[early, :, 0], stops[early, None] + wait)
        in_view &= self._in_view(heads[late, :, 0], starts[late, None] - wait)
        possible = np.flatnonzero((costs.min(axis=1) < worst) & (in_view | (wait[:, 0] < _END_S)))
        before = {}
        for link in possible[best_matching(early[possible], late[possible], worst - costs[possible].min(axis=1))]:
            a, b, (off_tail, off_head) = early[link], late[link], divmod(costs[link].argmin(), len(_TRIMS))
            pieces[a], pieces[b] = pieces[a][: -trims[a, off_tail] or None], pieces[b][trims[b, off_head] :]
            before[b] = a
        chains: dict[int, list[Ints]] = {}
        for index, piece in enumerate(pieces):
            chains[index] = [*chains.pop(before.get(index, -1), []), piece]
        return [self._one_in_a_frame(np.concatenate(chain)) for chain in chains.values()]

    def _in_view(self, ends: Floats, time: Floats) -> Bools:
        """What comes into the picture after an animal has left it may be any animal."""
        end, rectified = _Ends(*ends.swapaxes(0, 1)), self._rectified
        places = (end.place + end.velocity * (time - end.time)) @ rectified.axes + rectified.cameras[0].centre
        return np.logical_or(*(camera.lens.shows(camera.project(places)) for camera in rectified.cameras))

    def _one_in_a_frame(self, string: Ints) -> Ints:
        string = string[np.argsort(-self._merit[string], kind="stable")]
        return np.sort(string[np.unique(self._time[string], return_index=True)[1]])


def _mismatch(one: _Ends, other: _Ends) -> tuple[Floats, Floats]:
    """How far an even turn is from leading from one to the other, and how much else would have fitted as well."""
    wait, unsure = other.time - one.time, one.velocity_variance + other.velocity_variance
    miss = other.place - one.place - wait * (one.velocity + other.velocity) / 2
    allowed = one.place_variance + other.place_variance + unsure * wait**2 / 4 + (_JERK_MS3 * wait**3 / 12) ** 2
    free = unsure + (SWERVE_MS2 / 2 * wait) ** 2
    # An animal turns round in an arc, which takes more than to slow down and speed up again.
    speeds = np.linalg.norm(one.velocity, axis=-1) * np.linalg.norm(other.velocity, axis=-1)
    angle = np.arccos(((one.velocity * other.velocity).sum(axis=-1) / (speeds + 1e-9)).clip(-1, 1))
    turn = (other.velocity - one.velocity) ** 2 / free / np.sinc(angle / 2 / np.pi)[..., None] ** 2
    allowed += _SLACK_M**2
    vagueness = np.log(allowed * free / (_SLACK_M * SWERVE_MS2 / 2 * _END_S) ** 2).clip(0) / 2
    return (miss**2 / allowed + turn).sum(axis=-1), vagueness.sum(axis=-1)
