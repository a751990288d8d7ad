from pydantic import Field

from wingtrace.analysis.contract import Analysis, MaxGapMinutes, Result, TrackParameters
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import count, histogram
lazy from wingtrace.arrays import MINUTE
lazy from wingtrace.trajectory.paths import Paths
lazy from wingtrace.trajectory.resampling import gaps, resample


class ResampleParameters(TrackParameters):
    interval_minutes: float = Field(
        10, ge=1 / 600, le=1e6, title="Interval (minutes)", description="Positions fall on its multiples."
    )
    max_gap_minutes: MaxGapMinutes = None


def run(parameters: ResampleParameters, context: Context) -> Result:
    tracks = context.selected(parameters)
    paths = Paths(tracks.fixes, parameters.max_gap_minutes)
    fixes, breaks = resample(paths, round(parameters.interval_minutes * MINUTE), tracks.steady_columns()), gaps(paths)
    segments = fixes.n_unique(["individual", "segment"])
    return Result(
        headline=f"{count(len(fixes), 'position')} every {parameters.interval_minutes:g} minutes, in "
        f"{count(segments, 'segment')}; {count(len(breaks), 'gap')} left open.",
        summary={
            "fixes": len(fixes),
            "segments": segments,
            "observed_m": float(paths.numbers("step_m")[~paths.breaks].sum()),
            "jumped_m": float(breaks["jump_m"].sum()),
            "skipped": sorted(set(paths.names) - set(fixes["individual"].unique())),
        },
        tables={"fixes": fixes, "gaps": breaks},
        figures=histogram((breaks["end"] - breaks["start"]).dt.total_seconds() / 3600, "Gaps", "Length (h)", "Gaps"),
        datasets={"resampled": tracks.of_positions(fixes)},
    )


ANALYSIS = Analysis(
    name="resample",
    question="Where were they at regular times?",
    description="Interpolates positions along geodesics at times that all animals share, and never across a gap.",
    parameters=ResampleParameters,
    tables={
        "fixes": "The positions, with the segment between gaps that each is in. Text, trips and each animal's "
        "attributes come along; measurements do not, so annotate afterwards.",
        "gaps": "individual, start, end and jump_m of each gap.",
    },
    run=run,
    order=160,
)
