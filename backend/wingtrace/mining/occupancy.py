"""The time that each track spends in cells of place, velocity and hour, at several scales.

Key points say where an animal stopped. These also say how fast, which way and when it went there.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.mining.portraits import solar_hour
from wingtrace.mining.scales import Scales
from wingtrace.trajectory.units import Units

# A cell's side in radii, its speed and its velocity in fast speeds, and its hours. Zero leaves that out.
GRIDS = np.array(
    [
        [1 / 3, 0, 0, 0],
        [4, 0, 0, 3],
        [14, 0.2, 0, 0],
        [40, 0.2, 0, 0],
        [34, 0, 0.4, 0],
        [200, 0, 0.25, 0],
        [0, 0, 0.15, 0],
        [0, 0, 0.3, 4],
    ]
)
CELLS = 1 << 20
"""Each grid's cells are hashed into this many columns."""
_COPIES = 8


def occupancy(units: Units, scales: Scales) -> sparse.csr_array:
    """The logarithm of the time in each cell, with the grids side by side."""
    speed, heading = np.nan_to_num(units.speed), np.radians(np.nan_to_num(units.numbers("heading_deg")))
    motion = [speed, speed * np.sin(heading), speed * np.cos(heading), solar_hour(units.lon, units.time)]
    states = np.column_stack([units.xyz, *motion])
    sides = (GRIDS * [scales.radius_m, scales.fast_ms, scales.fast_ms, 1])[:, [0, 0, 0, 1, 2, 2, 3]]
    # Each grid is laid several times, shifted, so that no edge of a cell matters.
    shifts = np.outer(np.arange(1.0, _COPIES + 1), np.sqrt([2, 3, 5, 7, 11, 13, 17])).astype(float) % 1
    weights = units.weights / (scales.linger_s / 2)

    def count(side: Floats) -> sparse.csr_array:
        inverse = np.divide(1, side, out=np.zeros_like(side), where=side > 0)
        values, columns, ends = _count(states, weights, units.offsets, inverse, shifts)
        return sparse.csr_array((np.log1p(values), columns, ends), shape=(len(units), CELLS))

    with ThreadPoolExecutor(2) as pool:
        return sparse.hstack(list(pool.map(count, sides)), format="csr")


@kernel
def _count(
    states: Floats, weights: Floats, offsets: Ints, inverse: Floats, shifts: Floats
) -> tuple[Floats, Ints, Ints]:
    totals, ends, count = np.zeros(CELLS), np.zeros(len(offsets), np.int32), 0
    columns, values = np.empty(len(states) * len(shifts), np.int32), np.empty(len(states) * len(shifts), np.float32)
    for unit in range(len(offsets) - 1):
        for row in range(offsets[unit], offsets[unit + 1]):
            for copy in range(len(shifts) if weights[row] > 0 else 0):
                key = copy
                for axis in range(len(inverse)):
                    key = (
                        key + int(np.floor(states[row, axis] * inverse[axis] + shifts[copy, axis]))
                    ) * 0x2545F4914F6CDD1D
                    key ^= key >> 29
                column = (key >> 20) & (CELLS - 1)
                if totals[column] == 0:
                    columns[count], count = column, count + 1
                totals[column] += weights[row]
        for n in range(ends[unit], count):
            values[n], totals[columns[n]] = totals[columns[n]], 0
        ends[unit + 1] = count
    return values[:count], columns[:count], ends
