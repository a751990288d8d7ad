"""A row of measures for each track: where it went, how it moved, and what it met. All are weighted by time."""

import numpy as np

from wingtrace.arrays import HOUR, Bools, Floats, Ints, kernel
from wingtrace.process.sun import sun_elevation
from wingtrace.trajectory.paths import Paths, is_direction
from wingtrace.trajectory.units import Units

_WIDE = np.array([0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99])
_MIDDLE = np.array([0.25, 0.5, 0.75, 0.9])


def solar_hour(lon: Floats, time: Ints) -> Floats:
    return np.asarray((time / HOUR + lon / 15) % 24)


def turning(paths: Paths) -> Floats:
    """The change of heading at the start of the step to each fix, in radians, clockwise positive. NaN if unknown."""
    turn = (np.diff(np.radians(paths.numbers("heading_deg")), prepend=np.nan) + np.pi) % (2 * np.pi) - np.pi
    return np.where(paths.breaks | np.roll(paths.breaks, 1), np.nan, turn)


def movement(units: Units, flight_ms: float, fast_ms: float) -> Floats:
    """NaN where a track has no such moments, as for the speed at night of one that never flew then."""
    speed, seconds, unit, starts = np.nan_to_num(units.speed), units.step_s, units.animal, units.offsets[:-1]
    heading, turn = np.nan_to_num(units.numbers("heading_deg")), np.abs(turning(units))
    flying, change = speed >= flight_ms, np.abs(np.diff(speed, prepend=speed[0]))
    airborne, afloat = flying & np.roll(flying, 1), ~flying & ~np.roll(flying, 1)
    sun, hour = sun_elevation(units.lon, units.lat, units.time), solar_hour(units.lon, units.time)
    lights, sector = [sun > 0, (sun <= 0) & (sun >= -6), sun < -6], np.round(heading / 90).astype(int) % 4
    away = np.linalg.norm(units.xyz - units.xyz[starts][unit], axis=1)
    travelled, elapsed = np.cumsum(speed * seconds), np.cumsum(seconds)

    def spread(values: Floats, levels: Floats, *masks: Bools | bool) -> Floats:
        weights = np.array([seconds * mask for mask in masks or [True]])
        return _quantiles(values, weights, units.offsets, levels)

    def time_in(bins: Ints, count: int, mask: Bools | bool = True) -> Floats:
        return np.bincount(unit * count + bins, seconds * mask, len(units) * count).reshape(-1, count).astype(float)

    columns = [spread(axis.copy(), _WIDE) for axis in units.xyz.T]
    columns += [spread(away, _WIDE), spread(turn, _WIDE, airborne, afloat), spread(change, _WIDE, airborne, afloat)]
    columns.append(spread(speed, _WIDE, True, flying, ~flying, airborne & (turn < 0.3)))
    columns.append(spread(speed, _MIDDLE, *(light & mode for light in lights for mode in (flying, ~flying))))
    columns.append(spread(speed, _MIDDLE[1:], *(flying & (sector == n) for n in range(4))))
    with np.errstate(invalid="ignore", divide="ignore"):
        for steps in (5, 30):
            before = np.maximum(np.arange(len(speed)) - steps, np.flatnonzero(units.breaks)[units.segment - 1])
            net = np.linalg.norm(units.xyz - units.xyz[before], axis=1)
            progress = net / (elapsed - elapsed[before])
            columns += [
                spread(progress, _WIDE[3:]),
                spread(net / (travelled - travelled[before]), _WIDE[2:7], progress >= flight_ms),
            ]
        bouts = np.flatnonzero(units.breaks | (flying != np.roll(flying, 1)))
        modes = np.array([flying[bouts], ~flying[bouts]], float)
        columns.append(
            _quantiles(np.add.reduceat(seconds, bouts), modes, np.searchsorted(bouts, units.offsets), _WIDE[3:])
        )
        tracked, light, slot = (
            np.add.reduceat(seconds, starts)[:, None],
            lights[1] + 2 * lights[2],
            (hour // 2).astype(int) % 12,
        )
        edges = np.append(
            flight_ms * np.array([0.04, 0.08, 0.12, 0.18, 0.24, 0.32, 0.4, 0.6, 0.8]),
            np.linspace(flight_ms, 2 * max(fast_ms, flight_ms), 17),
        )
        columns += [
            time_in(np.digitize(speed, edges), len(edges) + 1) / tracked,
            time_in(light, 3) / tracked,
            time_in(light, 3, flying) / time_in(light, 3),
            time_in(slot, 12, flying) / time_in(slot, 12),
            time_in(sector, 4, flying) / tracked,
            np.bincount(unit[bouts], minlength=len(units))[:, None] / tracked,
        ]
    last = units.offsets[1:] - 1
    totals = [units.time[last] - units.time[starts], travelled[last] - travelled[starts], away[last]]
    cruising = airborne & (turn < 0.5) & (speed > fast_ms / 2)
    wind = np.array([_own_speed(speed[rows], heading[rows], cruising[rows]) for rows in units.animals()])
    return np.hstack(
        [*columns, np.column_stack(totals), wind, np.array([_waypoints(units, rows) for rows in units.animals()])]
    )


def _own_speed(speed: Floats, heading_deg: Floats, cruising: Bools) -> Floats:
    """Speed over the ground as a constant and a steady wind's east and north, and the scatter about that."""
    if not cruising.any():
        return np.full(4, np.nan)
    heading = np.radians(heading_deg[cruising])
    design = np.column_stack([np.ones(len(heading)), np.sin(heading), np.cos(heading)])
    fitted = np.linalg.solve(design.T @ design + np.diag([0, 5, 5]), design.T @ speed[cruising])
    return np.append(fitted, np.std(speed[cruising] - design @ fitted))


def _waypoints(units: Units, rows: slice) -> Floats:
    """Where it is soon after its start, shortly before its end, and at each quarter."""
    hours, soon = (units.time[rows] - units.time[rows.start]) / HOUR, np.array([0.25, 0.5, 1, 2, 4])
    at = np.concatenate([soon, hours[-1] - soon, hours[-1] * np.array([0.25, 0.5, 0.75])])
    return np.concatenate([np.interp(at, hours, axis) for axis in units.xyz[rows].T])


def environment(units: Units, names: tuple[str, ...]) -> Floats:
    columns: list[Floats] = [np.empty((len(units), 0))]
    for name in names:
        values = units.numbers(name)
        for part in [np.sin(np.radians(values)), np.cos(np.radians(values))] if is_direction(name) else [values]:
            columns.append(_quantiles(part, units.weights[None] + 1e-9, units.offsets, _WIDE[2:7]))
    return np.hstack(columns)


def knots(measures: Floats) -> Floats:
    """What `ranked` needs of the training tracks."""
    counts = np.isfinite(measures).sum(axis=0)
    at = np.round(np.linspace(0, 1, 41)[:, None] * np.maximum(counts - 1, 0)).astype(int)
    return np.nan_to_num(np.take_along_axis(np.sort(measures, axis=0), at, axis=0))


def ranked(measures: Floats, knots: Floats) -> Floats:
    """Each measure's rank among the training tracks, scaled to a variance of one. A missing one is in the middle."""
    levels, out = np.linspace(-0.5, 0.5, len(knots)), np.zeros_like(measures)
    for n, (values, at) in enumerate(zip(measures.T, knots.T, strict=True)):
        # From both sides, so that ties take the middle of their ranks.
        out[:, n] = np.interp(values, at, levels) + np.interp(-values, -at[::-1], levels[::-1])
    return np.asarray(np.nan_to_num(out) * np.sqrt(3))


@kernel
def _quantiles(values: Floats, weights: Floats, offsets: Ints, levels: Floats) -> Floats:
    """For each unit, the quantiles under each row of weights in turn."""
    out = np.full((len(offsets) - 1, len(weights) * len(levels)), np.nan)
    for unit in range(len(offsets) - 1):
        rows = offsets[unit] + np.flatnonzero(np.isfinite(values[offsets[unit] : offsets[unit + 1]]))
        rows = rows[np.argsort(values[rows], kind="mergesort")]
        for n in range(len(weights) if len(rows) else 0):
            passed = np.cumsum(weights[n][rows])
            for k in range(len(levels) if passed[-1] > 0 else 0):
                out[unit, n * len(levels) + k] = values[rows[np.searchsorted(passed, levels[k] * passed[-1])]]
    return out
