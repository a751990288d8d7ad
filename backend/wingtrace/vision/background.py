"""What a fixed camera sees when nothing flies: a running median of each pixel, and how much it flickers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wingtrace.arrays import Floats, kernel
from wingtrace.vision.recording import Picture

FINE = 256
"""Levels and spreads are whole numbers of this many to a grey level, which halves the memory that each frame reads."""
Levels = NDArray[np.uint16]

_ROUNDS = 6
"""Each frame updates one row in this many."""
_PROBES = 2000


class Background:
    def __init__(self, pictures: Sequence[Picture]) -> None:
        self.level, self.spread = median_and_spread(np.stack(pictures))
        self._probes = np.sort(np.random.default_rng(0).integers(self.level.size, size=_PROBES))
        self._round = 0
        self.first_noise = self.lighting(pictures[0])[2]

    def lighting(self, picture: Picture) -> tuple[float, float, float]:
        """The gain and the lift that turn the background into this picture, and the noise that is left."""
        return fit_lighting(picture.ravel()[self._probes] + 0.0, self.level.ravel()[self._probes] / FINE)

    def learn(self, picture: Picture, gain: float, lift: float) -> None:
        self._round = (self._round + 1) % _ROUNDS
        _learn(picture, self.level, self.spread, np.float32(gain), np.float32(lift), self._round)


@kernel
def median_and_spread(stack: Picture) -> tuple[Levels, Levels]:
    """The spread is half the range between the quartiles."""
    count, rows, columns = stack.shape
    level, spread = np.empty((rows, columns), np.uint16), np.empty((rows, columns), np.uint16)
    for y in range(rows):
        line = stack[:, y].copy()
        for turn in range(count):  # sorts all the row's pixels at once
            for n in range(turn % 2, count - 1, 2):
                low, high = line[n], line[n + 1]
                for x in range(columns):
                    low[x], high[x] = min(low[x], high[x]), max(low[x], high[x])
        for x in range(columns):
            total = 0
            for n in range(count // 3, count - count // 3):
                total += line[n, x]
            level[y, x] = total * FINE // (count - 2 * (count // 3))
            spread[y, x] = (np.int64(line[count - 1 - count // 4, x]) - line[count // 4, x]) * (FINE // 2)
    return level, spread


def fit_lighting(seen: Floats, known: Floats) -> tuple[float, float, float]:
    gain, lift = 1.0, _quantile(seen - known, 0.5)
    for _ in range(2):
        off = np.abs(seen - gain * known - lift)
        usual = off <= 3 * _quantile(off, 0.5) + 1.5
        x, y = known[usual], seen[usual]
        middle_x, middle_y = x.sum() / len(x), y.sum() / len(y)
        x, y = x - middle_x, y - middle_y
        shared, texture = x @ y / len(x), x @ x / len(x)
        # This makes the gain 1 for a wall whose only texture is noise.
        doubt = 1 + 2 * (y @ y / len(y) - shared**2 / (texture + 1e-9))
        gain = float((shared + doubt) / (texture + doubt))
        lift = float(middle_y - gain * middle_x)
    return gain, lift, _quantile(np.abs(seen - gain * known - lift), 0.9) / 1.645


def _quantile(values: Floats, share: float) -> float:
    """NumPy's own takes several times as long on so few values."""
    rank = int(share * (len(values) - 1) + 0.5)
    return float(np.partition(values, rank)[rank])


@kernel
def _learn(picture: Picture, level: Levels, spread: Levels, gain: np.float32, lift: np.float32, first: int) -> None:
    fine, rate, slow = np.float32(FINE), np.float32(1 / 8), np.float32(1 / 32)
    for y in range(first, len(picture), _ROUNDS):
        seen, known, usual = picture[y], level[y], spread[y]
        for x in range(len(seen)):
            off = (np.float32(seen[x]) - lift) * fine - np.float32(known[x]) * gain
            was = np.float32(usual[x])
            # What passes by should leave next to no trace, and only what stays should sink in.
            passing = abs(off) > np.float32(8) * (was + fine)
            step = min(max(off * rate, -fine), fine) * (rate if passing else np.float32(1))
            known[x] = np.uint16(min(max(np.float32(known[x]) + step, np.float32(0)), np.float32(65535)))
            usual[x] = np.uint16(was if passing else was + (min(abs(off), was + was + fine) - was) * slow)
