from pydantic import Field

from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.fields import EXPERT
from wingtrace.vision.files.options import Origin
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count
lazy from wingtrace.vision.files.dltdv_export import Export
lazy from wingtrace.vision.rig import Rig


class ExportParameters(Parameters):
    paths: str = Field(description="The 3D paths to write.", json_schema_extra=input_of("paths"))
    rig: str | None = Field(
        None,
        description="With a rig, it also writes each camera's pixels, the DLT coefficients and the camera profile.",
        json_schema_extra=input_of("rig"),
    )
    origin: Origin = Field(
        "top", description="The edge that y counts from: the top for DLTdv8, the bottom for DLTdv7 and Argus."
    )
    undistorted: bool = Field(
        False,
        description="Write pixels without the lenses' distortion, which the coefficients fit with no profile.",
        json_schema_extra=EXPERT,
    )
    fps: float | None = Field(
        None, gt=0, le=1e6, description="Rows per second. Default: the paths' own rate.", json_schema_extra=EXPERT
    )


def run(parameters: ExportParameters, context: Context) -> Result:
    export = Export(context.paths(parameters.paths).table, parameters.fps)
    if parameters.rig:
        export.add_cameras(Rig.load(context.inputs[parameters.rig].folder), parameters.origin, parameters.undistorted)
    return Result(
        headline=f"Wrote {count(len(export.points), 'path')} in DLTdv's formats, at {export.fps:g} rows a second.",
        summary={"fps": export.fps, "first_row_s": export.start_s, "rows": export.rows},
        tables={"points": export.points},
        files=export.files,
        notes=export.notes,
    )


ANALYSIS = Analysis(
    name="export-paths",
    question="How do I take the paths to DLTdv or Argus?",
    description="Writes paths as DLTdv's xyzpts and, given a rig, as xypts with the DLT coefficients.",
    parameters=ExportParameters,
    tables={"points": "point (its name in the files) and path."},
    run=run,
    order=630,
)
