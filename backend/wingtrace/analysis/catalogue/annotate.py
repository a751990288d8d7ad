from dataclasses import replace
from typing import Any, Literal

from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, GridInputs, Result, TrackParameters
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count, histogram
lazy from wingtrace.process.annotate import Annotation, annotate
lazy from wingtrace.process.wind import OF_TRAVEL
lazy from wingtrace.trajectory.pace import travelling_above
lazy from wingtrace.trajectory.tracks import IN_USE

_VARIABLES_DRAWN = 4


class AnnotateParameters(TrackParameters):
    grids: GridInputs = Field(description="The grids to sample: wind, sea temperature or anything else.")
    method: Literal["linear", "nearest"] = Field(
        "linear",
        description="Interpolate between nodes and steps, or take the nearest of each.",
        json_schema_extra=EXPERT,
    )


def run(parameters: AnnotateParameters, context: Context) -> Result:
    tracks, grids = context.selected(parameters), context.grids(parameters.grids)
    annotation = annotate(tracks.fixes, grids, parameters.method, context.progress)
    fixes, names = annotation.fixes, list(annotation.fields)
    variables = {name: _coverage(annotation, name) for name in names}
    covered = len(fixes.lazy().select(fixes[name] for name in names).drop_nulls().collect())
    used = fixes.filter(IN_USE)
    headline, figures, travel = _covering(used, names, len(used) < len(fixes)), [], {}
    if annotation.wind and len(wind := used["wind_speed_ms"].drop_nulls().to_numpy()):
        headline += f" The wind at the fixes averaged {wind.mean():.1f} m/s, and reached {wind.max():.1f}."
        least = travelling_above(used["speed_ms"].to_numpy(), used["step_m"].to_numpy())
        if len(steps := used.select(OF_TRAVEL).filter(used["speed_ms"] > least).drop_nulls()):
            travel = {"above_ms": least, "steps": len(steps)} | steps.mean().row(0, named=True)
            headline += (
                f" In the {count(len(steps), 'step')} faster than {least:g} m/s, wind support averaged "
                f"{travel['wind_support_ms']:.1f} m/s and airspeed {travel['airspeed_ms']:.1f}."
            )
            figures = histogram(
                steps["wind_support_ms"], "Wind support on the move", "Tailwind component (m/s)", "Steps"
            )
    for name in [name for name in names if name not in (annotation.wind or ())][:_VARIABLES_DRAWN]:
        variable = annotation.fields[name].variable
        figures += histogram(used[name], variable.long_name or name, f"{name} ({variable.units})".removesuffix(" ()"))
    return Result(
        headline=headline,
        summary={
            "fixes": len(fixes),
            "covered": covered,
            "rejected": len(tracks.rejected),
            "wind": annotation.wind,
            "travelling": travel,
            "variables": variables,
        },
        tables={"fixes": fixes, "rejected": tracks.rejected},
        figures=figures,
        datasets={"annotated": replace(tracks, fixes=fixes)},
        notes=annotation.notes,
    )


def _covering(used: pl.DataFrame, names: list[str], some_flagged: bool) -> str:
    total = count(len(used), "fix", "fixes") + " in use" * some_flagged
    text = f"{len(used[names].drop_nulls()):,} of {total} got a value for every variable"
    for edge in ("area", "time"):
        if most := max((used[f"{name}_status"] == f"outside {edge}").sum() for name in names):
            text += f"; {most:,} outside a grid's {edge}"
    return f"{text}."


def _coverage(annotation: Annotation, name: str) -> dict[str, Any]:
    variable = annotation.fields[name].variable
    counts = dict(annotation.fixes[f"{name}_status"].value_counts().iter_rows())
    reasons = ("partial", "missing", "outside area", "outside time")
    return {
        "units": variable.units,
        "level": variable.level,
        "covered": annotation.fixes[name].count(),
        **{reason.replace(" ", "_"): counts.get(reason, 0) for reason in reasons},
    }


ANALYSIS = Analysis(
    name="annotate",
    question="What weather did they meet?",
    description="Samples grids at every fix, and works out wind support, crosswind and airspeed where there is wind.",
    parameters=AnnotateParameters,
    tables={
        "fixes": "The fixes, with a column for each grid variable under its name in the file, temperatures in °C and "
        "speeds in m/s. NAME_status is empty, or says why the value is partial or absent. With wind: wind_east_ms, "
        "wind_north_ms, wind_speed_ms, wind_from_deg, wind_support_ms (positive for a tailwind), crosswind_ms "
        "(positive towards the animal's right) and airspeed_ms. The last three take the wind at the fix and the step "
        "that arrives there, so at rest they follow the scatter of the fixes.",
        "rejected": "The rows of the track files that are not fixes, as in `fixes`.",
    },
    run=run,
    order=140,
)
