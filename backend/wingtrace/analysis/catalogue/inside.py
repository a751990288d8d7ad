from dataclasses import replace

from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, ShapesInput, TrackParameters
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import bars, count
lazy from wingtrace.process.inside import time_inside
lazy from wingtrace.trajectory.paths import Paths
lazy from wingtrace.trajectory.tracks import with_new_columns


class InsideParameters(TrackParameters):
    shapes: ShapesInput = Field(description="Protected areas, fisheries, nests or any other layer.")
    radius_m: float = Field(
        100, gt=0, le=1e6, title="Radius (m)", description="How near to a point or a line counts as inside."
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: InsideParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    paths = Paths(tracks.fixes, parameters.max_gap_minutes)
    table, where = time_inside(paths, context.shapes(parameters.shapes), parameters.radius_m)
    visits = table.filter((pl.col("hours") > 0) | (pl.col("fixes") > 0))
    hours = dict(visits.group_by("shape").agg(pl.sum("hours")).sort("hours", descending=True).rows())
    visitors = visits["individual"].n_unique()
    most = "".join(f"; most time, {time:,.1f} h, was spent in {name}" for name, time in list(hours.items())[:1])
    return Result(
        headline=f"{visitors:,} of {count(len(paths.names), 'animal')} came inside{most}.",
        summary={"visitors": visitors, "tracked_hours": float(paths.step_s.sum() / 3600)},
        tables={"inside": table},
        figures=bars("Time inside, all animals", hours, "Hours"),
        datasets={"with areas": replace(tracks, fixes=with_new_columns(tracks.fixes, paths.spread("inside", where)))},
        plots=["inside"],
    )


ANALYSIS = Analysis(
    name="inside",
    question="How long are they inside an area?",
    description="The time that each animal spends inside each shape of one of your own layers.",
    parameters=InsideParameters,
    tables={"inside": "individual, shape, hours, share (of the animal's tracked time, without gaps) and fixes."},
    run=run,
    order=230,
)
