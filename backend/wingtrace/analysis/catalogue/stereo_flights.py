from typing import Any, Literal

from pydantic import Field

from wingtrace.analysis.contract import Analysis, Parameters, Result, input_of
from wingtrace.analysis.video_parameters import EndS, LongestGapS, StartS
from wingtrace.fields import EXPERT
from wingtrace.vision.stereo.stages import Body, Denoising, Flow, Matching, Size, Stages
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.stereo_flying import run_stereo

_USUAL = Stages()
_STAGE: dict[str, Any] = EXPERT | {"stage": True}
"""For a parameter that changes what a single frame's stages show."""


class StereoParameters(Parameters):
    left: str = Field(
        description="The left camera's video; or both cameras' together, or one video with the two side by side.",
        json_schema_extra=input_of("recording"),
    )
    right: str | None = Field(None, description="The right camera's video.", json_schema_extra=input_of("recording"))
    calibration: str = Field(
        description="OpenCV's stereo calibration, or the rig from `calibrate-stereo`.",
        json_schema_extra=input_of("rig"),
    )
    method: Literal["auto", "ardakani", "markers"] = Field(
        "auto",
        description="'ardakani' runs every stage of the thesis. 'markers' follows bright reflectors.",
        json_schema_extra={"stage": True},
    )
    sync: Literal["auto", "none"] = Field(
        "auto", description="With 'none', the cameras are taken to be in step, and that is not checked."
    )
    offset_s: float | None = Field(
        None,
        ge=-1e5,
        le=1e5,
        title="Offset (s)",
        description="By hand, to a few frames: when the right video starts, on the left one's clock.",
        json_schema_extra=EXPERT,
    )
    side_by_side: bool | None = Field(
        None, description="Whether a lone video holds both pictures. Default: by its shape.", json_schema_extra=EXPERT
    )
    start_s: StartS = 0
    end_s: EndS = None
    show_s: float | None = Field(
        None,
        ge=0,
        le=1e7,
        title="Show stages at (s)",
        description="Adds a picture of each stage at this time to the result's files.",
        json_schema_extra=EXPERT,
    )
    animals: Literal["auto", "bright", "dark"] = Field(
        "auto",
        description="Whether their bodies are brighter or darker than most of the scene.",
        json_schema_extra=EXPERT,
    )
    wingspan_m: float = Field(
        _USUAL.wingspan_m,
        ge=0.01,
        le=5,
        title="Wingspan (m)",
        description="Roughly. It says what belongs to one animal, and a body wider than this is none.",
        json_schema_extra=_STAGE,
    )
    size: Size | None = Field(
        None, description="The size to work at. Default: half from 600 rows up.", json_schema_extra=_STAGE
    )
    gamma: float = Field(
        _USUAL.gamma, ge=0.2, le=2, description="The power of the power transform.", json_schema_extra=_STAGE
    )
    alpha: float = Field(
        _USUAL.alpha,
        ge=0.5,
        le=10,
        description="Its gain. Nothing is clipped, so this changes only how the stages look.",
        json_schema_extra=_STAGE,
    )
    denoise: Denoising | None = Field(
        None,
        description="A box filter, non-local means or TV-L1. The last two are slow. Default: box, or none for markers.",
        json_schema_extra=_STAGE,
    )
    sensitivity: float = Field(
        1, ge=0.2, le=2, description="Higher finds fainter animals, and more noise.", json_schema_extra=_STAGE
    )
    disparity: Matching | None = Field(
        None,
        description="By pairing bodies, or for all the foreground by belief propagation or OpenCV's SGBM. Default: by "
        "the method.",
        json_schema_extra=_STAGE,
    )
    residual: float = Field(
        _USUAL.residual,
        ge=0,
        le=2,
        description="How much of denoising's residual is added back for the disparity.",
        json_schema_extra=_STAGE,
    )
    smoothness: float = Field(
        _USUAL.smoothness,
        ge=0.1,
        le=2,
        description="How strongly belief propagation holds neighbours together.",
        json_schema_extra=_STAGE,
    )
    tolerance_px: int = Field(
        _USUAL.tolerance_px,
        ge=0,
        le=4,
        title="Vertical tolerance (px)",
        description="By how many rows a match in belief propagation may be off.",
        json_schema_extra=_STAGE,
    )
    iterations: int = Field(
        _USUAL.iterations,
        ge=1,
        le=60,
        description="Belief propagation's sweeps there and back.",
        json_schema_extra=_STAGE,
    )
    flow: Flow | None = Field(
        None, description="Variational scene flow, or OpenCV's DIS. Default: by the method.", json_schema_extra=_STAGE
    )
    flow_weight: float = Field(
        _USUAL.flow_weight,
        ge=0.01,
        le=5,
        description="The weight of the scene flow's data. Higher parts wings from body, and lets in noise.",
        json_schema_extra=_STAGE,
    )
    body: Body | None = Field(
        None,
        description="An animal's brightest or darkest core, the component that best follows its mean motion, or its "
        "centroid. Default: by the method.",
        json_schema_extra=_STAGE,
    )
    longest_gap_s: LongestGapS = 0.6
    shortest_s: float = Field(
        0.25, ge=0, le=60, title="Shortest path (s)", description="Shorter ones are left out.", json_schema_extra=EXPERT
    )
    smoothing: Literal["spline", "quadratic", "lowess", "none"] = Field(
        "spline", description="The spline smooths depth, which is least sure, the most.", json_schema_extra=EXPERT
    )
    window_s: float | None = Field(
        None,
        ge=0.05,
        le=2,
        title="Smoothing window (s)",
        description="Default: 0.3 for the spline, and otherwise as in `flights`.",
        json_schema_extra=EXPERT,
    )


def run(parameters: StereoParameters, context: Context) -> Result:
    return run_stereo(parameters, context)


ANALYSIS = Analysis(
    name="stereo-flights",
    question="Where did they fly before a stereo pair?",
    description="Follows dim, unmarked animals or their reflectors in 3D, through crossings, from two cameras side by "
    "side.",
    parameters=StereoParameters,
    tables={
        "paths": "path, time_s on the left video's clock, and x (right), y (down) and z (ahead) in metres from "
        "the left "
        "camera; then as in `flights`.",
        "flights": "One row for each path: start_s, end_s, length_m, speed_ms, error_m and wingbeat_hz.",
        "cameras": "camera, x, y, z, offset_s, drift_ppm, readout_s, focal_px and its mean reprojection_px.",
        "detections": "camera, frame, time_s on its own clock, u, v, and its path and residual_px if it has one.",
        "doubts": "The moments to review, the least certain first.",
    },
    run=run,
    order=520,
)
