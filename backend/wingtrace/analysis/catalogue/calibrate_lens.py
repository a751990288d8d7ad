from typing import Annotated, Any, Literal

from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.errors import listed, reading
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.board_work import (
    board_in,
    corner_figure,
    error_bars,
    lens_notes,
    lens_row,
    of_one_size,
    spread,
    views_in,
)
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count
lazy from wingtrace.vision.boards import Board
lazy from wingtrace.vision.files.lenses import LENSES_FILE, lenses_json
lazy from wingtrace.vision.inputs import Lenses
lazy from wingtrace.vision.lens_fit import LensFit, fit_lens
lazy from wingtrace.vision.photos import Photos

LensModel = Annotated[
    Literal["auto", "pinhole", "rational", "fisheye"],
    Field(description="A pinhole has five distortion terms, and rational eight. auto tries pinhole and fisheye."),
]
Corners = Annotated[
    str | None,
    Field(
        pattern=r"^([3-9]|[1-9]\d) ?[xX×] ?([3-9]|[1-9]\d)$",
        description="A chessboard's inner corners, such as 8x6. Default: counted in the pictures.",
        json_schema_extra=EXPERT,
    ),
]


class LensParameters(Parameters):
    photos: str = Field(
        description="Pictures or a video of a chessboard or a ChArUco board. Each video or folder is one camera's.",
        json_schema_extra=input_of("photos"),
    )
    model: LensModel = "auto"
    corners: Corners = None


def run(parameters: LensParameters, context: Context) -> Result:
    photos = Photos.load(context.inputs[parameters.photos].folder)
    fits, views, rows, figures = {}, [], [], []
    for camera in photos.info.cameras:
        with reading(camera if len(photos.info.cameras) > 1 else context.inputs[parameters.photos].name):
            board, fit, table = _calibrate(parameters, context, photos, camera)
        fits[camera] = fit
        views.append(table)
        rows.append(lens_row(camera, fit) | {"board": str(board)})
        figures += [corner_figure(camera, fit), *error_bars(f"{camera}: the views", fit.views, fit.errors_px)]
    lenses = {camera: fit.lens for camera, fit in fits.items()}
    error, coverage = max(fit.error_px for fit in fits.values()), min(fit.coverage for fit in fits.values())
    used = sum(len(fit.views) for fit in fits.values())
    return Result(
        headline=f"Calibrated {count(len(fits), 'lens', 'lenses')} from {used} views, with an error of "
        f"{'at most ' * (len(fits) > 1)}{error:.2f} px.",
        summary={"error_px": error, "coverage": coverage, "views": used},
        tables={"lenses": pl.DataFrame(rows), "views": pl.concat(views)},
        figures=figures,
        datasets={"lenses": Lenses(lenses=lenses)},
        files={LENSES_FILE: lenses_json(lenses)},
    )


def _calibrate(
    parameters: LensParameters, context: Context, photos: Photos, camera: str
) -> tuple[Board, LensFit, pl.DataFrame]:
    own = {index: photo for index, photo in enumerate(photos.info.photos) if photo.camera == camera}
    size, alike = of_one_size(photos, list(own))
    context.progress(alike[0] / len(photos.info.photos), "Looking for the board")
    board = board_in(parameters.corners, map(photos.picture, spread(alike)))
    found = views_in(photos, alike, board, context)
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
    context.notes += [prefix + note for note in lens_notes(fit)]
    return board, fit, table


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
    order=530,
)
