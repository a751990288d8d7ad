"""The reasons for which a calibration is refused. Each names the camera and the remedy."""

from collections.abc import Sequence

import numpy as np

from wingtrace.arrays import Bools, Floats
from wingtrace.errors import InputError
from wingtrace.vision.bundle import TURN, Fit, tape_spread
from wingtrace.vision.observations import Observations
from wingtrace.vision.rig import Camera

_FLAT = 0.03
_LEAST_KEPT = 0.5
_WIDEST_TURN_DEG = 0.5
_MOST_LENS_ERROR = 0.06
_WALK = "Carry the light through the whole volume: near and far, left and right, high and low."


def largest_error_px(camera: Camera) -> float:
    return max(2.5, camera.lens.width / 600)


def check_spread(points: Floats, surveyed: bool) -> None:
    placed = points[np.isfinite(points[:, 0])]
    centred = placed - np.median(placed, axis=0)
    centred = centred[np.linalg.norm(centred, axis=1) <= np.quantile(np.linalg.norm(centred, axis=1), 0.95)]
    length, width, depth = np.linalg.svd(centred - centred.mean(axis=0), compute_uv=False)
    if width < _FLAT * length or (depth < _FLAT * width and not surveyed):
        shape = "nearly along one line" if width < 0.15 * length else "in one plane"
        raise InputError(f"The calibration's points lie {shape}, which does not fix where the cameras are. {_WALK}")


def check_lenses(given: Sequence[Camera], fit: Fit) -> str:
    """Refuses a lens that the fit has had to change by much. Otherwise it returns a note on the largest change."""
    changes = [_bending(before, after) for before, after in zip(given, fit.cameras, strict=True)]
    worst = int(np.argmax(changes))
    if changes[worst] > _MOST_LENS_ERROR:
        raise InputError(
            f"The lens given for {given[worst].name} does not fit its pictures: it is off by {changes[worst]:.0%} "
            f"(its focal length is {given[worst].lens.fx:.0f} px, and the pictures suggest "
            f"{fit.cameras[worst].lens.fx:.0f}). "
            "Give the lens of the mode that it filmed in, and film with stabilisation and zoom off."
        )
    return f"The lenses fitted loosely and were refined, that of {given[worst].name} most, by {changes[worst]:.1%}."


def _bending(before: Camera, after: Camera) -> float:
    """By what share two lenses differ in how far from their centres they put the middle of the field."""
    lens = before.lens
    rays = lens.rays(np.array([[lens.cx + share * lens.width, lens.cy] for share in (0.1, 0.25)]))
    reach = [one.lens.project(rays)[:, 0] - one.lens.cx for one in (before, after)]
    return float(np.nan_to_num(np.abs(reach[1] / reach[0] - 1), nan=1).max())


def check_fit(cameras: Sequence[Camera], seen: Observations, kept: Bools, points: Floats) -> None:
    errors, faults = seen.errors(cameras, points), []
    for index, camera in enumerate(cameras):
        if (own := (seen.camera == index) & seen.shared()).any():
            share = kept[own].mean()
            error = errors[own & kept].mean() if share else np.inf
            faults.append(
                (max(error / largest_error_px(camera), _LEAST_KEPT / (share + 1e-9)), camera.name, error, share)
            )
    badness, name, error, share = max(faults, default=(0, "", 0, 1))
    if badness > 1:
        raise InputError(
            f"The calibration failed: {share:.0%} of {name}'s points fit, with a mean error of {error:.1f} px. "
            f"Check that "
            "its lens is the right one, that stabilisation was off, that it was not moved, and that it is in step."
        )


def check_tapes(fit: Fit, tapes: Sequence[tuple[int, int, float]]) -> None:
    cameras = fit.cameras
    lengths = np.array([np.linalg.norm(cameras[a].centre - cameras[b].centre) for a, b, _ in tapes])
    measured = np.array([metres for *_, metres in tapes])
    seen = lengths * np.median(measured / lengths)
    off = np.abs(seen - measured) / (3 * np.array([tape_spread(metres) for metres in measured]) + 0.015 * measured)
    if off.max() > 1:
        wrong = [int(off.argmax())] if len(tapes) > 2 and (off > 1).sum() == 1 else range(len(tapes))
        parts = (
            f"{cameras[tapes[n][0]].name} to {cameras[tapes[n][1]].name} is given as {measured[n]:g} m, where the "
            f"pictures and the other tapes make it {seen[n]:.2f} m"
            for n in wrong
        )
        raise InputError(
            f"The tape measurements disagree: {'; '.join(parts)}. Check for a slip or for swapped cameras."
        )


def check_certainty(fit: Fit, lenses_free: bool) -> None:
    """Low errors prove nothing if other cameras would give them too."""
    turns = np.degrees(np.linalg.norm(fit.spreads[:, TURN], axis=1))
    if turns.max() > _WIDEST_TURN_DEG * (1 + 9 * lenses_free):
        name = fit.cameras[int(turns.argmax())].name
        raise InputError(
            f"The points leave {name}'s direction uncertain by {turns.max():.1f}°. They fill too little of its "
            f"view. {_WALK}"
        )
