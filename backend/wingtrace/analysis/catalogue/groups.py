from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
from wingtrace.errors import InputError
from wingtrace.fields import GROUP_COLUMN
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count, figure, group_colour, histogram, number
lazy from wingtrace.arrays import MINUTE
lazy from wingtrace.process.groups import Together
lazy from wingtrace.trajectory.order import settle
lazy from wingtrace.trajectory.paths import Paths, groups
lazy from wingtrace.trajectory.resampling import resample
lazy from wingtrace.trajectory.tracks import with_new_columns
lazy from wingtrace.trajectory.trips import TRIP


class GroupsParameters(TrackParameters):
    by: str | None = Field(
        None,
        title="Group by",
        description="A column such as sex. Default: all together.",
        json_schema_extra=GROUP_COLUMN,
    )
    interval_minutes: float = Field(
        10, ge=1 / 600, le=1e6, title="Interval (minutes)", description="Positions are compared this often."
    )
    encounter_m: float = Field(
        500, gt=0, le=1e6, title="Encounter distance (m)", description="Two animals this close have met."
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: GroupsParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    paths, interval = Paths(tracks.fixes, parameters.max_gap_minutes), round(parameters.interval_minutes * MINUTE)
    if len(paths.names) < 2:
        raise InputError("A group needs at least two animals. Choose tracks with more.")
    groups(paths.table, parameters.by)
    fixes = resample(paths, interval, [*tracks.steady_columns(), parameters.by or "individual"])
    together = Together(fixes.with_columns(groups(fixes, parameters.by)), interval)
    centroids = together.centroids()
    fixes = with_new_columns(fixes, *together.neighbours())
    if not fixes["nearest_m"].count():
        raise InputError("No two animals were tracked at the same time. Choose tracks that overlap.")
    on_trips = TRIP in fixes.columns
    counted = fixes[TRIP if on_trips else "time"].is_not_null()
    encounters = together.encounters(parameters.encounter_m, counted)
    meets = (pl.col("nearest_m") <= parameters.encounter_m) & counted
    fixes = with_new_columns(
        fixes, fixes.select(company=pl.when(meets).then(pl.lit("encounter")).otherwise(pl.lit("alone"))).to_series()
    )
    moving = settle(centroids.with_columns(individual="Centroid: " + pl.col("group"), flag=pl.lit("")))
    drawn = centroids.gather_every(len(centroids) // 1500 + 1).select(
        "group", pl.col("time").dt.epoch("ms"), km=pl.col("spread_m") / 1000
    )
    clock = {"field": "time", "type": "temporal", "scale": {"type": "utc"}, "title": "Time (UTC)"}
    at_sea = fixes["nearest_m"].filter(counted)
    nearest = at_sea.to_frame().select(pl.median("nearest_m")).item()
    distance = "" if nearest is None else f"the nearest neighbour is a median of {nearest:,.0f} m away, and "
    return Result(
        headline=f"{'On trips' if on_trips else 'Over all positions'}, {distance}there were "
        f"{count(len(encounters), 'encounter')} within {parameters.encounter_m:g} m.",
        summary={"encounters": len(encounters), "median_nearest_m": nearest},
        tables={
            "centroids": centroids,
            "neighbours": fixes.select("individual", "time", "lon", "lat", "nearest", "nearest_m"),
            "encounters": encounters,
        },
        figures=[
            figure(
                "Spread around the centroid", drawn, "line", x=clock, y=number("km", "Kilometres"), color=group_colour()
            ),
            *histogram(at_sea / 1000, "Nearest neighbour", "Kilometres", "Positions"),
        ],
        datasets={
            "with neighbours": tracks.of_positions(fixes),
            "centroids": tracks.of_positions(moving),
        },
        plots=["company", "nearest_m", "spread_m"],
        notes=[] if on_trips else ["Time at a colony counts too. Run `trips` first to leave it out."],
    )


ANALYSIS = Analysis(
    name="groups",
    question="Do they move together?",
    description="The moving centroid and spread of each group, every animal's nearest neighbour, and their encounters.",
    parameters=GroupsParameters,
    tables={
        "centroids": "group, time, lon, lat, animals, and spread_m: their root mean square distance from the centroid.",
        "neighbours": "individual, time, lon, lat, nearest and nearest_m, among all animals tracked at that time.",
        "encounters": "individual_a, individual_b, start, end, minutes, closest_m, and the lon and lat of that moment.",
    },
    run=run,
    order=330,
)
