"""Places the cameras and sets their clocks by whatever moves: the light if there is one, and else the animals."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wingtrace.errors import InputError
from wingtrace.vision.bundle import Knowledge
from wingtrace.vision.calibration import CALIBRATED, Calibration, first_guess, refine
from wingtrace.vision.clocks import ClockSearch, Timing, busiest
from wingtrace.vision.matching import match
from wingtrace.vision.observations import Observations
from wingtrace.vision.pairing import Pairing
from wingtrace.vision.rig import Camera
from wingtrace.vision.views import IS_LIGHT, View

_LEAST_LIGHT_S = 1.5
_WINDOW_S = 120


def lights_only(views: Sequence[View]) -> list[View] | None:
    """None unless every camera has seen a light move."""
    lit = [view.linked_only(IS_LIGHT) for view in views]
    return lit if all((view["chain"] >= 0).sum() * view.step_s >= _LEAST_LIGHT_S for view in lit) else None


def self_calibrate(
    views: Sequence[View], known: Knowledge, timing: Timing, tick_s: float
) -> tuple[Calibration, tuple[float, float]]:
    """Also returns the period that it rests on, on the common clock."""
    lights = lights_only(views)
    good = 0.9 if lights else 0.55 if timing.heard else 0.75
    attempt = partial(_calibrate_by, lights or views, views, known, timing, tick_s)
    try:
        return attempt(good, False)
    except InputError as error:
        # A pair of cameras can fit wrongly: to a walk that repeats itself, or to flight along the line between them.
        # So it tries other pairs, and with a light, which is quick to match, every offset.
        with suppress(InputError):
            return attempt(np.inf if lights else good, True)
        if not lights and timing.heard:
            error.message += " No light was seen, so the animals were used, and they may be too few or fly too alike."
        raise


def _calibrate_by(
    cues: Sequence[View],
    views: Sequence[View],
    known: Knowledge,
    timing: Timing,
    tick_s: float,
    good: float,
    backwards: bool,
) -> tuple[Calibration, tuple[float, float]]:
    cameras = list(known.given)
    start, end = busiest(cues[0], _WINDOW_S)
    pairings = ClockSearch(
        cues,
        cameras,
        timing,
        (start, end),
        posed=False,
        good=good,
        backwards=backwards,
    ).run()
    near = [
        view.between(*camera.clock.own(np.array([start, end]))) for view, camera in zip(views, cameras, strict=True)
    ]
    seen = _shared_points(
        [one.between(*c.clock.own(np.array([start, end]))) for one, c in zip(cues, cameras, strict=True)],
        cameras,
        pairings,
        tick_s,
    )
    clocks = timing.freedom
    cameras = first_guess(seen, known := replace(known, given=cameras), replace(clocks, drift=0))
    found = refine(cameras, seen, known, CALIBRATED, clocks, final=cues is not views)
    # With the cameras placed, everything that two of them see can help, and the animals fill the space that matters.
    matches = match(near, found.cameras, tick_s)
    lasting = np.bincount(matches.fragment)[matches.fragment] * tick_s >= 0.25
    confirmed = np.bincount(matches.seen.point) >= min(len(views), 3)
    trusted = matches.seen[(lasting & confirmed)[matches.seen.point]]
    if len(trusted) < len(seen) / 4:  # few points have three views
        trusted = matches.seen[lasting[matches.seen.point]]
    if len(trusted) < len(seen) / 4:
        raise InputError(
            "The calibration does not hold up: what it placed cannot be found again. Carry a light through the volume."
        )
    return refine(found.cameras, trusted, known, CALIBRATED, clocks), (
        float(trusted.when.min()),
        float(trusted.when.max()),
    )


def _shared_points(
    views: Sequence[View], cameras: Sequence[Camera], pairings: dict[tuple[int, int], Pairing], tick_s: float
) -> Observations:
    """Samples that agree in pairs, gathered into points.

    One with two samples from a camera is in doubt, and is left out.
    """
    parts, keys = [], []
    for index, (view, camera) in enumerate(zip(views, cameras, strict=True)):
        samples = view.at_ticks(camera.clock, tick_s)
        parts.append(view.observations(samples, index, tick_s))
        keys.append(
            pl.DataFrame(
                {"camera": index, "tick": samples.tick, "chain": samples.chain}, schema_overrides={"camera": pl.Int64}
            )
        )
    nodes = pl.concat(keys).with_row_index("node")
    edges = []
    for (a, b), pairing in pairings.items():
        table = pl.from_numpy(pairing.matches, ["tick", "a", "b"], orient="row")
        for column, index in (("a", a), ("b", b)):
            table = table.join(
                nodes.filter(camera=index).select(
                    "tick", pl.col("chain").alias(column), pl.col("node").alias(f"to_{column}")
                ),
                on=["tick", column],
            )
        edges.append(table["to_a", "to_b"].to_numpy())
    ends = np.concatenate(edges).T
    point = connected_components(
        sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(nodes),) * 2), directed=False
    )[1]
    clear = nodes.with_columns(point=point).select(
        (pl.len().over("point") == pl.col("camera").n_unique().over("point")) & (pl.len().over("point") > 1)
    )
    seen = replace(Observations.joined(parts), point=point)[clear.to_series().to_numpy()]
    return replace(seen, point=np.unique(seen.point, return_inverse=True)[1])
