"""From each camera's view to named paths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import pdist

from wingtrace.corrections import Correction
from wingtrace.errors import InputError
from wingtrace.vision import frames
from wingtrace.vision.bundle import Knowledge
from wingtrace.vision.clocks import ClockSearch, Timing, busiest, follow_drift, tune_clocks
from wingtrace.vision.corrected import correct_flights
from wingtrace.vision.doubts import find_doubts
from wingtrace.vision.light import find_lights
from wingtrace.vision.matching import match
from wingtrace.vision.measures import Finish, path_table, wingbeat_hz
from wingtrace.vision.rig import Camera, Rig
from wingtrace.vision.scene import Flight, Scene
from wingtrace.vision.self_calibration import self_calibrate
from wingtrace.vision.tracking import track
from wingtrace.vision.views import View

_FAST_MS = 14
_PATHS = dict.fromkeys(["time_s", "x", "y", "z", "error_m"], pl.Float64)


@dataclass(frozen=True)
class Tracking:
    longest_gap_s: float = 0.6
    shortest_s: float = 0.15
    largest_m: float = 0.5
    drop_light: bool = True
    finish: Finish = Finish()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class Reconstruction:
    paths: pl.DataFrame
    flights: pl.DataFrame
    detections: pl.DataFrame
    doubts: pl.DataFrame
    lost: list[Correction]
    notes: list[str]


def calibrate_by_motion(views: Sequence[View], known: Knowledge, timing: Timing) -> tuple[Rig, pl.DataFrame]:
    """The rig, and the error of each sighting that it rests on."""
    tick_s = views[0].step_s
    found, period = self_calibrate(views, known, timing, tick_s)
    cameras = found.cameras
    if not timing.exact and max(view.duration_s for view in views) > 2 * (period[1] - period[0]) + 20:
        cameras = tune_clocks(
            views, follow_drift(views, cameras, period, tick_s), known, replace(timing.freedom, readout_s=0), tick_s
        )
    cameras = frames.moved(cameras, frames.level_axes(cameras, frames.cameras_up(cameras)), frames.middle(cameras))
    names = np.array([camera.name for camera in cameras])[found.seen.camera[found.kept]]
    notes = [*found.notes, frames.BY_CAMERAS]
    return Rig(cameras=cameras, notes=notes), pl.DataFrame({"camera": names, "error_px": found.errors}).sort(
        "camera", maintain_order=True
    )


def time_saved_rig(views: Sequence[View], known: Knowledge, timing: Timing) -> list[Camera]:
    """A saved rig's cameras, with this recording's clocks."""
    tick_s = views[0].step_s
    if timing.exact:
        starts = [timing.likeliest(index) for index in range(len(views))]
        return [
            one.model_copy(update={"clock": one.clock.model_copy(update={"offset_s": start})})
            for one, start in zip(known.given, starts, strict=True)
        ]
    cameras, period = list(known.given), busiest(views[0], 20)
    ClockSearch(views, cameras, timing, period, posed=True, good=0.5).run()
    return tune_clocks(views, follow_drift(views, cameras, period, tick_s), known, timing.freedom, tick_s)


def reconstruct(
    views: Sequence[View], cameras: Sequence[Camera], tracking: Tracking, corrections: Sequence[Correction]
) -> Reconstruction:
    scene, notes = Scene(views, cameras, views[0].step_s), []
    if named := _named(scene):
        flights, lost = correct_flights(scene, list(named.values()), corrections)
    else:
        flights, large = track(
            scene, match(views, cameras, scene.tick_s), tracking.longest_gap_s, tracking.shortest_s, tracking.largest_m
        )
        if large:
            notes.append(f"Paths left out as larger than `largest_m`: {large}. {_span(scene)}")
        _check_agreement(scene, flights)
        lights = find_lights(scene, flights) if tracking.drop_light else []
        if lights:
            notes.append(
                f"What moves from {lights[0].times[0]:.1f} to {lights[-1].times[-1]:.1f} s was taken for the "
                f"calibration light, and left out. `keep_light` keeps it."
            )
        flights, lost = correct_flights(scene, [flight for flight in flights if flight not in lights], corrections)
    return described(scene, flights, tracking.finish, lost, notes, named)


def described(
    scene: Scene,
    flights: Sequence[Flight],
    finish: Finish,
    lost: list[Correction],
    notes: list[str],
    named: dict[str, Flight] | None = None,
) -> Reconstruction:
    """Names the flights that are not `named` yet, and makes the tables."""
    given = {id(flight): name for name, flight in (named or {}).items()}
    by_name = {given.get(id(one), f"path{n:0{len(str(len(flights)))}}"): one for n, one in enumerate(flights, 1)}
    tables = [path_table(one, finish).select(pl.lit(name).alias("path"), pl.all()) for name, one in by_name.items()]
    paths = (
        pl.concat(tables)
        if tables
        else pl.DataFrame(schema={"path": pl.String} | _PATHS | {"views": pl.Int64, "speed_ms": pl.Float64})
    )
    if len(paths) and paths.select(pl.median("speed_ms")).item() > _FAST_MS:
        notes.append(f"These are fast for bats. {_span(scene)}")
    used = np.concatenate([np.zeros(0, int), *(flight.detections for flight in flights)])
    if unused := np.setdiff1d(np.flatnonzero(scene.by_hand), used).size:
        notes.append(f"Points placed by hand that are in no path: {unused}. Another camera must agree with each.")
    beats = {name: wingbeat_hz(flight) for name, flight in by_name.items()}
    summary = paths.group_by("path", maintain_order=True).agg(
        start_s=pl.min("time_s"),
        end_s=pl.max("time_s"),
        length_m=pl.sum_horizontal(pl.col("x", "y", "z").diff() ** 2).sqrt().sum(),
        speed_ms=pl.mean("speed_ms"),
        error_m=pl.median("error_m"),
    )
    summary = summary.with_columns(wingbeat_hz=pl.Series([beats[name] for name in summary["path"]], dtype=pl.Float64))
    return Reconstruction(paths, summary, _detections(scene, by_name), find_doubts(by_name), lost, notes)


def _named(scene: Scene) -> dict[str, Flight]:
    """Points that another tool has already matched keep their names."""
    if "point" not in scene.views[0].table.columns:
        return {}
    points = pl.concat(view.table["point"] for view in scene.views).to_frame().with_row_index().drop_nulls()
    groups = points.group_by("point", maintain_order=True).agg("index").iter_rows()
    return {name: flight for name, rows in groups if (flight := scene.flight(np.array(rows)))}


def _span(scene: Scene) -> str:
    return (
        f"The farthest cameras are {pdist(scene.centres).max():.3g} m apart; if not, check the unit of the "
        f"tapes or the calibration."
    )


def _check_agreement(scene: Scene, flights: Sequence[Flight]) -> None:
    """A camera in which things move must see some of what the others see there, or the rig is wrong for it."""
    for index, (view, camera) in enumerate(zip(scene.views, scene.cameras, strict=True)):
        could = did = 0.0
        busy = np.unique(np.round(scene.time[(scene.camera == index) & scene.chained] / scene.tick_s))
        for flight in flights:
            inside = camera.lens.shows(camera.project(flight.motion[:, 0])) & np.isin(
                np.arange(flight.first, flight.last + 1), busy
            )
            could, did = (
                could + inside.sum() * min(scene.tick_s / view.step_s, 1),
                did + (scene.camera[flight.detections] == index).sum(),
            )
        if could > 60 and did < 0.25 * could:
            raise InputError(
                f"{camera.name} agrees with only {did / could:.0%} of what the other cameras see in its view. It "
                f"was moved "
                "since the calibration, or is out of step, or sees too little. Give `offsets_s`, calibrate again, "
                "or leave it out."
            )
    _check_bias(scene, flights)
    moving = [
        set(np.round(scene.time[(scene.camera == n) & scene.chained] / scene.tick_s).tolist())
        for n in range(len(scene.views))
    ]
    if not flights and len(set.intersection(*moving)) > 100:
        raise InputError(
            "Things move in every camera, but no two agree on any. A camera was moved since the calibration, or they "
            f"are out of step. Calibrate again, or give `offsets_s`. {_span(scene)}"
        )


def _check_bias(scene: Scene, flights: Sequence[Flight]) -> None:
    """Wings shake a detection to and fro. If a camera's lie to one side of the paths, it no longer fits its rig."""
    sigma, worst = np.concatenate([view.sigma for view in scene.views]), (1.0, "", 0.0)
    misses = [(flight.detections, flight.misses()) for flight in flights]
    for index, camera in enumerate(scene.cameras):
        parts = [off[scene.camera[own] == index] for own, off in misses]
        steady = [np.hypot(*uniform_filter1d(part, 15, axis=0).T) for part in parts if len(part) >= 15]
        if steady and camera.error_px:
            bias = float(np.median(np.concatenate(steady)))
            usual = np.median(np.concatenate([sigma[own[scene.camera[own] == index]] for own, _ in misses]))
            worst = max(worst, (bias / max(4 * camera.error_px, 0.7 * usual, camera.lens.fx / 800), camera.name, bias))
    if worst[1]:
        raise InputError(
            f"{worst[1]}'s detections lie {worst[2]:.1f} px to one side of the paths, which is more than its "
            f"calibration "
            "allows. It or another camera was moved since then, or is out of step. Calibrate again, or leave it out."
        )


def _detections(scene: Scene, flights: dict[str, Flight]) -> pl.DataFrame:
    """Those in a path, or on a smooth line, or placed by hand."""
    which, residual = np.full(len(scene.time), len(flights)), np.full(len(scene.time), np.nan)
    for number, flight in enumerate(flights.values()):
        which[flight.detections], residual[flight.detections] = number, np.linalg.norm(flight.misses(), axis=1)
    table = pl.concat(
        view.table.select(pl.lit(view.name).alias("camera"), "frame", "time_s", "u", "v") for view in scene.views
    )
    table = table.with_columns(
        path=pl.Series([*flights, None], dtype=pl.String).gather(which), residual_px=residual
    ).fill_nan(None)
    return table.filter((which < len(flights)) | scene.chained | scene.by_hand)
