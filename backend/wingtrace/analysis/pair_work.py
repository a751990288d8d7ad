"""The work of `calibrate-stereo`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wingtrace.analysis import board_work
from wingtrace.analysis.catalogue.calibrate_stereo import PairParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.rig_report import rig_files
from wingtrace.errors import InputError, listed, reading
from wingtrace.vision.boards import Board, View
from wingtrace.vision.equipment import lenses_for
from wingtrace.vision.inputs import Lenses
from wingtrace.vision.lens import Lens
from wingtrace.vision.lens_fit import coverage_of, fit_lens
from wingtrace.vision.names import find_camera
from wingtrace.vision.photos import Photos
from wingtrace.vision.rig import SIDES
from wingtrace.vision.stereo.board_timing import LONGEST_S, BoardVideo, fit_videos
from wingtrace.vision.stereo.calibrating import PairFit, check_lens, check_pair, fit_pair, solve
from wingtrace.vision.stereo.footage import pair_of
from wingtrace.vision.stereo.photo_pairs import pairings, two_cameras

_SHARED_COVERAGE = 0.9
"""Refitting a lens to views that cover less of what its camera saw would spoil its edges."""


@dataclass(frozen=True)
class _Seen:
    name: str
    size: tuple[int, int]
    views: dict[int, View]


@dataclass(frozen=True)
class _Found:
    cameras: list[_Seen]
    board: Board
    fit: PairFit
    offset_s: float | None = None


def run_calibration(parameters: PairParameters, context: Context) -> Result:
    if bool(parameters.left) == bool(parameters.photos) or (parameters.right and not parameters.left):
        raise InputError("Give either videos, as `left` and `right`, or `photos`.")
    found = (_from_videos if parameters.left else _from_photos)(parameters, context)
    fit, names, offset_s = found.fit, [camera.name for camera in found.cameras], found.offset_s
    if not parameters.lenses and all(
        side.coverage >= _SHARED_COVERAGE * coverage_of(list(camera.views.values()), *camera.size)
        for side, camera in zip(fit.sides, found.cameras, strict=True)
    ):
        fit = solve(fit.pairs, [side.lens for side in fit.sides], refine=True)
    if fit.is_swapped:
        fit, names, offset_s = fit.swapped(), names[::-1], offset_s and -offset_s
        context.notes.append(
            f"The cameras were given the other way round: {names[0]} stands on the left. The rig calls it left, so "
            "give that camera's videos as `left` from now on."
        )
    return _result(fit, names, parameters.square_m, found.board, offset_s)


def _from_videos(parameters: PairParameters, context: Context) -> _Found:
    right = context.recording(parameters.right) if parameters.right and parameters.right != parameters.left else None
    streams = pair_of(context.recording(parameters.left or ""), right, parameters.side_by_side)
    if long := [stream.info.name for stream in streams if stream.info.duration_s > LONGEST_S]:
        raise InputError(
            f"{listed(long)}: a board's video can last {LONGEST_S // 60} minutes. Cut out the board's part."
        )
    context.progress(0, "Looking for the board")
    with reading(streams[0].info.name):
        frames = board_work.spread(range(streams[0].info.frames))
        pictures = (np.ascontiguousarray(next(streams[0].pictures(frame, frame + 1))) for frame in frames)
        board = board_work.board_in(parameters.corners, pictures)
    videos = [BoardVideo(stream, board) for stream in streams]
    cameras = [_searched(video, 0.4 * side, context) for side, video in enumerate(videos)]
    in_step = streams[0].columns is not None
    lenses, offset_s = _lenses(parameters, context, cameras, halves=in_step), None
    context.progress(0.9, "Placing the cameras")
    if in_step:
        first, second = (camera.views for camera in cameras)
        fit = fit_pair([(first[frame], second[frame]) for frame in first if frame in second], lenses, board)
    else:
        fit, offset_s = fit_videos(videos[0], videos[1], lenses, parameters.offset_s)
    check_pair(fit, "Fix both cameras firmly, and move the board slowly, with a pause in each pose.")
    return _Found(cameras, board, fit, offset_s)


def _searched(video: BoardVideo, start: float, context: Context) -> _Seen:
    info = video.stream.info
    with reading(info.name):
        video.search(lambda done: context.progress(start + 0.4 * done, "Finding corners"))
        if not video.samples:
            raise board_work.unseen(video.board)
    return _Seen(info.name, (info.width, info.height), video.samples)


def _from_photos(parameters: PairParameters, context: Context) -> _Found:
    photos = Photos.load(context.inputs[parameters.photos or ""].folder)
    indices, cameras = two_cameras(photos.info), []
    context.progress(0, "Looking for the board")
    with reading(first := next(iter(indices))):
        board = board_work.board_in(parameters.corners, map(photos.picture, board_work.spread(indices[first])))
    for name, own in indices.items():
        size, alike = board_work.of_one_size(photos, own)
        with reading(name):
            cameras.append(_Seen(name, size, board_work.views_in(photos, alike, board, context)))
    lenses, (left, right) = _lenses(parameters, context, cameras), (camera.views for camera in cameras)
    fits, failures = [], []
    for pairing in pairings(photos.info, list(indices.values())):
        try:
            fit = fit_pair([(left[a], right[b]) for a, b in pairing if a in left and b in right], lenses, board)
            check_pair(fit, "Number each pair of photos alike, and rest the board on something for each.")
            fits.append(fit)
        except InputError as error:
            failures.append(error)
    if not fits:
        raise failures[0]
    fit = max(fits, key=lambda fit: len(fit.pairs))
    for (name, own), side in zip(indices.items(), fit.sides, strict=True):
        used = {view.name for view in side.views}
        if spare := [photo for index in own if (photo := photos.info.photos[index].name) not in used]:
            context.notes.append(
                f"{name}: Not used for the pair, as each lacks a partner or the board, is blurred, repeats a pose or "
                f"disagrees with the others: {listed(spare)}."
            )
    return _Found(cameras, board, fit)


def _lenses(parameters: PairParameters, context: Context, cameras: Sequence[_Seen], halves: bool = False) -> list[Lens]:
    """Each from all that its camera saw, which reaches further than what both saw."""
    lenses = []
    if parameters.lenses:
        given, names = Lenses.load(context.inputs[parameters.lenses].folder), [camera.name for camera in cameras]
        by_name = all(find_camera(name, list(given.lenses)) is not None for name in names)
        by_side = not by_name and find_camera(SIDES[0], list(given.lenses)) is not None
        lenses = lenses_for(SIDES if by_side else names, [camera.size for camera in cameras], given, halves)
    for side, camera in enumerate(cameras):
        context.progress(0.8 + 0.05 * side, "Fitting the lenses")
        with reading(camera.name):
            if parameters.lenses:
                check_lens(lenses[side], list(camera.views.values()))
            else:
                fit = fit_lens(list(camera.views.values()), *camera.size, parameters.model)
                context.notes += [f"{camera.name}: {note}" for note in board_work.lens_notes(fit)]
                lenses.append(fit.lens)
    return lenses


def _result(fit: PairFit, names: Sequence[str], square_m: float, board: Board, offset_s: float | None) -> Result:
    rig = fit.rig(square_m)
    baseline_m, views = float(np.linalg.norm(rig.cameras[1].centre)), len(fit.pairs)
    cameras = pl.DataFrame(
        {"camera": camera.name, "source": name, **dict(zip("xyz", camera.position, strict=True))}
        | board_work.lens_row(camera.name, side)
        for camera, name, side in zip(rig.cameras, names, fit.sides, strict=True)
    )
    used = {name: [view.name for view in side.views] for name, side in zip(SIDES, fit.sides, strict=True)}
    return Result(
        headline=f"The cameras are {baseline_m:.3f} m apart. {views} views fit to {fit.error_px:.2f} px.",
        summary={"error_px": fit.error_px, "baseline_m": baseline_m, "views": views, "board": str(board)}
        | ({} if offset_s is None else {"offset_s": offset_s}),
        tables={"cameras": cameras, "views": pl.DataFrame(used).with_columns(error_px=fit.errors_px)},
        figures=[
            *(board_work.corner_figure(name, side) for name, side in zip(SIDES, fit.sides, strict=True)),
            *board_work.error_bars("The views", fit.sides[0].views, fit.errors_px),
        ],
        datasets={"rig": rig},
        files=rig_files(rig),
    )
