from typing import Literal

from pydantic import Field
lazy import numpy as np

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count, histogram
lazy from wingtrace.errors import listed
lazy from wingtrace.process.shapes import Shapes
lazy from wingtrace.trajectory.paths import Paths
lazy from wingtrace.trajectory.stays import slow_runs, stay_runs, stay_table


class StaysParameters(TrackParameters):
    method: Literal["radius", "speed"] = Field("radius", description="A stay keeps within a radius, or below a speed.")
    radius_m: float = Field(500, gt=0, title="Radius (m)", description="A stay keeps within this of its first fix.")
    slow_ms: float = Field(2.5, gt=0, title="Slow below (m/s)", description="With method=speed, each step is slower.")
    min_minutes: float = Field(
        10, gt=0, le=1e7, title="Least duration (minutes)", description="From its first fix to its last."
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: StaysParameters, context: Context) -> Result:
    paths = Paths(context.selected(parameters).fixes, parameters.max_gap_minutes)
    find, limit = (stay_runs, parameters.radius_m) if parameters.method == "radius" else (slow_runs, parameters.slow_ms)
    stays = stay_table(paths, find(paths, limit, parameters.min_minutes))
    brief = np.bincount(paths.animal, paths.step_s * (paths.step_s <= 60 * parameters.min_minutes))
    if sparse := paths.names.filter(brief < np.bincount(paths.animal, paths.step_s) / 2).to_list():
        context.notes.append(
            f"Most fixes are over {parameters.min_minutes:g} minutes apart, so shorter stops are missed, for "
            f"{listed(sparse)}."
        )
    hours = float(stays["minutes"].sum()) / 60
    return Result(
        headline=f"{count(len(stays), 'stay')} by {count(stays['individual'].n_unique(), 'animal')}, {hours:,.1f} "
        f"hours in all.",
        summary={"stays": len(stays), "hours": hours, "skipped": sorted(set(paths.names) - set(stays["individual"]))},
        tables={"stays": stays},
        figures=histogram(stays["minutes"], "Length of stays", "Minutes", "Stays"),
        datasets={"stays": Shapes.of_points(stays["individual"], stays)} if len(stays) else {},
        why_skipped="These make no stay",
    )


ANALYSIS = Analysis(
    name="stays",
    question="Where do they stop?",
    description="Finds the places where an animal remains for a while. Time in a gap never counts as a stay.",
    parameters=StaysParameters,
    tables={"stays": "individual, start, end, lon and lat (the mean of its fixes), minutes and fixes."},
    run=run,
    order=220,
)
