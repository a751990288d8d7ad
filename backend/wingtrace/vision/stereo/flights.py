"""From the two views to named paths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wingtrace.corrections import Correction
from wingtrace.vision.corrected import correct_flights
from wingtrace.vision.measures import Finish
from wingtrace.vision.reconstruction import Reconstruction, described
from wingtrace.vision.rig import Camera
from wingtrace.vision.scene import Flight, Scene
from wingtrace.vision.stereo.candidates import Candidates, pair_bodies
from wingtrace.vision.stereo.following import follow
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.shadows import find_shadows
from wingtrace.vision.tracking import encounters, regrown
from wingtrace.vision.views import View

LONGEST_FILL_S = 0.4
_ERROR_PX = 0.25
"""Of a calibration that states none."""


@dataclass(frozen=True)
class Following:
    longest_gap_s: float = 0.6
    shortest_s: float = 0.25
    wingspan_m: float = 0.35
    finish: Finish = Finish("spline", longest_fill_s=LONGEST_FILL_S)  # noqa: RUF009 (it is frozen)


def animals_in(views: Sequence[View], cameras: Sequence[Camera], following: Following) -> list[Candidates]:
    rectified = Rectified(cameras)
    found = pair_bodies(views, rectified, following.wingspan_m)
    return follow(found, rectified, following.longest_gap_s, following.shortest_s, following.wingspan_m)


def reconstruct_pair(
    views: Sequence[View], cameras: Sequence[Camera], following: Following, corrections: Sequence[Correction]
) -> Reconstruction:
    cameras = [camera.model_copy(update={"error_px": camera.error_px or _ERROR_PX}) for camera in cameras]
    scene = Scene(views, cameras, views[0].step_s, narrow=True)
    strings = (np.unique(one.rows + scene.firsts[:2]) for one in animals_in(views, cameras, following))
    flights = _distinct([flight for rows in strings if (flight := scene.flight(rows))], following.wingspan_m)
    for _ in range(2):  # takes in what one camera alone sees, and what was placed by hand
        flights = regrown(scene, flights)
    flights = _distinct(flights, following.wingspan_m)
    shadows = find_shadows(flights)
    flights, lost = correct_flights(scene, [one for one in flights if one not in shadows], corrections)
    notes = [f"Paths left out as the shadows of others: {len(shadows)}."] * bool(shadows)
    moving = [int((view["chain"] >= 0).sum()) for view in views]
    if not flights and max(moving) > max(100, 10 * min(moving)):
        notes.append(
            f"Things move in the {views[int(np.argmax(moving))].name} camera alone. Check the other's aim and light."
        )
    return described(scene, flights, following.finish, lost, notes)


def _distinct(flights: list[Flight], wingspan_m: float) -> list[Flight]:
    """One that keeps within a wingspan of a longer one is its wing, or a scrap of it."""
    if len(flights) < 2:
        return flights
    sizes, ticks = np.array([(len(flight.detections), len(flight.views)) for flight in flights]).T
    one, other, _, apart = encounters(flights)
    beside = (apart < 0.6 * wingspan_m) & (sizes[one] < 0.6 * sizes[other])
    shares = np.bincount(one[beside], minlength=len(flights)) / ticks
    return [flight for flight, share in zip(flights, shares, strict=True) if share < 0.6]
