"""Takes from each animal's series what the place would have made any animal do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from wingtrace.arrays import Floats
from wingtrace.interaction.nulls import Planner
from wingtrace.interaction.records import Record
from wingtrace.interaction.series import SHORTEST_REACH, local_motion, unit
from wingtrace.interaction.signals import Signal

_FEWEST_OTHERS = 3
_BEND = 0.1


def without_the_place(
    records: Sequence[Record], reaches: Sequence[int], signal: Signal, planner: Planner
) -> list[dict[Record, Floats]]:
    """For each reach of smoothing."""
    velocities = {one: local_motion(one.places, max(reaches[0] * 2 // 3, SHORTEST_REACH))[:, 1] for one in records}
    doubles = [_double(one, velocities, planner) for one in records]
    found = (signal([*records, *doubles], reach) for reach in reaches)
    return [
        dict(zip(records, map(_less, series, series[len(records) :], strict=False), strict=True)) for series in found
    ]


def _double(record: Record, velocities: dict[Record, Floats], planner: Planner) -> Record:
    """It flies where and as fast as the record does, but heads at each place as the others do on average.

    So it is smoothed just as the record is, ends and all. The partner counts as any other, which keeps the null exact.
    """
    headings = []
    for other, velocity in velocities.items():
        if other is not record and np.isfinite(at := planner.passing(other, record)).any():
            headings.append(
                np.column_stack([np.interp(at, np.arange(len(velocity)), axis) for axis in unit(velocity).T])
            )
    known = np.isfinite([velocities[record] * np.nan, *headings]).sum(axis=0) >= _FEWEST_OTHERS
    speed = np.linalg.norm(velocities[record], axis=1, keepdims=True)
    steps = np.nan_to_num(speed * unit(np.nansum([0 * velocities[record], *headings], axis=0)))
    return replace(record, places=np.where(known, np.cumsum(steps, axis=0) - steps / 2, np.nan))


def _less(own: Floats, usual: Floats) -> Floats:
    # By its lane, which partners may share, an animal takes a bend harder, sooner or more abruptly.
    slope = np.gradient(usual, axis=0)
    terms = np.stack([usual, slope, np.gradient(slope, axis=0)], axis=-1)
    if not (fitted := np.isfinite(own + terms.sum(axis=-1))).any():
        return own * np.nan
    left = own - terms @ np.linalg.lstsq(terms[fitted], own[fitted])[0]
    # What that leaves of a bend grows with the bend, so the straighter stretches count for more.
    bend = maximum_filter1d(np.nan_to_num(np.linalg.norm(usual, axis=1, keepdims=True)), len(own) // 10 + 1, axis=0)
    return np.asarray(left / (1 + (_BEND * bend / (left[fitted].std() + 1e-12)) ** 2))
