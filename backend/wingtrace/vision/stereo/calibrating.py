"""Places a pair's right camera against its left one, from a board that both see at the same moments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.boards import Board, View, matchings
from wingtrace.vision.lens import Lens, project
from wingtrace.vision.lens_fit import FEWEST_VIEWS, LensFit, agreeing, rms, varied, worst_error_px
from wingtrace.vision.rig import Rig

Pair = tuple[View, View]
_LEAST_BASELINE = 0.005
"""As a share of the board's distance."""


@dataclass(frozen=True)
class PairFit:
    sides: tuple[LensFit, LensFit]
    """Each with its half of the same views."""
    pose: Floats
    """From the first camera's frame to the second's, as a 4 by 4 matrix, in squares."""
    distance: float
    """The board's median distance, in squares."""

    @property
    def pairs(self) -> list[Pair]:
        return list(zip(self.sides[0].views, self.sides[1].views, strict=True))

    @property
    def error_px(self) -> float:
        return rms(np.concatenate(self.sides[0].misses + self.sides[1].misses))

    @property
    def errors_px(self) -> Floats:
        return np.asarray(np.hypot(self.sides[0].errors_px, self.sides[1].errors_px) / np.sqrt(2))

    @property
    def is_swapped(self) -> bool:
        """Whether the second camera stands on the left, rather than on the right, above or below."""
        x, y, _ = np.linalg.inv(self.pose)[:3, 3]
        return bool(x < -abs(y))

    def swapped(self) -> PairFit:
        return replace(self, sides=self.sides[::-1], pose=np.linalg.inv(self.pose))

    def rig(self, square_m: float) -> Rig:
        rig = Rig.pair(self.sides[0].lens, self.sides[1].lens, self.pose[:3, :3], square_m * self.pose[:3, 3])
        errors = [float(np.hypot(*np.concatenate(side.misses).T).mean()) for side in self.sides]
        cameras = [one.model_copy(update={"error_px": error}) for one, error in zip(rig.cameras, errors, strict=True)]
        return rig.model_copy(update={"cameras": cameras})


def board_pose(lens: Lens, view: View) -> Floats | None:
    """From the board's frame to the camera's. None where the lens gives a corner no direction."""
    rays = lens.rays(view.pixels)
    if not (rays[:, 2] > 0.05).all():
        return None
    flat = rays[:, :2] / rays[:, 2:]
    _, turn, shift = cv2.solvePnP(view.points, flat, np.eye(3), np.zeros(5), flags=cv2.SOLVEPNP_ITERATIVE)
    pose = _pose(Rotation.from_rotvec(turn.ravel()).as_matrix(), shift)
    return pose if np.isfinite(pose).all() else None


def check_lens(lens: Lens, views: Sequence[View]) -> None:
    """A given lens must fit the board by itself."""
    poses = [(view, board_pose(lens, view)) for view in views]
    error = np.median([np.inf if pose is None else rms(_misses(lens, view, pose)) for view, pose in poses])
    if not error <= worst_error_px(lens):
        raise InputError(
            f"the given lens misses the board's corners by {error:.1f} px. Give the lens of this camera and video "
            "mode, or leave `lenses` out."
        )


def fit_pair(pairs: Sequence[Pair], lenses: Sequence[Lens], board: Board) -> PairFit:
    """It uses the views that are sharp, differ from each other and agree. The lenses stay as they are."""
    chosen = {id(view) for view in varied([left for left, _ in pairs], np.hypot(lenses[0].width, lenses[0].height))}
    matched = _numbered_alike([pair for pair in pairs if id(pair[0]) in chosen], lenses, board)
    while len(matched) >= FEWEST_VIEWS:
        fit = solve(matched, lenses)
        if (sound := agreeing(fit.errors_px)).all():
            return fit
        matched = list(compress(matched, sound))
    raise InputError(
        f"Both cameras see the board at once, and agree, in {len(matched)} different poses, and {FEWEST_VIEWS} are the "
        "fewest. Show it to both in about 20 poses, near and far, and tilted each way."
    )


def check_pair(fit: PairFit, remedy: str) -> None:
    if not fit.error_px <= (limit := max(worst_error_px(side.lens) for side in fit.sides)):
        raise InputError(
            f"Each lens fits the board, but the pair misses its corners by {fit.error_px:.1f} px, and {limit:.1f} is "
            f"the most. A camera was moved, or the two did not see the board at the same moments. {remedy}"
        )
    if np.linalg.norm(fit.pose[:3, 3]) < _LEAST_BASELINE * fit.distance:
        raise InputError("Both views are from the same place, which gives no depth. Give each camera's own pictures.")


def solve(pairs: Sequence[Pair], lenses: Sequence[Lens], refine: bool = False) -> PairFit:
    """Of views whose corners are in the same order. `refine` adjusts the lenses too, if both are pinholes."""
    views = [[pair[side] for pair in pairs] for side in range(2)]
    refine = refine and all(lens.model == "pinhole" for lens in lenses)
    left, right = (_as_pinhole(lens, own) for lens, own in zip(lenses, views, strict=True))
    flags = cv2.CALIB_USE_INTRINSIC_GUESS if refine else cv2.CALIB_FIX_INTRINSIC
    try:
        _, *numbers, turn, shift, _, _, turns, shifts, _ = cv2.stereoCalibrateExtended(
            [view.points.astype("f4") for view in views[0]],
            left[0],
            right[0],
            *left[1:],
            *right[1:],
            (lenses[0].width, lenses[0].height),
            np.eye(3),
            np.zeros((3, 1)),
            flags=flags | cv2.CALIB_RATIONAL_MODEL * any(len(lens.distortion) > 5 for lens in lenses),
            criteria=(cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-7),
        )
    except cv2.error as error:
        raise InputError(
            "No placing of the cameras fits the corners. Use a flat board, and fix both cameras."
        ) from error
    if refine:
        lenses = [
            lens.with_numbers(np.array([0, *matrix[[0, 1, 0, 1], [0, 1, 2, 2]], *np.ravel(terms)]))
            for lens, matrix, terms in zip(lenses, numbers[::2], numbers[1::2], strict=True)
        ]
    matrices = Rotation.from_rotvec(np.reshape(turns, (-1, 3))).as_matrix()
    pose, boards = _pose(turn, shift), np.array([_pose(*one) for one in zip(matrices, shifts, strict=True)])
    sides = _side(lenses[0], views[0], boards), _side(lenses[1], views[1], pose @ boards)
    return PairFit(sides, pose, float(np.median(np.linalg.norm(boards[:, :3, 3], axis=1))))


def _as_pinhole(lens: Lens, views: Sequence[View]) -> tuple[list[Floats], Floats, Floats]:
    """Pixels, camera matrix and distortion. A fisheye's pixels are undistorted, so that any two lenses make a pair."""
    pixels = [view.pixels for view in views]
    if lens.model == "fisheye":
        lens, bent = lens.model_copy(update={"model": "pinhole", "distortion": ()}), lens
        pixels = [project(lens.numbers, bent.rays(one)) for one in pixels]
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    return [one.astype("f4") for one in pixels], matrix, lens.numbers[-8:]


def _side(lens: Lens, views: list[View], poses: Floats) -> LensFit:
    misses = [_misses(lens, view, pose) for view, pose in zip(views, poses, strict=True)]
    return LensFit(lens, "rational" if any(lens.distortion[5:]) else lens.model, views, misses, poses[:, :3, 2])


def _numbered_alike(pairs: Sequence[Pair], lenses: Sequence[Lens], board: Board) -> list[Pair]:
    """Each numbering in each view proposes a placing of the cameras, and only the true ones propose the same."""
    options, poses = [], []
    for left, right in pairs:
        both = matchings(board, left, right)
        found = [[board_pose(lens, view) for lens, view in zip(lenses, pair, strict=True)] for pair in both]
        if both and all(pose is not None for pair in found for pose in pair):
            options.append(both)
            poses.append(found)
    if not options:
        return []
    first, second = np.moveaxis(np.array(poses), 2, 0)
    outline = np.array([[*(board.middle * corner), 0, 1] for corner in ([0, 0], [2, 0], [0, 2], [2, 2])]).T
    proposals = (second @ np.linalg.inv(first)).reshape(-1, 1, 1, 4, 4)
    apart = np.linalg.norm((proposals @ first - second) @ outline, axis=3).mean(axis=3)
    best = apart[np.median(apart.min(axis=2), axis=1).argmin()]
    limit = max(3 * np.median(best.min(axis=1)), 0.03 * np.median(np.linalg.norm(second[..., :3, 3], axis=2)))
    return [both[row.argmin()] for both, row in zip(options, best, strict=True) if row.min() <= limit]


def _misses(lens: Lens, view: View, pose: Floats) -> Floats:
    return np.asarray(view.pixels - project(lens.numbers, view.points @ pose[:3, :3].T + pose[:3, 3]))


def _pose(turn: ArrayLike, shift: ArrayLike) -> Floats:
    return np.vstack([np.column_stack([turn, np.ravel(shift)]), [0, 0, 0, 1]])
