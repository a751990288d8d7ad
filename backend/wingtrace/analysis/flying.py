"""The work of `flights`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wingtrace.analysis.catalogue.flights import FlightsParameters
from wingtrace.analysis.context import Context
from wingtrace.analysis.contract import Result
from wingtrace.analysis.figures import count
from wingtrace.analysis.filming import Filmed, film, own_corrections, told_timing
from wingtrace.analysis.flight_report import flights_result, lost_notes
from wingtrace.corrections import Correction
from wingtrace.errors import InputError, listed
from wingtrace.vision.bundle import Knowledge
from wingtrace.vision.calibration import unplaced
from wingtrace.vision.clocks import Timing
from wingtrace.vision.equipment import Size, cameras_for, lenses_for, tapes_for
from wingtrace.vision.footage_views import steady_period, view_of_points
from wingtrace.vision.inputs import Distances, Lenses, Points
from wingtrace.vision.levelling import levelled
from wingtrace.vision.measures import Finish
from wingtrace.vision.reconstruction import Tracking, calibrate_by_motion, reconstruct, time_saved_rig
from wingtrace.vision.rig import Camera, Clock, Rig
from wingtrace.vision.steadiness import check_unmoved, keepsake
from wingtrace.vision.views import View


def run_flights(parameters: FlightsParameters, context: Context) -> Result:
    source = _check_inputs(parameters)
    corrections = [
        one for one in context.edits.corrections if one.recording in ("", context.inputs[source].fingerprint)
    ]
    saved = Rig.load(context.inputs[parameters.rig].folder) if parameters.rig else None
    turned = saved is not None and saved.up != "z"
    if saved and turned:
        saved = levelled(saved)
        context.notes += saved.notes
    filmed, known = (_from_videos if parameters.videos else _from_points)(parameters, context, saved, corrections)
    views, errors = _in_period(parameters, filmed), None
    context.progress(0.8, "Setting the clocks" if saved else "Placing the cameras")
    if saved:
        rig = Rig(cameras=time_saved_rig(views, known, filmed.timing), sized=saved.sized or bool(parameters.videos))
    else:
        rig, errors = calibrate_by_motion(views, known, filmed.timing)
    context.progress(0.9, "Following the animals")
    finish = Finish(parameters.smoothing, parameters.window_s, parameters.triangulation)
    tracking = Tracking(
        parameters.longest_gap_s, parameters.shortest_s, parameters.largest_m, not parameters.keep_light, finish
    )
    found = reconstruct(views, rig.cameras, tracking, corrections)
    notes = rig.notes + found.notes
    if parameters.distances and (
        spare := len(Distances.load(context.inputs[parameters.distances].folder).tapes) - len(known.tapes)
    ):
        notes.append(f"{count(spare, 'tape')} to cameras that are not in this recording went unused.")
    if len(known.tapes) == 1:
        notes.append("The scale rests on one tape measurement, which nothing checks.")
    return flights_result(rig, found, errors, notes + lost_notes(filmed.lost + found.lost), turned or not saved)


def _check_inputs(parameters: FlightsParameters) -> str:
    if bool(parameters.videos) == bool(parameters.detections):
        raise InputError("Give either `videos` or `detections`.")
    if parameters.rig and (parameters.lenses or parameters.distances):
        raise InputError(
            "A rig already holds its lenses and its scale. Give either `rig`, or `lenses` and `distances`."
        )
    if not parameters.rig and not (parameters.lenses and parameters.distances):
        raise InputError("Give `lenses` and `distances` between the cameras, or else a saved `rig`.")
    if parameters.end_s and parameters.end_s <= parameters.start_s:
        raise InputError("`end_s` must come after `start_s`.")
    return parameters.videos or parameters.detections or ""


def _known(
    parameters: FlightsParameters, context: Context, saved: Rig | None, names: Sequence[str], sizes: Sequence[Size]
) -> Knowledge:
    if len(names) < 2:
        raise InputError(
            f"3D needs two cameras or more, and there is only {listed(names)}. Give all their files together."
        )
    if saved and not saved.metric:
        raise InputError("This rig has no scale. Calibrate it again with `distances` or `wand_m`.")
    if saved:
        cameras = cameras_for(names, sizes, saved)
        return Knowledge([_with_readout(camera, camera.clock.readout_s) for camera in cameras])
    lenses = lenses_for(names, sizes, Lenses.load(context.inputs[parameters.lenses or ""].folder))
    tapes = tapes_for(names, Distances.load(context.inputs[parameters.distances or ""].folder), spare=True)
    return Knowledge(
        [_with_readout(unplaced(name, lens), lens.readout_s) for name, lens in zip(names, lenses, strict=True)],
        tapes=tapes,
    )


def _with_readout(camera: Camera, readout_s: float | None) -> Camera:
    return camera.model_copy(update={"clock": Clock(readout_s=readout_s or 0)})


def _from_videos(
    parameters: FlightsParameters, context: Context, saved: Rig | None, corrections: Sequence[Correction]
) -> tuple[Filmed, Knowledge]:
    recording = context.recording(parameters.videos or "")
    footage = recording.info.cameras
    known = _known(
        parameters, context, saved, [one.name for one in footage], [(one.width, one.height) for one in footage]
    )
    given = [
        _with_readout(camera, camera.clock.readout_s or one.readout_s)
        for camera, one in zip(known.given, footage, strict=True)
    ]
    for index, (camera, stream) in enumerate(zip(given, recording.streams, strict=True)):
        frame = stream.frame_at((parameters.start_s + min(parameters.end_s or np.inf, stream.info.duration_s)) / 2)
        picture = np.ascontiguousarray(next(stream.pictures(frame, frame + 1)))
        if camera.picture:
            check_unmoved(camera.name, camera.picture, picture)
        given[index] = camera if saved else camera.model_copy(update={"picture": keepsake(picture)})
    modes = [(one.width, one.height, round(one.fps), one.rotation, one.readout_s) for one in footage]
    return film(parameters, context, recording, corrections), replace(known, given=given, shutters=modes)


def _from_points(
    parameters: FlightsParameters, context: Context, saved: Rig | None, corrections: Sequence[Correction]
) -> tuple[Filmed, Knowledge]:
    points = Points.load(context.inputs[parameters.detections or ""].folder)
    names = points.info.cameras
    known = _known(parameters, context, saved, names, [points.info.sizes.get(name) for name in names])
    sizes = [(camera.lens.width, camera.lens.height) for camera in known.given]
    made = [
        view_of_points(points, name, sizes[n], own_corrections(corrections, n, names)) for n, name in enumerate(names)
    ]
    # Points with names across cameras were matched frame by frame, so they are in step already.
    timing = told_timing(parameters, len(names)) or Timing(
        lambda first, second: [[0.0]], exact=bool(points.info.names), heard=False
    )
    return Filmed([view for view, _ in made], [], timing, [one for _, lost in made for one in lost]), replace(
        known, shutters=sizes
    )


def _in_period(parameters: FlightsParameters, filmed: Filmed) -> list[View]:
    """Each view within start_s and end_s, and while its camera stood still."""
    views = []
    for index, view in enumerate(filmed.views):
        start = filmed.timing.likeliest(index)
        wanted = np.array(
            [parameters.start_s - start if parameters.start_s else 0, (parameters.end_s or np.inf) - start]
        )
        views.append(
            view.between(
                *(
                    steady_period(view.name, view.size[0], view.duration_s, filmed.scenes[index], wanted)
                    if filmed.scenes
                    else wanted
                )
            )
        )
    return views
