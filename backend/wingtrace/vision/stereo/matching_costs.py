"""What it costs to give a pixel each disparity (Eqs. 2.40 to 2.43), in whole numbers up to 255."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wingtrace.arrays import Floats, Ints, kernel

Costs = NDArray[np.uint8]
UNLIKE = 40
"""For one unit of 1 - ZNCC. The other weights are on this scale."""
_REACH = 2
_BACKGROUND, _ROW, _TIME, _MOST_TIME = 14, 4, 1, 8


def background_cost(deviations: Floats, foreground: NDArray[np.uint8]) -> Floats:
    """Eq. 2.43, which is next to nothing where no background component explains the pixel."""
    explained = np.maximum(np.exp(-0.5 * deviations**2), 0.5 * (foreground == 0))
    return np.asarray(-_BACKGROUND * np.log(1 - np.minimum(explained, 0.95)), np.float32)


def matching_costs(
    left: Floats,
    right: Floats,
    pixels: Ints,
    labels: Ints,
    noise: float,
    tolerance: int = 0,
    background: Floats | None = None,
    before: Floats | None = None,
) -> Costs:
    """A row for each of the left picture's `pixels`, which are rows of y and x, and a column for each disparity.

    A match may lie `tolerance` rows off. `background` is the right picture's background_cost, and `before` each
    pixel's disparity in the frame before, or NaN.
    """
    rim, floor = _REACH + tolerance, np.float32((0.3 * noise) ** 2 + 1e-6)
    lowest, highest = int(pixels[:, 1].min() - labels.max()), int(pixels[:, 1].max() - labels.min())
    west, east = _REACH + max(-lowest, 0), _REACH + max(highest - right.shape[1] + 1, 0)

    def mirrored(picture: Floats, edge: int = cv2.BORDER_REPLICATE) -> Floats:
        """So that a rising disparity runs forward in memory."""
        return np.asarray(cv2.flip(cv2.copyMakeBorder(picture, rim, rim, west, east, edge), 1), np.float32)

    right = (right - right.mean()).astype(np.float32)
    window = (2 * _REACH + 1,) * 2
    spread = np.sqrt(np.maximum(cv2.blur(right * right, window) - cv2.blur(right, window) ** 2, 0) + floor)
    costs = np.empty((len(pixels), len(labels)), np.uint8)
    _fill(
        np.asarray(cv2.copyMakeBorder(left, *[_REACH] * 4, cv2.BORDER_REPLICATE), np.float32),  # type: ignore[call-overload]
        mirrored(right),
        mirrored(1 / spread, cv2.BORDER_CONSTANT),
        mirrored(np.zeros_like(right) if background is None else background),
        right.shape[1] - 1 + east,
        pixels,
        labels,
        np.append(np.flatnonzero(np.diff(labels, prepend=labels[0] - 2) > 1), len(labels)),
        np.full(len(pixels), np.nan, np.float32) if before is None else before,
        floor,
        tolerance,
        costs,
    )
    return costs


@kernel
def _fill(
    left: Floats,
    right: Floats,
    inverse_spread: Floats,
    background: Floats,
    first_column: int,
    pixels: Ints,
    labels: Ints,
    runs: Ints,
    before: Floats,
    floor: np.float32,
    tolerance: int,
    costs: Costs,
) -> None:
    side = 2 * _REACH + 1
    window, products, best = (
        np.empty((side, side), np.float32),
        np.empty(len(labels), np.float32),
        np.empty(len(labels), np.float32),
    )
    for n in range(len(pixels)):
        y, x = pixels[n, 0], pixels[n, 1]
        _standardise(left, y, x, floor, window)
        best[:] = 255
        for run in range(len(runs) - 1):
            count, start = runs[run + 1] - runs[run], first_column - x + labels[runs[run]]
            least = best[runs[run] :]
            for shift in range(2 * tolerance + 1):
                products[:count] = 0
                for j in range(side):
                    row = right[y + shift + j, start - _REACH :]
                    a, b, c, d, e = window[j, 4], window[j, 3], window[j, 2], window[j, 1], window[j, 0]
                    for k in range(count):
                        products[k] += a * row[k] + b * row[k + 1] + c * row[k + 2] + d * row[k + 3] + e * row[k + 4]
                scales, walls = inverse_spread[y + shift + _REACH, start:], background[y + shift + _REACH, start:]
                base = np.float32(UNLIKE + _ROW * abs(shift - tolerance) + 0.5)
                for k in range(count):
                    least[k] = min(least[k], base - max(products[k] * scales[k], np.float32(0)) + walls[k])
        if np.isfinite(before[n]):
            for k in range(len(labels)):
                best[k] += min(_TIME * abs(labels[k] - before[n]), _MOST_TIME)
        for k in range(len(labels)):
            costs[n, k] = np.uint8(max(best[k], np.float32(0)))


@kernel
def _standardise(left: Floats, y: int, x: int, floor: np.float32, window: Floats) -> None:
    """So that its product with another window, over that one's spread, is UNLIKE times their ZNCC."""
    side, total, squares = len(window), 0.0, 0.0
    for j in range(side):
        for i in range(side):
            total, squares = total + left[y + j, x + i], squares + np.float64(left[y + j, x + i]) ** 2
    mean = total / side**2
    scale = UNLIKE / side**2 / np.sqrt(max(squares / side**2 - mean**2, 0) + floor)
    for j in range(side):
        for i in range(side):
            window[j, i] = (left[y + j, x + i] - mean) * scale
