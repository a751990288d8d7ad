lazy import polars as pl

from wingtrace.analysis.contract import Analysis, Result, TrackParameters
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count, figure, histogram

_ANIMALS_DRAWN = 60


class FixesParameters(TrackParameters):
    pass


def run(parameters: FixesParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    info = tracks.describe()
    animals = tracks.animals()
    flagged, rejected = sum(info.flagged.values()), len(tracks.rejected)
    drawn = animals.head(_ANIMALS_DRAWN).select("individual", pl.col("start", "end").dt.epoch("ms"))
    periods = figure(
        "When each animal was tracked" + (f" (the first {len(drawn)})" if len(drawn) < len(animals) else ""),
        drawn,
        {"type": "rule", "strokeWidth": 7, "strokeCap": "round"},
        height=max(60, 14 * len(drawn)),
        x={"field": "start", "type": "temporal", "scale": {"type": "utc"}, "title": "Time (UTC)"},
        x2={"field": "end"},
        y={"field": "individual", "type": "nominal", "title": None},
    )
    return Result(
        headline=f"{count(info.rows, 'row')} gave {count(info.fixes, 'fix', 'fixes')} of "
        f"{count(info.individuals, 'animal')}; {flagged:,} flagged and {rejected:,} rejected.",
        summary=info.model_dump(mode="json", include={"rows", "fixes", "individuals", "start", "end"})
        | {"in_use": info.fixes - flagged, "flagged": flagged, "rejected": rejected}
        | {"flagged_for": info.flagged, "rejected_for": info.rejected},
        tables={"fixes": tracks.fixes, "rejected": tracks.rejected, "individuals": animals},
        figures=[periods, *histogram(tracks.fixes["speed_ms"], "Ground speed", "Speed (m/s)")],
    )


ANALYSIS = Analysis(
    name="fixes",
    question="What is in my files?",
    description="Lists every fix with its step, speed and heading, and every row that was rejected with the reason.",
    parameters=FixesParameters,
    tables={
        "fixes": "individual, time, lon, lat, step_m, speed_ms, heading_deg, flag, then the file's other columns. "
        "A step is the WGS84 geodesic from the previous fix in use, and heading_deg its initial bearing. "
        "flag is empty for a fix in use, and otherwise says why it is left out.",
        "rejected": "line, reason, value (what could not be used) and file, for each row that is not a fix.",
        "individuals": "individual, fixes, start, end, duration_s and length_m, over the fixes in use.",
    },
    run=run,
    after_edits="holds",
    order=110,
)
