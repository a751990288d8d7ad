from pydantic import Field

from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count
lazy from wingtrace.analysis.rig_report import error_figure, plan_figure, rig_files
lazy from wingtrace.vision.inputs import Distances, Lenses, Points
lazy from wingtrace.vision.rig_from_points import Aids, rig_from_points


class RigParameters(Parameters):
    points: str = Field(
        description="A light, a wand's two ends, or surveyed points, as synchronised cameras saw them.",
        json_schema_extra=input_of("points"),
    )
    lenses: str | None = Field(
        None,
        description="Without them, three or more cameras estimate their own.",
        json_schema_extra=input_of("lenses"),
    )
    distances: str | None = Field(
        None, description="Tape measurements between cameras, for the scale.", json_schema_extra=input_of("distances")
    )
    wand_m: float | None = Field(
        None, gt=0, le=1000, title="Wand length (m)", description="For the scale, if the points are a wand's ends."
    )
    background: str | None = Field(
        None, description="Further points to adjust by.", json_schema_extra=input_of("points", expert=True)
    )
    throw: str | None = Field(
        None,
        description="An object in free flight, which says where up is.",
        json_schema_extra=input_of("points", expert=True),
    )
    plane: str | None = Field(
        None, description="Points on a level surface, which do too.", json_schema_extra=input_of("points", expert=True)
    )
    origin: str | None = Field(
        None,
        description="Its first point becomes the origin. Default: the middle of the cameras.",
        json_schema_extra=input_of("points", expert=True),
    )
    refine_lenses: bool = Field(True, description="Let the given lenses change a little.", json_schema_extra=EXPERT)


def run(parameters: RigParameters, context: Context) -> Result:

    def points(id: str | None) -> Points | None:
        return Points.load(context.inputs[id].folder) if id else None

    main = Points.load(context.inputs[parameters.points].folder)
    lenses = Lenses.load(context.inputs[parameters.lenses].folder) if parameters.lenses else None
    distances = Distances.load(context.inputs[parameters.distances].folder) if parameters.distances else None
    others = map(points, (parameters.background, parameters.throw, parameters.plane, parameters.origin))
    found = rig_from_points(main, lenses, Aids(distances, parameters.wand_m, *others), parameters.refine_lenses)
    kept = found.sightings.filter("kept")
    error, share = float(found.calibration.errors.mean()), len(kept) / len(found.sightings)
    return Result(
        headline=f"{count(len(found.rig.cameras), 'camera')} placed with a mean reprojection error of {error:.2f} px, "
        f"from {share:.0%} of {count(len(found.sightings), 'sighting')}.",
        summary={"reprojection_px": error, "inlier_share": share, "metric": found.rig.metric} | found.figures,
        tables={"cameras": found.rig.table(), "sightings": found.sightings},
        figures=[error_figure(kept), plan_figure(found.rig, kept.unique(["x", "y"], maintain_order=True))],
        datasets={"rig": found.rig},
        files=rig_files(found.rig),
        notes=main.info.notes + found.rig.notes,
    )


ANALYSIS = Analysis(
    name="calibrate-rig",
    question="Where do the cameras stand?",
    description="Places the cameras by 2D points from another tool, and saves them as a rig. From videos, `flights` "
    "does this itself.",
    parameters=RigParameters,
    tables={
        "cameras": "camera, x, y, z, offset_s, drift_ppm, readout_s, focal_px and its mean reprojection_px.",
        "sightings": "Each 2D point, whether it was kept, its error_px, and its x, y and z.",
    },
    run=run,
    order=540,
)
