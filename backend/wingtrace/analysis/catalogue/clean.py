from dataclasses import replace

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result, TrackParameters
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import bars, count, histogram
lazy from wingtrace.trajectory.cleaning import Rules, clean
lazy from wingtrace.trajectory.tracks import tally


class CleanParameters(TrackParameters):
    max_speed_ms: float | None = Field(
        None,
        gt=0,
        title="Greatest speed (m/s)",
        description="Default: 50 for GPS, and for Argos twice the speed that the animals are seen to keep up.",
    )
    spike_angle_deg: float = Field(
        15,
        ge=0,
        le=90,
        title="Spike angle (°)",
        json_schema_extra=EXPERT,
        description="A sharper turn, with both legs above half the greatest speed, is a spike. 0 finds none.",
    )
    min_satellites: int = Field(3, ge=0, description="Where the file counts them.", json_schema_extra=EXPERT)
    max_dilution: float = Field(
        10, gt=0, description="The greatest HDOP or DOP, where the file has it.", json_schema_extra=EXPERT
    )
    argos_classes: list[str] = Field(["Z"], description="The Argos location classes to flag.", json_schema_extra=EXPERT)


def run(parameters: CleanParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    fixes, limit = clean(tracks.fixes, Rules(**parameters.model_dump(exclude=set(TrackParameters.model_fields))))
    flagged = tally(fixes["flag"].filter(fixes["flag"] != ""))
    new = int(((fixes["flag"] != "") & (tracks.fixes["flag"] == "")).sum())
    total = sum(flagged.values())
    return Result(
        headline=f"With a limit of {limit:g} m/s, {new:,} more of {count(len(fixes), 'fix', 'fixes')} were flagged; "
        f"{len(fixes) - total:,} stay in use.",
        summary={"fixes": len(fixes), "in_use": len(fixes) - total, "flagged": total, "newly_flagged": new}
        | {"max_speed_ms": limit, "flagged_for": flagged},
        tables={"fixes": fixes, "rejected": tracks.rejected},
        figures=[
            *bars("Why fixes are left out", {reason.split(":")[0]: n for reason, n in flagged.items()}, "Fixes"),
            *histogram(fixes["speed_ms"], "Ground speed after cleaning", "Speed (m/s)"),
        ],
        datasets={"cleaned": replace(tracks, fixes=fixes)},
    )


ANALYSIS = Analysis(
    name="clean",
    question="Which fixes are wrong?",
    description="Flags impossible speeds, out-and-back spikes and poor fixes, each with its reason. Nothing is "
    "deleted.",
    parameters=CleanParameters,
    tables={
        "fixes": "The fixes, with more of them flagged and the steps worked out again.",
        "rejected": "line, reason, value (what could not be used) and file, for each row that is not a fix.",
    },
    run=run,
    after_edits="holds",
    order=120,
)
