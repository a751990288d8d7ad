from dataclasses import replace
from typing import Literal

from pydantic import Field

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
from wingtrace.fields import EXPERT, NUMBER_COLUMN
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.contract import Product
lazy from wingtrace.analysis.figures import count, histogram, rounded
lazy from wingtrace.arrays import MINUTE
lazy from wingtrace.process.rasters import heatmap
lazy from wingtrace.process.windowed import Window, along_paths, on_sensors
lazy from wingtrace.trajectory.paths import Paths
lazy from wingtrace.trajectory.tracks import with_new_columns


class WindowParameters(TrackParameters):
    statistic: Literal[
        "mean", "median", "variance", "range", "circular_mean", "straightness", "first_passage_time", "residence_time"
    ] = Field("variance", description="The last three describe the path itself, and take no column.")
    column: str = Field(
        "speed_ms", description="Any numeric column of the tracks or the sensors.", json_schema_extra=NUMBER_COLUMN
    )
    minutes: float = Field(60, ge=1e-4, le=1e7, title="Window (minutes)", description="The length of the window.")
    align: Literal["centred", "trailing"] = Field(
        "centred", description="Whether the window surrounds each fix or ends at it."
    )
    sensors: str | None = Field(
        None,
        description="Take the column from these sensor records, at their own rate.",
        json_schema_extra={"input": "sensors"},
    )
    radius_m: float = Field(
        1000, gt=0, title="Radius (m)", description="For first-passage and residence time.", json_schema_extra=EXPERT
    )
    heatmap: Literal["mean", "sum"] = Field(
        "mean",
        description="Whether the heatmap shows the mean around each place, or the sum over time.",
        json_schema_extra=EXPERT,
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: WindowParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    paths = Paths(tracks.fixes, parameters.max_gap_minutes)
    width, centred = round(parameters.minutes * MINUTE), parameters.align == "centred"
    window = Window(parameters.statistic, parameters.column, width, centred, parameters.radius_m)
    datasets: dict[str, Product] = {}
    tables = {}
    if parameters.sensors:
        values, filtered = on_sensors(paths, context.sensors(parameters.sensors), context.edits.animals, window)
        datasets["filtered sensors"], tables["samples"] = filtered, filtered.samples
    else:
        values = along_paths(paths, window)
    column = paths.spread(window.name, values)
    fixes = with_new_columns(tracks.fixes, column)
    surface = heatmap(paths, window.name, values, parameters.statistic == "circular_mean", parameters.heatmap == "sum")
    return Result(
        headline=f"{window.name} has a value at {column.count():,} of {count(len(values), 'fix', 'fixes')} in use"
        + (
            "."
            if parameters.statistic == "circular_mean"
            else f", with a mean of {rounded(column.drop_nulls().to_numpy().mean())}."
        ),
        summary={
            "column": window.name,
            "values": column.count(),
            "heatmap_bandwidth_km": surface.lattice.bandwidth / 1000,
        },
        tables={"fixes": fixes} | tables,
        figures=histogram(column, f"Over {parameters.minutes:g} minutes", window.name),
        datasets={window.name: replace(tracks, fixes=fixes), "heatmap": surface, **datasets},
        files={"heatmap.tif": surface.geotiff()},
        plots=[window.name],
    )


ANALYSIS = Analysis(
    name="window",
    question="How does their behaviour change along the way?",
    description="A statistic over a moving window of time, on any column, as a dashboard plot and a weighted heatmap.",
    parameters=WindowParameters,
    tables={
        "fixes": "The fixes, with the statistic as a new column.",
        "samples": "With sensors: their records, filtered by the same window at their own rate.",
    },
    run=run,
    order=250,
)
