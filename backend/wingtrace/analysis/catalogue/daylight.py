from dataclasses import replace

from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import bars
lazy from wingtrace.process.sun import daylight, hours_of_light, sun_elevation
lazy from wingtrace.trajectory.paths import Paths
lazy from wingtrace.trajectory.tracks import with_new_columns


class DaylightParameters(TrackParameters):
    night_deg: float = Field(
        -6,
        ge=-18,
        le=-1,
        title="Night below (°)",
        description="The sun's elevation at which twilight ends: -6 civil, -12 nautical.",
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: DaylightParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    elevation = sun_elevation(*(tracks.fixes[name].to_physical().to_numpy() for name in ("lon", "lat", "time")))
    light = daylight(elevation, parameters.night_deg).alias("daylight")
    fixes = with_new_columns(tracks.fixes, light, pl.Series("sun_elevation_deg", elevation))
    paths = Paths(fixes, parameters.max_gap_minutes)
    table = hours_of_light(paths, paths.numbers("sun_elevation_deg"), parameters.night_deg)
    hours = {name: float(table.filter(daylight=name)["hours"].sum()) for name in ("day", "twilight", "night")}
    return Result(
        headline="They were tracked for {day:,.1f} h by day, {twilight:,.1f} h in twilight and {night:,.1f} h at "
        "night.".format(**hours),
        summary={"hours": hours},
        tables={"fixes": fixes, "hours": table},
        figures=bars("Time tracked", hours, "Hours"),
        datasets={"with daylight": replace(tracks, fixes=fixes)},
        plots=["daylight", "sun_elevation_deg"],
    )


ANALYSIS = Analysis(
    name="daylight",
    question="Was it day or night?",
    description="Adds the sun's elevation, and day, twilight or night, to every fix.",
    parameters=DaylightParameters,
    tables={"fixes": "The fixes, with daylight and sun_elevation_deg.", "hours": "individual, daylight, hours."},
    run=run,
    after_edits="holds",
    order=150,
)
