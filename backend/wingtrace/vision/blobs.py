"""The patches of a picture that differ from the background, and where the body is in each."""

import numpy as np

from wingtrace.arrays import Floats, Ints, kernel
from wingtrace.vision.background import FINE, Levels
from wingtrace.vision.recording import Picture

COLUMNS = ("u", "v", "centre_u", "centre_v", "area", "core", "contrast", "peak", "roundness")
"""The body's place; the whole patch's; its pixels; those of the body; its greatest difference from the background,
negative if it is darker; its extreme grey level; and its width over its length."""
U, V, CENTRE_U, CENTRE_V, AREA, CORE, CONTRAST, PEAK, ROUNDNESS = range(len(COLUMNS))

_SPREADS = 5
_REACH = 2
"""Pixels this near belong together, so that a thin wing stays on its body."""
_BODY_SHARE = 0.25


@kernel
def find_blobs(
    picture: Picture,
    level: Levels,
    spread: Levels,
    gain: np.float32,
    lift: np.float32,
    least: np.float32,
    seen: Picture,
    pixels: Ints,
    blobs: Floats,
) -> tuple[int, int]:
    """A patch starts where the difference exceeds `least` and the pixel's own flicker, and grows to half that.

    Fills `blobs`, and returns their number and how many pixels they cover. `seen` and `pixels` are working space.
    """
    rows, columns = picture.shape
    scale, spreads = gain / np.float32(FINE), np.float32(_SPREADS / FINE)
    count = used = 0
    for y in range(rows):
        now, known, usual = picture[y], level[y], spread[y]
        strong = 0
        for x in range(columns):
            off = abs(np.float32(now[x]) - np.float32(known[x]) * scale - lift)
            strong += np.int32(off > max(least, np.float32(usual[x]) * spreads))
        for x in range(columns if strong else 0):
            off = np.float32(now[x]) - np.float32(known[x]) * scale - lift
            if abs(off) <= max(least, np.float32(usual[x]) * spreads) or seen[y, x] or count == len(blobs):
                continue
            sign, first, done = 1 if off > 0 else -1, used, used
            pixels[used], seen[y, x] = y * columns + x, 1
            used += 1
            while done < used:
                row, column = pixels[done] // columns, pixels[done] % columns
                done += 1
                for j in range(max(row - _REACH, 0), min(row + _REACH + 1, rows)):
                    for i in range(max(column - _REACH, 0), min(column + _REACH + 1, columns)):
                        if not seen[j, i] and sign * (picture[j, i] - level[j, i] * scale - lift) > 0.6 * max(
                            least, spread[j, i] * spreads
                        ):
                            pixels[used], seen[j, i] = j * columns + i, 1
                            used += 1
                if used > len(pixels) - 32:
                    seen[:] = 0
                    return 0, rows * columns
            _describe(picture.ravel(), level.ravel(), scale, lift, sign, pixels[first:used], columns, blobs[count])
            count += 1
    seen.ravel()[pixels[:used]] = 0
    return count, used


@kernel
def _describe(
    picture: Picture,
    level: Levels,
    scale: np.float32,
    lift: np.float32,
    sign: int,
    pixels: Ints,
    columns: int,
    blob: Floats,
) -> None:
    """Wings are thin, so they show less than the body, which is also the warmest part. It is the patch's top."""
    grey = sign * picture[pixels].astype(np.float64)
    off = grey - sign * (level[pixels] * scale + lift)
    x, y = (pixels % columns).astype(np.float64), (pixels // columns).astype(np.float64)
    contrast = off.max()
    solid = off >= contrast / 3
    # A large animal hides the wall, so its own grey counts. A small one only adds to it.
    hiding = min(solid.sum() / 60, 1.0)
    height = np.where(solid, hiding * grey + (1 - hiding) * off, -1e3)
    body = np.maximum(height - height.max() + contrast * (_BODY_SHARE * hiding + 0.6 * (1 - hiding)), 0)
    whole = np.maximum(off - contrast / 4, 0)
    blob[U], blob[V] = (body * x).sum() / body.sum(), (body * y).sum() / body.sum()
    blob[CENTRE_U], blob[CENTRE_V] = (whole * x).sum() / whole.sum(), (whole * y).sum() / whole.sum()
    x, y = x - blob[CENTRE_U], y - blob[CENTRE_V]
    xx, yy, xy = (whole * (x * x + 0.1)).sum(), (whole * (y * y + 0.1)).sum(), (whole * x * y).sum()
    stretch = np.hypot(xx - yy, 2 * xy)
    blob[AREA], blob[CORE], blob[CONTRAST], blob[PEAK] = (
        solid.sum(),
        (body > 0).sum(),
        sign * contrast,
        sign * grey.max(),
    )
    blob[ROUNDNESS] = np.sqrt((xx + yy - stretch) / (xx + yy + stretch))
