"""What the default measures entropy on: each animal's steering, at a few time scales that the data suggest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import minimum_filter1d

from wingtrace.arrays import Floats
from wingtrace.interaction.pairs import Pair
from wingtrace.interaction.records import Record
from wingtrace.interaction.series import LONGEST_REACH, Measure, local_motion, measure, sideways

Signal = Callable[[Sequence[Record], int], list[Floats]]
"""From records and a reach of smoothing to their series, on one scale."""
_LAG_RATIO = 1.5


@dataclass(frozen=True)
class Scales:
    """All in ticks."""

    reaches: list[int]
    lags: Floats
    limit: float
    """Of any lag, if the user set one."""

    @classmethod
    def of(cls, pairs: Sequence[Pair], quiet: int, fixed: bool, longest_lag: float | None) -> Self:
        """From the least smoothing that the noise allows, up to the time by which the rear ones are behind."""
        delay = float(np.median([abs(pair.behind_m) / pair.speeds[1] for pair in pairs]))
        length = np.median([pair.rear.seen.sum() for pair in pairs])
        widest = min(max(delay, 2.5 * quiet), length / 5, LONGEST_REACH)
        least = quiet if fixed else max(quiet, widest / 4)  # wingbeats and steps are no noise, but no steering either
        count = 1 if fixed else int(np.clip(np.log(widest / least) / np.log(1.5), 0, 2)) + 1
        reaches = np.geomspace(least, max(widest, least), count).round().astype(int).tolist()
        longest = longest_lag or min(max(2 * delay, 4 * reaches[-1]), length / 3)
        shortest = max(min(reaches[0] / 2, longest / 8), 1)
        lags = np.geomspace(shortest, max(longest, 1), int(np.log(max(longest / shortest, 1)) / np.log(_LAG_RATIO)) + 2)
        return cls(reaches, np.unique(lags.round()), max(longest_lag or np.inf, 1))

    @property
    def steps(self) -> list[int]:
        """How far back the target's own past is taken: about where its smoothed series has forgotten itself."""
        return [max(round(0.6 * reach), 1) for reach in self.reaches]


def steering(records: Sequence[Record], reach: int, name: Measure | None, up: Floats) -> list[Floats]:
    """Each record's curvature vector in its own frame, or another measure; without its rare huge values.

    Curvature has no bound for an animal that stops, so it fades out below half the usual speed.
    """
    motions = [local_motion(record.places, reach) for record in records]
    if name:
        series = [measure(motion, name, 1, up)[:, None] for motion in motions]
    else:
        speeds = [np.linalg.norm(motion[:, 1:2], axis=2) for motion in motions]
        slow = np.nanmedian(np.concatenate(speeds)) / 2 + 1e-300
        series = [
            sideways(one, up) * speed / np.hypot(speed, slow) ** 3 for one, speed in zip(motions, speeds, strict=True)
        ]
    values = np.concatenate(series)
    middle = np.nanmedian(values, axis=0)
    spread = 2 * np.nanquantile(np.abs(values - middle), 0.68) + 1e-300
    for own, record in zip(series, records, strict=True):  # at an end the fit leans on one side, and is wild
        own[~minimum_filter1d(record.seen, reach // 6 * 2 + 1, mode="constant")] = np.nan
    return [np.arcsinh((own - middle) / spread) for own in series]
