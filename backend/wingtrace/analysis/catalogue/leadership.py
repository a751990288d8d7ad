from typing import Literal

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.leading import run_leadership


class LeadershipParameters(Parameters):
    paths: str | None = Field(
        None, description="2D or 3D paths. A column `pair` says who is with whom.", json_schema_extra=input_of("paths")
    )
    more_paths: list[str] = Field(
        [],
        max_length=200,
        title="Other recordings",
        description="More paths to pool with those. No pair is made across recordings.",
        json_schema_extra=input_of("paths"),
    )
    tracks: str | None = Field(
        None,
        description="GPS tracks of animals that move together, in place of paths.",
        json_schema_extra=input_of("tracks"),
    )
    method: Literal["auto", "orange"] = Field(
        "auto",
        description="'orange' is the thesis's, which needs many more pairs and takes a shared bend for following.",
    )
    alone: bool = Field(True, description="Count only the time with no third animal. Turn it off for groups.")
    min_frames: int = Field(50, ge=12, le=10**7, description="The positions that two must share to be a pair.")
    within_m: float | None = Field(
        None,
        gt=0,
        le=1e7,
        title="Within (m)",
        description="Animals further apart are not together. Default: any distance for paths, and 200 for tracks.",
    )
    rest_m: float = Field(
        50,
        ge=0,
        le=1e5,
        title="At rest within (m)",
        description="For tracks: ten minutes or more within this distance are left out, as GPS noise. 0 keeps them.",
        json_schema_extra=EXPERT,
    )
    pairs: list[str] = Field(
        [], max_length=2000, description="Your own pairs, each as A,B, in place of that rule.", json_schema_extra=EXPERT
    )
    measure: Literal["curvature", "tangential", "acceleration", "speed", "turning"] | None = Field(
        None,
        description="What to measure the entropy on. Default: the curvature as a vector, or for 'orange' its size.",
        json_schema_extra=EXPERT,
    )
    window_s: float | None = Field(
        None,
        gt=0,
        le=1e7,
        title="Smoothing window (s)",
        description="Default: a few, from the data; or 0.2 for 'orange'.",
        json_schema_extra=EXPERT,
    )
    longest_lag_s: float | None = Field(
        None,
        gt=0,
        le=1e7,
        title="Longest lag (s)",
        description="How far back to search. Default: from the pairs' delay and the smoothing.",
        json_schema_extra=EXPERT,
    )
    estimator: Literal["auto", "gaussian", "kraskov"] = Field(
        "auto",
        description="Default: the Gaussian, with Kraskov's for the size of the effect in long series.",
        json_schema_extra=EXPERT,
    )
    open_space: bool = Field(
        False,
        description="You know that no passage, trail or landmark makes them turn where they do.",
        json_schema_extra=EXPERT,
    )
    rate_hz: float = Field(
        40, gt=0, le=10_000, title="Sample rate (Hz)", description="For 'orange'.", json_schema_extra=EXPERT
    )
    bins: int = Field(10, ge=2, le=30, description="For 'orange'.", json_schema_extra=EXPERT)
    binning: Literal["fixed", "adaptive"] = Field(
        "fixed", description="For 'orange'. Adaptive bins are equally full, and fewer.", json_schema_extra=EXPERT
    )
    dirichlet: float = Field(
        0, ge=0, le=10, description="For 'orange': a count added to each cell, such as 0.01.", json_schema_extra=EXPERT
    )
    pooled: bool = Field(
        False, description="For 'orange': test all the pairs' counts added up.", json_schema_extra=EXPERT
    )
    show_pair: str | None = Field(
        None, description="The pair to draw. Default: the first that is tested.", json_schema_extra=EXPERT
    )
    seed: int = Field(0, ge=0, lt=2**32, description="For the null's random draws.", json_schema_extra=EXPERT)


def run(parameters: LeadershipParameters, context: Context) -> Result:
    return run_leadership(parameters, context)


ANALYSIS = Analysis(
    name="leadership",
    question="Who leads whom?",
    description="Tests by transfer entropy whether one animal's turns foretell another's, beyond what the place makes "
    "both do.",
    parameters=LeadershipParameters,
    tables={
        "pairs": "pair, front, rear, delay_s (separation over the rear one's speed), leader (empty where the evidence "
        "is too weak), the flight's type, speeds and separation; and each direction's entropy above its null.",
        "network": "leader, follower, te_bits, p_value and lag_s; and Nagy's delay and cosine between their headings.",
        "ranks": "path, how many it leads and follows, and ahead_s, its mean heading delay over the others.",
        "series": "pair, path, role, time_s, the smoothed position, speed, curvature, accelerations and turning.",
        "modalities": "For 'orange': pair, modality, shift and te_bits, the shuffled controls included.",
        "comparisons": "For 'orange': Tukey and Kramer's test of each two modalities.",
        "maps": "For 'orange': te_bits by pair, direction, bins, rate_hz and shift.",
    },
    run=run,
    order=610,
)
