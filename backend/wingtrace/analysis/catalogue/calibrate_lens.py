from collections import Counter
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from wingtrace.analysis.contract import EXPERT, Analysis, Figure, Parameters, Result, input_of
from wingtrace.errors import InputError, listed, reading

if TYPE_CHECKING:
    import polars as pl

    from wingtrace.analysis.context import Context
    from wingtrace.vision.boards import Charuco, Chessboard
    from wingtrace.vision.lens_fit import LensFit
    from wingtrace.vision.photos import Photos

_SAMPLES = 12
_GOOD_COVERAGE = 0.7


class LensParameters(Parameters):
    photos: str = Field(
        description="Pictures or a video of a chessboard or a ChArUco board. Each video or folder is one camera's.",
        json_schema_extra=input_of("photos"),
    )
    model: Literal["auto", "pinhole", "rational", "fisheye"] = Field(
        "auto", description="A pinhole has five distortion terms, and rational eight. auto tries pinhole and fisheye."
    )
    corners: str | None = Field(
        None,
        pattern=r"^([3-9]|[1-9]\d) ?[xX×] ?([3-9]|[1-9]\d)$",
        description="A chessboard's inner corners, such as 8x6. Default: counted in the pictures.",
        json_schema_extra=EXPERT,
    )


def run(parameters: LensParameters, context: "Context") -> Result:
    import polars as pl

    from wingtrace.analysis.figures import count
    from wingtrace.vision.files.lenses import LENSES_FILE, lenses_json
    from wingtrace.vision.inputs import Lenses
    from wingtrace.vision.photos import Photos

    photos = Photos.load(context.inputs[parameters.photos].folder)
    fits, views, rows = {}, [], []
    for camera in photos.info.cameras:
        with reading(camera if len(photos.info.cameras) > 1 else context.inputs[parameters.photos].name):
            board, fit, table = _calibrate(parameters, context, photos, camera)
        fits[camera] = fit
        views.append(table)
        rows.append(
            {"camera": camera, "model": fit.model}
            | fit.lens.model_dump(include={"width", "height", "fx", "fy", "cx", "cy"})
            | {"error_px": fit.error_px, "coverage": fit.coverage, "views": len(fit.views), "board": str(board)}
        )
    lenses = {camera: fit.lens for camera, fit in fits.items()}
    error, coverage = max(fit.error_px for fit in fits.values()), min(fit.coverage for fit in fits.values())
    used = sum(len(fit.views) for fit in fits.values())
    return Result(
        headline=f"Calibrated {count(len(fits), 'lens', 'lenses')} from {used} views, with an error of "
        f"{'at most ' * (len(fits) > 1)}{error:.2f} px.",
        summary={"error_px": error, "coverage": coverage, "views": used},
        tables={"lenses": pl.DataFrame(rows), "views": pl.concat(views)},
        figures=[one for camera, fit in fits.items() for one in _figures(camera, fit)],
        datasets={"lenses": Lenses(lenses=lenses)},
        files={LENSES_FILE: lenses_json(lenses)},
    )


def _calibrate(
    parameters: LensParameters, context: "Context", photos: "Photos", camera: str
) -> "tuple[Chessboard | Charuco, LensFit, pl.DataFrame]":
    import re

    import polars as pl

    from wingtrace.vision.boards import Chessboard, identify
    from wingtrace.vision.lens_fit import fit_lens

    own = {index: photo for index, photo in enumerate(photos.info.photos) if photo.camera == camera}
    size = Counter((photo.width, photo.height) for photo in own.values()).most_common(1)[0][0]
    alike = [index for index, photo in own.items() if (photo.width, photo.height) == size]
    context.progress(alike[0] / len(photos.info.photos), "Looking for the board")
    board = (
        Chessboard(*map(int, re.findall(r"\d+", parameters.corners)))
        if parameters.corners
        else identify([photos.picture(index) for index in alike[:: -(-len(alike) // _SAMPLES)]])
    )
    if board is None:
        raise InputError(
            "no chessboard or ChArUco board was found. Show all of it, sharp, with a white border and at least a "
            "quarter of the picture wide, or give the parameter corners."
        )
    found = {}
    for index in alike:
        context.progress(index / len(photos.info.photos), "Finding corners")
        if view := board.find(own[index].name, photos.picture(index)):
            found[index] = view
    if not found:
        raise InputError(f"no picture shows a whole {board}. Count the corners where four squares meet.")
    fit = fit_lens(list(found.values()), *size, parameters.model)
    errors = dict(zip((view.name for view in fit.views), fit.errors_px.tolist(), strict=True))
    rows: list[dict[str, Any]] = []
    for index, photo in own.items():
        reason = "is of another size" if index not in alike else "shows too little of the board"
        if index in found:
            reason = "" if photo.name in errors else "is blurred, repeats a pose or disagrees with the others"
        rows.append({"camera": camera, "photo": photo.name, "error_px": errors.get(photo.name), "left_out": reason})
    table = pl.DataFrame(rows, schema_overrides={"error_px": pl.Float64})
    prefix = f"{camera}: " * (len(photos.info.cameras) > 1)
    for reason, names in (
        table.filter(pl.col("left_out") != "").group_by("left_out", maintain_order=True).agg("photo").rows()
    ):
        context.notes.append(f"{prefix}Left out, as each {reason}: {listed(names)}.")
    if fit.coverage < _GOOD_COVERAGE:
        context.notes.append(
            f"{prefix}The board covers {fit.coverage:.0%} of the picture, and the lens is a guess outside that. Add "
            "pictures with it close to each edge and corner."
        )
    if fit.reach < 0.99:
        context.notes.append(
            f"{prefix}The {fit.model} model gives no direction for {1 - fit.reach:.0%} of the picture, at its corners. "
            "Add pictures with the board there, or try another model."
        )
    return board, fit, table


def _figures(camera: str, fit: "LensFit") -> list[Figure]:
    import numpy as np
    import polars as pl

    from wingtrace.analysis.figures import bars, figure, number

    pixels, misses = np.concatenate([view.pixels for view in fit.views]), np.concatenate(fit.misses)
    corners = pl.DataFrame({"u": pixels[:, 0], "v": pixels[:, 1], "error": np.hypot(*misses.T)})
    coverage = figure(
        f"{camera}: where the corners were seen",
        corners.gather_every(len(corners) // 3000 + 1).select(pl.all().round(2)),
        {"type": "circle", "size": 14, "tooltip": True},
        400,
        x=number("u", "Column", scale={"domain": [0, fit.lens.width], "nice": False}),
        y=number("v", "Row", scale={"domain": [fit.lens.height, 0], "nice": False}),
        color=number("error", "Error (px)", scale={"scheme": "viridis"}),
    )
    errors = dict(zip((view.name for view in fit.views), fit.errors_px.tolist(), strict=True))
    return [coverage, *bars(f"{camera}: the views with the largest errors", errors, "RMS error (px)")]


ANALYSIS = Analysis(
    name="calibrate-lens",
    question="How does the lens bend the picture?",
    description="Measures a lens from pictures or a video of a board. Once for each camera and video mode is enough.",
    parameters=LensParameters,
    tables={
        "lenses": "camera, model, width, height, fx, fy, cx, cy, error_px (RMS), coverage, views and board.",
        "views": "camera, photo, error_px, and left_out (why, if it was).",
    },
    run=run,
    order=220,
)
