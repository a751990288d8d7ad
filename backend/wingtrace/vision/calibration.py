"""From points that several cameras have seen to cameras that can be trusted, or else to the reason why not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wingtrace.arrays import Bools, Floats
from wingtrace.errors import InputError
from wingtrace.vision import verdicts
from wingtrace.vision.bundle import Fit, Freedom, Knowledge, adjust
from wingtrace.vision.frames import moved
from wingtrace.vision.lens import Lens
from wingtrace.vision.observations import Observations
from wingtrace.vision.posing import chain_cameras, pose_by_survey
from wingtrace.vision.rig import Camera

CALIBRATED = Freedom(focal=0.006, centre=0.005, radial=0.005)
"""The errors that a chessboard calibration leaves."""
DOUBTED = Freedom(focal=0.15, centre=0.02, radial=0.1)
UNKNOWN = Freedom(focal=1, centre=0.1, radial=0.3)
MOST_POINTS = 1200
_FOCAL_GUESSES = (0.55, 1.0, 1.8, 3.2)


@dataclass(frozen=True)
class Calibration:
    cameras: list[Camera]
    points: Floats
    seen: Observations
    kept: Bools
    notes: list[str]

    @property
    def errors(self) -> Floats:
        """Of the sightings that were kept."""
        return self.seen[self.kept].errors(self.cameras, self.points)


def unplaced(name: str, lens: Lens) -> Camera:
    return Camera(name=name, lens=lens, position=(0, 0, 0), rotation=((1, 0, 0), (0, 1, 0), (0, 0, 1)))


def guessed_lens(width: int, height: int, focal: float = 1) -> Lens:
    return Lens(width=width, height=height, fx=focal * width, fy=focal * width, cx=(width - 1) / 2, cy=(height - 1) / 2)


def calibrate(seen: Observations, known: Knowledge, optics: Freedom, clocks: Freedom = Freedom()) -> Calibration:  # noqa: B008 (it is frozen)
    """`known.given` are the cameras with their lenses and clocks; with `optics` UNKNOWN, only the sizes count."""
    seen = seen[seen.shared() | _surveyed(seen, known)]
    if optics is not UNKNOWN:
        return refine(first_guess(seen, known, clocks), seen, known, optics, clocks)
    if len(known.given) < 3 and known.surveyed is None:
        raise InputError("Two cameras cannot find their own lenses. Give `lenses`.")
    trials, fault = [], None
    few = thinned(seen, known, 200)
    for focal in _FOCAL_GUESSES:
        lenses = [
            one.model_copy(update={"lens": guessed_lens(one.lens.width, one.lens.height, focal)}) for one in known.given
        ]
        try:
            cameras = first_guess(few, guess := replace(known, given=lenses), clocks)
            fit = _fit(cameras, few, replace(guess, tapes=()), _both(optics, clocks), 1)
            trials.append(
                (np.median(few.errors(fit.cameras, few.triangulate(fit.cameras, len(fit.points)))), fit.cameras, guess)
            )
        except InputError as error:
            fault = error
    if not trials:
        raise fault or AssertionError
    _, cameras, guess = min(trials, key=lambda trial: trial[0])
    return refine(cameras, seen, guess, optics, clocks)


def first_guess(seen: Observations, known: Knowledge, clocks: Freedom) -> list[Camera]:
    """In metres, if any length is known."""
    tolerance = max(camera.lens.width for camera in known.given) / 200
    if known.surveyed is not None:
        parts = (seen[(seen.camera == n) & _surveyed(seen, known)] for n in range(len(known.given)))
        return [
            pose_by_survey(one, part.uv, known.surveyed[part.point], 5 * tolerance)
            for one, part in zip(known.given, parts, strict=True)
        ]
    few = thinned(seen, known, MOST_POINTS // 3)
    cameras = chain_cameras(known.given, few, known, tolerance)
    return _to_scale(_fit(cameras, few, replace(known, tapes=()), _both(Freedom(), clocks), 1).cameras, known)


def refine(
    cameras: Sequence[Camera],
    seen: Observations,
    known: Knowledge,
    optics: Freedom,
    clocks: Freedom,
    final: bool = True,
) -> Calibration:
    """Adjusts without the tapes first, so that a wrong one shows and does not bend the rig.

    One that is not `final` only has to be good enough to find more points by.
    """
    few, notes = thinned(seen, known, MOST_POINTS), []
    if known.surveyed is not None:
        off = np.linalg.norm(few.triangulate(cameras, len(known.surveyed)) - known.surveyed, axis=1)
        known = replace(known, survey_m=float(np.nanmedian(off)) / 1.5 + 1e-4 if np.isfinite(off).any() else 0.01)
    untaped = replace(known, tapes=())
    doubt = optics is CALIBRATED
    if doubt and len(cameras) == 2:  # a pair can trade its lenses against its angle, and look the better for it
        optics = Freedom()
    fit = _fit(cameras, few, untaped, _both(optics, clocks), 2)
    verdicts.check_spread(fit.points, known.surveyed is not None)
    if doubt and final:
        verdicts.check_lenses(known.given, fit)
        loose = _fit(fit.cameras, few, untaped, _both(DOUBTED, clocks), 1)
        if _usual_error(loose, few) < 0.75 * _usual_error(fit, few):
            note = verdicts.check_lenses(known.given, loose)
            if len(cameras) > 2:
                fit, optics, notes = loose, DOUBTED, [note]
    verdicts.check_fit(fit.cameras, few, *_inliers(fit.cameras, few, len(fit.points)))
    if known.tapes and final:
        verdicts.check_tapes(fit, known.tapes)
        fit = _fit(_to_scale(fit.cameras, known), few, known, _both(optics, clocks), 1)
    if final:
        verdicts.check_certainty(fit, optics is UNKNOWN)
    kept, points = _inliers(fit.cameras, seen, len(fit.points))
    errors = seen.errors(fit.cameras, points)
    means = [
        errors[kept & (seen.camera == n)].mean() if (kept & (seen.camera == n)).any() else None
        for n in range(len(cameras))
    ]
    cameras = [
        one.model_copy(update={"error_px": mean and float(mean)}) for one, mean in zip(fit.cameras, means, strict=True)
    ]
    return Calibration(cameras, points, seen, kept, notes)


def thinned(seen: Observations, known: Knowledge, most: int) -> Observations:
    """An even share of the points, with both ends of a wand, and all that a camera with few has."""
    points = np.unique(seen.point)
    if len(points) <= most:
        return seen
    chosen = [points[np.linspace(0, len(points) - 1, most).astype(int)]]
    for camera in np.unique(seen.camera):
        own = seen.point[seen.camera == camera]
        chosen.append(own[np.linspace(0, len(own) - 1, 40).astype(int)])
    ends = known.wands[np.isin(known.wands[:, 0], np.concatenate(chosen))].ravel()
    return seen[np.isin(seen.point, np.concatenate([*chosen, ends]))]


def _fit(cameras: Sequence[Camera], seen: Observations, known: Knowledge, freedom: Freedom, passes: int) -> Fit:
    """The first pass lets in what is still far off, since the cameras may be too."""
    count = (
        max(int(seen.point.max()), int(known.wands.max(initial=0))) + 1
        if known.surveyed is None
        else len(known.surveyed)
    )
    for slack in (4, 1)[-passes:] if passes > 1 else (3,):
        kept, points = _inliers(cameras, seen, count, slack)
        if known.surveyed is not None:
            kept |= _surveyed(seen, known) & np.isnan(points[seen.point, 0])
            points = np.where(np.isnan(points), known.surveyed, points)
        if kept.sum() < 6 * len(cameras):
            raise InputError(
                "Too few points agree to calibrate by. Check that the cameras' points are of the same moments."
            )
        fit = adjust(cameras, points, seen[kept], freedom, known)
        cameras = fit.cameras
    return fit


def _inliers(cameras: Sequence[Camera], seen: Observations, count: int, slack: float = 1) -> tuple[Bools, Floats]:
    count = max(count, int(seen.point.max()) + 1)
    usual = (
        np.median((seen.errors(cameras, seen.triangulate(cameras, count)) / seen.sigma)[seen.shared()])
        if seen.shared().any()
        else 0
    )
    return seen.agreeing(cameras, count, slack * float(np.clip(6 * usual, 3, 1e3)))


def _usual_error(fit: Fit, seen: Observations) -> float:
    """That of the camera that fits worst."""
    errors = seen.errors(fit.cameras, seen.triangulate(fit.cameras, len(fit.points)))
    return max(float(np.median(errors[seen.camera == n])) for n in np.unique(seen.camera))


def _to_scale(cameras: Sequence[Camera], known: Knowledge) -> list[Camera]:
    ratios = [metres / np.linalg.norm(cameras[a].centre - cameras[b].centre) for a, b, metres in known.tapes]
    return moved(cameras, scale=float(np.median(ratios))) if ratios else list(cameras)


def _surveyed(seen: Observations, known: Knowledge) -> Bools:
    return np.zeros(len(seen), bool) if known.surveyed is None else np.isfinite(known.surveyed[seen.point, 0])


def _both(optics: Freedom, clocks: Freedom) -> Freedom:
    return replace(clocks, focal=optics.focal, centre=optics.centre, radial=optics.radial)
