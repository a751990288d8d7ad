from pydantic import Field
lazy import numpy as np
lazy import polars as pl

from wingtrace.analysis.contract import Analysis, Figure, Parameters, Result, input_of
from wingtrace.errors import InputError
from wingtrace.fields import EXPERT
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.analysis.figures import category, count, figure, histogram, number
lazy from wingtrace.vision.crossings import crossings, main_direction, positions

_FAR = 1e8


def _place(axis: str) -> float | None:
    text = f"The {axis} of a point on the plane. Default: the middle of the paths."
    return Field(None, ge=-_FAR, le=_FAR, title=f"{axis} (m)", description=text)


def _towards(axis: str, more: str = "") -> float:
    text = f"The {axis} of the direction that counts as forward, at right angles to the plane.{more}"
    return Field(0, ge=-_FAR, le=_FAR, description=text)


class PassParameters(Parameters):
    paths: str = Field(description="The paths to count.", json_schema_extra=input_of("paths"))
    x_m: float | None = _place("x")
    y_m: float | None = _place("y")
    z_m: float | None = _place("z")
    forward_x: float = _towards("x", " With all three at 0, it is the main direction of flight.")
    forward_y: float = _towards("y")
    forward_z: float = _towards("z")
    radius_m: float | None = Field(
        None, gt=0, title="Radius (m)", description="Count only this near to the point, as for a cave's mouth."
    )
    margin_m: float = Field(
        0.1,
        ge=0,
        title="Margin (m)",
        description="A pass starts and ends further than this from the plane. Keep it above the paths' jitter.",
        json_schema_extra=EXPERT,
    )
    max_gap_s: float | None = Field(
        None,
        gt=0,
        title="Longest step (s)",
        description="A pass in a longer gap is listed apart. Default: 0.5, or four usual steps if that is more.",
        json_schema_extra=EXPERT,
    )


def run(parameters: PassParameters, context: Context) -> Result:
    paths = context.paths(parameters.paths).table
    usual = paths.select(pl.col("time_s").diff().over("path").median()).item()
    if usual is None:
        raise InputError("No path has two positions, so none can pass through a plane.")
    given = np.array([parameters.x_m, parameters.y_m, parameters.z_m], float)
    point = np.where(np.isnan(given), np.median(positions(paths), axis=0), given)
    normal = np.array([parameters.forward_x, parameters.forward_y, parameters.forward_z], float)
    if "z" not in paths.columns and (parameters.forward_z or parameters.z_m):
        raise InputError("These paths are 2D. Leave out z_m and forward_z.")
    normal = normal / np.abs(normal).max() if normal.any() else main_direction(paths)
    normal /= np.linalg.norm(normal)
    found = crossings(paths, point, normal, parameters.margin_m)
    in_gap = pl.col("step_s") > (parameters.max_gap_s or max(0.5, 4 * usual))
    unseen, passes = found.filter(in_gap), found.filter(~in_gap).drop("step_s")
    if parameters.radius_m:
        passes = passes.filter(np.linalg.norm(positions(passes) - point, axis=1) <= parameters.radius_m)
    forward = int((passes["direction"] == "forward").sum())
    back = len(passes) - forward
    notes = [f"{count(len(unseen), 'pass', 'passes')} fell in a gap, and the counts leave them out."] * bool(
        len(unseen)
    )
    return Result(
        headline=f"{count(forward, 'pass', 'passes')} forward and {back:,} back, by "
        f"{passes['path'].n_unique():,} of {count(paths['path'].n_unique(), 'path')}.",
        summary={"forward": forward, "back": back, "net": forward - back, "in_gaps": len(unseen)}
        | {"point_m": point.tolist(), "forward_direction": normal.tolist()},
        tables={"passes": passes, "in_gaps": unseen.select("path", "time_s", "direction", gap_s="step_s")},
        figures=_over_time(passes, paths) + histogram(passes["speed_ms"], "Speed at the plane", "m/s", "Passes"),
        notes=notes,
    )


def _over_time(passes: pl.DataFrame, paths: pl.DataFrame) -> list[Figure]:
    start, end = paths.select(pl.min("time_s"), end=pl.max("time_s")).row(0)
    times = np.linspace(start, end, 400)
    totals = pl.concat(
        pl.DataFrame({"time_s": times, "direction": way}).with_columns(
            passes=np.searchsorted(passes.filter(direction=way)["time_s"].to_numpy(), times, "right")
        )
        for way in ("forward", "back")
    )
    return [
        figure(
            "Passes so far",
            totals,
            {"type": "line", "interpolate": "step-after", "tooltip": True},
            x=number("time_s", "Time (s)", scale={"zero": False}),
            y=number("passes", "Passes", axis={"tickMinStep": 1}),
            color=category("direction", scale={"domain": ["forward", "back"], "range": ["#0072b2", "#e69f00"]}),
        )
    ]


ANALYSIS = Analysis(
    name="passes",
    question="How many fly through, and which way?",
    description="Counts the passes through a plane, such as a roost's exit, with the time, place and speed of each.",
    parameters=PassParameters,
    tables={
        "passes": "path, time_s, direction (forward or back), x, y, z and speed_ms.",
        "in_gaps": "path, time_s, direction and gap_s of each change of side that was not seen.",
    },
    run=run,
    order=620,
)
