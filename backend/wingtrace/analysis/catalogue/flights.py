from typing import Literal

from pydantic import Field, field_validator

from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.analysis.video_parameters import EndS, LongestGapS, StartS
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.flying import run_flights


class FlightsParameters(Parameters):
    videos: str | None = Field(None, description="The cameras' files.", json_schema_extra=input_of("recording"))
    detections: str | None = Field(
        None,
        description="2D points from another tool, in place of videos.",
        json_schema_extra=input_of("points", expert=True),
    )
    lenses: str | None = Field(None, description="The cameras' lenses.", json_schema_extra=input_of("lenses"))
    distances: str | None = Field(
        None,
        description="Tape measurements between cameras. Three check each other.",
        json_schema_extra=input_of("distances"),
    )
    rig: str | None = Field(
        None, description="A saved rig, in place of lenses and distances.", json_schema_extra=input_of("rig")
    )
    sync: Literal["auto", "none"] = Field(
        "auto", description="With 'none', the cameras start together and stay in step, as triggered ones do."
    )
    offsets_s: list[float] = Field(
        [],
        title="Offsets (s)",
        max_length=12,
        description="By hand, to a few frames: when each camera starts, in the order of their names: 0,4.5,1.",
        json_schema_extra=EXPERT,
    )
    start_s: StartS = 0
    end_s: EndS = None
    animals: Literal["auto", "bright", "dark", "both"] = Field(
        "auto", description="Whether they are brighter or darker than the scene.", json_schema_extra=EXPERT
    )
    sensitivity: float = Field(
        1,
        ge=0.2,
        le=2.5,
        description="Higher finds fainter animals, and more noise. A change decodes the videos again.",
        json_schema_extra=EXPERT,
    )
    longest_gap_s: LongestGapS = 0.6
    shortest_s: float = Field(
        0.15,
        ge=0,
        le=60,
        title="Shortest path (s)",
        description="One that only two cameras see must last two to four times as long.",
        json_schema_extra=EXPERT,
    )
    largest_m: float = Field(
        0.5,
        gt=0,
        le=100,
        title="Largest animal (m)",
        description="The width of a disc of its area. Anything larger is a person or a machine.",
        json_schema_extra=EXPERT,
    )
    keep_light: bool = Field(
        False, description="Keep paths that look like the calibration light.", json_schema_extra=EXPERT
    )
    smoothing: Literal["quadratic", "lowess", "none"] = Field(
        "quadratic",
        description="'lowess' is Orange's, of the first order, which cuts corners.",
        json_schema_extra=EXPERT,
    )
    window_s: float | None = Field(
        None,
        gt=0,
        le=5,
        title="Smoothing window (s)",
        description="Default: 0.36, or 0.2 for 'lowess'.",
        json_schema_extra=EXPERT,
    )
    triangulation: Literal["weighted", "dlt"] = Field(
        "weighted", description="'dlt' is DLTdv's, which weighs no ray.", json_schema_extra=EXPERT
    )

    @field_validator("offsets_s", mode="before")
    @classmethod
    def _split(cls, given: object) -> object:
        """On the command line: offsets_s=0,4.5,1."""
        one = isinstance(given, list) and len(given) == 1 and isinstance(given[0], str)
        return given[0].strip("[] ").split(",") if one else given  # type: ignore[index]


def run(parameters: FlightsParameters, context: Context) -> Result:
    return run_flights(parameters, context)


ANALYSIS = Analysis(
    name="flights",
    question="Where did they fly, in 3D?",
    description="Synchronises and places the cameras, finds the animals, and follows each through the volume.",
    parameters=FlightsParameters,
    tables={
        "paths": "path, time_s on the first camera's clock, x, y and z in metres with z up, error_m, the views "
        "that see "
        "it, speed_ms, acceleration_ms2, curvature_per_m and the velocity's parts.",
        "flights": "One row for each path: start_s, end_s, length_m, speed_ms, error_m and wingbeat_hz.",
        "cameras": "camera, x, y, z, offset_s, drift_ppm, readout_s, focal_px and its mean reprojection_px.",
        "detections": "camera, frame, time_s on its own clock, u, v, and its path and residual_px if it has one.",
        "doubts": "The moments to review, the least certain first.",
    },
    run=run,
    order=510,
)
