from dataclasses import replace

from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
from wingtrace.errors import InputError, listed
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count, histogram
lazy from wingtrace.process.shapes import Shapes
lazy from wingtrace.trajectory.cleaning import is_argos
lazy from wingtrace.trajectory.homes import find_homes
lazy from wingtrace.trajectory.paths import Paths
lazy from wingtrace.trajectory.tracks import with_new_columns
lazy from wingtrace.trajectory.trips import default_radii_km, split_trips


class TripsParameters(TrackParameters):
    colony_lon: float | None = Field(
        None,
        ge=-180,
        le=360,
        title="Colony longitude",
        description="Default: each animal's nest or colony columns, or else the place that it keeps returning to.",
    )
    colony_lat: float | None = Field(
        None, ge=-90, le=90, title="Colony latitude", description="Give it with the longitude."
    )
    inner_km: float | None = Field(
        None, gt=0, title="Inner radius (km)", description="An animal within it is at home. Default: 1, or 5 for Argos."
    )
    return_km: float | None = Field(
        None,
        gt=0,
        title="Return radius (km)",
        description="A trip that starts and ends within it is complete. Default: 5, or 15 for Argos.",
    )
    min_hours: float = Field(1, ge=0, title="Least duration (h)", description="Shorter outings are not trips.")
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: TripsParameters, context: Context) -> Result:
    lon, lat = parameters.colony_lon, parameters.colony_lat
    if (lon is None) != (lat is None):
        raise InputError("Give both colony_lon and colony_lat, or neither.")
    tracks = context.selected(parameters)
    usual_inner, usual_return = default_radii_km(is_argos(tracks.fixes))
    inner = parameters.inner_km or min(usual_inner, parameters.return_km or usual_inner)
    outer = parameters.return_km or max(usual_return, inner)
    if outer < inner:
        raise InputError("return_km is smaller than inner_km. Make it at least as large.")
    paths = Paths(tracks.fixes, parameters.max_gap_minutes)
    homes = find_homes(paths, 1000 * inner, None if lon is None or lat is None else (lon, lat))
    if homes.distance.min() > 1000 * outer:
        raise InputError(
            f"No fix is within {outer:g} km of the colony; the nearest is {homes.distance.min() / 1000:,.0f} km "
            f"away. Check its position."
        )
    trips = split_trips(paths, homes, 1000 * inner, 1000 * outer, parameters.min_hours)
    columns = [paths.spread(column.name, column) for column in trips.of_fixes]
    fixes = with_new_columns(tracks.fixes, *columns, paths.spread("colony_km", homes.distance / 1000))

    complete = trips.table.filter("complete")
    headline = (
        f"{count(len(trips.table), 'trip')} by {count(trips.table['individual'].n_unique(), 'animal')}, "
        f"{len(complete):,} complete"
    )
    if len(complete):
        hours, reach = complete.select(pl.median("duration_h", "max_range_km")).row(0)
        headline += f"; the median one lasts {hours:.1f} h and reaches {reach:.1f} km"
    if trips.table.is_empty():
        headline = f"There are no trips: none stays over {inner:g} km from home for {parameters.min_hours:g} h"
    elif trips.too_short:
        headline += f". Another {count(trips.too_short, 'outing')} of under {parameters.min_hours:g} h did not count"
    skipped = sorted(set(paths.names) - set(trips.table["individual"]))
    return Result(
        headline=f"{headline}.",
        summary={"trips": len(trips.table), "complete": len(complete), "too_short": trips.too_short}
        | {"inner_km": inner, "return_km": outer, "skipped": skipped},
        tables={"trips": trips.table, "homes": homes.table, "fixes": fixes},
        figures=[
            *histogram(complete["duration_h"], "Duration of complete trips", "Hours", "Trips"),
            *histogram(complete["max_range_km"], "Range of complete trips", "Kilometres from home", "Trips"),
        ],
        datasets={
            "in trips": replace(tracks, fixes=fixes),
            "homes": Shapes.of_points(homes.table["individual"], homes.table),
        },
        why_skipped=f"These never stay over {inner:g} km from home for {parameters.min_hours:g} h, so have no trip",
        plots=["trip", "colony_km"],
        notes=[f"The home found for {listed(homes.apart)} is far from the others'. Check it, or give the colony."]
        if homes.apart
        else [],
    )


ANALYSIS = Analysis(
    name="trips",
    question="What trips did they make?",
    description="Splits tracks into trips from a colony or nest. Other analyses can then take each trip as a unit.",
    parameters=TripsParameters,
    tables={
        "trips": "individual, trip, start, end, max_range_km, length_km, complete, duration_h, bearing_deg (from "
        "home to "
        "the farthest fix), fixes, gap_h (time in gaps), and start_km and end_km from home, which show why one is "
        "incomplete.",
        "homes": "individual, lon, lat and source of each central place.",
        "fixes": "The fixes, with their trip, its measures, and colony_km: the distance from home.",
    },
    run=run,
    after_edits="renews",
    order=130,
)
