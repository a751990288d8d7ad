from pydantic import Field

from wingtrace.analysis.catalogue.calibrate_lens import Corners, LensModel
from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.pair_work import run_calibration


class PairParameters(Parameters):
    left: str | None = Field(
        None,
        description="The left camera's video of a chessboard or a ChArUco board, or both cameras' videos.",
        json_schema_extra=input_of("recording"),
    )
    right: str | None = Field(
        None, description="The right camera's video, unless `left` holds both.", json_schema_extra=input_of("recording")
    )
    photos: str | None = Field(
        None,
        description="In place of videos: a folder for each camera, or names such as left01.jpg and right01.jpg.",
        json_schema_extra=input_of("photos"),
    )
    square_m: float = Field(
        ge=0.001, le=1, title="Side of a square (m)", description="The side of one of the board's squares, as printed."
    )
    lenses: str | None = Field(
        None,
        description="Known lenses, which are kept as they are. Default: measured from the board.",
        json_schema_extra=input_of("lenses", expert=True),
    )
    model: LensModel = "auto"
    corners: Corners = None
    side_by_side: bool | None = Field(
        None,
        description="Whether a lone video holds both pictures. Default: if it is over 2.2 times as wide as high.",
        json_schema_extra=EXPERT,
    )
    offset_s: float | None = Field(
        None,
        description="About how much later the right video starts than the left. Default: from the board's motion.",
        json_schema_extra=EXPERT,
    )


def run(parameters: PairParameters, context: Context) -> Result:
    return run_calibration(parameters, context)


ANALYSIS = Analysis(
    name="calibrate-stereo",
    question="How do the two cameras stand?",
    description="Measures a stereo pair from videos or photos of a board. It holds until a camera is moved.",
    parameters=PairParameters,
    tables={
        "cameras": "camera, source, x, y and z (metres in the left camera's frame), model, width, height, fx, fy, cx, "
        "cy, and error_px (RMS), coverage and views of the poses that both saw.",
        "views": "left and right (the photos or frames that were fitted) and error_px.",
    },
    run=run,
    order=550,
)
