"""What `calibrate-lens` and `calibrate-stereo` share: finding the board, and reporting on a lens."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Figure
from wingtrace.analysis.figures import bars, figure, number
from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.boards import Board, Chessboard, View, identify
from wingtrace.vision.lens_fit import LensFit
from wingtrace.vision.photos import Photos
from wingtrace.vision.recording import Picture

_SAMPLES = 12
_GOOD_COVERAGE = 0.7


def spread(indices: Sequence[int]) -> Sequence[int]:
    """Enough of them to tell which board it is."""
    return indices[:: -(-len(indices) // _SAMPLES)]


def board_in(corners: str | None, pictures: Iterable[Picture]) -> Board:
    board = Chessboard(*map(int, re.findall(r"\d+", corners))) if corners else identify(list(pictures))
    if board is None:
        raise InputError(
            "no chessboard or ChArUco board was found. Show all of it, sharp, with a white border and at least a "
            "quarter of the picture wide, or give the parameter corners."
        )
    return board


def of_one_size(photos: Photos, indices: Sequence[int]) -> tuple[tuple[int, int], list[int]]:
    """Their commonest size, and those that have it."""
    sizes = {index: (photos.info.photos[index].width, photos.info.photos[index].height) for index in indices}
    size = Counter(sizes.values()).most_common(1)[0][0]
    return size, [index for index in indices if sizes[index] == size]


def views_in(photos: Photos, indices: Sequence[int], board: Board, context: Context) -> dict[int, View]:
    found = {}
    for index in indices:
        context.progress(index / len(photos.info.photos), "Finding corners")
        if view := board.find(photos.info.photos[index].name, photos.picture(index)):
            found[index] = view
    if not found:
        raise unseen(board)
    return found


def unseen(board: Board) -> InputError:
    return InputError(f"no picture shows a whole {board}. Count the corners where four squares meet.")


def lens_row(camera: str, fit: LensFit) -> dict[str, Any]:
    return (
        {"camera": camera, "model": fit.model}
        | fit.lens.model_dump(include={"width", "height", "fx", "fy", "cx", "cy"})
        | {"error_px": fit.error_px, "coverage": fit.coverage, "views": len(fit.views)}
    )


def lens_notes(fit: LensFit) -> list[str]:
    notes = []
    if fit.coverage < _GOOD_COVERAGE:
        notes.append(
            f"The board covers {fit.coverage:.0%} of the picture, and the lens is a guess outside that. Add pictures "
            "with it close to each edge and corner."
        )
    if fit.reach < 0.99:
        notes.append(
            f"The {fit.model} model gives no direction for {1 - fit.reach:.0%} of the picture, at its corners. Add "
            "pictures with the board there, or try another model."
        )
    return notes


def corner_figure(camera: str, fit: LensFit) -> Figure:
    pixels, misses = np.concatenate([view.pixels for view in fit.views]), np.concatenate(fit.misses)
    corners = pl.DataFrame({"u": pixels[:, 0], "v": pixels[:, 1], "error": np.hypot(*misses.T)})
    return figure(
        f"{camera}: where the corners were seen",
        corners.gather_every(len(corners) // 3000 + 1).select(pl.all().round(2)),
        {"type": "circle", "size": 14, "tooltip": True},
        400,
        x=number("u", "Column", scale={"domain": [0, fit.lens.width], "nice": False}),
        y=number("v", "Row", scale={"domain": [fit.lens.height, 0], "nice": False}),
        color=number("error", "Error (px)", scale={"scheme": "viridis"}),
    )


def error_bars(what: str, views: Sequence[View], errors_px: Floats) -> list[Figure]:
    errors = dict(zip((view.name for view in views), errors_px.tolist(), strict=True))
    return bars(f"{what} with the largest errors", errors, "RMS error (px)")
