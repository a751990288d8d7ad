"""Fits a lens to the corners of a flat board seen in several poses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal

import cv2
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from wingtrace.arrays import Bools, Floats
from wingtrace.errors import InputError
from wingtrace.vision.boards import View
from wingtrace.vision.lens import Lens, project

Model = Literal["pinhole", "rational", "fisheye"]

FEWEST_VIEWS, MOST_VIEWS = 6, 50
LEAST_COVERAGE = 0.35
LEAST_TILT_DEG = 15
WORST_ERROR_PX = 2
"""At 1920 x 1080 or less, and in proportion above that."""


@dataclass(frozen=True)
class LensFit:
    lens: Lens
    model: Model
    views: list[View]
    misses: list[Floats]
    """For each view, from where the lens puts each corner to where it is seen."""
    normals: Floats

    @property
    def error_px(self) -> float:
        return rms(np.concatenate(self.misses))

    @property
    def errors_px(self) -> Floats:
        return np.array([rms(one) for one in self.misses])

    @property
    def coverage(self) -> float:
        return coverage_of(self.views, self.lens.width, self.lens.height)

    @property
    def reach(self) -> float:
        """The share of the picture in which the model gives a direction. Strong distortion can turn back."""
        grid = np.mgrid[0 : self.lens.width - 1 : 40j, 0 : self.lens.height - 1 : 30j].reshape(2, -1).T
        return float((np.abs(self.lens.project(self.lens.rays(grid)) - grid).max(axis=1) < 0.1).mean())


def fit_lens(views: Sequence[View], width: int, height: int, model: Model | Literal["auto"] = "auto") -> LensFit:
    """It uses the views that are sharp, differ from each other and agree. Their order does not matter."""
    views = varied(views, np.hypot(width, height))
    if len(views) < FEWEST_VIEWS:
        raise InputError(
            f"the board is seen in {len(views)} different poses, and {FEWEST_VIEWS} are the fewest. Take about 20 "
            "pictures of it, near and far, tilted each way, and in each corner."
        )
    models: list[Model] = ["pinhole", "fisheye"] if model == "auto" else [model]
    fits = [fit for one in models if (fit := _fit(views, width, height, one))]
    if fits:
        errors = min((fit.errors_px for fit in fits), key=np.median)
        sound = list(compress(views, agreeing(errors)))
        if FEWEST_VIEWS <= len(sound) < len(views):
            fits = [fit for one in models if (fit := _fit(sound, width, height, one))]
    if not fits:
        raise InputError("no lens fits the corners. Use a flat, stiff board, tilt it each way, or try another model.")
    # Other programs read a pinhole more widely, so the fisheye must do better to be chosen.
    best = min(fits, key=lambda fit: fit.error_px * (1 + 0.05 * (fit.model == "fisheye")) / max(fit.reach, 0.1) ** 2)
    _check(best)
    return best


def worst_error_px(lens: Lens) -> float:
    return float(WORST_ERROR_PX * max(1, np.hypot(lens.width, lens.height) / np.hypot(1920, 1080)))


def agreeing(errors_px: Floats) -> Bools:
    """Which views are no outliers."""
    return np.asarray(errors_px <= max(1, 3 * float(np.median(errors_px))))


def _check(fit: LensFit) -> None:
    limit = worst_error_px(fit.lens)
    if fit.error_px > limit:
        raise InputError(
            f"the best {fit.model} lens misses the corners by {fit.error_px:.1f} px, and {limit:.1f} is the most. Use "
            "a flat, stiff board, hold it still, turn off stabilisation, zoom and SuperView, or try another model."
        )
    if fit.coverage < LEAST_COVERAGE:
        raise InputError(
            f"the board covers {fit.coverage:.0%} of the picture, and {LEAST_COVERAGE:.0%} is the least. Add pictures "
            "with it close to each edge and corner."
        )
    if np.abs(fit.normals @ fit.normals.T).min() > np.cos(np.radians(LEAST_TILT_DEG)):
        raise InputError(
            "the board always faces the same way, which leaves the focal length unknown. Add pictures with it tilted "
            "by 30 to 45 degrees to the left, the right, up and down."
        )


def varied(views: Sequence[View], diagonal: float) -> list[View]:
    """The sharpest of each set of like poses, and of those the most unlike."""
    if not views:
        return []
    blurred = np.quantile([view.sharpness for view in views], 0.75) / 3
    views = sorted(views, key=lambda view: (-view.sharpness, view.pixels.sum()))
    bearings = np.arange(8) * np.pi / 4
    outlines = np.array([(view.pixels @ [np.cos(bearings), np.sin(bearings)]).max(axis=0) for view in views]) / diagonal
    distinct: list[int] = []
    for index, view in enumerate(views):
        if view.sharpness >= blurred and (np.abs(outlines[distinct] - outlines[index]).max(axis=1) > 0.01).all():
            distinct.append(index)
    chosen, apart = [], np.full(len(distinct), np.inf)
    for _ in range(min(MOST_VIEWS, len(distinct))):
        chosen.append(distinct[int(apart.argmax())])
        apart = np.minimum(apart, np.linalg.norm(outlines[distinct] - outlines[chosen[-1]], axis=1))
    return [views[index] for index in sorted(chosen)]


def _fit(views: list[View], width: int, height: int, model: Model) -> LensFit | None:
    """OpenCV can settle far from a wide lens, so it starts from several focal lengths."""
    fits = []
    for focal in np.array([0.45, 0.8, 1.6]) * max(width, height):
        try:
            fits.append(_fit_from(views, width, height, model, focal))
        except cv2.error, ValueError:
            continue
    return min((fit for fit in fits if np.isfinite(fit.error_px)), key=lambda fit: round(fit.error_px, 5), default=None)


def _fit_from(views: list[View], width: int, height: int, model: Model, focal: float) -> LensFit:
    boards = [view.points for view in views]
    start = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 100, 1e-9)
    calibrate: Any
    if model == "fisheye":
        calibrate, dtype, count = cv2.fisheye.calibrate, "f8", 4
        flags = (
            cv2.fisheye.CALIB_USE_INTRINSIC_GUESS | cv2.fisheye.CALIB_RECOMPUTE_EXTRINSIC | cv2.fisheye.CALIB_FIX_SKEW
        )
    else:
        calibrate, dtype, count = cv2.calibrateCamera, "f4", 8 if model == "rational" else 5
        flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_RATIONAL_MODEL * (model == "rational")
    _, matrix, terms, turns, shifts = calibrate(
        [board[None].astype(dtype) for board in boards],
        [view.pixels[None].astype(dtype) for view in views],
        (width, height),
        start,
        np.zeros(count),
        flags=flags,
        criteria=stop,
    )
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    lens = Lens(
        model="fisheye" if model == "fisheye" else "pinhole",
        width=width,
        height=height,
        fx=fx,
        fy=fy,
        cx=cx,
        cy=cy,
        distortion=tuple(terms.ravel()[:count].tolist()),
    )
    poses = Rotation.from_rotvec(np.reshape(turns, (-1, 3))).as_matrix()
    misses: list[Floats] = [
        view.pixels - project(lens.numbers, board @ pose.T + shift.ravel())
        for view, board, pose, shift in zip(views, boards, poses, shifts, strict=True)
    ]
    return LensFit(lens, model, views, misses, poses[:, :, 2])


def coverage_of(views: Sequence[View], width: int, height: int) -> float:
    """The share of the picture inside the outline of all the corners."""
    return float(ConvexHull(np.concatenate([view.pixels for view in views])).volume / (width * height))


def rms(misses: Floats) -> float:
    return float(np.sqrt(np.mean(np.sum(misses**2, axis=1))))
