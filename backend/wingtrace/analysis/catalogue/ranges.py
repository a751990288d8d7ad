from typing import Annotated

from pydantic import Field
lazy import numpy as np
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
from wingtrace.fields import EXPERT, GROUP_COLUMN
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import figure, group_colour, number, rounded
lazy from wingtrace.process.ranges import SpaceUse
lazy from wingtrace.process.shapes import Shapes
lazy from wingtrace.trajectory.paths import Paths, groups
lazy from wingtrace.trajectory.trips import away_from_home


class RangesParameters(TrackParameters):
    by: str | None = Field(
        None,
        title="Group by",
        description="A column such as sex. Default: all together.",
        json_schema_extra=GROUP_COLUMN,
    )
    bandwidth_km: float | None = Field(
        None,
        gt=0,
        le=2000,
        title="Bandwidth (km)",
        description="The kernel's standard deviation. Default: 0.7 of the animals' median href.",
    )
    without_colony: bool = Field(True, description="Leave out the time at home, if the animals have one.")
    percents: list[Annotated[float, Field(ge=1, le=99.9)]] = Field(
        [50, 95],
        min_length=1,
        max_length=10,
        title="Contours (%)",
        description="The shares of time that the contours hold.",
        json_schema_extra=EXPERT,
    )
    seed: int = Field(
        0, ge=0, description="For the random sets of animals in the saturation curve.", json_schema_extra=EXPERT
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: RangesParameters, context: Context) -> Result:
    paths = Paths(context.selected(parameters).fixes, parameters.max_gap_minutes)
    counted = away_from_home(paths) if parameters.without_colony else np.ones(len(paths.time), bool)
    use = SpaceUse(
        paths, groups(paths.table, parameters.by), counted, parameters.bandwidth_km and 1000 * parameters.bandwidth_km
    )
    percents = sorted(set(parameters.percents))
    context.progress(0.3, "Drawing contours")
    ranges, own = use.ranges(percents, pooled=True), use.ranges(percents, pooled=False)
    context.progress(0.6, "Checking whether enough animals were tracked")
    saturation = use.saturation(percents[-1], parameters.seed)

    at_home = float(paths.weights[~counted].sum() / 3600)
    widest = ranges.filter(percent=percents[-1])
    areas = [
        f"{rounded(area)} km²" + f" for {group}" * bool(parameters.by)
        for group, area in widest["group", "area_km2"].rows()
    ]
    animals = number("animals", "Animals" if parameters.unit == "animal" else "Trips", axis={"tickMinStep": 1})
    line = {"type": "line", "point": True, "tooltip": True}
    held = number("others_inside", "Share of their time inside", scale={"domain": [0, 1]}, axis={"format": "%"})
    outlines = ranges.with_columns(
        name=pl.format("{} {}%", "group", pl.col("percent").cast(pl.String).str.strip_suffix(".0"))
    )
    return Result(
        headline=f"The {percents[-1]:g}% range covers {', '.join(areas)}.",
        summary={
            "bandwidth_km": use.lattice.bandwidth / 1000,
            "cell_km": use.lattice.cell / 1000,
            "projection": f"Lambert azimuthal equal-area, centred on {use.plane.lon}, {use.plane.lat}",
            "hours_at_home_left_out": at_home,
            "skipped": use.skipped,
        },
        tables={
            "ranges": ranges,
            "individual_ranges": own,
            "overlap": use.overlaps(percents),
            "saturation": saturation,
        },
        figures=[
            figure(title, rows, line, x=animals, y=y, color=group_colour())
            for title, rows, y in (
                ("Does the range still grow?", saturation, number("area_km2", "Area (km²)")),
                ("Does it hold the animals left out?", saturation.drop_nulls(), held),
            )
            if (saturation["animals"] > 1).any()
        ],
        notes=[f"{rounded(at_home)} hours at home are left out. `without_colony` turns that off."] * (at_home > 0),
        datasets={"ranges": Shapes(outlines), "use of space": use.surfaces(99)},
        files={"utilisation.tif": use.surfaces(100).geotiff()},
        why_skipped="These have too few fixes that count, or no group",
    )


ANALYSIS = Analysis(
    name="ranges",
    question="What area do they use?",
    description="Kernel utilisation distributions weighted by time, with contours, areas, overlap between groups, and "
    "whether enough animals were tracked.",
    parameters=RangesParameters,
    tables={
        "ranges": "group, animals, percent, area_km2 and geometry of each contour.",
        "individual_ranges": "The same for each animal.",
        "overlap": "For each two groups and contour: shared_km2, its share of each, and Bhattacharyya's affinity "
        "and the "
        "volume of intersection of the whole distributions.",
        "saturation": "For random sets of so many animals: the widest contour's mean area with its 10th and 90th "
        "percentiles, and others_inside, the share of the other animals' time that it holds.",
    },
    run=run,
    order=210,
)
