"""The moments that a person should look at first."""

import numpy as np
import polars as pl

from wingtrace.arrays import runs
from wingtrace.vision.scene import Flight
from wingtrace.vision.tracking import encounters

_SCHEMA = {"time_s": pl.Float64, "path": pl.String, "reason": pl.String, "score": pl.Float64}
_NEAR_M = 0.3


def find_doubts(flights: dict[str, Flight]) -> pl.DataFrame:
    """The score runs from 0 to 1. It ranks, and is no probability."""
    rows = [
        (time, name, reason, min(score, 1)) for name, flight in flights.items() for time, reason, score in _own(flight)
    ]
    return pl.DataFrame(rows + _encounters(flights), _SCHEMA, orient="row").sort(
        "score", "time_s", descending=[True, False]
    )


def _own(flight: Flight) -> list[tuple[float, str, float]]:
    scene, times, found = flight.scene, flight.times, []
    for first, end in runs(flight.views < 2):
        if (lost := (end - first) * scene.tick_s) > 0.04:
            doubt = ", so it may be two animals" * bool(lost > 0.25)
            found.append((times[first], f"Fewer than two cameras see it for {lost:.2f} s{doubt}.", 0.3 + 2 * lost))
    off = np.linalg.norm(flight.misses(), axis=1)
    if (share := off / scene.gate[flight.detections]).max() > 1:
        worst = flight.detections[share.argmax()]
        reason = (
            f"{scene.cameras[scene.camera[worst]].name}'s detection lies {off[share.argmax()]:.0f} px from the path."
        )
        found.append((scene.time[worst], reason, 0.2 * share.max()))
    for end, verb, step in ((0, "starts", -0.15), (-1, "ends", 0.15)):
        beyond = times[[end]] + step
        place = flight.at(beyond)[0]
        watching = [
            camera.lens.shows(camera.project(place))[0] and 0 < camera.clock.own(beyond)[0] < view.duration_s
            for view, camera in zip(scene.views, scene.cameras, strict=True)
        ]
        if sum(watching) >= 2:
            found.append((times[end], f"It {verb} in full view of {sum(watching)} cameras.", 0.25))
    if (flight.views >= 3).mean() < 0.2 and len(scene.cameras) > 2:
        found.append(
            (
                times[len(times) // 2],
                "Only two cameras see it, so it could be two things in line.",
                0.25 + 0.2 / np.ptp(times),
            )
        )
    return found


def _encounters(flights: dict[str, Flight]) -> list[tuple[float, str, str, float]]:
    if len(flights) < 2:
        return []
    names, all_flights = list(flights), list(flights.values())
    pairs = pl.DataFrame(dict(zip(("a", "b", "tick", "apart"), encounters(all_flights), strict=True)))
    closest = (
        pairs.filter(pl.col("a") < pl.col("b"), pl.col("apart") < _NEAR_M)
        .sort("apart")
        .unique(["a", "b"], keep="first", maintain_order=True)
    )
    return [
        (
            when * all_flights[0].scene.tick_s,
            names[a],
            f"It passes {100 * apart:.0f} cm from {names[b]}, so they may be swapped.",
            1 - 0.6 * apart / _NEAR_M,
        )
        for a, b, when, apart in closest.iter_rows()
    ]
