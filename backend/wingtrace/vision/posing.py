"""First guesses at where the cameras stand, for the bundle adjustment to start from."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from wingtrace.arrays import Bools, Floats
from wingtrace.errors import InputError
from wingtrace.vision.bundle import Freedom, Knowledge, adjust
from wingtrace.vision.observations import Observations, same_key_pairs
from wingtrace.vision.rig import Camera

FEWEST_SHARED = 12
_FORWARD = 0.15
"""Rays nearer to sideways than this have no usable place on a flat picture."""


def overlaps(seen: Observations, count: int) -> np.ndarray:
    """How many points each pair of cameras shares."""
    sees = np.zeros((int(seen.point.max(initial=0)) + 1, count))
    sees[seen.point, seen.camera] = 1
    return np.asarray(sees.T @ sees * (1 - np.eye(count)), int)


def apart(cameras: Sequence[Camera], shared: np.ndarray, stray: int, why: str) -> InputError:
    pairs = (f"{cameras[a].name} and {cameras[b].name} {shared[a, b]}" for a, b in combinations(range(len(cameras)), 2))
    return InputError(
        f"{cameras[stray].name} cannot be placed: {why}. Points that each pair shares: {'; '.join(pairs)}. "
        "Carry the light or the wand through the whole space where it and two others can see it."
    )


def chain_cameras(cameras: Sequence[Camera], seen: Observations, known: Knowledge, tolerance_px: float) -> list[Camera]:
    """Starts from the pair that shares most, and joins each other camera to its best neighbour."""
    shared, count = overlaps(seen, len(cameras)), int(seen.point.max(initial=0)) + 1
    placed, cameras = [int(shared.max(axis=1).argmax())], list(cameras)
    cameras[placed[0]] = cameras[placed[0]].placed(np.eye(3), np.zeros(3))
    points, metric = np.full((count, 3), np.nan), False
    while len(placed) < len(cameras):
        links = [(old, new) for old in placed for new in range(len(cameras)) if new not in placed]
        old, new = max(links, key=lambda link: shared[link])
        if shared[old, new] < FEWEST_SHARED:
            raise apart(cameras, shared, new, f"it shares fewer than {FEWEST_SHARED} points with the others")
        pair = seen[np.isin(seen.camera, (old, new))]
        cameras[new] = _beside(cameras, old, new, pair, tolerance_px)
        near = pair.agreeing(cameras, count, tolerance_px)[1] - cameras[old].centre
        ratios = np.linalg.norm(points - cameras[old].centre, axis=1) / np.linalg.norm(near, axis=1)
        baseline = _measured(old, new, near, known)
        if np.isfinite(ratios).sum() >= 3:
            baseline = float(np.nanmedian(ratios))
        elif len(placed) == 1:
            baseline, metric = baseline or 1, bool(baseline)
        elif not (metric and baseline):
            raise apart(cameras, shared, new, "no point that it sees is seen by two others, so its distance is unknown")
        centre = cameras[old].centre + (baseline or 1) * (cameras[new].centre - cameras[old].centre)
        cameras[new] = cameras[new].placed(cameras[new].matrix, centre)
        placed.append(new)
        so_far = seen[np.isin(seen.camera, placed)]
        kept, points = so_far.agreeing(cameras, count, 3 * tolerance_px)
        if kept.sum() < 2 * FEWEST_SHARED:
            raise apart(cameras, shared, new, "its points fit no position")
        fit = adjust(cameras, points, so_far[kept], Freedom(), replace(known, given=cameras, tapes=(), shutters=()), 6)
        cameras, points = fit.cameras, fit.points
    return cameras


def pose_by_survey(camera: Camera, uv: Floats, places: Floats, tolerance_px: float) -> Camera:
    flat, usable = flattened(camera.lens.rays(uv))
    middle, found = places.mean(axis=0), False
    if usable.sum() >= 6:
        limit = {"reprojectionError": tolerance_px / camera.lens.fx, "flags": cv2.SOLVEPNP_SQPNP}
        found, turn, shift, _ = cv2.solvePnPRansac(places[usable] - middle, flat[usable], np.eye(3), None, **limit)  # type: ignore[call-overload]
    if not found:
        raise InputError(
            f"{camera.name} cannot be placed by its {len(uv)} surveyed points. Give at least 6 right ones."
        )
    matrix = np.asarray(cv2.Rodrigues(turn)[0], float)
    return camera.placed(matrix, middle - matrix.T @ shift.ravel())


def flattened(rays: Floats) -> tuple[Floats, Bools]:
    return rays[:, :2] / np.maximum(rays[:, 2:], _FORWARD), rays[:, 2] > _FORWARD


def _beside(cameras: Sequence[Camera], old: int, new: int, pair: Observations, tolerance_px: float) -> Camera:
    """At a distance of 1 from the old one."""
    pixels, own = pair.pixels(cameras), [np.flatnonzero(pair.camera == index) for index in (old, new)]
    both = same_key_pairs(pair.point[own[0]], pair.point[own[1]])
    (a, ahead), (b, also) = (
        flattened(cameras[n].lens.rays(pixels[rows[at]])) for n, rows, at in zip((old, new), own, both, strict=True)
    )
    a, b, essential = a[ahead & also], b[ahead & also], None
    if len(a) >= 6:
        essential, inliers = cv2.findEssentialMat(
            a, b, np.eye(3), cv2.USAC_ACCURATE, 0.9999, tolerance_px / cameras[old].lens.fx, 3000
        )
    if essential is None:
        raise InputError(
            f"The points that {cameras[old].name} and {cameras[new].name} share fit no pair of positions. "
            "Check that they are of the same moments, and that they spread through a volume."
        )
    _, turn, shift, *_ = cv2.recoverPose(essential[:3], a, b, np.eye(3), distanceThresh=1e4, mask=inliers)
    matrix = turn @ cameras[old].matrix
    return cameras[new].placed(matrix, cameras[old].centre - matrix.T @ shift.ravel())


def _measured(old: int, new: int, near: Floats, known: Knowledge) -> float | None:
    """The pair's distance by a tape or by the wand, where the points `near` are for a distance of 1."""
    wands = np.linalg.norm(near[known.wands[:, 0]] - near[known.wands[:, 1]], axis=1)
    by_wand = known.wand_m / float(np.nanmedian(wands)) if np.isfinite(wands).sum() >= 3 else None
    return next((metres for a, b, metres in known.tapes if {a, b} == {old, new}), by_wand)
