from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from wingtrace.analysis.contract import Analysis, GridInputs, Result, TrackParameters
from wingtrace.fields import EXPERT

if TYPE_CHECKING:
    from wingtrace.analysis.context import Context
    from wingtrace.process.annotate import Annotation

_VARIABLES_DRAWN = 4


class AnnotateParameters(TrackParameters):
    grids: GridInputs = Field(description="The grids to sample: wind, sea temperature or anything else.")
    method: Literal["linear", "nearest"] = Field(
        "linear",
        description="Interpolate between nodes and steps, or take the nearest of each.",
        json_schema_extra=EXPERT,
    )


def run(parameters: AnnotateParameters, context: "Context") -> Result:
    from wingtrace.analysis.figures import count, histogram
    from wingtrace.process.annotate import annotate
    from wingtrace.trajectory.tracks import IN_USE

    tracks, grids = context.selected(parameters), context.grids(parameters.grids)
    annotation = annotate(tracks.fixes, grids, parameters.method, context.progress)
    fixes = annotation.fixes
    variables = {name: _coverage(annotation, name) for name in annotation.fields}
    covered = len(fixes.lazy().select(fixes[name] for name in variables).drop_nulls().collect())
    headline = f"{covered:,} of {count(len(fixes), 'fix', 'fixes')} got a value for every variable"
    for reason, words in (("outside_area", "outside a grid's area"), ("outside_time", "outside a grid's time")):
        if most := max(coverage[reason] for coverage in variables.values()):
            headline += f"; {most:,} {words}"

    used = fixes.filter(IN_USE)
    figures = histogram(used["wind_support_ms"], "Wind support", "Tailwind component (m/s)") if annotation.wind else []
    for name in [name for name in variables if name not in (annotation.wind or ())][:_VARIABLES_DRAWN]:
        variable = annotation.fields[name].variable
        figures += histogram(used[name], variable.long_name or name, f"{name} ({variable.units})".removesuffix(" ()"))
    if annotation.wind and len(wind := used["wind_speed_ms"].drop_nulls().to_numpy()):
        headline += f". The wind at the fixes averaged {wind.mean():.1f} m/s, and reached {wind.max():.1f}"
    return Result(
        headline=f"{headline}.",
        summary={
            "fixes": len(fixes),
            "covered": covered,
            "rejected": len(tracks.rejected),
            "wind": annotation.wind,
            "variables": variables,
        },
        tables={"fixes": fixes, "rejected": tracks.rejected},
        figures=figures,
        datasets={"annotated": replace(tracks, fixes=fixes)},
        notes=annotation.notes,
    )


def _coverage(annotation: "Annotation", name: str) -> dict[str, Any]:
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
        "that arrives there.",
        "rejected": "The rows of the track files that are not fixes, as in `fixes`.",
    },
    run=run,
    order=40,
)
