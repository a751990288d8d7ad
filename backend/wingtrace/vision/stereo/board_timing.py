"""Pairs two videos of a board that were not started together, by the board's own motion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.boards import Board, View, matchings
from wingtrace.vision.lens import Lens
from wingtrace.vision.lens_fit import FEWEST_VIEWS, MOST_VIEWS, varied
from wingtrace.vision.recording import Picture, Stream
from wingtrace.vision.stereo.calibrating import Pair, PairFit, board_pose, fit_pair, solve

LONGEST_S = 600
_SAMPLES = 300
_STEP_S = 0.1, 0.25
_LEAST_OVERLAP = 0.25
"""Of the sightings of the camera that has fewer."""
_WORST_MISMATCH = 0.25
"""Between the board's paths in the two cameras, as a share of their size."""


@dataclass
class BoardVideo:
    """It looks for the board in a frame only once, and only when asked."""

    stream: Stream
    board: Board
    _found: dict[int, View | None] = field(default_factory=dict)

    @property
    def step(self) -> int:
        """Frames from one sample to the next."""
        return max(1, round(np.clip(self.stream.info.duration_s / _SAMPLES, *_STEP_S) * self.stream.info.fps))

    @property
    def samples(self) -> dict[int, View]:
        return {frame: view for frame, view in sorted(self._found.items()) if view and frame % self.step == 0}

    def search(self, progress: Callable[[float], None]) -> None:
        for frame, picture in enumerate(self.stream.pictures()):
            if frame % self.step == 0:
                progress(frame / self.stream.info.frames)
                self._look(frame, picture)

    def at(self, time_s: float, later_s: float = 0) -> View | None:
        """On a parabola through the three frames nearest `time_s`, followed on for `later_s`.

        A straight line between two frames cuts each bend of the board's path, and that biases the baseline.
        """
        if not 0 < (middle := self.stream.frame_at(time_s)) < self.stream.info.frames - 1:
            return None
        frames = range(middle - 1, middle + 2)
        if not set(frames) <= self._found.keys():
            for frame, picture in zip(frames, self.stream.pictures(frames.start, frames.stop), strict=True):
                if frame not in self._found:
                    self._look(frame, picture)
        before, now, after = (self._found[frame] for frame in frames)
        early = _nearest(self.board, now, before) if now and before else None
        late = _nearest(self.board, early[0], after) if early and after else None
        early = _nearest(self.board, late[0], early[1]) if early and late else None
        if not early or not late:
            return None
        pixels = np.array([early[1].pixels, *(view.pixels for view in late)]).reshape(3, -1)
        found = np.polyfit(self.stream.times[frames] - time_s - later_s, pixels, 2)[-1]
        return replace(late[0], pixels=found.reshape(-1, 2))

    def _look(self, frame: int, picture: Picture) -> None:
        self._found[frame] = self.board.find(f"frame {frame}", np.ascontiguousarray(picture))


def _nearest(board: Board, first: View, second: View) -> Pair | None:
    """Numbered alike, if the board has hardly moved between them."""
    both = matchings(board, first, second)
    return min(both, key=lambda pair: np.abs(pair[1].pixels - pair[0].pixels).sum(), default=None)


@dataclass(frozen=True)
class _Path:
    """The board's middle and a point in front of it, in a camera's frame. Neither depends on the corners' numbering."""

    views: list[View]
    times: Floats
    points: Floats
    step_s: float

    @classmethod
    def of(cls, video: BoardVideo, lens: Lens) -> _Path:
        board = video.board
        posed = {frame: board_pose(lens, board.readings(view)[0]) for frame, view in video.samples.items()}
        poses = {frame: pose for frame, pose in posed.items() if pose is not None}
        marks = np.array([[*board.middle, 0, 1], [*board.middle, board.middle.mean(), 1]])
        points = np.array([marks @ pose[:3].T for pose in poses.values()]).reshape(-1, 6)
        views = [view for frame, view in video.samples.items() if frame in poses]
        return cls(views, video.stream.times[list(poses)], points, video.step / video.stream.info.fps)

    def at(self, times: Floats) -> Floats:
        """NaN where the board was not seen."""
        after = np.searchsorted(self.times, times, "right")
        seen = np.diff(self.times, prepend=-np.inf, append=np.inf)[after] < 2.5 * self.step_s
        return np.where(
            seen[:, None], np.column_stack([np.interp(times, self.times, one) for one in self.points.T]), np.nan
        )


def fit_videos(
    left: BoardVideo, right: BoardVideo, lenses: Sequence[Lens], offset_s: float | None = None
) -> tuple[PairFit, float]:
    """And the time, on the left camera's clock, of the right one's first frame. `offset_s` is a guess at that."""
    paths = _Path.of(left, lenses[0]), _Path.of(right, lenses[1])
    if min(len(path.times) for path in paths) < FEWEST_VIEWS:
        raise InputError("A camera sees the board in too few frames. Film it in both for half a minute or more.")
    offset_s = _rough_offset(*paths) if offset_s is None else offset_s
    moments = _moments(*paths, offset_s, np.hypot(lenses[0].width, lenses[0].height))
    frame_s = 1 / right.stream.info.fps

    def pairs(offset_s: float, later_s: float = 0) -> list[Pair]:
        return [(view, other) for time, view in moments if (other := right.at(time - offset_s, later_s))]

    for _ in range(8):
        fit = fit_pair(pairs(offset_s), lenses, left.board)
        before, after = (_again(fit, pairs(offset_s, way * frame_s), left.board) for way in (1, -1))
        # The squared error is a parabola in the offset.
        bend = before + after - 2 * fit.error_px**2
        move = float(np.clip((before - after) / (2 * bend), -3, 3)) if bend > 0 else 0
        if abs(move) < 0.02:
            return fit, offset_s
        offset_s += move * frame_s
    return fit_pair(pairs(offset_s), lenses, left.board), offset_s


def _again(fit: PairFit, pairs: Sequence[Pair], board: Board) -> float:
    """The squared error of the fit's own views, with the right camera's corners from `pairs`."""
    moved, kept = {left.name: right for left, right in pairs}, []
    for left, right in fit.pairs:
        both = matchings(board, left, moved[left.name])
        kept.append(min(both, key=lambda pair: np.abs(pair[1].pixels - right.pixels).sum()))
    return solve(kept, [side.lens for side in fit.sides]).error_px ** 2


def _rough_offset(left: _Path, right: _Path) -> float:
    """At the right offset, the board's path has the same shape in both cameras."""
    fewest = max(FEWEST_VIEWS, _LEAST_OVERLAP * min(len(left.times), len(right.times) * right.step_s / left.step_s))

    def mismatch(offset_s: float) -> float:
        other = right.at(left.times - offset_s)
        if (seen := np.isfinite(other[:, 0])).sum() < fewest:
            return np.inf
        first, second = ((one - one.mean(axis=0)) for one in (left.points[seen], other[seen]))
        first, second = first.reshape(-1, 3), second.reshape(-1, 3)
        before, _, after = np.linalg.svd(first.T @ second)
        misses = np.linalg.norm(first @ before @ after - second, axis=1)
        return float(misses.mean() / (np.linalg.norm(first, axis=1).mean() + 1e-9))

    offsets = np.arange(left.times[0] - right.times[-1], left.times[-1] - right.times[0], right.step_s / 2)
    best = min(offsets, key=mismatch) + right.step_s * np.linspace(-0.5, 0.5, 21)
    if mismatch(offset_s := float(min(best, key=mismatch))) > _WORST_MISMATCH:
        raise InputError(
            "The board does not move alike in the two videos, at any offset between them. Give two videos that were "
            "filmed at the same time, with the board in both for most of it, or give `offset_s`."
        )
    return offset_s


def _moments(left: _Path, right: _Path, offset_s: float, diagonal: float) -> list[tuple[float, View]]:
    """Varied poses from the slower half of those that both see, as motion blurs and a rolling shutter bends."""
    seen = np.flatnonzero(np.isfinite(right.at(left.times - offset_s)[:, 0]))
    speeds = np.linalg.norm(np.gradient(left.points, left.times, axis=0), axis=1)
    slow = seen[np.argsort(speeds[seen], kind="stable")[: max(MOST_VIEWS, len(seen) // 2)]]
    chosen = {id(view) for view in varied([left.views[index] for index in slow], diagonal)}
    return [(float(time), view) for time, view in zip(left.times, left.views, strict=True) if id(view) in chosen]
